/** Allows at most `most` events in any `windowMs`. */
export class RateLimit {
  readonly #most: number;
  readonly #windowMs: number;
  #times: number[] = [];

  constructor(most: number, windowMs: number) {
    this.#most = most;
    this.#windowMs = windowMs;
  }

  take(): boolean {
    const now = performance.now();
    this.#times = this.#times.filter((time) => now - time < this.#windowMs);
    return this.#times.length < this.#most && this.#times.push(now) > 0;
  }
}
