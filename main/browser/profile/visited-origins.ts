import { appendFileSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { isWeb } from '#app/addresses/url.ts';
import { siteOf } from '#app/addresses/site.ts';
import type { Tab } from '../tab/tab.ts';

/** The origins at which a session may have stored something. Chromium clears storage by origin, and lists none. */
export class VisitedOrigins {
  readonly #path: string;
  readonly #origins: Set<string>;
  /** Those that the file has. */
  #written = 0;

  constructor(profileFolder: string) {
    this.#path = join(profileFolder, 'origins-v1.txt');
    const isKept = existsSync(this.#path);
    const found = isKept ? readFileSync(this.#path, 'utf8').split('\n') : originsOnDisk(profileFolder);
    this.#origins = new Set(found.filter((origin) => URL.parse(origin)?.origin === origin));
    if (isKept) this.#written = this.#origins.size;
  }

  get all(): string[] {
    return [...this.#origins];
  }

  watch(tab: Tab): void {
    let site = '';
    tab.cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === tab.cdp.targetId) site = siteOf(frame.url);
      // What a frame from another site stores belongs to the page around it, and is cleared with that.
      if (siteOf(frame.url) === site) this.add(frame.url);
    });
  }

  add(url: string): void {
    const address = URL.parse(url);
    if (!isWeb(address) || this.#origins.add(address.origin).size === this.#written) return;
    try {
      appendFileSync(this.#path, lines(this.all.slice(this.#written)), { mode: 0o600 });
      this.#written = this.#origins.size;
    } catch {
      // The next page tries again.
    }
  }

  forget(origins: string[]): void {
    for (const origin of origins) this.#origins.delete(origin);
    writeFileSync(this.#path, lines(this.all), { mode: 0o600 });
    this.#written = this.#origins.size;
  }
}

function lines(origins: string[]): string {
  return origins.map((origin) => `\n${origin}`).join('');
}

/** Version 0.1.0 kept no list. Its databases have folders by origin, and its localStorage has keys that start with one. */
function originsOnDisk(folder: string): string[] {
  const databases = globSync('*/IndexedDB/*.leveldb', { cwd: folder }).flatMap((path) => {
    const [, scheme, host, port] = /(https?)_([^/]+)_(\d+)\.indexeddb/.exec(path) ?? [];
    return scheme ? `${scheme}://${host}${port === '0' ? '' : `:${port}`}` : [];
  });
  const keys = globSync('*/Local Storage/leveldb/*.{log,ldb}', { cwd: folder }).flatMap(
    (path) => readFileSync(join(folder, path), 'latin1').match(/(?<=_)https?:\/\/[\w.:-]+(?=\0)/g) ?? [],
  );
  return [...databases, ...keys];
}
