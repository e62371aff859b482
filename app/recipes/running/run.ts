/** One call's share of a run: runs items in order until one stops it or the call's time is up. */
import { LIMITS } from '#app/contract/limits.ts';
import type { RunAnswer } from '#app/contract/recipes.ts';
import { asFailure } from '#app/base/failure.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { count } from '#app/base/text.ts';
import { repeatsIn } from './item-keys.ts';
import { ItemRun, type ItemOutcome } from './item-run.ts';
import type { Item } from './items.ts';
import type { Plan } from './plan.ts';
import { needsApproval, runQuestion } from './run-approval.ts';
import { NOT_RUN, type ItemState, type RunRecord } from './run-record.ts';
import type { RunStart } from './run-start.ts';
import { itemsInWords, reportOf, resultsOf, doneInWords, adviceAfterStop } from './run-wording.ts';
import type { Stop } from './stops.ts';

const MAX_FAILURES_IN_A_ROW = 3;
/** Errors that end the run even with `keep_going`, since the next item would fail too. */
const ENDS_THE_RUN =
  /^(login_required|paused|cancelled|not_permitted|waiting_for_person|person_has_control|storage_failed|no_session)$/;

/** State that is kept between calls, in memory only. */
export interface RunMemory {
  /** With their secret values. */
  items: Item[];
  /**
   * The person's approval. `covers` identifies the app and the steps, `items` are the approved items still to run, and
   * `allowed` is what the person has allowed since.
   */
  approval?: { covers: string; items: Set<number>; allowed: Set<string> };
  /** An item waiting for approval of its next step. It resumes only if the tab's `moves` count is unchanged. */
  waiting?: { item: number; run: ItemRun; moves: number | undefined };
}

export interface RunOutcome {
  answer: RunAnswer;
  /** Why an item stopped the run: the answer's message without its advice on how to continue. */
  reason?: string;
}

type Stopped = Stop & { item: number; step?: number };

export class Run {
  readonly #name: string;
  readonly #plan: Plan;
  readonly #start: RunStart;
  readonly #record: RunRecord;
  readonly #memory: RunMemory;
  readonly #context: RecipeContext;
  /** The items that this call has done. */
  readonly #done: number[] = [];
  readonly #stop: AbortSignal;
  #item: number;

  /** `stop` ends the run after the current item. */
  constructor(name: string, plan: Plan, start: RunStart, memory: RunMemory, context: RecipeContext, stop: AbortSignal) {
    this.#stop = stop;
    this.#name = name;
    this.#plan = plan;
    this.#start = start;
    this.#record = start.record;
    this.#memory = memory;
    this.#context = context;
    this.#item = start.from;
  }

  /** The current item's number, from 1. */
  get item(): number {
    return this.#item;
  }

