/** What all the file readers share: their result, their failures, and how they write text and table rows. */
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';

export interface FileText {
  text: string;
  /** Notes on what the text leaves out. */
  gaps: string[];
  /** The pages of a PDF that have not been read yet, for lack of time. */
  rest?: { firstPage: number; pages: number };
}

/** Failure messages in this folder have no subject: the caller puts the file's name in front. */
export function unreadable(why: string): Failure {
  return new Failure('file_unreadable', why);
}

export function damaged(detail: string): Failure {
  return unreadable(`is damaged or incomplete (${detail}). Download it again.`);
}

export const LOCKED = unreadable('is protected by a password. Ask the user for a copy that has none.');

/**
 * Like other PDF readers, this tolerates some bytes before the header, such as a warning printed by a server's script.
 */
export function isPdf(bytes: Buffer): boolean {
  const head = bytes.toString('latin1', 0, 1024);
  return /^\W*%PDF-/.test(head) || (/^(?!PK)[^]*%PDF-\d/.test(head) && bytes.subarray(-1024).includes('%%EOF'));
}

/** Marks a superscript or subscript, as in `10^3`. Unmarked, it would run into the number before it. */
export function markScript(mark: '^' | '_', text: string): string {
  const [, before = '', words = '', after = ''] = /^(\s*)([^]*\S)?(\s*)$/.exec(text) ?? [];
  if (!/[\p{L}\p{N}]/u.test(words)) return text;
  return `${before}${mark}${/^[-+−]?[\p{L}\p{N}]+$/u.test(words) ? words : `(${words})`}${after}`;
}

/**
 * A table row on one line. Numbers on separate lines of a cell get a `;` between them, so that they do not read as one.
 */
export function rowLine(cells: string[]): string {
  const oneLine = (cell: string): string =>
    cell.replace(/(?<=\d)\s*[\r\n]\s*(?=\d)/g, '; ').replace(/\s*[\r\n]\s*/g, ' ');
  return `| ${cells.map((cell) => cell && oneLine(cell).replaceAll('|', '\\|')).join(' | ')} |`;
}

/**
 * Collects lines of text, and throws at the size limit: a small workbook can repeat one long string in a million cells.
 */
export class Lines {
  readonly #lines: string[] = [];
  #chars = 0;

  add(line: string): void {
    this.#countChars(line.length + 1);
    this.#lines.push(line);
  }

  /** Adds a table row, in the same form as `web_read` gives a page's rows. */
  addRow(cells: string[], remark = ''): void {
    this.#countChars(cells.reduce((sum, cell) => sum + cell.length + 3, 2));
    this.#lines.push(rowLine(cells) + remark);
  }

  toString(): string {
    return this.#lines.join('\n');
  }

  #countChars(chars: number): void {
    if ((this.#chars += chars) <= LIMITS.fileChars) return;
    throw new Failure('limit_exceeded', `has over ${LIMITS.fileChars} characters of text. Export a smaller part.`);
  }
}
