/** Detects one table that is rendered as several, to freeze its header or first columns. */
import { selfAndAncestors } from '../dom/elements.ts';
import { oneLine } from '../dom/words.ts';

const MAX_WRAPPERS = 6;

function tablesNear(table: Element, isFarEnough: (others: HTMLTableElement[]) => boolean): HTMLTableElement[] {
  const around = selfAndAncestors(table.parentElement)
    .take(MAX_WRAPPERS)
    .map((each) => [...each.querySelectorAll('table')].filter((other) => other !== table && !other.contains(table)));
  return around.find(isFarEnough) ?? [];
}

function cellTexts(table: HTMLTableElement): string[] {
  return [...table.rows].flatMap((row) => [...row.cells].flatMap((cell) => oneLine(cell.innerText) || []));
}

/** Whether the table overlays a larger one and only repeats some of its cells. */
export function isFrozenCopy(table: Element): boolean {
  const floats = (each: Element): boolean => /absolute|fixed|sticky/.test(getComputedStyle(each).position);
  if (!(table instanceof HTMLTableElement) || !selfAndAncestors(table).take(MAX_WRAPPERS).some(floats)) return false;
  const box = table.getBoundingClientRect();
  const isUnder = (other: HTMLTableElement): boolean => {
    const { left, right, top, bottom } = other.getBoundingClientRect();
    if (left >= box.right || right <= box.left || top >= box.bottom || bottom <= box.top) return false;
    const [own, all] = [cellTexts(table), cellTexts(other)];
    return own.length < all.length && new Set(own).isSubsetOf(new Set(all));
  };
  return tablesNear(table, (others) => others.some(isUnder)).length > 0;
}

/** Finds a separate table just before this one that contains only its header. */
export function headerTableOf(table: Element): HTMLTableElement | undefined {
  const cells = table instanceof HTMLTableElement ? [...(table.tBodies[0]?.rows[0]?.cells ?? [])] : [];
  const isHeader = (other: HTMLTableElement): boolean => {
    const heads = [...(other.rows[other.rows.length - 1]?.cells ?? [])];
    const isOnlyHeads = !other.querySelector('tbody td') || (other.rows.length === 1 && isAligned(heads));
    const precedes = other.compareDocumentPosition(table) & Node.DOCUMENT_POSITION_FOLLOWING;
    // A header may have one more cell, over the scroll bar.
    return !!precedes && cells.length > 1 && [0, 1].includes(heads.length - cells.length) && isOnlyHeads;
  };
  const isAligned = (heads: Element[]): boolean =>
    /auto|scroll/.test(getComputedStyle(table.parentElement ?? table).overflowY) &&
    cells.every(
      (cell, at) => Math.abs(cell.getBoundingClientRect().x - (heads[at]?.getBoundingClientRect().x ?? 0)) < 20,
    );
  return tablesNear(table, (others) => others.length > 0).findLast(isHeader);
}
