import { SECRET_FIELD_BINDING, type SecretsApi } from '../../../app/contract/page-secrets.ts';
import { listen, report } from './channel.ts';
import { queryDeep } from './elements.ts';

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/;
const SECRET_WORDS =
  /\b(pass ?(word|code|phrase)?|passwd|pwd|[th]?otp|[2m] ?fa|pin|cvv2?|cvc|csc|(one ?time|verification|verify|security|sms|auth\w*|recovery|backup|login|access|confirmation|digit) ?code|(credit ?)?card ?(number|num|no)|cc ?(num|number))\b|^code\b/;
/** Shorter values would match fields that merely hold the same few characters. */
const SHORTEST_TRACKED = 4;

const once = new WeakSet<Element>();
/** What each secret field held last, so that a "show password" copy of it is known too. It ends with the document. */
const typed = new Map<Element, string>();
const masked = new Map<HTMLElement, string | null>();

export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  if (/^(checkbox|radio|button|submit|reset|file|image)$/.test(element.type)) return false;
  if (once.has(element)) return true;
  const secret =
    looksSecret(element) || (element.value !== '' && typed.values().some((value) => value === element.value));
  if (secret) once.add(element);
  return secret;
}

function looksSecret(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (field.type === 'password' || SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '')) return true;
  if (field instanceof HTMLTextAreaElement) return false;
  if (field.maxLength === 1 || getComputedStyle(field).getPropertyValue('-webkit-text-security') === 'disc')
    return true;
  const names = [field.labels?.[0]?.textContent, field.ariaLabel, field.placeholder];
  // A bare "code" is taken at its word only in a label: as a name it is as often a coupon's or a country's.
  const identifiers = [field.name, field.id].map((each) => `- ${each.replace(/([a-z])([A-Z])/g, '$1 $2')}`);
  return [...names, ...identifiers].some((name) =>
    SECRET_WORDS.test((name ?? '').toLowerCase().replace(/[\W_]+/g, ' ')),
  );
}

export function rememberPasswordField(element: Element): void {
  once.add(element);
  noteValue(element);
}

function noteValue(element: unknown): void {
  if (!(element instanceof HTMLInputElement) || !isSecret(element)) return;
  if (!typed.has(element) && element.name) report(SECRET_FIELD_BINDING, element.name);
  if (element.value.length >= SHORTEST_TRACKED) typed.set(element, element.value);
  else if (!typed.has(element)) typed.set(element, '');
}

export function watchSecrets(): void {
  listen('input', (event) => noteValue(event.composedPath()[0]));
}

/** Draws revealed secrets as dots, for the length of a screenshot. */
function maskSecrets(on: boolean): void {
  for (const [field, style] of masked) {
    field.style.removeProperty('-webkit-text-security');
    if (style === null) field.removeAttribute('style');
  }
  masked.clear();
  if (!on) return;
  for (const field of queryDeep('input:not([type=password]), textarea').filter(isSecret)) {
    masked.set(field, field.getAttribute('style'));
    field.style.setProperty('-webkit-text-security', 'disc', 'important');
  }
}

export const secretsApi: SecretsApi = { maskSecrets };
