/** Parses the tool arguments and setting values that a person types on the command line. */
import { Failure, messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

/** The part of JSON Schema needed to parse a value. */
export interface ValueSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, ValueSchema>;
  additionalProperties?: ValueSchema | boolean;
  required?: string[];
  enum?: string[];
  items?: ValueSchema;
  default?: unknown;
}

const YES_OR_NO: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

const looksLikeJson = (text: string): boolean => /^\s*(?:\{|\[\s*(?:["'“[{\]]|$))/.test(text);

function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch (error) {
    const advice = `Use straight double quotes inside, and single quotes around it for the shell.`;
    throw new Failure('invalid_arguments', `${what} is not valid JSON (${messageOf(error)}). ${advice}`);
  }
}

/** A number, a boolean or null if the text spells one; else the text, for the app to accept or refuse. */
function scalarOf(text: string): unknown {
  const word = text.trim().toLowerCase();
  if (word === 'null') return null;
  if (Object.hasOwn(YES_OR_NO, word)) return YES_OR_NO[word];
  return /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/.test(word) ? Number(word) : text;
}

/** Reads one JSON object, `key=value` words, or both. The schema decides each type, so `text=123` is a string. */
export function parseToolArguments(words: string[], schema: ValueSchema): Record<string, unknown> {
  const given = new Map<string, unknown>();
  for (const word of words) {
    if (word.trimStart().startsWith('{')) {
      for (const [key, value] of Object.entries(parseJson(word, 'The input') as object)) given.set(key, value);
      continue;
    }
    const [, typedKey, text = ''] = /^\s*([\w-]+)\s*=(.*)$/s.exec(word) ?? [];
    if (!typedKey) {
      const example = `${schema.required?.[0] ?? 'session'}=…`;
      throw new Failure('invalid_arguments', `${quote(word)} is neither JSON nor key=value. Write, say, ${example}`);
    }
    const key = typedKey.toLowerCase().replaceAll('-', '_');
    const types = [schema.properties?.[key]?.type ?? 'string'].flat();
    const earlier = given.get(key);
    if (types.includes('array')) {
      const items = looksLikeJson(text) ? parseJson(text, key) : text;
      given.set(key, [earlier ?? [], items].flat());
    } else if (given.has(key)) throw new Failure('invalid_arguments', `${key} is given twice. Give it once.`);
    else if (types.includes('string')) given.set(key, text);
    else given.set(key, types.includes('object') ? parseJson(text, key) : scalarOf(text));
  }
  return Object.fromEntries(given);
}

const LIST_SETTING = /(?:^|\.)(?:allowlist|disabled_tools|upload_folders|local_exceptions)$/i;

/** JSON, or what people type instead: a bare word, `yes`, or a list with commas. */
export function parseSettingValue(key: string, words: string[]): unknown {
  const text = words.join(' ').trim();
  if (looksLikeJson(text)) return parseJson(text, 'The value');
  const value = /^"[^"]*"$/.test(text) ? parseJson(text, 'The value') : scalarOf(text);
  if (!LIST_SETTING.test(key.trim()) || typeof value !== 'string') return value;
  // An empty list forbids every site and `null` allows all, so neither is guessed.
  if (value === '') throw new Failure('invalid_arguments', `The value is empty. Write '[]' for an empty list.`);
  // A shell takes the quotes out of ["a","b"].
  const items = words.length > 1 ? words.join(',') : value;
  return splitList(items.replace(/^\[(?![\da-f:]+\](?::\d+)?(?:,|$))(.*)\]$/is, '$1'));
}

export function splitList(text: string): string[] {
  return text
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
