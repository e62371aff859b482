/** Reading a download. Its content is a stranger's, so it is parsed in a process that can be ended, or run out of memory. */
import { once } from 'node:events';
import { open, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { app, session, utilityProcess, WebContentsView } from 'electron';
import type { DrawnPicture, PictureRequest } from '../../../app/contract/files.ts';
import { LIMITS } from '../../../app/contract/limits.ts';
import type { Picture } from '../../../app/core/browser.ts';
import { Failure, messageOf } from '../../../app/core/failure.ts';
import { quote } from '../../../app/core/text.ts';
import { abortable } from '../../../app/core/waiting.ts';
import { damaged, LOCKED, unreadable, type FileText } from '../../../app/formats/content.ts';
import { parseApart, setLauncher, TOO_HEAVY } from '../../../app/formats/parser-process.ts';
import { pdfFileText } from './pdf.ts';
import { MAX_BYTES, MAX_SIDE_PX } from './screenshot.ts';

const KEEP_TEXT_MS = 120_000;
const MAX_KEPT = 4;

setLauncher((script, request, onEnd) => {
  const parser = utilityProcess.fork(script, [], { serviceName: 'Perch file reader', stdio: 'ignore' });
  parser.once('message', onEnd).once('exit', onEnd);
  parser.on('error', () => onEnd(null)).postMessage(request);
  // It cannot be ended before it has started.
  return () => parser.kill() || parser.once('spawn', () => parser.kill());
});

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
    const fault = tooSlow.aborted ? TOO_HEAVY : error;
    // The system's own message would name the path.
    const { code, message } = fault instanceof Failure ? fault : unreadable('could not be opened. Download it again.');
    throw new Failure(code, `${quote(basename(path), 200)} ${message}`);
  }
}

export function readDownload(path: string, callSignal: AbortSignal): Promise<FileText> {
  return named(path, callSignal, async (key, signal) => {
    const known = kept.get(key);
    if (known) return known;
    const text = await abortable(
      (await isPdf(path)) ? pdfText(path, signal) : parseApart<FileText>('file', { path }, signal),
      signal,
    );
    if (kept.size >= MAX_KEPT) kept.delete(kept.keys().next().value as string);
    kept.set(key, text);
    setTimeout(() => kept.delete(key), KEEP_TEXT_MS).unref();
    return text;
  });
}

async function isPdf(path: string): Promise<boolean> {
  await using file = await open(path);
  return /^\W*%PDF-/.test((await file.read(Buffer.alloc(64), 0, 64)).buffer.toString());
}

async function pdfText(path: string, signal: AbortSignal): Promise<FileText> {
  const gaps = new Set<string>();
  const text = await pdfFileText(await readFile(path), signal, gaps).catch((error: unknown) => {
    throw /password/i.test(messageOf(error)) ? LOCKED : damaged(quote(messageOf(error)));
  });
  return { text, gaps: [...gaps] };
}

export function showDownload(path: string, callSignal: AbortSignal): Promise<Picture> {
  return named(path, callSignal, async (_key, signal) => {
    const picture = await draw({ bytes: await readFile(path), sidePx: MAX_SIDE_PX, maxBytes: MAX_BYTES }, signal);
    if (picture === 'unreadable')
      throw unreadable(
        'is damaged, or is not a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG picture. For text, use web_read with file.',
      );
    if (picture === 'too-large')
      throw new Failure(
        'limit_exceeded',
        `has over ${LIMITS.picturePixels / 1e6} million pixels, which is more than Perch shows.`,
      );
    const { jpeg, width, height, scale } = picture;
    return {
      jpeg,
      caption: `The file: ${width}×${height} px, ${scale < 1 ? `scaled to ${Math.round(scale * 100)}%` : 'not cut or scaled'}.`,
    };
  });
}

async function draw(request: PictureRequest, signal: AbortSignal): Promise<DrawnPicture> {
  const offline = session.fromPartition('perch-picture');
  offline.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !url.startsWith('blob:') }));
  const preload = join(app.getAppPath(), 'dist/preload/picture.cjs');
  const { webContents: page } = new WebContentsView({
    webPreferences: { session: offline, preload, sandbox: true, spellcheck: false },
  });
  try {
    await page.loadURL('about:blank');
    page.send('picture:draw', request);
    const crashed = once(page, 'render-process-gone').then(() => [undefined, 'too-large']);
    const [, picture] = await Promise.race([once(page.ipc, 'picture:drawn', { signal }), crashed]);
    return picture as DrawnPicture;
  } finally {
    page.close();
  }
}
