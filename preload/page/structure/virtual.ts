/** Lists and grids that draw only the rows and columns in view. */
import type { Visibility } from '../tree/visibility.ts';
import { eachNode, childNodesOf, type PageNode } from '../tree/node.ts';
import { isHeader, isTable, numberIn, rowsOf } from './tables.ts';

const FEWEST_ROWS = 4;
const SMALLEST_BLANK_PX = 200;
const MOST_WRAPPERS = 5;
/** The room for the rows that are not drawn is set by script, so it is in a style attribute. */
const SET_LENGTH =
  /(?:height|padding(?:-top|-bottom|-block)?|translateY\(|margin-(?:top|bottom))[^;]*?\d{3}(?:\.\d+)?px|e\+\d+px/;

export interface Virtual {
  /** The grid, or the parent of the list's rows. */
  holder: PageNode;
  rows: PageNode[];
  /** What scrolls to more rows, and to more columns. */
  down: Element | undefined;
  across: Element | undefined;
  /** How many rows of data it says that it has. */
  total: number | undefined;
}

export function virtualsIn(root: PageNode): Virtual[] {
  const found: Virtual[] = [];
  eachNode(root, (node) => {
    if (node.kind === 'editor' || node.kind === 'code') return false;
    const virtual = virtualOf(node);
    if (virtual) found.push(virtual);
    return !virtual;
  });
  return found;
}

export function virtualOf(node: PageNode): Virtual | undefined {
  if (node.children.length === 0 || !node.shown) return undefined;
  if (isTable(node) && node.element.matches('[aria-rowcount], [aria-colcount]')) return partialGrid(node);
  return node.children.length >= FEWEST_ROWS ? partialList(node) : undefined;
}

function partialGrid(grid: PageNode): Virtual | undefined {
  const all = rowsOf(grid);
  const body = all.filter((row) => !isHeader(row));
  const last = body.at(-1);
  if (!last) return undefined;
  const [rowCount = 0, columnCount = 0] = ['rowcount', 'colcount'].map((name) => numberIn(grid.element, name));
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

function partialList(list: PageNode): Virtual | undefined {
  if (list.kind === 'row') return undefined;
  const children = childNodesOf(list);
  const rows = children.filter((row) => row.edge === 'line' && (row.children.length > 0 || row.says));
  if (rows.length < FEWEST_ROWS || rows.length < children.length - 3) return undefined;
  const wrappers = wrappersOf(list.visibility);
  const beside = wrappers.flatMap((each) => [each.firstElementChild, each.lastElementChild]);
  const sized = [
    ...wrappers,
    ...beside,
    ...beside.map((each) => (each?.localName === 'tr' ? each.firstElementChild : null)),
  ];
  if (!sized.some((each) => SET_LENGTH.test(each?.getAttribute('style') ?? ''))) return undefined;

  const down = scrollerOf(list.visibility, 'down') ?? pageScroller();
  const boxes = rows.map(({ element }) => element.getBoundingClientRect());
  const drawn =
    boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) -
    boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const whole = Math.max(...wrappers.map((each) => each.scrollHeight));
  if (whole - drawn < Math.max(SMALLEST_BLANK_PX, drawn / 3) || whole < 1.3 * down.clientHeight) return undefined;
  // In a tree, this counts only a row's siblings.
  const total =
    rows[0] && !rows[0].element.matches('[aria-level], [role=treeitem]') ? numberIn(rows[0].element, 'setsize') : 0;
  return { holder: list, rows, down, across: undefined, total: total && total > 0 ? total : undefined };
}

/** The list, and the ancestors up to its scroller that hold next to nothing else. */
function wrappersOf(list: Visibility): Element[] {
  const wrappers = [list.element];
  for (let at = list; at.parent && at.style.down !== 'scrolls' && wrappers.length < MOST_WRAPPERS; at = at.parent) {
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
