/** A recipe's items from a CSV file, in any of the ways that Excel and Numbers save one. */
import { readFile, stat } from 'node:fs/promises';
import { parse, type Info } from 'csv-parse/sync';
import { parameterKey } from '../contract/session-key.ts';
import { Failure, messageOf } from '../core/failure.ts';
import { count, quote } from '../core/text.ts';

const MAX_BYTES = 2 ** 19;

export interface TableItem {
  /** The line of the file on which it ends. */
  line: number;
  values: Record<string, string>;
}

function decoded(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  try {
    return new TextDecoder(marked ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Excel's "Macintosh" CSV is the one kind that ends its lines with a bare carriage return.
    return new TextDecoder(/\r(?!\n)/.test(bytes.toString('latin1')) ? 'macintosh' : 'windows-1252').decode(bytes);
  }
}

/** Columns that are not among `parameters` are passed over. Those in `given` need no column. */
export async function readItemTable(path: string, parameters: string[], given: string[]): Promise<TableItem[]> {
  const refuse = (fault: string): never => {
    throw new Failure('invalid_arguments', `${path} ${fault}. Nothing was run.`);
  };
  const { size } = await stat(path).catch(() => refuse('is not there'));
  if (size > MAX_BYTES) refuse('is over 512 KiB. Split it');
  const bytes = await readFile(path).catch((error: unknown) => refuse(`cannot be read: ${messageOf(error)}`));
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString('hex', 0, 4))) refuse('is a workbook. Save it as CSV');

  const whole = decoded(bytes).replace(/\r\n?/g, '\n');
  const stated = /^"?sep=(.)"?\n/i.exec(whole);
  const text = stated ? whole.slice(stated[0].length - 1) : whole;
  const headerLine = /^.*[^\s,;"].*$/m.exec(text)?.[0].replace(/"[^"]*"/g, '') ?? '';
  const [usual = ','] = [',', ';', '\t'].sort(
    (one, other) => headerLine.split(other).length - headerLine.split(one).length,
  );
  // In a single column, a comma is a part of the value.
  const delimiter = stated?.[1] ?? (headerLine.includes(usual) ? usual : '\0');
  let records: { record: string[]; info: Info }[] = [];
  try {
    const options = { delimiter, info: true, relax_column_count: true, relax_quotes: true };
    records = parse(text, options) as unknown as typeof records;
  } catch (error) {
    refuse(`is not valid CSV: ${messageOf(error)}`);
  }

  const [head, ...rows] = records.filter(({ record }) => record.some((cell) => cell.trim() !== ''));
  const headers = head?.record ?? [];
  const columns = parameters.flatMap((name) => {
    const [at, again] = headers.flatMap((header, index) => (parameterKey(header) === parameterKey(name) ? index : []));
    if (again !== undefined) refuse(`has two columns named ${name}`);
    if (at !== undefined && given.includes(name)) refuse(`has a column ${name}, which is also given as ${name}=…`);
    if (at === undefined && !given.includes(name))
      refuse(`has no column ${name}. Its first row must name the parameters, and has ${quote(headers.join(', '))}`);
    return at === undefined ? [] : { name, at };
  });
  if (columns.length === 0) refuse('has no column that is a parameter of the recipe');
  if (rows.length === 0) refuse('has no rows under its headers');
  return rows.map(({ record, info: { lines } }) => {
    if (
      record.slice(headers.length).some((cell) => cell.trim() !== '') ||
      columns.some(({ at }) => at >= record.length)
    )
      refuse(`has ${count(record.length, 'cell')} in line ${lines}, under ${count(headers.length, 'header')}`);
    // ="007" is how a spreadsheet is told to keep the zeros.
    const values = columns.map(({ name, at }) => [name, record[at]?.replace(/^="([^"]*)"$/, '$1') ?? ''] as const);
    return { line: lines, values: Object.fromEntries(values) };
  });
}
