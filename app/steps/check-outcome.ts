/** Checks what followed a step in a run against the expectation that its recipe saved. */
import { quote } from '#app/base/text.ts';
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Message } from '#app/contract/page-recipes.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import type { Write } from '#app/writes/receipt.ts';
import { isLikeOperation } from './operation-match.ts';
import {
  bestSigns,
  FEW_LINES,
  hasFailed,
  hasSucceeded,
  isForSite,
  relevantWrites,
  wasRejected,
  type Outcome,
} from './outcome.ts';
import {
  countBecameZero,
  isClearRefusal,
  isErrorMessage,
  isListPosition,
  isSameMessage,
  saysNothingFound,
  withoutSecrets,
} from './site-messages.ts';

/** How an outcome differs from the expectation. */
interface Objection {
  code: ErrorCode;
  why: string;
  /** The site clearly said that it did not make the change. */
  isRefusal?: boolean;
  /** The expectation may still be met, so waiting can help. */
  mayPass?: true;
}

/** What the checks share. */
interface Evidence {
  outcome: Outcome;
  expected: Expectation;
  /** The writes that count. */
  writes: Write[];
  /** The new messages, apart from those that also appeared when the recipe was saved. */
  messages: Message[];
  complaints: Message[];
  /** The page shows the expected message. */
  isConfirmed: boolean;
  /** A sentence that quotes the page, to append to an objection. Empty if the page says nothing. */
  saying: string;
}

/** Why the outcome does not meet the expectation, or `undefined` if it does. */
export function checkOutcome(outcome: Outcome, expected: Expectation, mayChange = false): Objection | undefined {
  const evidence = gatherEvidence(outcome, expected);
  return failedWrite(evidence) ?? zeroCount(evidence) ?? complaint(evidence, mayChange) ?? missingSign(evidence);
}

function gatherEvidence(outcome: Outcome, expected: Expectation): Evidence {
  const { despite = [], sends, searches } = expected;
  const { page, lines } = outcome;
  // `despite` also lists failed requests, by their addresses.
  const isUsual = ({ text }: Message): boolean =>
    despite.some((each) => !each.startsWith('http') && isSameMessage(each, text)) ||
    (searches === true && saysNothingFound(text));
  const messages = outcome.messages.filter((each) => !isUsual(each));
  const plain =
    outcome.messages.every(({ gone }) => gone) && lines.length <= FEW_LINES && sends && !searches
      ? lines.map((text) => ({ text }))
      : [];
  // On another page, plain text is content, even if it reads like an error.
  const complaints = [...messages, ...(page === 'other' ? [] : plain)].filter(isErrorMessage);
  // With nothing sent, what appeared instead, such as a dialog's question, tells why.
  const instead =
    outcome.writes.length === 0 && sends ? lines.slice(0, FEW_LINES + 1).map((text) => ({ text })) : plain;
  const quoted = complaints.length > 0 ? complaints : messages.length > 0 || page ? messages : instead;
  const text = [...new Set(quoted.map((each) => each.text))].join(' ');
  return {
    outcome,
    expected,
    writes: relevantWrites(outcome.writes, expected),
    messages,
    complaints,
    isConfirmed: showsConfirmation(outcome, messages, expected),
    saying: text ? ` The page says ${quote(withoutSecrets(text), 300)}.` : '',
  };
}

function showsConfirmation(
  outcome: Outcome,
  messages: Message[],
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

function failedWrite({ writes, expected: { operations = [] }, saying }: Evidence): Objection | undefined {
  const [main] = operations;
  // Once the main write has succeeded, ignore the failure of an unexpected write that carries no input.
  const hasMainSucceeded = writes.some(
    (write) => main && isLikeOperation(main, write.operation) && hasSucceeded(write),
  );
  const isStray = ({ operation, carriesInput }: Write): boolean =>
    hasMainSucceeded && !carriesInput && !operations.some((each) => isLikeOperation(each, operation));
  const failed = writes.find((write) => hasFailed(write) && !isStray(write));
  if (!failed) return undefined;
  if (!failed.status) return { code: 'nav_failed', why: `its request got no answer.${saying}` };
  // Other writes of the failed one's kind are parts of the same change, such as one for each tag.
  const isPartOfChange = ({ carriesInput, operation }: Write): boolean =>
    carriesInput === true || operation === failed.operation;
  const isRefusal =
    writes.filter(isForSite).every(wasRejected) ||
    (failed.carriesInput && writes.filter(isPartOfChange).every(wasRejected));
  return failed.status === 401
    ? { code: 'login_required', why: 'the site wants a sign-in. Call web_login.', isRefusal }
    : { code: 'form_refused', why: `the site answered with status ${failed.status}.${saying}`, isRefusal };
}

/** The expected message with a count of zero, as in "0 rows affected". A search may well find nothing. */
function zeroCount({ outcome, expected, messages }: Evidence): Objection | undefined {
  const { says = [], says_exactly = '', sends, searches } = expected;
  if (searches) return undefined;
  const zero = [...messages.map(({ text }) => text), ...outcome.lines].find(
    (text) =>
      !isListPosition(text) &&
      (sends === true || !/\b(found|results?|match\w*)\b/i.test(text)) &&
      [...says, says_exactly].some(
        (each) => countBecameZero(each, text) && isSameMessage(each, text.replace(/\bno\b/i, '0')),
      ),
  );
  if (!zero) return undefined;
  return { code: 'form_refused', why: `the site changed nothing. The page says ${quote(zero, 300)}.`, isRefusal: true };
}

function complaint(evidence: Evidence, mayChange: boolean): Objection | undefined {
  const { outcome, writes, complaints, saying } = evidence;
  if (complaints.length === 0 || outweighsComplaints(evidence)) return undefined;
  // A page reached without any write may show unrelated errors. They matter only after a link that may itself act.
  if (writes.length === 0 && outcome.page && !mayChange) return undefined;
  const isRefusal = writes.length === 0 ? !outcome.page : wasClearlyRefused(evidence);
  return { code: 'form_refused', why: `the site ${isRefusal ? 'refused it' : 'reports trouble'}.${saying}`, isRefusal };
}

/** A confirmation outweighs errors only while the page shows it. A count such as "1 to 20 of 82" never does. */
function outweighsComplaints({ outcome, expected, messages }: Evidence): boolean {
  if (expected.says_exactly === undefined && (expected.says ?? []).every(isListPosition)) return false;
  const standing = (all: Message[]): Message[] => all.filter(({ gone }) => !gone);
  return showsConfirmation({ ...outcome, messages: standing(outcome.messages) }, standing(messages), expected);
}

/** Whether the complaints show that a write was not taken, so that sending it again makes no duplicate. */
function wasClearlyRefused({ outcome, expected, messages, complaints, isConfirmed }: Evidence): boolean {
  // A form that closes in place, just as it did on success, may have been taken with a warning.
  const hasClosed =
    expected.target_goes && outcome.targetGone && !outcome.page && !complaints.some((each) => each.markedAsError);
  // A complaint may have gone because a second try succeeded.
  const hasGone = complaints.every(({ gone }) => gone);
  return !isConfirmed && !hasClosed && !hasGone && isClearRefusal([...complaints, ...messages]);
}

/** A sign of success that followed the step when the recipe was saved, and has not followed it now. */
function missingSign({ outcome, expected, writes, isConfirmed, saying }: Evidence): Objection | undefined {
  const { says = [], says_exactly: exact, operations: [main] = [], sends, searches } = expected;
  const { page } = outcome;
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
