import { randomUUID } from 'node:crypto';
import type { CommandInput } from '#app/contract/commands.ts';
import type { RecipeView, RunAnswer, RunEvent } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { count, quote } from '#app/base/text.ts';
import { ignore, within } from '#app/base/async.ts';
import { knownStatuses, readItemTable } from '#app/recipes/lists/item-table.ts';
import { sharedValues } from '#app/recipes/lists/list-input.ts';
import {
  checkPaths,
  reportCsv,
  resultsCsv,
  writeCsv,
  writeOutput,
  type ListedRows,
} from '#app/recipes/lists/run-files.ts';
import { ask, askIfRunning } from '../link/control.ts';
import { RunProgress } from '../run-progress.ts';
import { asOneLine, print, printError, printJson } from '../terminal.ts';

export interface RunOptions {
  session: string;
  each?: string;
  eachFrom?: string;
  encoding?: string;
  startAt?: string;
  keepGoing?: boolean;
  dryRun?: boolean;
  report?: string;
  output?: string;
  json?: boolean;
}

type Values = Record<string, string>;
type Request = CommandInput<'recipes.runList'>;

const STOP_MS = 2000;

export async function runRecipe(name: string, words: string[], options: RunOptions): Promise<void> {
  const { session } = options;
  if (options.startAt !== undefined && !/^\s*0*[1-9]\d*\s*$/.test(options.startAt))
    throw new Failure('invalid_arguments', '--start-at takes the number of an item, counted from 1.');
  await checkPaths(options);
  const { recipe, source, given } = await recipesAndValues(name, words, options);
  const shared = sharedValues(given, recipe, source);
  const { each, encoding, output, report } = options;
  const table = each ? await readItemTable(each, recipe.parameters, Object.keys(given), { encoding }) : undefined;
  if (table?.items.length === 0)
    throw new Failure(
      'invalid_arguments',
      `${each === '-' ? 'The input' : each} has no rows under its headers. Nothing was run.`,
    );
  const known = table ? knownStatuses(table) : {};

  const progress = new RunProgress(table?.items.map(({ values }) => ({ ...shared.arguments, ...values })) ?? [], known);
  const names = recipe.parameters.flatMap((parameter) => (parameter.secret ? [] : parameter.name));
  const cells = table && { headers: table.headers, rows: table.items.map((item) => item.cells) };
  const rows = (): ListedRows => ({ names, items: progress.list, table: cells });
  const writeReport = (): void => {
    if (report && progress.list.length > 0) writeCsv(report, reportCsv(rows(), progress.items));
  };
  const answer = await runToEnd(progress, throttled(writeReport), {
    session,
    name,
    job: randomUUID(),
    ...shared,
    each: table?.items.map(({ values }) => values),
    known,
    start_at: options.startAt ? Number(options.startAt) : undefined,
    keep_going: options.keepGoing,
    dry_run: options.dryRun,
  });

  writeReport();
  const written = [
    progress.list.length > 0 && report,
    output && !options.dryRun && writeOutput(output, rows(), answer),
  ];
  for (const path of written) if (path) printError(asOneLine(`Wrote ${path}`));
  if (options.json) printJson(answer);
  else if (!output && answer.results.some((result) => result.rows?.length || result.text))
    print(resultsCsv(rows(), answer.results).trimEnd());
  const withLine = (item: string, number: string): string =>
    table ? `${item} (line ${table.items[Number(number) - 1]?.line})` : item;
  const forTerminal = (text: string): string =>
    asOneLine(
      text
        .replace(/^Item (\d+)/, withLine)
        .replace(/start_at(:(?=\d))?/g, (_, colon) => `--start-at${colon ? ' ' : ''}`)
        .replace('Call web_login', 'Run perch login'),
    );
  for (const note of answer.notes ?? []) printError(forTerminal(note));
  printError(answer.message === undefined ? summaryOf(answer) : forTerminal(answer.message));
  for (const { tag, name: label, text } of answer.candidates ?? [])
    printError(asOneLine(`  The page has: ${tag} ${label ?? ''} ${text}`));
  if (!answer.ok) process.exitCode = 1;
}

