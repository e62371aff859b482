import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, WebContentsView, type Session } from 'electron';
import { LOCAL_STORAGE, SCHEMA_KEY, type ItemChange, type PageStorageApi } from '#app/contract/page-storage.ts';

export type Items = Map<string, string>;
/** An origin's localStorage and IndexedDB databases, by name. A database that cannot be copied is `null`. */
export type Stores = Map<string, Items | null>;

/** Runs a script in an empty page of the origin, and returns its awaited value. */
type Evaluate = (expression: string) => Promise<unknown>;

export function differences(from: Items, to: Items): ItemChange[] {
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((key) => from.get(key) !== to.get(key))
    .map((key) => [key, to.get(key) ?? null]);
}

/** Whether two copies of a database have different schemas, so that their records cannot be mixed. */
export function differInSchema(store: string, one: Items, other: Items): boolean {
  return store !== LOCAL_STORAGE && one.get(SCHEMA_KEY) !== other.get(SCHEMA_KEY);
}

/** Merges two copies of a store. `over` wins, and replaces `under` entirely if their schemas differ. */
export function mergeItems(store: string, under: Items, over: Items): Items {
  return over.size > 0 && differInSchema(store, under, over) ? over : new Map([...under, ...over]);
}

/** A snapshot of one origin's storage in one browser profile, which can also write changes back. */
export class OriginStorage {
  readonly stores: Stores;
  readonly #evaluate: Evaluate;

  static async read(evaluate: Evaluate): Promise<OriginStorage> {
    const script = readFileSync(join(app.getAppPath(), 'dist/page/storage-world.js'), 'utf8');
    const stores = (await evaluate(`${script};perchStorage.read()`)) as Awaited<ReturnType<PageStorageApi['read']>>;
    return new OriginStorage(new Map(stores.map(([name, items]) => [name, items && new Map(items)])), evaluate);
  }

  /** Reads the storage through a blank page that makes no requests, and is closed with `stack`. */
  static async open(session: Session, origin: string, stack: DisposableStack): Promise<OriginStorage> {
    const view = new WebContentsView({ webPreferences: { session, sandbox: true, spellcheck: false } });
    stack.defer(() => view.webContents.close());
    await view.webContents.loadURL('data:text/html,', { baseURLForDataURL: `${origin}/` });
    return OriginStorage.read((expression) => view.webContents.executeJavaScript(expression));
  }

  private constructor(stores: Stores, evaluate: Evaluate) {
    this.stores = stores;
    this.#evaluate = evaluate;
  }

  itemsOf(store: string): Items {
    return this.stores.get(store) ?? new Map();
  }

  /** Writes only the differences from the snapshot, so that anything a page has stored since is kept. */
  async write(store: string, wanted: Items): Promise<void> {
    const current = this.itemsOf(store);
    const replacesAll = differInSchema(store, current, wanted) && wanted.size > 0;
    const changes = replacesAll ? [...wanted] : differences(current, wanted);
    if (changes.length === 0) return;
    await this.#evaluate(`perchStorage.change(${JSON.stringify(store)}, ${JSON.stringify(changes)})`);
    this.stores.set(store, wanted);
  }
}
