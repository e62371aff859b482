/** A PDF's lines as text, with its tables as rows. */
import { rowLine } from '../content.ts';
import { areAligned, columnsOf, placesIn, type Column } from './columns.ts';
import { stretchesOf } from './flow.ts';
import { isAmount, type Line, type Piece } from './lines.ts';

/** In ems. Rows further apart are of one table only if their cells line up. */
const NEAR = 2.2;
/** So many lines of one cell, such as a description's, may stand between two rows. */
const MAX_WRAPPED_LINES = 8;
const REMEMBERED_TABLES = 4;

/** One for a document, since a table may go on over its pages. */
export class Layout {
  /** The latest first. */
  #tables: Column[][] = [];

  linesOf(pieces: Piece[]): string[] {
    return stretchesOf(pieces).flatMap((lines) => {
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
    const columns = columnsOf(rows);
    const hasAmounts = rows.some(({ cells }) => cells.some(({ text }) => isAmount(text)));
    for (const earlier of this.#tables) {
      const places = hasAmounts && earlier.length >= columns.length && placesIn(earlier, columns);
      if (places) return rowsOf(rows, columns, places, earlier.length);
    }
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
  for (let at = end; at < lines.length && at - end <= MAX_WRAPPED_LINES; at++) {
    const [line, above] = [lines[at] as Line, lines[at - 1] as Line];
    const isNear = line.baseline - above.baseline <= NEAR * Math.max(line.size, above.size);
    const recent = full.slice(-6);
    const aligned = line.cells.filter((cell) =>
      recent.some(({ cells }) => cells.some((each) => areAligned(cell, each))),
    );
    const [only, second] = line.cells;
    if (second) {
      const linesUp = aligned.length >= Math.max(2, line.cells.length * 0.6);
      const isUnderHeader = at === start + 1 && first.cells.length >= Math.max(3, line.cells.length);
      if (!linesUp && !isUnderHeader && !(isNear && (at === end || aligned.length > 0))) break;
      full.push(line);
      end = at + 1;
    } else if (only) {
      const crosses = ({ cells }: Line): boolean =>
        cells.filter(({ left, right }) => left < only.right && right > only.left).length > 1;
      const isInside = only.left > Math.min(...recent.map(({ cells }) => cells[0]?.right ?? 0));
      if (recent.some(crosses) && !isInside) break;
      // A last row's wrapped words, or a total that stands alone.
      if (at === end && isInside && (isNear || (isAmount(only.text) && aligned.length > 0))) end++;
    }
  }
  return lines.slice(start, end);
}
