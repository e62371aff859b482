/** Rows, cells and columns of HTML tables and ARIA grids. */
import { outermost, childNodesOf, type PageNode } from '../tree/node.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { textOf } from '../tree/text.ts';

const MAX_SPAN = 50;
const CELL_ROLES = /^(cell|gridcell|columnheader|rowheader)$/;

export function isTable({ tag, role }: PageNode): boolean {
  return tag === 'table' || (!!role && /^(table|grid|treegrid)$/.test(role));
}

export function ariaNumber(element: Element, attribute: string): number | undefined {
  return Number(element.getAttribute(`aria-${attribute}`)) || undefined;
}

export function cellsOf(row: PageNode): PageNode[] {
  const stated =
    row.role === 'row' && row.tag !== 'tr' ? outermost(row, ({ role }) => CELL_ROLES.test(role ?? '')) : [];
  return stated.length > 0
    ? inColumnOrder(stated)
    : childNodesOf(row).filter(({ visibility }) => visibility.style.display !== 'none');
}

function inColumnOrder(cells: PageNode[]): PageNode[] {
  const column = ({ element }: PageNode): number => ariaNumber(element, 'colindex') ?? 0;
  return cells.every(column) ? cells.toSorted((a, b) => column(a) - column(b)) : cells;
}

export interface TableRow {
  /** A grid with pinned columns splits one row across several elements. */
  pieces: PageNode[];
  cells: PageNode[];
  index: number | undefined;
}

export function rowsOf(table: PageNode): TableRow[] {
  const all = outermost(table, ({ kind, tag }) => kind === 'row' || tag === 'tr');
  const drawn = all.filter(({ shown }) => shown);
  const indexed = Map.groupBy(drawn, (row) => ariaNumber(row.element, 'rowindex') ?? row);
  const rows = [...indexed].map(([key, pieces]) => ({
    pieces,
    cells: pieces.length > 1 ? inColumnOrder(pieces.flatMap(cellsOf)) : pieces.flatMap(cellsOf),
    index: typeof key === 'number' ? key : undefined,
  }));
  return rows.every(({ index }) => index) ? rows.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)) : rows;
}

const isHeading = ({ tag, role }: PageNode): boolean => (role ? role === 'columnheader' : tag === 'th');

/** Allows an empty first cell, which is common above row headings. */
export function isHeader({ pieces, cells }: TableRow): boolean {
  return (
    pieces[0]?.element.parentElement?.localName === 'thead' ||
    (cells.some(isHeading) && cells.every((cell, at) => isHeading(cell) || (at === 0 && cell.children.length === 0)))
  );
}

function spanOf({ element }: PageNode, way: 'colSpan' | 'rowSpan'): number {
  const native = (element as Partial<HTMLTableCellElement>)[way];
  return native === 0 ? Infinity : (native ?? ariaNumber(element, way.toLowerCase()) ?? 1);
}

/** Assigns cells to columns, allowing for row and column spans. Rows must be placed in order. */
export class Columns {
  #carried: { cell: PageNode; rows: number }[] = [];
  #group: Element | null | undefined;

  /** Whether no cell spans into the next row. */
  get isClear(): boolean {
    return this.#carried.every(({ rows }) => rows <= 0);
  }

  /**
   * Returns the cell in each column. With `byIndex`, follows `aria-colindex` and leaves holes for unrendered columns.
   */
  place(row: PageNode, cells: PageNode[], byIndex = false): (PageNode | undefined)[] {
    const group = row.element.parentElement;
    if (group !== this.#group) [this.#group, this.#carried] = [group, []];
    const columns: (PageNode | undefined)[] = [];
    const fillFromAbove = (): void => {
      for (let above; (above = this.#carried[columns.length]) && above.rows-- > 0;) columns.push(above.cell);
    };
    for (const cell of cells) {
      fillFromAbove();
      if (byIndex)
        columns.length = Math.max(columns.length, Math.min(ariaNumber(cell.element, 'colindex') ?? 0, 10_000) - 1);
      const rows = spanOf(cell, 'rowSpan') - 1;
      for (let left = Math.min(spanOf(cell, 'colSpan'), MAX_SPAN); left > 0; left--) {
        if (rows > 0) this.#carried[columns.length] = { cell, rows };
        columns.push(cell);
      }
    }
    fillFromAbove();
    return columns;
  }
}

/** Whether the node contains block content, as the cells of a layout table do. */
export function holdsBlocks(node: PageNode): boolean {
  if (!node.hasStructure) return false;
  if (/^(table|pre|h[123]|iframe)$/.test(node.tag)) return true;
  return node.children.some((child) => typeof child !== 'string' && holdsBlocks(child));
}

/** The header of a cell's column, without sort indicators. */
export function columnOf(cell: Element): string | undefined {
  const table = cell instanceof HTMLTableCellElement ? cell.closest('table') : null;
  const heads = [...(table?.tHead?.rows ?? [])].at(-1) ?? table?.rows[0];
  if (!heads || heads === cell.parentElement || (!table?.tHead && heads.querySelector('td'))) return undefined;
  const [above = [], own = []] = [heads, cell.parentElement as Element].map((each) => {
    const row = nodeOf(each);
    return row ? new Columns().place(row, cellsOf(row)) : [];
  });
  const head = above[own.findIndex((each) => each?.element === cell)];
  return (head && columnName(textOf(head))) || undefined;
}

export function columnName(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim();
}
