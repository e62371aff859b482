import * as z from 'zod';
import { recipeSteps, stepLines } from './fields.ts';
import { defineTool } from './tool.ts';

const summary = z
  .object({
    description: z.string(),
    parameters: z.array(z.string()),
    last_run: z.string(),
    problem: z.string(),
    steps: recipeSteps,
  })
  .partial()
  .extend({ name: z.string() });

function linesOf({
  name,
  description,
  parameters = [],
  last_run,
  problem,
  steps = [],
}: z.infer<typeof summary>): string[] {
  const line = `${name}(${parameters.join(', ')}): ${problem ?? description}${last_run ? ` Last run: ${last_run}` : ''}`;
  return [line.replace(/\s+/g, ' '), ...stepLines(steps)];
}

export default defineTool({
  name: 'recipe_list',
  title: 'List recipes',
  verbPhrase: 'list recipes',
  description: "The session's recipes; with name, its steps.",
  access: 'read',
  target: 'session',
  effect: 'reads',
  openWorld: false,
  input: { name: z.string().trim().min(1).optional() },
  output: { recipes: z.array(summary) },
  step: 'never',
  logged: {},
  pageWords: { recipes: { verbatim: true, lines: (recipes) => recipes.flatMap(linesOf) } },
  run({ name }, context) {
    const recipes = context.recipes.list(name, context);
    return { recipes, ...(recipes.length === 0 && { notes: ['This session has no recipes. recipe_save makes one.'] }) };
  },
});
