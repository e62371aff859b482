import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { itemStatusSchema } from '#app/contract/recipes.ts';
import { Failure } from '#app/base/failure.ts';
import { multiStepDefaults } from './fields.ts';
import { logIfMatches } from './log-filters.ts';
import { defineTool } from './tool.ts';

type Row = Record<string, string>;

const values = z.looseObject({});
const result = z.object({
  item: z.number(),
  line: z.string(),
  rows: z.array(z.record(z.string(), z.string())).optional(),
  text: z.string().optional(),
});

const item = z.object({ item: z.number(), status: itemStatusSchema, says: z.string() });

/** One line per item with a message. Consecutive silent items share a line, and silent done items get none. */
function itemLines(items: z.infer<typeof item>[]): string[] {
  const isQuiet = (at: number): boolean => items[at]?.says === '';
  return items.flatMap(({ item: number, status, says }, at) => {
    if (says) return `${number}. ${status}: ${says.replace(/\s+/g, ' ')}`;
    const continuesRange = (from: number): boolean => isQuiet(from) && items[from]?.status === status;
    if (status === 'done' || continuesRange(at - 1)) return [];
    let last = at;
    while (continuesRange(last + 1)) last++;
    return `${number}${last > at ? `-${last + 1}` : ''}. ${status}`;
  });
}

/** Items that read the same columns share one line of headers. */
function resultLines(results: z.infer<typeof result>[]): string[] {
  const line = (cells: string[]): string => `  ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')}`;
  let headers = '';
  const rowLines = (row: Row): string[] => {
    const isNew = headers !== line(Object.keys(row));
    headers = line(Object.keys(row));
    return [...(isNew ? [headers] : []), line(Object.values(row))];
  };
  return results.flatMap(({ item: number, rows, text }) =>
    (rows ?? text)
      ? [
          `${number}. read${rows?.length === 0 ? ' no rows' : ':'}`,
          ...(rows ?? []).flatMap(rowLines),
          ...(text ? [text] : []),
        ]
      : [],
  );
}

export default defineTool({
  ...multiStepDefaults,
  name: 'recipe_run',
  title: 'Run a recipe',
  verbPhrase: 'run a recipe',
  description:
    'Run a recipe with arguments, once for each of up to 200, or for the rows that recipe each_from reads. start_at alone goes on with a list; at an item in_doubt it sends that again.',
  input: {
    name: z.string(),
    arguments: values.optional(),
    each: z.array(values).min(1).optional(),
    each_from: z.strictObject({ name: z.string(), arguments: values.optional() }).optional(),
    keep_going: z.boolean().optional(),
    dry_run: z.boolean().optional(),
    start_at: z.int().min(1, 'items are counted from 1').optional(),
  },
  output: {
    completed: z.number(),
    next_item: z.number(),
    item: z.number(),
    step: z.number(),
    items: z.array(item),
    results: z.array(result),
    candidates: z.array(z.object({ ref: z.string(), tag: z.string(), text: z.string(), name: z.string().optional() })),
  },
  step: 'never',
  logged: {
    name: logIfMatches(/^[\p{L}\p{M}\p{N} ._@-]{1,64}$/u),
    each: (list) => Array.isArray(list) && list.length,
    start_at: true,
    keep_going: true,
    dry_run: true,
  },
  pageWords: {
    items: { verbatim: true, lines: itemLines },
    results: { verbatim: true, lines: resultLines },
    candidates: {
      lines: (found) =>
        found.map(({ ref, tag, name, text }) => `candidate ${ref} ${tag} ${[name, text].filter(Boolean).join(' ')}`),
    },
  },
  run(
    { name, arguments: shared, each, each_from: eachFrom, start_at: startAt, keep_going: keepGoing, dry_run: dryRun },
    context,
  ) {
    if (each && eachFrom) throw new Failure('invalid_arguments', 'Give each or each_from, not both.');
    if (each && each.length > LIMITS.recipeItems && !context.scope.watcher)
      throw new Failure('limit_exceeded', `each has at most ${LIMITS.recipeItems} items. Split it.`);
    return context.recipes.run({ name, arguments: shared, each, eachFrom, startAt, keepGoing, dryRun }, context);
  },
  failure: (answer) => ({ ...answer, ...(!('results' in answer) && { completed: 0, items: [], results: [] }) }),
});
