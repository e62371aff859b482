import { parse, type Options } from 'csv-parse/sync';
import { LIMITS } from '#app/contract/limits.ts';
import { unguarded } from '#app/files/csv.ts';
import { Failure } from '#app/base/failure.ts';
import { unreadable } from './content.ts';
import { answerWith, asBuffer } from './parser-child.ts';
import type { Table, TableRow } from './table.ts';
import { decode } from './text.ts';

/** The first is for a single column, in which a comma is a part of the value. */
const DELIMITERS = ['\0', ',', ';', '\t'];
/** A row costs its receiver as much as this many cells. */
const CELLS_A_ROW = 4;
const BAD_BYTES = 'a character that its encoding does not have (\ufffd)';

/** What goes back is bounded too: it is unpacked in the process that this one protects. */
const left = { cells: LIMITS.tableCells as number, chars: LIMITS.fileChars as number };

function keep(rows: TableRow[], row: TableRow): void {
  if (row.cells.every((cell) => cell.trim() === '')) return;
  left.cells -= row.cells.length + CELLS_A_ROW;
  for (const cell of row.cells) left.chars -= cell.length;
  if (left.cells < 0 || left.chars < 0)
    throw new Failure('limit_exceeded', 'has more rows, cells or text than Perch reads of a list. Split it');
  rows.push(row);
}

function rowsOf(text: string, delimiter: string): TableRow[] | Error {
  const rows: TableRow[] = [];
  const onRecord: Options['on_record'] = (record, { lines }) => {
    // ="007" is how a spreadsheet is told to keep the zeros.
    const cells = record.map((cell) => unguarded(cell.replace(/^="([^"]*)"$/, '$1')));
    const faults = cells.flatMap((cell, at): [number, string][] => (cell.includes('\ufffd') ? [[at, BAD_BYTES]] : []));
    keep(rows, { line: lines, cells, ...(faults.length > 0 && { faults: new Map(faults) }) });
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
      for (const row of sheet) keep(rows, row);
      return rows;
    });
  } catch (error) {
    if (error instanceof Failure && error.code === 'limit_exceeded') throw error;
    throw unreadable('is no workbook that can be read. Save it as xlsx with no password, or as CSV');
  }
}

answerWith(async (request: { bytes: Uint8Array; declared?: string }): Promise<Table> => {
  const bytes = asBuffer(request.bytes);
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4)))
    return { isWorkbook: true, readings: await sheetsOf(bytes) };
  const { text: whole, ...guess } = await decode(bytes, request.declared);
  const stated = /^"?sep=(.)"?\n/i.exec(whole);
  const text = stated ? whole.slice(stated[0].length - 1) : whole;
  const delimiters = stated?.[1] ? [stated[1]] : DELIMITERS.filter((each, at) => at === 0 || text.includes(each));
  return { isWorkbook: false, readings: delimiters.map((delimiter) => rowsOf(text, delimiter)), ...guess };
});
