import { ignore } from '#app/base/async.ts';
import type { Tab } from './tab.ts';

const DOCUMENTS_PER_COLLECTION = 8;

/**
 * Forces a garbage collection every few documents. A renderer frees old ones only when idle, so a long job would grow.
 */
export function collectPastDocuments(tab: Tab): void {
  const document = tab.frames.main?.uniqueContextId;
  const before = tab.documents;
  if (tab.obstacle || before?.document === document) return;
  const count = (before?.count ?? 0) + 1;
  tab.documents = { document, count };
  if (count % DOCUMENTS_PER_COLLECTION === 0) tab.cdp.send('HeapProfiler.collectGarbage').catch(ignore);
}
