/** Validates a run's items, and turns a recipe's step into the tool call for one item. */
import { basename, extname } from 'node:path';
import type { Recipe, Step } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { NEW_TAB } from '#app/steps/new-tab.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { quote } from '#app/base/text.ts';
import type { StepKind, ToolCall } from '#app/steps/call-history.ts';
import { fillPlaceholders, parametersIn, type Values } from '../placeholders.ts';
import { brokenRecipe } from '../recipe-store.ts';

export interface Item {
  values: Values;
  /** Why the item cannot be run. */
  fault?: string;
}

/** Supplies a dummy value for every placeholder, so that a step can be validated without an item. */
const DUMMY_VALUES = new (class extends Map<string, string> {
  override get(): string {
    return '1';
  }
})();

/** Returns each step's kind. Throws if a step's arguments are not valid for its tool. */
export function validateSteps(name: string, steps: Step[], { checkStep }: RecipeContext): StepKind[] {
  return steps.map(({ tool, arguments: input }, index) => {
    try {
      if ('session' in input || (input.tab ?? NEW_TAB) !== NEW_TAB)
        throw new Failure('invalid_arguments', 'a step names no session or tab');
      return checkStep(tool, fillPlaceholders(input, DUMMY_VALUES)).kind;
    } catch (error) {
      throw brokenRecipe(name, `step ${index + 1}: ${asFailure(error).message}`);
    }
  });
}

/** A step is skipped if its parameters are all optional and empty, so that its field keeps its value. */
export function isSkipped({ arguments: input }: Step, { parameters }: Recipe, values: Values): boolean {
  const { selector: _selector, url: _url, ...entered } = input;
  const names = parametersIn(entered);
  return names.length > 0 && names.every((name) => parameters[name]?.optional && !values.get(name)?.trim());
}

export function toolCallOf(
  { tool, arguments: input }: Step,
  values: Values,
  now: Date,
  context: RecipeContext,
): ToolCall {
  const call = context.checkStep(tool, fillPlaceholders(input, values, now));
  if (call.kind === 'opens') parseAddress(String(call.input.url));
  return call;
}

/** Validates every item before any is run. With `keepsGoing`, a bad item gets a `fault` instead of failing the list. */
export function validateItems(
  recipe: Recipe,
  sent: Record<string, unknown>[],
  keepsGoing: boolean,
  context: RecipeContext,
): Item[] {
  const [names, now] = [Object.keys(recipe.parameters), new Date()];
  // A step that uses an earlier step's result cannot be checked until that has run.
  const varying = recipe.steps.filter(({ arguments: input }) => {
    const used = parametersIn(input);
    return used.length > 0 && used.every((name) => names.includes(name));
  });
  return sent.map((given, index) => {
    let values: Values | undefined;
    try {
      values = valuesOf(given, recipe);
      for (const step of varying) if (!isSkipped(step, recipe, values)) toolCallOf(step, values, now, context);
      return { values };
    } catch (error) {
      const { code, message } = asFailure(error);
      if (keepsGoing && values) return { values, fault: message };
      throw new Failure(
        code === 'invalid_url' ? 'invalid_arguments' : code,
        `${sent.length > 1 ? `Item ${index + 1}: ` : ''}${message} Nothing was run.`,
      );
    }
  });
}

/** The item's values without the secret ones, in the order of the parameters. Safe to store and show. */
export function publicValues({ parameters }: Recipe, { values }: Item): Record<string, string> {
  return Object.fromEntries(
    Object.entries(parameters).flatMap(([name, { secret }]) => (secret ? [] : [[name, values.get(name) ?? '']])),
  );
}

/** Makes items of the rows that the recipe `source` read. Keeps the columns that name a parameter not in `given`. */
export function itemsFromRows(
  source: string,
  rows: Record<string, string>[],
  recipe: Recipe,
  given: string[],
): Record<string, string>[] {
  const wanted = new Set(Object.keys(recipe.parameters).map(parameterKey)).difference(new Set(given.map(parameterKey)));
  const items = rows.map((row) =>
    Object.fromEntries(Object.entries(row).filter(([column]) => wanted.has(parameterKey(column)))),
  );
  if (items.length > 0 && items.every((item) => Object.keys(item).length === 0))
    throw new Failure(
      'invalid_arguments',
      `${quote(source)} reads the columns ${quote(Object.keys(rows[0] ?? {}).join(', '), 300)}, and none is a parameter of this recipe (${Object.keys(recipe.parameters).join(', ')}). Name them alike. Nothing was run.`,
    );
  return items;
}

function valuesOf(given: Record<string, unknown>, { parameters }: Recipe): Values {
  const names = Object.keys(parameters);
  const takes = names.length > 0 ? `The recipe takes ${names.join(', ')}.` : 'The recipe takes no arguments.';
  const refuse = (fault: string): never => {
    throw new Failure('invalid_arguments', `${fault}. ${takes}`);
  };
  const values = new Map<string, string>();
  for (const [key, value] of Object.entries(given)) {
    const name = names.find((each) => each === key) ?? names.find((each) => parameterKey(each) === parameterKey(key));
    if (!name) return refuse(`${quote(key, 50)} is not a parameter`);
    if (values.has(name)) refuse(`${name} is given twice`);
    // A larger number has already lost digits in JSON.
    const isExact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (typeof value === 'string' || typeof value === 'boolean' || isExact)
      values.set(name, String(value).toWellFormed());
    else if (value !== null) refuse(`${name} must be text`);
  }
  for (const name of names) if (parameters[name]?.optional && !values.has(name)) values.set(name, '');
  const missing = names.filter((name) => !values.has(name));
  return missing.length > 0 ? refuse(`${missing.join(', ')} ${missing.length > 1 ? 'are' : 'is'} missing`) : values;
}

/** Points a name such as `r.csv` at the file that this item downloaded, which may have been saved as `r (2).csv`. */
export function withOwnDownloads(call: ToolCall, downloads: string[]): ToolCall {
  const unnumbered = (path: string): string => basename(path, extname(path)).replace(/ \(\d+\)$/, '') + extname(path);
  const own = (path: string): string => downloads.findLast((name) => unnumbered(name) === unnumbered(path)) ?? path;
  const { paths, file } = call.input as { paths?: string[]; file?: string };
  const input = {
    ...call.input,
    ...(paths && { paths: paths.map((path) => (downloads.includes(path) ? path : own(path))) }),
    ...(file && { file: own(file) }),
  };
  return { ...call, input };
}
