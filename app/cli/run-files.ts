/** The files that a run writes: `--report`, with each row's status, and `--output`, with what was read. */
import { existsSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import type { ItemReport, RecipeView, RunAnswer } from '../contract/recipes.ts';
import { BYTE_ORDER_MARK, csvOf } from '../core/csv.ts';
import { Failure } from '../core/failure.ts';
import { REPORT_COLUMNS, type ItemTable } from '../recipes/item-table.ts';
import type { RunProgress } from './run-progress.ts';
import { asOneLine, printError } from './terminal.ts';

/** Keeping the report up to date takes at most this share of the time. */
const REPORT_SHARE = 1 / 20;

interface Paths {
  each?: string;
  report?: string;
  output?: string;
  dryRun?: boolean;
}

function isSameFile(one: string | undefined, other: string | undefined): boolean {
  if (one === undefined || other === undefined) return false;
  const [first, second] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false }));
  return (
    resolve(one) === resolve(other) || (first !== undefined && first.ino === second?.ino && first.dev === second.dev)
  );
}

/** Whole or not at all. A library for this would take over the signals, which the command needs for itself. */
function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: statSync(path, { throwIfNoEntry: false })?.mode });
  renameSync(`${path}.new`, path);
}

export async function checkPaths({ each, report, output }: Paths): Promise<void> {
  const refuse = (why: string): never => {
    throw new Failure('invalid_arguments', `${why} Nothing was run.`);
  };
  if (output !== undefined && !/\.(csv|json)$/i.test(output))
    refuse('--output takes a name that ends in .csv or .json.');
  if (report !== undefined && !/\.csv$/i.test(report)) refuse('--report takes a name that ends in .csv.');
  if (isSameFile(output, each)) refuse('--output would replace the list that --each reads. Give another name.');
  if (isSameFile(output, report)) refuse('--output and --report name the same file.');
  for (const path of [output, report].filter((given) => given !== undefined)) {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) refuse(`${path} is a folder.`);
    await access(dirname(resolve(path)), constants.W_OK).catch(() =>
      refuse(`${path} cannot be written: its folder is not there, or not writable.`),
    );
  }
}

export class RunFiles {
  readonly #paths: Paths;
  readonly #recipe: RecipeView;
  readonly #table: ItemTable | undefined;
  readonly #progress: RunProgress;
  #nextReportAt = 0;

  constructor(paths: Paths, recipe: RecipeView, table: ItemTable | undefined, progress: RunProgress) {
    this.#paths = paths;
    this.#recipe = recipe;
    this.#table = table;
    this.#progress = progress;
  }

  /** A command that is killed outright still leaves a report. */
  keepUp(): void {
    const start = performance.now();
    if (start < this.#nextReportAt) return;
    this.#writeReport(this.#progress.items);
    this.#nextReportAt = start + (performance.now() - start) / REPORT_SHARE;
  }

  finish(answer: RunAnswer): void {
    const { output, report, dryRun } = this.#paths;
    const items = this.#progress.items;
    this.#writeReport(items);
    if (report && items.length > 0) printError(asOneLine(`Wrote ${report}`));
    if (!output || dryRun || (!answer.ok && answer.results.length === 0)) return;
    // An earlier file is replaced only by one that is whole.
    const first = answer.results[0]?.item ?? 1;
    const lacksSome = answer.results.length < answer.items.length;
    const suffix =
      !existsSync(output) || (answer.ok && !lacksSome) ? '' : answer.ok && first > 1 ? `-from-${first}` : '-partial';
    const ending = extname(output);
    const path = `${output.slice(0, -ending.length)}${suffix}${ending}`;
    replaceFile(
      path,
      /json/i.test(ending) ? `${JSON.stringify(answer, null, 2)}\n` : BYTE_ORDER_MARK + this.csvOfResults(answer),
    );
    printError(asOneLine(`Wrote ${path}`));
  }

  /** A line for each row that was read, after the item's own values. */
  csvOfResults({ results }: RunAnswer): string {
    const own = this.#openNames();
    const columns = [...new Set(results.flatMap(({ rows = [] }) => rows.flatMap((row) => Object.keys(row))))];
    const last = results.some(({ text }) => text) ? 'text' : results.some(({ rows }) => rows) ? undefined : 'line';
    const lines = results.flatMap((result) =>
      (result.rows && (result.rows.length > 0 || !result.text) ? result.rows : [{}]).map(
        (row: Record<string, string>) => [
          ...own.map((name) => this.#progress.list[result.item - 1]?.[name] ?? ''),
          ...columns.map((column) => (Object.hasOwn(row, column) ? (row[column] ?? '') : '')),
          ...(last ? [result[last] ?? ''] : []),
        ],
      ),
    );
    return csvOf([[...own, ...columns, ...(last ? [last] : [])], ...lines]);
  }

  #openNames(): string[] {
    return this.#recipe.parameters.filter(({ secret }) => !secret).map(({ name }) => name);
  }

  #writeReport(items: ItemReport[]): void {
    const { report } = this.#paths;
    if (!report || items.length === 0) return;
    const headers = this.#table?.headers ?? this.#openNames();
    const cellsOf = (index: number): string[] =>
      this.#table?.items[index]?.cells ?? headers.map((name) => this.#progress.list[index]?.[name] ?? '');
    const rows = items.map(({ status, says }, index) => [...cellsOf(index), status, says]);
    replaceFile(report, BYTE_ORDER_MARK + csvOf([[...headers, ...REPORT_COLUMNS], ...rows]));
  }
}
