import type { ValueSchema } from './parse-values.ts';

/** Describes a JSON Schema on one line, as in `list of {tool: string, arguments?: object}`. */
export function describeSchema(schema: ValueSchema): string {
  const { type = 'any', enum: words, items, properties = {}, required = [], additionalProperties: values } = schema;
  if (words) return words.join('|');
  if (items) return `list of ${describeSchema(items)}`;
  const fields = Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${describeSchema(field)}`,
  );
  if (typeof values === 'object') fields.push(`NAME: ${describeSchema(values)}, …`);
  return fields.length > 0 ? `{${fields.join(', ')}}` : [type].flat().join('|');
}
