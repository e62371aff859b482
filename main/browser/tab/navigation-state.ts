import type { WebContents } from 'electron';
import { withoutHash } from '#app/addresses/url.ts';
import type { Cdp } from './cdp.ts';
import type { Frames } from './frames.ts';

const ERR_ABORTED = -3;
/** A timed refresh further off than this is not part of loading the page. */
const LONGEST_REFRESH_S = 2;
/** How long a navigation that a page has asked for may take to start. */
const START_MS = 300;

export interface LoadFailure {
  netError: string;
  url: string;
}

/** What has happened to the main frame since `begin`. */
export interface NavigationAttempt {
  /** Every address, in order: requests, redirects and script navigations. */
  urls: string[];
  /** The first request, and where the server redirected it. */
  serverUrls: string[];
  starts: number;
  commits: number;
  movedInPage: boolean;
  /** Starts it again, for when a leave-page dialog has stopped it and is then accepted. */
  start?: () => void;
  /** The last navigation ended without a document, as a download or a 204 does. */
  abandoned?: { url: string; status?: number; at: number };
}

/** Follows the main frame's navigation events, and keeps the state that they add up to. */
export class NavigationState {
  attempt: NavigationAttempt = newAttempt();
  /** A navigation that is waiting for its response. Until it has one, no script can be run in the page. */
  pendingUrl?: string;
  /** The navigation that the page itself last requested, to repeat after a leave-page dialog. */
  requested?: { url: string; posts: boolean };
  failure?: LoadFailure;
  status?: number;
  documentUrl = '';
  parsed = false;
  loaded = false;
  readonly #frames: Frames;
  #cameAsPdf = false;
  #scheduledUntil = 0;
  #loaderId = '';
  #responseStatus?: number;

  constructor(contents: WebContents, cdp: Cdp, frames: Frames, wake: () => void) {
    this.#frames = frames;
    const inMainFrame = (frameId: string | undefined, note: () => void): void => {
      if (frameId !== frames.mainFrameId) return;
      note();
      wake();
    };
    const failed = (_event: unknown, code: number, description: string, url: string, isMainFrame: boolean): void => {
      if (!isMainFrame || code === ERR_ABORTED) return;
      this.pendingUrl = undefined;
      // A body that is cut short has a code but no description.
      this.failure = { netError: description || 'ERR_CONNECTION_CLOSED', url };
      wake();
    };

    contents.on('did-start-navigation', ({ url, isMainFrame, isSameDocument }) => {
      if (!isMainFrame || isSameDocument) return;
      this.pendingUrl = url;
      this.#scheduledUntil = 0;
      this.#responseStatus = this.attempt.abandoned = undefined;
      this.attempt.starts++;
      this.#noteUrl(url);
      wake();
    });
    contents.on('did-redirect-navigation', ({ url, isMainFrame }) => {
      if (!isMainFrame) return;
      this.pendingUrl = url;
      this.#noteUrl(url);
    });
    contents.on('did-navigate', (_event, url, status) => {
      this.pendingUrl = this.failure = undefined;
      this.documentUrl = url;
      this.status = status > 0 ? status : undefined;
      this.parsed = this.loaded = false;
      this.attempt.commits++;
      wake();
    });
    contents.on('did-navigate-in-page', (_event, _url, isMainFrame) => {
      if (!isMainFrame) return;
      this.#scheduledUntil = 0;
      this.attempt.movedInPage = true;
      wake();
    });
    contents.on('did-fail-provisional-load', failed).on('did-fail-load', failed);
    contents.on('dom-ready', () => inMainFrame(frames.mainFrameId, () => (this.parsed = true)));
    contents.on('did-finish-load', () => inMainFrame(frames.mainFrameId, () => (this.loaded = true)));
    contents.on('did-stop-loading', () => inMainFrame(frames.mainFrameId, () => this.abandon()));

    cdp.on('Page.frameStartedNavigating', ({ frameId, loaderId }) =>
      inMainFrame(frameId, () => (this.#loaderId = loaderId)),
    );
    cdp.on('Page.frameNavigated', ({ frame }) =>
      inMainFrame(frame.id, () => (this.#cameAsPdf = frame.mimeType === 'application/pdf')),
    );
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      if (requestId === this.#loaderId) this.#responseStatus = response.status;
    });
    cdp.on('Network.loadingFailed', ({ requestId, canceled }) => {
      if (requestId === this.#loaderId && canceled) inMainFrame(frames.mainFrameId, () => this.abandon());
    });
    cdp.on('Page.frameRequestedNavigation', ({ frameId, url, reason, disposition }) => {
      if (disposition !== 'currentTab' || !/^(https?|blob):/.test(url)) return;
      inMainFrame(frameId, () => {
        this.requested = { url, posts: reason === 'formSubmissionPost' };
        if (this.pendingUrl === undefined) this.#scheduledUntil = performance.now() + START_MS;
      });
    });
    cdp.on('Page.frameScheduledNavigation', ({ frameId, url, delay, reason }) => {
      const refreshes = reason === 'metaTagRefresh' || reason === 'httpHeaderRefresh';
      if (!refreshes || delay > LONGEST_REFRESH_S || (delay > 0 && withoutHash(url) === withoutHash(this.documentUrl)))
        return;
      inMainFrame(frameId, () => (this.#scheduledUntil = performance.now() + delay * 1000 + START_MS));
    });
  }

  get isPdf(): boolean {
    return this.#cameAsPdf || this.#frames.main?.pdfUrl !== undefined;
  }

  /** Whether the document that shows is about to be replaced. */
  get leaving(): boolean {
    return this.pendingUrl !== undefined || performance.now() < this.#scheduledUntil;
  }

  begin(start?: () => void): void {
    this.attempt = { ...newAttempt(), start };
    this.requested = undefined;
    this.#scheduledUntil = 0;
    start?.();
  }

  abandon(): void {
    if (this.pendingUrl === undefined) return;
    this.attempt.abandoned = { url: this.pendingUrl, status: this.#responseStatus, at: performance.now() };
    this.pendingUrl = undefined;
    this.#scheduledUntil = 0;
  }

  #noteUrl(url: string): void {
    const { urls, serverUrls, starts } = this.attempt;
    if (urls.length < 100) urls.push(url);
    if (starts <= 1) serverUrls.push(url);
  }
}

function newAttempt(): NavigationAttempt {
  return { urls: [], serverUrls: [], starts: 0, commits: 0, movedInPage: false };
}
