/** Collects what an action changed in a tab. Each frame compares its own trees. */
import type { Changes } from '#app/contract/page-reading.ts';
import { describeChanges, describeMessages, NOTHING_CHANGED, NOTHING_NEW } from './describe-changes.ts';
import { inEachFrame } from '../tab/frame-tree.ts';
import type { Baseline, Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { reveal } from '../tab/debugger-scan.ts';

export const NO_BASELINE: Baseline = { serial: 0, hashes: [], frames: [] };

let serials = 0;

async function inFrames<Answer>(
  call: PageCall,
  ask: (frame: Frame) => Promise<Answer>,
): Promise<{ frame: Frame; answer: Answer }[]> {
  if (call.tab.navigation.isPdf) return [];
  return inEachFrame(call, (frame) => reveal(call, frame).then(() => ask(frame)));
}

export async function takeBaseline(call: PageCall): Promise<Baseline> {
  const serial = ++serials;
  const answers = await inFrames(call, (frame) => call.ask(frame, 'snapshot', serial));
  return { serial, hashes: answers.flatMap(({ answer }) => answer), frames: answers.map(({ frame }) => frame) };
}

/** Has the frames sample what they show now, to catch messages that disappear before the action ends. */
export function samplePage(call: PageCall): Promise<unknown> {
  return inFrames(call, (frame) => call.ask(frame, 'recordTransient'));
}

/** If the browser has refused a form, more than messages is reported: the field's new state says what is wrong. */
export async function changesSince(
  call: PageCall,
  { serial, hashes, frames }: Baseline,
  refusedForm?: Promise<boolean>,
): Promise<string> {
  const { refs, navigation } = call.tab;
  const all: Changes = { lines: [], more: {} };
  const ask = (frame: Frame): Promise<Changes> =>
    call.ask(frame, 'changes', serial, frames.includes(frame) ? [] : hashes);
  for (const { frame, answer } of await inFrames(call, ask)) {
    if (!frame.pdfUrl)
      all.lines.push(...answer.lines.map((line) => ({ ...line, text: refs.fillIn(frame, line.text) })));
    else if (!frames.includes(frame))
      all.lines.push({ sign: '+', weight: 'opened', text: '[PDF: web_read gives its text]' });
    for (const sign of ['+', '-', '~', ' '] as const) all.more[sign] = (all.more[sign] ?? 0) + (answer.more[sign] ?? 0);
  }
  if (call.scope.onlyAlerts && !(await refusedForm)) return describeMessages(all);
  return describeChanges(all) || (navigation.attempt.commits > 0 ? NOTHING_NEW : NOTHING_CHANGED);
}
