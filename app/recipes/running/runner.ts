/** Starts runs: resolves their items, locks the recipe and the tab, and keeps in memory what records must not store. */
import { EventEmitter } from 'node:events';
import { LIMITS } from '#app/contract/limits.ts';
import type { LiveRun } from '#app/contract/lists.ts';
import type { Recipe, RunAnswer } from '#app/contract/recipes.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';
import type { RecipeContext, RunRequest } from '#app/interfaces/recipes.ts';
import { quote } from '#app/base/text.ts';
import { itemsFromRows, validateItems, validateSteps, publicValues, type Item } from './items.ts';
import { changingSteps, type Plan } from './plan.ts';
import { withPagesJoined } from '../join-pages.ts';
import { RunHistory } from './run-history.ts';
import type { RunRecord } from './run-record.ts';
import { startRun } from './run-start.ts';
import { Run, type RunMemory, type RunOutcome } from './run.ts';
import { readRecipe, type RecipeFile } from '../recipe-store.ts';

const MEMORY_MS = 60 * 60_000;

type FileOf = (name: string) => RecipeFile;

/** A recipe's lock. `record` and `run` are unset while the items are being resolved. */
interface Lock {
  stop: AbortController;
  record?: RunRecord;
  run?: Run;
}

/** Emits `change` when a run begins or ends. */
export class Runner extends EventEmitter<{ change: [] }> {
  /** By the recipe's path. */
  readonly #running = new Map<string, Lock>();
  /** Tabs with a run in progress. A second run there would interleave its steps with the first's. */
  readonly #busyTabs = new Set<string>();
  /** By run id. */
  readonly #memories = new Map<string, RunMemory & { expiry?: NodeJS.Timeout }>();

  isRunning({ path }: RecipeFile): boolean {
    return this.#running.has(path);
  }

  /** The record of the recipe's run in progress, if any. */
  activeRecord({ path }: RecipeFile): RunRecord | undefined {
    return this.#running.get(path)?.record;
  }

  get live(): LiveRun[] {
    return [...this.#running.values()].flatMap(({ stop, record, run }) =>
      record && run ? { id: record.header.id, item: run.item, isStopping: stop.signal.aborted } : [],
    );
  }

  stop({ path }: RecipeFile): void {
    this.#running.get(path)?.stop.abort();
    this.emit('change');
  }

