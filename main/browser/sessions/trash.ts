/** Moves a deleted session's downloads and recipes to the Trash, since they are the user's own work. */
import { globSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shell } from 'electron';
import type { Session } from './session.ts';

/** Moves them into a new folder under `root`, and returns its path. Undefined if there are none. */
export function gatherUserFiles({ name, folder, downloadsFolder }: Session, root: string): string | undefined {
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

/** The note says where the files ended up. */
export function moveToTrash(gathered: string): Promise<{ trashed: boolean; note: string }> {
  return shell.trashItem(gathered).then(
    () => ({ trashed: true, note: `Its downloads and recipes are in the Trash, in “${basename(gathered)}”.` }),
    () => ({ trashed: false, note: `The Trash did not take its downloads and recipes, so they are in ${gathered}.` }),
  );
}
