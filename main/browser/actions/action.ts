/** The steps that every action goes through: locate, wait until ready, send, confirm, settle, report. */
import { LIMITS } from '#app/contract/limits.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { NOTHING_CHANGED } from '../reading/describe-changes.ts';
import { Failure } from '#app/base/failure.ts';
import { count, quote } from '#app/base/text.ts';
import { describeDownload, explainDialog, explainRefusal } from '#app/navigation/verdict.ts';
import { gaveInput, wasSent, whatWasSent } from '#app/writes/receipt.ts';
import type { Action } from '#app/writes/action.ts';
import { finishedDownload } from '../loading/settling.ts';
import { changesSince, takeBaseline } from '../reading/changes.ts';
import { askFrames, notifyFrames } from '../reading/frame-calls.ts';
import { requirePage } from '../reading/reading.ts';
import { whenReady } from '../reading/targets.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { Baseline } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { followNavigation, followPopup, waitForEffects } from './action-effects.ts';
import { describeAndAsk, type ActionDescription } from './consent.ts';
import { Input, type Commit } from './input.ts';

const MAX_PROBLEMS = 2;

/** What an action's `send` step works with. */
export interface ActionContext {
  input: Input;
  /** Adds a note to the call's answer. */
  note(this: void, note: string): void;
  /** Waits for the page to react to the input so far. */
  waitForEffects(this: void): Promise<void>;
}

/** The parts that differ from one kind of action to another. */
export interface ActionSteps<Ready> {
  /** Locates the target, and fails unless it can take input. It may run many times, so it gets no `Input`. */
  ready(this: void, call: PageCall): Promise<Ready>;
  /** Describes the action for the call log, and for the person if it needs their permission. */
  describe(this: void, ready: Ready): ActionDescription;
  /**
   * Runs once: sends the input and checks its result. Irreversible input is not sent here, but returned as a `Commit`.
   */
  send(this: void, ready: Ready, act: ActionContext): Promise<Commit | void>;
  /** Set if being interrupted by a dialog or a closed tab during `send` is a failure, as when half a text is typed. */
  mustFinish?: true;
}

/** The state of one action in progress. */
interface ActionState {
  call: PageCall;
  action: Action;
  since: number;
  fromUrl: string;
  /** The page before the action, against which changes are reported. */
  before: Baseline;
  effects: Effects & { notes: string[] };
}

/** Performs an action on the page, waits for its effects, and reports them. */
export async function act<Ready>(call: PageCall, steps: ActionSteps<Ready>): Promise<Effects> {
  const { tab } = call;
  await requirePage(call);
  const before = await takeBaseline(call);
  const main = mainFrame(call);
  const otherFrames = tab.frames.all.filter((frame) => frame !== main);
  const [version] = await Promise.all([call.ask(main, 'beginAction'), askFrames(call, otherFrames, 'beginAction')]);
  const effects = await runAction(call, before, steps);
  if (effects.changes !== NOTHING_CHANGED) return effects;
  const probe = await call.unlessNavigating(call.ask(main, 'probe', false), LIMITS.sideFrameMs);
  if (probe && probe.version !== version)
    effects.notes?.push('Its markup did change; web_screenshot shows any new look.');
  return effects;
}

/** Like `act`, with a given baseline and no check for a usable page, so that it also works while a dialog is open. */
export async function runAction<Ready>(call: PageCall, before: Baseline, steps: ActionSteps<Ready>): Promise<Effects> {
  const { tab } = call;
  const [since, fromUrl] = [performance.now(), tab.url];
  delete tab.frames.main?.reading;
  tab.navigation.begin();
  try {
    const { ready, action } = await getReady(call, steps);
    const state: ActionState = { call, action, since, fromUrl, before, effects: { notes: [] } };
    const sendFailure = await send(state, steps, ready);
    await settle(state).catch((error: unknown) => reportInterruption(state, error));
    await followPopup(call, state.effects);
    return await report(state, sendFailure);
  } finally {
    notifyFrames(tab, tab.frames.all, 'endAction()');
  }
}

async function getReady<Ready>(call: PageCall, steps: ActionSteps<Ready>): Promise<{ ready: Ready; action: Action }> {
  for (;;) {
    const ready = await whenReady(call, steps.ready);
    const action = call.beginAction('input');
    if (await describeAndAsk(call, action, steps.describe(ready))) return { ready, action };
  }
}

/**
 * Returns a failure instead of throwing it, so that the answer can still report the effects of any input that was sent.
 */
async function send<Ready>(state: ActionState, steps: ActionSteps<Ready>, ready: Ready): Promise<Failure | undefined> {
  const { call, action, since, effects } = state;
  const input = new Input(call, action);
  try {
    const commit = await steps.send(ready, {
      input,
      note: (note) => void effects.notes.push(note),
      async waitForEffects() {
        await call.retryAfterApproval(() => waitForEffects(call, since, true));
        const refusal = refusalOf(action);
        if (refusal) throw refusal;
      },
    });
    await Input.give(commit);
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure) || call.scope.signal.aborted || error.code === 'timeout') throw error;
    const isEffect = isInterrupted(call) && !action.wasStopped && (!steps.mustFinish || input.hasCommitted);
    return isEffect && gaveInput(action) ? undefined : error;
  }
}

