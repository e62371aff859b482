import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { extname, resolve, sep } from 'node:path';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

const MAX_STEM_BYTES = 150;

/** Sanitises a file name that a site suggested, and numbers it if it is taken. */
export function unusedFileName(suggested: string, isTaken: (name: string) => boolean): string {
  const name =
    suggested
      .toWellFormed()
      .replace(/[\p{Cc}\p{Cf}/\\:*?"<>|$`]/gu, '_')
      .replace(/^[\s.-]+|[\s.]+$/g, '') || 'download';
  const extension = /\.tar\.\w{1,4}$/.exec(name)?.[0] ?? (extname(name).length <= 12 ? extname(name) : '');
  const characters = Array.from(name.slice(0, name.length - extension.length)).slice(0, MAX_STEM_BYTES);
  while (Buffer.byteLength(characters.join('')) > MAX_STEM_BYTES) characters.pop();
  const stem = characters.join('');
  let candidate = stem + extension;
  for (let copy = 2; isTaken(candidate); copy++) candidate = `${stem} (${copy})${extension}`;
  return candidate;
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|\/)/, homedir());
}

/** The file's real path. Throws unless it is inside one of `folders`. A relative path starts from the first folder. */
export async function uploadablePath(typed: string, folders: [string, ...string[]]): Promise<string> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const asked = resolve(folders[0], expandHome(typed.trim()));
  const path = await real(asked);
  const allowed = [...(await Promise.all(folders.map(real))), ...(path ? [] : folders)];
  // A file outside the folders gets the same answer whether or not it exists.
  if (!allowed.some((folder) => folder && (path ?? asked).startsWith(folder.replace(/\/$/, '') + sep))) {
    throw new Failure(
      'file_not_allowed',
      `${quote(typed, 300)} is outside the folders that Perch may upload from: ${folders.join(', ')}. Put it in one, or ask the user to add its folder to upload_folders.`,
    );
  }
  if (!path || !(await stat(path)).isFile())
    throw new Failure('file_not_allowed', `${quote(typed, 300)} is not a file that exists. Check the path.`);
  return path;
}
