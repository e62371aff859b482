import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { LIMITS } from '#app/contract/limits.ts';
import { isPdf } from './content.ts';
import { charsetOf } from './declared-charset.ts';
import { fileText } from './file-text.ts';
import { answerWith, asBuffer } from './parser-child.ts';
import type { FileRequest } from './reading-on.ts';

/** From this process's start. It leaves time for the page in hand, and for the answer. */
const LAST_PAGE_MS = LIMITS.parseMs - 3000;

answerWith(async (request: FileRequest) => {
  const bytes = 'pdf' in request ? asBuffer(request.pdf) : await readFile(request.path);
  if ('path' in request && !isPdf(bytes)) return fileText(bytes, basename(request.path), charsetOf(request.path));
  return (await import('./pdf/text.ts')).pdfText(bytes, request.firstPage, LAST_PAGE_MS);
});
