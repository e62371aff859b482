/** Reads a recipe's items from a table, in any format that Excel or Numbers saves. */
import { createReadStream } from 'node:fs';
import { LIMITS } from '#app/contract/limits.ts';
import type { TableLayout } from '#app/contract/lists.ts';
import { itemStatusSchema, type ItemReport } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { count, quote } from '#app/base/text.ts';
import { readTable, type TableRow } from '#app/formats/table.ts';

/** A title or a note may stand above the headers. */
const MAX_ROWS_ABOVE = 20;
const SUM_LABEL = /^\s*(grand total|totals?|totale|totaal|sum|summe|gesamt)\s*:?\s*$/i;

/** The last two columns of a report. */
export const REPORT_COLUMNS = ['status', 'says'];

interface TableItem {
  /** The line of the file on which it ends. */
  line: number;
  cells: string[];
  values: Record<string, string>;
  /** Set if the table is an earlier report, and its status says that this row must not be run. */
  known?: Omit<ItemReport, 'item'> & { status: 'done' | 'in_doubt' };
}

export interface ItemTable {
  headers: string[];
  /** Maps each parameter to its column's index. */
  columns: Record<string, number>;
  items: TableItem[];
}

/** The part of a file that holds the list, before its columns are matched to parameters. */
export interface Sheet {
  /** How messages name the file. */
  label: string;
  /** Excludes a report's `status` and `says` columns. */
  headers: string[];
  hasHeaders: boolean;
  rows: TableRow[];
  isReport: boolean;
  isWorkbook: boolean;
  guessedEncoding?: string;
}

type Parameter = { name: string; optional?: boolean };

export class TableFailure extends Failure {
  /** The message without "Nothing was run", which would make no sense in a preview. */
  readonly problem: string;

  constructor(label: string, fault: string) {
    super('invalid_arguments', `${label} ${fault}. Nothing was run.`);
    this.problem = `${label} ${fault}.`;
  }
}

/** Trims a cell, and replaces the no-break spaces that come with text copied from web pages. */
function tidied(cell: string): string {
  return cell.replace(/^[\s\p{Cc}]+|[\s\p{Cc}]+$/gu, '').replaceAll('\u00a0', ' ');
}

/** `-` is standard input. It stops reading once the file is too large for `readSheet`. */
export async function readListFile(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk as Buffer);
      if ((size += (chunk as Buffer).length) > LIMITS.listBytes) break;
    }
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new TableFailure(path, isMissing ? 'is not there' : `cannot be read: ${messageOf(error)}`);
  }
  return Buffer.concat(chunks);
}

/** Picks the sheet, delimiter and header row that match the most parameters, or the most columns of `layout`. */
export async function readSheet(
  label: string,
  bytes: Buffer,
  parameters: Parameter[],
  { encoding, columns = {}, has_headers: hasHeaders = true }: TableLayout = {},
): Promise<Sheet> {
  if (bytes.length > LIMITS.listBytes) throw new TableFailure(label, 'is over 8 MiB. Split it');
  const { isWorkbook, readings, guessedEncoding } = await readTable(bytes, encoding).catch((error: unknown) => {
    throw new TableFailure(label, messageOf(error));
  });
  const keys = new Set(hasHeaders ? parameters.map(({ name }) => parameterKey(columns[name] ?? name)) : []);
  const fitOf = ({ cells }: TableRow): number => new Set(cells.map(parameterKey).filter((key) => keys.has(key))).size;
  const filledIn = ({ cells }: TableRow): number => cells.filter((cell) => cell.trim() !== '').length;
  const tables = readings.flatMap((reading) => {
    const rows = reading instanceof Error ? [] : reading.filter(filledIn);
    // If no row names a parameter, skip titles, which fill only one cell of their row.
    const isWide = (row: TableRow): number => Number(hasHeaders && filledIn(row) > 1);
    const [head] = rows
      .slice(0, MAX_ROWS_ABOVE)
      .sort((one, other) => fitOf(other) - fitOf(one) || (fitOf(one) ? 0 : isWide(other) - isWide(one)));
    if (!head) return [];
    const body = rows.slice(rows.indexOf(head) + Number(hasHeaders));
    // A comma that only some rows have is part of a value, not a delimiter.
    const isEven = isWorkbook || body.every(({ cells }) => cells.length === head.cells.length);
    return { head, rows: body, fit: fitOf(head), isEven };
  });
  const [best, second] = tables.sort(
    (one, other) =>
      other.fit - one.fit ||
      (one.fit ? 0 : Number(other.isEven) - Number(one.isEven) || other.head.cells.length - one.head.cells.length),
  );
  const invalid = readings.find((reading) => reading instanceof Error);
  if (invalid && !best?.fit && !best?.isEven) throw new TableFailure(label, `is not valid CSV: ${invalid.message}`);
  if (isWorkbook && best?.fit && second?.fit === best.fit)
    throw new TableFailure(label, 'has several sheets with these columns. Keep only the one that is meant');

  const { head, rows = [] } = best ?? {};
  const all = (head?.cells ?? []).map((cell, index) => (hasHeaders ? cell : `Column ${index + 1}`));
  const isReport = all.slice(-2).map(parameterKey).join() === REPORT_COLUMNS.join() && !keys.has('says');
  const headers = isReport ? all.slice(0, -2) : all;
  return { label, headers, hasHeaders, rows, isReport, isWorkbook, guessedEncoding };
}

