/** Builds a recipe from a tab's call history, from steps that the caller gives, or from a recording. */
import { LIMITS } from '#app/contract/limits.ts';
import { PARAMETER_NAME, type Expectation, type Recipe, type Step } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { Failure } from '#app/base/failure.ts';
import type { SaveRequest, RecipeContext } from '#app/interfaces/recipes.ts';
import { count, quote } from '#app/base/text.ts';
import { onlyLooks, type PastCall } from '#app/steps/call-history.ts';
import { ignore } from '#app/base/async.ts';
import {
  fillPlaceholders,
  parametersIn,
  SELECTOR_KEYS,
  parseCheckbox,
  type Fields,
  type Values,
} from '../placeholders.ts';
import { withPagesJoined } from '../join-pages.ts';
import { expectationFor, addRecordChecks } from './expectations.ts';
import { insertPlaceholders } from './insert-placeholders.ts';
import { linkResults, linkCheckboxes, notesOnDates, requireOnePlace, type DraftStep } from './generalize.ts';
import { keepSecretsOut, type KnownSecrets } from './secrets.ts';
import { stableTargets } from './targets.ts';

export type BuiltRecipe = Pick<Recipe, 'parameters' | 'steps'> & { notes: string[] };

/** A recipe being built. */
export interface Draft {
  draftSteps: DraftStep[];
  history: PastCall[];
  values: Values;
  /** `values`, split into ordinary text and checkbox states. */
  texts: Values;
  checkboxes: Values;
  /** Parameters that the steps already hold as placeholders, so their values are not searched for. */
  placed: Set<string>;
  secret: Set<string>;
  knownSecrets: KnownSecrets;
}

export async function buildRecipe(request: SaveRequest, context: RecipeContext): Promise<BuiltRecipe> {
  const { callerSession, tab, scope } = context;
  const values = valuesOf(request.parameters ?? {});
  const history = callerSession.callHistory(tab)?.calls ?? [];
  const notes: string[] = [];
  const draftSteps =
    request.steps?.map((step) => draftFromGivenStep(step, history, values, context)) ??
    (await draftsFromHistory(history, request.navigations ?? 1, notes));
  const look = async (selector: string): Promise<boolean | undefined> =>
    (await callerSession.withPage({ tab }, (page) => page.stableSelectors(selector, 'act')))?.secret;
  const isSecretField = async (selector: string): Promise<boolean> => (await look(selector).catch(ignore)) ?? false;
  return finishDraft(draftOf(draftSteps, history, values, { secrets: scope.secrets, isSecretField }), notes);
}

export function draftOf(
  draftSteps: DraftStep[],
  history: PastCall[],
  values: Values,
  knownSecrets: KnownSecrets,
): Draft {
  const placed = new Set(draftSteps.flatMap(({ step }) => parametersIn(step.arguments)));
  return {
    draftSteps,
    history,
    values,
    ...splitCheckboxValues(values, draftSteps),
    placed,
    secret: new Set(),
    knownSecrets,
  };
}

/** Fills in a step's arguments, with stable selectors and placeholders, and its expected outcome. */
export async function writeStep(draft: Draft, index: number): Promise<void> {
  const { draftSteps, history, values, texts, placed, secret, knownSecrets } = draft;
  const each = draftSteps[index] as DraftStep;
  const { call, step } = each;
  const { session: _session, tab: _tab, ...input } = call.input;
  if (['x', 'y', 'to_x', 'to_y'].some((key) => input[key] !== undefined))
    throw new Failure(
      'invalid_arguments',
      `${stepLabel(draftSteps, each)} aims at a point, which does not last. Do it by ref, from web_navigate on.`,
    );
  step.arguments = {
    ...insertPlaceholders(input, without(texts, placed)),
    ...(await stableTargets(draftSteps, index, history, texts)),
    ...step.arguments,
  };
  // A limit that was not reached only meant "all".
  if (call.result?.hasMore === false) for (const key of ['limit', 'max_chars']) delete step.arguments[key];
  await keepSecretsOut(each, stepLabel(draftSteps, each), history, values, secret, knownSecrets);
  const expect = await expectationFor(draftSteps, index, texts);
  if (Object.keys(expect).length > 0) step.expect = expect;
}

