/** Renders one page of a downloaded PDF, in a sandboxed process without network access. */
import { ipcRenderer } from 'electron';
import { getDocumentProxy, registerImageDecoders } from 'unpdf';
import { answerWith, jpegOf } from './drawing/picture-reply.ts';

/** Small print is still legible at this size, and a larger picture costs more tokens. */
const SIDE_PX = 1600;

type Loader = (filename: string) => Promise<Uint8Array>;

// Black-and-white scans and JPEG 2000 need decoders. The library stores their loader on this symbol; a test checks
// that.
registerImageDecoders();
const loadDecoder = Reflect.get(globalThis, Symbol.for('unpdf.loadImageDecoder')) as Loader;

class LibraryFiles {
  fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
    if (kind === 'wasmUrl') return loadDecoder(filename);
    return ipcRenderer.invoke('picture:character-map', filename) as Promise<Uint8Array>;
  }
}

// The library renders in steps on animation frames, which a view without a window never gets.
globalThis.requestAnimationFrame = (draw) => window.setTimeout(draw);

answerWith(async (request) => {
  const options = { BinaryDataFactory: LibraryFiles, useWorkerFetch: false, cMapPacked: true };
  const pdf = await getDocumentProxy(new Uint8Array(request.bytes), options).catch((error: Error) => {
    if (error.name !== 'PasswordException') throw error;
  });
  if (!pdf) return 'locked';
  const pages = pdf.numPages;
  if (request.page > pages) return { pages };
  const page = await pdf.getPage(request.page);
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: Math.min(SIDE_PX, request.sidePx) / Math.max(width, height) });
  const size = { width: Math.max(1, Math.round(viewport.width)), height: Math.max(1, Math.round(viewport.height)) };
  const canvas = Object.assign(document.createElement('canvas'), size);
  await page.render({ canvas, viewport }).promise;
  return { ...jpegOf(canvas, size, request), pages };
});
