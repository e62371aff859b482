/** `schedules.json`: each schedule's settings, approval and progress. */
import * as z from 'zod';
import type { RecipeRef } from '#app/contract/recipes.ts';
import { lastRunSchema, scheduleTerms, waitSchema } from '#app/contract/schedules.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';
import { nextRun } from './timing.ts';

const time = z.iso.datetime();

const scheduleSchema = scheduleTerms
  .extend({
    /** The digests of the recipe and of the one that reads its list, as the person approved them. */
    approved: z.array(z.string()),
    /** All due times up to this one have been run. It never decreases, even if the clock does. */
    served_until: time,
    /** A run that is due or in progress. It is saved before the run begins, so that a crash cannot lose it. */
    pending: z
      .object({
        due: time,
        began: time.optional(),
        run: z.string().optional(),
        report: z.string().optional(),
        waits: z.object({ for: waitSchema, since: time }).optional(),
      })
      .optional(),
    /** A digest of the input file's rows at the last read, and whether a run has completed them. */
    input: z.object({ digest: z.string(), since: z.string(), complete: z.boolean() }).optional(),
    last: lastRunSchema.optional(),
  })
  .refine((schedule) => {
    try {
      nextRun(schedule, schedule.served_until);
      return true;
    } catch {
      return false;
    }
  }, 'its cron or time zone is not valid');

const fileSchema = z.object({ schedules: z.array(scheduleSchema).default([]) });

export type Schedule = z.infer<typeof scheduleSchema>;

export class ScheduleStore {
  readonly #file: StoredFile<z.infer<typeof fileSchema>>;

  constructor(storage: Storage) {
    this.#file = new StoredFile(storage, 'schedules', {
      version: 1,
      parse: (content) => fileSchema.parse(content),
      recover: (content) => ({
        schedules: [content?.schedules].flat().flatMap((each) => scheduleSchema.safeParse(each).data ?? []),
      }),
      advice: 'The schedules that could not be read will not run. Make them again under Recipes.',
    });
  }

  get all(): Schedule[] {
    return this.#file.value.schedules;
  }

  find(ref: RecipeRef): Schedule | undefined {
    return this.all.find((each) => isSameRecipe(each, ref));
  }

  put(schedule: Schedule): void {
    const old = this.find(schedule);
    this.#file.save({
      schedules: old ? this.all.map((each) => (each === old ? schedule : each)) : [...this.all, schedule],
    });
  }

  /** Does nothing if the schedule has been removed meanwhile. */
  update(ref: RecipeRef, change: (schedule: Schedule) => Partial<Schedule>): void {
    const schedule = this.find(ref);
    if (schedule) this.put({ ...schedule, ...change(schedule) });
  }

  remove(matches: (schedule: Schedule) => boolean): void {
    if (this.all.some(matches)) this.#file.save({ schedules: this.all.filter((each) => !matches(each)) });
  }
}
