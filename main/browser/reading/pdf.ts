import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { app } from 'electron';
import { LIMITS } from '../../../app/contract/limits.ts';
import { Failure, messageOf } from '../../../app/core/failure.ts';
import type { PageCall } from '../tab/page-call.ts';

/** Chromium's viewer gives no text, so the file is fetched with the session's cookies and read off the main thread. */
export async function pdfText({ tab, signal }: PageCall, gaps: Set<string>): Promise<string> {
  const unreadable = (why: string): Failure =>
    new Failure('no_page', `This PDF cannot be read as text: ${why}. web_screenshot shows it.`);
  const response = await tab.partition.session
    .fetch(tab.url, { credentials: 'include', cache: 'force-cache', signal })
    .catch((error: unknown) => {
      throw unreadable(messageOf(error));
    });
  if (!response.ok || !response.body) throw unreadable(`asked for it again, the server answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body) {
    if ((bytes += chunk.length) > LIMITS.pdfBytes)
      throw new Failure('limit_exceeded', `The PDF is over ${LIMITS.pdfBytes / 2 ** 20} MiB. web_screenshot shows it.`);
    chunks.push(chunk);
  }
  await using worker = new Worker(join(app.getAppPath(), 'dist/main/pdf.worker.js'), {
    workerData: Buffer.concat(chunks),
  });
  const [pages] = (await once(worker, 'message', { signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw unreadable(messageOf(error));
  })) as [string[]];
  if (pages.some((page) => page.trim() === '')) gaps.add('Some pages of the PDF have no text; they may be scans.');
  return pages.map((page, index) => (pages.length > 1 ? `[page ${index + 1}]\n${page}` : page)).join('\n');
}
