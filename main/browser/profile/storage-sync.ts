import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_PREFIX, LOCAL_STORAGE } from '../../../app/contract/page-storage.ts';
import { ignore, Queue, within } from '../../../app/core/waiting.ts';
import { differences, differInSchema, OriginStorage, overlaid, type Items, type Stores } from './origin-storage.ts';
import type { Partition } from './partition.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

const CARRY_DELAY_MS = 300;
const CARRY_MS = 8000;
/** A page that never stops writing must not keep the carrying busy for more than a part of the time. */
const REST_FACTOR = 4;

type Changer = TabPartition | 'unknown';

/** A remote partition's part in one carrying. */
interface Sharer {
  remote: Partition;
  storage: OriginStorage;
  /** Its stores when they were last in step. `null` is one that was not, and that the local one then replaces. */
  agreed: Stores;
}

/** The local items, with what each remote partition has changed since it was last in step. */
function merge(store: string, local: Items, sharers: Sharer[]): Items {
  let merged = new Map(local);
  for (const { storage, agreed } of sharers) {
    if (agreed.get(store) === null) continue;
    const [before, theirs] = [agreed.get(store) ?? new Map<string, string>(), storage.itemsOf(store)];
    if (differInSchema(store, merged, theirs)) {
      // Of two that have both changed a database's schema, the local one stands.
      if (!differInSchema(store, merged, before)) merged = new Map(theirs);
      continue;
    }
    for (const [key, value] of differences(before, theirs)) {
      if (value === null) merged.delete(key);
      else merged.set(key, value);
    }
  }
  return merged;
}

/** Keeps localStorage and IndexedDB the same in a session's partitions, for each origin that a remote caller has opened. */
export class StorageSync {
  readonly #local: Partition;
  readonly #marks: string;
  readonly #queue = new Queue();
  /** For each origin, the partitions that share it, with its stores when they were last in step. */
  readonly #shared = new Map<string, Map<Partition, Stores | undefined>>();
  /** The origins that wait to be carried, and the partitions that have changed them. */
  readonly #changed = new Set<string>();
  #changers = new Set<Changer>();
  /** Those whose changes are being carried just now. */
  #carried = new Set<Changer>();
  /** Those that the carrying writes to, which tell of that as of any change. */
  readonly #written = new Set<Changer>();
  #next?: Promise<void>;
  #delayMs = CARRY_DELAY_MS;
  readonly #leftApart = new Map<string, Set<string>>();
  readonly #watched = new WeakSet<Tab | Partition>();
  #timer?: NodeJS.Timeout;

  constructor(local: Partition, profileFolder: string) {
    this.#local = local;
    this.#marks = join(profileFolder, 'in-step');
  }

