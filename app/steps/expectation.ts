/** Turns what followed a step into the expectation that its recipe saves. */
import { clip } from '#app/base/text.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import { SOCKET, type Write } from '#app/writes/receipt.ts';
import { bestSigns, FEW_LINES, hasSucceeded, hasFailed, isForSite, type Outcome } from './outcome.ts';
import { isErrorMessage, isListPosition, reportsSuccess, withoutSecrets } from './site-messages.ts';

const MAX_MESSAGES = 3;
const MAX_MESSAGE_CHARS = 200;
const COUNTED_RESULT = /\b(affected|inserted|matched|imported|processed)\b/i;

export function expectationOf(outcome: Outcome): Expectation {
  const { page, writes, targetGone } = outcome;
  const sends = writes.some((write) => write.method !== SOCKET && hasSucceeded(write) && isForSite(write));
  const operations = operationsOf(writes);
  const says = bestSigns(forSaving(confirmationsIn(outcome, sends)));
  const despite = harmlessTroubleIn(outcome);
  return {
    ...(page && { page }),
    ...(sends && { sends }),
    ...(operations.length > 0 && { operations }),
    ...(sends && targetGone && { target_goes: true }),
    ...(says.length > 0 && { says }),
    ...(despite.length > 0 && { despite }),
  };
}

/** The main write comes first: one that carries the typed input, or else the last to the site. */
function operationsOf(writes: Write[]): string[] {
  const rank = (write: Write): number =>
    Number(write.carriesInput === true) * 2 + Number(write.sameSite && write.method !== SOCKET);
  const ranked = writes.toReversed().sort((one, other) => rank(other) - rank(one));
  return [...new Set(ranked.map(({ operation }) => operation))];
}

function confirmationsIn({ page, messages, lines }: Outcome, sends: boolean): string[] {
  const good = messages.filter((each) => !isErrorMessage(each)).map(({ text }) => text);
  // The messages of a page that was merely opened are its content.
  if (!sends) return page ? [] : good;
  if (!good.every(isListPosition)) return good;
  // A simple site reports its result in plain text.
  const result = lines.find(
    (text) => (COUNTED_RESULT.test(text) && /\d/.test(text)) || (lines.length <= FEW_LINES && reportsSuccess(text)),
  );
  return result === undefined ? good : [result, ...good];
}

/** The errors and the failed or unanswered requests. The step was saved as a success in spite of them. */
function harmlessTroubleIn({ messages, writes }: Outcome): string[] {
  const failed = writes.filter((write) => write.method !== SOCKET && (write.status === undefined || hasFailed(write)));
  return [
    ...forSaving(messages.filter(isErrorMessage).map(({ text }) => text)),
    ...new Set(failed.map(({ address }) => address)),
  ];
}

function forSaving(texts: string[]): string[] {
  return [...new Set(texts.map((text) => clip(withoutSecrets(text), MAX_MESSAGE_CHARS)))].slice(0, MAX_MESSAGES);
}
