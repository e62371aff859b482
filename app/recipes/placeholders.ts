/** Finds and fills the `{{name}}` placeholders in a step's arguments. Values are escaped, so they always stay text. */
import { format } from 'date-fns/format';
import { subDays } from 'date-fns/subDays';
import { subMonths } from 'date-fns/subMonths';
import { selectorString } from '#app/contract/page-recipes.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { QUOTED, selectorParts } from './selector-parts.ts';

export type Values = ReadonlyMap<string, string>;
export type Fields = Record<string, unknown>;
/** Decides how a value is escaped. */
export type TextKind = 'text' | 'address' | 'selector';

/** `{{}}` is the escape for a literal `{{`. */
const PLACEHOLDER = /\{\{([^{}:]*)(?::(path|number|(?<=\{\{(?:today|yesterday|last_month):)[^{}]+))?\}\}/g;
const DATES: Record<string, (now: Date) => Date> = {
  today: (now) => now,
  yesterday: (now) => subDays(now, 1),
  last_month: (now) => subMonths(now, 1),
};
export const SELECTOR_KEYS = ['selector', 'to', 'next'];
const KINDS: Record<string, TextKind> = {
  selector: 'selector',
  to: 'selector',
  next: 'selector',
  fields: 'selector',
  url: 'address',
};
/** Arguments that take no placeholders, since a value there would be code or a keyword. */
const NO_PLACEHOLDERS = new Set(['js', 'keys', 'mode', 'state', 'action', 'direction', 'button', 'modifiers']);

/**
 * Maps every string in a step's arguments that may hold a placeholder. Numbers are mapped too, but only in `arguments`,
 * the input of a site's own tool.
 */
export function mapStrings(
  input: Fields,
  change: (text: string, kind: TextKind, isNumber: boolean) => unknown,
): Fields {
  const walk = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') return change(value, KINDS[key] ?? 'text', false);
    if (typeof value === 'number' && key === 'arguments') return change(String(value), 'text', true);
    if (Array.isArray(value)) return value.map((each) => walk(each, key));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, walk(each, key)]));
  };
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [key, NO_PLACEHOLDERS.has(key) ? value : walk(value, key)]),
  );
}

function isDateFormat(modifier: string | undefined): modifier is string {
  return modifier !== undefined && modifier !== 'path' && modifier !== 'number';
}

/** Parses a table cell as a checkbox state. Returns `undefined` if it is none. */
export function parseCheckbox(text: string): boolean | undefined {
  return /^\s*(yes|true|1|x)\s*$/i.test(text) ? true : /^\s*(no|false|0)?\s*$/i.test(text) ? false : undefined;
}

/** The placeholders' names, dates aside. Includes names such as `bill.download`, for an earlier step's result. */
export function parametersIn(input: Fields): string[] {
  const names: string[] = [];
  mapStrings(input, (text) =>
    names.push(
      ...text.matchAll(PLACEHOLDER).flatMap(([, name, modifier]) => (name && !isDateFormat(modifier) ? [name] : [])),
    ),
  );
  return names;
}

/** Fills in every placeholder. Throws if a value is missing, or is not valid where it stands. */
export function fillPlaceholders(input: Fields, values: Values, now = new Date()): Fields {
  const all = mapStrings(input, (text, kind, isNumber) => {
    if (isNumber) return Number(text);
    if (!text.includes('{{')) return text;
    const valueOf = (name: string, modifier?: string): string => {
      if (isDateFormat(modifier)) return format(DATES[name]?.(now) ?? now, modifier);
      const value = values.get(name);
      if (value === undefined)
        throw new Failure('recipe_changed', `No earlier step has given ${quote(name)} in this run.`);
      if (kind !== 'text' && /^\s*\.{0,2}\s*$/.test(value))
        throw new Failure(
          'invalid_arguments',
          `${name} is ${value.trim() ? quote(value) : 'empty'}, which names no page or row.`,
        );
      return kind === 'text' ? value : value.trim();
    };
    if (kind === 'selector')
      return selectorParts(text)
        .flatMap(withWholeValues)
        .map((part) => fillSelectorPart(part, valueOf))
        .join(' >> ');
    const whole = text.replace(PLACEHOLDER, (_all, name: string, modifier: string | undefined, at: number) => {
      if (!name) return '{{';
      if (kind === 'text' || at === 0) return valueOf(name, modifier);
      const segments =
        modifier === undefined || modifier === 'number' ? [valueOf(name)] : valueOf(name, modifier).split('/');
      if (segments.includes('..'))
        throw new Failure('invalid_arguments', `${name} may not lead out of its path with "..".`);
      return segments.map(encodeURIComponent).join('/');
    });
    if (!/^\{\{[^{}]+:number\}\}$/.test(text)) return whole;
    if (whole.trim() === '' || !Number.isFinite(Number(whole)))
      throw new Failure('invalid_arguments', `${quote(whole)} is not a number.`);
    return Number(whole);
  });
  if (typeof all.checked !== 'string') return all;
  const checked = parseCheckbox(all.checked);
  if (checked === undefined)
    throw new Failure('invalid_arguments', `${quote(all.checked)} is no tick: write yes or no.`);
  return { ...all, checked };
}

function fillSelectorPart(part: string, valueOf: (name: string, modifier?: string) => string): string {
  return part.replace(new RegExp(`${QUOTED.source}|[^"']+`, 'g'), (piece) =>
    piece.replace(PLACEHOLDER, (_all, name: string, modifier?: string) => {
      if (!name) return '{{';
      if (piece.startsWith('"')) return selectorString(valueOf(name, modifier)).slice(1, -1);
      return valueOf(name, modifier).replace(
        /[^\w-]/gu,
        (character) => `\\${character.codePointAt(0)?.toString(16).padStart(6, '0')}`,
      );
    }),
  );
}

/**
 * Adds an exact `whole=` test after each loose text match that holds a parameter. Otherwise `text=` and `:has-text()`
 * would match Anna for Ann, and a name would match Muller for Müller.
 */
function withWholeValues(part: string): string[] {
  const loose = new RegExp(
    String.raw`(?:^text=|:has-text\(\s*|\[name\*=|(?<=^role=[\w-]+)\[name=)(${QUOTED.source})`,
    'g',
  );
  const found = part.matchAll(loose).find(([, words]) => /\{\{[^}]/.test(words ?? ''));
  if (!found) return [part];
  let depth = 0;
  const end = part.matchAll(new RegExp(`${QUOTED.source}|[^]`, 'g')).find(({ 0: token, index }) => {
    depth += Number(/^[([]/.test(token)) - Number(/^[)\]]/.test(token));
    return depth === 0 && index > found.index && /^[\s>]/.test(token);
  })?.index;
  const rest = end === undefined ? [] : withWholeValues(part.slice(end).trim());
  return [part.slice(0, end), `whole=${found[1]}`, ...rest];
}

/** Shows placeholders as `‹name›`, for the person. */
export function displayPlaceholders(text: string): string {
  return text.replace(PLACEHOLDER, (_all, name: string) => (name ? `‹${name}›` : '{{'));
}
