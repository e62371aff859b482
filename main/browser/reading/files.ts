/** Reads downloaded files. They are untrusted, so they are parsed in a separate process that can safely be killed. */
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { LIMITS } from '#app/contract/limits.ts';
import type { Picture } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { unreadable, type FileText } from '#app/formats/content.ts';
import { notesOf, readNextPass } from '#app/formats/read-in-passes.ts';
import { pictureOf } from './file-picture.ts';

const CACHE_MS = 120_000;
const MAX_CACHED = 4;
const BUSY = new Failure('timeout', 'was not read, as Perch is busy with other files. Try again.');

/** Parsed text, so that paging through a file parses it only once. */
const cache = new Map<string, FileText>();

/** Runs `read` within the size and time limits, and puts the file's name in front of any failure's message. */
async function withLimits<Result>(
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
    // A system error's own message would reveal the path.
    const { code, message } = fault instanceof Failure ? fault : unreadable('could not be opened. Download it again.');
    throw new Failure(code, `${quote(basename(path), 200)} ${message}`);
  }
}

export function readDownload(path: string, callSignal: AbortSignal): Promise<FileText> {
  return withLimits(path, callSignal, async (key, signal) => {
    const cached = cache.get(key);
    const text = await readNextPass({ path }, cached, signal);
    if (!cached && cache.size >= MAX_CACHED) cache.delete(cache.keys().next().value as string);
    cache.set(key, text);
    if (text !== cached) setTimeout(() => cache.get(key) === text && cache.delete(key), CACHE_MS).unref();
    return { text: text.text, gaps: notesOf(text) };
  });
}

export function showDownload(path: string, callSignal: AbortSignal, page = 1): Promise<Picture> {
  return withLimits(path, callSignal, (_key, signal) => pictureOf(path, page, signal));
}
