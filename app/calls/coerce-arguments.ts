/** Converts arguments that have the wrong type but only one possible meaning, such as "5" for a number. */
import * as z from 'zod';
import { isRecord, tryParseJson } from '#app/base/json.ts';

type Fields = Record<string, unknown>;
type Schema = z.core.JSONSchema.JSONSchema;

const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)$/;

const jsonSchemas = new WeakMap<z.ZodObject, Schema>();

/** A value that cannot be converted is left as it is, for the schema to reject. */
export function coerceArguments(schema: z.ZodObject, sent: Fields): Fields {
  if (!jsonSchemas.has(schema)) jsonSchemas.set(schema, z.toJSONSchema(schema, { io: 'input' }));
  const isUnused = ([name, value]: [string, unknown]): boolean => {
    const field = Object.hasOwn(schema.shape, name) ? (schema.shape[name] as z.ZodType) : undefined;
    const isBlank = typeof value === 'string' && value.trim() === '';
    // Some models send null or "" for each input that they do not use.
    return value === null || (isBlank && !field?.safeParse(value).success && !!field?.safeParse(undefined).success);
  };
  return coerce(
    jsonSchemas.get(schema),
    Object.fromEntries(Object.entries(sent).filter((each) => !isUnused(each))),
  ) as Fields;
}

function coerce(schema: unknown, value: unknown): unknown {
  const { type, items, properties = {}, additionalProperties } = (schema ?? {}) as Schema;
  const text = typeof value === 'string' ? value.trim() : '';
  const word = text.toLowerCase();
  switch (type) {
    case 'string':
      // A number beyond the safe range has already lost digits, so it is not converted.
      return typeof value === 'boolean' ||
        (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER && NUMBER.test(String(value)))
        ? String(value)
        : value;
    case 'number':
    case 'integer':
      return NUMBER.test(word) ? Number(word) : value;
    case 'boolean':
      return word === 'true' || word === 'false' ? word === 'true' : value;
    case 'array': {
      const list = text.startsWith('[') ? (tryParseJson(text) ?? value) : value;
      return (Array.isArray(list) ? list : [list]).map((item: unknown) => coerce(items, item));
    }
    case 'object': {
      const object = text.startsWith('{') ? tryParseJson(text) : value;
      if (!isRecord(object)) return value;
      return Object.fromEntries(
        Object.entries(object)
          .filter(([name, each]) => each !== null || !Object.hasOwn(properties, name))
          .map(([name, each]) => [
            name,
            coerce(Object.hasOwn(properties, name) ? properties[name] : additionalProperties, each),
          ]),
      );
    }
    default:
      return value;
  }
}
