/** Tells the ticking of a clock, which changes only numbers, from other changes to the page. */
import type { SecondTimer } from '#app/contract/page-loading.ts';
import { ask } from '../dom/channel.ts';
import { treesOf } from '../dom/elements.ts';
import { mutations, onMutations, watchTree } from '../dom/mutations.ts';

const MAX_RECORDS = 200;
const MAX_TIMERS = 20;
const MAX_ORIGIN_CHARS = 3000;
/** A clock often gives the full time in a tooltip too. */
const HINT = /title|label|tooltip|datetime/;

let lastRealChangeAt = 0;
let watchesShadows = false;

function withoutNumbers(text: string | null): string {
  return (text ?? '').replace(/\d+/g, '0');
}

function isSameButForNumbers(before: Node | undefined, after: Node | undefined): boolean {
  return (
    before?.nodeName === after?.nodeName &&
    [before, after].every((node) => node && !(node as Partial<Element>).firstElementChild) &&
    withoutNumbers(before?.textContent ?? '') === withoutNumbers(after?.textContent ?? '')
  );
}

function isTick({ type, target, attributeName, oldValue, addedNodes, removedNodes }: MutationRecord): boolean {
  if (type === 'characterData') return withoutNumbers(oldValue) === withoutNumbers(target.nodeValue);
  if (attributeName) return HINT.test(attributeName) || oldValue === (target as Element).getAttribute(attributeName);
  return addedNodes.length === 1 && removedNodes.length === 1 && isSameButForNumbers(removedNodes[0], addedNodes[0]);
}

export function watchClocks(): void {
  onMutations((records) => {
    if (records.length > MAX_RECORDS || !records.every(isTick)) lastRealChangeAt = performance.now();
  });
}

export function secondTimers(): SecondTimer[] {
  const lines = ask('second-timers', JSON.stringify([mutations.lastAt, lastRealChangeAt]))?.match(/.+/g) ?? [];
  // A clock may be in a shadow tree, which is otherwise watched only once the page has been read.
  if (lines.length > 0 && !watchesShadows) for (const tree of treesOf(document)) watchTree(tree);
  watchesShadows ||= lines.length > 0;
  return [...new Set(lines)].slice(0, MAX_TIMERS).map((line) => ({
    state: line.startsWith('clock ') ? 'clock' : 'due',
    origin: line.slice(line.indexOf(' ') + 1, MAX_ORIGIN_CHARS),
  }));
}
