/** The rows of a CSV file or a workbook, for use as a list. */
import { parse, type Info } from 'csv-parse/sync';
import { unguarded } from '../core/csv.ts';

const DELIMITERS = [',', ';', '\t'];

/** `fault` is why the row cannot be used, and `faults` the same for single cells. */
export type TableRow = { line: number; cells: string[]; fault?: string; faults?: Map<number, string> };

export interface Table {
  isWorkbook: boolean;
  /** A workbook's sheets, or the ways in which a text can be split. The caller knows the headers, so it chooses. */
  readings: (TableRow[] | Error)[];
  /** The encoding that was used, if nothing in the file states it. */
  guessedEncoding?: string;
}

function decoded(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  try {
    return new TextDecoder(marked ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Excel's "Macintosh" CSV is the one kind that ends its lines with a bare carriage return.
    return new TextDecoder(/\r(?!\n)/.test(bytes.toString('latin1')) ? 'macintosh' : 'windows-1252').decode(bytes);
  }
}

/** The text as it reads with each delimiter that it may have. The headers then tell which is right. */
function readingsOf(bytes: Buffer): (TableRow[] | Error)[] {
  const whole = decoded(bytes).replace(/\r\n?/g, '\n');
  const stated = /^"?sep=(.)"?\n/i.exec(whole);
  const text = stated ? whole.slice(stated[0].length - 1) : whole;
  // In a single column, a comma is a part of the value.
  return (stated?.[1] ? [stated[1]] : ['\0', ...DELIMITERS]).map((delimiter) => {
    try {
      const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true };
      const records = parse(text, options) as unknown as { record: string[]; info: Info }[];
      // ="007" is how a spreadsheet is told to keep the zeros.
      return records.map(({ record, info }) => ({
        line: info.lines,
        cells: record.map((cell) => unguarded(cell.replace(/^="([^"]*)"$/, '$1'))),
      }));
    } catch (error) {
      return error as Error;
    }
  });
}

/** A failure's message goes on from the file's name, as in "is no workbook that can be read". */
export async function readTable(bytes: Buffer, _encoding?: string): Promise<Table> {
  if (!/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4)))
    return { isWorkbook: false, readings: readingsOf(bytes) };
  try {
    return { isWorkbook: true, readings: (await import('./workbook.ts')).sheetRows(bytes) };
  } catch {
    throw new Error('is no workbook that can be read. Save it as xlsx with no password, or as CSV');
  }
}
