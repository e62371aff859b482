import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { recipeSteps, step, stepLines } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'recipe_save',
  title: 'Save a recipe',
  verbPhrase: 'save a recipe',
  description:
    'Keep the calls since the last web_navigate (or that many navigations) as a job to repeat. parameters: name to the value just used.',
  access: 'act',
  target: 'page',
  effect: 'destroys',
  openWorld: false,
  input: {
    name: z.string(),
    description: z.string().trim().max(500),
    parameters: z.record(z.string(), z.string()).optional(),
    steps: z
      .array(step.extend({ as: z.string().trim().optional(), expect: z.looseObject({}).optional() }))
      .min(1)
      .max(LIMITS.recipeSteps)
      .optional(),
    navigations: z.int().min(1).max(20).optional(),
  },
  output: { name: z.string(), parameters: z.array(z.string()), steps: recipeSteps },
  step: 'never',
  logged: {},
  pageWords: { steps: { verbatim: true, lines: stepLines } },
  run: (request, context) => context.recipes.save(request, context),
});
