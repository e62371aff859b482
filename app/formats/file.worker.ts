import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { fileText } from './file-text.ts';
import { answerWith } from './parser-child.ts';

answerWith(async ({ path }: { path: string }) => fileText(await readFile(path), basename(path)));
