import type { Cdp } from './cdp.ts';

/**
 * Tracks the child frames that are still loading. Counting requests would miss some: a frame's request is announced a
 * moment after the page asks for it, and may end before Perch's script in the frame is ready.
 */
export class LoadingFrames {
  /** When each began, by frame id while it loads, and by context id while its script is being checked. */
  readonly #begun = new Map<string, number>();
  readonly #wake: () => void;

  constructor(cdp: Cdp, wake: () => void) {
    this.#wake = wake;
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (frameId !== cdp.targetId && disposition === 'currentTab') this.begin(frameId);
    });
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => this.end(frameId));
    cdp.on('Page.navigatedWithinDocument', ({ frameId }) => this.end(frameId));
    cdp.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') this.end(frameId);
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === cdp.targetId) this.#begun.clear();
    });
  }

  begin(id: string): void {
    this.#begun.set(id, performance.now());
  }

  end(id: string): void {
    if (this.#begun.delete(id)) this.#wake();
  }

  anySince(time: number): boolean {
    return this.#begun.values().some((begunAt) => begunAt >= time);
  }
}
