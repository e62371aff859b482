/** Detects password, code and card fields, reports their values for redaction, and masks them in screenshots. */
import {
  SECRET_FIELD_BINDING,
  SHORTEST_SECRET_CHARS,
  encodingsPattern,
  type SecretReport,
  type SecretsApi,
} from '#app/contract/page-secrets.ts';
import { listen, report } from '../dom/channel.ts';
import { elementOf, idOf, queryDeep } from '../dom/elements.ts';
import { onMutations } from '../dom/mutations.ts';

type Field = HTMLInputElement | HTMLTextAreaElement;

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/i;
const SECRET_WORDS =
  /\b(pass ?(word|code|phrase)?|passwd|pwd?|[th]?otp|[2m] ?fa|pin|cvv2?|cvc|csc|(one ?time|verification|verify|security|sms|auth\w*|recovery|backup|login|access|confirmation|digit) ?code|(credit ?)?card ?(number|num|no)|cc ?(num|number))\b|^code\b/;
const MAX_VALUES = 50;
const MAX_VALUE_CHARS = 1000;

/** Fields that have ever been secret. The value is `true` if the markup declared it, and `false` if it was inferred. */
const known = new WeakMap<Element, boolean>();
const lastValues = new WeakMap<Element, string>();
/** Values seen in secret fields, so that copies are detected. A distinctive value has a pattern for its encodings. */
const values = new Map<string, RegExp | undefined>();
/** A "show password" button may replace the field with a text field of the same name. */
const passwordsByName = new Map<string, Element>();

/** Increases whenever a secret value changes, since other fields may then count as secret. */
export let secretsVersion = 0;

function isTextField(element: unknown): element is Field {
  return (
    (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) &&
    !/^(checkbox|radio|button|submit|reset|file|image)$/.test(element.type)
  );
}

export function isSecret(element: Element): boolean {
  if (!isTextField(element)) return false;
  if (!known.get(element) && isDeclaredSecret(element)) known.set(element, true);
  else if (!known.has(element) && (isNamedSecret(element) || values.has(element.value))) known.set(element, false);
  if (!known.has(element)) return false;
  noteValue(element);
  return true;
}

