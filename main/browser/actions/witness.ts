/** Watches the calls on a tab, so that a recipe can be made of them; and holds a recipe's steps to what was taught. */
import { LIMITS } from '../../../app/contract/limits.ts';
import { narrowed, type Lasting, type Message } from '../../../app/contract/page-recipes.ts';
import type { CallScope } from '../../../app/core/browser.ts';
import { Failure } from '../../../app/core/failure.ts';
import type { Effects } from '../../../app/core/page-actor.ts';
import { LEADING_REF, mayCommit, onlyLooks, type PastCall, type Replay } from '../../../app/core/trail.ts';
import { heededWrites, objectionTo, type Outcome } from '../../../app/core/step-outcome.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import { SOCKET, wasSent } from '../../../app/core/writes.ts';
import { locateAll } from '../reading/targets.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import type { Tab } from '../tab/tab.ts';
import { followNavigation, waitForEffects } from './action-effects.ts';

const ASIDE_MS = 3000;
const LOOK_AGAIN_MS = 100;
/** Stands for whatever a selector fits in another frame. */
const RIVAL_ELSEWHERE = -1;

export async function witnessed<Result>(
  call: PageCall,
  scope: CallScope,
  work: () => Promise<Result>,
): Promise<Result> {
  const { step, replay } = scope;
  if (!step) return work();
  const { tab } = call;
  const { trail } = tab;
  const past: PastCall = { ...step, targets: new Map(), refusedForm: false, replay };
  const opens = step.kind === 'opens';
  const acts = !opens && !onlyLooks(step);
  if (opens) trail.calls = [];
  if (opens || acts) trail.moves++;
  if (replay) replay.began = true;
  else noteTargets(call, past, acts);
  const watch = acts ? new Watch(tab, past, scope) : undefined;

  let result: Result;
  try {
    result = await work();
  } catch (error) {
    if (replay) replay.wrote = watch?.wrote;
    throw error;
  }
  if (replay) replay.wrote = watch?.wrote;
  const effects = Object(result) as Effects & { ok?: boolean };
  if (effects.ok === false) return result;
  past.refusedForm = effects.refused_form === true;
  if (watch && !effects.dialog && !past.refusedForm && effects.navigation?.ok !== false) {
    if (replay) await watch.holdTo(call, replay, effects);
    else if (mayCommit(step)) past.outcome = watch.taught();
  }
  // Only the last of several reads can become a step.
  if (step.tool === 'web_read') trail.calls = trail.calls.filter(({ tool }) => tool !== 'web_read');
  if (trail.calls.length <= LIMITS.recipeSteps) trail.calls.push(past);
  return result;
}

/** Questions that the call does not wait for, and that may outlast it. A frame takes them in turn, before any input. */
async function aside<Answer>(tab: Tab, ask: (call: PageCall) => Promise<Answer>): Promise<Answer | undefined> {
  using call = new PageCall(tab, { signal: AbortSignal.timeout(ASIDE_MS) });
  return tab.obstacle ? undefined : await ask(call).catch(ignore);
}

function noteTargets(call: PageCall, { input, targets }: PastCall, acts: boolean): void {
  const selectors = [input.selector, input.to].filter((each) => typeof each === 'string');
  const noted = new Map<string, Target>();
  const note = (selector: string, target: Target, purpose: 'act' | 'look'): void => {
    const last = noted.get(selector);
    if (last?.frame === target.frame && last.id === target.id) return;
    noted.set(selector, target);
    targets.set(
      selector,
      aside(call.tab, (own) => lastingOf(own, target, purpose)),
    );
  };
  if (acts) call.onLocated = (selector, target) => selectors.includes(selector) && note(selector, target, 'act');
  else
    for (const ref of selectors.flatMap((selector) => LEADING_REF.exec(selector) ?? [])) {
      try {
        note(ref, call.tab.refs.resolve(ref) as Target, 'look');
      } catch {
        // The call itself says what is wrong with the ref, or is waiting for it to go.
      }
    }
}

async function lastingOf(call: PageCall, { frame, id }: Target, purpose: 'act' | 'look'): Promise<Lasting | undefined> {
  const lasting = await call.ask(frame, 'lasting', id, purpose);
  if (!lasting) return undefined;
  const { target, anchors, byMarkup } = lasting;
  const selectors = [target, byMarkup ?? '', ...anchors.map((anchor) => narrowed(target, [anchor]))];
  const others = call.tab.frames.all.filter((each) => each !== frame);
  const answers = await Promise.all(
    others.map((other) => within(LIMITS.sideFrameMs, call.ask(other, 'fitting', selectors).catch(ignore))),
  );
  const fitsElsewhere = (index: number): boolean => answers.some((fits) => fits?.[index]);
  if (fitsElsewhere(1)) delete lasting.byMarkup;
  anchors.forEach(({ rivals }, index) => fitsElsewhere(index + 2) && rivals.push(RIVAL_ELSEWHERE));
  if (!fitsElsewhere(0) && !anchors.some(({ rivals }) => rivals.includes(RIVAL_ELSEWHERE))) return lasting;

  const owner = frame.owner && (await call.ask(frame.owner.frame, 'lasting', frame.owner.id, 'look'));
  const step = owner && (owner.rivals.length === 0 ? owner.target : owner.byMarkup);
  if (step) anchors.push({ step, text: '', height: Infinity, isRow: false, rivals: [...lasting.rivals] });
  lasting.rivals.push(RIVAL_ELSEWHERE);
  return lasting;
}

