/** The charset that a server gave with a download. The file cannot hold it, so a hidden one beside it does. */
import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** A file that is edited or replaced leaves its note behind. */
function notePath(path: string): string {
  const { size, mtimeMs } = statSync(path);
  const key = createHash('sha256')
    .update(`${basename(path).normalize()} ${size} ${mtimeMs}`)
    .digest('hex');
  return join(dirname(path), `.${key.slice(0, 24)}.charset`);
}

export function keepCharset(path: string, charset: string): void {
  // Text that is UTF-8 shows it, and servers say so of much that is not.
  if (/^utf-?8$/i.test(charset)) return;
  try {
    writeFileSync(notePath(path), JSON.stringify({ version: 1, charset }), { mode: 0o600 });
  } catch {
    // Without the note, the encoding is guessed and the answer says so.
  }
}

export function charsetOf(path: string): string | undefined {
  try {
    return String((JSON.parse(readFileSync(notePath(path), 'utf8')) as { charset: unknown }).charset);
  } catch {
    return undefined;
  }
}
