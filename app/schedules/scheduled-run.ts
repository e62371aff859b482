/** One run of a schedule: reads its list, checks its approval, runs it, and writes its files. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Recipe, RecipeInfo, RunAnswer } from '#app/contract/recipes.ts';
import { tallyInWords } from '#app/contract/run-status-text.ts';
import type { RunWatcher } from '#app/interfaces/browser.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { unusedFileName } from '#app/files/paths.ts';
import { quote } from '#app/base/text.ts';
import { alertAbout, type NewAlert } from '#app/recipes/alerts.ts';
import { digestOf, type Recipes } from '#app/recipes/recipes.ts';
import { knownStatuses, type ItemTable } from '#app/recipes/lists/item-table.ts';
import { publicTable, sharedValues } from '#app/recipes/lists/list-input.ts';
import { personAsCaller, watcherOf, type PersonRuns } from '#app/recipes/lists/person-runs.ts';
import { reportCsv, rowsOf, writeCsv, writeOutput } from '#app/recipes/lists/run-files.ts';
import { listDigest } from '#app/recipes/running/item-keys.ts';
import { RunHistory } from '#app/recipes/running/run-history.ts';
import type { RunRecord } from '#app/recipes/running/run-record.ts';
import { answerOf } from '#app/recipes/running/run-wording.ts';
import { resolvePaths, recipesOf, readScheduledTable } from './schedule-input.ts';
import type { Schedule, ScheduleStore } from './schedule-store.ts';

interface RunParts {
  recipes: Recipes;
  runs: PersonRuns;
  store: ScheduleStore;
  /** Aborts when Perch quits or the schedule is removed. */
  stop: AbortSignal;
}

export interface Outcome {
  ok: boolean;
  says: string;
  run?: string;
  /** What the run waits for. `turn` means only that Perch is paused, quitting or in use by the person. */
  waits?: 'sign_in' | 'approval' | 'turn';
  alert?: NewAlert;
  /** The ids of earlier runs whose alerts are now obsolete. */
  supersedes?: string[];
}

export class ScheduledRun {
  /** True if it resumed an earlier run's list instead of reading the file. */
  hasResumed = false;
  readonly #schedule: Schedule;
  readonly #parts: RunParts;
  readonly #ref: { session: string; name: string };
  readonly #lateFor?: string;
  #run?: string;
  /** Why the person's approval does not cover this run. */
  #unapproved?: string;

  /** `lateFor` is the time at which it was due, if it is late. */
  constructor(schedule: Schedule, parts: RunParts, lateFor: string | undefined) {
    this.#schedule = schedule;
    this.#parts = parts;
    this.#ref = { session: schedule.session, name: schedule.name };
    this.#lateFor = lateFor;
  }

  /** Never rejects. */
  async run(): Promise<Outcome> {
    try {
      return await this.#attempt();
    } catch (error) {
      const detail = asFailure(error).message;
      const text = `${this.#ref.name}: ${this.#run ? 'its files were not written' : 'nothing was run'}`;
      return { ok: false, says: detail, run: this.#run, alert: { ...this.#ref, run: this.#run, text, detail } };
    }
  }

  async #attempt(): Promise<Outcome> {
    const schedule = this.#schedule;
    const { pending, keep_going, dry_run } = schedule;
    const [recipe, source] = recipesOf(schedule, this.#parts.recipes);
    const earlier = pending?.run
      ? new RunHistory(recipe).records.find(({ header }) => header.id === pending.run)
      : undefined;
    const paths = await resolvePaths(schedule, new Date());
    // Records hold no secrets, so a list with secrets is read again. Items that were sent are still not resent.
    const resumes = earlier?.isOpen && !recipe.parameters.some(({ secret }) => secret);
    this.hasResumed = Boolean(earlier?.isFinished || resumes);

    let answer: RunAnswer;
    if (earlier?.isFinished) [this.#run, answer] = [earlier.header.id, answerOf(earlier)];
    else if (resumes) answer = await this.#call({ keep_going }, { continues: earlier.header.id });
    else {
      const table = paths.each === undefined ? undefined : await readScheduledTable(paths.each, schedule, recipe);
      if (table?.items.length === 0) return { ok: true, says: 'The file has no rows.' };
      if (table && this.#isUnchanged(table, paths.each ?? '', recipe))
        return { ok: true, says: 'Nothing was sent: the file has not changed since a complete run.' };
      const each = table?.items.map(({ values }) => values);
      answer = await this.#call(
        { ...sharedValues(schedule.arguments, recipe, source), ...(each && { each }), keep_going, dry_run },
        table ? { known: knownStatuses(table), table: publicTable(table, recipe) } : {},
      );
    }

    const after = new RunHistory(recipe);
    const record = this.#run === undefined ? undefined : after.require(this.#run);
    if (record?.isComplete)
      this.#parts.store.update(this.#ref, ({ input }) => ({ input: input && { ...input, complete: true } }));
    const hasOpenList = after.records.some(({ isOpen }) => isOpen);
    const outcome = this.#outcomeOf(answer, record, source, hasOpenList);
    if (record && paths.report)
      writeCsv(
        this.#reportPath(paths.report),
        reportCsv(rowsOf(record.header), answer.items.length > 0 ? answer.items : answerOf(record).items),
      );
    if (record && paths.output && !outcome.waits && !dry_run) writeOutput(paths.output, rowsOf(record.header), answer);
    return { ...outcome, supersedes: record && !dry_run ? after.supersededBy(record) : undefined };
  }

  /** A dated report is never overwritten: a second run that day gets a new name, and keeps it when it resumes. */
  #reportPath(path: string): string {
    const { report, pending } = this.#schedule;
    if (!report?.includes('{{')) return path;
    const folder = dirname(path);
    const isTaken = (name: string): boolean => existsSync(join(folder, name));
    const own = pending?.report ?? join(folder, unusedFileName(basename(path), isTaken));
    this.#parts.store.update(this.#ref, (now) => ({ pending: now.pending && { ...now.pending, report: own } }));
    return own;
  }

  /**
   * Whether to skip the run because a complete run had the same rows. Also stores their digest. Compares rows, not
   * bytes, since a spreadsheet saves the same rows differently each time.
   */
  #isUnchanged(table: ItemTable, path: string, recipe: RecipeInfo): boolean {
    const { parameters } = recipe;
    const { arguments: shared, input: before, last, sends, dry_run } = this.#schedule;
    const publicNames = parameters.filter(({ secret }) => !secret).map(({ name }) => name);
    const rows = listDigest(
      table.items.map(({ values }) =>
        Object.fromEntries(publicNames.map((name) => [name, values[name] ?? shared[name] ?? ''])),
      ),
    );
    // Secrets are never hashed, so a file with secrets counts as changed whenever it is saved.
    const digest = publicNames.length === parameters.length ? rows : `${rows} ${statSync(path).mtimeMs}`;
    const input = before?.digest === digest ? { ...before } : { digest, since: last?.at ?? '', complete: false };
    input.complete ||= new RunHistory(recipe).hasCompleted(rows, input.since);
    this.#parts.store.update(this.#ref, () => ({ input }));
    return input.complete && sends !== 'all' && !dry_run;
  }

