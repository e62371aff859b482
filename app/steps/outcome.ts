/** What followed a step. A recipe learns its expectations from one outcome, and checks later ones against them. */
import type { Message } from '#app/contract/page-recipes.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import { SOCKET, type Write } from '#app/writes/receipt.ts';
import { isOperation } from './operation-match.ts';
import { isErrorMessage, isListPosition, reportsSuccess } from './site-messages.ts';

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

/** More new lines than this are page content, not a message. */
export const FEW_LINES = 3;

export function hasFailed({ status, sameSite }: Write): boolean {
  return status !== undefined && (status >= 400 || (status === 0 && sameSite));
}

export function hasSucceeded(write: Write): boolean {
  return Boolean(write.status) && !hasFailed(write);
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

/** Whether the recipe's pages send this by themselves as they load, and this step is not expected to. */
export function isPageLoadWrite(
  { operation, carriesInput }: Write,
  { on_load = [], operations = [] }: Expectation,
): boolean {
  const matches = (saved: string): boolean => isOperation(saved, operation);
  return !carriesInput && on_load.some(matches) && !operations.some(matches);
}

/** The requests whose end a step must wait for, and whose failure stops it. */
export function relevantWrites(writes: Write[], expected: Expectation): Write[] {
  const isIgnored = ({ address }: Write): boolean =>
    (expected.despite ?? []).some((each) => shapeOf(each) === shapeOf(address));
  // What an earlier page is still sending says nothing about this step.
  const isLeftOver = (write: Write): boolean => !write.isFromNewPage && isPageLoadWrite(write, expected);
  return writes.filter((write) => write.method !== SOCKET && !isIgnored(write) && !isLeftOver(write));
}

/** A list's position is a sign of success only on a site that gives no other. */
export function bestSigns(texts: string[]): string[] {
  const others = texts.filter((text) => !isListPosition(text));
  return others.length > 0 ? others : texts;
}

/** The most informative of the messages that followed a step. */
export function mainMessage(messages: Message[]): string | undefined {
  const telling = messages.filter(({ text }) => !isListPosition(text));
  const good = telling.filter((each) => !isErrorMessage(each));
  return (good.find(({ text }) => reportsSuccess(text)) ?? good[0] ?? telling[0])?.text;
}
