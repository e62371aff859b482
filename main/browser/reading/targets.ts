import { LIMITS } from '../../../app/contract/limits.ts';
import type { Match } from '../../../app/contract/page-reading.ts';
import type { Refusal } from '../../../app/contract/page.ts';
import type { FoundElement } from '../../../app/core/page-reader.ts';
import { Failure } from '../../../app/core/failure.ts';
import { clip, quote } from '../../../app/core/text.ts';
import { isRefusal, type PageCall } from '../tab/page-call.ts';
import { inEachFrame, reveal } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { Target } from '../tab/refs.ts';

const RETRY_MS = 50;
const MAX_CANDIDATES = 8;
const PASSING = new Set(['not_found', 'not_visible', 'disabled', 'covered', 'not_stable']);

export type Located = Target & { match: Match };

export function label(selector: string): string {
  return /^@e\d+$/.test(selector) ? selector : quote(selector);
}

/** The frame's answer, unless it is a refusal, which becomes a failure about the selector. */
export function accepted<Answer>(
  call: PageCall,
  frame: Frame,
  selector: string,
  answer: Answer,
): Exclude<Answer, Refusal> {
  if (!isRefusal(answer)) return answer as Exclude<Answer, Refusal>;
  const next = answer.refused === 'stale_ref' ? '. web_read or web_find gives fresh refs' : '';
  throw new Failure(answer.refused, `${label(selector)} ${call.tab.refs.fillIn(frame, answer.why)}${next}.`);
}

export function withRef(
  call: PageCall,
  frame: Frame,
  { id, visible: _, inPart: _inPart, ...match }: Match,
): FoundElement {
  return { ref: call.tab.refs.refFor(frame, id), ...match };
}

/** Everything that a selector fits, in every frame: what can be seen, or else what cannot. */
export async function locateAll(
  call: PageCall,
  selector: string,
  limit: number,
): Promise<{ count: number; found: Located[] }> {
  const ref = call.tab.refs.resolve(selector);
  if (ref)
    return {
      count: 1,
      found: [{ ...ref, match: accepted(call, ref.frame, selector, await call.ask(ref.frame, 'describe', ref.id)) }],
    };
  const answers = await inEachFrame(call, async (frame) => {
    await reveal(call, frame);
    return accepted(call, frame, selector, await call.ask(frame, 'match', selector, 'target', limit));
  });
  const seen = answers.filter(({ answer }) => answer.matches[0]?.visible);
  const best = seen.length > 0 ? seen : answers;
  return {
    count: best.reduce((sum, { answer }) => sum + answer.count, 0),
    found: best
      .flatMap(({ frame, answer }) => answer.matches.map((match) => ({ frame, id: match.id, match })))
      .slice(0, limit),
  };
}

export function notFound(selector: string): Failure {
  const hint = selector.startsWith('text=') ? '' : ' For words on the page, write text=Words.';
  return new Failure(
    'not_found',
    `Nothing on the page matches ${label(selector)}.${hint} web_read or web_find shows what is there.`,
  );
}

/** The one element that a selector names. */
export async function locate(call: PageCall, selector: string): Promise<Located> {
  const { count, found } = await locateAll(call, selector, MAX_CANDIDATES);
  const [first] = found;
  if (!first) throw notFound(selector);
  if (count === 1) return first;
  const candidates = found.map(({ frame, match }) => withRef(call, frame, match));
  const listed = candidates
    .map(({ ref, tag, text, name }) => `${ref} ${tag} ${quote(clip([name, text].filter(Boolean).join(' '), 80))}`)
    .join(', ');
  const kind = first.match.visible ? 'visible' : 'hidden';
  throw new Failure(
    first.match.visible ? 'ambiguous_selector' : 'not_visible',
    `${label(selector)} fits ${count} ${kind} elements: ${listed}${count > found.length ? ' and more' : ''}. Use the ref of one.`,
    { candidates },
  );
}

/** Tries again, briefly, while the reason for failing is one that a page in motion gets over. */
export async function whenReady<Result>(call: PageCall, attempt: (call: PageCall) => Promise<Result>): Promise<Result> {
  const end = performance.now() + LIMITS.targetMs;
  for (;;) {
    try {
      return await attempt(call);
    } catch (error) {
      if (!(error instanceof Failure) || !PASSING.has(error.code) || performance.now() > end) throw error;
      await call.nextEvent(RETRY_MS);
    }
  }
}
