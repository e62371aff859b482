/** What the person can do with recipes, from the command line and the panel. */
import { randomUUID } from 'node:crypto';
import type { Calls } from '../calls/calls.ts';
import type { Handlers } from '../contract/commands.ts';
import type { panelRecipeCommands, recipeCommands, RunAnswer } from '../contract/recipes.ts';
import type { Browser, StepOptions } from '../core/browser.ts';
import type { Caller } from '../core/caller.ts';
import type { SessionsOverview } from '../core/services.ts';
import { viewOf, type Recipes } from './book.ts';
import type { RecipeFile } from './shelf.ts';

const SLICE_MS = 1000;

export type RecipeHandlers = Handlers<typeof recipeCommands & typeof panelRecipeCommands>;

export function recipeHandlers(recipes: Recipes, calls: Calls, sessions: SessionsOverview & Browser): RecipeHandlers {
  const fileOf = ({ session, name, grant }: { session: string; name: string; grant?: string }): RecipeFile =>
    recipes.shelfOf(session).require(name, grant);
  const run = async (caller: Caller, input: object, signal: AbortSignal, options: StepOptions): Promise<RunAnswer> =>
    (await calls.run(caller, 'recipe_run', { ...input }, signal, options)) as unknown as RunAnswer;
  return {
    'recipes.list': ({ session }) =>
      (session === undefined ? sessions.list().map(({ name }) => name) : [session]).flatMap((name) =>
        recipes
          .shelfOf(name)
          .all()
          .map((file) => viewOf(name, file)),
      ),
    'recipes.get': (which) => viewOf(which.session, fileOf(which)),
    'recipes.delete': (which) => recipes.shelfOf(which.session).delete(fileOf(which)),
    'recipes.share': (which) => recipes.shelfOf(which.session).share(fileOf(which)),
    async 'recipes.runSome'({ job, grant: _, each, ...input }, signal) {
      const caller = { kind: 'local', id: job, name: 'perch recipe' } as const;
      const items = each.length === 1 ? { arguments: each[0] } : { each };
      const answer = await run(caller, { ...input, ...items }, signal, { sliceMs: SLICE_MS });
      const goesOn = answer.ok ? answer.next_item !== undefined : answer.error === 'waiting_for_person';
      if (!goesOn) sessions.release(caller);
      return answer;
    },
    async 'recipes.run'({ grant, ...input }) {
      const caller = { kind: 'local', id: randomUUID(), name: 'You', isPerson: true } as const;
      // Closing the panel does not cut the job off halfway.
      const { signal } = new AbortController();
      let answer: RunAnswer;
      do answer = await run(caller, input, signal, { recipesOf: grant });
      while (answer.error === 'waiting_for_person' && answer.step === undefined);
      sessions.release(caller);
      return answer;
    },
  };
}
