/** In a row whose cells are centred on each other, a cell of one line stands halfway between two lines of its neighbour. */
import { isAmount, type Cell, type Line, type Piece } from './lines.ts';

/** In ems. Lines that are closer than this cannot be one above the other. */
const OVERLAPPING = 0.8;

/** Makes one line of each such row. */
export function withRowsUnwrapped(lines: Line[]): Line[] {
  const rows: Line[] = [];
  lines.forEach((line, at) => {
    const overlaps = line.baseline - (lines[at - 1]?.baseline ?? -Infinity) < OVERLAPPING * line.size;
    const cells = overlaps && joined(rows.at(-1)?.cells ?? [], line.cells);
    if (cells) rows[rows.length - 1] = { ...line, cells, top: rows.at(-1)?.top ?? rows.at(-1)?.baseline };
    else rows.push(line);
  });
  return rows;
}

/** Nothing if more than one cell's words would go on, or an amount would: that is the next row of something. */
function joined(row: Cell[], cells: Cell[]): Cell[] | undefined {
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
