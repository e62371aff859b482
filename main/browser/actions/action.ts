import { LIMITS } from '#app/contract/limits.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { NOTHING_CHANGED } from '../reading/describe-changes.ts';
import { Failure } from '#app/base/failure.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { count, quote } from '#app/base/text.ts';
import { describeDownload, explainDialog, explainRefusal } from '#app/navigation/verdict.ts';
import { ignore, within } from '#app/base/async.ts';
import { gaveInput, wasSent, whatWasSent } from '#app/writes/receipt.ts';
import type { Action } from '#app/writes/action.ts';
import { finishedDownload } from '../loading/settling.ts';
import { changesSince, takeBaseline } from '../reading/changes.ts';
import { requirePage } from '../reading/reading.ts';
import { whenReady } from '../reading/targets.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { Baseline } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { followNavigation, followPopup, waitForEffects } from './action-effects.ts';
import { announce, type Deed } from './consent.ts';
import { Input, type Commit } from './input.ts';

const MAX_TROUBLES = 2;

export interface Act {
  input: Input;
  note(this: void, note: string): void;
  /** Waits for the page to react to the input so far. */
  waitForEffects(this: void): Promise<void>;
}

export interface Steps<Ready> {
  /** Locates the target, and fails unless it can take input. It may run many times, so it gets no `Input`. */
  ready(this: void, call: PageCall): Promise<Ready>;
  /** How it reads to the person. */
  deed(this: void, ready: Ready): Deed;
  /** Runs once: sends the input, and confirms what it did. Input that cannot be taken back it returns, as a `Commit`. */
  send(this: void, ready: Ready, act: Act): Promise<Commit | void>;
  /** A dialog or a closed tab before `send` has ended means that it failed, as when half a text is typed. */
  mustFinish?: true;
}

/** One action under way. */
interface Run {
  call: PageCall;
  action: Action;
  since: number;
  fromUrl: string;
  /** The page as the caller last knew it. */
  before: Baseline;
  effects: Effects & { notes: string[] };
}

/** Does something to the page, waits for what follows from it, and says what that was. */
export async function act<Ready>(call: PageCall, steps: Steps<Ready>): Promise<Effects> {
  const { tab } = call;
  await requirePage(call);
  const before = await takeBaseline(call);
  const main = mainFrame(call);
  const sides = tab.frames.all.filter((frame) => frame !== main);
  const [version] = await Promise.all([
    call.ask(main, 'beginAction'),
    ...sides.map((frame) => within(LIMITS.sideFrameMs, call.ask(frame, 'beginAction').catch(ignore))),
  ]);
  const effects = await carryOut(call, before, steps);
  if (effects.changes !== NOTHING_CHANGED) return effects;
  const probe = await call.unlessLeaving(call.ask(main, 'probe', false), LIMITS.sideFrameMs);
  if (probe && probe.version !== version)
    effects.notes?.push('Its markup did change; web_screenshot shows any new look.');
  return effects;
}

export async function carryOut<Ready>(call: PageCall, before: Baseline, steps: Steps<Ready>): Promise<Effects> {
  const { tab } = call;
  const [since, fromUrl] = [performance.now(), tab.url];
  delete tab.frames.main?.reading;
  tab.navigation.begin();
  try {
    const { ready, action } = await getReady(call, steps);
    const run: Run = { call, action, since, fromUrl, before, effects: { notes: [] } };
    const fault = await send(run, steps, ready);
    await settle(run).catch((error: unknown) => tellInterruption(run, error));
    await followPopup(call, run.effects);
    return await report(run, fault);
  } finally {
    endAction(call);
  }
}

async function getReady<Ready>(call: PageCall, steps: Steps<Ready>): Promise<{ ready: Ready; action: Action }> {
  for (;;) {
    const ready = await whenReady(call, steps.ready);
    const action = call.begin(true);
    if (await announce(call, action, steps.deed(ready))) return { ready, action };
  }
}

