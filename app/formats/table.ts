/** The rows of a CSV file or a workbook, for use as a list. */
import { messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { parseInChildProcess } from './parser-process.ts';

/** `fault` says why the whole row cannot be used. `faults` says the same of single cells, by column index. */
export type TableRow = { line: number; cells: string[]; fault?: string; faults?: Map<number, string> };

export interface Table {
  isWorkbook: boolean;
  /** One per sheet of a workbook, or per possible delimiter of a text. The caller picks one by its headers. */
  readings: (TableRow[] | Error)[];
  /** Set if the encoding had to be guessed: there was no byte order mark or declaration, and the text is not UTF-8. */
  guessedEncoding?: string;
}

/**
 * `encoding` is a name as a person might type it. Empty rows are left out. Failure messages have no subject and no full
 * stop, as in "is no workbook that can be read".
 */
export async function readTable(bytes: Buffer, encoding?: string): Promise<Table> {
  const declared = encoding === undefined ? undefined : (await import('./text.ts')).encodingNamed(encoding);
  if (encoding !== undefined && !declared)
    throw new Error(
      `cannot be read as ${quote(encoding)}, which is no encoding that Perch knows. Give one such as utf-8, windows-1252 or shift_jis`,
    );
  return parseInChildProcess<Table>('table', { bytes, declared }).catch((error: unknown) => {
    throw new Error(messageOf(error).replace(/\.$/, ''));
  });
}
