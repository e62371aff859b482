/** A session's recipes on disk: one file each, read afresh every time, since a person may have edited it. */
import { copyFileSync, existsSync, globSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeFileSync } from 'atomically';
import { LIMITS } from '#app/contract/limits.ts';
import { RECIPE_VERSION, recipeSchema, type Recipe } from '#app/contract/recipes.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { parseInput } from '#app/base/parse-input.ts';
import { quote } from '#app/base/text.ts';
import { parseObject } from '#app/store/stored-file.ts';
import { parametersIn } from './placeholders.ts';

const GRANT_FOLDER = 'only-';
const EARLIER = '.earlier-';

export interface RecipeFile {
  name: string;
  path: string;
  /** Set if only this cloud app's grant can see the recipe. */
  grant?: string;
}

export class RecipeStore {
  readonly #folder: string;

  constructor(sessionFolder: string) {
    this.#folder = join(sessionFolder, 'recipes');
  }

  folderOf(grant: string | undefined): string {
    return join(this.#folder, grant ? GRANT_FOLDER + grant : '');
  }

  all(): RecipeFile[] {
    return globSync(['*.json', `${GRANT_FOLDER}*/*.json`], { cwd: this.#folder })
      .map((path) => ({
        name: basename(path, '.json').normalize('NFC'),
        path: join(this.#folder, path),
        ...(path.includes('/') && { grant: dirname(path).slice(GRANT_FOLDER.length) }),
      }))
      .sort((one, other) => one.name.localeCompare(other.name));
  }

  /** The recipes that a caller can see. A grant's own recipe hides a shared one of the same name. */
  seenBy(grant: string | undefined): RecipeFile[] {
    const all = this.all();
    const own = all.filter((file) => file.grant === grant);
    return [...own, ...all.filter((file) => !file.grant && !findByName(own, file.name))];
  }

  require(name: string, grant: string | undefined): RecipeFile {
    const files = this.seenBy(grant);
    const file = findByName(files, name);
    if (file) return file;
    const known =
      files.length > 0 ? `The recipes are ${files.map((each) => each.name).join(', ')}.` : 'It has none yet.';
    throw new Failure('not_found', `This session has no recipe ${quote(name)}. ${known}`);
  }

  /** Returns true if it replaced an existing recipe. */
  save(name: string, grant: string | undefined, recipe: Recipe): boolean {
    const own = this.all().filter((file) => file.grant === grant);
    const old = findByName(own, name);
    const text = `${JSON.stringify(recipe, null, 2)}\n`;
    if (!old && own.length >= LIMITS.recipes)
      throw new Failure(
        'limit_exceeded',
        `This session has ${LIMITS.recipes} recipes already. The user can delete some in Perch.`,
      );
    if (Buffer.byteLength(text) > LIMITS.recipeBytes)
      throw new Failure('limit_exceeded', 'The recipe would be over 1 MiB. Make its long texts parameters.');
    if (old && problemOf(old))
      throw new Failure(
        'recipe_broken',
        `${quote(old.name)} has a file that cannot be read, and is left alone. Save under another name.`,
      );
    if (old && readFileSync(old.path, 'utf8') !== text) backUp(old);
    writeFileSync(old?.path ?? join(this.folderOf(grant), `${name}.json`), text, { mode: 0o600 });
    return old !== undefined;
  }

  share(file: RecipeFile): void {
    if (findByName(this.seenBy(undefined), file.name))
      throw new Failure(
        'invalid_arguments',
        `There is a shared recipe ${quote(file.name)} already. Delete one of them first.`,
      );
    const shared = { name: file.name, path: join(this.#folder, basename(file.path)) };
    renameSync(file.path, shared.path);
    for (const pathOf of [oldRunsPathOf, runsFolderOf])
      if (existsSync(pathOf(file))) renameSync(pathOf(file), pathOf(shared));
  }

  delete(file: RecipeFile): void {
    for (const path of [file.path, oldRunsPathOf(file), runsFolderOf(file), ...backupsOf(file)])
      rmSync(path, { force: true, recursive: true });
  }
}

/** Oldest first. */
function backupsOf({ path }: RecipeFile): string[] {
  return globSync(`*${EARLIER}*`, { cwd: dirname(path) })
    .map((name) => join(dirname(path), name))
    .filter((copy) => copy.startsWith(path + EARLIER))
    .sort();
}

/** Backs up a file before it is replaced: the person may have edited it, or the new version may be worse. */
function backUp(file: RecipeFile): void {
  copyFileSync(file.path, file.path + EARLIER + new Date().toISOString().replaceAll(':', ''));
  for (const copy of backupsOf(file).slice(0, -LIMITS.earlierRecipes)) rmSync(copy);
}

function findByName(files: RecipeFile[], name: string): RecipeFile | undefined {
  return files.find((file) => sessionKey(file.name) === sessionKey(name));
}

export function runsFolderOf({ path }: RecipeFile): string {
  return join(dirname(path), `.${basename(path, '.json')}.records`);
}

export function oldRunsPathOf({ path }: RecipeFile): string {
  return join(dirname(path), `.${basename(path, '.json')}.runs`);
}

export function readRecipe({ name, path }: RecipeFile): Recipe {
  try {
    if (statSync(path).size > LIMITS.recipeBytes) throw new Error('it is over 1 MiB');
    const content = parseObject(new TextDecoder().decode(readFileSync(path)));
    if (content.version !== 1 && content.version !== RECIPE_VERSION)
      throw new Error(`its version is not 1 or ${RECIPE_VERSION}`);
    const recipe = parseInput(recipeSchema, content);
    checkPlaceholders(recipe);
    return recipe;
  } catch (error) {
    // A system error's message would reveal the path to a remote caller.
    throw brokenRecipe(name, (error as NodeJS.ErrnoException).syscall ? 'it cannot be opened' : messageOf(error));
  }
}

export function checkPlaceholders({ parameters, steps }: Pick<Recipe, 'parameters' | 'steps'>): void {
  for (const [index, { arguments: input, expect }] of steps.entries()) {
    const isResult = (name: string): boolean => steps.slice(0, index).some(({ as }) => name.startsWith(`${as}.`));
    const used = parametersIn({ ...input, shows: expect?.shows, exactly: expect?.says_exactly });
    const unknown = used.find((name) => !Object.hasOwn(parameters, name) && !isResult(name));
    if (unknown)
      throw new Error(
        `step ${index + 1} has {{${unknown}}}, which is neither a parameter nor an earlier step's result`,
      );
  }
}

export function brokenRecipe(name: string, why: string): Failure {
  return new Failure(
    'recipe_broken',
    `The file of the recipe ${quote(name)} cannot be used: ${why.replace(/\.$/, '')}. It is left as it is, for the user to mend or delete.`,
  );
}

function problemOf(file: RecipeFile): string | undefined {
  try {
    return void readRecipe(file);
  } catch (error) {
    return messageOf(error);
  }
}
