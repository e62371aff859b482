/** Inputs and outputs that several tools share. */
import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { isBareName } from '#app/files/session-files.ts';

export const selector = z.string().trim().min(1).max(2000);

/** A download, by its name or its path. */
export const file = z.string().trim().min(1).max(4000);

/** The name for a new file. */
export const fileName = z
  .string()
  .trim()
  .min(1)
  .refine((name) => isBareName(name) && !/\p{Cc}/u.test(name), 'must be a file name, with no folder')
  .refine((name) => Buffer.byteLength(name) <= 255, 'must be at most 255 bytes');

/** A case-insensitive enum. */
export function oneOf<const Words extends readonly [string, ...string[]]>(words: Words): z.ZodType<Words[number]> {
  return z.preprocess((word) => (typeof word === 'string' ? word.trim().toLowerCase() : word), z.enum(words));
}

export function strings(maxItems: number): z.ZodType<string[]> {
  return z.array(z.string().max(4000)).min(1).max(maxItems);
}

export function seconds(defaultSeconds: number): z.ZodDefault<z.ZodNumber> {
  return z
    .number()
    .positive()
    .max(LIMITS.longestCallMs / 1000)
    .default(defaultSeconds);
}

const stepShapeError = { error: 'a step is {"tool":"web_click","arguments":{"selector":"@e1"}}, with no other key' };

export const step = z.strictObject(
  { tool: z.string(stepShapeError).trim(), arguments: z.looseObject({}, stepShapeError).optional() },
  stepShapeError,
);

export const recipeSteps = z.array(
  z.object({ tool: z.string(), arguments: z.looseObject({}), as: z.string().optional() }),
);

export function stepLines(steps: z.infer<typeof recipeSteps>): string[] {
  const pair = ([key, value]: [string, unknown]): string =>
    ` ${key}: ${key === 'selector' ? (value as string) : JSON.stringify(value)}`;
  return steps.map(
    ({ tool, arguments: input, as }, index) =>
      `${index + 1}. ${tool}${Object.entries({ ...input, ...(as && { as }) })
        .map(pair)
        .join()}`,
  );
}

export const located = { url: z.string(), title: z.string() };

export const readMode = oneOf(['text', 'a11y', 'outline', 'article', 'html']);
export const reading = { content: z.string(), total_chars: z.number(), next_offset: z.number() };

const download = z.object({
  path: z.string().optional(),
  name: z.string(),
  bytes: z.number(),
  state: z.string(),
  cause: z.string().optional(),
});
const dialog = z.object({ type: z.string(), message: z.string() });

export const navigation = {
  loaded: z.boolean(),
  ...located,
  status_code: z.number(),
  redirects: z.array(z.string()),
  settle_rejected_by: z.enum(['navigation_started', 'other_url', 'not_complete']),
  download,
  dialog,
};

export const writes = z.array(
  z.object({
    method: z.string(),
    path: z.string(),
    state: z.enum(['sent', 'held', 'refused']),
    status: z.number().optional(),
  }),
);

export const effects = {
  writes,
  changes: z.string(),
  copied: z.string(),
  navigation: z.looseObject({ ok: z.boolean(), error: z.string(), message: z.string(), ...navigation }).partial(),
  dialog,
  download,
  refused_form: z.literal(true),
  new_tab: z.looseObject({ tab: z.string(), ...located }),
};

export const verbatimText = { verbatim: true, lines: (text: string): string[] => [text] };

const copied = { verbatim: true, lines: (text: string): string[] => [`copied: ${text}`] };

/** Defaults for tools that act on a page. */
export const actionDefaults = {
  access: 'act',
  step: 'commits',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  output: effects,
  pageWords: { changes: verbatimText, copied },
} as const;

/** Defaults for tools that run other calls. They need only `read`, because each step is checked by itself. */
export const multiStepDefaults = {
  runsSteps: true,
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  waitMs: (): number => LIMITS.longestCallMs,
} as const;

/** Defaults for tools that only read a page. */
export const readDefaults = {
  access: 'read',
  target: 'page',
  step: 'looks',
  effect: 'reads',
  openWorld: true,
} as const;

/** A header row of every key, then each row's cells. */
export function gridOf(rows: Record<string, string>[]): string[][] {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  return [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ''))];
}

export function tableOf(rows: Record<string, string>[]): string[] {
  const line = (cells: string[]): string => cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ');
  return rows.length > 0 ? gridOf(rows).map(line) : [];
}