/** Returns a failure instead of throwing it, since even a failed input may have had effects that the answer must tell. */
async function send<Ready>(run: Run, steps: Steps<Ready>, ready: Ready): Promise<Failure | undefined> {
  const { call, action, since, effects } = run;
  const input = new Input(call, action);
  try {
    const commit = await steps.send(ready, {
      input,
      note: (note) => void effects.notes.push(note),
      async waitForEffects() {
        await call.patiently(() => waitForEffects(call, since, true));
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

async function settle({ call, action, since, fromUrl, before, effects }: Run): Promise<void> {
  const { tab } = call;
  const deadline = (): number => call.deadline(since, LIMITS.actionMs);
  if (tab.obstacle) throw tab.obstacle;
  await call.patiently(async () => {
    await waitForEffects(call, since, true);
    // A form's request comes a moment after its navigation has begun, and a no then leaves the page as it is.
    if (action.person?.confirms)
      await call.until(() => tab.navigation.pendingUrl === undefined, deadline() - performance.now());
  });
  effects.navigation = await followNavigation(call, fromUrl, since);
  if (action.holds) await call.patiently(() => waitForEffects(call, since, true));
  if (tab.obstacle) throw tab.obstacle;
  effects.download = await finishedDownload(call, deadline());
  if (!effects.navigation) effects.notes.push(...troubleSince(call, action, since));
  if (effects.download && effects.download.state !== 'completed')
    effects.notes.push(describeDownload(effects.download));
  if (tab.lost) return;
  const [after, refusedForm] = await call.patiently(() =>
    Promise.all([
      call.unlessLeaving(changesSince(call, before), deadline() + 3000 - performance.now()),
      !effects.navigation && formWasRefused(call),
    ]),
  );
  if (refusedForm) effects.refused_form = true;
  if (after === undefined) effects.notes.push('The page is changing again. web_read shows where it has got to.');
  else effects.changes = after;
}

/** A dialog has opened, or the page has closed its own tab. */
function isInterrupted({ tab, scope }: PageCall): boolean {
  return tab.obstacle !== undefined && tab.state.is !== 'crashed' && !scope.signal.aborted;
}

/** Either is one of the action's effects. Whatever else ends the wait is a failure. */
function tellInterruption({ call, action, before, effects }: Run, error: unknown): void {
  const { tab } = call;
  if (!isInterrupted(call)) throw error;
  effects.dialog = tab.dialogs.summary;
  // The answer to the dialog goes on from here, and is the same deed.
  if (tab.dialogs.open)
    tab.dialogs.open.cause = { before, yes: action.yes, gesture: action.gesture, controlRule: action.controlRule };
  if (effects.navigation?.error === 'dialog_open') {
    effects.navigation = undefined;
    tab.markShowing();
  }
  if (effects.dialog) effects.notes.push(explainDialog(effects.dialog));
  if (tab.state.is === 'closed') effects.notes.push(`The tab was then closed ${tab.state.because}.`);
}

async function report({ call, action, effects }: Run, fault: Failure | undefined): Promise<Effects> {
  const { tab } = call;
  if (!tab.obstacle) await call.untilDecided();
  tab.clipboard?.tellIn(effects);
  const failure = refusalOf(action) ?? fault ?? blockedBy(call, effects);
  if (!failure) return effects;
  const happened = gaveInput(action) || action.writes.length > 0;
  throw new Failure(failure.code, `${failure.message} ${whatWasSent(action)}`, {
    ...failure.details,
    ...(happened && effects),
  });
}

/** A retry of an earlier no is none of this action's business, unless the person's yes was meant for it. */
function refusalOf({ writes, verdict, yes, person }: Action): Failure | undefined {
  const dropped = writes.some(({ refusal }) => refusal === 'retry') && yes && !writes.some(wasSent);
  return (verdict ?? dropped) ? person?.refusal(verdict ?? 'no') : undefined;
}

function blockedBy({ tab, refusedPopups }: PageCall, { navigation }: Effects): Failure | undefined {
  const popup = refusedPopups.at(-1);
  const refusal = popup && !tab.navigation.journey.starts && tab.partition.guard.refusal(popup);
  if (refusal) return new Failure(refusal, `That opens a new tab, but ${explainRefusal(refusal, popup.href)}`);
  const { error, message } = navigation ?? {};
  const isBlocked = error === 'domain_blocked' || error === 'relay_local_address';
  return isBlocked ? new Failure(error, `${message} web_tabs back returns to the page.`) : undefined;
}

/** What went wrong behind the scenes, which the page may not show. The ledger tells of the writes. */
function troubleSince({ tab: { traffic } }: PageCall, { writes }: Action, since: number): string[] {
  const told = writes.map(({ method, address }) => `${method} ${redactUrl(address)}`);
  const pending = traffic.pendingSince(since);
  const troubles = traffic.problems
    .filter(({ kind, at }) => at >= since && (kind === 'exception' || kind === 'request'))
    .filter(({ text }) => !told.some((write) => text.startsWith(write)))
    .slice(0, MAX_TROUBLES)
    .map(({ kind, text }) => `${kind === 'request' ? 'A request failed:' : 'The page threw'} ${quote(text, 200)}.`);
  return [
    ...(pending > 0 ? [`${count(pending, 'request')} still pending; web_wait_for waits for the result.`] : []),
    ...troubles,
  ];
}

async function formWasRefused(call: PageCall): Promise<boolean> {
  const answers = call.tab.frames.all.map((frame) =>
    within(LIMITS.sideFrameMs, call.ask(frame, 'formWasRefused').catch(ignore)),
  );
  return (await Promise.all(answers)).includes(true);
}

function endAction({ tab }: PageCall): void {
  for (const { uniqueContextId, sessionId } of tab.frames.all) {
    tab.cdp
      .send('Runtime.callFunctionOn', { uniqueContextId, functionDeclaration: '() => perch.endAction()' }, sessionId)
      .catch(ignore);
  }
}
