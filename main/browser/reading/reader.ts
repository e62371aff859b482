import type { PageReader } from '#app/interfaces/page-reader.ts';
import { showsSignIn } from '../loading/settling.ts';
import type { PageCall } from '../tab/page-call.ts';
import { extract, find } from './finding.ts';
import { onCurrentDocument, read } from './reading.ts';
import { waitFor } from './waiting.ts';

export function readerOf(call: PageCall): PageReader {
  return {
    read: (...args) => onCurrentDocument(call, () => read(call, ...args)),
    showsSignIn: () => showsSignIn(call),
    find: (...args) => onCurrentDocument(call, () => find(call, ...args)),
    extract: (...args) => onCurrentDocument(call, () => extract(call, ...args)),
    waitFor: (wait) => waitFor(call, wait),
  };
}
