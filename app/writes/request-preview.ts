/** Formats a request or form for an approval question: secrets masked, and fields under the page's own labels. */
import type { Fact, RequestPreview } from '#app/contract/confirmations.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { TOKEN_NAME, type PageField } from '#app/contract/page-acting.ts';
import { clip } from '#app/base/text.ts';
import { selectsOperation, queryFields, type OutgoingRequest } from './operation.ts';

export const MASK = '••••••';
const MAX_FIELDS = 200;
export const MAX_VALUE_CHARS = 20_000;
const SECRET_NAME = /pass(word|wd|code|phrase)|(^|[^a-z])(pass|pwd|t?otp|pin|cvv|cvc)([^a-z]|$)|card_?num|api_?key/i;
const PROTOCOL_FIELD = /^(\d+\.)?(jsonrpc|query|extensions\..*)$/;

const ENVELOPE_FIELD = /(^|\.)(msg_id|date|version|username|channel)$/;

export interface Redactor {
  redact(text: string): string;
  /** Whether this is exactly the value of a secret field. */
  holds(value: string): boolean;
}

export function safeFacts(facts: Fact[], secrets: Redactor): Fact[] {
  const shown = facts.slice(0, MAX_FIELDS).map(({ name, value }) => ({
    name: clip(secrets.redact(name), 100),
    value: clip(secrets.redact(value), MAX_VALUE_CHARS),
  }));
  const more = facts.length - shown.length;
  return more > 0 ? [...shown, { name: 'Not shown', value: `${more} more fields` }] : shown;
}

function safeSending(request: string | undefined, fields: Fact[], hidden: Fact[], secrets: Redactor): RequestPreview {
  return {
    ...(request && { request: clip(secrets.redact(request), LIMITS.addressChars) }),
    fields: safeFacts(fields, secrets),
    hidden: safeFacts(hidden, secrets),
  };
}

/** Formats a form, or the fields around a button, before any request exists. */
export function describeForm(request: string | undefined, fields: PageField[], secrets: Redactor): RequestPreview {
  const facts = (hidden: boolean): Fact[] =>
    fields
      .filter((field) => field.hidden === hidden && field.shown !== undefined)
      .map(({ label, shown = '', secret }) => ({ name: label, value: secret ? MASK : shown }));
  return safeSending(request, facts(false), facts(true), secrets);
}

/** Normalises a value for comparison: no HTML tags, whitespace or capitals. */
export function comparable(text: string): string {
  return text.replace(/<[^<>]*>|\s+/g, '').toLowerCase();
}

/** A request's body fields and query parameters, since some pages put everything in the query. */
export function valuesIn({ url, fields }: OutgoingRequest): Fact[] {
  return [...fields, ...queryFields(url)];
}

/** Formats a held request. `onPage` has the page's fields from before the action, and what the caller has typed. */
export function describeRequest(request: OutgoingRequest, onPage: PageField[], secrets: Redactor): RequestPreview {
  const [fields, hidden]: [Fact[], Fact[]] = [[], []];
  const masked = new Set<string>();
  for (const { name, value } of valuesIn(request)) {
    const sameName = onPage.filter((field) => field.name && [name, name.split('.').at(-1)].includes(field.name));
    const sameValue = onPage.filter(
      (field) => !field.hidden && value && comparable(field.value ?? '') === comparable(value),
    );
    const visible = sameName.filter((field) => !field.hidden);
    const field =
      visible.find((each) => each.value === value) ?? visible[0] ?? (sameValue.length === 1 ? sameValue[0] : undefined);
    const isToken = TOKEN_NAME.test(name);
    const isSecret = value !== '' && (field?.secret || isToken || SECRET_NAME.test(name) || secrets.holds(value));
    if (isSecret) masked.add(name);
    const shown = isSecret ? MASK : field?.value === value ? (field.shown ?? value) : value;
    const isTechnical =
      isToken ||
      sameName.length > 0 ||
      /^\d{10,}$/.test(name) ||
      (request.text !== undefined && ENVELOPE_FIELD.test(name)) ||
      (request.json !== undefined && PROTOCOL_FIELD.test(name));
    const isHidden = field ? value === '' && field.shown === undefined : isTechnical && !selectsOperation(name);
    (isHidden ? hidden : fields).push({
      name: field?.label ?? name.replace(/^(variables|params)\./, ''),
      value: shown,
    });
  }
  // Fields that the user will recognise by their label come first.
  const isLabelled = ({ name }: Fact): number => Number(onPage.some(({ label }) => label === name));
  fields.sort((one, other) => isLabelled(other) - isLabelled(one));
  const url = new URL(request.url);
  for (const name of masked) if (url.searchParams.has(name)) url.searchParams.set(name, '-');
  return safeSending(`${request.method} ${url.href}`, fields, hidden, secrets);
}
