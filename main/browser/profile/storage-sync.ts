import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_PREFIX, LOCAL_STORAGE, SCHEMA_KEY } from '#app/contract/page-storage.ts';
import { ignore, Queue, within } from '#app/base/async.ts';
import { differences, differInSchema, OriginStorage, overlaid, type Items } from './origin-storage.ts';
import type { Partition } from './partition.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

const CARRY_DELAY_MS = 300;
const CARRY_MS = 8000;
/** A page that never stops writing must not keep the carrying busy for more than a part of the time. */
const REST_FACTOR = 4;
const OUTBOX = /outbox|queue|pending|unsent|mutations|background.?sync/i;

type Changer = TabPartition | 'unknown';

/** A remote partition's part in one carrying. */
interface Sharer {
  remote: Partition;
  storage: OriginStorage;
  agreed: Agreed;
}

/** For each store, both sides' items after the last carrying. `null` is one that was left apart. */
type Agreed = Map<string, { ours: Items; theirs: Items } | null>;

/** `items`, with what has changed from `before` to `after`. Across a change of schema, all of `after`. */
function withChanges(store: string, items: Items, before: Items, after: Items): Items {
  const changes = differences(before, after);
  if (changes.length === 0) return items;
  if (differInSchema(store, items, after)) return after;
  const changed = new Map(items);
  for (const [key, value] of changes) {
    if (value === null) changed.delete(key);
    else changed.set(key, value);
  }
  return changed;
}

/** A database without its records that wait to be sent. If two partitions had one, each would send it. */
function withoutOutbox(store: string, items: Items): Items {
  if (store === LOCAL_STORAGE) return items;
  const waits = (key: string): boolean => OUTBOX.test(`${store} ${(JSON.parse(key) as [string])[0]}`);
  return new Map(items.entries().filter(([key]) => key === SCHEMA_KEY || !waits(key)));
}

/**
 * Carries storage between a session's partitions, for each origin that a remote caller has opened. localStorage goes
 * both ways. Databases go only to the remote ones, since two that number their own records cannot be merged.
 */
export class StorageSync {
  readonly #local: Partition;
  readonly #marks: string;
  readonly #queue = new Queue();
  /** For each origin, the partitions that share it, with its stores when they were last in step. */
  readonly #shared = new Map<string, Map<Partition, Agreed | undefined>>();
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
  /** The remote partition in which the person is signing in. */
  #signingIn?: TabPartition;
  #timer?: NodeJS.Timeout;

  constructor(local: Partition, profileFolder: string) {
    this.#local = local;
    this.#marks = join(profileFolder, 'in-step');
  }

  /** Before a remote partition first opens an origin. */
  share(origin: string, remote: Partition): Promise<void> {
    const sharers = this.#shared.get(origin) ?? new Map<Partition, Agreed | undefined>();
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

  /** Until disposed of, what changes in that partition's databases changes in the local ones too. */
  writeBack(remote: TabPartition): Disposable {
    // What the cloud app wrote before then is carried first, as its own.
    const begun = this.bringInStep().then(() => void (this.#signingIn = remote));
    return { [Symbol.dispose]: () => void begun.then(() => (this.#signingIn = undefined)) };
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
      const write = (partition: Partition, storage: OriginStorage, items: Items): Promise<void> => {
        if (differences(storage.itemsOf(store), items).length > 0) this.#written.add(partition);
        return storage.become(store, items);
      };
      const last = ({ agreed }: Sharer): { ours: Items; theirs: Items } | null =>
        agreed.has(store) ? (agreed.get(store) ?? null) : { ours: new Map(), theirs: new Map() };
      const carried = (items: Items): Items => withoutOutbox(store, items);
      let ours = local.itemsOf(store);
      for (const sharer of sharers) {
        const [before, theirs] = [last(sharer), sharer.storage.itemsOf(store)];
        if (store !== LOCAL_STORAGE && isFirstTime) {
          // Version 0.1.0 began with databases apart, so a cloud app's may hold a login that no other partition has.
          ours = overlaid(store, carried(theirs), ours);
        } else if (before && (store === LOCAL_STORAGE || sharer.remote === this.#signingIn)) {
          ours = withChanges(store, ours, carried(before.theirs), carried(theirs));
        }
      }
      await write(this.#local, local, ours);
      await Promise.all(
        sharers.map(async (sharer) => {
          const { remote, storage, agreed } = sharer;
          const [before, theirs] = [last(sharer), storage.itemsOf(store)];
          const isAnew = !before || store === LOCAL_STORAGE;
          // A database that the local partition lacks is emptied rather than deleted, if it has something to send.
          const isOwnOutbox = ours.size === 0 && carried(theirs).size < theirs.size;
          const source = isOwnOutbox ? new Map([[SCHEMA_KEY, theirs.get(SCHEMA_KEY) ?? '']]) : carried(ours);
          const wanted = withChanges(store, theirs, carried(isAnew ? theirs : before.ours), source);
          const isWritten = await write(remote, storage, wanted).then(() => true, ignore);
          agreed.set(store, isWritten ? { ours, theirs: wanted } : before && { ...before, theirs });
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
