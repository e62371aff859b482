/** The interface to the script that reads and writes an origin's storage, in Perch or in another browser. */

/** Store names: this one for localStorage, and the prefix plus the database's name for IndexedDB. */
export const LOCAL_STORAGE = 'localStorage';
export const DATABASE_PREFIX = 'IndexedDB ';
/** The key of the item that holds a database's version, object stores and indexes. Every other item is a record. */
export const SCHEMA_KEY = '';

/** A larger database is a cache or a mailbox, and copying it on each change would slow every call. */
export const MAX_DATABASE = { records: 2000, chars: 2_000_000 };

export type Item = [key: string, value: string];
/** A `null` value deletes the item. */
export type ItemChange = [key: string, value: string | null];

export interface PageStorageApi {
  /** `items` is `null` for a database that is too large, or contains values that cannot be exported. */
  read(): Promise<[store: string, items: Item[] | null][]>;
  /** Changes to a database are atomic. */
  change(store: string, changes: ItemChange[]): Promise<void>;
}
