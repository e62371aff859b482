/** Assigns a table's cells to columns. A PDF has no empty cells, only gaps, so this goes by position alone. */
import { cellOf, isAmount, type Cell, type Line, type Piece } from './lines.ts';

/** The tolerance for alignment, in points. */
const ALIGNED = 2.5;

export interface Column {
  left: number;
  right: number;
  /** Keyed by row index. */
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

/** `guide` is the columns of an earlier table that these rows may continue. */
export function columnsOf(rows: Line[], guide?: Column[]): Column[] {
  const cells = rows.map((row) => row.cells.flatMap(splitAtAmounts));
  const first = guide ?? cluster(cells);
  const split = cells.map((row) => row.flatMap((cell) => splitAtColumns(first, cell)));
  return withHeadersJoined(cluster(split), split);
}

/** Groups cells into columns, narrowest first, so that a wide cell can span several columns without merging them. */
function cluster(rows: Cell[][]): Column[] {
  const columns: (Column & { middle: number })[] = [];
  const placed = rows.flatMap((cells, row) => cells.map((cell) => ({ cell, row })));
  placed.sort(({ cell: one }, { cell: other }) => one.right - one.left - (other.right - other.left));
  for (const { cell, row } of placed) {
    const overlapping = columns.filter((column) => overlap(column, cell) > 0);
    const free = overlapping.filter(({ cells }) => !cells.has(row));
    const best = isAmount(cell.text)
      ? free.sort((one, other) => overlap(other, cell) - overlap(one, cell))[0]
      : free[0];
    if (!best) {
      const middle = (cell.left + cell.right) / 2;
      columns.push({ left: cell.left, right: cell.right, middle, cells: new Map([[row, cell]]) });
      columns.sort((one, other) => one.middle - other.middle);
      continue;
    }
    best.cells.set(row, cell);
    if (overlapping.length === 1) widen(best, cell);
  }
  return columns;
}

function widen(column: Column, { left, right }: Span): void {
  [column.left, column.right] = [Math.min(column.left, left), Math.max(column.right, right)];
}

/** Splits a cell that is really two amounts with only a space between them. */
function splitAtAmounts(cell: Cell): Cell[] {
  if (!/\d[.,]\d+ [-−+(]?\d[\d,.]*[.,]\d/.test(cell.text)) return [cell];
  const groups: Piece[][] = [];
  const isDecimal = (word?: Piece): boolean => word !== undefined && isAmount(word.text) && /\d[.,]\d/.test(word.text);
  for (const word of cell.pieces.flatMap(wordsOf))
    if (groups.length === 0 || (isDecimal(word) && isDecimal(groups.at(-1)?.at(-1)))) groups.push([word]);
    else groups.at(-1)?.push(word);
  return groups.map(cellOf);
}

/** In a tight table, neighbouring cells come as one. This splits such a cell where the other rows have column edges. */
function splitAtColumns(columns: Column[], cell: Cell): Cell[] {
  const overlapping = columns.filter((column) => overlap(column, cell) > 0);
  if (overlapping.length < 2) return [cell];
  const words = cell.pieces.flatMap(wordsOf);
  const groups: Piece[][] = [];
  let from = 0;
  for (const [at, after] of overlapping.slice(1).entries()) {
    const errors = words.map((start, cut) => {
      const end = cut > from && words[cut - 1];
      return end ? splitError(end, start, overlapping[at] as Column, after, cut === words.length - 1) : Infinity;
    });
    const least = Math.min(...errors);
    if (least < 1) groups.push(words.slice(from, (from = errors.indexOf(least))));
  }
  return groups.length > 0 ? [...groups, words.slice(from)].map(cellOf) : [cell];
}

/** How far a split between two words is from the boundary between two columns. Under 1 is close enough. */
function splitError(end: Piece, start: Piece, before: Column, after: Column, isLast: boolean): number {
  // A word's position within a piece is only estimated, which is worth relying on only next to a number.
  const isExact = end.order !== start.order || end.isMonospaced === true;
  const isWide = isExact && start.left - end.right >= 0.45 * end.size;
  if (!isWide && !isAmount(end.text) && !isAmount(start.text)) return Infinity;
  if (isLast && isAmount(start.text) && Math.abs(start.right - after.right) < 1) return 0;
  const off = Math.min(Math.abs(start.left - after.left), Math.abs(end.right - before.right));
  return off / (isExact ? ALIGNED : end.size);
}

/** An estimate of the text's width in a typical proportional font, in arbitrary units. */
function widthOf(text: string): number {
  return text.replace(/[ .,:;'|!/()ijlftrI-]/g, '').length + text.replace(/[^A-HJ-Zmw]/g, '').length / 4 + text.length;
}

function wordsOf(piece: Piece): Piece[] {
  const { text, left, right, box, isWhole } = piece;
  if (box || isWhole || text.length > 300) return [piece];
  const width = (part: string): number => (piece.isMonospaced ? part.length : widthOf(part));
  const at = (index: number): number => left + ((right - left) * width(text.slice(0, index))) / width(text);
  // A space between thousands, or beside a currency sign, does not split the number.
  return [
    ...text.matchAll(
      /\S(?:\S|(?<=(?:^|\s)\W?\d{1,3}) (?=\d{3}\b)|(?<=\d) (?=[\p{Sc}%](?!\d))|(?<=(?:^|[^\d\s]|\D\s)\p{Sc}) (?=\d))*/gu,
    ),
  ].map(({ 0: word, index }) => ({ ...piece, text: word, left: at(index), right: at(index + word.length) }));
}

/**
 * In a wide column, a left-aligned header does not overlap right-aligned numbers, and so gets a column of its own. This
 * merges the two.
 */
function withHeadersJoined(columns: Column[], rows: Cell[][]): Column[] {
  const textCellCounts = rows.map((cells) =>
    cells.some(({ text }) => isAmount(text) && /[.,]\d/.test(text)) ? 0 : cells.length,
  );
  const headerRow = textCellCounts.indexOf(Math.max(2, ...textCellCounts));
  if (headerRow < 0) return columns;
  const below = ({ cells }: Column): Cell[] => [...cells].flatMap(([row, cell]) => (row > headerRow ? cell : []));
  const isBareHeader = (column: Column | undefined, orphan: Column): column is Column =>
    column?.cells.has(headerRow) === true &&
    below(column).every(({ text }) => !/\d/.test(text)) &&
    below(column).length < below(orphan).length &&
    [...orphan.cells.keys()].every((row) => !column.cells.has(row));
  const joined = [...columns];
  for (const orphan of columns.filter(({ cells }) => !cells.has(headerRow))) {
    const values = below(orphan);
    const areAmounts = values.filter(({ text }) => isAmount(text)).length > values.length / 2;
    // A two-line header may have no text in the main header row.
    if (areAmounts && [headerRow - 1, headerRow + 1].some((row) => !isAmount(orphan.cells.get(row)?.text ?? '0')))
      continue;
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
 * The index of each column in an earlier table, or `undefined` if this is a different table. A table that continues
 * without its headers may have nothing in one of its columns.
 */
export function columnIndexesIn(earlier: Column[], columns: Column[]): number[] | undefined {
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
