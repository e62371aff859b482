/** One call's part of a run: items in order, until one stops it or the time is up. */
import { LIMITS } from '../contract/limits.ts';
import type { ItemResult, Recipe, RunAnswer } from '../contract/recipes.ts';
import { asFailure, Failure } from '../core/failure.ts';
import type { RecipeContext } from '../core/recipe-book.ts';
import { mayCommit, onlyLooks, type Replay, type Trail } from '../core/trail.ts';
import { clip } from '../core/text.ts';
import type { Item } from './items.ts';
import { digestsOf, newEntry, record, running, unfinishedRun, type Entry } from './journal.ts';
import { keepLeave, placeInRun, takeLeave } from './leave.ts';
import type { RecipeFile } from './shelf.ts';
import { stopAfter, type StepAnswer, type Stop } from './stops.ts';

const MAX_LINE_CHARS = 70;
/** These can end a step after its input has gone out. */
const CUT_SHORT =
  /^(paused|timeout|nav_timeout|nav_failed|cancelled|page_crashed|person_has_control|internal_error|no_page)$/;

const UNANSWERED = new Set(['running', 'cancelled', 'waiting_for_person']);

/** How far an item has got. */
interface Progress {
  step: number;
  result: ItemResult;
  /** A step has sent the site something, or was the last that could. */
  tookEffect: boolean;
}

/** Items that wait for the person's leave, by their tab's trail. They go on only if nothing has been done there since. */
const waiting = new WeakMap<Trail, { run: string; digest: string; moves: number; progress: Progress }>();

export class Run {
  readonly #file: RecipeFile;
  readonly #recipe: Recipe;
  readonly #items: Item[];
  readonly #context: RecipeContext;
  readonly #digests: string[];
  readonly #results: ItemResult[] = [];
  readonly #entry: Entry;
  #resumed?: Progress;