/**
 * Matches each parameter to the column that `chosen` names, or else to its namesake. Those in `given` need no column.
 */
export function itemsIn(
  { label, headers, rows, isReport, isWorkbook }: Sheet,
  parameters: Parameter[],
  given: string[],
  chosen?: TableLayout['columns'],
): ItemTable {
  const refuse = (fault: string): never => {
    throw new TableFailure(label, fault);
  };
  const columns = parameters.flatMap(({ name, optional }) => {
    const header = chosen ? chosen[name] : name;
    if (header === undefined) return given.includes(name) || optional ? [] : refuse(`has no column chosen for ${name}`);
    const [at, again] = headers.flatMap((each, index) => (parameterKey(each) === parameterKey(header) ? index : []));
    if (again !== undefined) refuse(`has two columns named ${header}`);
    if (at !== undefined && given.includes(name)) refuse(`has a column ${name}, which is also given as ${name}=…`);
    if (at === undefined && (chosen || (!given.includes(name) && !optional)))
      refuse(`has no column ${header}. Its first row must name the columns, and has ${quote(headers.join(', '))}`);
    return at === undefined ? [] : { name, at, optional };
  });
  if (columns.length === 0) refuse('has no column that is a parameter of the recipe');

  const last = rows.at(-1);
  const firstWords = last?.cells.find((cell) => cell.trim() !== '') ?? '';
  if (rows.length > 1 && SUM_LABEL.test(firstWords))
    refuse(
      `ends in line ${last?.line} with ${quote(firstWords)}, which looks like a sum. Delete that row, or move it up if it is an item`,
    );

  const width = headers.length + (isReport ? REPORT_COLUMNS.length : 0);
  const items = rows.map(({ line, cells, fault, faults }): TableItem => {
    const isShort = !isWorkbook && columns.some(({ at, optional }) => at >= cells.length && !optional);
    if (isShort || (!isWorkbook && cells.slice(width).some((cell) => cell.trim() !== '')))
      refuse(`has ${count(cells.length, 'cell')} in line ${line}, under ${count(width, 'header')}`);
    const trouble = fault ?? columns.map(({ at }) => faults?.get(at)).find(Boolean);
    if (trouble) refuse(`has ${trouble} in row ${line}`);
    const status = isReport ? (cells[width - 2] ?? '').trim().toLowerCase().replace(' ', '_') : '';
    if (status && !itemStatusSchema.safeParse(status).success)
      refuse(`has the status ${quote(status)} in line ${line}. Write done, or leave it empty`);
    return {
      line,
      cells: headers.map((_, index) => cells[index] ?? ''),
      values: Object.fromEntries(columns.map(({ name, at }) => [name, tidied(cells[at] ?? '')])),
      ...((status === 'done' || status === 'in_doubt') && { known: { status, says: cells[width - 1] ?? '' } }),
    };
  });
  return { headers, columns: Object.fromEntries(columns.map(({ name, at }) => [name, at])), items };
}

/** The items whose values may be misread, since the file's encoding is a guess. Plain ASCII reads alike in all. */
export function guessedItems({ guessedEncoding }: Sheet, { items }: ItemTable): TableItem[] {
  return guessedEncoding ? items.filter(({ values }) => /\P{ASCII}/u.test(Object.values(values).join(''))) : [];
}

/** The statuses of the rows that a report marks as done or in doubt, by item number. */
export function knownStatuses({ items }: ItemTable): Record<string, NonNullable<TableItem['known']>> {
  return Object.fromEntries(items.flatMap(({ known }, index) => (known ? [[index + 1, known]] : [])));
}

/** Reads a table for a run without a preview. Throws, with samples, instead of guessing the encoding. */
export async function readItemTable(
  path: string,
  parameters: (Parameter & { secret?: boolean })[],
  given: string[],
  layout: TableLayout = {},
): Promise<ItemTable> {
  const sheet = await readSheet(path === '-' ? 'The input' : path, await readListFile(path), parameters, layout);
  const table = itemsIn(sheet, parameters, given, layout.columns);
  const guessed = guessedItems(sheet, table).slice(0, 3);
  if (guessed.length === 0) return table;
  const open = parameters.filter(({ secret }) => !secret);
  const samples = guessed.map(
    ({ line, values }) => `line ${line} reads ${quote(open.flatMap(({ name }) => values[name] ?? []).join(', '))}`,
  );
  const guess = sheet.guessedEncoding;
  throw new TableFailure(
    sheet.label,
    `does not say how its text is encoded. As ${guess}, ${samples.join(', ')}. If that is right, add --encoding ${guess}; if not, name the right one, or save the file as CSV UTF-8`,
  );
}
