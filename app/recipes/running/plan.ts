/** Works out, before a run, which of a recipe's steps may change the site. */
import type { Recipe, Step } from '#app/contract/recipes.ts';
import type { StepKind } from '#app/steps/call-history.ts';
import { namesAChange } from '#app/writes/predict-change.ts';
import { SOCKET } from '#app/writes/receipt.ts';
import { selectorParts } from '../selector-parts.ts';

/** A recipe, ready to run. */
export interface Plan {
  recipe: Recipe;
  kinds: StepKind[];
  /** For each step, whether it may change the site. */
  changes: boolean[];
  /** The time that fills the steps' date placeholders, fixed for the whole run. */
  now: Date;
  isDry: boolean;
}

/** For each step, whether it may change the site: judged by its saved expectation, or else by its kind and place. */
export function changingSteps(steps: Step[], kinds: StepKind[]): boolean[] {
  const last = kinds.findLastIndex((kind) => kind !== 'looks');
  const readsAtEnd = kinds.at(-1) === 'looks' || steps[last]?.expect?.downloads;
  const lastSending = steps.findLastIndex(({ expect }) => expect?.sends && !expect.searches);
  return steps.map((step, index) => {
    const { sends, searches, operations = [] } = step.expect ?? {};
    if (kinds[index] === 'looks' || kinds[index] === 'opens' || searches) return false;
    if (sends) return true;
    // Before the step that sends, a control named Delete only opens the confirmation.
    const mayAct = index > lastSending && mayActUnseen(step);
    const usesSocket = operations.some((operation) => operation.startsWith(`${SOCKET} `));
    return kinds[index] === 'commits' && (mayAct || usesSocket || (index === last && !readsAtEnd));
  });
}

/** What the recipe's pages send by themselves as they load. Any step may open such a page, or overlap with its loading. */
export function pageLoadOperations({ steps }: Recipe): string[] {
  return [...new Set(steps.flatMap(({ expect }) => expect?.on_load ?? []))];
}

/** Whether a dry run must stop before the step's input. Other steps go ahead with their writes held back. */
export function stopsDryRun({ recipe, kinds, changes }: Plan, index: number): boolean {
  const step = recipe.steps[index] as Step;
  const { operations, sends } = step.expect ?? {};
  if (changes[index] || sends || operations) return true;
  return kinds[index] === 'commits' && mayActUnseen(step);
}

/** A script, a site's tool, an accepted dialog or a control named like Delete may act without any visible request. */
function mayActUnseen({ arguments: { selector, js, name, accept, text } }: Step): boolean {
  const words =
    /(?:name|text)="([^"]*)"\]?$/.exec(selectorParts(typeof selector === 'string' ? selector : '').at(-1) ?? '')?.[1] ??
    '';
  return js !== undefined || name !== undefined || accept === true || (text === undefined && namesAChange(words));
}