function isDeclaredSecret(field: Field): boolean {
  if (field.type === 'password' && field.name) passwordsByName.set(field.name, field);
  const purpose = field.getAttribute('autocomplete') ?? '';
  // A dropdown's search box says "new-password" only to keep the browser's own suggestions away.
  const isDropdown = purpose === 'new-password' && field.role === 'combobox';
  return (
    field.type === 'password' ||
    (SECRET_AUTOCOMPLETE.test(purpose) && !isDropdown) ||
    (!masked.has(field) && /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security')))
  );
}

function isNamedSecret(field: Field): boolean {
  if (field instanceof HTMLTextAreaElement) return false;
  if (field.maxLength === 1 || passwordsByName.get(field.name)?.isConnected === false) return true;
  const labels = [field.labels?.[0], ...(field.ariaLabelledByElements ?? [])].map((label) => label?.textContent);
  // The "-" stops a bare "code" from matching in a name or id, where it is often a coupon or country code.
  const identifiers = [field.name, field.id].map((each) => `- ${each.replace(/([a-z])([A-Z])/g, '$1 $2')}`);
  return [...labels, field.ariaLabel, field.placeholder, ...identifiers].some((name) =>
    SECRET_WORDS.test((name ?? '').toLowerCase().replace(/[\W_]+/g, ' ')),
  );
}

/**
 * Whether a value is safe to redact everywhere. Redacting a common word would garble the page and reveal the secret.
 */
function isDistinctive(value: string, declared: boolean): boolean {
  if (/^[\d ./-]+$/.test(value)) return value.replace(/\D/g, '').length >= 12;
  return declared && value.trim().length >= (/^\p{Lu}?[\p{Ll} ]+$/u.test(value) ? 14 : 7);
}

function noteValue(field: Field): void {
  const [value, last] = [field.value.slice(0, MAX_VALUE_CHARS), lastValues.get(field)];
  if (value === last) return;
  lastValues.set(field, value);
  secretsVersion++;
  const replaces = last && value.startsWith(last) ? last : undefined;
  const distinctive = isDistinctive(value, known.get(field) === true);
  if (replaces) values.delete(replaces);
  if (value.length >= SHORTEST_SECRET_CHARS)
    values.set(value, distinctive ? encodingsPattern(value) : values.get(value));
  if (values.size > MAX_VALUES) values.delete(values.keys().next().value as string);
  report(
    SECRET_FIELD_BINDING,
    JSON.stringify({ name: field.name, value, replaces, distinctive } satisfies SecretReport),
  );
}

/** All secret fields in the frame. As a side effect, records values that the page itself filled in. */
export function secretFields(): Field[] {
  const fields = queryDeep('input, textarea').filter(isTextField);
  const found = fields.filter(isSecret);
  // A second pass catches a copy that comes before its original.
  return found.length > 0 ? fields.filter(isSecret) : found;
}

/** Whether an attribute contains a secret. `secretFields` must have run since the page last changed. */
export function holdsSecret({ name, value: text }: Attr): boolean {
  if (values.size === 0) return false;
  // Only some attributes are compared: the password may be "password", which `type` and `name` also contain.
  if (/val|secret|pass|pin|code/i.test(name) && values.has(text)) return true;
  const query = /[?#](.*=.*)/s.exec(text)?.[1]?.replaceAll('#', '&');
  if (query && new URLSearchParams(query).values().some((value) => values.has(value))) return true;
  return values.values().some((spellings) => spellings && text.search(spellings) >= 0);
}

function notePasswordShown({ attributeName, oldValue, target }: MutationRecord): void {
  if (attributeName !== 'type' || oldValue !== 'password') return;
  known.set(target as Element, true);
  lastValues.delete(target as Element);
  isSecret(target as Element);
}

export function watchSecrets(): void {
  onMutations((records) => records.forEach(notePasswordShown));
  listen('input', (event) => isSecret(event.composedPath()[0] as Element));
  // Scripts set values without an event, so record them before the page can reveal or send one.
  const notePasswords = (): void => document.querySelectorAll('input[type=password]').forEach(isSecret);
  for (const type of ['DOMContentLoaded', 'pointerdown', 'keydown']) listen(type, notePasswords);
  listen('formdata', ({ target }) => (target as HTMLFormElement).querySelectorAll('input').forEach(isSecret));
  navigation.addEventListener('navigate', ({ destination }) => destination.url.includes('=') && secretFields());
}

/** The elements masked for a screenshot, each with a function that restores it. */
const masked = new Map<HTMLElement, () => void>();

function mask(element: HTMLElement, styles: Record<string, string>): void {
  if (masked.has(element)) return;
  const { style } = element;
  const hadStyle = element.hasAttribute('style');
  const before = Object.keys(styles).map(
    (name) => [name, style.getPropertyValue(name), style.getPropertyPriority(name)] as const,
  );
  masked.set(element, () => {
    for (const property of before) style.setProperty(...property);
    if (!hadStyle && element.getAttribute('style') === '') element.removeAttribute('style');
  });
  for (const [name, value] of Object.entries(styles)) style.setProperty(name, value, 'important');
}

/** Transitions are disabled, or the element would still be fading out in the screenshot. */
const BLANK = { 'transition-property': 'none', opacity: '0' };

export const secretsApi: SecretsApi = {
  maskSecrets() {
    for (const field of secretFields()) {
      if (/^(date|month)$/.test(field.type)) mask(field, BLANK);
      else if (!/^(password|hidden)$/.test(field.type)) mask(field, { '-webkit-text-security': 'disc' });
    }
    return queryDeep('iframe, frame, object[type="text/html"], embed[type="text/html"]')
      .filter((frame) => frame.clientWidth > 1 && frame.checkVisibility({ visibilityProperty: true }))
      .map((frame) => {
        const { top, bottom } = frame.getBoundingClientRect();
        return { id: idOf(frame), inView: bottom > 0 && top < innerHeight };
      });
  },
  blankFrame(id) {
    const frame = elementOf(id);
    if (frame) mask(frame, BLANK);
  },
  async masksDrawn() {
    if (masked.size > 0) await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  },
  unmaskSecrets() {
    for (const restore of masked.values()) restore();
    masked.clear();
  },
};
