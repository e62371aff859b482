/** One item's way through a recipe's steps, and the status that the ledger gives it. */
import { basename, extname } from 'node:path';
import type { Expectation, ItemStatus, Recipe, Step } from '#app/contract/recipes.ts';
import { asFailure } from '#app/base/failure.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { saysNothingFound, withoutSecrets } from '#app/steps/site-messages.ts';
import { heededWrites, isForSite, wasTurnedDown } from '#app/steps/outcome.ts';
import { quote } from '#app/base/text.ts';
import { resultOf, type Replay, type StepKind, type ToolCall } from '#app/steps/call-history.ts';
import { ignore } from '#app/base/async.ts';
import { gaveInput, SOCKET, wasSent, type Write } from '#app/writes/receipt.ts';
import { namesAChange } from '#app/writes/commitments.ts';
import { callOf, isLeftOut, type Item } from './items.ts';
import { filled, parametersIn, stepsOf } from '../placeholders.ts';
import { readAll } from '../reading.ts';
import type { ItemState } from './run-record.ts';
import { signInStop, stopAfter, type StepAnswer, type Stop } from './stops.ts';
import { targetInWords } from '../wording.ts';

/** These can end a step between its input and what follows from that. */
const CUT_SHORT =
  /^(paused|timeout|nav_timeout|nav_failed|cancelled|page_crashed|person_has_control|internal_error|no_page|not_permitted)$/;
const NOT_LOADED = /^(nav_failed|nav_timeout|nav_blank|page_crashed)$/;
/** The run was stopped from outside, and the item itself had no fault. */
const INTERRUPTED = /^(paused|cancelled|person_has_control|waiting_for_person)$/;

/** A recipe, made ready to run. */
export interface Plan {
  recipe: Recipe;
  kinds: StepKind[];
  /** For each step, whether it may change the site. */
  changes: boolean[];
  /** The dates in its steps are those of this moment, for the whole run. */
  now: Date;
  isDry: boolean;
}

/** Which steps may change the site: by what they were taught to do, or, where nothing was taught, by what they are. */
export function changingSteps(steps: Step[], kinds: StepKind[]): boolean[] {
  const last = kinds.findLastIndex((kind) => kind !== 'looks');
  const readsAtEnd = kinds.at(-1) === 'looks' || steps[last]?.expect?.downloads;
  const lastSending = steps.findLastIndex(({ expect }) => expect?.sends && !expect.searches);
  return steps.map((step, index) => {
    const { sends, searches, operations = [] } = step.expect ?? {};
    if (kinds[index] === 'looks' || kinds[index] === 'opens' || searches) return false;
    if (sends) return true;
    // Ahead of the step that sends, a control named Delete only opens the question.
    const mayAct = index > lastSending && mayActUnseen(step);
    return kinds[index] === 'commits' && (mayAct || operations.some(isMessage) || (index === last && !readsAtEnd));
  });
}

function isMessage(operation: string): boolean {
  return operation.startsWith(`${SOCKET} `);
}

/** A script, a site's tool, a dialog or a control named for a change may act with no write for the ledger to see. */
function mayActUnseen({ arguments: { selector, js, name, accept, text } }: Step): boolean {
  const words =
    /(?:name|text)="([^"]*)"\]?$/.exec(stepsOf(typeof selector === 'string' ? selector : '').at(-1) ?? '')?.[1] ?? '';
  return js !== undefined || name !== undefined || accept === true || (text === undefined && namesAChange(words));
}

export class ItemRun {
  /** The step that it is at, from 0. */
  step = 0;
  readonly #plan: Plan;
  /** The item's values, and the results of its steps so far. */
  readonly #values: Map<string, string>;
  readonly #read: Pick<ItemState, 'rows' | 'text' | 'url'> = {};
  readonly #writes: Write[] = [];
  readonly #downloads: string[] = [];
  #says = '';
  /** An earlier step has changed the site, or may have. */
  #hasActed = false;
  /** The ledger has seen it do so. */
  #hasWritten = false;
  #stepBeganAt = 0;
  /** Where its last opening step ended. */
  #openedUrl?: string;

  constructor(plan: Plan, { values }: Item) {
    this.#plan = plan;
    this.#values = new Map(values);
  }

