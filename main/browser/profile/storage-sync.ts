import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATABASE_PREFIX, LOCAL_STORAGE, SCHEMA_KEY } from '#app/contract/page-storage.ts';
import { ignore, Queue, within } from '#app/base/async.ts';
import { differences, differInSchema, OriginStorage, mergeItems, type Items } from './origin-storage.ts';
import type { Partition } from './partition.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

const SYNC_DELAY_MS = 300;
const SYNC_TIMEOUT_MS = 8000;
/** Wait this many times as long as the last sync took, so that a page that writes constantly cannot keep it busy. */
const BACKOFF_FACTOR = 4;
/** The usual names of stores whose records wait to be sent to a server. */
const OUTBOX = /outbox|queue|pending|unsent|mutations|background.?sync/i;

type ChangeSource = TabPartition | 'unknown';

/** A remote partition's state during one sync. */
interface Replica {
  remote: Partition;
  storage: OriginStorage;
  baseline: Baseline;
}

/** For each store, the local (`ours`) and remote (`theirs`) items after the last sync. `null` if it was not synced. */
type Baseline = Map<string, { ours: Items; theirs: Items } | null>;

/** Applies the changes from `before` to `after` to `items`. If the schema has changed, returns `after`. */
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

/** Drops a database's unsent records. If two partitions had the same one, each would send it. */
function withoutOutbox(store: string, items: Items): Items {
  if (store === LOCAL_STORAGE) return items;
  const isUnsent = (key: string): boolean => OUTBOX.test(`${store} ${(JSON.parse(key) as [string])[0]}`);
  return new Map(items.entries().filter(([key]) => key === SCHEMA_KEY || !isUnsent(key)));
}

/**
 * Syncs storage between a session's partitions, for each origin that a remote caller has opened. localStorage syncs
 * both ways. Databases are only copied to the remote partitions, since two that number their own records cannot be
 * merged.
 */
export class StorageSync {
  readonly #local: Partition;
  readonly #marksFolder: string;
  readonly #queue = new Queue();
  /** For each origin, the remote partitions that have opened it, each with its baseline. */
  readonly #shared = new Map<string, Map<Partition, Baseline | undefined>>();
  /** The origins that need a sync, and the partitions that changed them. */
  readonly #dirtyOrigins = new Set<string>();
  #dirtySources = new Set<ChangeSource>();
  /** The partitions whose changes are being synced now. */
  #syncingSources = new Set<ChangeSource>();
  /** The partitions that the current sync has written to. Their change events are its own echo. */
  readonly #written = new Set<ChangeSource>();
  #nextSync?: Promise<void>;
  #delayMs = SYNC_DELAY_MS;
  /** For each origin, the databases that cannot be copied. */
  readonly #unsyncable = new Map<string, Set<string>>();
  readonly #watched = new WeakSet<Tab | Partition>();
  /** The remote partition in which the user is signing in. */
  #signingIn?: TabPartition;
  #timer?: NodeJS.Timeout;

  constructor(local: Partition, profileFolder: string) {
    this.#local = local;
    this.#marksFolder = join(profileFolder, 'in-step');
  }

