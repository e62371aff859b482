/**
 * Redacts secrets from answers. docs/reference/security.md has the rules, and why short ones are redacted by position.
 */
import { LIMITS } from '#app/contract/limits.ts';
import { SHORTEST_SECRET_CHARS, encodingsPattern } from '#app/contract/page-secrets.ts';
import { clip } from '#app/base/text.ts';

const REDACTED = '…';
const ALWAYS_SECRET = /^(pass(word|wd|code)?|pwd|t?otp|cvv|cvc|card_?number)$/i;
const MAX_NAMES = 500;
/** The longest message or note. A longer one loses its middle, because its end says what to do next. */
const MAX_MESSAGE_CHARS = 8000;

/** Matches `?name=` or `&name=`, also in HTML, and percent-encoded in a URL that is nested in another's parameter. */
const PARAMETER =
  /([?&#;]|%(?:25){0,2}(?:3F|26|23))((?:(?!%(?:25)*(?:3[DF]|2[36]))[^\s=&?#;]){1,200})(=|%(?:25){0,2}3D)/gi;
/** A parameter's value, keyed by how its `=` is encoded. An `&` encoded more deeply is part of the value. */
const VALUE_PATTERNS: Record<string, RegExp> = {
  '=': /[^\s&#"”]+/y,
  '%3D': /(?:(?!%2[36])[^\s&#"”])+/y,
  '%253D': /(?:(?!%(?:25)?2[36])[^\s&#"”])+/y,
  '%25253D': /(?:(?!%(?:25){0,2}2[36])[^\s&#"”])+/y,
};

function decoded(text: string): string {
  let plain = text;
  for (let depth = 0; depth < 3 && /[%+]/.test(plain); depth++)
    plain = new URLSearchParams(`v=${plain.replaceAll('&', '%26')}`).get('v') ?? plain;
  return plain;
}

function* parametersIn(text: string): Generator<{ name: string; start: number; end: number }> {
  for (const { 0: whole, 2: name = '', 3: equals = '', index } of text.matchAll(PARAMETER)) {
    const value = VALUE_PATTERNS[equals.toUpperCase()] as RegExp;
    const start = (value.lastIndex = index + whole.length);
    if (value.test(text)) yield { name: decoded(name), start, end: value.lastIndex };
  }
}

/** A key for a position in a URL path: the previous segment, and this segment's length and kind. */
function positionKey(before = '', segment = ''): string {
  return `${before} ${segment.length} ${/^\d+$/.test(segment) ? 'digits' : 'characters'}`;
}

function withoutParameters(text: string, isSecret: (name: string, value: string) => boolean): string {
  let [kept, from] = ['', 0];
  for (const { name, start, end } of parametersIn(text)) {
    if (start < from || !isSecret(name, text.slice(start, end))) continue;
    kept += text.slice(from, start) + REDACTED;
    from = end;
  }
  return kept + text.slice(from);
}

function exactPattern(secret: string): RegExp {
  return new RegExp(`^(?:${encodingsPattern(secret).source})$`, 'u');
}

/** Adds a name to a bounded set, evicting the least recently added. */
function remember(names: Set<string>, name: string): void {
  names.delete(name);
  names.add(name);
  if (names.size > MAX_NAMES) names.delete(names.values().next().value as string);
}

/** Remembers which URL parameters and path positions hold secrets in a session. It stores no secret values. */
export class SecretUrlParts {
  readonly #secretFieldNames = new Set<string>();
  /** Names of parameters that have been seen to carry a secret. */
  readonly #secretParameters = new Set<string>();
  /** Path positions that have been seen to hold a secret. */
  readonly #secretPositions = new Set<string>();

  noteField(name: string): void {
    if (name) remember(this.#secretFieldNames, name.slice(0, 200));
  }

  /** Learns from a URL that a page requested. `values` maps each secret in its fields to whether it is distinctive. */
  noteAddress(url: string, values: ReadonlyMap<string, boolean>): void {
    if (!/^(http|ws)/.test(url)) return;
    const address = url.slice(0, 16 * LIMITS.addressChars);
    const parameters = [...parametersIn(address)].map(({ name, start, end }) => ({
      name,
      value: address.slice(start, end),
    }));
    const named = parameters.filter(({ name }) => this.#isSecretName(name));
    for (const { name } of named) remember(this.#secretParameters, name);
    for (const [secret, distinctive] of values) {
      const pattern = exactPattern(secret);
      // Do not mark a user name's parameter as secret just because the password is also "admin".
      if (secret.length < SHORTEST_SECRET_CHARS || (!distinctive && named.some(({ value }) => pattern.test(value))))
        continue;
      for (const { name, value } of parameters) if (pattern.test(value)) remember(this.#secretParameters, name);
      if (!distinctive && !/^\d{4,}$/.test(secret)) continue;
      const segments = address.replace(/^\w+:\/\//, '').split(/[/?#]/);
      const at = segments.findIndex((segment) => pattern.test(segment));
      if (at > 0) remember(this.#secretPositions, positionKey(segments[at - 1], segments[at]));
    }
  }

  /** With `provenOnly`, redacts only where a secret has been seen, so a page's example `?password=x` survives. */
  redact(text: string, provenOnly: boolean): string {
    if (provenOnly && this.#secretParameters.size + this.#secretPositions.size === 0) return text;
    const kept = withoutParameters(
      text,
      (name) => this.#secretParameters.has(name) || (!provenOnly && this.#isSecretName(name)),
    );
    if (this.#secretPositions.size === 0) return kept;
    return kept.replace(/(?<=([^\s/?#"]{0,200})[/?#])[^\s/?#"”]+/g, (segment, before: string) => {
      // Punctuation from a sentence or from markup may directly follow a URL.
      const secret = [segment, segment.replace(/(?<![.,;:)\]'>])[.,;:)\]'>]+$/, '')].find((each) =>
        this.#secretPositions.has(positionKey(before, each)),
      );
      return secret === undefined ? segment : REDACTED + segment.slice(secret.length);
    });
  }

  #isSecretName(name: string): boolean {
    return ALWAYS_SECRET.test(name) || this.#secretFieldNames.has(name);
  }
}

/** The secrets in the tabs that one call has used, and their redaction from its answer. */
export class CallSecrets {
  places = new SecretUrlParts();
  readonly #values = new Set<string>();
  #shortSecrets: RegExp[] = [];

  /**
   * Adds a tab's secret values, each mapped to whether it is distinctive enough to redact anywhere. The others apply
   * only to their own document, so each call to this replaces them.
   */
  add(values: ReadonlyMap<string, boolean>): void {
    this.#shortSecrets = [];
    for (const [value, distinctive] of values) {
      if (distinctive) this.#values.add(value);
      else if (value.length >= SHORTEST_SECRET_CHARS) this.#shortSecrets.push(exactPattern(value));
    }
  }

  /** Redacts only known secrets. Use it for a page's text, which must otherwise stay as it is. */
  redactText(text: string): string {
    return this.places.redact(this.#withoutValues(text), true);
  }

  /** Also redacts URL credentials and parameters with secret names. Use it for URLs and messages. */
  redact(text: string): string {
    return this.places.redact(this.#withoutValues(text), false).replace(/(https?:\/\/)[^\s/@"]{1,200}@/g, '$1');
  }

  /** Redacts, truncates and repairs every string in an answer. `modes` lists exceptions by top-level field. */
  redactAnswer<Answer extends object>(answer: Answer, modes: ReadonlyMap<string, RedactionMode>): Answer {
    const redact = (text: string, key: string, mode: RedactionMode | undefined): string => {
      if (mode === 'untouched') return text;
      const safe = mode === 'verbatim' ? this.redactText(text) : this.redact(text);
      if (/^(url|href|redirects)$/.test(key)) return clip(safe, LIMITS.addressChars);
      return mode === 'verbatim' ? safe : truncateMessage(safe);
    };
    const walk = (value: unknown, key: string, mode: RedactionMode | undefined): unknown => {
      if (typeof value === 'string') return redact(value, key, mode).toWellFormed();
      if (Array.isArray(value)) return value.map((each: unknown) => walk(each, key, mode));
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(
        Object.entries(value)
          .filter(([, each]) => each !== undefined)
          .map(([name, each]) => [
            // Keys can be page text too: a table's headers are the keys of its rows.
            (mode === 'verbatim' ? this.redactText(name) : name).toWellFormed(),
            walk(each, name, value === answer ? modes.get(name) : mode),
          ]),
      );
    };
    return walk(answer, '', undefined) as Answer;
  }

  #withoutValues(text: string): string {
    const rest = [...this.#values]
      .sort((one, other) => other.length - one.length)
      .reduce((left, value) => left.replace(encodingsPattern(value), REDACTED), text);
    if (this.#shortSecrets.length === 0) return rest;
    return withoutParameters(rest, (_name, value) => this.#shortSecrets.some((pattern) => pattern.test(value)));
  }
}

/** `verbatim` is for a page's text. `untouched` is for images and for what has already been redacted. */
export type RedactionMode = 'verbatim' | 'untouched';

function truncateMessage(text: string): string {
  const short = text.replace(/[^\s”]+/g, (word) => clip(word, LIMITS.addressChars));
  return short.length > MAX_MESSAGE_CHARS ? clip(short, MAX_MESSAGE_CHARS - 500) + short.slice(-500) : short;
}
