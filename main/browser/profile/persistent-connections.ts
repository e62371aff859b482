import { ignore, within } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';

/** Generous, because a page that does not reply is reloaded, and loses what was typed. */
const REPLY_TIMEOUT_MS = 10_000;
const OBJECT_GROUP = 'perch-peers';

/**
 * Tracks a page's connections that would survive a change of proxy: sockets, workers (which may have some) and WebRTC.
 */
export class PersistentConnections {
  readonly #tab: Tab;
  readonly #sockets = new Map<string, string>();
  /** The document has had a worker, a WebTransport or a cross-site frame, whose connections cannot be seen. */
  #mayHaveUnseen = false;

  constructor(tab: Tab) {
    this.#tab = tab;
    const markUnseen = (): void => void (this.#mayHaveUnseen = true);
    tab.cdp
      .on('Network.webSocketCreated', ({ requestId, url }) => this.#sockets.set(requestId, url))
      .on('Network.webSocketClosed', ({ requestId }) => this.#sockets.delete(requestId))
      .on('Network.webTransportCreated', markUnseen)
      .on('Target.attachedToTarget', markUnseen)
      // A worker's script has no loader.
      .on('Network.requestWillBeSent', ({ loaderId }) => loaderId === '' && markUnseen())
      .on('Page.frameNavigated', ({ frame }) => {
        if (frame.id !== tab.cdp.targetId) return;
        this.#sockets.clear();
        this.#mayHaveUnseen = false;
      });
  }

  /** Whether the page may be connected to a forbidden address. True when in doubt. */
  async mayReach(isForbidden: (url: URL) => boolean): Promise<boolean> {
    const tab = this.#tab;
    if (this.#mayHaveUnseen || tab.obstacle || tab.navigation.pendingUrl !== undefined) return true;
    if (this.#sockets.values().some((url) => isForbidden(new URL(url)))) return true;
    return (await within(REPLY_TIMEOUT_MS, this.#hasPeerConnections().catch(ignore))) !== false;
  }

  async #hasPeerConnections(): Promise<boolean> {
    const { cdp } = this.#tab;
    const expression = 'RTCPeerConnection.prototype';
    const { result } = await cdp.send('Runtime.evaluate', { expression, objectGroup: OBJECT_GROUP });
    const prototypeObjectId = result.objectId ?? '';
    const { objects } = await cdp.send('Runtime.queryObjects', { prototypeObjectId, objectGroup: OBJECT_GROUP });
    await cdp.send('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
    return objects.description !== 'Array(0)';
  }
}
