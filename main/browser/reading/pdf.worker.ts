import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { extractText, getDocumentProxy } from 'unpdf';

// Without these tables, the characters of a CJK font that only names its encoding would be dropped.
const cMaps = { cMapUrl: join(import.meta.dirname, '../cmaps/'), cMapPacked: true };
const pdf = await getDocumentProxy(new Uint8Array(workerData as Uint8Array), cMaps).catch(({ message }: Error) => {
  // The library's own errors would reach the other thread as plain objects.
  throw new Error(message);
});
const { text } = await extractText(pdf);
parentPort?.postMessage(text);
