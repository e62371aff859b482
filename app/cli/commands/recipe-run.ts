import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { access, constants, writeFile } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { LIMITS } from '../../contract/limits.ts';
import type { ItemResult, RecipeView, RunAnswer } from '../../contract/recipes.ts';
import { parameterKey } from '../../contract/session-key.ts';
import { BYTE_ORDER_MARK, csvOf } from '../../core/csv.ts';
import { asFailure, Failure } from '../../core/failure.ts';
import { count, quote } from '../../core/text.ts';
import { readItemTable } from '../item-table.ts';
import { ask } from '../link/control.ts';
import { asOneLine, print, printError, printJson } from '../terminal.ts';

export interface RunOptions {
  session: string;
  each?: string;
  startAt?: string;
  output?: string;
  json?: boolean;
}

type Values = Record<string, string>;

const ASK_AGAIN_MS = 3000;

export async function runRecipe(name: string, words: string[], options: RunOptions): Promise<void> {
  const { session, output } = options;
  if (options.startAt !== undefined && !/^\s*0*[1-9]\d*\s*$/.test(options.startAt))
    throw new Failure('invalid_arguments', '--start-at takes the number of an item, counted from 1.');
  if (output) await checkOutput(output);
  const recipe = await ask('recipes.get', { session, name });
  if (recipe.problem) throw new Failure('recipe_broken', `${recipe.problem} It is at ${recipe.path}`);
  const names = recipe.parameters.map((each) => each.name);
  const shared = valuesOf(words, names);
  const table = options.each ? await readItemTable(options.each, names, Object.keys(shared)) : undefined;
  const each = table?.map(({ values }) => ({ ...shared, ...values })) ?? [shared];

  const answer = await runAll({ session, name, each }, options.startAt ? Number(options.startAt) : undefined);
  const { results, message } = answer;
  const read = tableOf(recipe, each, results);
  if (output && results.length > 0) await save(output, answer, read);
  if (options.json) printJson(answer);
  else if (!output && results.some(({ rows, text }) => rows ?? text)) print(csvOf(read).trimEnd());
  if (message === undefined) return printError(`${count(results.length, 'item')} done.`);

  const withLine = (item: string, number: string): string =>
    table ? `${item} (line ${table[Number(number) - 1]?.line})` : item;
  printError(
    asOneLine(
      message
        .replace(/^Item (\d+)/, withLine)
        .replace(/start_at:(?=\d)/g, '--start-at ')
        .replace('Call web_login', 'Run perch login'),
    ),
  );
  for (const { tag, name: label, text } of answer.candidates ?? [])
    printError(asOneLine(`  The page has: ${tag} ${label ?? ''} ${text}`));
  process.exitCode = 1;
}

function valuesOf(words: string[], names: string[]): Values {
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

async function runAll(
  request: { session: string; name: string; each: Values[] },
  startAt: number | undefined,
): Promise<RunAnswer> {
  const [job, results] = [randomUUID(), [] as ItemResult[]];
  const interruption = new AbortController();
  process.on('SIGINT', () => {
    if (interruption.signal.aborted) process.exit(1);
    printError('Stopping once the item in hand is done. Another Ctrl+C cuts it off.');
    interruption.abort();
  });
  let waitingSince: number | undefined;
  for (let start_at = startAt; ;) {
    const answer = await ask('recipes.runSome', { ...request, job, start_at }).catch((error: unknown): RunAnswer => {
      const { code, message } = asFailure(error);
      return {
        ok: false,
        error: code,
        message: `${message} Run the command again${startAt ? ', without --start-at' : ''}: it does no item twice.`,
        completed: 0,
        results: [],
      };
    });
    const waits = answer.error === 'waiting_for_person';
    if (waits && waitingSince === undefined) printError('Waiting for your answer in Perch, in the menu bar.');
    waitingSince = waits ? (waitingSince ?? Date.now()) : undefined;
    // The run has not stopped. The same request rejoins it, and gets these results again.
    if (waits && answer.step === undefined) continue;
    const notes = answer.notes?.filter((note) => note.includes('earlier run')) ?? [];
    for (const note of notes) printError(note.replace('start_at:', '--start-at '));
    for (const { item, line } of answer.results) printError(asOneLine(`${item}/${request.each.length} ${line}`));
    results.push(...answer.results);
    start_at = answer.next_item;
    const all = { ...answer, completed: results.length, results, notes: undefined };
    const isPatient = waitingSince !== undefined && Date.now() - waitingSince < LIMITS.questionMs;
    if (!(answer.ok || isPatient) || start_at === undefined) return all;
    if (waits) await delay(ASK_AGAIN_MS);
    if (interruption.signal.aborted)
      return {
        ...all,
        ok: false,
        error: 'cancelled',
        message: `Stopped ${waits ? 'in' : 'before'} item ${start_at}. Pass start_at:${start_at} to go on.`,
      };
  }
}

/** A line for each row that was read, after the item's own values. */
function tableOf({ parameters }: RecipeView, each: Values[], results: ItemResult[]): string[][] {
  const own = parameters.filter(({ secret }) => !secret).map(({ name }) => name);
  const columns = [...new Set(results.flatMap(({ rows = [] }) => rows.flatMap((row) => Object.keys(row))))];
  const last = results.some(({ text }) => text) ? 'text' : columns.length === 0 ? 'line' : undefined;
  const lines = results.flatMap((result) =>
    (result.rows?.length ? result.rows : [{}]).map((row: Values) => [
      ...own.map((name) => each[result.item - 1]?.[name] ?? ''),
      ...columns.map((column) => (Object.hasOwn(row, column) ? (row[column] ?? '') : '')),
      ...(last ? [result[last] ?? ''] : []),
    ]),
  );
  return [[...own, ...columns, ...(last ? [last] : [])], ...lines];
}

async function checkOutput(path: string): Promise<void> {
  if (!/\.(csv|json)$/i.test(path))
    throw new Failure('invalid_arguments', '--output takes a name that ends in .csv or .json.');
  await access(dirname(resolve(path)), constants.W_OK).catch(() => {
    throw new Failure(
      'invalid_arguments',
      `${path} cannot be written: its folder is not there, or not writable. Nothing was run.`,
    );
  });
}

async function save(chosen: string, answer: RunAnswer, table: string[][]): Promise<void> {
  const [first = 1, ending] = [answer.results[0]?.item, extname(chosen)];
  // The file holds what the run before this one read.
  const path = first > 1 && existsSync(chosen) ? `${chosen.slice(0, -ending.length)}-from-${first}${ending}` : chosen;
  await writeFile(path, /json/i.test(ending) ? `${JSON.stringify(answer, null, 2)}\n` : BYTE_ORDER_MARK + csvOf(table));
  printError(asOneLine(`Wrote ${path}`));
}
