import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { sessionKey } from '#app/contract/sessions.ts';
import type { Allowlist, Settings } from '#app/contract/settings.ts';
import { allows, parseAllowlistEntry } from '#app/addresses/allowlist.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { canonicalKey, parseSettings, readSetting, sessionSettings, withSetting } from './edit.ts';
import { salvageSettings } from './salvage.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';

const liftedSchema = z.object({ lists: z.record(z.string(), z.array(z.string())).default({}) });

export class SettingsStore implements SettingsSource {
  readonly #file: StoredFile<Settings>;
  /** A backup of the last valid settings, to recover restrictions from if the file is damaged. */
  readonly #backup: StoredFile<{ settings?: Settings }>;
  /** The last entries of each allowlist that was switched off, by setting key, to restore when it is switched on. */
  readonly #lifted: StoredFile<z.infer<typeof liftedSchema>>;
  readonly #toolNames: string[];
  readonly #listeners: ((settings: Settings) => void | Promise<void>)[] = [];

  constructor(storage: Storage, toolNames: string[]) {
    this.#toolNames = toolNames;
    this.#backup = new StoredFile<{ settings?: Settings }>(storage, 'settings-in-force', {
      version: 1,
      parse: ({ settings }) => (settings ? { settings: parseSettings(settings) } : {}),
      recover: () => ({}),
      advice: 'Nothing needs to be done.',
    });
    this.#file = new StoredFile(storage, 'settings', {
      version: 1,
      parse: parseSettings,
      recover: (content, text) => salvageSettings({ content, text, before: this.#backup.value.settings, toolNames }),
      advice:
        'If its limits could not all be read, every site is now blocked and tools may be turned off: check the tools and the list of sites, in Settings or with "perch config".',
    });
    this.#lifted = new StoredFile(storage, 'lifted-allowlists', {
      version: 1,
      parse: (content) => liftedSchema.parse(content),
      recover: () => ({ lists: {} }),
      advice: 'An allowlist that is off starts empty when you switch it on.',
    });
    this.#saveBackup();
  }

  get current(): Settings {
    return this.#file.value;
  }

  follow(apply: (settings: Settings) => void | Promise<void>): void {
    this.#listeners.push(apply);
  }

  get(key: string | undefined): unknown {
    return key === undefined ? this.current : readSetting(this.current, key);
  }

  check(key: string, value: unknown): Settings {
    return withSetting(this.current, key, value, this.#toolNames);
  }

  async set(key: string, value: unknown): Promise<unknown> {
    const [before, changed] = [this.get(key), this.check(key, value)];
    if (value === null && Array.isArray(before) && before.length > 0)
      this.#lifted.save({ lists: { ...this.#lifted.value.lists, [canonicalKey(key)]: before as string[] } });
    this.#file.save(changed);
    this.#saveBackup();
    await Promise.all(this.#listeners.map(async (apply) => apply(this.current)));
    return this.get(key);
  }

  liftedList(key: string): string[] {
    return this.#lifted.value.lists[canonicalKey(key)] ?? [];
  }

  blocks(session: string, host: string): boolean {
    return this.#listsBlocking(session, host).length > 0;
  }

  async allowHost(session: string, typed: string): Promise<void> {
    const host = parseAllowlistEntry(typed);
    for (const [key, list] of this.#listsBlocking(session, host)) await this.set(key, [...(list ?? []), host]);
  }

  #saveBackup(): void {
    if (isDeepStrictEqual(this.#backup.value.settings ?? parseSettings({}), this.current)) return;
    try {
      this.#backup.save({ settings: this.current });
    } catch {
      // The backup is optional: without it, a damaged file still blocks every site.
    }
  }

  #listsBlocking(session: string, host: string): [string, Allowlist][] {
    const lists = {
      allowlist: this.current.allowlist,
      [`sessions.${sessionKey(session)}.allowlist`]: sessionSettings(this.current, session).allowlist,
    };
    return Object.entries(lists).filter(([, list]) => !allows(list, host));
  }
}
