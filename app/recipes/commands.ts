/** What the person can do with recipes, from the command line and the panel. */
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Calls } from '../calls/calls.ts';
import type { Handlers } from '../contract/commands.ts';
import { LIMITS } from '../contract/limits.ts';
import type { panelRecipeCommands, recipeCommands, RunAnswer, RunEvent } from '../contract/recipes.ts';
import type { Browser, StepOptions } from '../core/browser.ts';
import type { Caller } from '../core/caller.ts';
import { Failure } from '../core/failure.ts';
import type { SessionsOverview } from '../core/services.ts';
import type { Recipes } from './book.ts';
import { RunHistory } from './run-history.ts';
import type { RecipeFile } from './shelf.ts';

const ASK_AGAIN_MS = 1000;
/** Neither closing the panel nor ending the command cuts an item off halfway. */
const { signal: NEVER } = new AbortController();

export type RecipeHandlers = Handlers<typeof recipeCommands & typeof panelRecipeCommands>;

type Which = { session: string; name: string; grant?: string };

function personAsCaller(): Caller {
  return { kind: 'local', id: randomUUID(), name: 'You', isPerson: true };
}

export function recipeHandlers(recipes: Recipes, calls: Calls, sessions: SessionsOverview & Browser): RecipeHandlers {
  const jobs = new Map<string, { events: RunEvent[]; stop: AbortController }>();
  const news = new EventEmitter().setMaxListeners(0);
  const fileOf = ({ session, name, grant }: Which): RecipeFile => recipes.shelfOf(session).require(name, grant);

  /** A record has one writer at a time. */
  function idleFile(which: Which): RecipeFile {
    const file = fileOf(which);
    if (recipes.isRunning(file))
      throw new Failure('limit_exceeded', 'The recipe is being run just now. Wait for that run to end.');
    return file;
  }

  /** Goes on for as long as the person is being asked. */
  async function runToEnd(caller: Caller, input: object, options: StepOptions): Promise<RunAnswer> {
    const { watcher } = options;
    let place = { at: '', since: 0 };
    try {
      for (;;) {
        const answer = (await calls.run(caller, 'recipe_run', { ...input }, NEVER, options)) as unknown as RunAnswer;
        if (answer.error !== 'waiting_for_person') return answer;
        watcher?.hear({ waits: true });
        if (answer.step === undefined) continue;
        // The app is set to "Ask me", so the step is tried again until the person has answered.
        const at = `${answer.item} ${answer.step}`;
        if (at !== place.at) place = { at, since: Date.now() };
        if (watcher?.stop.aborted || Date.now() - place.since > LIMITS.questionMs) return answer;
        await delay(ASK_AGAIN_MS);
      }
    } finally {
      sessions.release(caller);
    }
  }

  return {
    'recipes.list': ({ session }) =>
      (session === undefined ? sessions.list().map(({ name }) => name) : [session]).flatMap((name) =>
        recipes
          .shelfOf(name)
          .all()
          .map((file) => recipes.viewOf(name, file)),
      ),
    'recipes.get': (which) => recipes.viewOf(which.session, fileOf(which)),
    'recipes.delete': (which) => recipes.shelfOf(which.session).delete(idleFile(which)),
    'recipes.share': (which) => recipes.shelfOf(which.session).share(idleFile(which)),

    'recipes.runList'({ job, grant: _, known, ...input }, gone) {
      const [events, stop] = [[] as RunEvent[], new AbortController()];
      const hear = (event: RunEvent): unknown => events.push(event) && news.emit(job);
      const watcher = { hear, known, gone, stop: AbortSignal.any([stop.signal, gone]) };
      const caller = { kind: 'local', id: job, name: 'perch recipe' } as const;
      jobs.set(job, { events, stop });
      return runToEnd(caller, input, { watcher }).finally(() => jobs.delete(job));
    },
    async 'recipes.follow'({ job, after }, signal) {
      while ((jobs.get(job)?.events.length ?? 0) <= after) await once(news, job, { signal });
      return jobs.get(job)?.events.slice(after) ?? [];
    },
    'recipes.stop': ({ job }) => jobs.get(job)?.stop.abort(),

    'recipes.run': ({ grant, ...input }) => runToEnd(personAsCaller(), input, { recipesOf: grant }),
    async 'recipes.openItem'({ run, item, ...which }) {
      const { session } = which;
      const url = new RunHistory(fileOf(which)).require(run).states[item - 1]?.url;
      if (!url)
        throw new Failure('not_found', 'It is not known on which page that item ended. Open the site under Logins.');
      const caller = personAsCaller();
      // The page may be an error's, which the person should see too.
      await calls.run(caller, 'web_navigate', { url, session }, NEVER);
      const shown = calls.run(caller, 'web_show', { session, reason: 'See whether this item was done.' }, NEVER);
      void shown.finally(() => sessions.release(caller));
    },
    'recipes.markDone'({ run, item, ...which }) {
      const history = new RunHistory(idleFile(which));
      const record = history.require(run);
      const state = { status: 'done', says: 'You marked it done.', sent: true } as const;
      history.around(record).markDone(item, state);
      record.set(item, state);
      for (const each of history.records)
        if (each.isOpen && each.done === each.states.length) each.add({ closed: true });
    },
    'recipes.closeList': ({ run, ...which }) => new RunHistory(idleFile(which)).require(run).add({ closed: true }),
  };
}
