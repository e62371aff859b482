import type { ValueSchema } from './typed-values.ts';

/** Describes a JSON Schema on one line, as in `list of {tool: string, arguments?: object}`. */
export function shapeOf(schema: ValueSchema): string {
  const { type = 'any', enum: words, items, properties = {}, required = [], additionalProperties: values } = schema;
  if (words) return words.join('|');
  if (items) return `list of ${shapeOf(items)}`;
  const fields = Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${shapeOf(field)}`,
  );
  if (typeof values === 'object') fields.push(`NAME: ${shapeOf(values)}, …`);
  return fields.length > 0 ? `{${fields.join(', ')}}` : [type].flat().join('|');
}
