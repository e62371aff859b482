/** Handles the `recipes.*` commands of the command line and the panel. */
import { EventEmitter, once } from 'node:events';
import type { Calls } from '#app/calls/calls.ts';
import type { Handlers } from '#app/contract/commands.ts';
import type { panelRecipeCommands, recipeCommands, RecipeRef, RunEvent } from '#app/contract/recipes.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import type { Browser } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { SessionsOverview } from '#app/interfaces/services.ts';
import type { Recipes } from './recipes.ts';
import { NEVER_ABORTS, personAsCaller, type PersonRuns } from './lists/person-runs.ts';
import { RunHistory } from './running/run-history.ts';
import type { RecipeFile } from './recipe-store.ts';

export type RecipeHandlers = Handlers<typeof recipeCommands & typeof panelRecipeCommands>;

interface Parts {
  recipes: Recipes;
  runs: PersonRuns;
  calls: Calls;
  sessions: SessionsOverview & Browser;
  /** Removes the schedules and alerts of matching recipes. */
  forget(this: void, matches: (recipe: RecipeRef) => boolean): void;
}

export function recipeHandlers({ recipes, runs, calls, sessions, forget }: Parts): RecipeHandlers {
  const jobs = new Map<string, { events: RunEvent[]; stop: AbortController }>();
  const jobEvents = new EventEmitter().setMaxListeners(0);

  /** Throws if the recipe is running, since a run's record must have only one writer. */
  function idleFile(ref: RecipeRef): RecipeFile {
    const file = recipes.fileOf(ref);
    if (recipes.runner.isRunning(file))
      throw new Failure('limit_exceeded', 'The recipe is being run just now. Wait for that run to end.');
    return file;
  }

  return {
    'recipes.list': ({ session }) =>
      (session === undefined ? sessions.list().map(({ name }) => name) : [session]).flatMap((name) =>
        recipes
          .storeOf(name)
          .all()
          .map((file) => recipes.viewOf(name, file)),
      ),
    'recipes.get': (ref) => recipes.viewOf(ref.session, recipes.fileOf(ref)),
    'recipes.delete'(ref) {
      recipes.storeOf(ref.session).delete(idleFile(ref));
      forget((each) => isSameRecipe(each, ref));
    },
    'recipes.share': (ref) => recipes.storeOf(ref.session).share(idleFile(ref)),

    'recipes.runList'({ job, grant: _, known, ...input }, gone) {
      const [events, stop] = [[] as RunEvent[], new AbortController()];
      const hear = (event: RunEvent): unknown => events.push(event) && jobEvents.emit(job);
      const watcher = { hear, known, gone, stop: AbortSignal.any([stop.signal, gone]) };
      const caller = { kind: 'local', id: job, name: 'perch recipe' } as const;
      jobs.set(job, { events, stop });
      return runs.runToEnd(caller, input, { watcher }).finally(() => jobs.delete(job));
    },
    async 'recipes.follow'({ job, after }, signal) {
      while ((jobs.get(job)?.events.length ?? 0) <= after) await once(jobEvents, job, { signal });
      return jobs.get(job)?.events.slice(after) ?? [];
    },
    'recipes.stop': ({ job }) => jobs.get(job)?.stop.abort(),

    'recipes.run': ({ grant, ...input }) => runs.runToEnd(personAsCaller(), input, { recipesOf: grant }),
    async 'recipes.openItem'({ run, item, ...ref }) {
      const { session } = ref;
      const url = new RunHistory(recipes.fileOf(ref)).require(run).states[item - 1]?.url;
      if (!url)
        throw new Failure('not_found', 'It is not known on which page that item ended. Open the site under Logins.');
      const caller = personAsCaller();
      // A failed navigation is ignored: the person should see an error page too.
      await calls.run(caller, 'web_navigate', { url, session }, NEVER_ABORTS);
      const shown = calls.run(caller, 'web_show', { session, reason: 'See whether this item was done.' }, NEVER_ABORTS);
      void shown.finally(() => sessions.release(caller));
    },
    'recipes.markDone'({ run, item, ...ref }) {
      const history = new RunHistory(idleFile(ref));
      const record = history.require(run);
      const state = { status: 'done', says: 'You marked it done.', sent: true } as const;
      history.otherOpenRuns(record).markDone(item, state);
      record.set(item, state);
      for (const each of history.records)
        if (each.isOpen && each.done === each.states.length) each.add({ closed: true });
    },
    'recipes.closeList': ({ run, ...ref }) => new RunHistory(idleFile(ref)).require(run).add({ closed: true }),
  };
}
