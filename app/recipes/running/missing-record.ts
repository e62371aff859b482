/**
 * Tells an item whose record is not on the site (`not_found`) from a recipe that no longer fits the site (`failed`).
 */
import { ignore } from '#app/base/async.ts';
import type { Step } from '#app/contract/recipes.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import { saysNothingFound } from '#app/steps/site-messages.ts';
import { hasNextPage } from '#app/tools/pagers.ts';
import { fillPlaceholders, parametersIn, type Values } from '../placeholders.ts';
import { selectorParts } from '../selector-parts.ts';
import { targetInWords } from '../step-wording.ts';
import type { Plan } from './plan.ts';

/** The step's selector up to its last placeholder, filled in. This is the part that finds the item's record. */
export function recordSelector({ recipe, now }: Plan, index: number, values: Values): string {
  const { selector } = (recipe.steps[index] as Step).arguments;
  const parts = typeof selector === 'string' ? selectorParts(selector) : [];
  const last = parts.findLastIndex((part) => parametersIn({ selector: part }).length > 0);
  const prefix = parts.slice(0, last + 1).join(' >> ');
  return prefix && String(fillPlaceholders({ selector: prefix }, values, now).selector);
}

/** For a step whose page or target is missing: whether the missing thing is the item's record. */
export async function isRecordMissing(
  plan: Plan,
  index: number,
  values: Values,
  { callerSession, tab }: RecipeContext,
): Promise<boolean> {
  const { steps } = plan.recipe;
  const { url } = (steps[index] as Step).arguments;
  if (url !== undefined) return parametersIn({ url }).length > 0;
  const hasSearched = steps.slice(0, index).some((each) => parametersIn(each.arguments).length > 0);
  const selector = recordSelector(plan, index, values);
  const isMissing = callerSession.withPage({ tab }, async (page) =>
    selector
      ? (await page.find(selector, 1)).count === 0
      : hasSearched && saysNothingFound((await page.read('text', undefined, false)).text),
  );
  return (await isMissing.catch(ignore)) ?? false;
}

/** A run turns no pages, so a record that a list lacks may still be on the site. */
export async function explainMissingRecord(selector: string, { callerSession, tab }: RecipeContext): Promise<string> {
  const lack = `The page lacks ${targetInWords(selector)}.`;
  return (await callerSession.withPage({ tab }, hasNextPage).catch(ignore))
    ? `${lack} It may be on a later page of the list, where a run does not look. Save the job with a search for it.`
    : lack;
}
