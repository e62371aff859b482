/** The text of a PDF that a tab or one of its frames shows. */
import { Failure, messageOf } from '#app/base/failure.ts';
import { abortable, within } from '#app/base/async.ts';
import type { FileText } from '#app/formats/content.ts';
import { notesOf, readNextPass } from '#app/formats/read-in-passes.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { bytesOfPdf } from './pdf-bytes.ts';

const FRAMED_MS = 10_000;

async function parse(pdf: Uint8Array, known?: FileText): Promise<FileText> {
  try {
    return await readNextPass({ pdf }, known);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code !== 'file_unreadable') throw new Failure(error.code, `This PDF ${error.message}`);
    throw new Failure('no_page', `This PDF cannot be read as text: it ${error.message} web_screenshot shows it.`);
  }
}

export async function pdfText(call: PageCall, gaps: Set<string>, frame: Frame): Promise<string> {
  const readMore = async (known?: FileText): Promise<FileText> =>
    known && !known.rest ? known : parse(await bytesOfPdf(call.tab, frame.pdfUrl ?? call.tab.url), known);
  frame.pdfText = frame.pdfText?.then(readMore) ?? readMore();
  const reading = await abortable(frame.pdfText, call.signal).catch((error: unknown) => {
    call.signal.throwIfAborted();
    if (error instanceof Failure) throw error;
    throw new Failure('no_page', `This PDF cannot be read as text: ${messageOf(error)}. web_screenshot shows it.`);
  });
  for (const gap of notesOf(reading)) gaps.add(gap);
  return reading.text;
}

/** Like `pdfText`, but a failure only adds a note, so that the page around the frame can still be read. */
export async function framedPdfText(call: PageCall, gaps: Set<string>, frame: Frame): Promise<string> {
  let why = 'A PDF in a frame is still being read. Read again for its text.';
  const reading = pdfText(call, gaps, frame).catch((error: unknown) => void (why = messageOf(error)));
  const text = await within(FRAMED_MS, reading);
  call.signal.throwIfAborted();
  if (text === undefined) gaps.add(why);
  return text ?? '[PDF not read]';
}
