/** A workbook's cells: their values in their formats, and what the library does not tell of them. */
import { posix } from 'node:path';
import { read, utils, type CellObject, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '../core/failure.ts';
import { LOCKED, scripted } from './content.ts';
import { attribute, child, children, isOn, keyed, xmlOf } from './xml.ts';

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
/** Built-in formats whose pattern depends on the region: East Asian and Thai dates, and Thai percentages. */
const REGIONAL_DATES = /^(2[7-9]|3[0-6]|5[0-8]|7[1-9]|8[01])$/;
const REGIONAL_PERCENTAGES = /^6[78]$/;
const DAYS_FROM_1900_TO_1904 = 1462;

export type Cell = CellObject & { isStruck?: boolean };

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** The arrays have holes, which `forEach` passes over: one cell may stand a million rows down. */
  rows: Cell[][];
  hidesRow(this: void, index: number): boolean;
  hidesColumn(this: void, index: number): boolean;
}

/** Excel keeps 15 digits, and shows as many as its column has room for. */
export function plainNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}

export class Workbook {
  readonly sheets: Sheet[];
  /** The file asks the program that opens it to work its formulas out, so their saved results may be old. */
  readonly mayBeStale: boolean;
  readonly #book: WorkBook & { files?: Record<string, { content?: Uint8Array }> };
  readonly #isCalculated: boolean;

