/** Replaces the refs and selectors that a call used with stable selectors that hold placeholders. */
import type { StableSelector } from '#app/contract/page-recipes.ts';
import { Failure } from '#app/base/failure.ts';
import { LEADING_REF, onlyLooks, type PastCall } from '#app/steps/call-history.ts';
import { chooseSelector } from './choose-selector.ts';
import { parametersIn, SELECTOR_KEYS, type Values } from '../placeholders.ts';
import { insertPlaceholders } from './insert-placeholders.ts';
import type { DraftStep } from './generalize.ts';

const GIVE_STEPS = 'Do that step another way, or give the steps yourself.';

export async function targetOf(
  selector: unknown,
  calls: (PastCall | undefined)[],
): Promise<StableSelector | undefined> {
  const found = await Promise.all(calls.map(async (call) => call?.targets.get(String(selector))));
  return found.findLast(Boolean);
}

export async function stableTargets(
  draftSteps: DraftStep[],
  index: number,
  history: PastCall[],
  values: Values,
): Promise<Record<string, unknown>> {
  const calls = draftSteps.map(({ call }) => call);
  const call = calls[index] as PastCall;
  const chosenIn = async (each: PastCall): Promise<string[]> => {
    const { target = '' } = (await targetOf(each.input.selector, [each])) ?? {};
    const selector = target.startsWith('role=radio') ? target : undefined;
    return parametersIn(insertPlaceholders({ values: each.input.values, selector }, values));
  };
  const picked = (await Promise.all(calls.map(chosenIn))).flat();
  const identifying = identifyingValues(values, calls, index);
  const targets: Record<string, unknown> = {};
  for (const key of SELECTOR_KEYS) {
    const used = call.input[key];
    if (typeof used !== 'string') continue;
    const selector = await stableSelectorFor(
      used,
      call,
      history,
      { identifying, picked },
      `Step ${index + 1} (${call.tool})`,
    );
    targets[key] = insertPlaceholders({ [key]: selector }, usableIn(selector, identifying, values))[key];
  }
  return targets;
}

/**
 * The values that may identify this step's row. One that is first entered at or after the step cannot be on the page
 * yet.
 */
function identifyingValues(values: Values, calls: PastCall[], index: number): Values {
  const entered = ({ input: { selector: _selector, to: _to, ...rest } }: PastCall): string[] =>
    parametersIn(insertPlaceholders(rest, values));
  const [before, after] = [
    calls.slice(0, index).flatMap(entered),
    calls
      .slice(index)
      .filter((call) => !onlyLooks(call))
      .flatMap(entered),
  ];
  return new Map([...values].filter(([name]) => before.includes(name) || !after.includes(name)));
}

/**
 * The values to replace in a selector: those that identify the row, or that it quotes whole. A field's label is exempt,
 * since "Title" may be typed into the field Title.
 */
function usableIn(selector: string, identifying: Values, values: Values): Values {
  const label = /role=(?:textbox|searchbox|password|select|combobox)\[name="([^"]*)"/
    .exec(selector)?.[1]
    ?.toLowerCase();
  const isQuoted = (value: string): boolean => selector.includes(`"${value}"`) || selector.includes(`=${value}`);
  return new Map(
    [...values].filter(([name, value]) => value.toLowerCase() !== label && (identifying.has(name) || isQuoted(value))),
  );
}

/** A selector that omits a count or row data from the target's name, unless that part identifies the target. */
function looseSelector(
  { target, loose, secret }: StableSelector,
  values: Values,
  picked: string[],
): string | undefined {
  const chosen = loose && chooseSelector({ ...loose, secret }, values, picked);
  if (!chosen) return undefined;
  const heldBy = (selector: string): string[] => parametersIn(insertPlaceholders({ selector }, values));
  const held = heldBy(target);
  const hasOtherNumber = /\d/.test(
    String(insertPlaceholders({ selector: target }, values).selector).replace(/\{\{.*?\}\}/g, ''),
  );
  if (held.length > 0 && !(hasOtherNumber && held.every((name) => heldBy(chosen).includes(name)))) return undefined;
  const { within, anchors } = loose;
  const varies =
    within === undefined ||
    anchors.some(({ step, height }) => height <= within && chosen.includes(step) && heldBy(step).length > 0);
  return varies ? chosen : undefined;
}

async function stableSelectorFor(
  selector: string,
  call: PastCall,
  history: PastCall[],
  { identifying, picked }: { identifying: Values; picked: string[] },
  where: string,
): Promise<string> {
  const ref = LEADING_REF.exec(selector)?.[0];
  const whole = await targetOf(selector, ref ? [...history, call] : [call]);
  const facts = whole ?? (ref ? await targetOf(ref, history) : undefined);
  const chosen = facts && (looseSelector(facts, identifying, picked) ?? chooseSelector(facts, identifying, picked));
  if (chosen) return whole ? chosen : chosen + selector.slice(ref?.length);
  if (!ref) return selector;
  throw facts
    ? new Failure(
        'ambiguous_selector',
        `${where}: no words on the page tell ${ref} from its like, so it could not be found again. ${GIVE_STEPS}`,
      )
    : new Failure(
        'stale_ref',
        `${where}: ${ref} has not been used on this tab since its last web_navigate. Use it first, or give a selector by role and name.`,
      );
}
