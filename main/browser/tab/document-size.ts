import { LIMITS } from '#app/contract/limits.ts';
import type { Cdp } from './cdp.ts';

/** Reports the bytes of the main frame's text document as they arrive, up to the first report past the limit. */
export function watchDocumentSize(cdp: Cdp, onGrowth: (bytes: number) => void): void {
  let document = { requestId: '', bytes: 0 };
  cdp.on('Page.frameNavigated', ({ frame }) => {
    if (frame.id === cdp.targetId)
      document = { requestId: frame.mimeType.startsWith('text/') ? frame.loaderId : '', bytes: 0 };
  });
  cdp.on('Network.dataReceived', ({ requestId, dataLength }) => {
    if (requestId === document.requestId && document.bytes <= LIMITS.documentBytes)
      onGrowth((document.bytes += dataLength));
  });
}
