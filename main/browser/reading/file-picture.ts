/** Renders a downloaded image, or a page of a PDF, in a sandboxed renderer with no network access. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { app, session, WebContentsView } from 'electron';
import type { DrawnPicture, PictureRequest } from '#app/contract/files.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { Picture } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { count } from '#app/base/text.ts';
import { abortable } from '#app/base/async.ts';
import { isPdf, LOCKED, unreadable } from '#app/formats/content.ts';
import { inParserQueue, TOO_HEAVY } from '#app/formats/parser-process.ts';
import { MAX_BYTES, MAX_SIDE_PX } from './screenshot.ts';

const MEMORY_POLL_MS = 50;

/** Failure messages have no subject: the caller puts the file's name in front. */
export async function pictureOf(path: string, page: number, signal: AbortSignal): Promise<Picture> {
  const bytes = await readFile(path);
  const preload = isPdf(bytes) ? 'pdf-page' : 'picture';
  if (preload === 'picture' && page !== 1) throw new Failure('invalid_arguments', 'is not a PDF, so it has no pages.');
  const request = { bytes, page, sidePx: MAX_SIDE_PX, maxBytes: MAX_BYTES };
  const picture = await inParserQueue((limit) => draw(preload, request, limit), signal);
  if (picture === 'locked') throw LOCKED;
  if (picture === 'unreadable')
    throw unreadable(
      'is damaged, or is not a PDF or a PNG, JPEG, GIF, WebP, AVIF, BMP or SVG picture. For text, use web_read with file.',
    );
  if (picture === 'too-large')
    throw new Failure(
      'limit_exceeded',
      `has over ${LIMITS.picturePixels / 1e6} million pixels, which is more than Perch shows.`,
    );
  if (!('jpeg' in picture))
    throw new Failure('invalid_arguments', `has ${count(picture.pages, 'page')}, so there is no page ${page}.`);
  const { jpeg, width, height, scale, pages } = picture;
  const scaled = scale < 1 ? `scaled to ${Math.round(scale * 100)}%` : 'not cut or scaled';
  return {
    jpeg,
    caption: pages ? `Page ${page} of ${pages}: ${width}×${height} px.` : `The file: ${width}×${height} px, ${scaled}.`,
  };
}

async function draw(script: string, request: PictureRequest, signal: AbortSignal): Promise<DrawnPicture> {
  const offline = session.fromPartition('perch-picture');
  offline.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: !url.startsWith('blob:') }));
  const dist = join(app.getAppPath(), 'dist');
  const preload = join(dist, `preload/${script}.cjs`);
  // Keep a reference to the view until the end: garbage collection would destroy its contents.
  const view = new WebContentsView({
    webPreferences: { session: offline, preload, sandbox: true, spellcheck: false, backgroundThrottling: false },
  });
  const contents = view.webContents;
  contents.ipc.handle('picture:character-map', (_event, name: string) => readFile(join(dist, 'cmaps', basename(name))));
  const tooHeavy = new AbortController();
  const watch = setInterval(() => {
    const { memory } = app.getAppMetrics().find(({ pid }) => pid === contents.getOSProcessId()) ?? {};
    if ((memory?.workingSetSize ?? 0) > LIMITS.fileMemoryMiB * 1024) tooHeavy.abort(TOO_HEAVY);
  }, MEMORY_POLL_MS);
  contents.once('render-process-gone', () => tooHeavy.abort(TOO_HEAVY));
  const drawn = async (): Promise<DrawnPicture> => {
    await contents.loadURL('about:blank');
    contents.send('picture:draw', request);
    return (await once(contents.ipc, 'picture:drawn'))[1] as DrawnPicture;
  };
  try {
    return await abortable(drawn(), AbortSignal.any([signal, tooHeavy.signal]));
  } catch (error) {
    // Just closing it would wait for a busy renderer.
    if (!contents.isCrashed() && contents.getOSProcessId() > 0) contents.forcefullyCrashRenderer();
    throw error;
  } finally {
    clearInterval(watch);
    view.webContents.close();
  }
}