  constructor(file: RecipeFile, recipe: Recipe, items: Item[], from: number | undefined, context: RecipeContext) {
    const { caller, notes } = context.scope;
    const grant = caller.kind === 'remote' ? caller.id : undefined;
    this.#file = file;
    this.#recipe = recipe;
    this.#items = items;
    this.#context = context;
    this.#digests = digestsOf(items.map(({ identity }) => identity));

    const earlier = unfinishedRun(file, grant, this.#digests);
    const next = (earlier?.done ?? 0) + 1;
    if (earlier && running.has(earlier.id))
      throw new Failure(
        'limit_exceeded',
        `This list is being run just now. ${whichAreDone(earlier.done)} Wait for that run to end.`,
      );
    // A call that got no answer, or was told to come again, is made again as it was, with the start that is past by now.
    const isRepeat = earlier && UNANSWERED.has(earlier.outcome) && earlier.from === from && (from ?? 0) < next;
    const startAt = isRepeat ? undefined : from;
    const trail = context.callerSession.trail(context.tab);
    const held = trail && waiting.get(trail);
    if (
      held &&
      held.run === earlier?.id &&
      held.moves === trail.moves &&
      held.digest === this.#digests[next] &&
      (startAt ?? next) === next
    )
      this.#resumed = held.progress;
    if (earlier?.doubt && earlier.digests[1] === this.#digests[next] && startAt === undefined && !this.#resumed)
      throw new Failure(
        'item_in_doubt',
        `An earlier run of this stopped partway, so nothing was run now. ${this.#wayOn(earlier.done, true)}`,
        { next_item: next },
      );
    if (next > 1 && startAt === undefined)
      notes.push(
        `${whichAreDone(next - 1)} That was in an earlier run, and they were not done again${from === undefined ? '; start_at:1 would' : ''}.`,
      );
    this.#entry = {
      ...(earlier ?? newEntry(caller.name, grant)),
      items: items.length,
      from,
      done: (startAt ?? next) - 1,
      doubt: false,
    };
  }

  async run(): Promise<RunAnswer> {
    const { scope, job } = this.#context;
    const entry = this.#entry;
    if (job.list && entry.done > 0) job.list.allowed = takeLeave(this.#place());
    // With no next_item, since the run goes on by itself once the person has answered.
    job.soFar = () => ({ completed: this.#results.length, item: entry.done + 1, results: [...this.#results] });
    const end = performance.now() + (scope.sliceMs ?? LIMITS.recipeRunMs);
    let [longestMs, chars] = [0, 0];
    running.add(entry.id);
    try {
      while (entry.done < this.#items.length) {
        const start = performance.now();
        const isFull = scope.sliceMs === undefined && chars > LIMITS.listChars;
        if (this.#results.length > 0 && (isFull || start + longestMs > end)) return this.#leaveOff();
        const progress = this.#resumed ?? { step: 0, result: { item: entry.done + 1, line: '' }, tookEffect: false };
        this.#resumed = undefined;
        const stop = await this.#runItem(progress);
        if (stop) return this.#stopped(stop, progress);
        this.#results.push(progress.result);
        Object.assign(entry, { done: entry.done + 1, doubt: false });
        this.#record(entry.done < this.#items.length ? 'running' : 'ok');
        scope.onProgress?.(`${entry.done} of ${this.#items.length} items done`);
        longestMs = Math.max(longestMs, performance.now() - start);
        chars += JSON.stringify(progress.result).length;
      }
      return this.#tally();
    } catch (error) {
      const { code, message } = asFailure(error);
      return { error: code, message: `${message} ${this.#wayOn(entry.done, entry.doubt)}`, ...this.#tally() };
    } finally {
      running.delete(entry.id);
    }
  }

  async #runItem(progress: Progress): Promise<Stop | undefined> {
    const { calls, label } = this.#items[this.#entry.done] as Item;
    const { result } = progress;
    const lastAction = calls.findLastIndex((call) => !onlyLooks(call));
    for (const call of calls.slice(progress.step)) {
      const couldTakeEffect = mayCommit(call) || (progress.step === lastAction && call.kind !== 'opens');
      if (couldTakeEffect && !this.#entry.doubt) {
        this.#entry.doubt = true;
        this.#record('running');
      }
      const replay: Replay = { expect: this.#recipe.steps[progress.step]?.expect ?? {} };
      const answer = (await this.#context.call(call.tool, call.input, { onlyAlerts: true, replay })) as StepAnswer;
      const stop = await stopAfter(answer, call, calls[progress.step + 1], this.#context);
      const mayHaveActed = stop ? replay.began && CUT_SHORT.test(stop.error) : progress.step === lastAction;
      const wasRefused = stop?.error === 'form_refused' || stop?.error === 'login_required';
      progress.tookEffect ||= (couldTakeEffect && mayHaveActed) || (replay.wrote === true && !wasRefused);
      if (stop) return stop;
      gather(result, answer, replay);
      progress.step++;
    }
    result.line = clip(
      [label && `${clip(label.replace(/\s+/g, ' '), 25)}:`, result.line || 'done'].join(' ').trim(),
      MAX_LINE_CHARS,
    );
    return undefined;
  }

  #stopped({ error, why, candidates }: Stop, progress: Progress): RunAnswer {
    const entry = this.#entry;
    const [item, step] = [entry.done + 1, progress.step + 1];
    entry.doubt = progress.tookEffect;
    this.#record(error);
    const trail = error === 'waiting_for_person' ? this.#context.callerSession.trail(this.#context.tab) : undefined;
    if (trail) waiting.set(trail, { run: entry.id, digest: this.#digests[item] ?? '', moves: trail.moves, progress });
    const next = trail
      ? `${whichAreDone(entry.done)} The same call goes on from this step.`
      : this.#wayOn(entry.done, entry.doubt);
    const message = `Item ${item} stopped at step ${step} (${this.#recipe.steps[progress.step]?.tool}). ${why} ${next}`;
    return { error, message, item, step, ...this.#tally(), ...(candidates && { candidates }) };
  }

  #leaveOff(): RunAnswer {
    const { done } = this.#entry;
    this.#record('unfinished');
    if (this.#context.job.list) keepLeave(this.#place(), this.#context.job.list.allowed);
    return {
      ...this.#tally(),
      notes: [`${whichAreDone(done)} For the rest, make the same call with start_at:${done + 1}.`],
    };
  }

  #place(): string {
    return placeInRun(this.#context.scope, this.#entry.id, this.#items, this.#entry.done);
  }

  #wayOn(done: number, doubt: boolean): string {
    const item = done + 1;
    const skip = item < this.#items.length ? `start_at:${item + 1}` : undefined;
    if (item > this.#items.length) return whichAreDone(done);
    return doubt
      ? `${whichAreDone(done)} Item ${item} may have taken effect: look at the site, then pass start_at:${item} to do it again${skip ? `, or ${skip} if it is done` : ''}.`
      : `${whichAreDone(done)} Item ${item} is not, and the tab is where it stopped. Pass start_at:${item} to try it again${skip ? `, or ${skip} to go on after it` : ''}.`;
  }

  #tally(): Pick<RunAnswer, 'completed' | 'next_item' | 'results'> {
    const { done } = this.#entry;
    return {
      completed: this.#results.length,
      ...(done < this.#items.length && { next_item: done + 1 }),
      results: this.#results,
    };
  }

  #record(outcome: string): void {
    const { done } = this.#entry;
    record(this.#file, {
      ...this.#entry,
      outcome,
      digests: [this.#digests[done] ?? '', this.#digests[done + 1] ?? ''],
    });
  }
}

function whichAreDone(done: number): string {
  return ['No item is done.', 'Item 1 is done.'][done] ?? `Items 1 to ${done} are done.`;
}

function gather(
  result: ItemResult,
  { rows, content, value, result: answered, download, next_offset }: StepAnswer,
  { said }: Replay,
): void {
  if (rows) result.rows = [...(result.rows ?? []), ...(rows as Record<string, string>[])];
  // Refs are of a page that the next item replaces.
  const read = typeof content === 'string' ? content.replace(/ @e\d+/g, '') : (value ?? answered);
  if (read !== undefined && read !== null)
    result.text = [result.text, typeof read === 'string' ? read : JSON.stringify(read)].filter(Boolean).join('\n');
  if (next_offset !== undefined) result.line = 'done, but the page has more than the recipe reads';
  else result.line = download?.name ?? said ?? result.line;
}