  /** `note` puts a state on record before the input that it speaks of goes out. */
  async run(
    context: RecipeContext,
    isApproved: (step: Step) => Replay['isApproved'],
    note: (state: ItemState) => void,
  ): Promise<{ state: ItemState; stop?: Stop; mayRetry?: boolean }> {
    const { recipe, changes, isDry } = this.#plan;
    for (; this.step < recipe.steps.length; this.step++) {
      const step = recipe.steps[this.step] as Step;
      if (isLeftOut(step, recipe, this.#values)) continue;
      const mayChange = changes[this.step] === true;
      const cutOff = (): void =>
        note(this.#state('in_doubt', `It was cut off at step ${this.step + 1}, after its input had gone out.`));
      const replay: Replay = {
        ...this.#expectations(step.expect ?? {}),
        ...(isDry && { dry: this.#mayAct(step) ? 'stops' : 'holds' }),
        isApproved: isApproved(step),
        onInput: mayChange && !isDry ? cutOff : undefined,
      };
      this.#stepBeganAt = performance.now();
      const { answer, stop } = await this.#take(step, replay, context);
      this.#passOn(replay, context);
      const isHeld = isDry && replay.wouldSend !== undefined && this.#plan.kinds[this.step] !== 'opens';
      if (isHeld) return { state: this.#state('would_send', `Step ${this.step + 1} would ${replay.wouldSend}`) };

      const writes = this.#changesBy(replay, mayChange);
      this.#writes.push(...writes);
      this.#read.url = replay.url ?? this.#read.url;
      if (stop) {
        const status = await this.#statusAt(stop, step, replay, writes, context);
        const didNotLoad =
          NOT_LOADED.test(stop.error) || Number(answer.status_code ?? answer.navigation?.status_code) >= 500;
        const mayResend = !this.#hasActed && !mayChange && writes.length === 0;
        if (!didNotLoad && (await this.#signsInAgain(stop, answer, replay, mayResend, context))) {
          const why = `The login ended at step ${this.step + 1}. Perch has signed in again${mayResend ? '' : ', and repeated nothing'}.`;
          return {
            state: this.#state(mayResend ? 'failed' : status, why),
            stop: { error: 'form_refused', why },
            mayRetry: mayResend || status === 'failed',
          };
        }
        const record = status === 'not_found' && stop.isMissing && this.#recordIn(step);
        const says = [
          record ? `The page lacks ${targetInWords(record)}.` : (stop.inWords ?? stop.why),
          replay.signInNote,
        ]
          .filter(Boolean)
          .join(' ');
        return { state: this.#state(status, says), stop, mayRetry: status === 'failed' && didNotLoad };
      }
      if (this.#plan.kinds[this.step] === 'opens' && typeof answer.url === 'string') this.#openedUrl = answer.url;
      const hadActed = this.#hasActed;
      this.#hasWritten ||= writes.length > 0;
      this.#hasActed ||= writes.length > 0 || (mayChange && replay.receipt !== undefined && gaveInput(replay.receipt));
      if (this.#hasActed && !hadActed && !mayChange) cutOff();
      this.#gather(step, answer, replay);
    }
    if (isDry)
      return {
        state:
          (this.#read.rows ?? this.#read.text)
            ? this.#state('done', this.#says)
            : this.#state('not_run', 'It would send no write.'),
      };
    // Where a recipe reads nothing, its very purpose is some effect, even if only a visit has it.
    const reads = this.#plan.kinds.includes('looks') || this.#downloads.length > 0;
    return { state: { ...this.#state('done', this.#says), sent: this.#hasActed || !reads } };
  }

  /**
   * Whether a login that ended in the middle of the item is back. Signing in is a navigation's doing, so this opens a
   * page that the item has asked for already, and that changes nothing.
   */
  async #signsInAgain(
    stop: Stop,
    { navigation }: StepAnswer,
    cutOff: Replay,
    isHarmless: boolean,
    context: RecipeContext,
  ): Promise<boolean> {
    const { signIns } = cutOff;
    if (!signIns || this.#plan.kinds[this.step] === 'opens' || INTERRUPTED.test(stop.error)) return false;
    if (stop.error !== 'login_required' && !(await signInStop(context))) return false;
    const isLink = isHarmless && !this.#plan.recipe.steps[this.step]?.expect?.searches;
    const url = (isLink ? navigation?.redirects[0] : undefined) ?? this.#openedUrl;
    const replay: Replay = { taught: {}, expect: {}, shows: [], ...(this.#plan.isDry && { dry: 'holds' }) };
    if (url && signIns.lastAt < this.#stepBeganAt) await context.call('web_navigate', { url }, { replay });
    this.#passOn(replay, context);
    cutOff.signInNote = replay.signInNote;
    return signIns.lastAt > this.#stepBeganAt;
  }

  #passOn({ signInNote }: Replay, { scope: { notes } }: RecipeContext): void {
    if (signInNote && !notes.includes(signInNote)) notes.push(signInNote);
  }

  /** Whether a dry run must stop before it. */
  #mayAct(step: Step): boolean {
    const { kinds, changes } = this.#plan;
    const { operations, sends } = step.expect ?? {};
    return (
      changes[this.step] === true ||
      sends === true ||
      operations !== undefined ||
      (kinds[this.step] === 'commits' && mayActUnseen(step))
    );
  }

  #expectations(taught: Expectation): Pick<Replay, 'taught' | 'expect' | 'shows'> {
    const { shows = [], says_exactly: text } = taught;
    const exact = text !== undefined && { says_exactly: filled({ text }, this.#values, this.#plan.now).text as string };
    return {
      taught,
      expect: { ...taught, ...exact },
      shows: shows
        .map((line) => ({ line, value: this.#values.get(parametersIn({ line })[0] ?? '') ?? '' }))
        .filter(({ value }) => value.trim()),
    };
  }

  async #take(step: Step, replay: Replay, context: RecipeContext): Promise<{ answer: StepAnswer; stop?: Stop }> {
    let call: ToolCall;
    try {
      call = this.#withOwnDownloads(callOf(step, this.#values, this.#plan.now, context));
    } catch (error) {
      return { answer: { ok: false }, stop: { error: 'recipe_changed', why: asFailure(error).message } };
    }
    const answer =
      call.kind === 'looks' && call.tool !== 'web_wait_for'
        ? await readAll(call, replay, context)
        : ((await context.call(call.tool, call.input, { onlyAlerts: true, replay })) as StepAnswer);
    const isDialogNext = this.#plan.recipe.steps[this.step + 1]?.arguments.accept !== undefined;
    // An address that is a file has done its work if the file has come.
    if (answer.error === 'nav_download' && answer.download?.state === 'completed') return { answer };
    const stop = await stopAfter(answer, call, isDialogNext, context);
    if (stop && replay.said && answer.navigation?.error === 'http_error')
      stop.why = `It ran, but the site answered with status ${answer.navigation.status_code}. The page says ${quote(withoutSecrets(replay.said), 300)}.`;
    if (stop || !step.expect?.downloads || answer.download) return { answer, stop };
    return {
      answer,
      stop: { error: 'recipe_changed', why: 'When it was taught it downloaded a file, and now it did not.' },
    };
  }

  /** A name such as `r.csv` means the file that this item has just downloaded, though that is now called `r (2).csv`. */
  #withOwnDownloads(call: ToolCall): ToolCall {
    const stemOf = (path: string): string => basename(path, extname(path)).replace(/ \(\d+\)$/, '') + extname(path);
    const own = (path: string): string => this.#downloads.findLast((name) => stemOf(name) === stemOf(path)) ?? path;
    const { paths, file } = call.input as { paths?: string[]; file?: string };
    const isNamed = (path: string): boolean => this.#downloads.includes(path);
    const input = {
      ...call.input,
      ...(paths && { paths: paths.map((path) => (isNamed(path) ? path : own(path))) }),
      ...(file && { file: own(file) }),
    };
    return { ...call, input };
  }

  /** The step's writes that may have changed something. What a page sends as it loads is its own doing. */
  #changesBy({ receipt, expect }: Replay, mayChange: boolean): Write[] {
    const kind = this.#plan.kinds[this.step];
    if (kind === 'opens' || kind === 'looks' || expect.searches) return [];
    const sent = receipt?.writes.filter(wasSent) ?? [];
    return [
      ...heededWrites(sent, expect).filter((write) => isForSite(write) || (mayChange && !sent.some(isForSite))),
      ...sent.filter(({ method }) => method === SOCKET && mayChange),
    ];
  }

  async #statusAt(
    stop: Stop,
    step: Step,
    replay: Replay,
    writes: Write[],
    context: RecipeContext,
  ): Promise<ItemStatus> {
    const { receipt, wasRefused, lacksRecord } = replay;
    const isRefusal =
      wasRefused === true || stop.isRefusal === true || (writes.length > 0 && writes.every(wasTurnedDown));
    // A draft that was saved along the way does not undo a plain no to the step that counts.
    const isOnlyDrafts = this.#plan.changes
      .slice(0, this.step)
      .every((changes, index) => !changes || this.#plan.kinds[index] !== 'commits');
    if (this.#hasActed && !(isRefusal && isOnlyDrafts)) return 'in_doubt';
    if (writes.length > 0) return isRefusal ? 'refused' : 'in_doubt';
    const wasHeld = receipt?.writes.some(({ state }) => state === 'refused') ?? false;
    const mayYetSend = this.#plan.changes[this.step] && receipt && gaveInput(receipt) && !wasHeld;
    // A step that was taught to act without a write leaves the ledger nothing to go by.
    if (
      mayYetSend &&
      (CUT_SHORT.test(stop.error) || (!replay.expect.sends && !isRefusal && stop.error !== 'recipe_changed'))
    )
      return 'in_doubt';
    if (INTERRUPTED.test(stop.error)) return 'not_run';
    if (isRefusal || (stop.error === 'not_permitted' && (wasHeld || receipt !== undefined))) return 'refused';
    return lacksRecord === true || (stop.isMissing && (await this.#lacksRecord(step, context)))
      ? 'not_found'
      : 'failed';
  }

  /** The start of the step's selector, as far as the item's values name a record in it. */
  #recordIn({ arguments: { selector } }: Step): string {
    const parts = typeof selector === 'string' ? stepsOf(selector) : [];
    const named = parts
      .slice(0, parts.findLastIndex((part) => parametersIn({ selector: part }).length > 0) + 1)
      .join(' >> ');
    return named && String(filled({ selector: named }, this.#values, this.#plan.now).selector);
  }

  /** Whether what is missing is the item's record, rather than a control of the recipe's. */
  async #lacksRecord(step: Step, { callerSession, tab }: RecipeContext): Promise<boolean> {
    const { url } = step.arguments;
    if (url !== undefined) return parametersIn({ url }).length > 0;
    const { steps } = this.#plan.recipe;
    const searched = steps.slice(0, this.step).some((each) => parametersIn(each.arguments).length > 0);
    const query = this.#recordIn(step);
    const look = callerSession.withPage({ tab }, async (page) =>
      query
        ? (await page.find(query, 1)).count === 0
        : searched && saysNothingFound((await page.read('text', undefined, false)).text),
    );
    return (await look.catch(ignore)) ?? false;
  }

  #gather({ as }: Step, answer: StepAnswer, { said }: Replay): void {
    const { rows, content, value, result: answered } = answer;
    const read = this.#read;
    if (rows) read.rows = [...(read.rows ?? []), ...(rows as Record<string, string>[])];
    // Refs are of a page that the next item replaces.
    const text = typeof content === 'string' ? content.replace(/ @e\d+/g, '') : (value ?? answered);
    if (text !== undefined && text !== null)
      read.text = [read.text, typeof text === 'string' ? text : JSON.stringify(text)].filter(Boolean).join('\n');
    const { download, copied, row } = resultOf(answer);
    if (download) this.#downloads.push(download.name);
    this.#says = download?.name ?? (said && withoutSecrets(said)) ?? this.#says;
    for (const [field, each] of as ? Object.entries({ ...row, download: download?.name, copied }) : [])
      if (each !== undefined) this.#values.set(`${as}.${field}`, each);
  }

  #state(status: ItemStatus, says: string): ItemState {
    const writes = this.#writes
      .slice(0, 10)
      .map(({ method, path, status: code }) => `${method} ${path} ${code ?? ''}`.trim());
    const said = this.#says && !this.#downloads.includes(this.#says) ? `: ${quote(this.#says)}` : '';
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
