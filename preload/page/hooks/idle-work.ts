/** Tracks `requestIdleCallback` work, which long documents use to render off-screen content. */

/** An off-screen frame may never get idle time. */
const LONGEST_WAIT_MS = 1000;
/** A callback requested this soon after the last one returned continues its chain, as in an `await` loop. */
const SAME_CHAIN_MS = 2;

export interface IdleWork {
  /**
   * Whether a chain started after `since` has a pending step that is its first, or that follows a change to the page.
   */
  isDue: (since: number, lastChangeAt: number) => boolean;
  /** Whether the last step changed the page and another is pending. */
  isBuilding: (lastChangeAt: number) => boolean;
}

interface Step {
  /** When the first step of its chain was requested. */
  causedAt: number;
  askedAt: number;
}

export function watchIdleWork(): IdleWork {
  const pending = new Map<number, Step>();
  let last = { causedAt: 0, ranAt: Infinity, endedAt: -Infinity };

  window.requestIdleCallback = new Proxy(requestIdleCallback, {
    apply(target, self: unknown, args: Parameters<typeof requestIdleCallback>) {
      const [work, options] = args;
      if (typeof work !== 'function') return target.apply(self, args);
      const askedAt = performance.now();
      const step = { causedAt: askedAt - last.endedAt < SAME_CHAIN_MS ? last.causedAt : askedAt, askedAt };
      const run: IdleRequestCallback = (deadline) => {
        pending.delete(id);
        last = { causedAt: step.causedAt, ranAt: performance.now(), endedAt: Infinity };
        try {
          work(deadline);
        } finally {
          last.endedAt = performance.now();
        }
      };
      const id: number = target.call(self, run, options);
      pending.set(id, step);
      return id;
    },
  });
  window.cancelIdleCallback = new Proxy(cancelIdleCallback, {
    apply(target, self: unknown, args: [number]) {
      pending.delete(args[0]);
      target.apply(self, args);
    },
  });

  const isBuilding = (lastChangeAt: number): boolean => pending.size > 0 && lastChangeAt >= last.ranAt;
  return {
    isBuilding,
    isDue: (since, lastChangeAt) =>
      pending
        .values()
        .filter(({ causedAt, askedAt }) => causedAt >= since && performance.now() - askedAt < LONGEST_WAIT_MS)
        .some(({ causedAt, askedAt }) => causedAt === askedAt || isBuilding(lastChangeAt)),
  };
}
