import { ignore } from '#app/base/async.ts';
import type { Tab } from './tab.ts';

const DOCUMENTS_A_COLLECTION = 8;

/** A renderer frees past documents when it rests, which under a long job it never does. Call this between calls. */
export function collectPastDocuments(tab: Tab): void {
  const document = tab.frames.main?.uniqueContextId;
  const before = tab.documents;
  if (tab.obstacle || before?.document === document) return;
  const count = (before?.count ?? 0) + 1;
  tab.documents = { document, count };
  if (count % DOCUMENTS_A_COLLECTION === 0) tab.cdp.send('HeapProfiler.collectGarbage').catch(ignore);
}
