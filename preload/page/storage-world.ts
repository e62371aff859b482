/** Reads and writes a site's storage. Runs in an empty page with the site's origin, without the site's scripts. */
import { DATABASE_PREFIX, LOCAL_STORAGE, type Item, type PageStorageApi } from '#app/contract/page-storage.ts';
import { changeDatabase, readDatabase } from './storage/databases.ts';

const perchStorage: PageStorageApi = {
  async read() {
    const names = (await indexedDB.databases()).map(({ name = '' }) => name);
    const databases = names.map(async (name): Promise<[string, Item[] | null]> => [
      DATABASE_PREFIX + name,
      await readDatabase(name).catch(() => null),
    ]);
    const items = Array.from({ length: localStorage.length }, (_, index): Item => {
      const key = localStorage.key(index) ?? '';
      return [key, localStorage.getItem(key) ?? ''];
    });
    return [[LOCAL_STORAGE, items], ...(await Promise.all(databases))];
  },
  async change(store, changes) {
    if (store !== LOCAL_STORAGE) return changeDatabase(store.slice(DATABASE_PREFIX.length), changes);
    for (const [key, value] of changes) {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    }
  },
};

Object.assign(globalThis, { perchStorage });
