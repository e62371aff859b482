import * as z from 'zod';
import { LIMITS } from '../contract/limits.ts';
import { Failure } from '../core/failure.ts';
import { matching } from './logged.ts';
import { defineTool } from './tool.ts';

type Row = Record<string, string>;

const values = z.looseObject({});
const result = z.object({
  item: z.number(),
  line: z.string(),
  rows: z.array(z.record(z.string(), z.string())).optional(),
  text: z.string().optional(),
});

/** Items that read the same columns share one line of headers. */
function resultLines(results: z.infer<typeof result>[]): string[] {
  const line = (cells: string[]): string => `  ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')}`;
  let headers = '';
  const rowLines = (row: Row): string[] => {
    const isNew = headers !== line(Object.keys(row));
    headers = line(Object.keys(row));
    return [...(isNew ? [headers] : []), line(Object.values(row))];
  };
  return results.flatMap(({ item, line: said, rows = [], text }) => [
    `${item}. ${said}`,
    ...rows.flatMap(rowLines),
    ...(text ? [text] : []),
  ]);
}

export default defineTool({
  name: 'recipe_run',
  title: 'Run a recipe',
  deed: 'run a recipe',
  description:
    'Run a recipe with arguments, or once for each of up to 200. If next_item comes back, pass it as start_at.',
  runsSteps: true,
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  input: {
    name: z.string(),
    arguments: values.optional(),
    each: z.array(values).min(1).optional(),
    start_at: z.int().min(1, 'items are counted from 1').optional(),
  },
  output: {
    completed: z.number(),
    next_item: z.number(),
    item: z.number(),
    step: z.number(),
    results: z.array(result),
    candidates: z.array(z.object({ ref: z.string(), tag: z.string(), text: z.string(), name: z.string().optional() })),
  },
  step: 'never',
  logged: {
    name: matching(/^[\p{L}\p{M}\p{N} ._@-]{1,64}$/u),
    each: (list) => Array.isArray(list) && list.length,
    start_at: true,
  },
  pageWords: {
    results: { verbatim: true, lines: resultLines },
    candidates: {
      lines: (found) =>
        found.map(({ ref, tag, name, text }) => `candidate ${ref} ${tag} ${[name, text].filter(Boolean).join(' ')}`),
    },
  },
  waitMs: () => LIMITS.longestCallMs,
  run({ name, arguments: shared, each, start_at }, context) {
    if (each && each.length > LIMITS.recipeItems && context.scope.sliceMs === undefined)
      throw new Failure('limit_exceeded', `each has at most ${LIMITS.recipeItems} items. Split it.`);
    if (each) context.job.list = { allowed: new Set() };
    return context.recipes.run(
      { name, items: (each ?? [{}]).map((item) => ({ ...shared, ...item })), startAt: start_at },
      context,
    );
  },
  failure: (answer) => ({ ...answer, ...(!('results' in answer) && { completed: 0, results: [] }) }),
});
