/** Makes a recipe's steps of the calls that a tab remembers, or of those that the caller gives. */
import { LIMITS } from '../contract/limits.ts';
import type { Lasting } from '../contract/page-recipes.ts';
import { PARAMETER_NAME, type Recipe, type Step } from '../contract/recipes.ts';
import { parameterKey } from '../contract/session-key.ts';
import { Failure } from '../core/failure.ts';
import type { Lesson, RecipeContext } from '../core/recipe-book.ts';
import { LEADING_REF, onlyLooks, type PastCall } from '../core/trail.ts';
import { expectationOf } from '../core/step-outcome.ts';
import { quote } from '../core/text.ts';
import { lastingSelector } from './naming.ts';
import { marked, markedText, parametersIn, type Values } from './placeholders.ts';

type Fields = Record<string, unknown>;

const SECRET_SELECTOR = /pass(word|wd|code)|\b(pwd|t?otp|pin|cvv|cvc)\b|card.?number|one-time-code/i;
const GIVE_STEPS = 'Do that step another way, or give the steps yourself.';

export async function teach(lesson: Lesson, context: RecipeContext): Promise<Pick<Recipe, 'parameters' | 'steps'>> {
  const values = valuesOf(lesson.parameters ?? {});
  const past = context.callerSession.trail(context.tab)?.calls ?? [];
  const calls = lesson.steps ? lesson.steps.map((step) => given(step, past, values, context)) : worthKeeping(past);
  if (calls.length > LIMITS.recipeSteps)
    throw new Failure(
      'limit_exceeded',
      `A recipe has at most ${LIMITS.recipeSteps} steps. Do the job afresh from web_navigate.`,
    );

  const picked = calls.flatMap(({ input }) => parametersIn(marked({ values: input.values }, values)));
  const secret = new Set<string>();
  const steps: Step[] = [];
  for (const [index, call] of calls.entries()) {
    const where = `Step ${index + 1} (${call.tool})`;
    const { session: _session, tab: _tab, ...input } = call.input;
    if (['x', 'y', 'to_x', 'to_y'].some((key) => input[key] !== undefined))
      throw new Failure(
        'invalid_arguments',
        `${where} aims at a point, which does not last. Do it by ref, from web_navigate on.`,
      );
    const naming = namingValues(values, calls, index);
    for (const key of ['selector', 'to'])
      if (typeof input[key] === 'string')
        input[key] = await lastingFor(input[key], call, past, { naming, picked }, where);

    const step: Step = { tool: call.tool, arguments: marked(input, values) };
    for (const key of ['selector', 'to'].filter((each) => each in input))
      step.arguments[key] = marked({ [key]: input[key] }, usableIn(input[key] as string, naming, values))[key];
    if (await typesSecret(call, past))
      step.arguments.text = `{{${secretParameter(input.text as string, values, secret)}}}`;
    await refuseOtherSecrets(step, call, where, context);
    const outcome = await call.outcome;
    const expect = call.replay?.expect ?? (outcome && expectationOf(outcome));
    // Of a message, only the words that every item will bring.
    const general = (text: string): string => markedText(text, values).replace(/\{\{.*?\}\}/g, '…');
    if (expect?.says) expect.says = expect.says.map(general);
    steps.push({ ...step, ...(expect && Object.keys(expect).length > 0 && { expect }) });
  }

  const used = new Set(steps.flatMap((step) => parametersIn(step.arguments)));
  const unused = [...values.keys()].find((name) => !used.has(name));
  if (unused)
    throw new Failure(
      'invalid_arguments',
      `The value of ${quote(unused)} is in no address, text, choice or row of these steps, so every run would do the same. Give it exactly as it was used.`,
    );
  const names = [...new Set([...values.keys(), ...secret])];
  return {
    parameters: Object.fromEntries(names.map((name) => [name, secret.has(name) ? { secret: true } : {}])),
    steps,
  };
}

function valuesOf(parameters: Record<string, string>): Values {
  const values = new Map<string, string>();
  for (const [typed, value] of Object.entries(parameters)) {
    const name = typed.trim().normalize('NFC');
    const [twin] =
      [...values].find(([other, its]) => its === value || parameterKey(other) === parameterKey(name)) ?? [];
    const fault = !PARAMETER_NAME.test(name)
      ? 'is not a name of 1 to 40 letters, digits, spaces, _ or -'
      : value.trim() === ''
        ? 'has no value: give the one that was just used'
        : twin && `cannot be told from ${quote(twin)}: do the job with a different value for each`;
    if (fault) throw new Failure('invalid_arguments', `The parameter ${quote(name, 50)} ${fault}.`);
    values.set(name, value.toWellFormed());
  }
  return values;
}

function worthKeeping(past: PastCall[]): PastCall[] {
  if (past[0]?.kind !== 'opens')
    throw new Failure(
      'no_page',
      'There is nothing to save: do the job on this tab first, from a web_navigate that succeeds. Or give steps.',
    );
  return past.flatMap((call, index) => {
    const isLookAround =
      call.tool === 'web_read' && (/a11y|outline/.test(String(call.input.mode)) || !past.slice(index).every(onlyLooks));
    if (isLookAround) return [];
    // The form was mended afterwards, and sent by a later step.
    if (call.refusedForm)
      return call.input.submit ? { ...call, kind: 'prepares', input: { ...call.input, submit: false } } : [];
    return call;
  });
}