export async function finishDraft(draft: Draft, notes: string[]): Promise<BuiltRecipe> {
  const { draftSteps, history, values, texts, checkboxes, placed, secret } = draft;
  if (draftSteps.length > LIMITS.recipeSteps)
    throw new Failure(
      'limit_exceeded',
      `A recipe has at most ${LIMITS.recipeSteps} steps. Do the job afresh from web_navigate.`,
    );
  for (const index of draftSteps.keys()) await writeStep(draft, index);
  requireOnePlace(draftSteps, without(texts, placed));
  await linkCheckboxes(draftSteps, without(checkboxes, placed));
  linkResults(draftSteps, history);
  await addRecordChecks(draftSteps, texts);

  const steps = withPagesJoined(draftSteps.map(({ step }) => step));
  if (steps.filter(({ arguments: { next } }) => next).length > draftSteps.filter(({ call }) => call.input.next).length)
    notes.push('Paging through the list became web_collect, which reads every page that it has.');
  for (const call of history) call.wasSaved = true;
  return { parameters: parametersOf(steps, values, secret), steps, notes: [...notes, ...notesOnDates(steps)] };
}

function without(values: Values, names: Set<string> | Values): Values {
  return new Map([...values].filter(([name]) => !names.has(name)));
}

function stepLabel(draftSteps: DraftStep[], each: DraftStep): string {
  return `Step ${draftSteps.indexOf(each) + 1} (${each.call.tool})`;
}

function parametersOf(steps: Step[], values: Values, secret: Set<string>): Recipe['parameters'] {
  const used = new Set(steps.flatMap((step) => parametersIn(step.arguments)).filter((name) => !name.includes('.')));
  const unused = [...values.keys()].find((name) => !used.has(name));
  if (unused)
    throw new Failure(
      'invalid_arguments',
      `The value of ${quote(unused)} is in no address, text, choice, tick or row of these steps, so every run would do the same. Give it exactly as it was used.`,
    );
  const names = [...new Set([...values.keys(), ...used])];
  return Object.fromEntries(names.map((name) => [name, secret.has(name) ? { secret: true } : {}]));
}

function valuesOf(parameters: Record<string, string>): Values {
  const values = new Map<string, string>();
  for (const [typed, value] of Object.entries(parameters)) {
    const name = typed.trim().normalize('NFC');
    const twin = [...values.keys()].find((other) => parameterKey(other) === parameterKey(name));
    const fault = !PARAMETER_NAME.test(name)
      ? 'is not a name of 1 to 40 letters, digits, spaces, _ or -'
      : value.trim() === ''
        ? 'has no value: give the one that was just used'
        : twin && `cannot be told from ${quote(twin)}`;
    if (fault) throw new Failure('invalid_arguments', `The parameter ${quote(name, 50)} ${fault}.`);
    values.set(name, value.toWellFormed());
  }
  return values;
}

/** A value such as "yes" that no step typed or selected is taken to be a checkbox's state. */
function splitCheckboxValues(values: Values, draftSteps: DraftStep[]): { texts: Values; checkboxes: Values } {
  const isEntered = (value: string): boolean =>
    draftSteps.some(
      ({ call: { input } }) =>
        [input.text, input.values].flat().includes(value) ||
        (/^\d/.test(value) && parametersIn(insertPlaceholders(input, new Map([['it', value]]))).length > 0),
    );
  const checkboxes = new Map(
    [...values].filter(([, value]) => parseCheckbox(value) !== undefined && !isEntered(value)),
  );
  return { checkboxes, texts: without(values, checkboxes) };
}

/**
 * Splits a navigation's `read` option off. It becomes a step only after the last call; before that it was exploration.
 */
function splitOffRead(call: PastCall, index: number, all: PastCall[]): PastCall[] {
  const { read: mode, ...input } = call.input;
  if (mode === undefined) return [call];
  const read: PastCall = { ...call, tool: 'web_read', kind: 'looks', input: { mode } };
  return [{ ...call, input }, ...(index === all.length - 1 ? [read] : [])];
}

/**
 * The successful calls of the last `navigations` navigations, without exploratory reads. Adds notes on what it omits.
 */