async function settle({ call, action, since, fromUrl, before, effects }: ActionState): Promise<void> {
  const { tab } = call;
  const deadline = (): number => call.deadline(since, LIMITS.actionMs);
  if (tab.obstacle) throw tab.obstacle;
  await call.retryAfterApproval(async () => {
    await waitForEffects(call, since, true);
    // A form's request comes just after its navigation starts. If the person refuses it, the page stays as it is.
    if (action.person?.confirms)
      await call.until(() => tab.navigation.pendingUrl === undefined, deadline() - performance.now());
  });
  effects.navigation = await followNavigation(call, fromUrl, since);
  if (action.hasHeldWrites) await call.retryAfterApproval(() => waitForEffects(call, since, true));
  if (tab.obstacle) throw tab.obstacle;
  effects.download = await finishedDownload(call, deadline());
  if (!effects.navigation) effects.notes.push(...problemsSince(call, action, since));
  if (effects.download && effects.download.state !== 'completed')
    effects.notes.push(describeDownload(effects.download));
  if (tab.lost) return;
  const [after, refusedForm] = await call.retryAfterApproval(() => {
    const refused = effects.navigation ? undefined : formWasRefused(call);
    return Promise.all([
      call.unlessNavigating(changesSince(call, before, refused), deadline() + 3000 - performance.now()),
      refused,
    ]);
  });
  if (refusedForm) effects.refused_form = true;
  if (after === undefined) effects.notes.push('The page is changing again. web_read shows where it has got to.');
  else effects.changes = [...(await messagesLeftBehind(call, since, after)), after].filter(Boolean).join('\n');
}

/** What the page said before another replaced it, as lines of `changes`, unless those have it already. */
async function messagesLeftBehind({ tab, scope }: PageCall, since: number, changes: string): Promise<string[]> {
  const before = tab.navigation.attempt.commits > 0 && (await scope.past?.before);
  const left = before ? tab.passingMessages.resultsSince(since, before.messages) : [];
  return left.filter(({ text }) => !changes.includes(text)).map(({ text }) => `~ ${tab.secrets.redactText(text)}`);
}

/** A dialog has opened, or the page has closed its own tab. */
function isInterrupted({ tab, scope }: PageCall): boolean {
  return tab.obstacle !== undefined && tab.state.is !== 'crashed' && !scope.signal.aborted;
}

/** Reports a dialog or a closed tab as an effect of the action. Rethrows any other error. */
function reportInterruption({ call, action, before, effects }: ActionState, error: unknown): void {
  const { tab } = call;
  if (!isInterrupted(call)) throw error;
  effects.dialog = tab.dialogs.summary;
  // Answering the dialog continues this action, with the same baseline and the same permission.
  if (tab.dialogs.open)
    tab.dialogs.open.cause = { before, yes: action.yes, gesture: action.gesture, controlRule: action.controlRule };
  if (effects.navigation?.error === 'dialog_open') {
    effects.navigation = undefined;
    tab.markShowing();
  }
  if (effects.dialog) effects.notes.push(explainDialog(effects.dialog));
  if (tab.state.is === 'closed') effects.notes.push(`The tab was then closed ${tab.state.because}.`);
}

async function report({ call, action, effects }: ActionState, sendFailure: Failure | undefined): Promise<Effects> {
  const { tab } = call;
  if (!tab.obstacle) await call.untilDecided();
  tab.clipboard?.reportCopiedText(effects);
  const failure = refusalOf(action) ?? sendFailure ?? blockedBy(call, effects);
  if (!failure) return effects;
  const happened = gaveInput(action) || action.writes.length > 0;
  const details = { ...failure.details, ...(happened && effects) };
  throw new Failure(failure.code, `${failure.message} ${whatWasSent(action)}`, details, failure.selector);
}

/**
 * The failure to report if the person refused a write. A blocked retry of a write that was refused earlier counts only
 * if the person approved this action and nothing else was sent.
 */
function refusalOf({ writes, verdict, yes, person }: Action): Failure | undefined {
  const dropped = writes.some(({ refusal }) => refusal === 'retry') && yes && !writes.some(wasSent);
  return (verdict ?? dropped) ? person?.refusal(verdict ?? 'no') : undefined;
}

function blockedBy({ tab, refusedPopups }: PageCall, { navigation }: Effects): Failure | undefined {
  const popup = refusedPopups.at(-1);
  const refusal = popup && !tab.navigation.attempt.starts && tab.partition.guard.refusal(popup);
  if (refusal) return new Failure(refusal, `That opens a new tab, but ${explainRefusal(refusal, popup.href)}`);
  const { error, message } = navigation ?? {};
  const isBlocked = error === 'domain_blocked' || error === 'relay_local_address';
  return isBlocked ? new Failure(error, `${message} web_tabs back returns to the page.`) : undefined;
}

/**
 * Notes on pending or failed requests and on exceptions, which the page may not show. Writes are reported separately.
 */
function problemsSince({ tab: { traffic } }: PageCall, { writes }: Action, since: number): string[] {
  const pending = traffic.pendingSince(since);
  const problems = traffic.problems
    .filter(({ kind, at }) => at >= since && (kind === 'exception' || kind === 'request'))
    .filter(
      ({ request }) =>
        !writes.some(({ method, address }) => method === request?.method && address === request.url.split(/[?#]/)[0]),
    )
    .slice(0, MAX_PROBLEMS)
    .map(({ kind, text }) => `${kind === 'request' ? 'A request failed:' : 'The page threw'} ${quote(text, 200)}.`);
  return [
    ...(pending > 0 ? [`${count(pending, 'request')} still pending; web_wait_for waits for the result.`] : []),
    ...problems,
  ];
}

async function formWasRefused(call: PageCall): Promise<boolean> {
  return (await askFrames(call, call.tab.frames.all, 'formWasRefused')).includes(true);
}
