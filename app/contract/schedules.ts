/** A recipe that runs by itself. No tool makes or changes a schedule. */
import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { tableLayout } from './lists.ts';

const recipe = { session: z.string(), name: z.string() };

/** What the person chose. Paths are absolute, and their names may hold dates such as `{{today:yyyy-MM-dd}}`. */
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
  /** Every row of a list that has `changed`; only `new` rows, which no run has done; or `all` rows, each time. */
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
  /** Absent if its time never comes again. */
  next?: string;
  last?: z.infer<typeof lastRunSchema>;
  isRunning: boolean;
  /** What a run that is due waits for. */
  waits?: z.infer<typeof waitSchema>;
}

export const scheduleCommands = {
  /** Makes or replaces it. `digests` are those of the recipe and of `each_from`, as the person was shown them. */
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
