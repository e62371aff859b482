/** The entry point of the process that turns one file into text. */
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { LIMITS } from '#app/contract/limits.ts';
import { isPdf } from './content.ts';
import { charsetOf } from './declared-charset.ts';
import { fileText } from './file-text.ts';
import { serveRequests, asBuffer } from './parser-child.ts';
import type { FileRequest } from './read-in-passes.ts';

/** No PDF page is started later than this after the process began, which leaves time to finish one and reply. */
const LAST_PAGE_MS = LIMITS.parseMs - 3000;

serveRequests(async (request: FileRequest) => {
  const bytes = 'pdf' in request ? asBuffer(request.pdf) : await readFile(request.path);
  if ('path' in request && !isPdf(bytes)) return fileText(bytes, basename(request.path), charsetOf(request.path));
  return (await import('./pdf/text.ts')).pdfText(bytes, request.firstPage, LAST_PAGE_MS, 'path' in request);
});
