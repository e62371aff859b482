/** Ends with the work, or with the signal's reason, whichever comes first. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason as Error);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** The work's result, or `undefined` if it takes longer. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Runs work one piece at a time, in the order it came. */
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

/** For a promise whose failure changes nothing, such as a command to a page that has since gone. */
export function ignore(): undefined {
  return undefined;
}
