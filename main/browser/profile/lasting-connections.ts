import { ignore, within } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';

/** Long, since a page that does not answer is loaded again, and loses what was typed. */
const ANSWER_MS = 10_000;
const GROUP = 'perch-peers';

/** What a page has open that a new proxy does not cut: sockets, workers (which may have some) and WebRTC. */
export class LastingConnections {
  readonly #tab: Tab;
  readonly #sockets = new Map<string, string>();
  /** The document has had a worker, a WebTransport or a frame from another site. */
  #mayHideSome = false;

  constructor(tab: Tab) {
    this.#tab = tab;
    const hide = (): void => void (this.#mayHideSome = true);
    tab.cdp
      .on('Network.webSocketCreated', ({ requestId, url }) => this.#sockets.set(requestId, url))
      .on('Network.webSocketClosed', ({ requestId }) => this.#sockets.delete(requestId))
      .on('Network.webTransportCreated', hide)
      .on('Target.attachedToTarget', hide)
      // A worker's script has no loader.
      .on('Network.requestWillBeSent', ({ loaderId }) => loaderId === '' && hide())
      .on('Page.frameNavigated', ({ frame }) => {
        if (frame.id !== tab.cdp.targetId) return;
        this.#sockets.clear();
        this.#mayHideSome = false;
      });
  }

  /** True also where it cannot be told. */
  async mayReach(isForbidden: (url: URL) => boolean): Promise<boolean> {
    const tab = this.#tab;
    if (this.#mayHideSome || tab.obstacle || tab.navigation.pendingUrl !== undefined) return true;
    if (this.#sockets.values().some((url) => isForbidden(new URL(url)))) return true;
    return (await within(ANSWER_MS, this.#hasPeers().catch(ignore))) !== false;
  }

  async #hasPeers(): Promise<boolean> {
    const { cdp } = this.#tab;
    const expression = 'RTCPeerConnection.prototype';
    const { result } = await cdp.send('Runtime.evaluate', { expression, objectGroup: GROUP });
    const prototypeObjectId = result.objectId ?? '';
    const { objects } = await cdp.send('Runtime.queryObjects', { prototypeObjectId, objectGroup: GROUP });
    await cdp.send('Runtime.releaseObjectGroup', { objectGroup: GROUP });
    return objects.description !== 'Array(0)';
  }
}