async function messagesIn(tab: Tab): Promise<{ messages: Message[]; secretHasFocus: boolean }> {
  const answers = await aside(tab, (call) =>
    Promise.all(
      tab.frames.all.map((frame) =>
        within(frame === tab.frames.main ? ASIDE_MS : LIMITS.sideFrameMs, call.ask(frame, 'messages').catch(ignore)),
      ),
    ),
  );
  return {
    messages: (answers ?? []).flatMap((each) => each?.messages ?? []),
    secretHasFocus: answers?.some((each) => each?.secretHasFocus) ?? true,
  };
}

/** What follows from one action. */
class Watch {
  readonly #tab: Tab;
  readonly #past: PastCall;
  readonly #scope: CallScope;
  readonly #from: string;
  readonly #since = performance.now();
  readonly #before?: ReturnType<typeof messagesIn>;

  constructor(tab: Tab, past: PastCall, scope: CallScope) {
    this.#tab = tab;
    this.#past = past;
    this.#scope = scope;
    this.#from = tab.url;
    // A page with a dialog open answers nothing; the dialog's answer goes on from the action that raised it.
    if (mayCommit(past)) this.#before = (tab.dialogs.open && tab.trail.lastMessages) ?? messagesIn(tab);
    tab.trail.lastMessages = this.#before;
    past.secretHadFocus = this.#before?.then(({ secretHasFocus }) => secretHasFocus);
  }

  get wrote(): boolean {
    return this.#writes.length > 0;
  }

  get #writes(): Outcome['writes'] {
    return this.#scope.receipt?.writes.filter((write) => wasSent(write) && write.method !== SOCKET) ?? [];
  }

  async taught(): Promise<Outcome> {
    const isGone = async (call: PageCall): Promise<boolean> => {
      const { target } = (await this.#past.targets.get(this.#past.input.selector as string)) ?? {};
      const answers = target ? this.#tab.frames.all.map((frame) => call.ask(frame, 'fitting', [target])) : [];
      return answers.length > 0 && !(await Promise.all(answers)).flat().includes(true);
    };
    const [outcome, gone] = await Promise.all([this.#outcome(), this.wrote && aside(this.#tab, isGone)]);
    return { ...outcome, targetGone: gone === true };
  }

  /** Fails unless the site has taken the step. */
  async holdTo(call: PageCall, replay: Replay, effects: Effects): Promise<void> {
    const { expect } = replay;
    const { selector } = this.#past.input;
    const isAnswered = (): boolean =>
      heededWrites(this.#writes, expect).every(({ status, sameSite }) => status !== undefined || !sameSite);
    if (!isAnswered()) {
      if (!(await call.until(isAnswered, LIMITS.actionMs)))
        throw new Failure('timeout', 'It was sent, but the site has not answered.');
      await waitForEffects(call, this.#since);
      effects.navigation ??= await followNavigation(call, this.#from, this.#since);
      if (effects.navigation?.ok === false) return;
    }
    for (const end = performance.now() + LIMITS.targetMs; ; await call.nextEvent(LOOK_AGAIN_MS)) {
      const outcome = await this.#outcome();
      if (expect.target_goes && typeof selector === 'string')
        outcome.targetGone = !(await locateAll(call, selector, 1)).found[0]?.match.visible;
      replay.wrote = this.wrote;
      replay.said = outcome.messages[0]?.text;
      const objection = objectionTo(outcome, expect);
      if (!objection) return;
      if (!objection.mayPass || performance.now() > end)
        throw new Failure(objection.code, `It ran, but ${objection.why}`);
    }
  }

  async #outcome(): Promise<Outcome> {
    const tab = this.#tab;
    const placeOf = (url: string): string => url.replace(/\?[^#]*|#(?![/!]).*/g, '');
    const isFresh = tab.navigation.journey.commits > 0 && !tab.reposting.wouldPost;
    const page = placeOf(tab.url) !== placeOf(this.#from) ? 'other' : isFresh ? 'same' : undefined;
    const alerts = tab.dialogs.alertsSince(this.#since).map((text) => ({ text, bad: false }));
    const [before, after] = await Promise.all([this.#before, this.#before && messagesIn(tab)]);
    const messages = [
      ...alerts,
      ...(after?.messages ?? []).filter(({ text }) => !before?.messages.some((old) => old.text === text)),
    ];
    return {
      page,
      messages: messages.map(({ text, bad }) => ({ text: tab.secrets.cutFromText(text), bad })),
      writes: this.#writes,
      targetGone: false,
    };
  }
}