  /** Starts syncing an origin with a remote partition. Call before that partition opens it. */
  share(origin: string, remote: Partition): Promise<void> {
    const replicas = this.#shared.get(origin) ?? new Map<Partition, Baseline | undefined>();
    if (!replicas.has(remote)) {
      this.#shared.set(origin, replicas.set(remote, undefined));
      this.markDirty(origin);
      for (const tab of [...this.#local.tabs, ...remote.tabs]) this.watch(tab);
      for (const partition of [this.#local, remote]) this.#watchDatabases(partition, origin);
    }
    return this.syncFor(remote);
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
        if (storageId.isLocalStorage) this.markDirty(storageId.securityOrigin ?? '', tab.partition);
      });
    }
    // The tab is still being constructed, and takes no commands until it has a document.
    queueMicrotask(() => void tab.ready.then(() => tab.cdp.send('DOMStorage.enable')).catch(ignore));
  }

  /** Schedules a sync of the origin. */
  markDirty(origin: string, source: ChangeSource = 'unknown'): void {
    if (!this.#shared.has(origin)) return;
    this.#dirtyOrigins.add(origin);
    if (!this.#written.has(source)) this.#dirtySources.add(source);
    this.#timer ??= setTimeout(() => void this.sync(), this.#delayMs);
  }

  /** Syncs only if another partition has changes: this one need not wait for its own to spread. */
  async syncFor(partition: TabPartition): Promise<void> {
    if ([...this.#dirtySources, ...this.#syncingSources].some((source) => source !== partition)) await this.sync();
  }

  /** Never rejects. Storage that fails to sync shows up as a sign-in wall, and the caller is told what to do then. */
  sync(): Promise<void> {
    return (this.#nextSync ??= this.#queue.run(async () => {
      const [origins, since] = [[...this.#dirtyOrigins], performance.now()];
      clearTimeout(this.#timer);
      this.#nextSync = this.#timer = undefined;
      this.#dirtyOrigins.clear();
      [this.#syncingSources, this.#dirtySources] = [this.#dirtySources, new Set()];
      for (const origin of origins) {
        using stack = new DisposableStack();
        await within(SYNC_TIMEOUT_MS, this.#syncOrigin(origin, stack)).catch(ignore);
        this.#written.clear();
      }
      this.#syncingSources.clear();
      if (origins.length > 0) this.#delayMs = Math.max(SYNC_DELAY_MS, (performance.now() - since) * BACKOFF_FACTOR);
    }));
  }

  /** Until the result is disposed of, this partition's database changes are copied to the local one too. */
  writeBack(remote: TabPartition): Disposable {
    // Sync first, so that the cloud app's earlier writes are not copied back.
    const synced = this.sync().then(() => void (this.#signingIn = remote));
    return { [Symbol.dispose]: () => void synced.then(() => (this.#signingIn = undefined)) };
  }

  forget(remote: Partition): void {
    for (const replicas of this.#shared.values()) replicas.delete(remote);
  }

  /**
   * Records that the origin has had its first sync, after which remote databases are no longer merged into local ones.
   */
  markSynced(origin: string): void {
    mkdirSync(this.#marksFolder, { recursive: true });
    writeFileSync(this.#markOf(origin), '');
  }

  #markOf(origin: string): string {
    return join(this.#marksFolder, createHash('sha256').update(origin).digest('hex'));
  }

  #watchDatabases(partition: Partition, origin: string): void {
    const { router } = partition;
    router.send('Storage.trackIndexedDBForOrigin', { origin }).catch(ignore);
    if (this.#watched.has(partition)) return;
    this.#watched.add(partition);
    router.events.on('Storage.indexedDBListUpdated', (event) => this.markDirty(event.origin, partition));
    router.events.on('Storage.indexedDBContentUpdated', ({ origin: changed, databaseName }) => {
      // A large database changes often, and is not synced anyway.
      if (!this.#unsyncable.get(changed)?.has(DATABASE_PREFIX + databaseName)) this.markDirty(changed, partition);
    });
  }

  async #syncOrigin(origin: string, stack: DisposableStack): Promise<void> {
    const shared = this.#shared.get(origin);
    if (!shared?.size) return;
    const open = ({ session }: Partition): Promise<OriginStorage> => OriginStorage.open(session, origin, stack);
    const [local, remotes] = await Promise.all([
      open(this.#local),
      Promise.all([...shared.keys()].map(async (remote) => ({ remote, storage: await open(remote) }))),
    ]);
    const all = [local, ...remotes.map(({ storage }) => storage)];
    const stores = [...new Set(all.flatMap((storage) => [...storage.stores.keys()]))];
    const unsyncable = new Set(stores.filter((store) => all.some((storage) => storage.stores.get(store) === null)));
    this.#unsyncable.set(origin, unsyncable);
    const isFirstTime = !existsSync(this.#markOf(origin));
    const replicas = remotes.map(({ remote, storage }): Replica => {
      const baseline = shared.get(remote) ?? new Map(stores.map((store) => [store, null]));
      if (shared.has(remote)) shared.set(remote, baseline);
      return { remote, storage, baseline };
    });

    for (const { baseline } of replicas) {
      for (const store of baseline.keys()) if (!stores.includes(store)) baseline.delete(store);
      for (const store of unsyncable) baseline.set(store, null);
    }
    await Promise.allSettled(
      stores
        .filter((store) => !unsyncable.has(store))
        .map((store) => this.#syncStore(store, local, replicas, isFirstTime)),
    );
    if (isFirstTime) this.markSynced(origin);
  }

  /** Merges the replicas' changes to one store into the local copy, then copies the result to each replica. */
  async #syncStore(store: string, local: OriginStorage, replicas: Replica[], isFirstTime: boolean): Promise<void> {
    const write = (partition: Partition, storage: OriginStorage, items: Items): Promise<void> => {
      if (differences(storage.itemsOf(store), items).length > 0) this.#written.add(partition);
      return storage.write(store, items);
    };
    const baselineOf = ({ baseline }: Replica): { ours: Items; theirs: Items } | null =>
      baseline.has(store) ? (baseline.get(store) ?? null) : { ours: new Map(), theirs: new Map() };
    const syncable = (items: Items): Items => withoutOutbox(store, items);
    let ours = local.itemsOf(store);
    for (const replica of replicas) {
      const [before, theirs] = [baselineOf(replica), replica.storage.itemsOf(store)];
      if (store !== LOCAL_STORAGE && isFirstTime) {
        // Version 0.1.0 did not sync databases, so a cloud app's may hold a login that no other partition has.
        ours = mergeItems(store, syncable(theirs), ours);
      } else if (before && (store === LOCAL_STORAGE || replica.remote === this.#signingIn)) {
        ours = withChanges(store, ours, syncable(before.theirs), syncable(theirs));
      }
    }
    await write(this.#local, local, ours);
    await Promise.all(
      replicas.map(async (replica) => {
        const { remote, storage, baseline } = replica;
        const [before, theirs] = [baselineOf(replica), storage.itemsOf(store)];
        const copiesAll = !before || store === LOCAL_STORAGE;
        // If the local partition lacks a database that still has unsent records, empty it rather than delete it.
        const isOwnOutbox = ours.size === 0 && syncable(theirs).size < theirs.size;
        const latest = isOwnOutbox ? new Map([[SCHEMA_KEY, theirs.get(SCHEMA_KEY) ?? '']]) : syncable(ours);
        const wanted = withChanges(store, theirs, syncable(copiesAll ? theirs : before.ours), latest);
        const isWritten = await write(remote, storage, wanted).then(() => true, ignore);
        baseline.set(store, isWritten ? { ours, theirs: wanted } : before && { ...before, theirs });
      }),
    );
  }
}
