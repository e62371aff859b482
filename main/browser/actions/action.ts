import { LIMITS } from '../../../app/contract/limits.ts';
import type { Effects } from '../../../app/core/page-actor.ts';
import { NOTHING_CHANGED } from '../../../app/core/changes.ts';
import { Failure } from '../../../app/core/failure.ts';
import { count, quote } from '../../../app/core/text.ts';
import { describeDownload, explainDialog, explainRefusal } from '../../../app/core/verdict.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import { finishedDownload } from '../loading/settling.ts';
import { changesSince, takeBaseline, type Baseline } from '../reading/changes.ts';
import { lastReadings, requirePage } from '../reading/reading.ts';
import { whenReady } from '../reading/targets.ts';
import type { OpenDialog } from '../tab/dialogs.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';
import { followNavigation, followPopup, waitForEffects } from './aftermath.ts';
import { clipboardOf } from './clipboard.ts';
import { Consent, type Deed } from './consent.ts';
import { Input } from './input.ts';

const MAX_TROUBLES = 2;

/** The page's text from before the action that raised a dialog, for the answer to the dialog to go on from. */
export const textsBeforeDialogs = new WeakMap<OpenDialog, Baseline>();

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
  /** Runs once: sends the input, and confirms what it did. */
  send(this: void, ready: Ready, act: Act): Promise<void>;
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
  const effects = await watch(call, before, steps);
  if (effects.changes !== NOTHING_CHANGED) return effects;
  const probe = await call.unlessLeaving(call.ask(main, 'probe', false), LIMITS.sideFrameMs);
  if (probe && probe.version !== version)
    effects.notes?.push('Its markup did change; web_screenshot shows any new look.');
  return effects;
}

/** What went wrong behind the scenes, which the page may not show. */
function troubleSince({ traffic }: Tab, since: number): string[] {
  return traffic.problems
    .filter(({ kind, at }) => at >= since && (kind === 'exception' || kind === 'request'))
    .slice(0, MAX_TROUBLES)
    .map(({ kind, text }) => `${kind === 'request' ? 'A request failed:' : 'The page threw'} ${quote(text, 200)}.`);
}

/** `before` is the page's text as the caller last knew it. */
export async function watch<Ready>(call: PageCall, before: Baseline, steps: Steps<Ready>): Promise<Effects> {
  using consent = new Consent(call);
  let input: Input | undefined;
  let isDone = false;
  try {
    const effects = await carryOut(call, before, steps, () => (input = new Input(call, consent)), consent);
    isDone = true;
    return effects;
  } finally {
    if (isDone || input?.summary) await consent.tell();
  }
}

async function carryOut<Ready>(
  call: PageCall,
  before: Baseline,
  steps: Steps<Ready>,
  takeInput: () => Input,
  consent: Consent,
): Promise<Effects> {
  const { tab } = call;
  const since = performance.now();
  const deadline = (): number => Math.max(since, consent.answeredAt) + LIMITS.actionMs;
  const fromUrl = tab.url;
  const effects: Effects & { notes: string[] } = { notes: [] };
  let input: Input | undefined;
  let fault: Failure | undefined;
  if (tab.frames.main) lastReadings.delete(tab.frames.main);
  tab.navigation.begin();
  try {
    let ready: Ready;
    do ready = await whenReady(call, steps.ready);
    while (!(await consent.begin(steps.deed(ready))));
    input = takeInput();
    fault = await sendOnce(steps, ready, {
      input,
      note: (note) => effects.notes.push(note),
      async waitForEffects() {
        await consent.through(() => waitForEffects(call, since));
        if (consent.refusal) throw consent.refusal;
      },
    });
    await consent.through(async () => {
      await waitForEffects(call, since, true);
      // A form's request comes a moment after its navigation has begun.
      if (consent.asks) await call.until(() => tab.navigation.pendingUrl === undefined, deadline() - performance.now());
    });
    effects.navigation = await followNavigation(call, fromUrl, since, deadline());
    if (await consent.decided()) await consent.through(() => waitForEffects(call, since, true));
    if (tab.obstacle) throw tab.obstacle;
    effects.download = await finishedDownload(call, deadline());
    const pending = effects.navigation ? 0 : tab.traffic.pendingSince(since);
    if (pending > 0)
      effects.notes.push(`${count(pending, 'request')} still pending; web_wait_for waits for the result.`);
    if (!effects.navigation) effects.notes.push(...troubleSince(tab, since));
    if (effects.download && effects.download.state !== 'completed')
      effects.notes.push(describeDownload(effects.download));
    const [after, refusedForm] = await Promise.all([
      tab.lost ? undefined : call.unlessLeaving(changesSince(call, before), deadline() + 3000 - performance.now()),
      !effects.navigation && !tab.lost && formWasRefused(call),
    ]);
    if (refusedForm) effects.refused_form = true;
    if (after !== undefined) effects.changes = after;
    else if (!tab.lost) effects.notes.push('The page is changing again. web_read shows where it has got to.');
  } catch (error) {
    if (
      !input?.delivered ||
      consent.refusal ||
      consent.wasCutShort ||
      call.scope.signal.aborted ||
      tab.state.is === 'crashed' ||
      !tab.obstacle
    )
      throw error;
    effects.dialog = tab.dialogs.summary;
    if (tab.dialogs.open) textsBeforeDialogs.set(tab.dialogs.open, before);
    if (effects.navigation?.error === 'dialog_open') {
      effects.navigation = undefined;
      tab.markShowing();
    }
    if (effects.dialog) effects.notes.push(explainDialog(effects.dialog));
    if (tab.state.is === 'closed') effects.notes.push(`The tab was then closed ${tab.state.because}.`);
  } finally {
    endAction(call);
  }
  await followPopup(call, effects);
  if (!tab.obstacle) await consent.decided();
  clipboardOf(tab).tellIn(effects);
  fault = consent.refusal ?? fault;
  if (fault) throw new Failure(fault.code, fault.message, { ...fault.details, ...effects });
  const refused = call.refusedPopups.at(-1);
  const refusal = refused && !tab.navigation.journey.starts && tab.partition.guard.refusal(refused);
  if (refusal)
    throw new Failure(refusal, `That opens a new tab, but ${explainRefusal(refusal, refused.href)}`, {
      ...effects,
    });
  const { error, message } = effects.navigation ?? {};
  if (error === 'domain_blocked' || error === 'relay_local_address')
    throw new Failure(error, `${message} web_tabs back returns to the page.`, { navigation: effects.navigation });
  return effects;
}

/** A failure that comes after input is given back, to be told with that input's effects. */
async function sendOnce<Ready>(steps: Steps<Ready>, ready: Ready, action: Act): Promise<Failure | undefined> {
  const { input } = action;
  try {
    await steps.send(ready, action);
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure) || input.call.signal.aborted || error.code === 'timeout') throw error;
    const sent = input.summary;
    const told = `${error.message} ${sent ? `Sent: ${sent}.` : 'Nothing was sent.'}`;
    const failure = new Failure(error.code, told, error.details);
    if (!sent) throw failure;
    return failure;
  }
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
