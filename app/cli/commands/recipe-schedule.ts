import { resolve } from 'node:path';
import { cronInWords, localTimezone } from '#app/contract/cadence.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { Failure } from '#app/base/failure.ts';
import { count } from '#app/base/text.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printJson } from '../terminal.ts';
import { recipesAndValues, type RunOptions } from './recipe-run.ts';

export interface ScheduleOptions extends RunOptions {
  cron: string;
  timezone?: string;
  maxRows?: string;
  resend?: boolean;
  onlyNew?: boolean;
}

/** Keeps a leading `~/` for the app to expand: a path with a date is quoted, so the shell has not expanded it. */
function absolute(path: string | undefined): string | undefined {
  return path === undefined || path.startsWith('~/') ? path : resolve(path);
}

export async function scheduleRecipe(name: string, words: string[], options: ScheduleOptions): Promise<void> {
  const { session, each, output, report, maxRows = String(LIMITS.scheduledItems) } = options;
  if (!/^\s*\d+\s*$/.test(maxRows) || Number(maxRows) < 1 || Number(maxRows) > LIMITS.listItems)
    throw new Failure('invalid_arguments', `--max-rows takes a number from 1 to ${LIMITS.listItems}.`);
  if (each === '-') throw new Failure('invalid_arguments', 'A schedule has no standard input. Give --each a file.');
  const { recipe, source, given } = await recipesAndValues(name, words, options);
  if (options.resend && options.onlyNew)
    throw new Failure('invalid_arguments', 'Give --resend or --only-new, not both.');
  const replaces = (await ask('schedules.list', {})).some((other) => isSameRecipe(other, recipe));
  const schedule = await ask('schedules.set', {
    session,
    name,
    digests: [recipe.digest, ...(source ? [source.digest] : [])],
    cron: options.cron,
    timezone: options.timezone ?? localTimezone(),
    arguments: given,
    each: absolute(each),
    layout: { encoding: options.encoding },
    each_from: source?.name,
    output: absolute(output),
    report: absolute(report),
    max_rows: Number(maxRows),
    keep_going: options.keepGoing,
    dry_run: options.dryRun,
    sends: options.resend ? 'all' : options.onlyNew ? 'new' : 'changed',
  });
  if (options.json) return printJson(schedule);
  const limit = (each ?? source) ? `, for up to ${count(schedule.max_rows, 'row')} a run` : '';
  const lines = [
    `Scheduled ${recipe.name}. ${cronInWords(schedule.cron, schedule.timezone)}; next at ${localTime(schedule.next ?? '')}.`,
    ...(replaces ? ['This replaces its earlier schedule.'] : []),
    `You have approved these steps${limit}:`,
    ...recipe.steps.map((step, index) => `  ${index + 1}. ${step}`),
    'It runs while Perch is open. To keep it so, choose Open at Login in its menu.',
  ];
  print(lines.map(asOneLine).join('\n'));
}
