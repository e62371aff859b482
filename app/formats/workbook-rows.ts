/** A workbook's rows as values to type into forms: without thousands separators, currency signs or colours. */
import { isDateFormat } from 'numfmt';
import type { TableRow } from './table.ts';
import { Workbook, type Cell, type Sheet } from './workbook-cells.ts';

/** The rows of each visible sheet. */
export function sheetRows(bytes: Buffer): Iterable<TableRow>[] {
  const book = new Workbook(bytes);
  return book.sheets.filter(({ isHidden }) => !isHidden).map((sheet) => rowsOf(book, sheet));
}

function* rowsOf(book: Workbook, { rows, hidesRow }: Sheet): Generator<TableRow> {
  for (const [index, row] of Object.entries(rows)) {
    const faults = new Map<number, string>();
    const cells = Array.from(row, (cell: Cell | undefined, column) => {
      if (!cell) return '';
      const fault = faultOf(book, cell);
      if (fault) faults.set(column, fault);
      return book.lacksResult(cell)
        ? `=${cell.f}`
        : book.valueOf({ ...cell, z: plainFormat(String(cell.z ?? 'General')) });
    });
    while (cells.at(-1) === '') cells.pop();
    yield {
      line: Number(index) + 1,
      cells,
      ...(faults.size > 0 && { faults }),
      ...(hidesRow(Number(index)) && {
        fault: 'a hidden or filtered row, which may not be meant. Show it or delete it. It is',
      }),
    };
  }
}

function faultOf(book: Workbook, cell: Cell): string | undefined {
  if (cell.t === 'e' || book.lacksResult(cell)) return 'a formula with no result';
  return cell.isStruck && cell.t !== 'z'
    ? 'a struck-out value, which may not be meant. Mend it or delete it. It is'
    : undefined;
}

/** Simplifies a number format, but keeps a percentage: 0.19 is not what a sheet that shows 19% means. */
function plainFormat(pattern: string): string {
  if (!/[,;[$€£¥"]/.test(pattern) || isDateFormat(pattern)) return pattern;
  const percentage = /0(\.[0#]+)?(?=\\? ?%)/.exec(pattern.replace(/"[^"]*"/g, ''));
  return percentage ? `${percentage[0]}%` : 'General';
}
