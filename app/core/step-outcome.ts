/** Whether a site took a recipe's step as it did when the step was taught. */
import type { ErrorCode } from '../contract/errors.ts';
import type { Message } from '../contract/page-recipes.ts';
import type { Expectation } from '../contract/recipes.ts';
import { clip, quote } from './text.ts';
import type { Write } from './writes.ts';

export interface Outcome {
  /** Another page came, or the same one was loaded afresh. A form that comes back from its POST is neither. */
  page?: 'other' | 'same';
  /** Those that were not there before. */
  messages: Message[];
  writes: Write[];
  targetGone: boolean;
}

export interface Objection {
  code: ErrorCode;
  why: string;
  /** The page may yet do what is expected. */
  mayPass?: true;
}

const COMPLAINT =
  /\b(errors?|fail(ed|ure)?|invalid|required|can ?not|can['’]t|could ?n[o'’]t|unable|denied|not (allowed|valid|saved|permitted)|already (exists|taken|in use)|must|refused|rejected|wrong)\b/i;
const MAX_KEPT = 3;

function isBad({ text, bad }: Message): boolean {
  // A confirmation may quote a record's name, which can hold any word.
  return bad || COMPLAINT.test(text.replace(/[“"«][^”"»]*[”"»]/g, ''));
}

function hasFailed({ status, sameSite }: Write): boolean {
  return status !== undefined && (status >= 400 || (status === 0 && sameSite));
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}+/gu) ?? [];
}

/** Messages differ in the names and numbers of their items. */
function isAlike(taught: string, text: string, share: number): boolean {
  const [wanted, found] = [wordsOf(taught), new Set(wordsOf(text))];
  return wanted.filter((word) => found.has(word)).length >= wanted.length * share;
}

function shapeOf(address: string): string {
  return address.replace(/\d+/g, '0');
}

export function expectationOf({ page, messages, writes, targetGone }: Outcome): Expectation | undefined {
  const sends = writes.some((write) => write.sameSite && write.status && !hasFailed(write));
  const texts = (bad: boolean): string[] =>
    [...new Set(messages.filter((each) => isBad(each) === bad).map(({ text }) => clip(text, 200)))].slice(0, MAX_KEPT);
  const says = sends || !page ? texts(false) : [];
  const despite = [
    ...texts(true),
    ...new Set(writes.filter((write) => write.status === undefined || hasFailed(write)).map(({ address }) => address)),
  ];
  const expectation = {
    ...(page && { page }),
    ...(sends && { sends }),
    ...(sends && targetGone && { target_goes: true }),
    ...(says.length > 0 && { says }),
    ...(despite.length > 0 && { despite }),
  };
  return Object.keys(expectation).length > 0 ? expectation : undefined;
}

/** The writes whose end a step must wait for, and whose failure stops it. */
export function heededWrites(writes: Write[], { despite = [] }: Expectation): Write[] {
  return writes.filter(({ address }) => !despite.some((each) => shapeOf(each) === shapeOf(address)));
}

export function objectionTo(outcome: Outcome, expected: Expectation): Objection | undefined {
  const { says = [], despite = [] } = expected;
  const { page, messages, writes } = outcome;
  const complaints = messages.filter((each) => isBad(each) && !despite.some((text) => isAlike(text, each.text, 0.8)));
  const told = [...new Set((complaints.length > 0 ? complaints : messages).map(({ text }) => text))].join(' ');
  const saying = told ? ` The page says ${quote(told, 300)}.` : '';

  const failed = heededWrites(writes, expected).find(hasFailed);
  if (failed?.status === 401) return { code: 'login_required', why: 'the site wants a sign-in. Call web_login.' };
  if (failed?.status) return { code: 'form_refused', why: `the site answered with status ${failed.status}.${saying}` };
  if (failed) return { code: 'nav_failed', why: `its request got no answer.${saying}` };

  const isConfirmed = messages.some((each) => !isBad(each) && says.some((text) => isAlike(text, each.text, 0.5)));
  // A page that was merely gone to may show errors of its own.
  if (complaints.length > 0 && !isConfirmed && (writes.length > 0 || !page))
    return { code: 'form_refused', why: `the site refused it.${saying}` };

  const hasLeft = expected.page === 'other' && page === 'other';
  const lack = [
    expected.page === 'other' && page !== 'other' && 'led to another page',
    expected.page === 'same' && !page && 'loaded the page afresh',
    expected.sends && writes.length === 0 && 'sent something to the site',
    expected.target_goes && !outcome.targetGone && 'made its form or control go',
    expected.sends &&
      says.length > 0 &&
      !isConfirmed &&
      (!hasLeft || messages.length > 0) &&
      `brought the message ${quote(says[0] ?? '', 80)}`,
  ].find(Boolean);
  if (!lack) return undefined;
  return {
    code: expected.sends ? 'form_refused' : 'recipe_changed',
    why: `when it was taught it ${lack}, and now it did not.${saying}`,
    mayPass: true,
  };
}
