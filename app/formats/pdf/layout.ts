/** A PDF's lines as text, with its tables as rows. */
import { rowLine } from '../content.ts';
import { areAligned, columnsOf, placesIn, type Column } from './columns.ts';
import { stretchesOf } from './flow.ts';
import { isAmount, type Line, type Piece } from './lines.ts';
import { withRowsUnwrapped } from './wrapped-rows.ts';

/** In ems. Rows further apart are of one table only if their cells line up: most of them, or all. */
const NEAR = 2.2;
const FAR = 4;
/** So many lines of one cell, such as a description's, may stand between two rows. */
const MAX_WRAPPED_LINES = 8;
const REMEMBERED_TABLES = 4;

/** One for a document, since a table may go on over its pages. */
export class Layout {
  /** The latest first. */
  #tables: Column[][] = [];

  linesOf(pieces: Piece[]): string[] {
    return stretchesOf(pieces)
      .map(withRowsUnwrapped)
      .flatMap((lines) => {
        const texts: string[] = [];
        for (let at = 0; at < lines.length;) {
          const rows = tableFrom(lines, at);
          texts.push(...this.#written(rows));
          at += rows.length;
        }
        return texts;
      });
  }

  #written(rows: Line[]): string[] {
    const plain = rows.map(({ cells }) => cells.map(({ text }) => text).join('  '));
    if (rows.every(({ cells }) => cells.length < 2)) return plain;
    const hasAmounts = rows.some(({ cells }) => cells.some(({ text }) => isAmount(text)));
    for (const earlier of hasAmounts ? this.#tables : []) {
      const guided = columnsOf(rows, earlier);
      const places = placesIn(earlier, guided);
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
  const full = [first];
  let end = start + 1;
  /** The widest step, in ems, from one line to the next since the last row. */
  let leap = 0;
  for (let at = end; at < lines.length && at - end <= MAX_WRAPPED_LINES; at++) {
    const [line, above] = [lines[at] as Line, lines[at - 1] as Line];
    leap = Math.max(leap, ((line.top ?? line.baseline) - above.baseline) / Math.min(line.size, above.size));
    const recent = full.slice(-6);
    const aligned = line.cells.filter((cell) =>
      recent.some(({ cells }) => cells.some((each) => areAligned(cell, each))),
    );
    const [only, second] = line.cells;
    if (second) {
      const linesUp = aligned.length >= Math.max(2, line.cells.length * (leap > FAR ? 1 : 0.6));
      const isUnderHeader = full.length === 1 && first.cells.length >= Math.max(3, line.cells.length - 1);
      const isNext = leap <= NEAR && (at === end || aligned.length > 0);
      const isHeading = leap > NEAR && line.size > Math.max(...recent.map(({ size }) => size)) * 1.1;
      if (isHeading) break;
      if (!linesUp && !isNext && !(isUnderHeader && leap <= FAR && at <= start + 2)) break;
      full.push(line);
      [end, leap] = [at + 1, 0];
    } else if (only) {
      const crosses = ({ cells }: Line): boolean =>
        cells.filter(({ left, right }) => left < only.right && right > only.left).length > 1;
      const isInside = only.left > Math.min(...recent.map(({ cells }) => cells[0]?.right ?? 0));
      if (recent.some(crosses) && !isInside) break;
      // A last row's wrapped words, or a total that stands alone.
      const isTotal = isAmount(only.text) && aligned.length > 0 && leap <= FAR;
      if (at === end && isInside && (leap <= NEAR || isTotal)) [end, leap] = [at + 1, 0];
    }
  }
  return lines.slice(start, end);
}