/** Fetches the recipe and its `--each-from` recipe, and parses the `key=value` words. */
export async function recipesAndValues(
  name: string,
  words: string[],
  { session, each, eachFrom }: RunOptions,
): Promise<{ recipe: RecipeView; source?: RecipeView; given: Values }> {
  if (each && eachFrom) throw new Failure('invalid_arguments', 'Give --each or --each-from, not both.');
  const recipe = await fetchRecipe(session, name);
  const source = eachFrom === undefined ? undefined : await fetchRecipe(session, eachFrom);
  const names = [...recipe.parameters, ...(source?.parameters ?? [])].map((parameter) => parameter.name);
  return { recipe, source, given: parseValues(words, names) };
}

/**
 * Limits `write` to a twentieth of the time. The report is rewritten during the run so that a killed command leaves
 * one.
 */
function throttled(write: () => void): () => void {
  let nextAt = 0;
  return () => {
    const start = performance.now();
    if (start < nextAt) return;
    write();
    nextAt = start + (performance.now() - start) * 20;
  };
}

async function fetchRecipe(session: string, name: string): Promise<RecipeView> {
  const recipe = await ask('recipes.get', { session, name });
  if (recipe.problem) throw new Failure('recipe_broken', `${recipe.problem} It is at ${recipe.path}`);
  return recipe;
}

function summaryOf({ items }: RunAnswer): string {
  const tally = (wanted: string): number => items.filter(({ status }) => status === wanted).length;
  const others = [...new Set(items.map(({ status }) => status))].filter((status) => status !== 'done');
  return `${count(tally('done'), 'item')} done${others.map((status) => `, ${tally(status)} ${status.replace('_', ' ')}`).join('')}.`;
}

function parseValues(words: string[], names: string[]): Values {
  const values = new Map<string, string>();
  for (const word of words) {
    const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (!key)
      throw new Failure(
        'invalid_arguments',
        `${quote(word)} is not key=value. A recipe's name that has spaces needs quotes.`,
      );
    const name = names.find((each) => parameterKey(each) === parameterKey(key)) ?? key;
    if (values.has(name)) throw new Failure('invalid_arguments', `${name} is given twice. Give it once.`);
    values.set(name, value);
  }
  return Object.fromEntries(values);
}

/** Always returns an answer: the app's, or else one rebuilt from the run's record. */
async function runToEnd(progress: RunProgress, onProgress: () => void, request: Request): Promise<RunAnswer> {
  const { job } = request;
  let interrupt: (answer: RunAnswer) => void = ignore;
  const interrupted = new Promise<RunAnswer>((resolve) => (interrupt = resolve));
  const stop = (): Promise<unknown> => within(STOP_MS, askIfRunning('recipes.stop', { job }).catch(ignore));
  const abandon = (): void =>
    void stop().then(() => interrupt(progress.cutOff('cancelled', 'The command was ended.', true)));
  process.once('SIGINT', () => {
    printError('Stopping once the item in hand is done. Another Ctrl+C stops waiting for it.');
    process.once('SIGINT', abandon);
    void stop();
  });
  for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, abandon);

  let isOver = false;
  const hear = (events: RunEvent[]): void => {
    for (const event of events) progress.hear(event);
    onProgress();
  };
  const follow = async (): Promise<void> => {
    while (!isOver) {
      const events = await askIfRunning('recipes.follow', { job, after: progress.eventCount, wait: true });
      if (!events) return;
      if (!isOver) hear(events);
    }
  };
  const running = ask('recipes.runList', request).catch((error: unknown) => {
    const { code, message } = asFailure(error);
    return progress.cutOff(code, message, false);
  });
  follow().catch(ignore);
  const answer = await Promise.race([running, interrupted]);
  isOver = true;
  const results = new Map(answer.results.map((result) => [result.item, result]));
  for (const item of answer.items) progress.hear({ ...item, result: results.get(item.item) });
  // Exit once output is flushed, since pending long polls would keep the process alive.
  setImmediate(() => process.stdout.write('', () => process.stderr.write('', () => process.exit())));
  return answer;
}