  constructor(bytes: Buffer) {
    try {
      // The library's own formatting fails on common patterns, such as dd.mm.yyyy. It tells what is hidden only with `cellStyles`.
      const options = { cellText: false, cellNF: true, cellHTML: true, cellStyles: true, bookFiles: true };
      this.#book = read(bytes, { dense: true, sheetStubs: true, ...options });
    } catch (error) {
      throw /password|encrypt/i.test(messageOf(error)) ? LOCKED : error;
    }
    this.sheets = this.#book.SheetNames.map((name, index) => {
      const sheet: WorkSheet | undefined = this.#book.Sheets[name];
      // The library passes over a sheet that it cannot parse.
      if (!sheet) throw new Error('a sheet cannot be parsed');
      const { '!rows': rows = [], '!cols': columns = [] } = sheet;
      return {
        name,
        isHidden: Boolean(this.#book.Workbook?.Sheets?.[index]?.Hidden),
        rows: sheet['!data'] ?? [],
        hidesRow: (at) => Boolean(rows[at]?.hidden) || rows[at]?.hpt === 0,
        hidesColumn: (at) => Boolean(columns[at]?.hidden) || columns[at]?.width === 0,
      };
    });
    this.#applyStyles();
    const settings = /<(?:\w+:)?calcPr\b[^>]*/.exec(this.#part('xl/workbook.xml'))?.[0] ?? '';
    const asksToCalculate = /fullCalcOnLoad=.(1|true)/.test(settings);
    const hasResults = this.sheets.some(({ rows }) => rows.some((row) => row.some(({ f, v }) => f && v)));
    // Only a program that calculates keeps the order in which it did.
    const isFromCalculator =
      this.#names(/^xl\/workbook\.xml$/).length === 0 ||
      this.#names(/^xl\/calcChain/).length > 0 ||
      /LibreOffice/.test(this.#book.Props?.Application ?? '');
    this.#isCalculated = !asksToCalculate && (hasResults || isFromCalculator);
    this.mayBeStale = hasResults && (asksToCalculate || /calcMode=.manual/.test(settings));
  }

  /** Some programs write a drawing for every sheet, with nothing in it. */
  get hasDrawings(): boolean {
    return this.#names(/^xl\/drawings\/[^/]*\.xml$/).some((name) => /Anchor\b/.test(this.#part(name)));
  }

  /** Exporters do not calculate: they leave a formula's result out, or put 0 in its place. */
  lacksResult({ f: formula, t: type, v: value }: Cell): boolean {
    return Boolean(formula) && (type === 'z' || value === undefined || (!this.#isCalculated && !value));
  }

  valueOf({ t: type, v: value, h: html = '', z = 'General' }: Cell): string {
    if (type === 'z') return '';
    if (type === 'e') return ERRORS[Number(value)] ?? '#ERROR';
    if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
    if (/<(sup|sub|s)>/.test(html)) return richText(html);
    if (typeof value !== 'number') return String(value ?? '');
    const plain = plainNumber(value);
    if (z === 'General') return plain;
    const own = String(z).replace(SHORT_DATE, 'yyyy-mm-dd');
    // A currency's region does not choose the separators: 1.234 in one column and 1,234 in the next would be misread.
    const pattern =
      own.includes('[$') && !isDateFormat(own)
        ? own.replace(/(\[\$[^\]-]*)-[\w-]+]/g, '$1]').replaceAll('[$]', '')
        : own;
    const formatted = (number: number): string =>
      format(pattern, number, { throws: false, invalid: plain, nbsp: false }).trim();
    const from1904 = this.#book.Workbook?.WBProps?.date1904 === true;
    if (from1904 && isDateFormat(pattern) && !/\[[hms]+]/i.test(pattern))
      return formatted(value + DAYS_FROM_1900_TO_1904);
    const text = formatted(value);
    // A format may tell a negative number by its colour alone.
    const lostSign = value < 0 && /[1-9]/.test(text) && (!/[-−–(△▲]/.test(text) || text === formatted(-value));
    return lostSign ? `-${text}` : text;
  }

  #names(pattern: RegExp): string[] {
    return Object.keys(this.#book.files ?? {}).filter((name) => pattern.test(name));
  }

  #part(name: string): string {
    return new TextDecoder().decode(Buffer.from(this.#book.files?.[name]?.content ?? []));
  }

  /** The library drops a cell's style, so where one matters it is looked up in the sheet's own markup. */
  #applyStyles(): void {
    const markup = this.#part('xl/styles.xml');
    const root = markup ? xmlOf(markup) : undefined;
    const fonts = children(child(root, 'fonts'));
    const styles = children(child(root, 'cellXfs')).map((style) => ({
      formatId: attribute(style, 'numFmtId') ?? '',
      isStruck: isOn(child(fonts[Number(attribute(style, 'fontId'))], 'strike')),
    }));
    const isRegional = (id: string): boolean => REGIONAL_DATES.test(id) || REGIONAL_PERCENTAGES.test(id);
    if (!styles.some(({ formatId, isStruck }) => isStruck || isRegional(formatId))) return;
    const links = keyed(children(xmlOf(this.#part('xl/_rels/workbook.xml.rels'))), 'Id');
    const listed = keyed(children(child(xmlOf(this.#part('xl/workbook.xml')), 'sheets')), 'name');
    for (const { name, rows } of this.sheets) {
      const target = attribute(links.get(attribute(listed.get(name), 'id')), 'Target') ?? '';
      for (const [row, column, index] of styleIndexes(this.#part(posix.resolve('/xl', target).slice(1)))) {
        const [cell, style] = [rows[row]?.[column], styles[index]];
        if (!cell || !style) continue;
        if (style.isStruck) cell.isStruck = true;
        if (REGIONAL_PERCENTAGES.test(style.formatId)) cell.z ??= '0.00%';
        if (REGIONAL_DATES.test(style.formatId)) cell.z ??= datePattern(Number(cell.v));
      }
    }
  }
}

/** The text of a cell of which a part is raised, lowered or struck out. */
function richText(html: string): string {
  return html
    .replaceAll('<br/>', '\n')
    .replace(/<\/?(b|i|span( style="[^"]*")?)>/g, '')
    .replace(/<s>(.*?)<\/s>(<\/su[pb]>)?/gs, '~~$1$2~~')
    .replace(/<(sup|sub)>([^<]*)<\/\1>/g, (_, tag, text: string) => scripted(tag === 'sup' ? '^' : '_', text));
}

function datePattern(days: number): string {
  if (days < 1) return 'hh:mm:ss';
  return Number.isInteger(days) ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss';
}

/** A sheet is too large to hold as a tree. A row or a cell with no address follows the last. */
function* styleIndexes(sheet: string): Generator<[row: number, column: number, style: number]> {
  let [row, column] = [-1, -1];
  for (const [tag, name] of sheet.matchAll(/<(?:\w+:)?(row|c)(?=[\s/>])[^<>]*/g)) {
    const address = /\sr=["'](\w+)/.exec(tag)?.[1];
    if (name === 'row') [row, column] = [address ? Number(address) - 1 : row + 1, -1];
    else {
      column = address ? utils.decode_cell(address).c : column + 1;
      yield [row, column, Number(/\ss=["'](\d+)/.exec(tag)?.[1] ?? 0)];
    }
  }
}