/** A step that the caller gives. If the same call has just been made, what followed it then is expected again. */
function given(
  { tool, arguments: sent = {} }: NonNullable<Lesson['steps']>[number],
  past: PastCall[],
  values: Values,
  context: RecipeContext,
): PastCall {
  const withValues = JSON.stringify(sent).replace(
    /\{\{([^{}]+)\}\}|\{([^{}]+)\}/g,
    (all, double?: string, single?: string) =>
      JSON.stringify(values.get(double ?? single ?? '') ?? '').slice(1, -1) || all,
  );
  const { kind, input: checked } = context.checkStep(tool, JSON.parse(withValues) as Fields);
  const { session: _session, tab: _tab, ...input } = checked;
  const isSame = (call: PastCall): boolean =>
    call.tool === tool &&
    Object.entries(input).every(([key, value]) => JSON.stringify(call.input[key]) === JSON.stringify(value));
  const { outcome, secretHadFocus } = past.findLast(isSame) ?? {};
  return { tool, kind, input, targets: new Map(), refusedForm: false, outcome, secretHadFocus };
}

/** A value that is first entered at or after a step is none that the page could show to say which row is meant. */
function namingValues(values: Values, calls: PastCall[], index: number): Values {
  const entered = ({ input: { selector: _selector, to: _to, ...rest } }: PastCall): string[] =>
    parametersIn(marked(rest, values));
  const [before, after] = [
    calls.slice(0, index).flatMap(entered),
    calls
      .slice(index)
      .filter((call) => !onlyLooks(call))
      .flatMap(entered),
  ];
  return new Map([...values].filter(([name]) => before.includes(name) || !after.includes(name)));
}

/** A value that the selector quotes whole is meant there, unless it is a field's label: "Title" may be typed into Title. */
function usableIn(selector: string, naming: Values, values: Values): Values {
  const label = /role=(?:textbox|searchbox|password|select|combobox)\[name="([^"]*)"/
    .exec(selector)?.[1]
    ?.toLowerCase();
  const isQuoted = (value: string): boolean => selector.includes(`"${value}"`) || selector.includes(`=${value}`);
  return new Map(
    [...values].filter(([name, value]) => value.toLowerCase() !== label && (naming.has(name) || isQuoted(value))),
  );
}

async function targetOf(selector: string, calls: PastCall[]): Promise<Lasting | undefined> {
  const found = await Promise.all(calls.map(async ({ targets }) => targets.get(selector)));
  return found.findLast(Boolean);
}

async function lastingFor(
  selector: string,
  call: PastCall,
  past: PastCall[],
  { naming, picked }: { naming: Values; picked: string[] },
  where: string,
): Promise<string> {
  const ref = LEADING_REF.exec(selector)?.[0];
  const whole = await targetOf(selector, ref ? [...past, call] : [call]);
  const lasting = whole ?? (ref ? await targetOf(ref, past) : undefined);
  const chosen = lasting && lastingSelector(lasting, naming, picked);
  if (chosen) return whole ? chosen : chosen + selector.slice(ref?.length);
  if (!ref) return selector;
  throw lasting
    ? new Failure(
        'ambiguous_selector',
        `${where}: no words on the page tell ${ref} from its like, so it could not be found again. ${GIVE_STEPS}`,
      )
    : new Failure(
        'stale_ref',
        `${where}: ${ref} has not been used on this tab since its last web_navigate. Use it first, or give a selector by role and name.`,
      );
}

async function typesSecret(call: PastCall, past: PastCall[]): Promise<boolean> {
  const { selector, text } = call.input;
  if (call.tool !== 'web_type' || text === '') return false;
  const alike = [call, ...past.filter(({ input }) => input.text === text || input.selector === selector)];
  const targets = await Promise.all(alike.flatMap((each) => [...each.targets.values()]));
  const wasSeen = targets.some(Boolean);
  return wasSeen ? targets.some((target) => target?.secret) : SECRET_SELECTOR.test(String(selector));
}

/** The parameter that a run must give in the secret's place. */
function secretParameter(text: string, values: Values, secret: Set<string>): string {
  const [declared] = [...values].find(([, value]) => value === text) ?? [];
  let name = declared ?? 'secret';
  for (let number = 2; !declared && (secret.has(name) || values.has(name)); number++) name = `secret_${number}`;
  secret.add(name);
  return name;
}

async function refuseOtherSecrets(step: Step, call: PastCall, where: string, { scope }: RecipeContext): Promise<void> {
  const { url, keys, selector } = step.arguments;
  const written = JSON.stringify(step.arguments);
  const address = typeof url === 'string' ? url.replace(/[^?&#]*=\{\{[^}]*\}\}/g, '') : '';
  const typesKeys = typeof keys === 'string' && /(?:^|\s|Shift\+)(?:\S|(?:Key|Digit|Numpad)\w)(?:\s|$)/i.test(keys);
  const isOnSecret = selector
    ? (await targetOf(call.input.selector as string, [call]))?.secret
    : await call.secretHadFocus;
  if (
    scope.secrets.cutFromText(written) !== written ||
    scope.secrets.cut(address) !== address ||
    (typesKeys && isOnSecret)
  )
    throw new Failure(
      'not_permitted',
      `${where} holds a secret, which a recipe never keeps. Make it a parameter, or sign in with web_login first.`,
    );
}
