import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { charsetOf } from './declared-charset.ts';
import { fileText } from './file-text.ts';
import { answerWith, asBuffer } from './parser-child.ts';

/** A download by its path, or the PDF that a tab shows. */
answerWith(async (request: { path: string } | { pdf: Uint8Array }) =>
  'pdf' in request
    ? (await import('./pdf/text.ts')).pdfText(asBuffer(request.pdf))
    : fileText(await readFile(request.path), basename(request.path), charsetOf(request.path)),
);
