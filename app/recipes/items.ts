/** Checks a run's arguments, all of them before the first step. */
import type { Recipe } from '../contract/recipes.ts';
import { parameterKey } from '../contract/session-key.ts';
import { parseAddress } from '../core/address.ts';
import { asFailure, Failure } from '../core/failure.ts';
import type { RecipeContext } from '../core/recipe-book.ts';
import type { ToolCall } from '../core/trail.ts';
import { quote } from '../core/text.ts';
import { filled, type Values } from './placeholders.ts';
import { broken } from './shelf.ts';

export interface Item {
  calls: ToolCall[];
  /** Its values that are not secret, by which it is known again. */
  identity: string;
  label: string;
}

export function itemsOf(name: string, recipe: Recipe, sent: Record<string, unknown>[], context: RecipeContext): Item[] {
  const names = Object.keys(recipe.parameters);
  const callsFor = (values: Values): ToolCall[] =>
    recipe.steps.map(({ tool, arguments: input }) => context.checkStep(tool, filled(input, values)));
  const check = ({ kind, input }: ToolCall): unknown => kind === 'opens' && parseAddress(String(input.url));
  recipe.steps.forEach(({ tool, arguments: input }, index) => {
    try {
      if ('session' in input || 'tab' in input)
        throw new Failure('invalid_arguments', 'a step names no session or tab');
      context.checkStep(tool, filled(input, new Map(names.map((each) => [each, '1']))));
    } catch (error) {
      throw broken(name, `step ${index + 1}: ${asFailure(error).message}`);
    }
  });

  return sent.map((given, index) => {
    try {
      const values = valuesOf(given, names);
      const calls = callsFor(values);
      calls.forEach(check);
      const open = names.filter((each) => !recipe.parameters[each]?.secret).map((each) => values.get(each));
      return { calls, identity: JSON.stringify(open), label: open[0] ?? '' };
    } catch (error) {
      const { code, message } = asFailure(error);
      throw new Failure(
        code === 'invalid_url' ? 'invalid_arguments' : code,
        `${sent.length > 1 ? `Item ${index + 1}: ` : ''}${message} Nothing was run.`,
      );
    }
  });
}

function valuesOf(given: Record<string, unknown>, names: string[]): Values {
  const takes = names.length > 0 ? `The recipe takes ${names.join(', ')}.` : 'The recipe takes no arguments.';
  const refuse = (fault: string): never => {
    throw new Failure('invalid_arguments', `${fault}. ${takes}`);
  };
  const values = new Map<string, string>();
  for (const [key, value] of Object.entries(given)) {
    const name = names.find((each) => each === key) ?? names.find((each) => parameterKey(each) === parameterKey(key));
    if (!name) return refuse(`${quote(key, 50)} is not a parameter`);
    if (values.has(name)) refuse(`${name} is given twice`);
    // A number with more digits than JSON keeps is no longer the one that was meant.
    const isExact = typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    if (typeof value === 'string' || typeof value === 'boolean' || isExact)
      values.set(name, String(value).toWellFormed());
    else if (value !== null) refuse(`${name} must be text`);
  }
  const missing = names.filter((name) => !values.has(name));
  return missing.length > 0 ? refuse(`${missing.join(', ')} ${missing.length > 1 ? 'are' : 'is'} missing`) : values;
}
