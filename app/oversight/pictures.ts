import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Snapshot } from '#app/contract/confirmations.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { ignore, Queue } from '#app/base/async.ts';

const VERSION = 1;
const DAY_MS = 24 * 60 * 60_000;
const SWEEP_MS = 60 * 60_000;
const KEPT_BETWEEN_SWEEPS = 100;

function sessionHash(session: string): string {
  return createHash('sha256').update(sessionKey(session)).digest('hex').slice(0, 16);
}

/** Stores a picture for each action in the call log, as `ROW-SESSION.json`. Saving one never delays or fails a call. */
export class Pictures {
  readonly #folder: string;
  readonly #settings: SettingsSource;
  readonly #queue = new Queue();
  readonly #timer = setInterval(() => void this.sweep(), SWEEP_MS).unref();
  #kept = 0;

  constructor(home: string, settings: SettingsSource) {
    this.#folder = join(home, 'pictures');
    this.#settings = settings;
    settings.follow(() => this.sweep());
    void this.sweep();
  }

  keep(row: number, session: string, picture: Snapshot): void {
    const write = async (): Promise<void> => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      const file = join(this.#folder, `${row}-${sessionHash(session)}.json`);
      await writeFile(file, JSON.stringify({ version: VERSION, ...picture }), { mode: 0o600 });
    };
    this.#queue.run(write).catch(ignore);
    if (++this.#kept % KEPT_BETWEEN_SWEEPS === 0) void this.sweep();
  }

  /** `undefined` if the picture has been deleted. */
  of(row: number): Promise<Snapshot | undefined> {
    const read = async (): Promise<Snapshot | undefined> => {
      const name = (await this.#names()).find((each) => each.startsWith(`${row}-`)) ?? '';
      const stored = JSON.parse(await readFile(join(this.#folder, name), 'utf8')) as Snapshot & { version: number };
      return stored.version === VERSION ? { jpeg: stored.jpeg, ring: stored.ring } : undefined;
    };
    return this.#queue.run(read).catch(ignore);
  }

  clear(): Promise<void> {
    return this.#remove(() => true);
  }

  forgetSession(session: string): Promise<void> {
    return this.#remove((name) => name.endsWith(`-${sessionHash(session)}.json`));
  }

  sweep(): Promise<void> {
    const oldest = Date.now() - this.#settings.current.keep_pictures_days * DAY_MS;
    return this.#remove(
      async (name, newer) =>
        newer >= LIMITS.keptPictures - KEPT_BETWEEN_SWEEPS || (await stat(join(this.#folder, name))).mtimeMs <= oldest,
    ).catch(ignore);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  /** Newest first. */
  async #names(): Promise<string[]> {
    const names = await readdir(this.#folder).catch(() => []);
    return names.sort((one, other) => parseInt(other) - parseInt(one));
  }

  #remove(shouldRemove: (name: string, newer: number) => boolean | Promise<boolean>): Promise<void> {
    return this.#queue.run(async () => {
      for (const [newer, name] of (await this.#names()).entries())
        if (await shouldRemove(name, newer)) await rm(join(this.#folder, name), { force: true });
    });
  }
}
