import { siteOf } from '../../../app/core/site.ts';
import type { Write } from '../../../app/core/step-outcome.ts';
import type { Cdp } from './cdp.ts';

const MAX_WRITES = 50;
const AWAITED = new Set<string | undefined>(['Document', 'XHR', 'Fetch']);

/** The requests by which a tab may have changed something, since its last action began. */
export class Writes {
  #writes: Write[] = [];
  readonly #open = new Map<string, Write>();

  constructor(cdp: Cdp, wake: () => void) {
    const end = (requestId: string, status: number): void => {
      const write = this.#open.get(requestId);
      if (!write) return;
      write.status = status;
      this.#open.delete(requestId);
      wake();
    };
    cdp.on('Network.requestWillBeSent', ({ requestId, request, type, redirectResponse, documentURL }) => {
      if (redirectResponse) end(requestId, redirectResponse.status);
      if (/^(GET|HEAD|OPTIONS)$/.test(request.method) || !AWAITED.has(type) || this.#writes.length >= MAX_WRITES)
        return;
      const write = {
        address: request.url.replace(/[?#].*/s, '').slice(0, 300),
        sameSite: siteOf(request.url) === siteOf(documentURL),
      };
      this.#writes.push(write);
      this.#open.set(requestId, write);
      if (this.#open.size > MAX_WRITES) this.#open.delete(this.#open.keys().next().value as string);
    });
    cdp.on('Network.responseReceived', ({ requestId, response }) => end(requestId, response.status));
    cdp.on('Network.loadingFailed', ({ requestId }) => end(requestId, 0));
  }

  /** Begins a list, which grows until the next is begun. */
  begin(): Write[] {
    return (this.#writes = []);
  }
}
