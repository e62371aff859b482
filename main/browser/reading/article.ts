import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';

/** Loads the article-extraction library into the frame's isolated world. */
export async function prepareForArticle(call: PageCall, frame: Frame): Promise<void> {
  const expression = readFileSync(join(app.getAppPath(), 'dist/page/article-world.js'), 'utf8');
  await call.send('Runtime.evaluate', { expression, uniqueContextId: frame.uniqueContextId }, frame);
}
