/** Turns the person's values and table into the input for `recipe_run` and its watcher. */
import type { RecipeInfo } from '#app/contract/recipes.ts';
import type { RunWatcher } from '#app/interfaces/browser.ts';
import type { ItemTable } from './item-table.ts';

type Values = Record<string, string>;
type Signature = Pick<RecipeInfo, 'name' | 'parameters'>;

export function takes({ parameters }: Signature, name: string): boolean {
  return parameters.some((each) => each.name === name);
}

/** Routes each value to the recipe, to the `source` recipe that reads its list, or to both, by their parameters. */
export function sharedValues(
  given: Values,
  recipe: Signature,
  source?: Signature,
): { arguments?: Values; each_from?: { name: string; arguments: Values } } {
  const only = (isWanted: (name: string) => boolean): Values =>
    Object.fromEntries(Object.entries(given).filter(([name]) => isWanted(name)));
  const own = only((name) => !source || takes(recipe, name) || !takes(source, name));
  return {
    ...(Object.keys(own).length > 0 && { arguments: own }),
    ...(source && { each_from: { name: source.name, arguments: only((name) => takes(source, name)) } }),
  };
}

/** The table with the columns of secret parameters blanked, for the run's record. */
export function publicTable(
  { headers, items, columns }: ItemTable,
  { parameters }: Signature,
): RunWatcher['table'] & {} {
  const secret = new Set(parameters.flatMap(({ name, secret: isSecret }) => (isSecret ? (columns[name] ?? []) : [])));
  return { headers, rows: items.map(({ cells }) => cells.map((cell, at) => (secret.has(at) ? '' : cell))) };
}
