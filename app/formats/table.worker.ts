/** The entry point of the process that turns a CSV file or a workbook into rows. */
import { parse, type Options } from 'csv-parse/sync';
import { LIMITS } from '#app/contract/limits.ts';
import { withoutFormulaGuard } from '#app/files/csv.ts';
import { Failure } from '#app/base/failure.ts';
import { unreadable } from './content.ts';
import { serveRequests, asBuffer } from './parser-child.ts';
import type { Table, TableRow } from './table.ts';
import { decode } from './text.ts';

/** NUL stands for no delimiter: a single column, in which a comma is part of the value. */
const DELIMITERS = ['\0', ',', ';', '\t'];
/** Each row takes as much memory in the parent process as this many cells. */
const ROW_COST_IN_CELLS = 4;
const BAD_BYTES = 'a character that its encoding does not have (\ufffd)';

/** The reply is limited too, since it is deserialised in the parent process. */
const budget = { cells: LIMITS.tableCells as number, chars: LIMITS.fileChars as number };

function addRow(rows: TableRow[], row: TableRow): void {
  if (row.cells.every((cell) => cell.trim() === '')) return;
  budget.cells -= row.cells.length + ROW_COST_IN_CELLS;
  for (const cell of row.cells) budget.chars -= cell.length;
  if (budget.cells < 0 || budget.chars < 0)
    throw new Failure('limit_exceeded', 'has more rows, cells or text than Perch reads of a list. Split it');
  rows.push(row);
}

function rowsOf(text: string, delimiter: string): TableRow[] | Error {
  const rows: TableRow[] = [];
  const onRecord: Options['on_record'] = (record, { lines }) => {
    // ="007" is the usual way to make a spreadsheet keep leading zeros.
    const cells = record.map((cell) => withoutFormulaGuard(cell.replace(/^="([^"]*)"$/, '$1')));
    const faults = cells.flatMap((cell, at): [number, string][] => (cell.includes('\ufffd') ? [[at, BAD_BYTES]] : []));
    addRow(rows, { line: lines, cells, ...(faults.length > 0 && { faults: new Map(faults) }) });
    return null;
  };
  try {
    parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record: onRecord,
    });
    return rows;
  } catch (error) {
    if (error instanceof Failure) throw error;
    return new Error((error as Error).message);
  }
}

async function sheetsOf(bytes: Buffer): Promise<TableRow[][]> {
  try {
    return (await import('./workbook-rows.ts')).sheetRows(bytes).map((sheet) => {
      const rows: TableRow[] = [];
      for (const row of sheet) addRow(rows, row);
      return rows;
    });
  } catch (error) {
    if (error instanceof Failure && error.code === 'limit_exceeded') throw error;
    throw unreadable('is no workbook that can be read. Save it as xlsx with no password, or as CSV');
  }
}

serveRequests(async (request: { bytes: Uint8Array; declared?: string }): Promise<Table> => {
  const bytes = asBuffer(request.bytes);
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4)))
    return { isWorkbook: true, readings: await sheetsOf(bytes) };
  const { text: whole, ...guess } = await decode(bytes, request.declared);
  const stated = /^"?sep=(.)"?\n/i.exec(whole);
  const text = stated ? whole.slice(stated[0].length - 1) : whole;
  const delimiters = stated?.[1] ? [stated[1]] : DELIMITERS.filter((each, at) => at === 0 || text.includes(each));
  return { isWorkbook: false, readings: delimiters.map((delimiter) => rowsOf(text, delimiter)), ...guess };
});
