/** A workbook as text. */
import { CFB, utils } from '@e965/xlsx';
import { count } from '#app/base/text.ts';
import { Lines, LOCKED, unreadable, type FileText } from './content.ts';
import { plainNumber, Workbook, type Cell, type Sheet } from './workbook-cells.ts';

const NOTES = {
  noResult: 'Some formulas were saved without a result, or with 0 in its place, and are shown as written.',
  stale: 'The workbook is set to be calculated later, so the results of its formulas may be out of date.',
  hidden: 'Hidden or filtered rows and columns are read too, and marked. A total may leave them out.',
  drawings: 'Charts, pictures and text boxes are not shown.',
};

export function compoundFileText(bytes: Buffer): FileText {
  const { FullPaths } = (CFB as { read(bytes: Buffer, options: object): { FullPaths: string[] } }).read(bytes, {
    type: 'buffer',
  });
  if (FullPaths.some((path) => path.endsWith('/EncryptedPackage'))) throw LOCKED;
  if (FullPaths.some((path) => /^[^/]*\/(Workbook|Book)$/i.test(path))) return workbookText(bytes);
  throw unreadable('is in an old Office format that Perch cannot read. Export it as docx or PDF.');
}

export function workbookText(bytes: Buffer): FileText {
  return new Writer(new Workbook(bytes)).write();
}

class Writer {
  readonly #book: Workbook;
  readonly #lines = new Lines();
  readonly #gaps = new Set<string>();
  /** For each way in which a number format can hide a cell's real value, the first such cell. */
  readonly #examples = new Map<string, string>();

  constructor(book: Workbook) {
    this.#book = book;
  }

  write(): FileText {
    if (this.#book.mayBeStale) this.#gaps.add(NOTES.stale);
    this.#book.sheets.forEach((sheet, index) => {
      this.#lines.add(`${index > 0 ? '\n' : ''}## ${sheet.name}${sheet.isHidden ? ' (hidden)' : ''}`);
      this.#table(sheet);
    });
    const formats = [...this.#examples].map(([kind, example]) => `${kind} (${example})`);
    if (formats.length > 0) this.#gaps.add(`Some numbers are ${formats.join('; some are ')}.`);
    if (this.#book.hasDrawings) this.#gaps.add(NOTES.drawings);
    return { text: String(this.#lines), gaps: [...this.#gaps] };
  }

  #table({ rows: data, hidesRow, hidesColumn }: Sheet): void {
    const rows: { index: number; cells: [column: number, text: string][] }[] = [];
    const seenColumns = new Set<number>();
    let width = 0;
    data.forEach((row, index) => {
      const cells: [number, string][] = [];
      row.forEach((cell, column) => {
        const text = this.#cellText(cell, index, column);
        if (text === '') return;
        const marksColumn = hidesColumn(column) && !seenColumns.has(column);
        if (marksColumn) seenColumns.add(column);
        if (marksColumn || hidesRow(index)) this.#gaps.add(NOTES.hidden);
        cells.push([column, marksColumn ? `${text} (hidden column)` : text]);
        width = Math.max(width, column + 1);
      });
      if (cells.length > 0) rows.push({ index, cells });
    });
    if (rows.length === 0) this.#lines.add('(empty)');
    let next = 0;
    for (const { index, cells } of rows) {
      const texts = Array<string>(width).fill('');
      if (index === next + 1) this.#lines.addRow(texts);
      else if (index > next) this.#lines.add(`(${count(index - next, 'empty row')})`);
      for (const [column, text] of cells) texts[column] = text;
      this.#lines.addRow(texts, hidesRow(index) ? ' (hidden row)' : '');
      next = index + 1;
    }
  }

  #cellText(cell: Cell, row: number, column: number): string {
    if (this.#book.lacksResult(cell)) {
      this.#gaps.add(NOTES.noResult);
      return `=${cell.f}`;
    }
    const value = this.#book.valueOf(cell);
    const distortion = distortionOf(cell, value);
    if (distortion && !this.#examples.has(distortion))
      this.#examples.set(
        distortion,
        `${utils.encode_cell({ r: row, c: column })} holds ${plainNumber(Number(cell.v))}`,
      );
    const text = cell.isStruck && value ? `~~${value}~~` : value;
    if (!cell.c) return text;
    const comment = cell.c.map(({ t }) => t).join(' ');
    return `${text} [comment: ${comment.trim()}]`.trimStart();
  }
}

/** How the cell's number format hides its real value, if it does. */
function distortionOf({ v: value, z: pattern }: Cell, shown: string): string | undefined {
  if (typeof value !== 'number' || value === 0 || pattern === 'General') return undefined;
  if (pattern === undefined) return "in a region's own format, and may be dates";
  if (shown === '') return 'hidden by their format';
  const isScaled = /[0#?],+(?![,0#?])/.test(String(pattern).replace(/"[^"]*"/g, ''));
  return isScaled ? 'shown in thousands or millions' : undefined;
}
