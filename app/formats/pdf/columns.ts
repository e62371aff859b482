/** Which column each cell of a table is in. An empty cell is only a gap on the page, so positions alone tell. */
import { cellOf, isAmount, type Cell, type Line, type Piece } from './lines.ts';

/** In points. */
const ALIGNED = 2.5;

export interface Column {
  left: number;
  right: number;
  /** By the index of their row. */
  cells: Map<number, Cell>;
}

type Span = Pick<Cell, 'left' | 'right'>;

function overlap(one: Span, other: Span): number {
  return Math.min(one.right, other.right) - Math.max(one.left, other.left);
}

export function areAligned(one: Span, other: Span): boolean {
  const [left, right] = [one.left - other.left, one.right - other.right];
  return Math.min(Math.abs(left), Math.abs(right), Math.abs(left + right) / 2) < ALIGNED;
}

export function columnsOf(rows: Line[]): Column[] {
  const cells = rows.map((row) => row.cells);
  const first = cluster(cells);
  const parted = cells.map((row) => row.flatMap((cell) => partedAlong(first, cell)));
  return withHeadersJoined(cluster(parted), parted);
}

/** Narrow cells found the columns, so that a wide one can lie across several without making them one. */
function cluster(rows: Cell[][]): Column[] {
  const columns: (Column & { middle: number })[] = [];
  const placed = rows.flatMap((cells, row) => cells.map((cell) => ({ cell, row })));
  placed.sort(({ cell: one }, { cell: other }) => one.right - one.left - (other.right - other.left));
  for (const { cell, row } of placed) {
    const under = columns.filter((column) => overlap(column, cell) > 0);
    const free = under.filter(({ cells }) => !cells.has(row));
    const home = isAmount(cell.text)
      ? free.sort((one, other) => overlap(other, cell) - overlap(one, cell))[0]
      : free[0];
    if (!home) {
      const middle = (cell.left + cell.right) / 2;
      columns.push({ left: cell.left, right: cell.right, middle, cells: new Map([[row, cell]]) });
      columns.sort((one, other) => one.middle - other.middle);
      continue;
    }
    home.cells.set(row, cell);
    if (under.length === 1) widen(home, cell);
  }
  return columns;
}

function widen(column: Column, { left, right }: Span): void {
  [column.left, column.right] = [Math.min(column.left, left), Math.max(column.right, right)];
}

/** Neighbours in a tight table are less than a wide gap apart, and come as one cell. Other rows show where to cut. */
function partedAlong(columns: Column[], cell: Cell): Cell[] {
  const under = columns.filter((column) => overlap(column, cell) > 0);
  if (under.length < 2) return [cell];
  const words = cell.pieces.flatMap(wordsOf);
  const groups: Piece[][] = [];
  let from = 0;
  for (const [at, after] of under.slice(1).entries()) {
    const before = under[at] as Column;
    const misfit = (cut: number): number => {
      const [end, start] = [words[cut - 1] as Piece, words[cut] as Piece];
      // Where a word stands within a piece is an estimate, which only a number makes worth acting on.
      const isExact = end.order !== start.order;
      if (
        isExact
          ? start.left - end.right < 0.45 * end.size && !isAmount(end.text) && !isAmount(start.text)
          : !isAmount(end.text) && !isAmount(start.text)
      )
        return Infinity;
      const off = Math.min(Math.abs(start.left - after.left), Math.abs(end.right - before.right));
      const endsColumn = cut === words.length - 1 && isAmount(start.text) && Math.abs(start.right - after.right) < 1;
      return endsColumn ? 0 : off / (isExact ? ALIGNED : end.size);
    };
    const cuts = words.map((_, cut) => cut).filter((cut) => cut > from && misfit(cut) < 1);
    const [cut] = cuts.sort((one, other) => misfit(one) - misfit(other));
    if (cut !== undefined) groups.push(words.slice(from, (from = cut)));
  }
  return groups.length > 0 ? [...groups, words.slice(from)].map(cellOf) : [cell];
}

