/** Stores the charset that a server declared for a download, in a hidden file beside it. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/**
 * The name depends on the file's size and time, so the charset no longer applies once the file is edited or replaced.
 */
function sidecarPath(path: string): string {
  const { size, mtimeMs } = statSync(path);
  const key = createHash('sha256')
    .update(`${basename(path).normalize()} ${size} ${mtimeMs}`)
    .digest('hex');
  return join(dirname(path), `.${key.slice(0, 24)}.charset`);
}

export function saveCharset(path: string, charset: string): void {
  // Real UTF-8 is detected anyway, and servers often declare it wrongly.
  if (/^utf-?8$/i.test(charset)) return;
  try {
    writeFileSync(sidecarPath(path), JSON.stringify({ version: 1, charset }), { mode: 0o600 });
  } catch {
    // The encoding will then be guessed, and the answer says so.
  }
}

export function charsetOf(path: string): string | undefined {
  try {
    return String((JSON.parse(readFileSync(sidecarPath(path), 'utf8')) as { charset: unknown }).charset);
  } catch {
    return undefined;
  }
}
