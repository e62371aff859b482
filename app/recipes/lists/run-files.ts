/** The files that a run writes: a report, with each row's status, and an output, with what was read. */
import { existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import type { ItemReport, ItemResult, RunAnswer } from '#app/contract/recipes.ts';
import { forPerson } from '#app/contract/run-status-text.ts';
import { BYTE_ORDER_MARK, csvOf } from '#app/files/csv.ts';
import { Failure } from '#app/base/failure.ts';
import { REPORT_COLUMNS } from './item-table.ts';
import type { Header } from '../running/run-record.ts';

interface Paths {
  each?: string;
  report?: string;
  output?: string;
}

export function isSameFile(one: string | undefined, other: string | undefined): boolean {
  if (one === undefined || other === undefined) return false;
  const [first, second] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false }));
  return (
    resolve(one) === resolve(other) || (first !== undefined && first.ino === second?.ino && first.dev === second.dev)
  );
}

/** Writes atomically. A library for this would install signal handlers, which the command needs for itself. */
function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
  renameSync(`${path}.new`, path);
}

export async function checkPaths({ each, report, output }: Paths): Promise<void> {
  const refuse = (why: string): never => {
    throw new Failure('invalid_arguments', `${why} Nothing was run.`);
  };
  if (output !== undefined && !/\.(csv|json)$/i.test(output))
    refuse('The output needs a name that ends in .csv or .json.');
  if (report !== undefined && !/\.csv$/i.test(report)) refuse('The report needs a name that ends in .csv.');
  if (isSameFile(output, each)) refuse('The output would replace the list. Give it another name.');
  if (isSameFile(output, report)) refuse('The output and the report name the same file.');
  for (const path of [output, report].filter((given) => given !== undefined)) {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) refuse(`${path} is a folder.`);
    await access(dirname(resolve(path)), constants.W_OK).catch(() =>
      refuse(`${path} cannot be written: its folder is not there, or not writable.`),
    );
  }
}

/** A run's list, in the form that the report and the output need. */
export interface ListedRows {
  /** The parameters that are not secret. */
  names: string[];
  items: Record<string, string>[];
  table?: Header['table'];
}

export function rowsOf({ items, table }: Header): ListedRows {
  return { names: Object.keys(items[0] ?? {}), items, table };
}

/** Every row with all its columns, and its status. */
export function reportCsv({ names, items, table }: ListedRows, reports: ItemReport[]): string {
  const cellsOf = (index: number): string[] => table?.rows[index] ?? names.map((name) => items[index]?.[name] ?? '');
  const rows = reports.map(({ status, says }, index) => [...cellsOf(index), status, forPerson(says)]);
  return csvOf([[...(table?.headers ?? names), ...REPORT_COLUMNS], ...rows]);
}

/** A line for each row that was read, after the item's own values. */
export function resultsCsv({ names, items }: ListedRows, results: ItemResult[]): string {
  const columns = [...new Set(results.flatMap(({ rows = [] }) => rows.flatMap((row) => Object.keys(row))))];
  const last = results.some(({ text }) => text) ? 'text' : results.some(({ rows }) => rows) ? undefined : 'line';
  const lines = results.flatMap((result) =>
    (result.rows && (result.rows.length > 0 || !result.text) ? result.rows : [{}]).map(
      (row: Record<string, string>) => [
        ...names.map((name) => items[result.item - 1]?.[name] ?? ''),
        ...columns.map((column) => (Object.hasOwn(row, column) ? (row[column] ?? '') : '')),
        ...(last ? [result[last] ?? ''] : []),
      ],
    ),
  );
  return csvOf([[...names, ...columns, ...(last ? [last] : [])], ...lines]);
}

export function writeCsv(path: string, csv: string): void {
  replaceFile(path, BYTE_ORDER_MARK + csv);
}

/**
 * Returns the path written, if any. A partial result goes to a file with a suffix instead of replacing an existing one.
 */
export function writeOutput(output: string, list: ListedRows, answer: RunAnswer): string | undefined {
  if (!answer.ok && answer.results.length === 0) return undefined;
  const first = answer.results[0]?.item ?? 1;
  const lacksSome = answer.results.length < answer.items.length;
  const suffix =
    !existsSync(output) || (answer.ok && !lacksSome) ? '' : answer.ok && first > 1 ? `-from-${first}` : '-partial';
  const ending = extname(output);
  const path = `${output.slice(0, -ending.length)}${suffix}${ending}`;
  if (/json/i.test(ending)) replaceFile(path, `${JSON.stringify(answer, null, 2)}\n`);
  else writeCsv(path, resultsCsv(list, answer.results));
  return path;
}
