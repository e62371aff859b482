/** Wires up everything that runs recipes for the person: the command line's runs, the panel's lists, and schedules. */
import type { Calls } from '#app/calls/calls.ts';
import type { Handlers } from '#app/contract/commands.ts';
import type { listCommands } from '#app/contract/lists.ts';
import type { RecipeRef } from '#app/contract/recipes.ts';
import type { scheduleCommands } from '#app/contract/schedules.ts';
import type { Browser } from '#app/interfaces/browser.ts';
import type { SessionsOverview, Watchable } from '#app/interfaces/services.ts';
import { Alerts } from '#app/recipes/alerts.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import { recipeHandlers, type RecipeHandlers } from '#app/recipes/commands.ts';
import { listHandlers } from '#app/recipes/lists/list-commands.ts';
import { PersonRuns } from '#app/recipes/lists/person-runs.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { Scheduler } from './scheduler.ts';

export type ChoreHandlers = RecipeHandlers & Handlers<typeof listCommands & typeof scheduleCommands>;

export interface Chores {
  recipes: Recipes;
  scheduler: Scheduler;
  alerts: Alerts;
  handlers: ChoreHandlers;
  /** Drops the schedules and alerts of recipes that have been deleted. */
  forget(this: void, matches: (recipe: RecipeRef) => boolean): void;
}

interface Parts {
  storage: Storage;
  recipes: Recipes;
  calls: Calls;
  sessions: SessionsOverview & Browser;
  oversight: Watchable & { readonly paused: boolean };
}

export function startChores({ storage, recipes, calls, sessions, oversight }: Parts): Chores {
  const alerts = new Alerts(storage);
  const runs = new PersonRuns(calls, sessions);
  const scheduler = new Scheduler({ storage, recipes, runs, alerts, sessions, oversight });
  const forget: Chores['forget'] = (matches) => {
    scheduler.remove(matches);
    alerts.remove(matches);
  };
  const handlers = {
    ...recipeHandlers({ recipes, runs, calls, sessions, forget }),
    ...listHandlers({ recipes, runs, alerts, sessions, schedules: scheduler }),
    ...scheduler.handlers,
  };
  return { recipes, scheduler, alerts, handlers, forget };
}
