/** Reads version 1's `.NAME.runs` file, which holds counts and digests of the finished items, but no values. */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeFileSync } from 'atomically';
import * as z from 'zod';
import type { RunView } from '#app/contract/recipes.ts';
import type { ItemState } from './run-record.ts';

const entrySchema = z.looseObject({
  id: z.string(),
  at: z.string(),
  by: z.string(),
  grant: z.string().optional(),
  items: z.int(),
  done: z.int(),
  /** The item after the last finished one may have taken effect. */
  doubt: z.boolean(),
  /** The digest of the finished items, and of those plus the next item. */
  digests: z.tuple([z.string(), z.string()]),
  outcome: z.string(),
});
const fileSchema = z.object({ version: z.literal(1), runs: z.array(entrySchema) });

export class OldRuns {
  readonly #path: string;
  readonly #runs: z.infer<typeof entrySchema>[];

  /** Throws if the file is there but cannot be read. */
  constructor(path: string) {
    this.#path = path;
    this.#runs = existsSync(path) ? fileSchema.parse(JSON.parse(readFileSync(path, 'utf8'))).runs : [];
  }

  get views(): RunView[] {
    return this.#runs.map(({ id, at, by, items, done, outcome }) => ({
      id,
      at,
      by,
      items,
      done,
      outcome: outcome === 'running' ? 'interrupted' : outcome,
      isOpen: false,
    }));
  }

  /**
   * If `items` begins with what an unfinished old run sent, reports each of those items to `take`. Then blanks that
   * run's digests, so that it is imported only once.
   */
  importInto(
    items: Record<string, string>[],
    grant: string | undefined,
    take: (item: number, state: ItemState) => void,
  ): void {
    const unfinished = this.#runs.filter((run) => run.grant === grant && run.outcome !== 'ok');
    if (unfinished.length === 0) return;
    const hash = createHash('sha256');
    const digests = [
      '',
      ...items.map((each) =>
        hash
          .update(JSON.stringify(Object.values(each)))
          .copy()
          .digest('base64url')
          .slice(0, 16),
      ),
    ];
    const run = unfinished.find(({ done, digests: [before, withNext] }) =>
      done > 0 ? digests[done] === before : digests[1] === withNext,
    );
    if (!run) return;
    const earlier = { says: '', sent: true, earlier: run.at };
    for (let item = 1; item <= run.done; item++) take(item, { ...earlier, status: 'done' });
    if (run.doubt && digests[run.done + 1] === run.digests[1])
      take(run.done + 1, { ...earlier, status: 'in_doubt', says: 'It was cut off after its input had gone out.' });
    run.digests = ['-', '-'];
    writeFileSync(this.#path, JSON.stringify({ version: 1, runs: this.#runs }), { mode: 0o600 });
  }
}
