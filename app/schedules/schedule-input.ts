/** Resolves and validates a schedule's recipes, list and files. */
import type { RecipeInfo } from '#app/contract/recipes.ts';
import type { ScheduleTerms } from '#app/contract/schedules.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import { datedPath } from '#app/recipes/lists/dated-path.ts';
import { readItemTable, type ItemTable } from '#app/recipes/lists/item-table.ts';
import { takes } from '#app/recipes/lists/list-input.ts';
import { checkPaths, isSameFile } from '#app/recipes/lists/run-files.ts';

type Paths = Pick<ScheduleTerms, 'each' | 'output' | 'report'>;

function refuse(why: string): never {
  throw new Failure('invalid_arguments', why);
}

/** The scheduled recipe and its `each_from` recipe, if any. Throws if either is broken. */
export function recipesOf({ session, name, each_from }: ScheduleTerms, recipes: Recipes): [RecipeInfo, RecipeInfo?] {
  const usable = (recipeName: string): RecipeInfo => {
    const view = recipes.infoOf({ session, name: recipeName });
    if (view.problem) throw new Failure('recipe_broken', view.problem);
    return view;
  };
  return each_from === undefined ? [usable(name)] : [usable(name), usable(each_from)];
}

/** The paths with their dates filled in. Throws unless the output and the report can be written. */
export async function resolvePaths({ each, output, report }: Paths, day: Date): Promise<Paths> {
  const dated = (path: string | undefined): string | undefined => (path === undefined ? path : datedPath(path, day));
  const paths = { each: dated(each), output: dated(output), report: dated(report) };
  // The person may edit the list while a run waits, and the report would then undo that.
  if (isSameFile(paths.each, paths.report)) refuse('The report would replace the list. Give it another name.');
  await checkPaths(paths);
  return paths;
}

export function readScheduledTable(path: string, terms: ScheduleTerms, { parameters }: RecipeInfo): Promise<ItemTable> {
  return readItemTable(path, parameters, Object.keys(terms.arguments), terms.layout);
}

/** Rejects, when the schedule is set, whatever would make every run fail. */
export async function checkTerms(terms: ScheduleTerms, recipe: RecipeInfo, source?: RecipeInfo): Promise<void> {
  const { each, arguments: given } = terms;
  if (each !== undefined && source) refuse('Take the list from a file or from a recipe, not from both.');
  if (source?.path === recipe.path) refuse('A recipe cannot read its own list.');
  if (source && !source.readsRows) refuse(`${quote(source.name)} reads no rows, so it cannot give a list.`);
  const all = [...recipe.parameters, ...(source?.parameters ?? [])];
  for (const name of Object.keys(given)) {
    if (!takes(recipe, name) && !(source && takes(source, name)))
      refuse(
        `${quote(name)} is not a parameter. The recipe takes ${all.map((parameter) => parameter.name).join(', ') || 'none'}.`,
      );
    if (all.some((parameter) => parameter.name === name && parameter.secret))
      refuse(`${name} is a secret, which a schedule does not keep. Give it in a column of the list.`);
  }
  const unlisted = source?.parameters ?? (each === undefined ? recipe.parameters : []);
  const missing = unlisted.filter(({ name, optional }) => !optional && !Object.hasOwn(given, name));
  if (missing.length > 0)
    refuse(`Give a value for ${missing.map(({ name }) => name).join(', ')}, or a list that has it.`);

  const paths = await resolvePaths(terms, new Date());
  // A file with a date in its name need not be there yet.
  if (paths.each !== undefined && !each?.includes('{{')) await readScheduledTable(paths.each, terms, recipe);
}
