/** A workbook's cells with their formatted values, plus the details that SheetJS does not report. */
import { posix } from 'node:path';
import { read, utils, type CellObject, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '#app/base/failure.ts';
import { LOCKED, markScript } from './content.ts';
import { attribute, child, children, isOn, byAttribute, xmlOf, type XmlElement } from './xml.ts';

const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  15: '#VALUE!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};
/** Excel shows this format in the reader's regional style, which the file does not record. */
const SHORT_DATE = /^m\/d\/yy(?= h:mm$|$)/;
/** Built-in formats whose pattern depends on the region: East Asian and Thai dates, and Thai percentages. */
const REGIONAL_DATES = /^(2[7-9]|3[0-6]|5[0-8]|7[1-9]|8[01])$/;
const REGIONAL_PERCENTAGES = /^6[78]$/;
const DAYS_FROM_1900_TO_1904 = 1462;

export type Cell = CellObject & { isStruck?: boolean };

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** Sparse arrays, since a lone cell may be a million rows down. `forEach` skips the holes. */
  rows: Cell[][];
  hidesRow: (index: number) => boolean;
  hidesColumn: (index: number) => boolean;
}

/** Excel keeps 15 significant digits. */
export function plainNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}

export class Workbook {
  readonly sheets: Sheet[];
  /**
   * The file asks to be recalculated when opened, or is set to manual calculation, so saved results may be out of date.
   */
  readonly mayBeStale: boolean;
  readonly #book: WorkBook & { files?: Record<string, { content?: Uint8Array }> };
  readonly #isCalculated: boolean;

  constructor(bytes: Buffer) {
    // SheetJS reports hidden rows only with `cellStyles`, which can be ten times slower. For xlsx, read the XML
    // instead.
    const isXml = bytes.toString('latin1', 0, 2) === 'PK' && !bytes.includes('xl/workbook.bin');
    try {
      // SheetJS's own formatting fails on common patterns, such as dd.mm.yyyy.
      const options = { cellText: false, cellNF: true, cellHTML: true, cellStyles: !isXml, bookFiles: true };
      this.#book = read(bytes, { dense: true, sheetStubs: true, ...options });
    } catch (error) {
      throw /password|encrypt/i.test(messageOf(error)) ? LOCKED : error;
    }
    this.sheets = this.#book.SheetNames.map((name, index) => {
      const sheet: WorkSheet | undefined = this.#book.Sheets[name];
      // SheetJS silently skips a sheet that it cannot parse.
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
    // Only a program that calculates formulas writes a calcChain part.
    const isFromCalculator =
      this.#names(/^xl\/workbook\.xml$/).length === 0 ||
      this.#names(/^xl\/calcChain/).length > 0 ||
      /LibreOffice/.test(this.#book.Props?.Application ?? '');
    this.#isCalculated = !asksToCalculate && (hasResults || isFromCalculator);
    this.mayBeStale = hasResults && (asksToCalculate || /calcMode=.manual/.test(settings));
  }

  /** Some programs write an empty drawing for every sheet, so look for anchored content. */
  get hasDrawings(): boolean {
    return this.#names(/^xl\/drawings\/[^/]*\.xml$/).some((name) => /Anchor\b/.test(this.#part(name)));
  }

  /** Exporters do not calculate: they omit a formula's result, or store 0 for it. */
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
    // Drop a currency's locale, which would change the separators: 1.234 beside 1,234 would be misread.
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
    // A format may show a negative number by colour alone.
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
    // Some exporters leave an unescaped ampersand in a format or a name.
    return markup ? xmlOf(markup.replace(/&(?![#\w]+;)/g, '&amp;')) : undefined;
  }

  /** Reads what SheetJS drops: hidden rows and columns, and the styles that change a cell's meaning. */
  #readMarkup(): void {
    const root = this.#xml('xl/styles.xml');
    const fonts = children(child(root, 'fonts'));
    const styles = children(child(root, 'cellXfs')).map((style) => ({
      formatId: attribute(style, 'numFmtId') ?? '',
      isStruck: isOn(child(fonts[Number(attribute(style, 'fontId'))], 'strike')),
    }));
    const isRegional = (id: string): boolean => REGIONAL_DATES.test(id) || REGIONAL_PERCENTAGES.test(id);
    const stylesMatter = styles.some(({ formatId, isStruck }) => isStruck || isRegional(formatId));
    const links = byAttribute(children(this.#xml('xl/_rels/workbook.xml.rels')), 'Id');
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

/** The text of a cell that is partly superscript, subscript or struck out. */
function richText(html: string): string {
  return html
    .replaceAll('<br/>', '\n')
    .replace(/<\/?(b|i|span( style="[^"]*")?)>/g, '')
    .replace(/<s>(.*?)<\/s>(<\/su[pb]>)?/gs, '~~$1$2~~')
    .replace(/<(sup|sub)>([^<]*)<\/\1>/g, (_, tag, text: string) => markScript(tag === 'sup' ? '^' : '_', text));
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

/**
 * Scans with a regex, since a sheet is too large for an XML tree. A row or cell with no address follows the previous
 * one.
 */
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