  #call(input: object, watcherOptions: Partial<RunWatcher>): Promise<RunAnswer> {
    const { runs, store, stop } = this.#parts;
    const { sends, pending } = this.#schedule;
    const onBegin = (run: string): void => {
      store.update(this.#ref, (now) => ({ pending: now.pending && { ...now.pending, run } }));
      this.#run = run;
    };
    const watcher = watcherOf(onBegin, {
      ...watcherOptions,
      stop,
      due: this.#lateFor,
      resendsBefore: sends === 'all' ? pending?.began : undefined,
      sendsOnlyNew: sends === 'new',
    });
    const requireApproved = (name: string, recipe: Recipe, items: number): void => {
      const { approved, max_rows } = this.#schedule;
      if (!approved.includes(digestOf(recipe))) this.#unapproved = `${quote(name)} has changed since you scheduled it.`;
      else if (items > max_rows) this.#unapproved = `Its list has ${items} rows, and you allowed ${max_rows}.`;
      if (this.#unapproved) throw new Failure('not_permitted', this.#unapproved);
    };
    return runs.runToEnd(personAsCaller('Schedule', true), { ...this.#ref, ...input }, { watcher, requireApproved });
  }

  #outcomeOf(
    answer: RunAnswer,
    record: RunRecord | undefined,
    source: RecipeInfo | undefined,
    hasOpenList: boolean,
  ): Outcome {
    const [ref, run] = [this.#ref, this.#run];
    if (this.#unapproved) {
      const detail = `${this.#unapproved} Nothing is sent until you approve its schedule again.`;
      const alert = { ...ref, text: `${ref.name} waits for your approval`, detail, needs_approval: true };
      return { ok: false, says: this.#unapproved, waits: 'approval', alert };
    }
    const tally = record?.tally ?? {};
    const says = tallyInWords(tally);
    if (answer.ok && tally.earlier && hasOpenList && this.#schedule.sends === 'changed') {
      // The person may have expected those rows to be sent again, so alert them despite the success.
      const detail =
        'The rows of an unfinished list are not sent twice. To have them sent, close that list under the recipe’s runs.';
      return { ok: true, says, run, alert: { ...ref, run, text: `${ref.name}: ${says}`, detail } };
    }
    if (answer.ok) return { ok: true, says, run };
    if (this.#parts.stop.aborted || answer.error === 'paused' || answer.error === 'person_has_control')
      return { ok: false, says, run, waits: 'turn' };
    if (answer.error === 'cancelled') return { ok: false, says: `You stopped it: ${says}`, run };
    const stopped = this.#parts.recipes.tryRead(record || !source ? ref : source);
    const alert = alertAbout(ref, answer, record, stopped);
    return {
      ok: false,
      says: record ? says : (alert.detail ?? ''),
      run,
      alert,
      ...(alert.sign_in && { waits: 'sign_in' }),
    };
  }
}
