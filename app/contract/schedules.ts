/** Schedules, which run a recipe unattended. Only the person can create or change one; no tool does. */
import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { tableLayout } from './lists.ts';

const recipe = { session: z.string(), name: z.string() };

/** A schedule's settings. Paths are absolute, and may contain dates such as `{{today:yyyy-MM-dd}}`. */
export const scheduleTerms = z.object({
  ...recipe,
  cron: z.string(),
  timezone: z.string(),
  arguments: z.record(z.string(), z.string()).default({}),
  each: z.string().optional(),
  layout: tableLayout.default({}),
  each_from: z.string().optional(),
  output: z.string().optional(),
  report: z.string().optional(),
  max_rows: z.int().min(1).max(LIMITS.listItems),
  keep_going: z.boolean().default(false),
  dry_run: z.boolean().default(false),
  /** Which rows are sent: all if the list has `changed`, only `new` ones that no run has done, or `all` every time. */
  sends: z.enum(['changed', 'new', 'all']).default('changed'),
});

export type ScheduleTerms = z.output<typeof scheduleTerms>;

export const lastRunSchema = z.object({
  at: z.string(),
  /** When it should have run, if it ran late. */
  due: z.string().optional(),
  ok: z.boolean(),
  says: z.string(),
  run: z.string().optional(),
});

export const waitSchema = z.enum(['sign_in', 'approval']);

export interface ScheduleView extends ScheduleTerms {
  /** Absent if the cron expression never matches again. */
  next?: string;
  last?: z.infer<typeof lastRunSchema>;
  isRunning: boolean;
  /** What a run that is due waits for. */
  waits?: z.infer<typeof waitSchema>;
}

export const scheduleCommands = {
  /** Creates or replaces it. `digests` identify the versions of the recipe and of `each_from` that the person saw. */
  'schedules.set': scheduleTerms.extend({ digests: z.array(z.string()) }),
  'schedules.remove': z.object(recipe),
  'schedules.list': z.object({}),
  /** Runs it once, as if it were due. */
  'schedules.runNow': z.object(recipe),
};

export interface ScheduleResults {
  'schedules.set': ScheduleView;
  'schedules.list': ScheduleView[];
}
