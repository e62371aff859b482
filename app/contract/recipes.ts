/** The recipe file's schema, the views of recipes and runs, and the commands for them. */
import * as z from 'zod';
import type { ErrorCode } from './errors.ts';
import { LIMITS } from './limits.ts';

export const PARAMETER_NAME = /^[\p{L}_][\p{L}\p{M}\p{N} _-]{0,39}$/u;

/** What followed a step when the recipe was saved, and so is checked in each run. The manual explains each field. */
const expectation = z
  .strictObject({
    shows: z.array(z.string()),
    page: z.enum(['other', 'same']),
    sends: z.boolean(),
    operations: z.array(z.string()),
    on_load: z.array(z.string()),
    searches: z.boolean(),
    downloads: z.boolean(),
    midway: z.boolean(),
    target_goes: z.boolean(),
    says: z.array(z.string()),
    says_exactly: z.string(),
    despite: z.array(z.string()),
  })
  .partial();

export const RECIPE_VERSION = 2;

export const recipeSchema = z.strictObject({
  /** Version 2 only adds to version 1. */
  version: z.literal([1, RECIPE_VERSION]),
  description: z.string().max(2000),
  /** The cloud app that saved it, if one did. */
  saved_by: z.string().optional(),
  parameters: z
    .record(z.string().regex(PARAMETER_NAME), z.strictObject({ secret: z.boolean(), optional: z.boolean() }).partial())
    .default({}),
  steps: z
    .array(
      z.strictObject({
        tool: z.string(),
        arguments: z.record(z.string(), z.unknown()).default({}),
        /** The name by which later steps use what this one downloads, copies or extracts. */
        as: z.string().regex(PARAMETER_NAME).optional(),
        expect: expectation.optional(),
      }),
    )
    .min(1)
    .max(LIMITS.recipeSteps),
});

export type Recipe = z.output<typeof recipeSchema>;
export type Step = Recipe['steps'][number];
export type Expectation = z.output<typeof expectation>;

export const itemStatusSchema = z.enum([
  'done',
  'refused',
  'not_found',
  'failed',
  'in_doubt',
  'skipped',
  'not_run',
  'would_send',
]);

export type ItemStatus = z.infer<typeof itemStatusSchema>;

/** `earlier` items were done by another run, and so were not sent in this one. */
export type Tally = Partial<Record<ItemStatus | 'earlier', number>>;

export interface ItemReport {
  item: number;
  status: ItemStatus;
  /** The site's message, or why the item is not done. May be empty. */
  says: string;
}

export interface RunView {
  id: string;
  at: string;
  by: string;
  items: number;
  /** How many items are done. */
  done: number;
  /** `ok`, `running`, `unfinished` (stopped between items), `interrupted` (the app quit), or an error code. */
  outcome: string;
  /** The run is unfinished, so the items that it sent are not sent again. */
  isOpen: boolean;
  /** Absent for version 1 runs, which stored only the counts above. */
  tally?: Tally;
  dry?: boolean;
  /** When its schedule was due, if it ran late. */
  due?: string;
}

/** An item that may or may not have taken effect. The person must check. */
export interface DoubtView {
  run: string;
  item: number;
  values: Record<string, string>;
  says: string;
}

/** What a recipe's file says, without its runs. */
export interface RecipeInfo {
  session: string;
  name: string;
  /** Set if only this cloud app's grant can see the recipe. */
  grant?: string;
  path: string;
  /** Why its file cannot be used. */
  problem?: string;
  description: string;
  saved_by?: string;
  parameters: { name: string; secret: boolean; optional: boolean }[];
  /** In plain words. */
  steps: string[];
  /** Changes whenever its steps or parameters do. */
  digest: string;
  /** Whether it reads rows, and so can give another recipe its list. */
  readsRows: boolean;
}

export interface RecipeView extends RecipeInfo {
  /** Newest first. */
  runs: RunView[];
  dryRuns: RunView[];
  doubts: DoubtView[];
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
  /** Why it stopped, without the message's advice for AI apps. Only the person's own runs have it. */
  why?: string;
  /** How many items this call has done. */
  completed: number;
  next_item?: number;
  /** Where it stopped. */
  item?: number;
  step?: number;
  items: ItemReport[];
  results: ItemResult[];
  candidates?: { ref: string; tag: string; text: string; name?: string }[];
  notes?: string[];
}

/** A run's progress events: first its items and its record's path, then each item's start and end. */
export type RunEvent =
  | { list: Record<string, string>[]; record: string }
  | { begins: number }
  | { waits: true }
  | (ItemReport & { result?: ItemResult });

export const recipeRef = { session: z.string(), name: z.string(), grant: z.string().optional() };
export type { RecipeRef } from './session-key.ts';

const values = z.record(z.string(), z.string());
const item = { ...recipeRef, run: z.string(), item: z.int() };

export const recipeCommands = {
  'recipes.list': z.object({ session: z.string().optional() }),
  'recipes.get': z.object(recipeRef),
  'recipes.delete': z.object(recipeRef),
  /** Runs a whole list as the app "perch recipe". If the connection closes, the run ends after the current item. */
  'recipes.runList': z.object({
    ...recipeRef,
    job: z.uuid(),
    arguments: values.optional(),
    each: z.array(values).optional(),
    each_from: z.object({ name: z.string(), arguments: values }).optional(),
    /** Statuses from an earlier report, by item number. */
    known: z.record(z.string(), z.object({ status: z.enum(['done', 'in_doubt']), says: z.string() })).optional(),
    start_at: z.number().optional(),
    keep_going: z.boolean().optional(),
    dry_run: z.boolean().optional(),
  }),
  /** Long poll: answers once the job has more than `after` events. */
  'recipes.follow': z.object({ job: z.uuid(), after: z.int(), wait: z.literal(true) }),
  'recipes.stop': z.object({ job: z.uuid() }),
};

/** Only the panel has these. */
export const panelRecipeCommands = {
  'recipes.run': z.object({ ...recipeRef, arguments: values, start_at: z.number().optional() }),
  'recipes.share': z.object(recipeRef),
  'recipes.openItem': z.object(item),
  'recipes.markDone': z.object(item),
  'recipes.closeList': z.object({ ...recipeRef, run: z.string() }),
};

export interface RecipeResults {
  'recipes.list': RecipeView[];
  'recipes.get': RecipeView;
  'recipes.runList': RunAnswer;
  'recipes.follow': RunEvent[];
  'recipes.run': RunAnswer;
}
