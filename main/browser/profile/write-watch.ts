/** Shows a partition's ledger every request and socket message that may be a write, before it leaves. */
import { stat } from 'node:fs/promises';
import type { OnBeforeSendHeadersListenerDetails, Session, UploadData, WebRequestFilter } from 'electron';
import { ignore, Queue, within } from '#app/base/async.ts';
import { SOCKET } from '#app/writes/receipt.ts';
import { contentOf, messageContent, type BodyPart } from '#app/writes/content.ts';
import type { Entry, Ledger } from '#app/writes/ledger.ts';
import { isGraphqlQuery, isHeartbeat, isRedirectRequest, mayWrite } from '#app/writes/operation.ts';
import type { TabMessage } from '../tab/sockets.ts';
import type { Tab } from '../tab/tab.ts';

const BLOB_MS = 2000;
const FILTER: WebRequestFilter = { urls: ['http://*/*', 'https://*/*'] };

export class WriteWatch {
  readonly #session: Session;
  readonly #ledger: Ledger;
  readonly #tabs: ReadonlySet<Tab>;
  readonly #confirms: () => boolean;
  /** Reading a body takes a moment, and the ledger must get writes in the order that they were made. */
  readonly #inTurn = new Queue();
  /** By the request's id, from its start until its answer. */
  readonly #underWay = new Map<number, { origin: string; entry?: Entry }>();
  #listens = false;

  constructor(session: Session, ledger: Ledger, tabs: ReadonlySet<Tab>, confirms: () => boolean) {
    this.#session = session;
    this.#ledger = ledger;
    this.#tabs = tabs;
    this.#confirms = confirms;
    ledger.on('watch', () => this.#listen());
  }

  add(tab: Tab): void {
    tab.sockets.serve(this.#confirms(), (message) => this.#onMessage(tab, message));
    tab.once('closed', () => this.#ledger.forget(tab));
  }

  /** Follows a change of the settings. */
  apply(): void {
    this.#listen();
    for (const tab of this.#tabs) tab.sockets.setHolding(this.#confirms());
  }

  #listen(): void {
    const wanted = this.#confirms() || this.#ledger.isWatching || this.#underWay.size > 0;
    if (wanted === this.#listens) return;
    this.#listens = wanted;
    const { webRequest } = this.#session;
    if (!wanted) {
      webRequest.onBeforeSendHeaders(null);
      webRequest.onResponseStarted(null);
      webRequest.onBeforeRedirect(null);
      return webRequest.onErrorOccurred(null);
    }
    webRequest.onBeforeSendHeaders(FILTER, (details, answer) => {
      if (!mayWrite(details.method, details.resourceType) || this.#underWay.has(details.id)) return answer({});
      this.#underWay.set(details.id, { origin: new URL(details.url).origin });
      const release = (allowed: boolean): void => answer({ cancel: !allowed });
      this.#inTurn.run(() => this.#onRequest(details, release)).catch(() => release(!this.#confirms()));
    });
    webRequest.onResponseStarted(FILTER, ({ id, statusCode, url, responseHeaders, resourceType }) => {
      // A link with `download` makes a request that its page's debugger is not told of.
      if (/Frame|other/.test(resourceType))
        for (const { traffic } of this.#tabs) traffic.noteHeaders(url, responseHeaders);
      this.#end(id, statusCode);
    });
    webRequest.onErrorOccurred(FILTER, ({ id }) => this.#end(id, 0));
    webRequest.onBeforeRedirect(FILTER, ({ id, statusCode, redirectURL }) => {
      // 307 and 308 send the same write on. Within its origin, that needs no second answer.
      const goesOn = statusCode >= 307 && URL.parse(redirectURL)?.origin === this.#underWay.get(id)?.origin;
      if (!goesOn) this.#end(id, statusCode);
    });
  }

  #end(id: number, status: number): void {
    this.#underWay.get(id)?.entry?.ended(status);
    if (this.#underWay.delete(id)) this.#listen();
  }

  async #onRequest(details: OnBeforeSendHeadersListenerDetails, release: (allowed: boolean) => void): Promise<void> {
    const { id, method, resourceType, webContentsId, uploadData = [] } = details;
    const url = new URL(details.url);
    const headers = Object.fromEntries(
      Object.entries(details.requestHeaders).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const parts = await Promise.all(uploadData.map((part) => this.#partOf(part)));
    const request = { method, url, headers, ...(await contentOf(parts, headers['content-type'] ?? '')) };
    const underWay = this.#underWay.get(id);
    if (!underWay) return release(false);
    if (isGraphqlQuery(request) || (resourceType === 'mainFrame' && isRedirectRequest(request))) return release(true);

    const tabs = [...this.#tabs];
    // A service worker that passes a page's request on has no tab, but the page still waits for that very request.
    const waiting = webContentsId === undefined ? tabs.filter((each) => each.traffic.awaits(method, url.href)) : [];
    const tab = waiting.length === 1 ? waiting[0] : tabs.find(({ contents }) => contents.id === webContentsId);
    underWay.entry = this.#ledger.take(request, {
      tab,
      isPerson: (tab ? [tab] : tabs).some(({ surface }) => surface.shown),
      release(allowed) {
        // Refused outright, the request would put an error page in place of the form.
        if (!allowed && resourceType === 'mainFrame' && tab && !tab.closed) tab.contents.stop();
        release(allowed);
      },
    });
  }

  /** Only a question needs more of a body than is at hand. */
  async #partOf({ bytes, file, blobUUID }: UploadData): Promise<BodyPart> {
    if (bytes || !this.#confirms()) return bytes ?? {};
    if (file) return { bytes: (await stat(file).catch(ignore))?.size };
    return (blobUUID && (await within(BLOB_MS, this.#session.getBlobData(blobUUID).catch(ignore)))) || {};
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
