import { randomBytes } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { sessionKey } from '#app/contract/sessions.ts';
import { parseInput } from '#app/base/parse-input.ts';
import { StoredFile, type Storage } from './stored-file.ts';

const recordSchema = z.object({
  /** Names the session's folders. A deleted and recreated session gets a new id, and so none of the old data. */
  id: z.string().regex(/^[0-9a-f]{12}$/),
  name: z.string(),
  last_used: z.string(),
  logins: z.array(
    z.object({ site: z.string(), saved_at: z.string(), expired: z.boolean(), origins: z.array(z.string()) }),
  ),
});
const listSchema = z.object({
  sessions: z.array(recordSchema).default([]),
  /** Deleted sessions. Their folders are removed at the next start, since Chromium may write to them until it exits. */
  deleted: z.array(recordSchema.shape.id).default([]),
});

export type SessionRecord = z.infer<typeof recordSchema>;

/** A file in each session's folder that holds its name, so that a damaged session list can be rebuilt. */
export const NAME_FILE = 'name';

/** The saved list of sessions and their logins. */
export class SessionStore {
  readonly folder: string;
  readonly #file: StoredFile<z.infer<typeof listSchema>>;

  constructor(storage: Storage) {
    this.folder = join(storage.folder, 'profiles');
    this.#file = new StoredFile(storage, 'sessions', {
      version: 1,
      parse: (content) => parseInput(listSchema, content),
      recover: () => ({ sessions: this.#recordsOnDisk(), deleted: [] }),
      isExpected: () => this.#recordsOnDisk().length > 0,
      advice:
        'The sessions were found again from their folders and are still signed in, but their lists of logins start empty.',
    });
  }

  get all(): SessionRecord[] {
    return this.#file.value.sessions;
  }

  get deletedIds(): string[] {
    return this.#file.value.deleted;
  }

  find(name: string): SessionRecord | undefined {
    const key = sessionKey(name);
    return this.all.find((record) => sessionKey(record.name) === key);
  }

  add(name: string): SessionRecord {
    const record = { id: randomBytes(6).toString('hex'), name, last_used: new Date().toISOString(), logins: [] };
    this.#file.save({ ...this.#file.value, sessions: [...this.all, record] });
    return record;
  }

  update(id: string, change: Partial<SessionRecord>): void {
    this.#file.save({
      ...this.#file.value,
      sessions: this.all.map((record) => (record.id === id ? { ...record, ...change } : record)),
    });
  }

  remove(id: string): void {
    this.#file.save({ sessions: this.all.filter((record) => record.id !== id), deleted: [...this.deletedIds, id] });
  }

  forgetDeleted(): void {
    this.#file.save({ sessions: this.all, deleted: [] });
  }

  #recordsOnDisk(): SessionRecord[] {
    return globSync(`*/${NAME_FILE}`, { cwd: this.folder }).map((path) => ({
      id: basename(dirname(path)),
      name: readFileSync(join(this.folder, path), 'utf8'),
      last_used: new Date().toISOString(),
      logins: [],
    }));
  }
}