  async run(request: RunRequest, fileOf: FileOf, context: RecipeContext): Promise<RunAnswer> {
    const { scope, tab } = context;
    const tabKey = JSON.stringify([scope.caller.id, sessionKey(scope.session), tab]);
    if (this.#busyTabs.has(tabKey))
      throw new Failure('limit_exceeded', 'A recipe is running on this tab. Wait for it to end.');
    this.#busyTabs.add(tabKey);
    const { answer } = await this.#runLocked(request, fileOf, context).finally(() => this.#busyTabs.delete(tabKey));
    return answer;
  }

  async #runLocked(request: RunRequest, fileOf: FileOf, context: RecipeContext): Promise<RunOutcome> {
    const file = fileOf(request.name);
    if (this.#running.has(file.path))
      throw new Failure(
        'limit_exceeded',
        `${quote(file.name)} is being run just now, so nothing was run. Wait for that run to end.`,
      );
    const lock = { stop: new AbortController() };
    this.#running.set(file.path, lock);
    try {
      return await this.#run(file, lock, request, fileOf, context);
    } finally {
      this.#running.delete(file.path);
      this.emit('change');
    }
  }

  async #run(
    file: RecipeFile,
    lock: Lock,
    request: RunRequest,
    fileOf: FileOf,
    context: RecipeContext,
  ): Promise<RunOutcome> {
    const { caller, watcher, requireApproved } = context.scope;
    const { startAt, dryRun: dry = false, each, eachFrom } = request;
    const stored = readRecipe(file);
    const recipe = { ...stored, steps: withPagesJoined(stored.steps) };
    const kinds = validateSteps(file.name, recipe.steps, context);
    const changes = changingSteps(recipe.steps, kinds);
    const history = new RunHistory(file);
    const grant = caller.kind === 'remote' ? caller.id : undefined;
    if (history.unreadable.length > 0 && changes.includes(true) && !dry) {
      if (startAt === undefined)
        throw new Failure(
          'item_in_doubt',
          'The record of an earlier run cannot be read, so any item may have been sent already. Nothing was run. Look at the site, then pass start_at with the first item that is still to do.',
        );
      history.setUnreadableAside();
    }

    const givesList = each !== undefined || (!eachFrom && request.arguments !== undefined);
    const resumes = startAt !== undefined && !givesList && Object.keys(recipe.parameters).length > 0;
    let earlier = resumes ? history.latest(grant, dry, caller.name, startAt) : undefined;
    if (watcher?.continues) {
      earlier = history.require(watcher.continues);
      if (!history.canResume(earlier))
        throw new Failure('invalid_arguments', 'That list is finished, or a later run has taken its place.');
    }
    if (resumes && !earlier && !eachFrom)
      throw new Failure(
        'invalid_arguments',
        `${quote(file.name)} has no unfinished list to go on with. Give each or arguments.`,
      );
    const items = earlier
      ? this.#resumedItems(earlier, recipe, request, context)
      : await this.#newItems(recipe, request, fileOf, context);
    requireApproved?.(file.name, stored, items.length);
    const list = {
      by: caller.name,
      grant,
      ...(dry && { dry }),
      items: items.map((item) => publicValues(recipe, item)),
      table: watcher?.table,
      due: watcher?.due,
    };
    earlier ??= history.unfinished(grant, dry, list.items, startAt);

    const start = startRun(history, list, earlier, request, givesList, watcher);
    const { id, at } = start.record.header;
    const memory = { ...this.#memories.get(id), items };
    clearTimeout(memory.expiry);
    const plan: Plan = { recipe, kinds, changes, now: new Date(at), isDry: dry };
    const stop = AbortSignal.any([lock.stop.signal, ...(watcher ? [watcher.stop] : [])]);
    lock.record = start.record;
    lock.run = new Run(file.name, plan, start, memory, context, stop);
    this.emit('change');
    try {
      return await lock.run.run();
    } finally {
      if (start.record.isFinished) this.#memories.delete(id);
      else
        this.#memories.set(id, { ...memory, expiry: setTimeout(() => this.#memories.delete(id), MEMORY_MS).unref() });
    }
  }

  #resumedItems(record: RunRecord, recipe: Recipe, request: RunRequest, context: RecipeContext): Item[] {
    const { id, items } = record.header;
    const remembered = this.#memories.get(id)?.items.map(({ values }) => Object.fromEntries(values));
    const secrets = Object.keys(recipe.parameters).filter((name) => recipe.parameters[name]?.secret);
    if (!remembered && secrets.length > 0)
      throw new Failure(
        'invalid_arguments',
        `A run's record keeps no secret, so give the list again, with ${secrets.join(', ')}.`,
      );
    return validateItems(recipe, remembered ?? items, request.keepGoing ?? record.call.keepGoing, context);
  }

  async #newItems(recipe: Recipe, request: RunRequest, fileOf: FileOf, context: RecipeContext): Promise<Item[]> {
    const { eachFrom, keepGoing = false } = request;
    const rows =
      eachFrom &&
      itemsFromRows(
        eachFrom.name,
        await this.#rowsOf(eachFrom, request, fileOf, context),
        recipe,
        Object.keys(request.arguments ?? {}),
      );
    const sent = (rows ?? request.each ?? [{}]).map((item) => ({ ...request.arguments, ...item }));
    if (sent.length > LIMITS.listItems)
      throw new Failure(
        'limit_exceeded',
        `A list has at most ${LIMITS.listItems} items, and this has ${sent.length}. Nothing was run.`,
      );
    return validateItems(recipe, sent, keepGoing, context);
  }

  /** Runs the `each_from` recipe, and returns the rows that it reads. */
  async #rowsOf(
    source: NonNullable<RunRequest['eachFrom']>,
    { dryRun }: RunRequest,
    fileOf: FileOf,
    context: RecipeContext,
  ): Promise<Record<string, string>[]> {
    const { steps } = readRecipe(fileOf(source.name));
    // A source that changes nothing runs for real even in a dry run, which would block a search by POST.
    const mayChange = changingSteps(steps, validateSteps(source.name, steps, context)).includes(true);
    const quiet = { ...context, scope: { ...context.scope, watcher: undefined, onProgress: undefined } };
    const request = { name: source.name, arguments: source.arguments ?? {}, dryRun: dryRun && mayChange };
    const { answer, reason } = await this.#runLocked(request, fileOf, quiet);
    const { error, message, items, results } = answer;
    const rows = results[0]?.rows;
    if (rows) return rows;
    const why =
      reason ??
      message ??
      (items[0]?.status === 'done' ? 'It reads no rows: end it with web_extract or web_collect.' : items[0]?.says);
    throw new Failure(error ?? 'invalid_arguments', `${quote(source.name)} gave no list, so nothing was run. ${why}`);
  }
}
