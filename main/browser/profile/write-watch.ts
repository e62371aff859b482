/** Passes every request and socket message that may be a write to the partition's ledger, before it is sent. */
import { stat } from 'node:fs/promises';
import type { OnBeforeSendHeadersListenerDetails, Session, UploadData, WebRequestFilter } from 'electron';
import { ignore, Queue, within } from '#app/base/async.ts';
import { SOCKET } from '#app/writes/receipt.ts';
import { contentOf, messageContent, type BodyPart } from '#app/writes/request-body.ts';
import type { Entry, Ledger } from '#app/writes/ledger.ts';
import { isGraphqlQuery, isHeartbeat, isRedirectRequest, mayWrite } from '#app/writes/operation.ts';
import type { TabMessage } from '../tab/sockets.ts';
import type { Tab } from '../tab/tab.ts';

const BLOB_TIMEOUT_MS = 2000;
const FILTER: WebRequestFilter = { urls: ['http://*/*', 'https://*/*'] };

export class WriteWatch {
  readonly #session: Session;
  readonly #ledger: Ledger;
  readonly #tabs: ReadonlySet<Tab>;
  readonly #confirmsChanges: () => boolean;
  /** Reading a body is asynchronous, and the ledger must get writes in the order in which they were made. */
  readonly #queue = new Queue();
  /** Requests that have no response yet, by id. */
  readonly #inFlight = new Map<number, { origin: string; entry?: Entry }>();
  #isListening = false;

  constructor(session: Session, ledger: Ledger, tabs: ReadonlySet<Tab>, confirmsChanges: () => boolean) {
    this.#session = session;
    this.#ledger = ledger;
    this.#tabs = tabs;
    this.#confirmsChanges = confirmsChanges;
    ledger.on('watch', () => this.#updateHooks());
  }

  add(tab: Tab): void {
    tab.sockets.serve(this.#confirmsChanges(), (message) => this.#onMessage(tab, message));
    tab.once('closed', () => this.#ledger.forget(tab));
  }

  /** Applies a change of the settings. */
  apply(): void {
    this.#updateHooks();
    for (const tab of this.#tabs) tab.sockets.setHolding(this.#confirmsChanges());
  }

  #updateHooks(): void {
    const wanted = this.#confirmsChanges() || this.#ledger.isWatching || this.#inFlight.size > 0;
    if (wanted === this.#isListening) return;
    this.#isListening = wanted;
    const { webRequest } = this.#session;
    if (!wanted) {
      webRequest.onBeforeSendHeaders(null);
      webRequest.onResponseStarted(null);
      webRequest.onBeforeRedirect(null);
      return webRequest.onErrorOccurred(null);
    }
    webRequest.onBeforeSendHeaders(FILTER, (details, answer) => {
      if (!mayWrite(details.method, details.resourceType) || this.#inFlight.has(details.id)) return answer({});
      this.#inFlight.set(details.id, { origin: new URL(details.url).origin });
      const release = (allowed: boolean): void => answer({ cancel: !allowed });
      this.#queue.run(() => this.#onRequest(details, release)).catch(() => release(!this.#confirmsChanges()));
    });
    webRequest.onResponseStarted(FILTER, ({ id, statusCode, url, responseHeaders, resourceType }) => {
      // The page's debugger does not see the request of a link with `download`.
      if (/Frame|other/.test(resourceType))
        for (const { traffic } of this.#tabs) traffic.noteHeaders(url, responseHeaders);
      this.#end(id, statusCode);
    });
    webRequest.onErrorOccurred(FILTER, ({ id }) => this.#end(id, 0));
    webRequest.onBeforeRedirect(FILTER, ({ id, statusCode, redirectURL }) => {
      // 307 and 308 resend the same write. Within one origin, it needs no second approval.
      const isResent = statusCode >= 307 && URL.parse(redirectURL)?.origin === this.#inFlight.get(id)?.origin;
      if (!isResent) this.#end(id, statusCode);
    });
  }

  #end(id: number, status: number): void {
    this.#inFlight.get(id)?.entry?.ended(status);
    if (this.#inFlight.delete(id)) this.#updateHooks();
  }

  async #onRequest(details: OnBeforeSendHeadersListenerDetails, release: (allowed: boolean) => void): Promise<void> {
    const { id, method, resourceType, webContentsId, uploadData = [] } = details;
    const url = new URL(details.url);
    const headers = Object.fromEntries(
      Object.entries(details.requestHeaders).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const parts = await Promise.all(uploadData.map((part) => this.#partOf(part)));
    const request = { method, url, headers, ...(await contentOf(parts, headers['content-type'] ?? '')) };
    const inFlight = this.#inFlight.get(id);
    if (!inFlight) return release(false);
    if (isGraphqlQuery(request) || (resourceType === 'mainFrame' && isRedirectRequest(request))) return release(true);

    const tabs = [...this.#tabs];
    // A request that a service worker forwards has no tab, but the page is still waiting for the same request.
    const waiting = webContentsId === undefined ? tabs.filter((each) => each.traffic.awaits(method, url.href)) : [];
    const tab = waiting.length === 1 ? waiting[0] : tabs.find(({ contents }) => contents.id === webContentsId);
    inFlight.entry = this.#ledger.take(request, {
      tab,
      isPerson: (tab ? [tab] : tabs).some(({ surface }) => surface.shown),
      isNewPage: resourceType !== 'mainFrame' && (tab?.navigation.attempt.commits ?? 0) > 0,
      release(allowed) {
        // Cancelling the request without stopping the load would replace the form with an error page.
        if (!allowed && resourceType === 'mainFrame' && tab && !tab.closed) tab.contents.stop();
        release(allowed);
      },
    });
  }

  /** Files and blobs are inspected only if the user may be asked to confirm the write. */
  async #partOf({ bytes, file, blobUUID }: UploadData): Promise<BodyPart> {
    if (bytes || !this.#confirmsChanges()) return bytes ?? {};
    if (file) return { bytes: (await stat(file).catch(ignore))?.size };
    return (blobUUID && (await within(BLOB_TIMEOUT_MS, this.#session.getBlobData(blobUUID).catch(ignore)))) || {};
  }

  #onMessage(tab: Tab, { url, text, bytes, decide }: TabMessage): void {
    if (!decide && !this.#ledger.isWatching) return;
    const request = { method: SOCKET, url: new URL(url), text, ...messageContent(text, bytes) };
    if (isHeartbeat(request, bytes)) return decide?.('now');
    this.#ledger.take(request, {
      tab,
      isPerson: tab.surface.shown,
      hasLeft: !decide,
      release: (allowed) => decide?.(allowed ? 'send' : 'drop'),
    });
  }
}
