/** A PDF's lines as text, with its tables as rows. */
import { rowLine } from '../content.ts';
import { areAligned, columnsOf, columnIndexesIn, type Column } from './columns.ts';
import { blocksOf } from './flow.ts';
import { isAmount, type Line, type Piece } from './lines.ts';
import { withRowsUnwrapped } from './wrapped-rows.ts';

/**
 * Line spacing, in ems. Rows further apart than NEAR are one table only if most cells line up; beyond FAR, all must.
 */
const NEAR = 2.2;
const FAR = 4;
/** How many single-cell lines, such as a wrapped description, may come between two rows. */
const MAX_WRAPPED_LINES = 8;
const REMEMBERED_TABLES = 4;

/** Use one instance per document, since a table may continue across pages. */
export class Layout {
  /** The columns of recent tables, newest first. */
  #tables: Column[][] = [];

  linesOf(pieces: Piece[]): string[] {
    return blocksOf(pieces)
      .map(withRowsUnwrapped)
      .flatMap((lines) => {
        const texts: string[] = [];
        for (let at = 0; at < lines.length;) {
          const rows = tableFrom(lines, at);
          texts.push(...this.#format(rows));
          at += rows.length;
        }
        return texts;
      });
  }

  #format(rows: Line[]): string[] {
    const plain = rows.map(({ cells }) => cells.map(({ text }) => text).join('  '));
    if (rows.every(({ cells }) => cells.length < 2)) return plain;
    const hasAmounts = rows.some(({ cells }) => cells.some(({ text }) => isAmount(text)));
    for (const earlier of hasAmounts ? this.#tables : []) {
      const guided = columnsOf(rows, earlier);
      const places = columnIndexesIn(earlier, guided);
      if (places) return rowsOf(rows, guided, places, earlier.length);
    }
    const columns = columnsOf(rows);
    const isTable = columns.filter(({ cells }) => cells.size > 1).length > 1;
    if (!isTable) return plain;
    this.#tables = [columns, ...this.#tables].slice(0, REMEMBERED_TABLES);
    return rowsOf(rows, columns, [...columns.keys()], columns.length);
  }
}

function rowsOf(rows: Line[], columns: Column[], places: number[], width: number): string[] {
  return rows.map((_, row) => {
    const texts = Array<string>(width).fill('');
    columns.forEach(({ cells }, at) => (texts[places[at] ?? at] = cells.get(row)?.text ?? ''));
    return rowLine(texts);
  });
}

/** The rows of the table that starts at this line, or that line alone. */
function tableFrom(lines: Line[], start: number): Line[] {
  const first = lines[start] as Line;
  if (first.cells.length < 2) return [first];
  const fullRows = [first];
  let end = start + 1;
  /** The largest line spacing since the last row, in ems. */
  let maxSpacing = 0;
  for (let at = end; at < lines.length && at - end <= MAX_WRAPPED_LINES; at++) {
    const [line, above] = [lines[at] as Line, lines[at - 1] as Line];
    maxSpacing = Math.max(maxSpacing, ((line.top ?? line.baseline) - above.baseline) / Math.min(line.size, above.size));
    const recent = fullRows.slice(-6);
    const aligned = line.cells.filter((cell) =>
      recent.some(({ cells }) => cells.some((each) => areAligned(cell, each))),
    );
    const [only, second] = line.cells;
    if (second) {
      const linesUp = aligned.length >= Math.max(2, line.cells.length * (maxSpacing > FAR ? 1 : 0.6));
      const isUnderHeader = fullRows.length === 1 && first.cells.length >= Math.max(3, line.cells.length - 1);
      const isNext = maxSpacing <= NEAR && (at === end || aligned.length > 0);
      const isHeading = maxSpacing > NEAR && line.size > Math.max(...recent.map(({ size }) => size)) * 1.1;
      if (isHeading) break;
      if (!linesUp && !isNext && !(isUnderHeader && maxSpacing <= FAR && at <= start + 2)) break;
      fullRows.push(line);
      [end, maxSpacing] = [at + 1, 0];
    } else if (only) {
      const crosses = ({ cells }: Line): boolean =>
        cells.filter(({ left, right }) => left < only.right && right > only.left).length > 1;
      const isInside = only.left > Math.min(...recent.map(({ cells }) => cells[0]?.right ?? 0));
      if (recent.some(crosses) && !isInside) break;
      // Include the last row's wrapped text, or a total on its own line.
      const isTotal = isAmount(only.text) && aligned.length > 0 && maxSpacing <= FAR;
      if (at === end && isInside && (maxSpacing <= NEAR || isTotal)) [end, maxSpacing] = [at + 1, 0];
    }
  }
  return lines.slice(start, end);
}
