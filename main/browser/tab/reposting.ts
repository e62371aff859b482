import type { Cdp } from './cdp.ts';

/** Knows whether a tab's document is the answer to a POST, which a reload would send again. */
export class Reposting {
  #request?: { loaderId: string; posts: boolean };
  #wouldPost = false;

  constructor(cdp: Cdp) {
    cdp.on('Network.requestWillBeSent', ({ type, frameId, loaderId, request }) => {
      if (type === 'Document' && frameId === cdp.targetId)
        this.#request = { loaderId, posts: request.method === 'POST' };
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === cdp.targetId)
        this.#wouldPost = this.#request?.loaderId === frame.loaderId && this.#request.posts;
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, navigationType }) => {
      if (frameId === cdp.targetId && navigationType === 'historyApi') this.#wouldPost = false;
    });
  }

  get wouldPost(): boolean {
    return this.#wouldPost;
  }
}
