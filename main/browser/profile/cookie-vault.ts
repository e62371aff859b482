import { globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { ignore } from '#app/base/async.ts';
import { cookieKey, type Cookie } from './cookie-jar.ts';
import { removeEncryptedMark } from './cookie-key.ts';
import { hasOldStore, readOldStore, removeOldStore, setAsideOldStores } from './chromium-cookie-store.ts';
import { canEncrypt, decrypt, encrypt } from './keychain.ts';

const fileSchema = z.object({ version: z.literal(1), encrypted: z.boolean(), data: z.string() });

/** A session's cookies on disk, encrypted wherever there is a keyring. */
export class CookieVault {
  /** True if a file is encrypted and the keyring's key is unavailable. */
  locked = false;
  readonly #folder: string;
  readonly #report: (problem: string) => void;
  #loaded?: Promise<Cookie[]>;
  #path = '';
  /** Older files that were read, to be deleted once a save holds their cookies. */
  #superseded: string[] = [];
  #supersedesOldStore = false;
  /** The JSON last saved, to skip needless writes. `''` forces the next write. */
  #savedJson = '[]';

  constructor(folder: string, report: (problem: string) => void) {
    this.#folder = folder;
    this.#report = report;
  }

  /** Whether any cookie on disk may be unencrypted. */
  get hasPlainText(): boolean {
    return (
      hasOldStore(this.#folder) ||
      this.#fileNumbers().some((number) => /"encrypted":\s*false/.test(readFileSync(this.#pathOf(number), 'utf8')))
    );
  }

  /** Loads the saved cookies, once. Any that were in plain text are encrypted straight away, if possible. */
  load(): Promise<Cookie[]> {
    return (this.#loaded ??= this.#load().catch((error: unknown) => {
      this.#loaded = undefined;
      throw error;
    }));
  }

  async save(cookies: Cookie[]): Promise<void> {
    const json = JSON.stringify(cookies);
    if (json !== this.#savedJson || this.#superseded.length > 0) {
      const encrypted = await canEncrypt();
      const file: z.infer<typeof fileSchema> = { version: 1, encrypted, data: encrypted ? await encrypt(json) : json };
      await writeFile(this.#path, JSON.stringify(file), { mode: 0o600, timeout: 0 });
      this.#savedJson = json;
    }
    for (const path of this.#superseded.splice(0)) rmSync(path, { force: true });
    if (!this.#supersedesOldStore) return;
    removeOldStore(this.#folder);
    removeEncryptedMark(this.#folder);
    this.#supersedesOldStore = false;
  }

  async #load(): Promise<Cookie[]> {
    setAsideOldStores(this.#folder);
    const found = await this.#readFiles();
    if (hasOldStore(this.#folder)) found.push(...(await readOldStore(this.#folder)));
    this.#supersedesOldStore = true;
    const cookies = [...new Map(found.map((cookie) => [cookieKey(cookie), cookie])).values()];
    // On a full disk the session still opens, and the next save reports it.
    await this.save(cookies).catch(ignore);
    return cookies;
  }

  /** Reads the files, oldest first. An unreadable one is left untouched, and retried at the next start. */
  async #readFiles(): Promise<Cookie[]> {
    const cookies: Cookie[] = [];
    const read: string[] = [];
    let next = 1;
    for (const number of this.#fileNumbers()) {
      const path = this.#pathOf(number);
      try {
        const { encrypted, data } = fileSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
        if (encrypted && !(await canEncrypt())) this.locked = true;
        const json = encrypted ? await decrypt(data) : data;
        cookies.push(...(JSON.parse(json) as Cookie[]));
        read.push(path);
        this.#savedJson = encrypted || !(await canEncrypt()) ? json : '';
        next = number;
      } catch {
        this.#report(
          `${path} cannot be read or decrypted, so some logins are missing. It is kept. If the keychain is locked, unlock it and start Perch again; otherwise sign in again.`,
        );
        next = number + 1;
      }
    }
    this.#path = this.#pathOf(next);
    this.#superseded = read.filter((path) => path !== this.#path);
    return cookies;
  }

  #fileNumbers(): number[] {
    return globSync('cookies-*.json', { cwd: this.#folder })
      .map((name) => parseInt(name.slice('cookies-'.length)))
      .sort((a, b) => a - b);
  }

  #pathOf(number: number): string {
    return join(this.#folder, `cookies-${number}.json`);
  }
}
