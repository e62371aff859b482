/** Extracts rows of data from the elements that a selector matches. */
import type { Row, Rows } from '#app/contract/page-reading.ts';
import type { Refusal } from '#app/contract/page.ts';
import { encloses, selfAndAncestors } from '../dom/elements.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { beginGathering } from './virtual-rows.ts';
import { INVALID_SELECTOR, onwardOf } from '../select/match.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';
import {
  compileField,
  drawnRows,
  isData,
  mainTables,
  tableIn,
  withHeaders,
  type DrawnRow,
  type Field,
} from './rows.ts';
import { select, type Selection } from '../select/selector.ts';
import { virtualListOf, virtualListsIn, type VirtualList } from '../structure/virtual.ts';

const MAX_WRAPPERS = 8;

export function extract(selector: string, root: Document | Element, paths: Row | null, limit: number): Rows | Refusal {
  const choose = (): Selection | undefined =>
    selector === '' ? { elements: [root as Element], onward: [] } : select(selector, root);
  const selection = choose();
  if (!selection) return INVALID_SELECTOR;
  const fields: Field[] | undefined = paths ? [] : undefined;
  for (const [name, path] of Object.entries(paths ?? {})) {
    const read = compileField(path);
    if (!read)
      return {
        refused: 'invalid_selector',
        why: `has a field, “${path}”, that is not a selector, or one with @attribute`,
      };
    fields?.push([name, read]);
  }
  const sources = fields ? shownOf(selection) : mainTables(shownOf(selection));
  const onward = onwardOf(selection);
  const [first] = sources;
  const inside = first && sources.length === 1 ? virtualInside(first) : undefined;
  const virtual = inside ?? (sources.length > 1 ? virtualAround(sources) : undefined);
  if (first && virtual) {
    const rowsNow = (): DrawnRow[] =>
      (inside ? rowsInside(first, inside, fields) : shownOf(choose())).flatMap((each) => drawnRows(each, fields));
    beginGathering(virtual, rowsNow, limit);
    return { count: 0, rows: [], onward, isGathering: true };
  }
  const rows: Row[] = [];
  let count = 0;
  const misses: string[] = [];
  for (const source of sources) {
    const drawn = drawnRows(source, fields, (name) => misses.push(name));
    const body = drawn.filter(({ isHeader }) => !isHeader);
    const cells = body.slice(0, limit - rows.length).map((row) => row.cells());
    const headers = drawn.filter(({ isHeader }) => isHeader).map((row) => row.cells());
    for (const row of drawn[0]?.isHeader === undefined ? cells : withHeaders(headers, cells)) rows.push(row);
    count += body.length;
  }
  const neverMatched = [...Map.groupBy(misses, (name) => name)].filter(([, all]) => all.length === rows.length);
  const gaps = neverMatched.map(([name]) => `The field “${name}” fits nothing that can be seen in any of these rows.`);
  const hidden = sources.length === 0 ? selection.elements.length : 0;
  if (hidden > 0)
    gaps.push(`The selector fits ${hidden} that cannot be seen. web_read with mode html shows their markup.`);
  return { count, rows, onward, gaps };
}

function shownOf(selection: Selection | undefined): Element[] {
  const shows = (element: Element): boolean => {
    const node = nodeOf(element);
    return node !== undefined && (node.shown || textOf(node) !== '');
  };
  return selection?.elements.filter((each) => isData(each) || visibleElementFor(each) || shows(each)) ?? [];
}

/** The virtual list or grid that the element is, or merely wraps. */
function virtualInside(source: Element): VirtualList | undefined {
  const node = nodeOf(source);
  const [virtual, other] = node ? virtualListsIn(node) : [];
  return node && virtual && !other && textOf(virtual.holder).length > 0.6 * textOf(node).length ? virtual : undefined;
}

/** The virtual list or grid whose rows contain the elements. */
function virtualAround(sources: Element[]): VirtualList | undefined {
  const ancestors = selfAndAncestors(sources.at(-1) ?? null)
    .drop(1)
    .take(MAX_WRAPPERS)
    .toArray();
  const mayHold = (each: Element): boolean => each.matches('[aria-rowcount], [aria-colcount]');
  const holder =
    ancestors.find(mayHold) ??
    ancestors.find((each) => encloses(each, sources.at(-2) ?? null) && each.children.length > 3);
  const node = holder && nodeOf(holder);
  const virtual = node && virtualListOf(node);
  return virtual && sources.every((each) => encloses(virtual.holder.element, each)) ? virtual : undefined;
}

function rowsInside(source: Element, { holder }: VirtualList, fields: Field[] | undefined): Element[] {
  const node = nodeOf(source);
  if (!node) return [];
  const table = tableIn(node);
  if (table && !fields) return [table.element];
  const now = nodeOf(holder.element);
  return ((now && virtualListOf(now)) ?? virtualListsIn(node)[0])?.rows.map(({ element }) => element) ?? [];
}
