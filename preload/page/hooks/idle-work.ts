/** Work that a page puts off until it has nothing else to do, as long documents do with what is out of sight. */

/** A frame that is out of sight may get no idle time. */
const LONGEST_WAIT_MS = 1000;
/** A loop that awaits its idle time asks for the next just after the callback has returned. */
const SAME_CHAIN_MS = 2;

export interface IdleWork {
  /** Whether work that began after `since` is about to run, and is its first step or follows one that changed the page. */
  isDue: (since: number, lastChangeAt: number) => boolean;
  /** Whether the last step changed the page, and another is to come. */
  isBuilding: (lastChangeAt: number) => boolean;
}

interface Step {
  /** When the first step of its chain was asked for. */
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
