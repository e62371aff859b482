/** Turns what followed a step into an expectation when a recipe is saved, and checks a run's steps against it. */
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Message } from '#app/contract/page-recipes.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import {
  countBecameZero,
  isSameMessage,
  isErrorMessage,
  isClearRefusal,
  isListPosition,
  saysNothingFound,
  reportsSuccess,
  withoutSecrets,
} from './site-messages.ts';
import { clip, quote } from '#app/base/text.ts';
import { SOCKET, type Write } from '#app/writes/receipt.ts';

/** What followed a step. */
export interface Outcome {
  /** Whether another page loaded, or the same one reloaded. A form returned by its own POST is neither. */
  page?: 'other' | 'same';
  /** Messages that appeared. */
  messages: Message[];
  /** Short lines of plain text that appeared. Simple sites report results this way. */
  lines: string[];
  /** Writes that were sent. */
  writes: Write[];
  targetGone: boolean;
}

/** How an outcome differs from the expectation. */
interface Objection {
  code: ErrorCode;
  why: string;
  /** The site clearly said that it did not make the change. */
  isRefusal?: boolean;
  /** The expectation may still be met, so waiting can help. */
  mayPass?: true;
}

interface PageSays {
  messages: Message[];
  complaints: Message[];
  /** A sentence that quotes the page, to append to an objection. Empty if the page says nothing. */
  saying: string;
}

const MAX_KEPT = 3;
/** More new lines than this are page content, not a message. */
const FEW_LINES = 3;
const RESULT = /\b(affected|inserted|matched|imported|processed)\b/i;

function hasFailed({ status, sameSite }: Write): boolean {
  return status !== undefined && (status >= 400 || (status === 0 && sameSite));
}

/** True for a 4xx status. After a timeout or a server error, the change may still have been made. */
export function wasRejected({ status = 0 }: Write): boolean {
  return status >= 400 && status < 500 && status !== 408;
}

/** False for a third-party request that carries none of the input, such as analytics. */
export function isForSite({ sameSite, carriesInput }: Write): boolean {
  return sameSite || carriesInput === true;
}

function shapeOf(address: string): string {
  return address.replace(/\d+/g, '0');
}

/** A list's position is a sign of success only on a site that gives no other. */
function bestSigns(texts: string[]): string[] {
  const others = texts.filter((text) => !isListPosition(text));
  return others.length > 0 ? others : texts;
}

export function expectationOf({ page, messages, lines, writes, targetGone }: Outcome): Expectation {
  const requests = writes.filter(({ method }) => method !== SOCKET);
  const succeeded = requests.filter((write) => write.status && !hasFailed(write));
  const sends = succeeded.some(isForSite);
  // The main write comes first: one that carries the typed input, or else the last to the site.
  const rank = (write: Write): number =>
    Number(write.carriesInput === true) * 2 + Number(write.sameSite && write.method !== SOCKET);
  const operations = [
    ...new Set(
      writes
        .toReversed()
        .sort((one, other) => rank(other) - rank(one))
        .map(({ operation }) => operation),
    ),
  ];
  const texts = (all: Message[]): string[] =>
    [...new Set(all.map(({ text }) => clip(withoutSecrets(text), 200)))].slice(0, MAX_KEPT);
  const good = messages.filter((each) => !isErrorMessage(each));
  const results = lines
    .filter((text) => (RESULT.test(text) && /\d/.test(text)) || (lines.length <= FEW_LINES && reportsSuccess(text)))
    .map((text) => ({ text }));
  const hasOwnWords = good.some(({ text }) => !isListPosition(text));
  const says = bestSigns(
    sends ? texts(hasOwnWords ? good : [...results.slice(0, 1), ...good]) : page ? [] : texts(good),
  );
  const despite = [
    ...texts(messages.filter(isErrorMessage)),
    ...new Set(
      requests.filter((write) => write.status === undefined || hasFailed(write)).map(({ address }) => address),
    ),
  ];
  return {
    ...(page && { page }),
    ...(sends && { sends }),
    ...(operations.length > 0 && { operations }),
    ...(sends && targetGone && { target_goes: true }),
    ...(says.length > 0 && { says }),
    ...(despite.length > 0 && { despite }),
  };
}

