import { WebContentsView } from 'electron';
import { ignore, Queue, within } from '../../../app/core/waiting.ts';
import type { Partition } from './partition.ts';
import type { Tab } from '../tab/tab.ts';

type Items = Map<string, string>;

const CARRY_DELAY_MS = 300;
const OPEN_MS = 5000;

/** An origin's localStorage in one partition, through an empty page that has that origin and requests nothing. */
class OriginStorage implements Disposable {
  readonly #view: WebContentsView;
  items: Items = new Map();

  constructor({ session }: Partition) {
    this.#view = new WebContentsView({ webPreferences: { session, sandbox: true, spellcheck: false } });
  }

  async open(origin: string): Promise<void> {
    await this.#view.webContents.loadURL('data:text/html,', { baseURLForDataURL: `${origin}/` });
    this.items = new Map(
      await this.#run(
        () => Object.keys(localStorage).map((key): [string, string] => [key, localStorage.getItem(key) ?? '']),
        undefined,
      ),
    );
  }

  async become(wanted: Items): Promise<void> {
    const changes = differences(this.items, wanted);
    if (changes.length === 0) return;
    await this.#run(
      (all) =>
        all.forEach(([key, value]) =>
          value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value),
        ),
      changes,
    );
  }

  #run<Input, Result>(script: (input: Input) => Result, input: Input): Promise<Result> {
    return this.#view.webContents.executeJavaScript(
      `(${script.toString()})(${JSON.stringify(input)})`,
    ) as Promise<Result>;
  }

  [Symbol.dispose](): void {
    this.#view.webContents.close();
  }
}

function differences(from: Items, to: Items): [string, string | null][] {
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((key) => from.get(key) !== to.get(key))
    .map((key) => [key, to.get(key) ?? null]);
}

/** Keeps localStorage the same in a session's partitions, for each origin that a remote caller has opened. */
export class StorageSync {
  readonly #local: Partition;
  readonly #queue = new Queue();
  /** For each origin, the partitions that share it, with its items when they were last in step. */
  readonly #shared = new Map<string, Map<Partition, Items | undefined>>();
  readonly #changed = new Set<string>();
  readonly #watched = new WeakSet<Tab>();
  #timer?: NodeJS.Timeout;

  constructor(local: Partition) {
    this.#local = local;
  }

  /** Before a remote partition first opens an origin. */
  share(origin: string, remote: Partition): Promise<void> {
    const sharers = this.#shared.get(origin) ?? new Map<Partition, Items | undefined>();
    if (!sharers.has(remote)) {
      this.#shared.set(origin, sharers.set(remote, undefined));
      this.#changed.add(origin);
      for (const tab of [...this.#local.tabs, ...remote.tabs]) this.watch(tab);
    }
    return this.bringInStep();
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
        if (storageId.isLocalStorage) this.touch(storageId.securityOrigin ?? '');
      });
    }
    // The tab is still being made, and its commands wait until it has a document.
    queueMicrotask(() => void tab.ready.then(() => tab.cdp.send('DOMStorage.enable')).catch(ignore));
  }

  touch(origin: string): void {
    if (!this.#shared.has(origin)) return;
    this.#changed.add(origin);
    this.#timer ??= setTimeout(() => void this.bringInStep(), CARRY_DELAY_MS);
  }

  /** Storage that cannot be carried shows as a sign-in wall, which the caller is told how to deal with. */
  bringInStep(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue.run(async () => {
      for (const origin of this.#changed) {
        this.#changed.delete(origin);
        await within(OPEN_MS, this.#carry(origin)).catch(ignore);
      }
    });
  }

  forget(remote: Partition): void {
    for (const sharers of this.#shared.values()) sharers.delete(remote);
  }

  async #carry(origin: string): Promise<void> {
    const sharers = this.#shared.get(origin);
    if (!sharers?.size) return;
    using stack = new DisposableStack();
    const stores = new Map(
      [this.#local, ...sharers.keys()].map((partition) => [partition, stack.use(new OriginStorage(partition))]),
    );
    await Promise.all([...stores.values()].map((store) => store.open(origin)));
    const merged = new Map(stores.get(this.#local)?.items);
    for (const [remote, agreed] of sharers) {
      const theirs = stores.get(remote)?.items;
      for (const [key, value] of agreed && theirs ? differences(agreed, theirs) : []) {
        if (value === null) merged.delete(key);
        else merged.set(key, value);
      }
    }
    await Promise.all([...stores.values()].map((store) => store.become(merged)));
    for (const remote of sharers.keys()) if (stores.has(remote)) sharers.set(remote, merged);
  }
}
