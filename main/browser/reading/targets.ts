/** Resolves selectors and refs to elements, across all of a tab's frames. */
import { LIMITS } from '#app/contract/limits.ts';
import type { PageApi } from '#app/contract/page-api.ts';
import { MAX_CANDIDATES, type Match, type SelectorResult } from '#app/contract/page-reading.ts';
import type { ElementId, Refusal } from '#app/contract/page.ts';
import type { FoundElement } from '#app/interfaces/page-reader.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { isRefusal, type PageCall } from '../tab/page-call.ts';
import { inChildFrame, inEachFrame, mainFrame } from '../tab/frame-tree.ts';
import { reveal } from '../tab/debugger-scan.ts';
import type { Frame } from '../tab/frames.ts';
import type { Target } from '../tab/refs.ts';
import type { PageAnswer } from './frame-calls.ts';

const RETRY_MS = 50;
const RETRYABLE = new Set(['not_found', 'not_visible', 'disabled', 'covered', 'not_stable']);

export type Located = Target & { match: Match };

/** A selector as messages show it. */
export function selectorLabel(selector: string): string {
  return /^@e\d+$/.test(selector) ? selector : quote(selector);
}

/** Returns the frame's answer, or throws its refusal as a failure that names the selector. */
function unlessRefused<Answer>(
  call: PageCall,
  frame: Frame,
  selector: string,
  answer: Answer,
): Exclude<Answer, Refusal> {
  if (!isRefusal(answer)) return answer as Exclude<Answer, Refusal>;
  const next = answer.refused === 'stale_ref' ? '. web_read or web_find gives fresh refs' : '';
  const why = call.tab.refs.fillIn(frame, answer.why);
  throw new Failure(answer.refused, `${selectorLabel(selector)} ${why}${next}.`, {}, selector);
}

/** Calls Perch's script in a frame, and throws if it refuses. `selector` names the element in the message. */
export async function askOrFail<Name extends keyof PageApi>(
  call: PageCall,
  frame: Frame,
  selector: string,
  name: Name,
  ...args: Parameters<PageApi[Name]>
): Promise<Exclude<PageAnswer<Name>, Refusal>> {
  return unlessRefused<PageAnswer<Name>>(call, frame, selector, await call.ask(frame, name, ...args));
}

export function withRef(
  call: PageCall,
  frame: Frame,
  { id, visible: _, inPart: _inPart, ...match }: Match,
): FoundElement {
  return { ref: call.tab.refs.refFor(frame, id), ...match };
}

/** Splits a selector such as `@e4 >> text=Delete` into its leading ref, if any, and the rest. */
export function splitAtRef(call: PageCall, selector: string): { ref: Target | undefined; rest: string } {
  const [first = '', ...others] = selector.split('>>');
  const ref = call.tab.refs.resolve(first.trim());
  return { ref, rest: ref ? others.join('>>').trim() : selector };
}

/** The element that a ref points to, or its replacement if the page has re-rendered it. */
async function followRef(call: PageCall, { frame, id }: Target, selector: string, isRevealed = false): Promise<Match> {
  const answer = await call.ask(frame, 'checkRef', id, isRevealed);
  if (!answer) return reveal(call, frame).then(() => followRef(call, { frame, id }, selector, true));
  if (!isRefusal(answer) || !answer.candidates?.length) return unlessRefused(call, frame, selector, answer);
  const candidates = answer.candidates.map((match) => withRef(call, frame, match));
  throw new Failure(
    'stale_ref',
    `${selectorLabel(selector)} ${answer.why}. Use one of the candidates if it is the one meant.`,
    { candidates },
  );
}

