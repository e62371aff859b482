/** A recipe's latest runs, on disk as they go, so that no item is done twice even after a crash. It holds no values. */
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import type { RunView } from '../contract/recipes.ts';
import { runsPathOf, type RecipeFile } from './shelf.ts';

const KEPT_RUNS = 10;
/** The same list after longer than this is the next day's job. */
const RESUMABLE_MS = 12 * 3600_000;

const entrySchema = z.object({
  id: z.string(),
  at: z.string(),
  by: z.string(),
  /** The grant that ran it. */
  grant: z.string().optional(),
  items: z.int(),
  /** The `start_at` of its latest call. */
  from: z.int().optional(),
  done: z.int(),
  /** The item after those that are done may have taken effect. */
  doubt: z.boolean(),
  /** Of the items that are done, and of those with the next. */
  digests: z.tuple([z.string(), z.string()]),
  outcome: z.string(),
});
const journalSchema = z.object({ version: z.literal(1), runs: z.array(entrySchema) });

export type Entry = z.infer<typeof entrySchema>;

/** The ids of the runs that are under way. One that the file calls running and that is not here was cut off. */
export const running = new Set<string>();

/** `digests[n]` stands for the first n items. */
export function digestsOf(items: string[]): string[] {
  const hash = createHash('sha256');
  return ['', ...items.map((item) => hash.update(item).copy().digest('base64url').slice(0, 16))];
}

function entriesOf(file: RecipeFile): Entry[] {
  try {
    return journalSchema.parse(JSON.parse(readFileSync(runsPathOf(file), 'utf8'))).runs;
  } catch {
    return [];
  }
}

export function runsOf(file: RecipeFile): RunView[] {
  return entriesOf(file).map(({ id, at, by, items, done, outcome }) => ({
    at,
    by,
    items,
    done,
    outcome: outcome === 'running' && !running.has(id) ? 'interrupted' : outcome,
  }));
}

/** The run that a list is the rest of: one that has not ended well, and whose done items the list begins with. */
export function unfinishedRun(file: RecipeFile, grant: string | undefined, digests: string[]): Entry | undefined {
  const isBegun = ({ done, digests: [before, withNext] }: Entry): boolean =>
    done < digests.length - 1 && (done > 0 ? digests[done] === before : digests[1] === withNext);
  return entriesOf(file).find(
    (entry) =>
      entry.grant === grant &&
      entry.outcome !== 'ok' &&
      Date.now() - Date.parse(entry.at) < RESUMABLE_MS &&
      isBegun(entry),
  );
}

export function newEntry(by: string, grant: string | undefined): Entry {
  return {
    id: randomUUID(),
    at: '',
    by,
    grant,
    items: 0,
    done: 0,
    doubt: false,
    digests: ['', ''],
    outcome: 'running',
  };
}

/** Not synced to the disk: that would cost more than a step, and a crash of Perch loses nothing without it. */
export function record(file: RecipeFile, entry: Entry): void {
  if (!existsSync(file.path)) return;
  const runs = [{ ...entry, at: new Date().toISOString() }, ...entriesOf(file).filter(({ id }) => id !== entry.id)];
  const path = runsPathOf(file);
  writeFileSync(`${path}.new`, JSON.stringify({ version: 1, runs: runs.slice(0, KEPT_RUNS) }), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
