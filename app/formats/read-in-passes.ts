/**
 * Reads a long PDF in several passes, each within the parser's time limit. Text is only appended, so offsets stay
 * valid.
 */
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import type { FileText } from './content.ts';
import { parseInChildProcess } from './parser-process.ts';

export type FileRequest = ({ path: string } | { pdf: Uint8Array }) & { firstPage?: number };

/** Returns `known` if it is complete. Otherwise parses the file, or its next pages, and returns all the text so far. */
export async function readNextPass(request: FileRequest, known?: FileText, signal?: AbortSignal): Promise<FileText> {
  if (!known) return parseInChildProcess('file', request, signal);
  if (!known.rest) return known;
  const { firstPage, pages } = known.rest;
  const truncated = (why: string): FileText => ({
    text: known.text,
    gaps: [...known.gaps, `Pages ${firstPage} to ${pages} are left out: the rest ${why}`],
  });
  if (known.text.length > LIMITS.fileChars) return truncated('is more text than Perch reads.');
  try {
    const more = await parseInChildProcess<FileText>('file', { ...request, firstPage }, signal);
    return { ...more, text: `${known.text}\n${more.text}`, gaps: [...new Set([...known.gaps, ...more.gaps])] };
  } catch (error) {
    if (signal?.aborted || !(error instanceof Failure)) throw error;
    return truncated(error.message);
  }
}

export function notesOf({ gaps, rest }: FileText): string[] {
  return rest
    ? [`Only pages 1 to ${rest.firstPage - 1} of ${rest.pages} have been read so far. Read again for more.`, ...gaps]
    : gaps;
}
