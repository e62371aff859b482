/** The single question that approves a whole run. Approval covers only the operations saved with each step. */
import type { Change } from '#app/contract/confirmations.ts';
import type { Expectation } from '#app/contract/recipes.ts';
import type { ApprovalChannel } from '#app/interfaces/oversight.ts';
import { isOperation } from '#app/steps/operation-match.ts';
import { clip, count } from '#app/base/text.ts';
import type { Replay } from '#app/steps/call-history.ts';
import { relativeTo } from '#app/writes/operation.ts';
import { pageLoadOperations, type Plan } from './plan.ts';
import { stepInWords } from '../step-wording.ts';

const MAX_LISTED = 2000;

function siteOf({ recipe }: Plan): string {
  const origins = recipe.steps.flatMap(({ arguments: { url } }) => URL.parse(String(url))?.origin ?? []);
  return [...new Set(origins)].join(' and ');
}

/**
 * False if the run only reads, or if all its operations are always allowed. A step that sends but has no saved
 * operations is asked about when it sends instead: approving the run could not cover it, and it may be allowed already.
 */
export function needsApproval(plan: Plan, person: ApprovalChannel): boolean {
  const site = siteOf(plan);
  const isAllowed = (operation: string): boolean => person.allows(site, { text: relativeTo(site, operation) });
  if (!pageLoadOperations(plan.recipe).every(isAllowed)) return true;
  return plan.recipe.steps.some(({ expect }, index) =>
    expect?.operations ? !expect.operations.every(isAllowed) : plan.changes[index] && !expect?.sends,
  );
}

export function runQuestion(name: string, plan: Plan, items: [number, Record<string, string>][]): Change {
  const { steps } = plan.recipe;
  const site = siteOf(plan);
  const operations = [
    ...new Set(steps.flatMap(({ expect }) => [...(expect?.operations ?? []), ...(expect?.on_load ?? [])])),
  ];
  const inWords = (values: Record<string, string>): string =>
    Object.entries(values)
      .map(([key, value]) => `${key}: ${clip(value, 2000)}`)
      .join(' · ');
  const listed = items.filter(([, values]) => Object.keys(values).length > 0);
  const more = listed.length - MAX_LISTED;
  return {
    site,
    verbPhrase: `run, for ${count(items.length, 'item')}, the recipe`,
    control: name,
    facts: [{ name: 'Steps', value: steps.map((step, index) => `${index + 1}. ${stepInWords(step)}`).join('\n') }],
    sends: [
      {
        fields: [
          ...listed.slice(0, MAX_LISTED).map(([item, values]) => ({ name: `Item ${item}`, value: inWords(values) })),
          ...(more > 0 ? [{ name: 'Not shown', value: count(more, 'more item') }] : []),
        ],
        hidden: operations.map((operation) => ({ name: 'Sends', value: relativeTo(site, operation) })),
      },
    ],
    rules: [],
  };
}

/** Approves the step's input, which the question showed, and those of its writes that match a saved operation. */
export function approvalOf({ operations = [], on_load = [] }: Expectation): Replay['isApproved'] {
  return ({ operation }) =>
    operation === undefined || [...operations, ...on_load].some((saved) => isOperation(saved, operation));
}
