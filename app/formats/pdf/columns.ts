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
  return Math.min(Math.abs(left), Math.abs(right), Math.abs(left + right) / 2) < 1.5;
}

/** `guide` is the columns of a table that these rows may go on from. */
export function columnsOf(rows: Line[], guide?: Column[]): Column[] {
  const cells = rows.map((row) => row.cells.flatMap(partedAtAmounts));
  const first = guide ?? cluster(cells);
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

/** Two amounts with only a space between them. */
function partedAtAmounts(cell: Cell): Cell[] {
  if (!/\d[.,]\d+ [-−+(]?\d[\d,.]*[.,]\d/.test(cell.text)) return [cell];
  const groups: Piece[][] = [];
  const isDecimal = (word?: Piece): boolean => word !== undefined && isAmount(word.text) && /\d[.,]\d/.test(word.text);
  for (const word of cell.pieces.flatMap(wordsOf))
    if (groups.length === 0 || (isDecimal(word) && isDecimal(groups.at(-1)?.at(-1)))) groups.push([word]);
    else groups.at(-1)?.push(word);
  return groups.map(cellOf);
}

/** Neighbours in a tight table are less than a wide gap apart, and come as one cell. Other rows show where to cut. */
function partedAlong(columns: Column[], cell: Cell): Cell[] {
  const under = columns.filter((column) => overlap(column, cell) > 0);
  if (under.length < 2) return [cell];
  const words = cell.pieces.flatMap(wordsOf);
  const groups: Piece[][] = [];
  let from = 0;
  for (const [at, after] of under.slice(1).entries()) {
    const misfits = words.map((start, cut) => {
      const end = cut > from && words[cut - 1];
      return end ? misfitOf(end, start, under[at] as Column, after, cut === words.length - 1) : Infinity;
    });
    const least = Math.min(...misfits);
    if (least < 1) groups.push(words.slice(from, (from = misfits.indexOf(least))));
  }
  return groups.length > 0 ? [...groups, words.slice(from)].map(cellOf) : [cell];
}

/** How far a cut between two words is from the edge between two columns. Under 1 is near enough. */
function misfitOf(end: Piece, start: Piece, before: Column, after: Column, isLast: boolean): number {
  // Where a word stands within a piece is an estimate, which only a number makes worth acting on.
  const isExact = end.order !== start.order || end.isMonospaced === true;
  const isWide = isExact && start.left - end.right >= 0.45 * end.size;
  if (!isWide && !isAmount(end.text) && !isAmount(start.text)) return Infinity;
  if (isLast && isAmount(start.text) && Math.abs(start.right - after.right) < 1) return 0;
  const off = Math.min(Math.abs(start.left - after.left), Math.abs(end.right - before.right));
  return off / (isExact ? ALIGNED : end.size);
}

/** Roughly, in the proportions of common fonts. */
function widthOf(text: string): number {
  return text.replace(/[ .,:;'|!/()ijlftrI-]/g, '').length + text.replace(/[^A-HJ-Zmw]/g, '').length / 4 + text.length;
}

function wordsOf(piece: Piece): Piece[] {
  const { text, left, right, box, isWhole } = piece;
  if (box || isWhole || text.length > 300) return [piece];
  const width = (part: string): number => (piece.isMonospaced ? part.length : widthOf(part));
  const at = (index: number): number => left + ((right - left) * width(text.slice(0, index))) / width(text);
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
    const isSame = (one: Cell, other: Cell): boolean =>
      areAligned(one, other) && isAmount(one.text) === isAmount(other.text);
    return [...column.cells.values()].slice(-3).some((cell) => olds.some((each) => isSame(cell, each)));
  };
  const places = columns.map((column) => {
    const overlaps = earlier.map((old) => overlap(old, column));
    const most = Math.max(...overlaps);
    return most > 0 ? overlaps.indexOf(most) : -1;
  });
  const alike = places.filter((place, at) => place >= 0 && isLike(columns[at] as Column, earlier[place] as Column));
  const areInOrder = places.every((place, at) => place > (places[at - 1] ?? -1));
  return areInOrder && alike.length >= Math.max(2, columns.length - (columns.length > 3 ? 1 : 0)) ? places : undefined;
}
