/** Detects virtual lists and grids, which render only the rows and columns in view. */
import type { Visibility } from '../tree/visibility.ts';
import { eachNode, childNodesOf, type PageNode } from '../tree/node.ts';
import { isHeader, isTable, ariaNumber, rowsOf } from './tables.ts';

const MIN_ROWS = 4;
const SMALLEST_BLANK_PX = 200;
const MAX_WRAPPERS = 5;
/** Matches the large inline length with which a script reserves space for unrendered rows. */
const SPACER_STYLE =
  /(?:height|padding(?:-top|-bottom|-block)?|translateY\(|margin-(?:top|bottom))[^;]*?\d{3}(?:\.\d+)?px|e\+\d+px/;

export interface VirtualList {
  /** The grid, or the parent of the list's rows. */
  holder: PageNode;
  rows: PageNode[];
  /** The elements that scroll to more rows, and to more columns. */
  down: Element | undefined;
  across: Element | undefined;
  /** The number of data rows that it declares. */
  total: number | undefined;
}

export function virtualListsIn(root: PageNode): VirtualList[] {
  const found: VirtualList[] = [];
  eachNode(root, (node) => {
    if (node.kind === 'editor' || node.kind === 'code') return false;
    const virtual = virtualListOf(node);
    if (virtual) found.push(virtual);
    return !virtual;
  });
  return found;
}

export function virtualListOf(node: PageNode): VirtualList | undefined {
  if (node.children.length === 0 || !node.shown) return undefined;
  if (isTable(node) && node.element.matches('[aria-rowcount], [aria-colcount]')) return partialGrid(node);
  return node.children.length >= MIN_ROWS ? partialList(node) : undefined;
}

function partialGrid(grid: PageNode): VirtualList | undefined {
  const all = rowsOf(grid);
  const body = all.filter((row) => !isHeader(row));
  const last = body.at(-1);
  if (!last) return undefined;
  const [rowCount = 0, columnCount = 0] = ['rowcount', 'colcount'].map((name) => ariaNumber(grid.element, name));
  const lacksRows = rowCount < 0 || rowCount > all.length;
  const lacksColumns = all.every(({ cells }) => cells.length < columnCount);
  const across = lacksColumns
    ? last.cells.map(({ visibility }) => scrollerOf(visibility.parent, 'across')).find(Boolean)
    : undefined;
  if (!lacksRows && !across) return undefined;
  return {
    holder: grid,
    rows: body.flatMap(({ pieces }) => pieces),
    down: lacksRows ? (scrollerOf(last.pieces[0]?.visibility.parent, 'down') ?? pageScroller()) : undefined,
    across,
    total: rowCount > 0 ? rowCount - (all.length - body.length) : undefined,
  };
}

function partialList(list: PageNode): VirtualList | undefined {
  if (list.kind === 'row') return undefined;
  const children = childNodesOf(list);
  const rows = children.filter((row) => row.separator === 'line' && (row.children.length > 0 || row.ownText));
  if (rows.length < MIN_ROWS || rows.length < children.length - 3) return undefined;
  const wrappers = wrappersOf(list.visibility);
  const beside = wrappers.flatMap((each) => [each.firstElementChild, each.lastElementChild]);
  const sized = [
    ...wrappers,
    ...beside,
    ...beside.map((each) => (each?.localName === 'tr' ? each.firstElementChild : null)),
  ];
  if (!sized.some((each) => SPACER_STYLE.test(each?.getAttribute('style') ?? ''))) return undefined;

  const down = scrollerOf(list.visibility, 'down') ?? pageScroller();
  const boxes = rows.map(({ element }) => element.getBoundingClientRect());
  const drawn =
    boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) -
    boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const whole = Math.max(...wrappers.map((each) => each.scrollHeight));
  if (whole - drawn < Math.max(SMALLEST_BLANK_PX, drawn / 3) || whole < 1.3 * down.clientHeight) return undefined;
  // In a tree, `aria-setsize` counts only a row's siblings.
  const total =
    rows[0] && !rows[0].element.matches('[aria-level], [role=treeitem]') ? ariaNumber(rows[0].element, 'setsize') : 0;
  return { holder: list, rows, down, across: undefined, total: total && total > 0 ? total : undefined };
}

/** The list and its ancestors, up to the scroll container, that contain almost nothing else. */
function wrappersOf(list: Visibility): Element[] {
  const wrappers = [list.element];
  for (let at = list; at.parent && at.style.down !== 'scrolls' && wrappers.length < MAX_WRAPPERS; at = at.parent) {
    const { element } = at.parent;
    const isBare = (each: Element): boolean => each === at.element || each.localName === 'thead' || !each.firstChild;
    if (element === document.body || element.childElementCount > 3 || ![...element.children].every(isBare)) break;
    wrappers.push(element);
  }
  return wrappers;
}

function scrollerOf(start: Visibility | undefined, way: 'down' | 'across'): Element | undefined {
  for (let visibility = start; visibility?.parent; visibility = visibility.parent) {
    const { element, style } = visibility;
    if (style[way] !== 'scrolls' || element === document.body) continue;
    const room =
      way === 'down' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
    if (room > 2) return element;
  }
  return undefined;
}

function pageScroller(): Element {
  return document.scrollingElement ?? document.documentElement;
}
