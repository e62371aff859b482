/** Reads and writes an IndexedDB database as a flat list of items, so that it can be merged like localStorage. */
import { MAX_DATABASE, SCHEMA_KEY, type Item, type ItemChange } from '#app/contract/page-storage.ts';
import { Packer, unpack, type Packed } from './values.ts';

type Index = Pick<IDBIndex, 'name' | 'keyPath' | 'unique' | 'multiEntry'>;
type Store = Pick<IDBObjectStore, 'name' | 'keyPath' | 'autoIncrement'> & { indexes: Index[] };

interface Schema {
  version: number;
  stores: Store[];
}

interface Write {
  store: string;
  key: IDBValidKey;
  /** Absent for a deletion. */
  record?: { value: unknown };
}

/** Without a timeout, a request would wait for as long as one of the site's pages blocks an upgrade. */
const REQUEST_TIMEOUT_MS = 2000;

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error('The database refused.'));
    setTimeout(() => reject(new Error('A page holds the database.')), REQUEST_TIMEOUT_MS);
  });
}

function completionOf(transaction: IDBTransaction): Promise<unknown> {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error ?? new Error('The transaction was undone.'));
  });
}

async function withDatabase<Result>(name: string, use: (database: IDBDatabase) => Promise<Result>): Promise<Result> {
  const request = indexedDB.open(name);
  // An upgrade means that the database was deleted meanwhile. It must not be recreated empty.
  request.onupgradeneeded = () => request.transaction?.abort();
  const database = await resultOf(request);
  return use(database).finally(() => database.close());
}

function describe(store: IDBObjectStore): Store {
  const indexes = [...store.indexNames]
    .map((name) => store.index(name))
    .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
  return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
}

export function readDatabase(name: string): Promise<Item[]> {
  return withDatabase(name, async (database) => {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores = names.flatMap((each) => transaction?.objectStore(each) ?? []);
    const schema: Schema = { version: database.version, stores: stores.map(describe) };
    const counts = await Promise.all(stores.map((store) => resultOf(store.count())));
    if (counts.reduce((sum, count) => sum + count, 0) > MAX_DATABASE.records) throw new RangeError('It is too large.');

    const packer = new Packer(MAX_DATABASE.chars);
    const records: [Packed, Packed][] = [];
    for (const store of stores) {
      const request = store.openCursor();
      for (let cursor; (cursor = await resultOf(request)); cursor.continue())
        records.push([[store.name, packer.pack(cursor.key)], packer.pack(cursor.value)]);
    }
    await packer.finish();
    return [
      [SCHEMA_KEY, JSON.stringify(schema)],
      ...records.map(([key, value]): Item => [JSON.stringify(key), JSON.stringify(value)]),
    ];
  });
}

/** If the changes include the schema, the database is rebuilt, so they must also include every record. */
export async function changeDatabase(name: string, changes: ItemChange[]): Promise<void> {
  const schema = changes.find(([key]) => key === SCHEMA_KEY)?.[1];
  if (schema === null) return resultOf(indexedDB.deleteDatabase(name)).then(() => undefined);
  const writes = await Promise.all(changes.filter(([key]) => key !== SCHEMA_KEY).map(asWrite));
  if (schema) return rebuild(name, JSON.parse(schema) as Schema, writes);
  await withDatabase(name, (database) => {
    const transaction = database.transaction([...database.objectStoreNames], 'readwrite', { durability: 'strict' });
    write(transaction, writes);
    return completionOf(transaction);
  });
}

async function asWrite([place, value]: ItemChange): Promise<Write> {
  const [store, key] = JSON.parse(place) as [string, Packed];
  const record = value === null ? undefined : { value: await unpack(JSON.parse(value) as Packed) };
  return { store, key: (await unpack(key)) as IDBValidKey, record };
}

function write(transaction: IDBTransaction, writes: Write[]): void {
  try {
    // Delete first, or a new record could collide with another's old value in a unique index.
    for (const { store, key } of writes) transaction.objectStore(store).delete(key);
    for (const { store: name, key, record } of writes) {
      const store = transaction.objectStore(name);
      if (record) store.put(record.value, store.keyPath === null ? key : undefined);
    }
  } catch {
    transaction.abort();
  }
}

async function rebuild(name: string, { version, stores }: Schema, writes: Write[]): Promise<void> {
  const currentVersion = (await indexedDB.databases()).find((each) => each.name === name)?.version ?? 0;
  if (currentVersion >= version) await resultOf(indexedDB.deleteDatabase(name));
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    const { result: database, transaction } = request;
    for (const old of Array.from(database.objectStoreNames)) database.deleteObjectStore(old);
    for (const { indexes, ...wanted } of stores) {
      const store = database.createObjectStore(wanted.name, wanted);
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
    }
    const kept = writes.filter(({ record }) => record);
    if (transaction) write(transaction, kept);
  };
  (await resultOf(request)).close();
}
