/** A recipe's items from a table, in any of the ways that Excel and Numbers save one. */
import { createReadStream } from 'node:fs';
import { itemStatusSchema, type ItemReport } from '../contract/recipes.ts';
import { parameterKey } from '../contract/session-key.ts';
import { Failure, messageOf } from '../core/failure.ts';
import { count, quote } from '../core/text.ts';
import { readTable, type TableRow } from '../formats/table.ts';

const MAX_BYTES = 8 * 2 ** 20;
/** A title or a note may stand above the headers. */
const MAX_ROWS_ABOVE = 20;

/** The last two columns of a report. */
export const REPORT_COLUMNS = ['status', 'says'];

export interface TableItem {
  /** The line of the file on which it ends. */
  line: number;
  cells: string[];
  values: Record<string, string>;
  /** In a report, that it must not be run. */
  known?: Omit<ItemReport, 'item'> & { status: 'done' | 'in_doubt' };
}

export interface ItemTable {
  headers: string[];
  items: TableItem[];
}

type Parameter = { name: string; optional?: boolean };

/** Spaces around a value, and the no-break ones of text from a web page, are not meant. */
function tidied(cell: string): string {
  return cell.replace(/^[\s\p{Cc}]+|[\s\p{Cc}]+$/gu, '').replaceAll('\u00a0', ' ');
}

async function bytesOf(path: string, refuse: (fault: string) => never): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk as Buffer);
      if ((size += (chunk as Buffer).length) > MAX_BYTES) break;
    }
  } catch (error) {
    refuse((error as NodeJS.ErrnoException).code === 'ENOENT' ? 'is not there' : `cannot be read: ${messageOf(error)}`);
  }
  return size > MAX_BYTES ? refuse('is over 8 MiB. Split it') : Buffer.concat(chunks);
}

/** Columns that are not among `parameters` are passed over. Those in `given` need no column. `-` is standard input. */
export async function readItemTable(path: string, parameters: Parameter[], given: string[]): Promise<ItemTable> {
  const refuse = (fault: string): never => {
    throw new Failure('invalid_arguments', `${path === '-' ? 'The input' : path} ${fault}. Nothing was run.`);
  };
  const bytes = await bytesOf(path, refuse);
  const { isWorkbook, readings } = await readTable(bytes).catch((error: unknown) => refuse(messageOf(error)));

  const keys = new Set(parameters.map(({ name }) => parameterKey(name)));
  const fitOf = ({ cells }: TableRow): number => new Set(cells.map(parameterKey).filter((key) => keys.has(key))).size;
  const tables = readings.flatMap((reading) => {
    const rows =
      reading instanceof Error ? [] : reading.filter(({ cells }) => cells.some((cell) => cell.trim() !== ''));
    const [head] = rows.slice(0, MAX_ROWS_ABOVE).sort((one, other) => fitOf(other) - fitOf(one));
    return head ? [{ head, rows: rows.slice(rows.indexOf(head) + 1), fit: fitOf(head) }] : [];
  });
  const [best, second] = tables.sort(
    (one, other) => other.fit - one.fit || (one.fit ? 0 : other.head.cells.length - one.head.cells.length),
  );
  const invalid = readings.find((reading) => reading instanceof Error);
  if (invalid && !best?.fit) refuse(`is not valid CSV: ${invalid.message}`);
  if (isWorkbook && best?.fit && second?.fit === best.fit)
    refuse('has several sheets with these columns. Keep only the one that is meant');

  const { head, rows = [] } = best ?? {};
  const all = head?.cells ?? [];
  const statusOf = ({ cells }: TableRow): string =>
    (cells[all.length - 2] ?? '').trim().toLowerCase().replace(' ', '_');
  const isReport = all.slice(-2).map(parameterKey).join() === REPORT_COLUMNS.join() && !keys.has('says');
  const headers = isReport ? all.slice(0, -2) : all;
  const columns = parameters.flatMap(({ name, optional }) => {
    const [at, again] = headers.flatMap((header, index) => (parameterKey(header) === parameterKey(name) ? index : []));
    if (again !== undefined) refuse(`has two columns named ${name}`);
    if (at !== undefined && given.includes(name)) refuse(`has a column ${name}, which is also given as ${name}=…`);
    if (at === undefined && !given.includes(name) && !optional)
      refuse(`has no column ${name}. Its first row must name the parameters, and has ${quote(headers.join(', '))}`);
    return at === undefined ? [] : { name, at, optional };
  });
  if (columns.length === 0) refuse('has no column that is a parameter of the recipe');
  if (rows.length === 0) refuse('has no rows under its headers');

  const items = rows.map((row): TableItem => {
    const { line, cells, fault, faults } = row;
    const isShort = !isWorkbook && columns.some(({ at, optional }) => at >= cells.length && !optional);
    if (isShort || (!isWorkbook && cells.slice(all.length).some((cell) => cell.trim() !== '')))
      refuse(`has ${count(cells.length, 'cell')} in line ${line}, under ${count(all.length, 'header')}`);
    const trouble = fault ?? columns.map(({ at }) => faults?.get(at)).find(Boolean);
    if (trouble) refuse(`has ${trouble} in row ${line}`);
    const status = isReport ? statusOf(row) : '';
    if (status && !itemStatusSchema.safeParse(status).success)
      refuse(`has the status ${quote(status)} in line ${line}. Write done, or leave it empty`);
    return {
      line,
      cells: headers.map((_, index) => cells[index] ?? ''),
      values: Object.fromEntries(columns.map(({ name, at }) => [name, tidied(cells[at] ?? '')])),
      ...((status === 'done' || status === 'in_doubt') && { known: { status, says: cells[all.length - 1] ?? '' } }),
    };
  });
  return { headers, items };
}
