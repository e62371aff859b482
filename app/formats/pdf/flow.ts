/** Finds the reading order: newspaper-style columns are read one after the other, and a table is read across. */
import { isAmount, linesOf, type Cell, type Line, type Piece } from './lines.ts';

const MIN_LINES = 4;
/** The tolerance for alignment, in points. */
const ALIGNED = 2;

/** The page's lines, in blocks that are each read from top to bottom. */
export function blocksOf(pieces: Piece[]): Line[][] {
  return split(linesOf(pieces));
}

function split(lines: Line[]): Line[][] {
  for (const edge of columnEdges(lines))
    for (const [from, to] of uncrossed(lines, edge)) {
      const band = lines.slice(from, to);
      const sides = [band.map((line) => side(line, edge, true)), band.map((line) => side(line, edge, false))] as const;
      if (!(areProse(...sides) || areTwoTables(...sides)) || !areDrawnInTurn(...sides)) continue;
      // The columns' baselines may differ, so each column's pieces are grouped into lines again.
      const columns = sides.flatMap((each) => blocksOf(piecesOf(each)));
      return [...split(lines.slice(0, from)), ...columns, ...split(lines.slice(to))];
    }
  return lines.length > 0 ? [lines] : [];
}

function piecesOf(lines: Cell[][]): Piece[] {
  return lines
    .flat()
    .flatMap(({ pieces }) => pieces)
    .sort((one, other) => one.order - other.order);
}

function side({ cells }: Line, edge: number, isLeft: boolean): Cell[] {
  return cells.filter(({ left }) => left < edge === isLeft);
}

function isWordy({ text, left, right, pieces }: Cell): boolean {
  return right - left > 9 * (pieces[0]?.size ?? 0) && /\p{L} \S+ \S*\p{L}|[\p{sc=Han}\p{sc=Hiragana}]{6}/u.test(text);
}

/** Possible column boundaries: positions just left of where several cells start. */
function columnEdges(lines: Line[]): number[] {
  const starts = lines.flatMap(({ cells }) => cells.map(({ left }) => left)).sort((one, other) => one - other);
  const edges: number[] = [];
  starts.forEach((start, at) => {
    const isShared = (starts[at + MIN_LINES - 1] ?? Infinity) - start < ALIGNED;
    if (isShared && start - (edges.at(-1) ?? -Infinity) > 3 * ALIGNED) edges.push(start - ALIGNED);
  });
  return edges;
}

/** The ranges of lines in which no cell crosses the edge. */
function* uncrossed(lines: Line[], edge: number): Generator<[from: number, to: number]> {
  let from = 0;
  for (let at = 0; at <= lines.length; at++) {
    if (lines[at]?.cells.every(({ left, right }) => left >= edge || right <= edge)) continue;
    if (at - from >= MIN_LINES) yield [from, at];
    from = at + 1;
  }
}

/** Both sides are mostly full lines of words. */
function areProse(left: Cell[][], right: Cell[][]): boolean {
  const isProse = (lines: Cell[][]): boolean => {
    const filled = lines.filter((cells) => cells.length > 0);
    const wordy = filled.filter((cells) => cells.every(isWordy));
    return wordy.length >= MIN_LINES && wordy.length >= filled.length * 0.3;
  };
  return isProse(left) && isProse(right) && wrapsLikeProse(left);
}

/** Whether both sides have columns, with rows that do not line up. A right side full of amounts is never split off. */
function areTwoTables(left: Cell[][], right: Cell[][]): boolean {
  const hasColumns = (lines: Cell[][]): boolean => lines.filter((cells) => cells.length > 1).length >= MIN_LINES - 1;
  if (!hasColumns(left) || !hasColumns(right)) return false;
  const baselineOf = (cells: Cell[] = []): number => cells[0]?.pieces[0]?.baseline ?? NaN;
  const level = left.filter((cells, at) => Math.abs(baselineOf(cells) - baselineOf(right[at])) < 0.3);
  const fewest = Math.min(...[left, right].map((lines) => lines.filter((cells) => cells.length > 0).length));
  const amounts = right.flat().filter(({ text }) => isAmount(text));
  return level.length < fewest * 0.4 && amounts.length < right.flat().length / 3;
}

/** Whether the PDF draws one side and then the other, rather than row by row. */
function areDrawnInTurn(left: Cell[][], right: Cell[][]): boolean {
  const onLeft = new Set(piecesOf(left));
  const drawn = piecesOf([...left, ...right]).map((piece) => onLeft.has(piece));
  return drawn.filter((isLeft, at) => at > 0 && isLeft !== drawn[at - 1]).length <= 1 + left.length / 8;
}

/** In prose, most lines end in the middle of a sentence and near the margin. A table's cells end anywhere. */
function wrapsLikeProse(lines: Cell[][]): boolean {
  const wordy = lines.flat().filter(isWordy);
  const start = Math.min(...wordy.map(({ left }) => left));
  const ends = wordy.map(({ right }) => right - start).sort((one, other) => other - one);
  const margin = ends[Math.floor(ends.length / 10)] ?? 0;
  const isCased = wordy.some(({ text }) => /\p{Lu}/u.test(text));
  return (
    ends.filter((end) => end > margin * 0.8).length >= ends.length / 3 &&
    (!isCased || wordy.filter(({ text }) => !/^[\p{Lu}\d]/u.test(text)).length >= wordy.length / 5)
  );
}
