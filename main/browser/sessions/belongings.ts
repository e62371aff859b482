/** What a person made in a session, as against what sites stored there. It outlasts the session, in the Trash. */
import { globSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shell } from 'electron';
import type { Belongings } from '#app/contract/sessions.ts';
import { filesIn } from '#app/files/session-files.ts';
import { RecipeStore } from '#app/recipes/recipe-store.ts';
import type { Session } from './session.ts';

export async function belongingsOf({ folder, downloadsFolder }: Session): Promise<Belongings> {
  return {
    downloads: (await filesIn(downloadsFolder)).map(({ name }) => name),
    recipes: new RecipeStore(folder).all().map(({ name }) => name),
  };
}

/** Moves them into a new folder under `root`, and gives that. Undefined if there are none. */
export function gatherBelongings({ name, folder, downloadsFolder }: Session, root: string): string | undefined {
  const holdsFiles = (cwd: string): boolean =>
    globSync('**', { cwd, withFileTypes: true }).some((entry) => !entry.isDirectory());
  const parts = Object.entries({ downloads: downloadsFolder, recipes: join(folder, 'recipes') }).filter(([, path]) =>
    holdsFiles(path),
  );
  if (parts.length === 0) return undefined;
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const gathered = mkdtempSync(join(root, `Perch session ${name.replace(/[^\p{L}\p{N} ]/gu, '-').slice(0, 40)} `));
  for (const [part, path] of parts) renameSync(path, join(gathered, part));
  return gathered;
}

/** Says where they are now. */
export function moveToTrash(gathered: string): Promise<{ trashed: boolean; note: string }> {
  return shell.trashItem(gathered).then(
    () => ({ trashed: true, note: `Its downloads and recipes are in the Trash, in “${basename(gathered)}”.` }),
    () => ({ trashed: false, note: `The Trash did not take its downloads and recipes, so they are in ${gathered}.` }),
  );
}