/** Runs a selector query in every frame where it may match. Notes on frames that could not be read go into `unread`. */
export async function queryFrames<Answer extends SelectorResult>(
  call: PageCall,
  selector: string,
  question: (frame: Frame, selector: string, within: ElementId | null) => Promise<Answer | Refusal>,
  unread?: Set<string>,
): Promise<{ frame: Frame; answer: Answer }[]> {
  const askIn = async (
    frame: Frame,
    rest: string,
    id: ElementId | null,
  ): Promise<{ frame: Frame; answer: Answer }[]> => {
    await reveal(call, frame);
    const answer: Answer = unlessRefused(call, frame, selector, await question(frame, rest, id));
    const inChildFrames = answer.onward.map(async (owner) => {
      const inner = await inChildFrame(call, { frame, id: owner.id }, (child) => askFrom(child, owner.rest), unread);
      return inner ?? [];
    });
    return [{ frame, answer }, ...(await Promise.all(inChildFrames)).flat()];
  };
  const askFrom = async (top: Frame, rest: string): Promise<{ frame: Frame; answer: Answer }[]> =>
    (await inEachFrame(call, (frame) => askIn(frame, rest, null), top, unread)).flatMap(({ answer }) => answer);
  const { ref, rest } = splitAtRef(call, selector);
  if (ref) await followRef(call, ref, selector);
  return ref ? askIn(ref.frame, rest, ref.id) : askFrom(mainFrame(call), rest);
}

/** A selector's matches in all frames: the visible ones, or the hidden ones if none is visible. */
export async function locateAll(
  call: PageCall,
  selector: string,
  limit: number,
  unread?: Set<string>,
): Promise<{ count: number; found: Located[] }> {
  const { ref, rest } = splitAtRef(call, selector);
  if (ref && rest === '') {
    const match = await followRef(call, ref, selector);
    return { count: 1, found: [{ ...ref, match }] };
  }
  const answers = await queryFrames(
    call,
    selector,
    (frame, part, id) => call.ask(frame, 'match', part, id, limit),
    unread,
  );
  const seen = answers.filter(({ answer }) => answer.matches[0]?.visible);
  const best = seen.length > 0 ? seen : answers;
  return {
    count: best.reduce((sum, { answer }) => sum + answer.count, 0),
    found: best
      .flatMap(({ frame, answer }) => answer.matches.map((match) => ({ frame, id: match.id, match })))
      .slice(0, limit),
  };
}

export async function notFound(call: PageCall, selector: string, unread: Iterable<string> = []): Promise<Failure> {
  const frame = mainFrame(call);
  const candidates = (await call.ask(frame, 'nearest', selector)).map((match) => withRef(call, frame, match));
  const hint = /(text|role)\s*=|:has-text/i.test(selector) ? '' : ' For words on the page, write text=Words.';
  const next = candidates.length > 0 ? 'The candidates come nearest.' : 'web_read or web_find shows what is there.';
  return new Failure(
    'not_found',
    [`Nothing on the page matches ${selectorLabel(selector)}.${hint}`, next, ...unread].join(' '),
    candidates.length > 0 ? { candidates } : {},
    selector,
  );
}

/** The one element that a selector matches. Fails if there is none, or more than one. */
export async function locate(call: PageCall, selector: string): Promise<Located> {
  const unread = new Set<string>();
  const { count, found } = await locateAll(call, selector, MAX_CANDIDATES, unread);
  const [first] = found;
  if (!first) throw await notFound(call, selector, unread);
  if (count === 1) {
    call.onLocated?.(selector, first);
    return first;
  }
  const candidates = found.map(({ frame, match }) => withRef(call, frame, match));
  const listed = candidates.map(({ ref }) => ref).join(', ');
  const kind = first.match.visible ? 'visible' : 'hidden';
  throw new Failure(
    first.match.visible ? 'ambiguous_selector' : 'not_visible',
    `${selectorLabel(selector)} fits ${count} ${kind} elements: ${listed}${count > found.length ? ' and more' : ''}. Use the ref of one.`,
    { candidates },
    selector,
  );
}

/** Retries for a short while on failures that a changing page may recover from. */
export async function whenReady<Result>(call: PageCall, attempt: (call: PageCall) => Promise<Result>): Promise<Result> {
  const end = performance.now() + LIMITS.targetMs;
  for (;;) {
    try {
      return await attempt(call);
    } catch (error) {
      if (!(error instanceof Failure) || !RETRYABLE.has(error.code) || performance.now() > end) throw error;
      await call.nextEvent(RETRY_MS);
    }
  }
}
