import type * as z from 'zod';
import { Failure } from './failure.ts';
import { clip } from './text.ts';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** Replaces zod's wording ("expected string, received null"), because users read these messages too. */
function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'too_small' && issue.input === '') return 'must not be empty';
  if (issue.code !== 'invalid_type') return undefined;
  const kind = TYPE_NAMES[issue.expected] ?? issue.expected;
  return issue.input === undefined || issue.input === null ? `is missing, and must be ${kind}` : `must be ${kind}`;
}

/** Parses the input, or throws `invalid_arguments` with the name and fault of each bad field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, advice = ''): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: plainMessage });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => clip(path.length > 0 ? `${path.join('.')}: ${message}` : message, 200));
  throw new Failure('invalid_arguments', `${faults.join('; ')}. ${advice}`.trim());
}
