/** The text of a PDF that a tab or one of its frames shows. */
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { app } from 'electron';
import { Failure, messageOf } from '../../../app/core/failure.ts';
import { abortable, Queue, within } from '../../../app/core/waiting.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { bytesOfPdf } from './pdf-bytes.ts';

const PARSE_MS = 60_000;
const FRAMED_MS = 10_000;

/** A page may hold many, and each worker loads a whole PDF library. */
const parsing = new Queue();

/** The text of each page, read off the main thread. */
function pagesOfPdf(bytes: Uint8Array): Promise<string[]> {
  return parsing.run(async () => {
    await using worker = new Worker(join(app.getAppPath(), 'dist/main/pdf.worker.js'), { workerData: bytes });
    const [pages] = (await once(worker, 'message', { signal: AbortSignal.timeout(PARSE_MS) })) as [string[]];
    return pages;
  });
}

export async function pdfText(call: PageCall, gaps: Set<string>, frame: Frame): Promise<string> {
  const parse = (frame.pdfPages ??= bytesOfPdf(call.tab, frame.pdfUrl ?? call.tab.url).then(pagesOfPdf));
  const pages = await abortable(parse, call.signal).catch((error: unknown) => {
    call.signal.throwIfAborted();
    if (error instanceof Failure) throw error;
    throw new Failure('no_page', `This PDF cannot be read as text: ${messageOf(error)}. web_screenshot shows it.`);
  });
  return joined(pages, gaps);
}

export async function pdfFileText(bytes: Uint8Array, signal: AbortSignal, gaps: Set<string>): Promise<string> {
  return joined(await abortable(pagesOfPdf(bytes), signal), gaps);
}

function joined(pages: string[], gaps: Set<string>): string {
  if (pages.some((page) => page.trim() === '')) gaps.add('Some pages of the PDF have no text; they may be scans.');
  return pages.map((page, index) => (pages.length > 1 ? `[page ${index + 1}]\n${page}` : page)).join('\n');
}

/** A PDF in a frame that cannot be read leaves the page around it readable. */
export async function framedPdfText(call: PageCall, gaps: Set<string>, frame: Frame): Promise<string> {
  let why = 'A PDF in a frame is still being read. Read again for its text.';
  const reading = pdfText(call, gaps, frame).catch((error: unknown) => void (why = messageOf(error)));
  const text = await within(FRAMED_MS, reading);
  call.signal.throwIfAborted();
  if (text === undefined) gaps.add(why);
  return text ?? '[PDF not read]';
}
