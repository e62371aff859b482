/** Lists and grids that draw only the rows and columns in view. */
import type { Place } from '../dom/place.ts';
import { eachPart, partsIn, type Part } from './model/part.ts';
import { isHeader, isTable, numberIn, rowsOf } from './tables.ts';

const FEWEST_ROWS = 4;
const SMALLEST_BLANK_PX = 200;
const MOST_WRAPPERS = 5;
/** The room for the rows that are not drawn is set by script, so it is in a style attribute. */
const SET_LENGTH =
  /(?:height|padding(?:-top|-bottom|-block)?|translateY\(|margin-(?:top|bottom))[^;]*?\d{3}(?:\.\d+)?px|e\+\d+px/;

export interface Virtual {
  /** The grid, or the parent of the list's rows. */
  holder: Part;
  rows: Part[];
  /** What scrolls to more rows, and to more columns. */
  down: Element | undefined;
  across: Element | undefined;
  /** How many rows of data it says that it has. */
  total: number | undefined;
}

export function virtualsIn(root: Part): Virtual[] {
  const found: Virtual[] = [];
  eachPart(root, (part) => {
    if (part.kind === 'editor' || part.kind === 'code') return false;
    const virtual = virtualOf(part);
    if (virtual) found.push(virtual);
    return !virtual;
  });
  return found;
}

export function virtualOf(part: Part): Virtual | undefined {
  if (part.children.length === 0 || !part.shown) return undefined;
  if (isTable(part) && part.element.matches('[aria-rowcount], [aria-colcount]')) return partialGrid(part);
  return part.children.length >= FEWEST_ROWS ? partialList(part) : undefined;
}

function partialGrid(grid: Part): Virtual | undefined {
  const all = rowsOf(grid);
  const body = all.filter((row) => !isHeader(row));
  const last = body.at(-1);
  if (!last) return undefined;
  const [rowCount = 0, columnCount = 0] = ['rowcount', 'colcount'].map((name) => numberIn(grid.element, name));
  const lacksRows = rowCount < 0 || rowCount > all.length;
  const lacksColumns = all.every(({ cells }) => cells.length < columnCount);
  const across = lacksColumns
    ? last.cells.map(({ place }) => scrollerOf(place.parent, 'across')).find(Boolean)
    : undefined;
  if (!lacksRows && !across) return undefined;
  return {
    holder: grid,
    rows: body.flatMap(({ pieces }) => pieces),
    down: lacksRows ? (scrollerOf(last.pieces[0]?.place.parent, 'down') ?? pageScroller()) : undefined,
    across,
    total: rowCount > 0 ? rowCount - (all.length - body.length) : undefined,
  };
}

function partialList(list: Part): Virtual | undefined {
  if (list.kind === 'row') return undefined;
  const children = partsIn(list);
  const rows = children.filter((row) => row.edge === 'line' && (row.children.length > 0 || row.says));
  if (rows.length < FEWEST_ROWS || rows.length < children.length - 3) return undefined;
  const wrappers = wrappersOf(list.place);
  const beside = wrappers.flatMap((each) => [each.firstElementChild, each.lastElementChild]);
  const sized = [
    ...wrappers,
    ...beside,
    ...beside.map((each) => (each?.localName === 'tr' ? each.firstElementChild : null)),
  ];
  if (!sized.some((each) => SET_LENGTH.test(each?.getAttribute('style') ?? ''))) return undefined;

  const down = scrollerOf(list.place, 'down') ?? pageScroller();
  const boxes = rows.map(({ element }) => element.getBoundingClientRect());
  const drawn =
    boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity) -
    boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const whole = Math.max(...wrappers.map((each) => each.scrollHeight));
  if (whole - drawn < Math.max(SMALLEST_BLANK_PX, drawn / 3) || whole < 1.3 * down.clientHeight) return undefined;
  const total = rows[0] && numberIn(rows[0].element, 'setsize');
  return { holder: list, rows, down, across: undefined, total: total && total > 0 ? total : undefined };
}

/** The list, and the ancestors up to its scroller that hold next to nothing else. */
function wrappersOf(list: Place): Element[] {
  const wrappers = [list.element];
  for (let at = list; at.parent && at.look.down !== 'scrolls' && wrappers.length < MOST_WRAPPERS; at = at.parent) {
    const { element } = at.parent;
    const isBare = (each: Element): boolean => each === at.element || each.localName === 'thead' || !each.firstChild;
    if (element === document.body || element.childElementCount > 3 || ![...element.children].every(isBare)) break;
    wrappers.push(element);
  }
  return wrappers;
}

function scrollerOf(start: Place | undefined, way: 'down' | 'across'): Element | undefined {
  for (let place = start; place?.parent; place = place.parent) {
    const { element, look } = place;
    if (look[way] !== 'scrolls' || element === document.body) continue;
    const room =
      way === 'down' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
    if (room > 2) return element;
  }
  return undefined;
}

function pageScroller(): Element {
  return document.scrollingElement ?? document.documentElement;
}
