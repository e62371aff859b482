/** Keeps secrets out of recipes: each becomes a parameter that a run must supply, or else saving fails. */
import { Failure } from '#app/base/failure.ts';
import { looksRandom } from '#app/secrets/redact-url.ts';
import type { CallSecrets } from '#app/secrets/call-secrets.ts';
import type { PastCall } from '#app/steps/call-history.ts';
import type { Values } from '../placeholders.ts';
import { selectorParts } from '../selector-parts.ts';
import type { DraftStep } from './generalize.ts';
import { targetOf } from './targets.ts';

const SECRET_WORDS =
  /pass(word|wd|code|phrase)|(?<![a-z])(pass|pwd?|t?otp|pin|cvv|cvc|token|secret)(?![a-z])|card.?number|one-time.code|(api|access|secret|private|licen[cs]e).?(key|token)/i;
/** Names that indicate a secret only if the value looks random. */
const MAYBE_SECRET = /key|code|sig|auth|jwt|session|sid|ticket|token/i;

export interface KnownSecrets {
  secrets: CallSecrets;
  /** Checks the current page. */
  isSecretField(selector: string): Promise<boolean>;
}

export async function keepSecretsOut(
  { call, step, original }: DraftStep,
  where: string,
  history: PastCall[],
  values: Values,
  secret: Set<string>,
  known: KnownSecrets,
): Promise<void> {
  const placeholderFor = (text: string, usual = 'secret'): string => {
    const [, written] = /^\{\{([^{}:]+)\}\}$/.exec(text) ?? [];
    let name = written ?? usual;
    for (let number = 2; !written && (secret.has(name) || values.has(name)); number++) name = `${usual}_${number}`;
    secret.add(name);
    return `{{${name}}}`;
  };
  const input = step.arguments;
  if (
    typeof input.text === 'string' &&
    input.text !== '' &&
    (await takesSecret(call, String(input.selector), history, known))
  )
    input.text = placeholderFor(input.text);
  if (typeof input.url === 'string')
    input.url = input.url.replace(/(?<=[?&#])([\w.-]{1,30})=([^&#]+)/g, (all, name: string, value: string) =>
      SECRET_WORDS.test(name) || (MAYBE_SECRET.test(name) && looksRandom(value))
        ? `${name}=${placeholderFor(value, name.replace(/\W|^\d/g, '_'))}`
        : all,
    );
  const named = Object(input.arguments) as Record<string, unknown>;
  for (const [name, value] of Object.entries(named))
    if (typeof value === 'string' && SECRET_WORDS.test(name)) named[name] = placeholderFor(value);

  const { url, keys, selector } = input;
  const { secrets } = known;
  const written = JSON.stringify(input);
  const address = typeof url === 'string' ? url.replace(/[^?&#]*=\{\{[^}]*\}\}/g, '') : '';
  const typesKeys = typeof keys === 'string' && /(?:^|\s|Shift\+)(?:\S|(?:Key|Digit|Numpad)\w)(?:\s|$)/i.test(keys);
  const isOnSecret = selector
    ? (await targetOf(call.input.selector, [original, call]))?.secret
    : (await call.before)?.secretHasFocus;
  if (secrets.redactText(written) !== written || secrets.redact(address) !== address || (typesKeys && isOnSecret))
    throw new Failure(
      'not_permitted',
      `${where} holds a secret, which a recipe never keeps. Make it a parameter, or sign in with web_login first.`,
    );
}

async function takesSecret(call: PastCall, kept: string, history: PastCall[], known: KnownSecrets): Promise<boolean> {
  const { selector, text, accept } = call.input;
  if (accept !== undefined) return SECRET_WORDS.test(call.dialog ?? '') || /\b(code|key)\b/i.test(call.dialog ?? '');
  if (call.kind === 'looks' || typeof selector !== 'string') return false;
  if ([kept, selector].some((each) => SECRET_WORDS.test(selectorParts(each).at(-1) ?? ''))) return true;
  const alike = [call, ...history.filter(({ input }) => input.text === text || input.selector === selector)];
  const targets = (await Promise.all(alike.flatMap((each) => [...each.targets.values()]))).filter(Boolean);
  if (targets.length > 0) return targets.some((target) => target?.secret);
  // A step that the caller wrote has no recorded target, but its field may be on the current page.
  return known.isSecretField(selector);
}
