/** Settles as `work` does, or rejects with the signal's reason if that aborts first. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason as Error);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** Resolves to the result of `work`, or to `undefined` after `ms`. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Runs tasks one at a time, in order. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();
  #length = 0;

  get busy(): boolean {
    return this.#length > 0;
  }

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#length++;
    const result = this.#last.then(work).finally(() => this.#length--);
    this.#last = result.then(ignore, ignore);
    return result;
  }
}

/** Use as `.catch(ignore)` where a failure does not matter, such as a command to a page that has closed. */
export function ignore(): undefined {
  return undefined;
}
