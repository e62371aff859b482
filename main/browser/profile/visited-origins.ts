import { appendFileSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { isWeb } from '#app/addresses/url.ts';
import { siteOf } from '#app/addresses/site.ts';
import type { Tab } from '../tab/tab.ts';

/** The origins where a session may have stored something. Chromium clears storage by origin, but cannot list them. */
export class VisitedOrigins {
  readonly #path: string;
  readonly #origins: Set<string>;
  /** How many of the origins are in the file. */
  #savedCount = 0;

  constructor(profileFolder: string) {
    this.#path = join(profileFolder, 'origins-v1.txt');
    const hasFile = existsSync(this.#path);
    const found = hasFile ? readFileSync(this.#path, 'utf8').split('\n') : originsOnDisk(profileFolder);
    this.#origins = new Set(found.filter((origin) => URL.parse(origin)?.origin === origin));
    if (hasFile) this.#savedCount = this.#origins.size;
  }

  get all(): string[] {
    return [...this.#origins];
  }

  watch(tab: Tab): void {
    let site = '';
    tab.cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === tab.cdp.targetId) site = siteOf(frame.url);
      // A cross-site frame's storage is partitioned under the top-level page, and is cleared with that.
      if (siteOf(frame.url) === site) this.add(frame.url);
    });
  }

  add(url: string): void {
    const address = URL.parse(url);
    if (!isWeb(address) || this.#origins.add(address.origin).size === this.#savedCount) return;
    try {
      appendFileSync(this.#path, lines(this.all.slice(this.#savedCount)), { mode: 0o600 });
      this.#savedCount = this.#origins.size;
    } catch {
      // The next page tries again.
    }
  }

  forget(origins: string[]): void {
    for (const origin of origins) this.#origins.delete(origin);
    writeFileSync(this.#path, lines(this.all), { mode: 0o600 });
    this.#savedCount = this.#origins.size;
  }
}

function lines(origins: string[]): string {
  return origins.map((origin) => `\n${origin}`).join('');
}

/** Version 0.1.0 kept no list, so origins are recovered from IndexedDB's folder names and localStorage's keys. */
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
