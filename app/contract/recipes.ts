/** A recipe's file, and recipes as the person sees them. */
import * as z from 'zod';
import type { ErrorCode } from './errors.ts';
import { LIMITS } from './limits.ts';

export const PARAMETER_NAME = /^[\p{L}_][\p{L}\p{M}\p{N} _-]{0,39}$/u;

/** What followed a step when it was taught. docs/recipes.md explains each. */
const expectation = z
  .strictObject({
    page: z.enum(['other', 'same']),
    sends: z.boolean(),
    target_goes: z.boolean(),
    says: z.array(z.string()),
    despite: z.array(z.string()),
  })
  .partial();

export const recipeSchema = z.strictObject({
  version: z.literal(1),
  description: z.string().max(2000),
  /** The cloud app that saved it, if one did. */
  saved_by: z.string().optional(),
  parameters: z
    .record(z.string().regex(PARAMETER_NAME), z.strictObject({ secret: z.boolean().optional() }))
    .default({}),
  steps: z
    .array(
      z.strictObject({
        tool: z.string(),
        arguments: z.record(z.string(), z.unknown()).default({}),
        expect: expectation.optional(),
      }),
    )
    .min(1)
    .max(LIMITS.recipeSteps),
});

export type Recipe = z.output<typeof recipeSchema>;
export type Step = Recipe['steps'][number];
export type Expectation = z.output<typeof expectation>;

export interface RunView {
  at: string;
  by: string;
  items: number;
  /** Items up to this one are done. */
  done: number;
  /** `ok`, `running`, `unfinished` if it was left between items, `interrupted` if the app ended, or a failure's code. */
  outcome: string;
}

export interface RecipeView {
  session: string;
  name: string;
  /** The grant that alone sees it. */
  grant?: string;
  path: string;
  /** Why its file cannot be used. */
  problem?: string;
  description: string;
  saved_by?: string;
  parameters: { name: string; secret: boolean }[];
  /** In plain words. */
  steps: string[];
  /** The latest first. */
  runs: RunView[];
}

export interface ItemResult {
  item: number;
  line: string;
  rows?: Record<string, string>[];
  text?: string;
}

export interface RunAnswer {
  ok?: boolean;
  error?: ErrorCode;
  message?: string;
  completed: number;
  next_item?: number;
  /** Where it stopped. */
  item?: number;
  step?: number;
  results: ItemResult[];
  candidates?: { ref: string; tag: string; text: string; name?: string }[];
  notes?: string[];
}

const one = { session: z.string(), name: z.string(), grant: z.string().optional() };
const values = z.record(z.string(), z.string());
const run = { ...one, start_at: z.number().optional() };

export const recipeCommands = {
  'recipes.list': z.object({ session: z.string().optional() }),
  'recipes.get': z.object(one),
  'recipes.delete': z.object(one),
  /** Runs items for a second or so, as the app "perch recipe". The calls with one `job` share a tab. */
  'recipes.runSome': z.object({ ...run, each: z.array(values), job: z.uuid() }),
};

/** Only the panel has these. */
export const panelRecipeCommands = {
  'recipes.run': z.object({ ...run, arguments: values }),
  'recipes.share': z.object(one),
};

export interface RecipeResults {
  'recipes.list': RecipeView[];
  'recipes.get': RecipeView;
  'recipes.runSome': RunAnswer;
  'recipes.run': RunAnswer;
}
