/** Runs a recipe's steps for one item, and decides the item's status from the writes that reached the site. */
import { asFailure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import type { ItemStatus, Step } from '#app/contract/recipes.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { resultOf, type Replay, type ToolCall } from '#app/steps/call-history.ts';
import { relevantWrites, isForSite, isPageLoadWrite, wasRejected } from '#app/steps/outcome.ts';
import { withoutSecrets } from '#app/steps/site-messages.ts';
import { gaveInput, SOCKET, wasSent, type Write } from '#app/writes/receipt.ts';
import { fillPlaceholders, parametersIn } from '../placeholders.ts';
import { toolCallOf, isSkipped, withOwnDownloads, type Item } from './items.ts';
import { explainMissingRecord, isRecordMissing, recordSelector } from './missing-record.ts';
import { pageLoadOperations, stopsDryRun, type Plan } from './plan.ts';
import { readAll } from './read-all.ts';
import { approvalOf } from './run-approval.ts';
import type { ItemState } from './run-record.ts';
import { signInStop, stopAfter, type StepAnswer, type Stop } from './stops.ts';

/** Errors that can end a step after its input was sent but before the effects were seen. */
const CUT_SHORT =
  /^(paused|timeout|nav_timeout|nav_failed|cancelled|page_crashed|person_has_control|internal_error|no_page|not_permitted)$/;
const NOT_LOADED = /^(nav_failed|nav_timeout|nav_blank|page_crashed)$/;
/** Errors that stop the run from outside, through no fault of the item. */
const INTERRUPTED = /^(paused|cancelled|person_has_control|waiting_for_person)$/;

export interface ItemOutcome {
  state: ItemState;
  stop?: Stop;
  /** Nothing was changed and the cause may have passed, so the item can be run again from its first step. */
  mayRetry?: boolean;
}

/** A step that stopped its item, and what it had done by then. */
interface StoppedStep {
  stop: Stop;
  answer: StepAnswer;
  replay: Replay;
  writes: Write[];
}

function passOnSignInNote({ signInNote }: Replay, { scope: { notes } }: RecipeContext): void {
  if (signInNote && !notes.includes(signInNote)) notes.push(signInNote);
}

export class ItemRun {
  /** The current step's index. */
  step = 0;
  readonly #plan: Plan;
  /** The item's values, and the results of its steps so far. */
  readonly #values: Map<string, string>;
  readonly #read: Pick<ItemState, 'rows' | 'text' | 'url'> = {};
  readonly #writes: Write[] = [];
  readonly #downloads: string[] = [];
  /** The site's latest message, or the name of the latest download. */
  #message = '';
  /** An earlier step has changed the site, or may have. */
  #hasActed = false;
  /** An earlier step is known to have sent a write. */
  #hasWritten = false;
  #stepBeganAt = 0;
  /** The address at which the last navigation step ended. */
  #openedUrl?: string;

  constructor(plan: Plan, { values }: Item) {
    this.#plan = plan;
    this.#values = new Map(values);
  }

  /** Starts at `step`, so a second call resumes. `save` must store the state before it returns, as input follows. */
  async run(context: RecipeContext, isApproved: boolean, save: (state: ItemState) => void): Promise<ItemOutcome> {
    const { recipe, kinds, changes, isDry } = this.#plan;
    const saveDoubt = (): void =>
      save(this.#state('in_doubt', `It was cut off at step ${this.step + 1}, after its input had gone out.`));
    for (; this.step < recipe.steps.length; this.step++) {
      const step = recipe.steps[this.step] as Step;
      if (isSkipped(step, recipe, this.#values)) continue;
      const mayChange = changes[this.step] === true;
      const opens = kinds[this.step] === 'opens';
      const expectations = this.#expectations(step);
      const replay: Replay = {
        ...expectations,
        mayChange,
        ...(isDry && { dry: stopsDryRun(this.#plan, this.step) ? 'stops' : 'holds' }),
        isApproved: isApproved ? approvalOf(expectations.expect) : undefined,
        onInput: mayChange && !isDry ? saveDoubt : undefined,
      };
      this.#stepBeganAt = performance.now();
      const { answer, stop } = await this.#runStep(step, replay, context);
      passOnSignInNote(replay, context);
      if (isDry && replay.wouldSend !== undefined && !opens)
        return { state: this.#state('would_send', `Step ${this.step + 1} would ${replay.wouldSend}`) };

      const writes = this.#changingWrites(replay, mayChange);
      this.#writes.push(...writes);
      this.#read.url = replay.url ?? this.#read.url;
      if (stop) return this.#stopped({ stop, answer, replay, writes }, context);
      if (opens && typeof answer.url === 'string') this.#openedUrl = answer.url;
      const hadActed = this.#hasActed;
      this.#hasWritten ||= writes.length > 0;
      this.#hasActed ||= writes.length > 0 || (mayChange && replay.receipt !== undefined && gaveInput(replay.receipt));
      // The step wrote unexpectedly, so no doubt was saved before its input.
      if (this.#hasActed && !hadActed && !mayChange) saveDoubt();
      this.#keepResults(step, answer, replay);
    }
    return { state: this.#finalState() };
  }

  #finalState(): ItemState {
    const done = this.#state('done', this.#message);
    if (this.#plan.isDry) return (done.rows ?? done.text) ? done : this.#state('not_run', 'It would send no write.');
    // A recipe that reads nothing exists for some effect, even if a mere visit causes it, so it counts as sent.
    const reads = this.#plan.kinds.includes('looks') || this.#downloads.length > 0;
    return { ...done, sent: this.#hasActed || !reads };
  }

  async #stopped(stopped: StoppedStep, context: RecipeContext): Promise<ItemOutcome> {
    const { stop, answer, replay, writes } = stopped;
    const status = await this.#statusAt(stopped, context);
    const didNotLoad =
      NOT_LOADED.test(stop.error) || Number(answer.status_code ?? answer.navigation?.status_code) >= 500;
    const mayResend = !this.#hasActed && !this.#plan.changes[this.step] && writes.length === 0;
    if (!didNotLoad && (await this.#signsInAgain(stopped, mayResend, context))) {
      const why = `The login ended at step ${this.step + 1}. Perch has signed in again${mayResend ? '' : ', and repeated nothing'}.`;
      return {
        state: this.#state(mayResend ? 'failed' : status, why),
        stop: { error: 'form_refused', why },
        mayRetry: mayResend || status === 'failed',
      };
    }
    const record = status === 'not_found' && stop.isMissing && recordSelector(this.#plan, this.step, this.#values);
    const reason = record ? await explainMissingRecord(record, context) : (stop.inWords ?? stop.why);
    const says = [reason, replay.signInNote].filter(Boolean).join(' ');
    return { state: this.#state(status, says), stop, mayRetry: status === 'failed' && didNotLoad };
  }

  /**
   * Tries to restore a login that expired in the middle of the item, and returns whether that worked. Only a navigation
   * triggers an automatic sign-in, so this reopens a harmless page that the item has requested before.
   */
  async #signsInAgain(
    { stop, answer, replay }: StoppedStep,
    isHarmless: boolean,
    context: RecipeContext,
  ): Promise<boolean> {
    const { signIns } = replay;
    if (!signIns || this.#plan.kinds[this.step] === 'opens' || INTERRUPTED.test(stop.error)) return false;
    if (stop.error !== 'login_required' && !(await signInStop(context))) return false;
    const isLink = isHarmless && !this.#plan.recipe.steps[this.step]?.expect?.searches;
    const url = (isLink ? answer.navigation?.redirects[0] : undefined) ?? this.#openedUrl;
    const reopening: Replay = { savedExpect: {}, expect: {}, shows: [], ...(this.#plan.isDry && { dry: 'holds' }) };
    if (url && signIns.lastAt < this.#stepBeganAt) await context.call('web_navigate', { url }, { replay: reopening });
    passOnSignInNote(reopening, context);
    replay.signInNote = reopening.signInNote;
    return signIns.lastAt > this.#stepBeganAt;
  }

  #expectations({ expect: savedExpect = {} }: Step): Pick<Replay, 'savedExpect' | 'expect' | 'shows'> {
    const { shows = [], says_exactly: text } = savedExpect;
    const exact = text !== undefined && {
      says_exactly: fillPlaceholders({ text }, this.#values, this.#plan.now).text as string,
    };
    return {
      savedExpect,
      expect: { ...savedExpect, ...exact, on_load: pageLoadOperations(this.#plan.recipe) },
      shows: shows
        .map((line) => ({ line, value: this.#values.get(parametersIn({ line })[0] ?? '') ?? '' }))
        .filter(({ value }) => value.trim()),
    };
  }

  async #runStep(step: Step, replay: Replay, context: RecipeContext): Promise<{ answer: StepAnswer; stop?: Stop }> {
    let call: ToolCall;
    try {
      call = withOwnDownloads(toolCallOf(step, this.#values, this.#plan.now, context), this.#downloads);
    } catch (error) {
      return { answer: { ok: false }, stop: { error: 'recipe_changed', why: asFailure(error).message } };
    }
    const answer =
      call.kind === 'looks' && call.tool !== 'web_wait_for'
        ? await readAll(call, replay, context)
        : ((await context.call(call.tool, call.input, { onlyAlerts: true, replay })) as StepAnswer);
    const isDialogNext = this.#plan.recipe.steps[this.step + 1]?.arguments.accept !== undefined;
    // Navigating to a file is a success if the download completed.
    if (answer.error === 'nav_download' && answer.download?.state === 'completed') return { answer };
    const stop = await stopAfter(answer, call, replay, isDialogNext, context);
    if (stop && replay.said && answer.navigation?.error === 'http_error')
      stop.why = `It ran, but the site answered with status ${answer.navigation.status_code}. The page says ${quote(withoutSecrets(replay.said), 300)}.`;
    if (stop || !step.expect?.downloads || answer.download) return { answer, stop };
    return {
      answer,
      stop: { error: 'recipe_changed', why: 'When the recipe was saved it downloaded a file, and now it did not.' },
    };
  }

  /** The step's writes that may have changed something. Requests that a page makes while loading do not count. */
  #changingWrites({ receipt, expect }: Replay, mayChange: boolean): Write[] {
    const kind = this.#plan.kinds[this.step];
    if (kind === 'opens' || kind === 'looks' || expect.searches) return [];
    const sent = receipt?.writes.filter((write) => wasSent(write) && !isPageLoadWrite(write, expect)) ?? [];
    return [
      ...relevantWrites(sent, expect).filter((write) => isForSite(write) || (mayChange && !sent.some(isForSite))),
      ...sent.filter(({ method }) => method === SOCKET && mayChange),
    ];
  }

  async #statusAt({ stop, replay, writes }: StoppedStep, context: RecipeContext): Promise<ItemStatus> {
    const { receipt, wasRefused, lacksRecord } = replay;
    const isRefusal =
      wasRefused === true || stop.isRefusal === true || (writes.length > 0 && writes.every(wasRejected));
    // An earlier autosave does not put the item in doubt if the site clearly refused the submission.
    const isOnlyDrafts = this.#plan.changes
      .slice(0, this.step)
      .every((changes, index) => !changes || this.#plan.kinds[index] !== 'commits');
    if (this.#hasActed && !(isRefusal && isOnlyDrafts)) return 'in_doubt';
    if (writes.length > 0) return isRefusal ? 'refused' : 'in_doubt';
    const wasHeld = receipt?.writes.some(({ state }) => state === 'refused') ?? false;
    const mayYetSend = this.#plan.changes[this.step] && receipt && gaveInput(receipt) && !wasHeld;
    // No write was seen, but that proves nothing if the step was cut short, or is not expected to send one.
    if (
      mayYetSend &&
      (CUT_SHORT.test(stop.error) || (!replay.expect.sends && !isRefusal && stop.error !== 'recipe_changed'))
    )
      return 'in_doubt';
    if (INTERRUPTED.test(stop.error)) return 'not_run';
    if (isRefusal || (stop.error === 'not_permitted' && (wasHeld || receipt !== undefined))) return 'refused';
    if (lacksRecord) return 'not_found';
    return stop.isMissing && (await isRecordMissing(this.#plan, this.step, this.#values, context))
      ? 'not_found'
      : 'failed';
  }

  /** Keeps what the step read, downloaded or copied, for the item's result and for later steps. */
  #keepResults({ as }: Step, answer: StepAnswer, { said }: Replay): void {
    const { rows, content, value, result: answered } = answer;
    const read = this.#read;
    if (rows) read.rows = [...(read.rows ?? []), ...(rows as Record<string, string>[])];
    // Drop refs, since the next item replaces their page.
    const text = typeof content === 'string' ? content.replace(/ @e\d+/g, '') : (value ?? answered);
    if (text !== undefined && text !== null)
      read.text = [read.text, typeof text === 'string' ? text : JSON.stringify(text)].filter(Boolean).join('\n');
    const { download, copied, row } = resultOf(answer);
    if (download) this.#downloads.push(download.name);
    this.#message = download?.name ?? (said && withoutSecrets(said)) ?? this.#message;
    for (const [field, each] of as ? Object.entries({ ...row, download: download?.name, copied }) : [])
      if (each !== undefined) this.#values.set(`${as}.${field}`, each);
  }

  #state(status: ItemStatus, says: string): ItemState {
    const writes = this.#writes
      .slice(0, 10)
      .map(({ method, path, status: code }) => `${method} ${path} ${code ?? ''}`.trim());
    const said = this.#message && !this.#downloads.includes(this.#message) ? `: ${quote(this.#message)}` : '';
    const has = this.#hasWritten ? 'has' : 'may have';
    const partly =
      status === 'in_doubt' && this.#hasActed ? ` An earlier step ${has} sent the site a change${said}.` : '';
    return {
      status,
      says: says + partly,
      ...(status === 'in_doubt' && { sent: true }),
      ...(writes.length > 0 && { writes }),
      ...(status === 'done' ? this.#read : { url: this.#read.url }),
    };
  }
}