  async run(): Promise<RunOutcome> {
    const { scope, job } = this.#context;
    // The interim answer has no next_item, since the run continues by itself once the person has answered.
    job.soFar = () => ({ ...this.#progress(), item: this.#item });
    scope.watcher?.hear({ list: this.#record.header.items, record: this.#record.path });
    for (const item of this.#record.itemsWhere(({ status }) => status !== 'not_run')) this.#notifyWatcher(item);
    const stop = await this.#runItems().catch((error: unknown): Stopped => {
      const { code, message } = asFailure(error);
      return { error: code, why: message, item: this.#item };
    });
    return this.#finish(stop);
  }

  async #runItems(): Promise<Stopped | undefined> {
    const { scope, job } = this.#context;
    const { states, call } = this.#record;
    await this.#askForApproval();
    const end = performance.now() + LIMITS.recipeRunMs;
    let [longestMs, chars, failures] = [0, 0, 0];
    for (; this.#item <= states.length; this.#item++) {
      const item = this.#item;
      const { status, passed, says } = states[item - 1] ?? NOT_RUN;
      if (!this.#shouldRun(item)) {
        if (status !== 'in_doubt' || passed === true || call.keepGoing) continue;
        return {
          error: 'item_in_doubt',
          why: `An earlier run left it in doubt, so it was not sent again. ${says}`,
          item,
        };
      }
      const began = performance.now();
      if (this.#stop.aborted)
        return {
          error: 'cancelled',
          why: `${scope.watcher ? 'Stopped' : 'The person stopped the run'} before item ${item}.`,
          item,
        };
      // A client's call has limits on time and size. It gets `next_item`, and calls again for the rest.
      if (!scope.watcher && longestMs > 0 && (chars > LIMITS.listChars || began + longestMs > end)) return undefined;

      scope.watcher?.hear({ begins: item });
      const stop = await this.#runItem(item);
      const state = states[item - 1] ?? NOT_RUN;
      this.#notifyWatcher(item);
      job.progressed();
      scope.onProgress?.(`${this.#record.done} of ${states.length} items done`);
      longestMs = Math.max(longestMs, performance.now() - began);
      chars += JSON.stringify([state.rows, state.text]).length;
      // An item with invalid values says nothing about the site, so it does not count.
      const isInvalid = this.#memory.items[item - 1]?.fault !== undefined || stop?.error === 'no_such_option';
      failures = state.status === 'failed' || state.status === 'in_doubt' ? failures + Number(!isInvalid) : 0;
      if (stop && (!call.keepGoing || ENDS_THE_RUN.test(stop.error))) return stop;
      if (stop && failures >= MAX_FAILURES_IN_A_ROW && item < states.length)
        return { ...stop, error: 'items_failed', why: `${stop.why} That is ${failures} in a row, so the run stopped.` };
    }
    return undefined;
  }

  #shouldRun(item: number): boolean {
    const { status } = this.#record.states[item - 1] ?? NOT_RUN;
    return item === this.#start.forced || this.#mayResume(item) || (status !== 'done' && status !== 'in_doubt');
  }

  #mayResume(item: number): boolean {
    const { waiting } = this.#memory;
    return waiting?.item === item && waiting.moves === this.#moves();
  }

  #moves(): number | undefined {
    return this.#context.callerSession.callHistory(this.#context.tab)?.actionCount;
  }

  /** Asks the person once for all remaining items, if approval is needed. Throws if they refuse or do not answer. */
  async #askForApproval(): Promise<void> {
    const { scope, job } = this.#context;
    const { person, caller, signal } = scope;
    const due = this.#record.header.items
      .map((values, index): [number, Record<string, string>] => [index + 1, values])
      .filter(([item]) => item >= this.#item && this.#shouldRun(item));
    const covers = JSON.stringify([caller.kind, caller.name, this.#plan.recipe.steps]);
    if (this.#memory.approval?.covers !== covers)
      this.#memory.approval = { covers, items: new Set(), allowed: new Set() };
    const approval = this.#memory.approval as NonNullable<RunMemory['approval']>;
    if (due.length > 1) job.list = approval;
    if (scope.requireApproved) approval.items = new Set(due.map(([item]) => item));
    if (
      due.every(([item]) => approval.items.has(item)) ||
      this.#plan.isDry ||
      !person?.confirms ||
      !needsApproval(this.#plan, person)
    )
      return;
    const question = runQuestion(this.#name, this.#plan, due);
    const { verdict } = await person.ask(question, AbortSignal.any([signal, this.#stop]));
    signal.throwIfAborted();
    if (this.#stop.aborted) return;
    for (const [item] of verdict === 'no' ? due : [])
      if (this.#record.states[item - 1]?.status !== 'in_doubt') this.#record.set(item, { status: 'refused', says: '' });
    if (verdict === 'no' || verdict === 'silence') throw person.refusal(verdict, question);
    approval.items = new Set(due.map(([item]) => item));
  }

  async #runItem(item: number): Promise<Stopped | undefined> {
    const record = this.#record;
    const own = this.#memory.items[item - 1] as Item;
    if (own.fault) {
      record.set(item, { status: 'failed', says: own.fault });
      return { error: 'invalid_arguments', why: own.fault, item };
    }
    const wasInDoubt =
      record.states[item - 1]?.status === 'in_doubt' && !this.#mayResume(item) ? record.states[item - 1] : undefined;
    const isApproved = this.#memory.approval?.items.has(item) ?? false;
    const attempt = (run: ItemRun): Promise<ItemOutcome> =>
      run.run(this.#context, isApproved, (state) => record.set(item, state));
    let run = (this.#mayResume(item) && this.#memory.waiting?.run) || new ItemRun(this.#plan, own);
    let outcome = await attempt(run);
    if (outcome.mayRetry) {
      run = new ItemRun(this.#plan, own);
      outcome = await attempt(run);
    }
    let { state } = outcome;
    const { stop } = outcome;
    this.#memory.waiting = stop?.error === 'waiting_for_person' ? { item, run, moves: this.#moves() } : undefined;
    if (!this.#memory.waiting) this.#memory.approval?.items.delete(item);

    // A failed retry does not show whether the first attempt took effect.
    if (wasInDoubt && state.status !== 'done' && state.status !== 'in_doubt' && !this.#plan.isDry)
      state = { ...wasInDoubt, says: `${state.says} Its first try is still in doubt.` };
    record.set(item, { ...state, says: this.#context.scope.secrets.redact(state.says) });
    if (state.status === 'done') this.#done.push(item);
    if (state.status === 'done' && !this.#plan.isDry) this.#start.others.markDone(item, state);
    if (!stop) return undefined;
    const isDoubt = state.status === 'in_doubt' && !ENDS_THE_RUN.test(stop.error);
    return { ...stop, ...(isDoubt && { error: 'item_in_doubt' }), item, step: run.step + 1 };
  }

  /** Records the end of this call, and builds its answer. */
  #finish(stop: Stopped | undefined): RunOutcome {
    const { states } = this.#record;
    const next = this.#item <= states.length ? this.#item : undefined;
    const troubled = this.#record.itemsWhere(({ status, passed, earlier }, item) => {
      const wasPassed = passed === true && (item < this.#start.from || earlier === 'report');
      return /^(refused|not_found|failed)$/.test(status) || (status === 'in_doubt' && !wasPassed);
    });
    const error = stop?.error ?? (troubled.some((item) => item < this.#item) ? 'items_failed' : undefined);
    this.#recordEnd(error ?? (next ? 'unfinished' : 'ok'));

    const answer = {
      ...this.#progress(),
      ...(next && { next_item: next }),
      notes: this.#notes(stop ? undefined : next),
    };
    if (!error) return { answer };
    if (!stop) {
      const message = `${doneInWords(states)} ${count(troubled.length, 'item')} to look into.`;
      return { answer: { error, message, ...answer } };
    }
    const { item, step, why, candidates } = stop;
    const { caller } = this.#context.scope;
    const where = step
      ? `Item ${item} stopped at step ${step} (${this.#plan.recipe.steps[step - 1]?.tool}). `
      : stop.error === 'item_in_doubt'
        ? `Item ${item}: `
        : '';
    const reason = where + why;
    const advice = this.#memory.waiting
      ? `${doneInWords(states)} The same call goes on from this step.`
      : adviceAfterStop(states, item);
    const more = { ...(candidates && { candidates }), ...(caller.kind === 'local' && caller.isPerson && { why }) };
    return {
      answer: { error, message: `${reason} ${advice}`, item, step, ...answer, ...more },
      reason,
    };
  }

  #recordEnd(outcome: string): void {
    const { watcher, signal } = this.#context.scope;
    // A caller that has gone never learns of a success and would send the list again, so the run must stay unfinished.
    const isCallerGone = signal.aborted || watcher?.gone.aborted;
    try {
      this.#record.add({ end: isCallerGone && outcome !== 'paused' ? 'cancelled' : outcome, next: this.#item });
      if (this.#record.isFinished && !this.#plan.isDry) this.#start.others.closeFinished();
    } catch {
      // The run then stays unfinished, which is safe.
    }
  }

  #notes(resumeAt: number | undefined): string[] {
    const { items } = this.#record.header;
    const repeats = this.#plan.changes.includes(true) ? repeatsIn(items) : [];
    const doneEarlier = this.#record.itemsWhere(
      ({ status, earlier }, item) => status === 'done' && earlier && earlier !== 'report' && item >= this.#start.from,
    );
    const notes: string[] = [];
    if (repeats.length > 0)
      notes.push(`${itemsInWords(repeats)} the same as an earlier item. Each row of a list is run, repeated or not.`);
    if (doneEarlier.length > 0)
      notes.push(
        `${itemsInWords(doneEarlier)} done in an earlier run of a list that was not finished, and not sent again; start_at:${doneEarlier[0]} with the list would.`,
      );
    if (resumeAt) notes.push(`For the rest, call again with only name and start_at:${resumeAt}.`);
    if (items.length === 0) notes.push('The list has no items.');
    return notes;
  }

  #progress(): Pick<RunAnswer, 'completed' | 'items' | 'results'> {
    const all = this.#record.states.map((_, index) => index + 1);
    // A watcher gets all results, since it writes files for the whole list. Other callers get only this call's.
    const read = this.#context.scope.watcher ? all : this.#done;
    const wasReported = ({ status, at = '' }: ItemState): boolean =>
      read !== all && status === 'done' && at < this.#start.calledAt;
    return {
      completed: this.#done.length,
      items: this.#record.states.map((state, index) =>
        reportOf(wasReported(state) ? { status: 'done', says: '' } : state, index + 1),
      ),
      results: resultsOf(this.#record, read),
    };
  }

  #notifyWatcher(item: number): void {
    this.#context.scope.watcher?.hear({
      ...reportOf(this.#record.states[item - 1] ?? NOT_RUN, item),
      result: resultsOf(this.#record, [item])[0],
    });
  }
}
