import { CFB, read, type CellObject, type WorkBook } from '@e965/xlsx';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '../core/failure.ts';
import { count } from '../core/text.ts';
import { Lines, LOCKED, unreadable, type FileText } from './content.ts';

const NO_RESULT = 'Some formulas were saved without a result, and are shown as written.';

const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};
/** Excel shows this one as the person's region has it, which the file does not say. */
const SHORT_DATE = /^m\/d\/yy(?= h:mm$|$)/;
const DAYS_FROM_1900_TO_1904 = 1462;

function parse(bytes: Buffer, cellStyles = false): WorkBook {
  try {
    // The library's own formatting fails on common patterns, such as dd.mm.yyyy.
    return read(bytes, { dense: true, cellText: false, cellNF: true, cellHTML: false, sheetStubs: true, cellStyles });
  } catch (error) {
    throw /password|encrypt/i.test(messageOf(error)) ? LOCKED : error;
  }
}

function valueOf({ t: type, v: value, z = 'General' }: CellObject, from1904: boolean): string {
  if (type === 'e') return ERRORS[Number(value)] ?? '#ERROR';
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value !== 'number') return String(value ?? '');
  // Excel keeps 15 digits, and shows as many as its column has room for.
  const plain = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (z === 'General') return plain;
  const pattern = String(z).replace(SHORT_DATE, 'yyyy-mm-dd');
  const shift = from1904 && isDateFormat(pattern) && !/\[[hms]+]/i.test(pattern) ? DAYS_FROM_1900_TO_1904 : 0;
  return format(pattern, value + shift, { throws: false, invalid: plain, nbsp: false }).trim();
}

export function compoundFileText(bytes: Buffer): FileText {
  const { FullPaths } = (CFB as { read(bytes: Buffer, options: object): { FullPaths: string[] } }).read(bytes, {
    type: 'buffer',
  });
  if (FullPaths.some((path) => path.endsWith('/EncryptedPackage'))) throw LOCKED;
  if (FullPaths.some((path) => /^[^/]*\/(Workbook|Book)$/i.test(path))) return workbookText(bytes);
  throw unreadable('is in an old Office format that Perch cannot read. Export it as docx or PDF.');
}

export function workbookText(bytes: Buffer): FileText {
  const book = parse(bytes);
  const lines = new Lines();
  const gaps = new Set<string>();
  const shown = (cell: CellObject | undefined): string => {
    if (cell?.f && (cell.t === 'z' || cell.v === undefined)) {
      gaps.add(NO_RESULT);
      return `=${cell.f}`;
    }
    return cell && cell.t !== 'z' ? valueOf(cell, book.Workbook?.WBProps?.date1904 === true) : '';
  };
  book.SheetNames.forEach((name, index) => {
    const sheet = book.Sheets[name];
    // The library passes over a sheet that it cannot parse.
    if (!sheet) throw new Error('a sheet cannot be parsed');
    lines.add(`${index > 0 ? '\n' : ''}## ${name}${book.Workbook?.Sheets?.[index]?.Hidden ? ' (hidden)' : ''}`);
    addTable(lines, sheet['!data'] ?? [], shown);
  });
  return { text: String(lines), gaps: [...gaps] };
}

/** The rows of each sheet that shows, as values to enter: without the separators, signs of money and colours of a format. */
export function sheetRows(
  bytes: Buffer,
): { line: number; cells: string[]; fault?: string; faults: Map<number, string> }[][] {
  const book = parse(bytes, true);
  const from1904 = book.Workbook?.WBProps?.date1904 === true;
  return book.SheetNames.filter((_, index) => !book.Workbook?.Sheets?.[index]?.Hidden).map((name) => {
    const { '!data': data = [], '!rows': looks = [] } = book.Sheets[name] ?? {};
    return Object.entries(data).map(([index, row]) => {
      const faults = new Map<number, string>();
      const cells = Array.from(row as (CellObject | undefined)[], (cell, column) => {
        if (cell?.t === 'e' || (cell?.f && cell.v === undefined)) faults.set(column, 'a formula with no result');
        if (!cell || cell.t === 'z') return '';
        const isDecorated = /[,;[$€£¥"]/.test(String(cell.z)) && !isDateFormat(String(cell.z));
        return valueOf(isDecorated ? { ...cell, z: 'General' } : cell, from1904);
      });
      const isHidden = looks[Number(index)]?.hidden;
      return {
        line: Number(index) + 1,
        cells,
        faults,
        ...(isHidden && { fault: 'a hidden or filtered row, which may not be meant. Show it or delete it. It is' }),
      };
    });
  });
}

/** The arrays have holes, which `Object.entries` passes over: one cell may stand a million rows down. */
function addTable(lines: Lines, data: CellObject[][], shown: (cell: CellObject) => string): void {
  const rows: { index: number; cells: [column: number, text: string][] }[] = [];
  let width = 0;
  for (const [index, row] of Object.entries(data)) {
    const all = Object.entries(row).map(([column, cell]): [number, string] => [Number(column), shown(cell)]);
    const cells = all.filter(([, text]) => text !== '');
    if (cells.length > 0) rows.push({ index: Number(index), cells });
    width = Math.max(width, (cells.at(-1)?.[0] ?? -1) + 1);
  }
  if (rows.length === 0) lines.add('(empty)');
  let next = 0;
  for (const { index, cells } of rows) {
    const texts = Array<string>(width).fill('');
    if (index === next + 1) lines.addRow(texts);
    else if (index > next) lines.add(`(${count(index - next, 'empty row')})`);
    for (const [column, text] of cells) texts[column] = text;
    lines.addRow(texts);
    next = index + 1;
  }
}
