/** What `recipe_run` and its watcher are given for a list, from the values and the table that the person gave. */
import type { RecipeView } from '#app/contract/recipes.ts';
import type { RunWatcher } from '#app/interfaces/browser.ts';
import type { ItemTable } from './item-table.ts';

type Values = Record<string, string>;
type Takes = Pick<RecipeView, 'name' | 'parameters'>;

export function takes({ parameters }: Takes, name: string): boolean {
  return parameters.some((each) => each.name === name);
}

/** A value goes to the recipe, to the `source` that reads its list, or to both, by their parameters. */
export function sharedValues(
  given: Values,
  recipe: Takes,
  source?: Takes,
): { arguments?: Values; each_from?: { name: string; arguments: Values } } {
  const only = (isWanted: (name: string) => boolean): Values =>
    Object.fromEntries(Object.entries(given).filter(([name]) => isWanted(name)));
  const own = only((name) => !source || takes(recipe, name) || !takes(source, name));
  return {
    ...(Object.keys(own).length > 0 && { arguments: own }),
    ...(source && { each_from: { name: source.name, arguments: only((name) => takes(source, name)) } }),
  };
}

/** The table as a run's record may keep it: the columns of secret parameters are empty. */
export function openTable({ headers, items, columns }: ItemTable, { parameters }: Takes): RunWatcher['table'] & {} {
  const secret = new Set(parameters.flatMap(({ name, secret: isSecret }) => (isSecret ? (columns[name] ?? []) : [])));
  return { headers, rows: items.map(({ cells }) => cells.map((cell, at) => (secret.has(at) ? '' : cell))) };
}