/** Roughly, in the proportions of common fonts. */
function widthOf(text: string): number {
  return text.replace(/[ .,:;'|!/()ijlftrI-]/g, '').length + text.replace(/[^A-HJ-Zmw]/g, '').length / 4 + text.length;
}

function wordsOf(piece: Piece): Piece[] {
  const { text, left, right, box } = piece;
  if (box || text.length > 300) return [piece];
  const at = (index: number): number => left + ((right - left) * widthOf(text.slice(0, index))) / widthOf(text);
  // A space between thousands, or beside a currency sign, is part of its number.
  return [
    ...text.matchAll(
      /\S(?:\S|(?<=(?:^|\s)\W?\d{1,3}) (?=\d{3}\b)|(?<=\d) (?=[\p{Sc}%](?!\d))|(?<=(?:^|[^\d\s]|\D\s)\p{Sc}) (?=\d))*/gu,
    ),
  ].map(({ 0: word, index }) => ({ ...piece, text: word, left: at(index), right: at(index + word.length) }));
}

/** In a wide column, a header on the left does not overlap the numbers on the right, and so founds a column of its own. */
function withHeadersJoined(columns: Column[], rows: Cell[][]): Column[] {
  const worded = rows.map((cells) =>
    cells.some(({ text }) => isAmount(text) && /[.,]\d/.test(text)) ? 0 : cells.length,
  );
  const head = worded.indexOf(Math.max(2, ...worded));
  if (head < 0) return columns;
  const below = ({ cells }: Column): Cell[] => [...cells].flatMap(([row, cell]) => (row > head ? cell : []));
  const isBareHeader = (column: Column | undefined, orphan: Column): column is Column =>
    column?.cells.has(head) === true &&
    below(column).every(({ text }) => !/\d/.test(text)) &&
    below(column).length < below(orphan).length &&
    [...orphan.cells.keys()].every((row) => !column.cells.has(row));
  const joined = [...columns];
  for (const orphan of columns.filter(({ cells }) => !cells.has(head))) {
    const values = below(orphan);
    const areAmounts = values.filter(({ text }) => isAmount(text)).length > values.length / 2;
    // A header of two lines may have none of its words in the row that heads the others.
    if (areAmounts && [head - 1, head + 1].some((row) => !isAmount(orphan.cells.get(row)?.text ?? '0'))) continue;
    const at = joined.indexOf(orphan);
    const [before, after] = [joined[at - 1], joined[at + 1]];
    const isFlushLeft = values.every(({ left }) => left - orphan.left < 1);
    const isFlushRight = values.every(({ right }) => orphan.right - right < 1);
    const isNearer = before && after && overlap(after, orphan) > overlap(before, orphan);
    const leansLeft = isFlushLeft === isFlushRight ? !areAmounts && isNearer : isFlushLeft;
    const header = (leansLeft ? [after, before] : [before, after]).find((each) => isBareHeader(each, orphan));
    if (!header) continue;
    for (const [row, cell] of orphan.cells) header.cells.set(row, cell);
    widen(header, orphan);
    joined.splice(at, 1);
  }
  return joined;
}

/**
 * Where each of `columns` falls among an earlier table's, if they are some of the same. A table that goes on without
 * its headers may have nothing in one of its columns.
 */
export function placesIn(earlier: Column[], columns: Column[]): number[] | undefined {
  const isLike = (column: Column, old: Column): boolean => {
    const olds = [...old.cells.values()];
    return [...column.cells.values()].slice(-3).some((cell) => olds.some((each) => areAligned(cell, each)));
  };
  const places = columns.map((column) => {
    const overlaps = earlier.map((old) => overlap(old, column));
    const most = Math.max(...overlaps);
    return most > 0 ? overlaps.indexOf(most) : -1;
  });
  const alike = places.filter((place, at) => place >= 0 && isLike(columns[at] as Column, earlier[place] as Column));
  const areInOrder = places.every((place, at) => place > (places[at - 1] ?? -1));
  return areInOrder && alike.length >= Math.max(2, columns.length - 1) ? places : undefined;
}
