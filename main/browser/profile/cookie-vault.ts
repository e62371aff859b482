import { globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import * as z from 'zod';
import { canEncrypt, decrypt, encrypt } from './keychain.ts';
import type { Cookie } from './cookie-jar.ts';

const fileSchema = z.object({ version: z.literal(1), encrypted: z.boolean(), data: z.string() });

/** The cookies with no expiry, which Chromium would forget at the end of its run. */
export class CookieVault {
  readonly #folder: string;
  readonly #report: (problem: string) => void;
  #path = '';
  /** Files that have been read, and whose cookies the next save will hold. */
  #superseded: string[] = [];
  #saved = '[]';

  constructor(folder: string, report: (problem: string) => void) {
    this.#folder = folder;
    this.#report = report;
  }

  /** Oldest first. A file that cannot be read stays as it is, and is tried again at the next start. */
  async load(): Promise<Cookie[]> {
    const numbers = globSync('cookies-*.json', { cwd: this.#folder })
      .map((name) => parseInt(name.slice('cookies-'.length)))
      .sort((a, b) => a - b);
    const cookies: Cookie[] = [];
    const pathOf = (number: number): string => join(this.#folder, `cookies-${number}.json`);
    let next = 1;
    for (const number of numbers) {
      try {
        const { encrypted, data } = fileSchema.parse(JSON.parse(readFileSync(pathOf(number), 'utf8')));
        const json = encrypted ? await decrypt(data) : data;
        cookies.push(...(JSON.parse(json) as Cookie[]));
        this.#superseded.push(pathOf(number));
        // A file from before there was a keyring is written again, encrypted.
        this.#saved = encrypted || !(await canEncrypt()) ? json : '';
        next = number;
      } catch {
        this.#report(
          `${pathOf(number)} cannot be read or decrypted, so some logins are missing. It is kept. If the keychain is locked, unlock it and start Perch again; otherwise sign in again.`,
        );
        next = number + 1;
      }
    }
    this.#path = pathOf(next);
    this.#superseded = this.#superseded.filter((path) => path !== this.#path);
    return cookies;
  }

  async save(cookies: Cookie[]): Promise<void> {
    const json = JSON.stringify(cookies);
    if (json === this.#saved && this.#superseded.length === 0) return;
    const encrypted = await canEncrypt();
    const file: z.infer<typeof fileSchema> = { version: 1, encrypted, data: encrypted ? await encrypt(json) : json };
    await writeFile(this.#path, JSON.stringify(file), { mode: 0o600, timeout: 0 });
    this.#saved = json;
    for (const path of this.#superseded.splice(0)) rmSync(path, { force: true });
  }
}
