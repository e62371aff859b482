/** Between the main process and the script that reads and writes an origin's storage, in Perch or in another browser. */

/** An origin's stores are its localStorage, by this name, and its IndexedDB databases, by theirs after the prefix. */
export const LOCAL_STORAGE = 'localStorage';
export const DATABASE_PREFIX = 'IndexedDB ';
/** The item of a database that holds its version, object stores and indexes. Every other item is a record. */
export const SCHEMA_KEY = '';

/** A larger database is a cache or a mailbox, and copying it at each change would slow every call. */
export const MAX_DATABASE = { records: 2000, chars: 2_000_000 };

export type Item = [key: string, value: string];
/** `null` takes the item out. */
export type ItemChange = [key: string, value: string | null];

export interface PageStorageApi {
  /** The items are `null` for a database that is too large, or holds what cannot leave its browser. */
  read(): Promise<[store: string, items: Item[] | null][]>;
  /** A database changes whole or not at all. */
  change(store: string, changes: ItemChange[]): Promise<void>;
}
