/** Lists the files in a session's downloads folder, and resolves the names that callers give for them. */
import { readdir, stat } from 'node:fs/promises';
import { isAbsolute, join, relative } from 'node:path';
import type { FileView } from '#app/contract/files.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { ignore } from '#app/base/async.ts';

const GRANT_FOLDER = 'remote-';
const MAX_NAMES_LISTED = 10;

/** Each remote app downloads into its own subfolder, so that it cannot read or list anyone else's files. */
export function grantFolder(sessionFolder: string, grantId: string): string {
  return join(sessionFolder, GRANT_FOLDER + grantId);
}

/** The finished downloads in a folder and its remote apps' subfolders, newest first. Symbolic links are skipped. */
export async function filesIn(folder: string): Promise<FileView[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries.map(async (entry): Promise<FileView[]> => {
    const { name } = entry;
    if (entry.isDirectory() && name.startsWith(GRANT_FOLDER))
      return (await filesIn(join(folder, name))).map((file) => ({ ...file, id: join(name, file.id) }));
    const stats = entry.isFile() && !name.startsWith('.') && (await stat(join(folder, name)).catch(ignore));
    return stats ? [{ id: name, name, bytes: stats.size, saved_at: stats.mtime.toISOString() }] : [];
  });
  return (await Promise.all(found)).flat().sort((one, other) => other.saved_at.localeCompare(one.saved_at));
}

export function isBareName(typed: string): boolean {
  return !/[/\\\0]|^\s*\.\.?\s*$/.test(typed);
}

/** Resolves a download's name to its path. A local caller may give the path instead. */
export async function findDownload(folder: string, typed: string, remote: boolean): Promise<string> {
  const asked = !remote && isAbsolute(typed.trim()) ? relative(folder, typed.trim()) : typed.trim();
  const loosely = (name: string): string => name.normalize().toLowerCase();
  const files = await filesIn(folder);
  const file =
    files.find(({ id }) => id === asked) ??
    files.find(({ id }) => loosely(id) === loosely(asked)) ??
    files.find(({ name }) => loosely(name) === loosely(asked));
  if (file) return join(folder, file.id);
  if (!isBareName(asked)) {
    throw new Failure(
      'file_not_allowed',
      "That path does not lead to one of your downloads in this session. Give a download's name, with no folder.",
    );
  }
  const latest = files.slice(0, MAX_NAMES_LISTED).map(({ name }) => quote(name, 200));
  throw new Failure(
    'not_found',
    `You have no finished download ${quote(typed, 300)} in this session. ${latest.length > 0 ? `The latest are ${latest.join(', ')}.` : 'There are none yet.'}`,
  );
}