async function draftsFromHistory(history: PastCall[], navigations: number, notes: string[]): Promise<DraftStep[]> {
  const starts = history.flatMap(({ kind }, index) => (kind === 'opens' ? index : []));
  const start = starts.at(-navigations) ?? -1;
  if (starts.length > 0 && start < 0)
    throw new Failure('invalid_arguments', `This tab remembers only ${count(starts.length, 'web_navigate call')}.`);
  if (!history[start]?.result)
    throw new Failure(
      'no_page',
      'There is nothing to save: do the job on this tab first, from a web_navigate that succeeds. Or give steps.',
    );
  const span = history.slice(start);
  const calls = span.filter(({ result }) => result).flatMap(splitOffRead);
  const kept = calls.flatMap((call, index): PastCall | [] => {
    const isExploration =
      call.input.file === undefined &&
      call.tool === 'web_read' &&
      (/a11y|outline/.test(String(call.input.mode)) || !calls.slice(index).every(onlyLooks));
    if (isExploration) return [];
    // The form failed validation here, and a later step submitted it. Keep only the typing.
    if (call.refusedForm)
      return call.input.submit ? { ...call, kind: 'prepares', input: { ...call.input, submit: false } } : [];
    return call;
  });

  const before = history
    .slice(starts.at(-navigations - 1) ?? 0, start)
    .filter((call) => call.result && !call.replay && !call.wasSaved);
  const targets = await Promise.all(before.flatMap((call) => [...call.targets.values()]));
  const wasSigningIn = targets.some((target) => target?.secret);
  const didSomething = before.some(
    ({ kind, result }) => kind === 'commits' || kind === 'prepares' || result?.download || result?.row,
  );
  if (didSomething && !wasSigningIn)
    notes.push(
      `Left out ${count(before.length, 'call')} from before the first web_navigate here. If the job began there, save it with navigations:${navigations + 1}.`,
    );
  const failed = span.filter(({ result, kind }) => !result && kind !== 'looks');
  if (failed.length > 0) notes.push(`Left out what failed: ${failed.map(({ tool }) => tool).join(', ')}.`);
  return kept.map((call) => ({ call, step: { tool: call.tool, arguments: {} } }));
}

/**
 * Drafts a step that the caller wrote, keeping its placeholders. If the history has the same call, that call's outcome
 * becomes the step's expectation.
 */
function draftFromGivenStep(
  { tool, arguments: sent = {}, as, expect }: NonNullable<SaveRequest['steps']>[number],
  history: PastCall[],
  values: Values,
  context: RecipeContext,
): DraftStep {
  // Accept {name} for {{name}}.
  const doubled = JSON.stringify(sent).replace(/(?<!\{)\{([^{}"]+)\}(?!\})/g, (all, name: string) =>
    values.has(name) ? `{${all}}` : all,
  );
  const template = JSON.parse(doubled) as Fields;
  const exampleValues = new Map([...parametersIn(template).map((name) => [name, '1'] as const), ...values]);
  const isKnown = (key: string): boolean => parametersIn({ [key]: template[key] }).every((name) => values.has(name));
  const written = Object.keys(template).filter(
    (key) => JSON.stringify(template[key]).includes('{{') && !(SELECTOR_KEYS.includes(key) && isKnown(key)),
  );
  // Selectors get unescaped values, so that they can be compared with those in the history.
  const selectors = SELECTOR_KEYS.filter((key) => typeof template[key] === 'string').map((key) => [
    key,
    fillPlaceholders({ text: template[key] }, exampleValues).text,
  ]);
  const { kind, input: checked } = context.checkStep(tool, {
    ...fillPlaceholders(template, exampleValues),
    ...Object.fromEntries(selectors),
  });
  const { session: _session, tab: _tab, ...input } = checked;
  const isSame = (call: PastCall): boolean =>
    call.tool === tool &&
    call.result !== undefined &&
    Object.entries(input).every(([key, value]) => JSON.stringify(call.input[key]) === JSON.stringify(value));
  const original = history.findLast(isSame);
  const call = { ...original, tool, kind, input, targets: new Map(), refusedForm: false };
  const step = { tool, arguments: Object.fromEntries(written.map((key) => [key, template[key]])), ...(as && { as }) };
  return { call, step: { ...step, ...(expect && { expect: expect as Expectation }) }, original };
}
