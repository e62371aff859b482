/** Decides whether rows in two successive trees show the same record. When in doubt, the answer is no. */
import { lastInput } from '../dom/last-input.ts';
import type { Row } from '../structure/rows.ts';
import { outermost } from '../tree/node.ts';

/** An amount or a count. A long run of digits, or one joined to a word, is more likely a record number. */
const FIGURE = /(?<![\p{L}\d#]|[\p{L}\d][-/_])\d{1,3}(?:[.,:]\d+)*(?![\d/_]|-\d)/gu;
export const LETTER = /\p{L}/u;

export function maskNumbers(text: string): string {
  return text.replace(FIGURE, '0');
}

export function memoized<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.get(key) ?? (values.set(key, make(key)).get(key) as Value);
}

function tally(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

const allWords = (row: Row): string[] => [...row.texts, ...row.extras];
const textCounts = memoized((list: readonly Row[]) => tally(list.map(({ texts }) => texts.join('\n'))));
const wordCounts = memoized((list: readonly Row[]) => tally(list.flatMap((row) => [...new Set(allWords(row))])));
const byElement = memoized((list: readonly Row[]) => new Map(list.map((row) => [row.node.element, row])));

/** The number of rows in its list with the same texts, including itself. */
function duplicateCount(row: Row): number {
  return textCounts(row.list).get(row.texts.join('\n')) ?? 0;
}

/** The words to compare. Field values and button names count only if `old` has no unique text. */
function wordsOf(row: Row, old = row): string[] {
  return old.texts.length === 0 || duplicateCount(old) > 1 ? allWords(row) : row.texts;
}

/**
 * The leading words that identify a row: through the first unique one, and past a bare number, which may be a position.
 */
function nameOf(row: Row): string[] {
  const words = wordsOf(row);
  const own = words.findIndex((word) => wordCounts(row.list).get(word) === 1);
  const firstWithLetter = words.findIndex((word) => LETTER.test(word));
  return own < 0 ? words : words.slice(0, Math.max(own, firstWithLetter) + 1);
}

export function isUnchanged(old: Row, now: Row): boolean {
  return wordsOf(old).join('\n') === wordsOf(now, old).join('\n');
}

function keepsName(old: Row, now: Row): boolean {
  const words = allWords(now);
  return nameOf(old).every((word) => words.includes(word));
}

const comparisons = memoized((old: readonly Row[]) =>
  memoized((now: readonly Row[]) => {
    const renamed = (row: Row, other: Row | undefined): boolean => other !== undefined && !keepsName(row, other);
    return {
      /** Rows whose element now shows another name. Many lists move their items through a fixed set of elements. */
      reused: old.filter((row) => renamed(row, byElement(now).get(row.node.element))),
      /** Rows whose position now holds another name. `undefined` if the list's length changed. */
      displaced: old.length === now.length ? old.filter((row) => renamed(row, now[row.index])) : undefined,
      hasUnchanged: old.some((row) => now[row.index] && isUnchanged(row, now[row.index] as Row)),
    };
  }),
);

function differences(old: Row, now: Row): { lost: string[]; hasOtherRowsText: boolean; wasActedIn: boolean } {
  const [before, after] = [wordsOf(old), wordsOf(now, old)];
  const shapes = new Set([...after, ...now.extras].map(maskNumbers));
  const lost = before.filter((word) => !shapes.has(maskNumbers(word)));
  const hasMovedHere = (word: string): boolean =>
    LETTER.test(word) && !before.includes(word) && [old, now].every(({ list }) => wordCounts(list).get(word) === 1);
  const wasActedIn = lastInput.reached.has(old.node.element);
  return { lost, hasOtherRowsText: lost.length > 0 && after.some(hasMovedHere), wasActedIn };
}

export function hasField({ node }: Pick<Row, 'node'>): boolean {
  return outermost(node, ({ control }) => /^(textbox|number|select|combobox)$/.test(control?.role ?? '')).length > 0;
}

const isNumbered = memoized((list: readonly Row[]) =>
  list.every(({ texts, index }) => parseInt(texts[0] ?? '') === index + 1),
);

/** Whether the row may be confused with a duplicate. Row numbers that are just positions are no help once rows move. */
function mayBeCopy(old: Row, now: Row): boolean {
  if (!isNumbered(old.list) || !isNumbered(now.list) || comparisons(old.list)(now.list).displaced?.length === 0)
    return false;
  const rest = ({ texts }: Row): string => texts.slice(1).join('\n');
  return [old, now].some(
    (row) => rest(row) !== '' && row.list.some((each) => each !== row && rest(each) === rest(row)),
  );
}

/** For a row element that is still in the page: whether it still shows the same record. */
export function showsSameRecord(old: Row, now: Row): boolean {
  const { reused, displaced } = comparisons(old.list)(now.list);
  const othersMoved = reused.some((row) => row !== old);
  if (othersMoved && mayBeCopy(old, now)) return false;
  if (isUnchanged(old, now)) {
    const equalRows = (row: Row): number =>
      duplicateCount(row) > 1 ? row.list.filter((each) => isUnchanged(row, each)).length : 1;
    const lostLast = !old.list.at(-1)?.node.element.isConnected;
    if (!othersMoved && !lostLast) return true;
    // When items move through fixed elements, two equal rows cannot be told apart.
    return othersMoved
      ? old.texts.length === 0 || equalRows(old) + equalRows(now) === 2
      : equalRows(now) >= equalRows(old);
  }
  const { lost, hasOtherRowsText, wasActedIn } = differences(old, now);
  if (hasOtherRowsText || othersMoved) return false;
  const isEdit = lost.length === 0 || old.texts.length === 0 || hasField(old) || hasField(now);
  return keepsName(old, now) || (wasActedIn && isEdit && displaced?.every((row) => row === old) === true);
}

/** Whether `now` is a re-render of `old`. The text may differ only through an edit in an otherwise unchanged list. */
export function isRedrawnAs(old: Row, now: Row): boolean {
  if (isUnchanged(old, now)) return !mayBeCopy(old, now);
  if (old.index !== now.index) return false;
  const { displaced, hasUnchanged } = comparisons(old.list)(now.list);
  const { lost, hasOtherRowsText, wasActedIn } = differences(old, now);
  const wasTypedIn = wasActedIn && hasField(old) && old.texts.join() === now.texts.join();
  if (hasOtherRowsText || !displaced?.every((row) => row === old && wasTypedIn)) return false;
  return wasActedIn ? lost.length <= 1 : lost.length === 0 && hasUnchanged;
}
