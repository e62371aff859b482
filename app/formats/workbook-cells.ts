/** A workbook's cells: their values in their formats, and what the library does not tell of them. */
import { posix } from 'node:path';
import { read, utils, type CellObject, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '#app/base/failure.ts';
import { LOCKED, scripted } from './content.ts';
import { attribute, child, children, isOn, keyed, xmlOf, type XmlElement } from './xml.ts';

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
  hidesRow: (index: number) => boolean;
  hidesColumn: (index: number) => boolean;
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
    // The library tells what is hidden only with `cellStyles`, which can make it ten times as slow. Markup tells it too.
    const isXml = bytes.toString('latin1', 0, 2) === 'PK' && !bytes.includes('xl/workbook.bin');
    try {
      // The library's own formatting fails on common patterns, such as dd.mm.yyyy.
      const options = { cellText: false, cellNF: true, cellHTML: true, cellStyles: !isXml, bookFiles: true };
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
    if (isXml) this.#readMarkup();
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

  #xml(name: string): XmlElement | undefined {
    const markup = this.#part(name);
    // Exporters leave a bare ampersand in a format or a name.
    return markup ? xmlOf(markup.replace(/&(?![#\w]+;)/g, '&amp;')) : undefined;
  }

  /** What is hidden, and the styles that change a cell's meaning, which the library drops. */
  #readMarkup(): void {
    const root = this.#xml('xl/styles.xml');
    const fonts = children(child(root, 'fonts'));
    const styles = children(child(root, 'cellXfs')).map((style) => ({
      formatId: attribute(style, 'numFmtId') ?? '',
      isStruck: isOn(child(fonts[Number(attribute(style, 'fontId'))], 'strike')),
    }));
    const isRegional = (id: string): boolean => REGIONAL_DATES.test(id) || REGIONAL_PERCENTAGES.test(id);
    const stylesMatter = styles.some(({ formatId, isStruck }) => isStruck || isRegional(formatId));
    const links = keyed(children(this.#xml('xl/_rels/workbook.xml.rels')), 'Id');
    const listed = children(child(this.#xml('xl/workbook.xml'), 'sheets'));
    for (const [at, sheet] of this.sheets.entries()) {
      const { rows } = sheet;
      const target = attribute(links.get(attribute(listed[at], 'id')), 'Target') ?? '';
      const cells = this.#part(posix.resolve('/xl', target).slice(1));
      Object.assign(sheet, hiddenIn(cells));
      for (const [row, column, index] of stylesMatter ? styleIndexes(cells) : []) {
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

function hiddenIn(sheet: string): Pick<Sheet, 'hidesRow' | 'hidesColumn'> {
  const [rows, columns] = [new Set<number>(), [] as [first: number, last: number][]];
  let row = 0;
  for (const [tag, name] of sheet.matchAll(/<(?:\w+:)?(row|col)(?=[\s/>])[^<>]*/g)) {
    const number = (pattern: RegExp): number => Number(pattern.exec(tag)?.[1]);
    if (name === 'row') row = number(/\sr=["'](\d+)/) || row + 1;
    if (!/\shidden=["'](1|true)|\s(ht|width)=["']0(\.0+)?["']/.test(tag)) continue;
    if (name === 'row') rows.add(row);
    else columns.push([number(/\smin=["'](\d+)/), number(/\smax=["'](\d+)/)]);
  }
  return {
    hidesRow: (index) => rows.has(index + 1),
    hidesColumn: (index) => columns.some(([first, last]) => first <= index + 1 && index + 1 <= last),
  };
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
