/**
 * Records the calls made on a tab so that they can be saved as a recipe, and runs a recipe's steps with their checks.
 */
import { LIMITS } from '#app/contract/limits.ts';
import { narrowedSelector, type StableSelector, type SelectorParts } from '#app/contract/page-recipes.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { LEADING_REF, onlyLooks, type PastCall, type Replay } from '#app/steps/call-history.ts';
import { sendingInWords } from '#app/writes/receipt.ts';
import { askFrames, inBackground } from '../reading/frame-calls.ts';
import { locate, whenReady } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { preview } from './consent.ts';
import { requireRecord, StepWatch } from './step-watch.ts';

const MAX_CALLS = 4 * LIMITS.recipeSteps;
/** A placeholder for an element in another frame that a selector also matches. */
const RIVAL_ELSEWHERE = -1;

export async function withStepRecording<Result>(
  call: PageCall,
  scope: CallScope,
  work: () => Promise<Result>,
): Promise<Result> {
  const { step, replay } = scope;
  if (!step || scope.past) return work();
  const { tab } = call;
  const { callHistory } = tab;
  const last = callHistory.calls.at(-1);
  const past: PastCall = { ...step, targets: new Map(), refusedForm: false, replay, dialog: tab.dialogs.open?.message };
  const acts = step.kind !== 'opens' && !onlyLooks(step);
  // Of several reads, only the last can become a step.
  const earlier = callHistory.calls.filter(({ tool }) => tool !== 'web_read' || step.tool !== 'web_read');
  callHistory.calls = [...earlier.slice(1 - MAX_CALLS), (scope.past = past)];
  if (!onlyLooks(step)) callHistory.actionCount++;
  if (!replay) recordTargets(call, past, acts);
  // A form that the previous item left half filled is the recipe's own, so its leave-page dialog can be skipped.
  else if (step.kind === 'opens')
    tab.dialogs.mayLeave ||= callHistory.calls.findLast(touchedPage)?.replay !== undefined;
  else await requireRecord(call, replay);
  if (replay && !tab.lost) replay.url = tab.shownUrl;
  if (replay?.dry === 'stops') return describeDryStep(call, past, replay) as Promise<Result>;

  const watch = acts ? new StepWatch(tab, past, scope, last) : undefined;
  replay?.onInput?.();
  if (replay && step.kind === 'opens') tab.opened.closeAll();
  tab.opened.isExpected = acts && replay !== undefined;
  const result = await work().finally(() => (tab.opened.isExpected = false));
  const effects = Object(result) as Effects & { ok?: boolean };
  past.refusedForm = effects.refused_form === true;
  // A recipe still reads an HTTP error page, to report what it says.
  const hasNoPage = effects.navigation?.ok === false && !(replay && effects.navigation.error === 'http_error');
  if (!watch || effects.ok === false || effects.dialog || past.refusedForm || hasNoPage) return result;
  if (replay) await watch.verify(call, replay, effects);
  else past.outcome = watch.observedOutcome();
  return result;
}

/** False only for a failed navigation, which leaves the page as it was. */
function touchedPage({ kind, result }: PastCall): boolean {
  return kind !== 'opens' || result !== undefined;
}

/** For a dry run: finds the step's target and describes what it would send, without sending input. */
async function describeDryStep(call: PageCall, { input }: PastCall, replay: Replay): Promise<Effects> {
  const selector = typeof input.selector === 'string' ? input.selector : undefined;
  if (selector) await whenReady(call, () => locate(call, selector));
  const { site, control, sends } = await preview(call, selector, true);
  const [sending] = sends;
  const typed =
    typeof input.text === 'string' && control
      ? [{ name: control.replaceAll('"', ''), value: call.tab.secrets.redact(input.text) }]
      : [];
  const fields = [...(sending?.fields ?? []).filter(({ name }) => name !== typed[0]?.name), ...typed];
  const request = sending?.request?.startsWith('POST') ? sending.request : replay.expect.operations?.[0];
  replay.wouldSend =
    sendingInWords(site, request, fields) ?? (control ? `use ${control}, which may act` : 'run, and may act');
  return {};
}

/** Works out a stable selector for each element that the call uses, before input changes the page. */
function recordTargets(call: PageCall, { input, targets }: PastCall, acts: boolean): void {
  const selectors = [input.selector, input.to, input.next].filter((each) => typeof each === 'string');
  const noted = new Map<string, Target>();
  const note = (selector: string, target: Target, purpose: 'act' | 'look'): void => {
    const last = noted.get(selector);
    if (last?.frame === target.frame && last.id === target.id) return;
    noted.set(selector, target);
    targets.set(
      selector,
      inBackground(call.tab, (own) => stableSelectorOf(own, target, purpose)),
    );
  };
  if (acts) call.onLocated = (selector, target) => selectors.includes(selector) && note(selector, target, 'act');
  else
    for (const ref of selectors.flatMap((selector) => LEADING_REF.exec(selector) ?? [])) {
      try {
        note(ref, call.tab.refs.resolve(ref) as Target, ref === input.next ? 'act' : 'look');
      } catch {
        // Either the call itself reports the bad ref, or it is waiting for the element to disappear.
      }
    }
}

export async function stableSelectorOf(
  call: PageCall,
  { frame, id }: Target,
  purpose: 'act' | 'look',
): Promise<StableSelector | undefined> {
  const stableSelector = await call.ask(frame, 'stableSelector', id, purpose);
  return stableSelector ? withMatchesInOtherFrames(call, frame, stableSelector) : undefined;
}

/** Adds the matches in other frames to a stable selector's rivals: the other elements that it also matches. */
export async function withMatchesInOtherFrames(
  call: PageCall,
  frame: Target['frame'],
  stableSelector: StableSelector,
): Promise<StableSelector> {
  await addMatchesInOtherFrames(call, frame, stableSelector);
  if (stableSelector.loose) await addMatchesInOtherFrames(call, frame, stableSelector.loose);
  return stableSelector;
}

async function addMatchesInOtherFrames(
  call: PageCall,
  frame: Target['frame'],
  stableSelector: SelectorParts,
): Promise<void> {
  const { target, anchors, byMarkup } = stableSelector;
  const selectors = [target, byMarkup ?? '', ...anchors.map((anchor) => narrowedSelector(target, [anchor]))];
  const others = call.tab.frames.all.filter((each) => each !== frame);
  const answers = await askFrames(call, others, 'matchesVisible', selectors);
  const fitsElsewhere = (index: number): boolean => answers.some((fits) => fits?.[index]);
  if (fitsElsewhere(1)) delete stableSelector.byMarkup;
  anchors.forEach(({ rivals }, index) => fitsElsewhere(index + 2) && rivals.push(RIVAL_ELSEWHERE));
  if (!fitsElsewhere(0) && !anchors.some(({ rivals }) => rivals.includes(RIVAL_ELSEWHERE))) return;

  const owner = frame.owner && (await call.ask(frame.owner.frame, 'stableSelector', frame.owner.id, 'look'));
  const step = owner && (owner.rivals.length === 0 ? owner.target : owner.byMarkup);
  if (step) anchors.push({ step, text: '', height: Infinity, isRow: false, rivals: [...stableSelector.rivals] });
  stableSelector.rivals.push(RIVAL_ELSEWHERE);
}
