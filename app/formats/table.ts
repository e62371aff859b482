/** The rows of a CSV file or a workbook, for use as a list. */
import { messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { parseApart } from './parser-process.ts';

/** `fault` is why the row cannot be used, and `faults` the same for single cells. */
export type TableRow = { line: number; cells: string[]; fault?: string; faults?: Map<number, string> };

export interface Table {
  isWorkbook: boolean;
  /** A workbook's sheets, or the ways in which a text can be split. The caller knows the headers, so it chooses. */
  readings: (TableRow[] | Error)[];
  /** The encoding that was used, if the text is neither marked, declared nor valid UTF-8. */
  guessedEncoding?: string;
}

/**
 * `encoding` is a name as people type it. Empty rows are left out.
 * A failure's message goes on from the file's name, as in "is no workbook that can be read", and has no full stop.
 */
export async function readTable(bytes: Buffer, encoding?: string): Promise<Table> {
  const declared = encoding === undefined ? undefined : (await import('./text.ts')).encodingNamed(encoding);
  if (encoding !== undefined && !declared)
    throw new Error(
      `cannot be read as ${quote(encoding)}, which is no encoding that Perch knows. Give one such as utf-8, windows-1252 or shift_jis`,
    );
  return parseApart<Table>('table', { bytes, declared }).catch((error: unknown) => {
    throw new Error(messageOf(error).replace(/\.$/, ''));
  });
}
