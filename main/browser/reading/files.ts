/** Reading a download. Its content is a stranger's, so it is parsed in a process that can be ended, or run out of memory. */
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { LIMITS } from '#app/contract/limits.ts';
import type { Picture } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { unreadable, type FileText } from '#app/formats/content.ts';
import { notesOf, readOn } from '#app/formats/reading-on.ts';
import { pictureOf } from './file-picture.ts';

const KEEP_TEXT_MS = 120_000;
const MAX_KEPT = 4;
const BUSY = new Failure('timeout', 'was not read, as Perch is busy with other files. Try again.');

/** Paging through a file parses it once. */
const kept = new Map<string, FileText>();

async function named<Result>(
  path: string,
  signal: AbortSignal,
  read: (key: string, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { size, mtimeMs } = await stat(path);
  const tooSlow = AbortSignal.timeout(LIMITS.fileMs);
  try {
    if (size > LIMITS.fileBytes)
      throw new Failure(
        'limit_exceeded',
        `is over ${LIMITS.fileBytes / 2 ** 20} MiB, which is more than Perch reads. Export a smaller part.`,
      );
    return await read(`${path} ${size} ${mtimeMs}`, AbortSignal.any([signal, tooSlow]));
  } catch (error) {
    signal.throwIfAborted();
    const fault = tooSlow.aborted ? BUSY : error;
    // The system's own message would name the path.
    const { code, message } = fault instanceof Failure ? fault : unreadable('could not be opened. Download it again.');
    throw new Failure(code, `${quote(basename(path), 200)} ${message}`);
  }
}

export function readDownload(path: string, callSignal: AbortSignal): Promise<FileText> {
  return named(path, callSignal, async (key, signal) => {
    const known = kept.get(key);
    const text = await readOn({ path }, known, signal);
    if (!known && kept.size >= MAX_KEPT) kept.delete(kept.keys().next().value as string);
    kept.set(key, text);
    if (text !== known) setTimeout(() => kept.get(key) === text && kept.delete(key), KEEP_TEXT_MS).unref();
    return { text: text.text, gaps: notesOf(text) };
  });
}

export function showDownload(path: string, callSignal: AbortSignal, page = 1): Promise<Picture> {
  return named(path, callSignal, (_key, signal) => pictureOf(path, page, signal));
}
