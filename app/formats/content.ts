import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';

export interface FileText {
  text: string;
  /** What the text leaves out. */
  gaps: string[];
  /** The pages of a PDF that there was no time for. */
  rest?: { firstPage: number; pages: number };
}

/** A message from this folder goes on from the file's name. */
export function unreadable(why: string): Failure {
  return new Failure('file_unreadable', why);
}

export function damaged(detail: string): Failure {
  return unreadable(`is damaged or incomplete (${detail}). Download it again.`);
}

export const LOCKED = unreadable('is protected by a password. Ask the user for a copy that has none.');

/** Readers allow a little before the header, such as the warning that a server's script printed first. */
export function isPdf(bytes: Buffer): boolean {
  const head = bytes.toString('latin1', 0, 1024);
  return /^\W*%PDF-/.test(head) || (/^(?!PK)[^]*%PDF-\d/.test(head) && bytes.subarray(-1024).includes('%%EOF'));
}

/** Run together with what it follows, a raised or lowered number would be another number. */
export function scripted(mark: '^' | '_', text: string): string {
  const [, before = '', words = '', after = ''] = /^(\s*)([^]*\S)?(\s*)$/.exec(text) ?? [];
  if (!/[\p{L}\p{N}]/u.test(words)) return text;
  return `${before}${mark}${/^[-+−]?[\p{L}\p{N}]+$/u.test(words) ? words : `(${words})`}${after}`;
}

/** Two numbers on a cell's lines must not read as one with a space in it. */
export function rowLine(cells: string[]): string {
  const oneLine = (cell: string): string =>
    cell.replace(/(?<=\d)\s*[\r\n]\s*(?=\d)/g, '; ').replace(/\s*[\r\n]\s*/g, ' ');
  return `| ${cells.map((cell) => cell && oneLine(cell).replaceAll('|', '\\|')).join(' | ')} |`;
}

/** Collects a text, and stops at the limit: a small workbook can use one long string in a million cells. */
export class Lines {
  readonly #lines: string[] = [];
  #chars = 0;

  add(line: string): void {
    this.#spend(line.length + 1);
    this.#lines.push(line);
  }

  /** A table's row is one line, as it is in a page's reading. */
  addRow(cells: string[], remark = ''): void {
    this.#spend(cells.reduce((sum, cell) => sum + cell.length + 3, 2));
    this.#lines.push(rowLine(cells) + remark);
  }

  toString(): string {
    return this.#lines.join('\n');
  }

  #spend(chars: number): void {
    if ((this.#chars += chars) <= LIMITS.fileChars) return;
    throw new Failure('limit_exceeded', `has over ${LIMITS.fileChars} characters of text. Export a smaller part.`);
  }
}
