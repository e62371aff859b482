/** Builds a recipe from a recording, and previews its steps for the recorder's pane. */
import { format } from 'date-fns/format';
import { LIMITS } from '#app/contract/limits.ts';
import { PARAMETER_NAME } from '#app/contract/recipes.ts';
import type { StepView } from '#app/contract/recording.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import type { CallSecrets } from '#app/secrets/call-secrets.ts';
import { quote } from '#app/base/text.ts';
import { NEW_TAB } from '#app/steps/new-tab.ts';
import { displayPlaceholders, type Values } from '../placeholders.ts';
import type { MergedStep } from './recorded-steps.ts';
import { MIN_SUBSTRING_CHARS, valuesIn, type ChosenNames, type RecordedValue } from './recorded-values.ts';
import { insertPlaceholdersInText } from './insert-placeholders.ts';
import { formatOfToday, linkResults, type DraftStep } from './generalize.ts';
import { draftOf, finishDraft, writeStep, type Draft, type BuiltRecipe } from './build-recipe.ts';
import { stepInWords } from '../step-wording.ts';

const PROBLEMS: Record<string, string> = {
  ambiguous_selector:
    'No words on the page tell this from others like it, so a run could not find it. Delete it, and do it another way.',
  not_permitted: 'It holds a secret, which a recipe never keeps. Delete it, or say that its value varies.',
};

function namingProblem(values: RecordedValue[]): string | undefined {
  for (const { name, text } of values) {
    if (!PARAMETER_NAME.test(name))
      return `${quote(name, 50)} cannot name a value. Use 1 to 40 letters, digits, spaces, _ or -, starting with a letter.`;
    const clashes = (other: RecordedValue): boolean =>
      parameterKey(other.name) === parameterKey(name) && (other.name !== name || other.text !== text);
    if (values.some(clashes)) return `Two different values are named ${quote(name)}. Give each a name of its own.`;
  }
  return undefined;
}

/** The person marked exactly which fields vary, so a value is not matched against whole other fields. */
function draftStepOf(step: MergedStep, varying: RecordedValue[], values: Values): DraftStep {
  const { input } = step.call;
  const own = varying.filter((value) => value.step === step);
  const written: Record<string, unknown> = step.inNewTab ? { tab: NEW_TAB } : {};
  const inside = (text: string): Values =>
    new Map([...values].filter(([, value]) => value.length >= MIN_SUBSTRING_CHARS && value !== text));
  for (const argument of ['text', 'values', 'paths', 'checked']) {
    const write = (value: unknown, index: number): unknown => {
      const name = own.find(({ place }) => place?.argument === argument && place.index === index)?.name;
      return name ? `{{${name}}}` : typeof value === 'string' ? insertPlaceholdersInText(value, inside(value)) : value;
    };
    const given = input[argument];
    if (given !== undefined) written[argument] = Array.isArray(given) ? given.map(write) : write(given, 0);
  }
  if (typeof input.url === 'string') {
    const here = own.map(({ name, text = '' }) => [name, text] as const);
    written.url = insertPlaceholdersInText(input.url, new Map([...inside(''), ...here]), 'address');
  }
  for (const argument of varying.some(({ isToday }) => isToday) ? ['text', 'url'] : []) {
    const text = written[argument];
    const form = typeof text === 'string' && formatOfToday(text);
    if (form) written[argument] = text.replaceAll(format(new Date(), form), `{{today:${form}}}`);
  }
  return { call: step.call, step: { tool: step.call.tool, arguments: written } };
}

function draftFrom(steps: MergedStep[], varying: RecordedValue[], secrets: CallSecrets): Draft {
  const values = new Map(
    varying.flatMap(({ name, text, isToday }) => (text === undefined || isToday ? [] : [[name, text] as const])),
  );
  const texts = new Map(
    [...values].filter(([name]) => !varying.some((each) => each.name === name && each.place?.argument === 'checked')),
  );
  const draftSteps = steps.map((step) => draftStepOf(step, varying, texts));
  const calls = steps.map(({ call }) => call);
  return draftOf(draftSteps, calls, values, { secrets, isSecretField: async () => false });
}

function wordsOf({ subject, inNewTab }: MergedStep, { step }: DraftStep): string {
  const words = stepInWords(step);
  if (step.tool !== 'web_extract' || !subject) return words;
  // An extract's selector would mean nothing to the person.
  const varying = displayPlaceholders(String(step.arguments.selector)).match(/‹[^›]*›/)?.[0];
  const where = `${varying ? ` for ${varying}` : ''}${inNewTab ? ', in the new tab' : ''}`;
  return `Read the ${subject.role} ${quote(subject.name, 100)}${where}`;
}

export async function previewSteps(
  steps: MergedStep[],
  chosenNames: ChosenNames,
  secrets: CallSecrets,
): Promise<StepView[]> {
  const values = valuesIn(steps, chosenNames);
  const real = steps.filter(({ unsupported }) => !unsupported);
  const varying = values.filter(({ varies, name }) => varies && PARAMETER_NAME.test(name));
  const draft = draftFrom(real, varying, secrets);
  const problems = new Map<MergedStep, string>();
  for (const [index, step] of real.entries()) {
    const { arguments: written } = (draft.draftSteps[index] as DraftStep).step;
    await writeStep(draft, index).catch((error: unknown) => {
      const { code, message } = asFailure(error);
      problems.set(step, PROBLEMS[code] ?? message);
      const selector =
        step.subject && (step.subject.stableSelector.target || `text=${JSON.stringify(step.subject.name)}`);
      (draft.draftSteps[index] as DraftStep).step.arguments = { ...step.call.input, ...written, selector };
    });
  }
  linkResults(draft.draftSteps, draft.history);
  return steps.map((step, index) => ({
    id: step.id,
    words:
      step.unsupported?.words ?? secrets.redactText(wordsOf(step, draft.draftSteps[real.indexOf(step)] as DraftStep)),
    problem: step.unsupported?.why ?? problems.get(step),
    remark: step.remark,
    folder: step.folder,
    canDelete: index > 0 || steps[1]?.call.kind === 'opens',
    values: values
      .filter((value) => value.step === step)
      .map(({ step: _step, place: _place, text, ...view }) => ({ ...view, text: text && secrets.redactText(text) })),
  }));
}

export async function buildFromRecording(
  steps: MergedStep[],
  chosenNames: ChosenNames,
  secrets: CallSecrets,
): Promise<BuiltRecipe> {
  const varying = valuesIn(steps, chosenNames).filter(({ varies }) => varies);
  const problemAt = (await previewSteps(steps, chosenNames, secrets)).findIndex(({ problem }) => problem);
  const fault =
    namingProblem(varying) ??
    (steps.length > LIMITS.recipeSteps
      ? `A recipe has at most ${LIMITS.recipeSteps} steps. Delete some.`
      : undefined) ??
    (problemAt >= 0 && `Step ${problemAt + 1} cannot be repeated. Delete it if the job does not need it.`);
  if (fault) throw new Failure('invalid_arguments', fault);
  const { notes: _notesForApps, ...recipe } = await finishDraft(draftFrom(steps, varying, secrets), []);
  const joins = recipe.steps.some(({ arguments: { next } }) => next !== undefined);
  return { ...recipe, notes: joins ? ['It reads every page that the list has.'] : [] };
}
