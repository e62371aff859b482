import type { Command } from 'commander';
import type { RecipeView } from '../../contract/recipes.ts';
import { DEFAULT_SESSION } from '../../core/session-name.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printJson, printTable } from '../terminal.ts';
import type { RunOptions } from './recipe-run.ts';

const EXAMPLES = `
Examples:
  perch recipe run "close issue" number=12 --session work
  perch recipe run prices --each rows.csv --output prices.csv
  perch recipe run remind --each overdue.xlsx --keep-going --report report.csv`;

interface Options {
  session: string;
  json?: boolean;
}

export function addRecipeCommands(program: Command): void {
  const recipe = program.command('recipe').description('list and run the jobs that an AI app has saved');
  const add = (usage: string, description: string): Command =>
    recipe.command(usage).description(description).option('--session <name>', "the recipe's session", DEFAULT_SESSION);

  recipe
    .command('list')
    .description('list the recipes')
    .option('--session <name>', 'only those of this session')
    .option('--json', 'print them as JSON')
    .action(async ({ session, json }: Partial<Options>) => {
      const recipes = await ask('recipes.list', { session });
      if (json) printJson(recipes);
      else if (recipes.length === 0)
        print('There are no recipes yet. Have an AI app do a job, then ask it to save that as one.');
      else printTable([['RECIPE', 'SESSION', 'PARAMETERS', 'LAST RUN', 'DESCRIPTION'], ...recipes.map(rowOf)]);
    });

  add('show <name>', "print a recipe's steps, and where its file is")
    .option('--json', 'print it as JSON')
    .action(async (name: string, { session, json }: Options) => {
      const view = await ask('recipes.get', { session, name });
      if (json) printJson(view);
      else print(linesOf(view).map(asOneLine).join('\n'));
      if (view.problem) process.exitCode = 1;
    });

  add('delete <name>', 'delete a recipe').action(async (name: string, { session }: Options) => {
    await ask('recipes.delete', { session, name });
    print(asOneLine(`Deleted ${name}.`));
  });

  add('run <name> [key=value...]', 'run a recipe once, or for each row of a table')
    .option('--each <file>', 'a CSV or xlsx file whose headers name the parameters, or - for standard input')
    .option('--each-from <recipe>', 'take the items from the rows that this recipe reads')
    .option('--keep-going', 'go on after an item that is not done')
    .option('--dry-run', 'take each item up to its first write, and send nothing')
    .option('--report <file>', 'write every row with its status to this .csv file, which --each can run again')
    .option('--start-at <item>', 'the item to begin with, counted from 1')
    .option('--output <file>', 'write what it reads to this .csv or .json file')
    .option('--json', 'print the outcome as JSON, instead of what it reads as CSV')
    .addHelpText('after', EXAMPLES)
    .action(async (name: string, words: string[], options: RunOptions) =>
      (await import('./recipe-run.ts')).runRecipe(name, words, options),
    );
}

function rowOf({
  name,
  session,
  grant,
  saved_by,
  parameters,
  runs: [last],
  problem,
  description,
}: RecipeView): string[] {
  return [
    grant ? `${name} (only for ${saved_by ?? 'a cloud app'})` : name,
    session,
    parameters.map((each) => each.name).join(', ') || '-',
    last ? `${localTime(last.at)} ${last.outcome}, ${last.done} of ${last.items}` : '-',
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
