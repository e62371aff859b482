import { hash } from 'node:crypto';
import { basename } from 'node:path';
import {
  RECIPE_VERSION,
  recipeSchema,
  type Recipe,
  type RecipeInfo,
  type RecipeRef,
  type RecipeView,
  type RunAnswer,
  type RunView,
  type Step,
} from '#app/contract/recipes.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { SaveRequest, RecipeService, RecipeContext, RecipeSummary, RunRequest } from '#app/interfaces/recipes.ts';
import { withoutSecrets } from '#app/steps/site-messages.ts';
import { parseName } from '#app/settings/session-name.ts';
import { parseInput } from '#app/base/parse-input.ts';
import { RunHistory } from './running/run-history.ts';
import type { RunRecord } from './running/run-record.ts';
import { Runner } from './running/runner.ts';
import { checkPlaceholders, readRecipe, RecipeStore, type RecipeFile } from './recipe-store.ts';
import { buildRecipe, type BuiltRecipe } from './saving/build-recipe.ts';
import { stepInWords } from './step-wording.ts';

/** Returns a session's folder. Throws `no_session`, whose message lists only the sessions that pass `maySee`. */
type FolderOf = (session: string, maySee?: (session: string) => boolean) => string;

function grantOf({ caller, recipesOf }: CallScope): string | undefined {
  return caller.kind === 'remote' ? caller.id : recipesOf;
}

/** A hash of the recipe's parameters and steps, but not its description. */
export function digestOf({ parameters, steps }: Recipe): string {
  return hash('sha256', JSON.stringify([parameters, steps]));
}

/** Saves, lists and runs the recipes of all sessions. */
export class Recipes implements RecipeService {
  readonly #folderOf: FolderOf;
  readonly runner = new Runner();

  constructor(folderOf: FolderOf) {
    this.#folderOf = folderOf;
  }

  storeOf(session: string, maySee?: CallScope['maySee']): RecipeStore {
    return new RecipeStore(this.#folderOf(session, maySee));
  }

  save(request: SaveRequest, context: RecipeContext): ReturnType<RecipeService['save']> {
    return this.saveBuilt(request, context.scope, () => buildRecipe(request, context));
  }

  /** Validates and stores the recipe that `build` returns. Asks the person before replacing one. */
  async saveBuilt(
    request: SaveRequest,
    scope: CallScope,
    build: () => Promise<BuiltRecipe>,
  ): ReturnType<RecipeService['save']> {
    const name = parseName(request.name, 'recipe');
    const store = this.storeOf(scope.session, scope.maySee);
    const grant = grantOf(scope);
    const { notes, ...built } = await build();
    const description = withoutSecrets(scope.secrets.redact(request.description));
    const { parameters, steps } = parseInput(recipeSchema, { version: RECIPE_VERSION, description, ...built });
    try {
      checkPlaceholders({ parameters, steps });
    } catch (error) {
      throw new Failure('invalid_arguments', `Nothing was saved: ${messageOf(error)}.`);
    }
    scope.notes.push(...notes);
    if (store.seenBy(grant).some((file) => file.grant === grant && sessionKey(file.name) === sessionKey(name)))
      await scope.person?.require('replace a recipe', [
        { name: 'Recipe', value: name },
        { name: 'New steps', value: steps.map(stepInWords).join('\n') },
      ]);
    const savedBy = grant && { saved_by: scope.caller.name };
    if (store.save(name, grant, { version: RECIPE_VERSION, description, ...savedBy, parameters, steps }))
      scope.notes.push('It replaces the recipe of that name, of which a copy is kept beside its file.');
    const secret = Object.keys(parameters).filter((each) => parameters[each]?.secret);
    if (secret.length > 0) scope.notes.push(`A secret is not kept: each run must give ${secret.join(', ')}.`);
    return { name, parameters: Object.keys(parameters), steps: steps.map((step) => stepForCaller(step, scope)) };
  }

  run(request: RunRequest, context: RecipeContext): Promise<RunAnswer> {
    const { scope } = context;
    const store = this.storeOf(scope.session, scope.maySee);
    return this.runner.run(request, (name) => store.require(name, grantOf(scope)), context);
  }

  fileOf({ session, name, grant }: RecipeRef): RecipeFile {
    return this.storeOf(session).require(name, grant);
  }

  /** False if the recipe does not exist. */
  isRunning(ref: RecipeRef): boolean {
    return orUndefined(() => this.runner.isRunning(this.fileOf(ref))) ?? false;
  }

  /** `undefined` if the recipe is missing or broken. */
  tryRead(ref: RecipeRef): Recipe | undefined {
    return orUndefined(() => readRecipe(this.fileOf(ref)));
  }

  recordOf(ref: RecipeRef, run: string): RunRecord {
    const file = this.fileOf(ref);
    const live = this.runner.activeRecord(file);
    return live?.header.id === run ? live : new RunHistory(file).require(run);
  }

  /** Reads all the recipe's run records. `infoOf` is cheaper. */
  viewOf(session: string, file: RecipeFile): RecipeView {
    const [history, running] = [new RunHistory(file), this.runner.activeRecord(file)?.header.id];
    return {
      session,
      ...file,
      runs: history.views(running),
      dryRuns: history.views(running, true),
      doubts: history.doubts(running),
      ...contentsOf(file),
    };
  }

  infoOf(ref: RecipeRef): RecipeInfo {
    const file = this.fileOf(ref);
    return { session: ref.session, ...file, ...contentsOf(file) };
  }

  list(name: string | undefined, { scope }: RecipeContext): RecipeSummary[] {
    const store = this.storeOf(scope.session, scope.maySee);
    const files = name === undefined ? store.seenBy(grantOf(scope)) : [store.require(name, grantOf(scope))];
    return files.map((file) => {
      try {
        const { description, parameters, steps } = readRecipe(file);
        const [last] = new RunHistory(file).views(this.runner.activeRecord(file)?.header.id);
        return {
          name: file.name,
          description,
          parameters: Object.keys(parameters),
          ...(last && { last_run: runInWords(last) }),
          ...(name !== undefined && { steps: steps.map((step) => stepForCaller(step, scope)) }),
        };
      } catch (error) {
        return { name: file.name, problem: messageOf(error) };
      }
    });
  }
}

function contentsOf(file: RecipeFile): Omit<RecipeInfo, 'session' | keyof RecipeFile> {
  try {
    const recipe = readRecipe(file);
    const { description, saved_by, parameters, steps } = recipe;
    return {
      description,
      saved_by,
      parameters: Object.entries(parameters).map(([name, { secret = false, optional = false }]) => ({
        name,
        secret,
        optional,
      })),
      steps: steps.map(stepInWords),
      digest: digestOf(recipe),
      readsRows: steps.some(({ tool }) => tool === 'web_extract' || tool === 'web_collect'),
    };
  } catch (error) {
    return { problem: messageOf(error), description: '', parameters: [], steps: [], digest: '', readsRows: false };
  }
}

function orUndefined<Value>(get: () => Value): Value | undefined {
  try {
    return get();
  } catch {
    return undefined;
  }
}

function stepForCaller({ tool, arguments: input, as }: Step, { caller }: CallScope): Omit<Step, 'expect'> {
  const hidesPaths = caller.kind === 'remote' && input.paths !== undefined;
  return {
    tool,
    ...(as && { as }),
    arguments: hidesPaths ? { ...input, paths: [input.paths].flat().map((path) => basename(String(path))) } : input,
  };
}

function runInWords({ at, items, done, outcome }: RunView): string {
  return `${at.slice(0, 16)}Z ${outcome}, ${done} of ${items} done`;
}