/** The most informative of the messages that followed a step. */
export function mainMessage(messages: Message[]): string | undefined {
  const telling = messages.filter(({ text }) => !isListPosition(text));
  const good = telling.filter((each) => !isErrorMessage(each));
  return (good.find(({ text }) => reportsSuccess(text)) ?? good[0] ?? telling[0])?.text;
}

/** The requests whose end a step must wait for, and whose failure stops it. */
export function relevantWrites(writes: Write[], { despite = [] }: Expectation): Write[] {
  return writes.filter(
    ({ method, address }) => method !== SOCKET && !despite.some((each) => shapeOf(each) === shapeOf(address)),
  );
}

/** Matches an operation against a saved one, in which `…` stands for a parameter's value. */
export function isOperation(saved: string, operation: string): boolean {
  const pattern = saved
    .split('…')
    .map((part) => RegExp.escape(part))
    .join('[^"]*?');
  return new RegExp(`^${pattern}$`).test(operation) && saved.split('/').length === operation.split('/').length;
}

/** A looser match: one segment of a long path may differ, since it may be a record's name that is no parameter. */
function isLikeOperation(saved: string, operation: string): boolean {
  const [wanted = [], found = []] = [saved, operation].map((each) => each.replace(/ by ".*/, '').split(/(?=[/ ])/));
  const differing = wanted.filter((part, index) => !isOperation(part, found[index] ?? ''));
  const segments = wanted.filter((part) => part.startsWith('/')).length - 2;
  return (
    wanted.length === found.length &&
    differing.every((part) => part.startsWith('/')) &&
    differing.length <= Number(segments > 1)
  );
}

/** The new messages, apart from those that also appeared when the recipe was saved, and the errors among them. */
function readMessages(outcome: Outcome, expected: Expectation): PageSays {
  const { despite = [], sends, searches } = expected;
  const { page, lines } = outcome;
  const isUsual = ({ text }: Message): boolean =>
    despite.some((each) => !each.startsWith('http') && isSameMessage(each, text)) ||
    (searches === true && saysNothingFound(text));
  const plain =
    outcome.messages.length === 0 && lines.length <= FEW_LINES && sends && !searches
      ? lines.map((text) => ({ text }))
      : [];
  const messages = outcome.messages.filter((each) => !isUsual(each));
  // On another page, plain text is content, even if it reads like an error.
  const complaints = [...messages, ...(page === 'other' ? [] : plain)].filter(isErrorMessage);
  // With nothing sent, what appeared instead, such as a dialog's question, tells why.
  const instead =
    outcome.writes.length === 0 && sends ? lines.slice(0, FEW_LINES + 1).map((text) => ({ text })) : plain;
  const quoted = complaints.length > 0 ? complaints : messages.length > 0 || page ? messages : instead;
  const text = [...new Set(quoted.map((each) => each.text))].join(' ');
  return { messages, complaints, saying: text ? ` The page says ${quote(withoutSecrets(text), 300)}.` : '' };
}

function objectionToWrites(writes: Write[], { operations = [] }: Expectation, saying: string): Objection | undefined {
  const [main] = operations;
  // Once the main write has succeeded, ignore the failure of an unexpected write that carries no input.
  const hasMainSucceeded = writes.some(
    (write) => main && isLikeOperation(main, write.operation) && write.status && !hasFailed(write),
  );
  const isStray = ({ operation, carriesInput }: Write): boolean =>
    hasMainSucceeded && !carriesInput && !operations.some((each) => isLikeOperation(each, operation));
  const failed = writes.find((write) => hasFailed(write) && !isStray(write));
  if (!failed) return undefined;
  if (!failed.status) return { code: 'nav_failed', why: `its request got no answer.${saying}` };
  const isRefusal =
    writes.filter(isForSite).every(wasRejected) ||
    (failed.carriesInput && wasRejected(failed) && writes.every((each) => !each.carriesInput || wasRejected(each)));
  return failed.status === 401
    ? { code: 'login_required', why: 'the site wants a sign-in. Call web_login.', isRefusal }
    : { code: 'form_refused', why: `the site answered with status ${failed.status}.${saying}`, isRefusal };
}

/** Finds the expected message with a count of zero, as in "0 rows affected". A search may well find nothing. */
function zeroCountIn(
  texts: string[],
  { says = [], says_exactly = '', sends, searches }: Expectation,
): string | undefined {
  if (searches) return undefined;
  return texts.find(
    (text) =>
      !isListPosition(text) &&
      (sends === true || !/\b(found|results?|match\w*)\b/i.test(text)) &&
      [...says, says_exactly].some(
        (each) => countBecameZero(each, text) && isSameMessage(each, text.replace(/\bno\b/i, '0')),
      ),
  );
}

function showsConfirmation(
  outcome: Outcome,
  { messages }: PageSays,
  { says = [], says_exactly: exact }: Expectation,
): boolean {
  const withLines = (some: Message[]): string[] => [...some.map(({ text }) => text), ...outcome.lines];
  if (exact === undefined)
    return withLines(messages.filter(({ markedAsError }) => !markedAsError)).some((text) =>
      bestSigns(says).some((each) => isSameMessage(each, text)),
    );
  const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim().normalize();
  // A message's text may include its close button.
  return withLines(outcome.messages).some(
    (text) => squeezed(text).replace(/^[×✕✖] ?| ?[×✕✖]$/g, '') === squeezed(exact),
  );
}

/** Why the outcome does not meet the expectation, or `undefined` if it does. */
export function checkOutcome(outcome: Outcome, expected: Expectation): Objection | undefined {
  const { says = [], says_exactly: exact, operations: [main] = [], sends, searches } = expected;
  const { page, lines } = outcome;
  const writes = relevantWrites(outcome.writes, expected);
  const pageSays = readMessages(outcome, expected);
  const { messages, complaints, saying } = pageSays;
  const toWrites = objectionToWrites(writes, expected, saying);
  if (toWrites) return toWrites;

  const zero = zeroCountIn([...messages.map(({ text }) => text), ...lines], expected);
  if (zero)
    return {
      code: 'form_refused',
      why: `the site changed nothing. The page says ${quote(zero, 300)}.`,
      isRefusal: true,
    };

  const isConfirmed = showsConfirmation(outcome, pageSays, expected);
  const isOnlyCounted = exact === undefined && says.every(isListPosition);
  // A page reached without any write may show unrelated errors.
  if (complaints.length > 0 && (!isConfirmed || isOnlyCounted) && (writes.length > 0 || !page)) {
    // A form that closes in place, just as it did on success, may have been taken with a warning.
    const hasClosed =
      expected.target_goes && outcome.targetGone && !page && !complaints.some((each) => each.markedAsError);
    const isPlain = writes.length === 0 || (!isConfirmed && !hasClosed && isClearRefusal([...complaints, ...messages]));
    return {
      code: 'form_refused',
      why: `the site ${isPlain ? 'refused it' : 'reports trouble'}.${saying}`,
      isRefusal: isPlain,
    };
  }

  const [wanted] = exact === undefined ? (sends && !searches ? bestSigns(says) : []) : [exact];
  const lack = [
    sends && !writes.some(({ operation }) => !main || isLikeOperation(main, operation)) && 'sent the site a change',
    !searches && expected.page === 'other' && page !== 'other' && 'led to another page',
    !searches && expected.page === 'same' && !page && 'loaded the page afresh',
    !searches && expected.target_goes && !outcome.targetGone && 'made its form or control go',
    wanted !== undefined && !isConfirmed && `brought the message ${quote(wanted, 80)}`,
  ].find(Boolean);
  if (!lack) return undefined;
  return {
    code: sends || exact !== undefined ? 'form_refused' : 'recipe_changed',
    why: `when the recipe was saved it ${lack}, and now it did not.${saying}`,
    mayPass: true,
  };
}
