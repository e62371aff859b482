import { setTimeout as delay } from 'node:timers/promises';
import type { WebFrameMain } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import { withoutHash } from '#app/addresses/url.ts';
import { Failure } from '#app/base/failure.ts';
import { ignore, within } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';

const VIEWER_MS = 10_000;
const FETCH_MS = 60_000;
const POLL_MS = 25;
/**
 * A script that gets what the viewer's Download button would: the original file, plus anything a person has filled in.
 * This is a private interface of Chromium, so a test pins it.
 */
const FILE_IN_VIEWER = `(async (viewer) => {
  if (viewer?.showPasswordDialog_ || viewer?.showErrorDialog) return null;
  if (viewer?.loadProgress_ !== 100) return 'loading';
  const kind = viewer.hasEdits_ === true ? 'EDITED' : 'ORIGINAL';
  const block = (offset, size) => viewer.currentController.getSaveDataBlock(kind, offset, size);
  const { dataToSave: first, totalFileSize: total } = await block(0, 0);
  if (!first?.byteLength) return null;
  const blocks = [first];
  for (let at = first.byteLength; at < total; at += first.byteLength)
    blocks.push((await block(at, Math.min(first.byteLength, total - at))).dataToSave);
  return new Blob(blocks).arrayBuffer();
})(document.querySelector('pdf-viewer'))`;

/**
 * The bytes of the PDF that Chromium's viewer shows. The viewer is asked first, because the URL may not work twice: it
 * may be a form's response, a one-time link or a revoked blob.
 */
export async function bytesOfPdf(tab: Tab, url: string): Promise<Uint8Array> {
  const bytes = (await fromViewer(tab, url)) ?? (await fetchAgain(tab, url));
  checkSize(bytes.length);
  return bytes;
}

function viewerOf({ closed, contents }: Tab, url: string): WebFrameMain | undefined {
  return (closed ? [] : contents.mainFrame.framesInSubtree).find(
    ({ origin, parent }) =>
      origin.startsWith('chrome-extension:') && withoutHash(parent?.url ?? '') === withoutHash(url),
  );
}

async function fromViewer(tab: Tab, url: string): Promise<Uint8Array | undefined> {
  const end = performance.now() + VIEWER_MS;
  while (performance.now() < end && !tab.closed) {
    const asked = viewerOf(tab, url)?.executeJavaScript(FILE_IN_VIEWER).catch(ignore);
    const file: unknown = asked ? await within(VIEWER_MS, asked) : 'loading';
    if (file !== 'loading') return file instanceof ArrayBuffer ? new Uint8Array(file) : undefined;
    await delay(POLL_MS);
  }
  return undefined;
}

async function fetchAgain(tab: Tab, url: string): Promise<Uint8Array> {
  if (!url.startsWith('http')) throw new Error('it is damaged, or needs a password');
  const signal = AbortSignal.timeout(FETCH_MS);
  const response = await tab.partition.session.fetch(url, { credentials: 'include', cache: 'force-cache', signal });
  if (!response.ok || !response.body) throw new Error(`asked for it again, the server answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body) {
    checkSize((length += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function checkSize(bytes: number): void {
  if (bytes > LIMITS.pdfBytes)
    throw new Failure('limit_exceeded', `The PDF is over ${LIMITS.pdfBytes / 2 ** 20} MiB. web_screenshot shows it.`);
}
