import { basename } from 'node:path';
import type { RecipeView, RunAnswer, RunView, Step } from '../contract/recipes.ts';
import { sessionKey } from '../contract/sessions.ts';
import type { CallScope } from '../core/browser.ts';
import { Failure, messageOf } from '../core/failure.ts';
import type { Lesson, RecipeBook, RecipeContext, RecipeSummary, RunRequest } from '../core/recipe-book.ts';
import { parseName } from '../core/session-name.ts';
import { count } from '../core/text.ts';
import { itemsOf } from './items.ts';
import { runsOf } from './journal.ts';
import { Run } from './run.ts';
import { readRecipe, Shelf, type RecipeFile } from './shelf.ts';
import { teach } from './teaching.ts';
import { stepInWords } from './wording.ts';

/** Fails with `no_session`, naming only the sessions that `maySee` lets pass. */
export type FolderOf = (session: string, maySee?: (session: string) => boolean) => string;

function grantOf({ caller, recipesOf }: CallScope): string | undefined {
  return caller.kind === 'remote' ? caller.id : recipesOf;
}

/** Every session's recipes. */
export class Recipes implements RecipeBook {
  readonly #folderOf: FolderOf;
  /** The tabs on which a run is under way, as a second would mix its steps with the first's. */
  readonly #busy = new Set<string>();

  constructor(folderOf: FolderOf) {
    this.#folderOf = folderOf;
  }

  shelfOf(session: string, maySee?: CallScope['maySee']): Shelf {
    return new Shelf(this.#folderOf(session, maySee));
  }

  async save(lesson: Lesson, context: RecipeContext): ReturnType<RecipeBook['save']> {
    const { scope } = context;
    const name = parseName(lesson.name, 'recipe');
    const shelf = this.shelfOf(scope.session, scope.maySee);
    const grant = grantOf(scope);
    const { parameters, steps } = await teach(lesson, context);
    const description = scope.secrets.cut(lesson.description);
    if (shelf.seenBy(grant).some((file) => file.grant === grant && sessionKey(file.name) === sessionKey(name)))
      await scope.person?.require('replace a recipe', [
        { name: 'Recipe', value: name },
        { name: 'New steps', value: steps.map(stepInWords).join('\n') },
      ]);
    if (
      shelf.save(name, grant, {
        version: 1,
        description,
        ...(grant && { saved_by: scope.caller.name }),
        parameters,
        steps,
      })
    )
      scope.notes.push('It replaces the recipe of that name, of which a copy is kept beside its file.');
    const secret = Object.keys(parameters).filter((each) => parameters[each]?.secret);
    if (secret.length > 0)
      scope.notes.push(`What was typed into a secret field is not kept: each run must give ${secret.join(', ')}.`);
    return { name, parameters: Object.keys(parameters), steps: steps.map((step) => shown(step, scope)) };
  }

  async run({ name, items, startAt }: RunRequest, context: RecipeContext): Promise<RunAnswer> {
    const { scope, tab } = context;
    const file = this.shelfOf(scope.session, scope.maySee).require(name, grantOf(scope));
    const recipe = readRecipe(file);
    if (startAt !== undefined && startAt > items.length)
      throw new Failure(
        'invalid_arguments',
        `start_at is ${startAt}, but there ${items.length === 1 ? 'is' : 'are'} only ${count(items.length, 'item')}.`,
      );
    const place = JSON.stringify([scope.caller.id, sessionKey(scope.session), tab]);
    if (this.#busy.has(place))
      throw new Failure('limit_exceeded', 'A recipe is running on this tab. Wait for it to end.');
    const run = new Run(file, recipe, itemsOf(file.name, recipe, items, context), startAt, context);
    this.#busy.add(place);
    return run.run().finally(() => this.#busy.delete(place));
  }

  list(name: string | undefined, { scope }: RecipeContext): RecipeSummary[] {
    const shelf = this.shelfOf(scope.session, scope.maySee);
    const files = name === undefined ? shelf.seenBy(grantOf(scope)) : [shelf.require(name, grantOf(scope))];
    return files.map((file) => {
      try {
        const { description, parameters, steps } = readRecipe(file);
        const [last] = runsOf(file);
        return {
          name: file.name,
          description,
          parameters: Object.keys(parameters),
          ...(last && { last_run: runInWords(last) }),
          ...(name !== undefined && { steps: steps.map((step) => shown(step, scope)) }),
        };
      } catch (error) {
        return { name: file.name, problem: messageOf(error) };
      }
    });
  }
}

function shown({ tool, arguments: input }: Step, { caller }: CallScope): Omit<Step, 'expect'> {
  const hidesPaths = caller.kind === 'remote' && input.paths !== undefined;
  return {
    tool,
    arguments: hidesPaths ? { ...input, paths: [input.paths].flat().map((path) => basename(String(path))) } : input,
  };
}

function runInWords({ at, items, done, outcome }: RunView): string {
  return `${at.slice(0, 16)}Z ${outcome}, ${done} of ${items} done`;
}

export function viewOf(session: string, file: RecipeFile): RecipeView {
  const view = { session, ...file, runs: runsOf(file) };
  try {
    const { description, saved_by, parameters, steps } = readRecipe(file);
    const named = Object.entries(parameters).map(([name, { secret = false }]) => ({ name, secret }));
    return { ...view, description, saved_by, parameters: named, steps: steps.map(stepInWords) };
  } catch (error) {
    return { ...view, problem: messageOf(error), description: '', parameters: [], steps: [] };
  }
}
