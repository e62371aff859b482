/**
 * In a row with vertically centred cells, a one-line cell sits halfway between the two lines of a wrapped neighbour.
 */
import { isAmount, type Cell, type Line, type Piece } from './lines.ts';

/** In ems. Lines closer than this overlap, so they must belong to one row. */
const OVERLAPPING = 0.8;

/** Merges the lines of each such row into one. */
export function withRowsUnwrapped(lines: Line[]): Line[] {
  const rows: Line[] = [];
  lines.forEach((line, at) => {
    const overlaps = line.baseline - (lines[at - 1]?.baseline ?? -Infinity) < OVERLAPPING * line.size;
    const cells = overlaps && mergeCells(rows.at(-1)?.cells ?? [], line.cells);
    if (cells) rows[rows.length - 1] = { ...line, cells, top: rows.at(-1)?.top ?? rows.at(-1)?.baseline };
    else rows.push(line);
  });
  return rows;
}

/** Returns `undefined` if more than one cell would wrap, or an amount would: the line is then a new row. */
function mergeCells(row: Cell[], cells: Cell[]): Cell[] | undefined {
  const [pair, another] = cells.flatMap((below) =>
    row.filter(({ left, right }) => left < below.right && right > below.left).map((above) => [above, below] as const),
  );
  if (another || pair?.some(({ text }) => isAmount(text))) return undefined;
  const all = [...row, ...cells].filter((cell) => !pair?.includes(cell));
  if (pair) {
    const [above, below] = pair;
    const span = { left: Math.min(above.left, below.left), right: Math.max(above.right, below.right) };
    const whole = { ...span, text: `${above.text} ${below.text}` };
    all.push({ ...whole, pieces: [{ ...(above.pieces[0] as Piece), ...whole, isWhole: true }] });
  }
  return all.sort((one, other) => one.left - other.left);
}
