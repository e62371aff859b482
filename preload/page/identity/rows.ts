/** Lists keep their elements and move the items through them, so a ref can come to mean another row. */
import type { Refusal } from '../../../app/contract/page.ts';
import { selfAndAncestors } from '../dom/elements.ts';
import { oneLine, shorten } from '../dom/words.ts';

const ROW = 'tr, li, article, [role=row], [role=listitem], [role=option], [role=treeitem], [role=tab], [role=article]';
const CONTROL = 'a, button, input, textarea, select, label, [role=button]';
const MAX_LEVELS = 8;
const MAX_PIECES = 12;

/** For each row, the texts that told it from its neighbours. */
const marks = new WeakMap<Element, string[]>();
/** What an action does to its own row is no surprise to the caller. */
const actedIn = new Set<Element>();

function neighboursOf(row: Element): Element[] {
  return [row.previousElementSibling, row.nextElementSibling].filter(
    (other): other is Element => other?.localName === row.localName && other.classList[0] === row.classList[0],
  );
}

function rowOf(element: Element): Element | undefined {
  const around = selfAndAncestors(element).take(MAX_LEVELS).toArray();
  const marked = around.find((each) => each.matches(ROW));
  if (marked) return marked;
  // Plain blocks side by side are a page's layout as often as a list.
  return around.find((each) => each.classList.length > 0 && !each.matches(CONTROL) && neighboursOf(each).length > 0);
}

function textsIn(row: Element, limit = MAX_PIECES): string[] {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const texts: string[] = [];
  while (texts.length < limit && walker.nextNode()) {
    const text = (walker.currentNode as Text).data.trim();
    if (text) texts.push(text);
  }
  return texts;
}

function mark(row: Element): void {
  const common = new Set(neighboursOf(row).flatMap((each) => textsIn(each)));
  const own = textsIn(row).filter((text) => !common.has(text));
  // Figures come and go in a row that stays the same.
  const words = own.filter((text) => /\p{L}/u.test(text));
  marks.set(row, words.length > 0 ? words : own);
}

export function rememberRows(elements: Element[]): void {
  for (const row of new Set(elements.map(rowOf))) if (row) mark(row);
}

export function checkRow(element: Element): true | Refusal {
  const row = rowOf(element);
  if (!row || actedIn.has(row)) return true;
  actedIn.add(row);
  const was = marks.get(row) ?? [];
  const values = [...row.querySelectorAll('input')].map(({ value }) => value);
  const now = new Set([...textsIn(row, 10 * MAX_PIECES), ...values]);
  const gone = was.filter((text) => !now.has(text));
  if (gone.length === 0 || gone[0] !== was[0] || 2 * gone.length < was.length) return true;
  const shows = shorten(oneLine((row as HTMLElement).innerText ?? ''), 120).replace(/[“”]/g, '"');
  return { refused: 'stale_ref', why: `is in a row that has changed, and now shows “${shows}”` };
}

export function settleRows(): void {
  for (const row of actedIn) mark(row);
  actedIn.clear();
}
