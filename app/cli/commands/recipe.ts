import type { Command } from 'commander';
import { LIMITS } from '#app/contract/limits.ts';
import type { RecipeView } from '#app/contract/recipes.ts';
import type { ScheduleView } from '#app/contract/schedules.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { DEFAULT_SESSION } from '#app/settings/session-name.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printJson, printTable } from '../terminal.ts';
import type { RunOptions } from './recipe-run.ts';
import type { ScheduleOptions } from './recipe-schedule.ts';

const EXAMPLES = `
Examples:
  perch recipe run "close issue" number=12 --session work
  perch recipe run prices --each rows.csv --output prices.csv
  perch recipe run remind --each overdue.xlsx --keep-going --report report.csv`;

const SCHEDULE_EXAMPLES = `
Examples:
  perch recipe schedule remind --cron "0 9 * * 5" --each overdue.xlsx --keep-going --session work
  perch recipe schedule prices --cron "0 7 * * *" --output "prices-{{today:yyyy-MM-dd}}.csv"`;

interface Options {
  session: string;
  json?: boolean;
}

export function addRecipeCommands(program: Command): void {
  const recipe = program.command('recipe').description('record, run and schedule jobs');
  const add = (usage: string, description: string): Command =>
    recipe.command(usage).description(description).option('--session <name>', "the recipe's session", DEFAULT_SESSION);

  recipe
    .command('list')
    .description('list the recipes')
    .option('--session <name>', 'only those of this session')
    .option('--json', 'print them as JSON')
    .action(async ({ session, json }: Partial<Options>) => {
      const [views, schedules] = [await ask('recipes.list', { session }), await ask('schedules.list', {})];
      const recipes = views.map((view) => ({ ...view, schedule: schedules.find((each) => isSameRecipe(each, view)) }));
      if (json) printJson(recipes);
      else if (recipes.length === 0)
        print('There are no recipes yet. Have an AI app do a job, then ask it to save that as one.');
      else
        printTable([['RECIPE', 'SESSION', 'PARAMETERS', 'LAST RUN', 'NEXT RUN', 'DESCRIPTION'], ...recipes.map(rowOf)]);
    });

  add('show <name>', "print a recipe's steps, and where its file is")
    .option('--json', 'print it as JSON')
    .action(async (name: string, { session, json }: Options) => {
      const view = await ask('recipes.get', { session, name });
      if (json) printJson(view);
      else print(linesOf(view).map(asOneLine).join('\n'));
      if (view.problem) process.exitCode = 1;
    });

  add('record <name> <url>', 'do a job once in a window, and keep it as a recipe').action(
    async (name: string, url: string, options: Options) =>
      (await import('./recipe-record.ts')).recordRecipe(name, url, options),
  );

  add('delete <name>', 'delete a recipe').action(async (name: string, { session }: Options) => {
    await ask('recipes.delete', { session, name });
    print(asOneLine(`Deleted ${name}.`));
  });

  const withList = (usage: string, description: string, file: string): Command =>
    add(usage, description)
      .option('--each <file>', `a CSV or xlsx file whose headers name the parameters, ${file}`)
      .option('--encoding <name>', "that file's encoding, if it is not UTF-8 or UTF-16")
      .option('--each-from <recipe>', 'take the items from the rows that this recipe reads')
      .option('--keep-going', 'go on after an item that is not done')
      .option('--dry-run', 'take each item up to its first write, and send nothing')
      .option('--report <file>', 'write every row with its status to this .csv file, which --each can run again')
      .option('--output <file>', 'write what it reads to this .csv or .json file');

  withList('run <name> [key=value...]', 'run a recipe once, or for each row of a table', 'or - for standard input')
    .option('--start-at <item>', 'the item to begin with, counted from 1')
    .option('--json', 'print the outcome as JSON, instead of what it reads as CSV')
    .addHelpText('after', EXAMPLES)
    .action(async (name: string, words: string[], options: RunOptions) =>
      (await import('./recipe-run.ts')).runRecipe(name, words, options),
    );

  withList('schedule <name> [key=value...]', 'approve a recipe, and have it run by itself', 'read afresh each time')
    .requiredOption('--cron <expression>', 'when it runs, such as "30 9 * * 1-5" for 9:30 on weekdays')
    .option('--timezone <name>', "the zone of that time (default: this machine's)")
    .option('--max-rows <number>', `a longer list waits for you (default: ${LIMITS.scheduledItems})`)
    .option('--only-new', 'send only the rows that no earlier run has done')
    .option('--resend', 'send every row each time, even if an earlier run has done it')
    .option('--json', 'print the schedule as JSON')
    .addHelpText('after', SCHEDULE_EXAMPLES)
    .action(async (name: string, words: string[], options: ScheduleOptions) =>
      (await import('./recipe-schedule.ts')).scheduleRecipe(name, words, options),
    );

  add('unschedule <name>', "remove a recipe's schedule").action(async (name: string, { session }: Options) => {
    await ask('schedules.remove', { session, name });
    print(asOneLine(`${name} no longer runs by itself.`));
  });
}

type Listed = RecipeView & { schedule?: ScheduleView };

function nextOf({ waits, next }: ScheduleView): string {
  if (waits) return waits === 'sign_in' ? 'once you have signed in' : 'once you have approved it';
  return next ? localTime(next) : '-';
}

/** A schedule's last attempt has no run record if nothing could be run, or nothing had to be. */
function lastOf({ runs: [run], schedule }: Listed): string {
  const last = schedule?.last;
  if (last && !last.run && last.at > (run?.at ?? '')) return `${localTime(last.at)} ${last.says}`;
  return run ? `${localTime(run.at)} ${run.outcome}, ${run.done} of ${run.items}${run.due ? ', late' : ''}` : '-';
}

function rowOf(recipe: Listed): string[] {
  const { name, session, grant, saved_by, parameters, schedule, problem, description } = recipe;
  return [
    grant ? `${name} (only for ${saved_by ?? 'a cloud app'})` : name,
    session,
    parameters.map((each) => each.name).join(', ') || '-',
    lastOf(recipe),
    schedule ? nextOf(schedule) : '-',
    problem ?? description,
  ];
}

function linesOf({ name, problem, description, parameters, steps, path }: RecipeView): string[] {
  const takes = parameters.length > 0 ? [`Parameters: ${parameters.map((each) => each.name).join(', ')}`] : [];
  return [
    `${name}: ${problem ?? description}`,
    ...takes,
    ...steps.map((step, index) => `${index + 1}. ${step}`),
    `File: ${path}`,
  ];
}
