/** Remembers which of a site's one-second timers only drive a clock, so that later loads need not wait for them. */
import type { SecondTimer } from '#app/contract/page-loading.ts';

const MAX_CLOCKS = 50;

export class KnownClocks {
  readonly #origins = new Set<string>();
  /** The time of the tab's latest request, as it was when a timer was last seen waiting to fire. */
  #lastRequestAt: number | undefined;

  /** Whether any of the timers has yet to fire, and is not known to be a clock. */
  mustWaitFor(timers: SecondTimer[], lastRequestAt: number): boolean {
    const waits = timers.some(({ state, origin }) => state === 'due' && !this.#origins.has(origin));
    if (waits) this.#lastRequestAt = lastRequestAt;
    return waits;
  }

  /** For a page that is idle again. A timer that has sent a request is more than a clock. */
  learn(timers: SecondTimer[], lastRequestAt: number): void {
    if (lastRequestAt !== this.#lastRequestAt) return;
    for (const { state, origin } of timers)
      if (state === 'clock' && this.#origins.size < MAX_CLOCKS) this.#origins.add(origin);
  }
}
