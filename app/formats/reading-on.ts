/** A long PDF is read in several turns, each within a parser's time. Its text only grows, so offsets hold. */
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import type { FileText } from './content.ts';
import { parseApart } from './parser-process.ts';

export type FileRequest = ({ path: string } | { pdf: Uint8Array }) & { firstPage?: number };

/** The file's text: `known` if that is all of it, and otherwise with as much more as one turn reads. */
export async function readOn(request: FileRequest, known?: FileText, signal?: AbortSignal): Promise<FileText> {
  if (!known) return parseApart('file', request, signal);
  if (!known.rest) return known;
  const { firstPage, pages } = known.rest;
  const ended = (why: string): FileText => ({
    text: known.text,
    gaps: [...known.gaps, `Pages ${firstPage} to ${pages} are left out: the rest ${why}`],
  });
  if (known.text.length > LIMITS.fileChars) return ended('is more text than Perch reads.');
  try {
    const more = await parseApart<FileText>('file', { ...request, firstPage }, signal);
    return { ...more, text: `${known.text}\n${more.text}`, gaps: [...new Set([...known.gaps, ...more.gaps])] };
  } catch (error) {
    if (signal?.aborted || !(error instanceof Failure)) throw error;
    return ended(error.message);
  }
}

export function notesOf({ gaps, rest }: FileText): string[] {
  return rest
    ? [`Only pages 1 to ${rest.firstPage - 1} of ${rest.pages} have been read so far. Read again for more.`, ...gaps]
    : gaps;
}
