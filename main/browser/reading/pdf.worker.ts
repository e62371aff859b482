import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { extractText, getDocumentProxy } from 'unpdf';

// Without these tables, the characters of a CJK font that only names its encoding would be dropped.
const cMaps = { cMapUrl: join(import.meta.dirname, '../cmaps/'), cMapPacked: true };
const { text } = await extractText(await getDocumentProxy(new Uint8Array(workerData as Uint8Array), cMaps));
parentPort?.postMessage(text);