  /** Before a remote partition first opens an origin. */
  share(origin: string, remote: Partition): Promise<void> {
    const sharers = this.#shared.get(origin) ?? new Map<Partition, Stores | undefined>();
    if (!sharers.has(remote)) {
      this.#shared.set(origin, sharers.set(remote, undefined));
      this.touch(origin);
      for (const tab of [...this.#local.tabs, ...remote.tabs]) this.watch(tab);
      for (const partition of [this.#local, remote]) this.#watchDatabases(partition, origin);
    }
    return this.bringInStepFor(remote);
  }

  watch(tab: Tab): void {
    if (this.#shared.size === 0 || this.#watched.has(tab)) return;
    this.#watched.add(tab);
    for (const event of [
      'DOMStorage.domStorageItemAdded',
      'DOMStorage.domStorageItemUpdated',
      'DOMStorage.domStorageItemRemoved',
      'DOMStorage.domStorageItemsCleared',
    ] as const) {
      tab.cdp.on(event, ({ storageId }: { storageId: { securityOrigin?: string; isLocalStorage: boolean } }) => {
        if (storageId.isLocalStorage) this.touch(storageId.securityOrigin ?? '', tab.partition);
      });
    }
    // The tab is still being made, and its commands wait until it has a document.
    queueMicrotask(() => void tab.ready.then(() => tab.cdp.send('DOMStorage.enable')).catch(ignore));
  }

  touch(origin: string, changer: Changer = 'unknown'): void {
    if (!this.#shared.has(origin)) return;
    this.#changed.add(origin);
    if (!this.#written.has(changer)) this.#changers.add(changer);
    this.#timer ??= setTimeout(() => void this.bringInStep(), this.#delayMs);
  }

  /** A partition need not wait for its own changes to reach the others. */
  async bringInStepFor(partition: TabPartition): Promise<void> {
    if ([...this.#changers, ...this.#carried].some((changer) => changer !== partition)) await this.bringInStep();
  }

  /** Storage that cannot be carried shows as a sign-in wall, which the caller is told how to deal with. */
  bringInStep(): Promise<void> {
    return (this.#next ??= this.#queue.run(async () => {
      const [origins, since] = [[...this.#changed], performance.now()];
      clearTimeout(this.#timer);
      this.#next = this.#timer = undefined;
      this.#changed.clear();
      [this.#carried, this.#changers] = [this.#changers, new Set()];
      for (const origin of origins) {
        using stack = new DisposableStack();
        await within(CARRY_MS, this.#carry(origin, stack)).catch(ignore);
        this.#written.clear();
      }
      this.#carried.clear();
      if (origins.length > 0) this.#delayMs = Math.max(CARRY_DELAY_MS, (performance.now() - since) * REST_FACTOR);
    }));
  }

  forget(remote: Partition): void {
    for (const sharers of this.#shared.values()) sharers.delete(remote);
  }

  /** From now on, a remote partition that is opened later has nothing of its own to add at this origin. */
  markInStep(origin: string): void {
    mkdirSync(this.#marks, { recursive: true });
    writeFileSync(this.#markOf(origin), '');
  }

  #markOf(origin: string): string {
    return join(this.#marks, createHash('sha256').update(origin).digest('hex'));
  }

  #watchDatabases(partition: Partition, origin: string): void {
    const { router } = partition;
    router.send('Storage.trackIndexedDBForOrigin', { origin }).catch(ignore);
    if (this.#watched.has(partition)) return;
    this.#watched.add(partition);
    router.events.on('Storage.indexedDBListUpdated', (event) => this.touch(event.origin, partition));
    router.events.on('Storage.indexedDBContentUpdated', ({ origin: changed, databaseName }) => {
      // A large database changes often, and is not carried anyway.
      if (!this.#leftApart.get(changed)?.has(DATABASE_PREFIX + databaseName)) this.touch(changed, partition);
    });
  }

  async #carry(origin: string, stack: DisposableStack): Promise<void> {
    const shared = this.#shared.get(origin);
    if (!shared?.size) return;
    const open = ({ session }: Partition): Promise<OriginStorage> => OriginStorage.open(session, origin, stack);
    const [local, remotes] = await Promise.all([
      open(this.#local),
      Promise.all([...shared.keys()].map(async (remote) => ({ remote, storage: await open(remote) }))),
    ]);
    const all = [local, ...remotes.map(({ storage }) => storage)];
    const stores = [...new Set(all.flatMap((storage) => [...storage.stores.keys()]))];
    const apart = new Set(stores.filter((store) => all.some((storage) => storage.stores.get(store) === null)));
    this.#leftApart.set(origin, apart);
    const isFirstTime = !existsSync(this.#markOf(origin));
    const sharers = remotes.map(({ remote, storage }): Sharer => {
      const agreed = shared.get(remote) ?? new Map(stores.map((store) => [store, null]));
      if (shared.has(remote)) shared.set(remote, agreed);
      return { remote, storage, agreed };
    });

    const carryStore = async (store: string): Promise<void> => {
      let merged = merge(store, local.itemsOf(store), sharers);
      // Perch 0.1.0 kept databases apart, so a cloud app's may hold a login that no other partition has.
      if (isFirstTime && store !== LOCAL_STORAGE)
        for (const { storage } of sharers) merged = overlaid(store, storage.itemsOf(store), merged);
      const write = (partition: Partition, storage: OriginStorage): Promise<void> => {
        if (differences(storage.itemsOf(store), merged).length > 0) this.#written.add(partition);
        return storage.become(store, merged);
      };
      await write(this.#local, local);
      await Promise.all(
        sharers.map(async ({ remote, storage, agreed }) => {
          await write(remote, storage).catch(ignore);
          agreed.set(store, storage.itemsOf(store));
        }),
      );
    };
    for (const { agreed } of sharers) {
      for (const store of agreed.keys()) if (!stores.includes(store)) agreed.delete(store);
      for (const store of apart) agreed.set(store, null);
    }
    await Promise.allSettled(stores.filter((store) => !apart.has(store)).map(carryStore));
    if (isFirstTime) this.markInStep(origin);
  }
}
