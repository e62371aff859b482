import { answer } from '../dom/channel.ts';
import { watchIdleWork } from './idle-work.ts';

/** Longer timers are polls and timeouts, not steps in rendering something. */
const LONGEST_STEP_MS = 1000;
/** A chain of timers that does not change the page counts as busy for this long. */
const IDLE_CHAIN_MS = 60;
/** A page that requests more consecutive frames than this is animating, not about to show something. */
const LONGEST_FRAME_CHAIN = 3;
const FRAME_CHAIN_GAP_MS = 200;

interface Timer {
  /** When the first timer of its chain was set, so that an existing clock is not mistaken for an action's effect. */
  causedAt: number;
  setAt: number;
  /** How many timers in its chain, including this one, had a delay of exactly `LONGEST_STEP_MS`. */
  longSteps: number;
  /** Set on a one-second timer of the load, and on those that repeat it: the code that set the first, and when it fired. */
  second?: { origin: string; firedAt?: number };
}

type SetTimer = (handler: unknown, delay?: unknown, ...rest: unknown[]) => number;

/** Tracks pending timers, so that Perch can answer at once when none is due instead of waiting just in case. */
export function watchTimers(): void {
  const pending = new Map<number, Timer>();
  let running: Timer | undefined;
  let actionAt = 0;
  const awaitsFrame = watchFrames();
  const idleWork = watchIdleWork();

  const watchSetter = (set: SetTimer, repeats: boolean): SetTimer =>
    new Proxy(set, {
      apply(target, self: unknown, args: Parameters<SetTimer>) {
        const [handler, delay, ...rest] = args;
        if (typeof handler !== 'function' || Number(delay) > LONGEST_STEP_MS) return target.apply(self, args);
        const setAt = performance.now();
        const isLong = Number(Number(delay) === LONGEST_STEP_MS);
        const timer: Timer = {
          causedAt: running?.causedAt ?? setAt,
          setAt,
          longSteps: (running?.longSteps ?? 0) + isLong,
        };
        if (isLong && actionAt === 0) timer.second = running?.second ?? callSite();
        const run = (...passed: unknown[]): void => {
          if (repeats) timer.setAt = performance.now();
          else pending.delete(id);
          if (timer.second) timer.second.firedAt ??= performance.now();
          running = timer;
          try {
            handler.apply(window, passed);
          } finally {
            running = undefined;
            if (repeats) timer.longSteps += isLong;
          }
        };
        const id: number = target.call(self, run, delay, ...rest);
        pending.set(id, timer);
        return id;
      },
    });
  const watchClearer = (clear: (id?: number) => void): ((id?: number) => void) =>
    new Proxy(clear, {
      apply(target, self: unknown, [id]: [number]) {
        pending.delete(id);
        target.call(self, id);
      },
    });

  Object.assign(window, {
    setTimeout: watchSetter(setTimeout as unknown as SetTimer, false),
    setInterval: watchSetter(setInterval as unknown as SetTimer, true),
    clearTimeout: watchClearer(clearTimeout),
    clearInterval: watchClearer(clearInterval),
  });

  answer('action', () => {
    actionAt = performance.now();
    return null;
  });
  const isDue = ({ causedAt, setAt, longSteps }: Timer, lastChangeAt: number): boolean =>
    // During a load, ignore a timer that repeats every second: its second turn would come after the wait has timed out.
    !(actionAt === 0 && longSteps > 1) &&
    causedAt >= actionAt &&
    setAt <= Math.max(causedAt, lastChangeAt) + IDLE_CHAIN_MS;
  answer('busy', (lastChangeAt) => {
    for (const timer of pending.values()) if (!timer.second && isDue(timer, Number(lastChangeAt))) return 'yes';
    return awaitsFrame() || idleWork.isDue(actionAt, Number(lastChangeAt)) ? 'yes' : null;
  });
  // Answers with a line for each `SecondTimer`: its state, and then its origin.
  answer('second-timers', (times) => {
    const [lastChangeAt, lastRealChangeAt] = JSON.parse(times) as [number, number];
    let lines = '';
    for (const timer of pending.values()) {
      const { origin, firedAt = Infinity } = timer.second ?? {};
      if (origin && isDue(timer, lastChangeAt)) lines += `due ${origin}\n`;
      else if (origin && lastRealChangeAt < firedAt && firedAt <= lastChangeAt) lines += `clock ${origin}\n`;
    }
    return lines;
  });
  answer('building', (lastChangeAt) => (idleWork.isBuilding(Number(lastChangeAt)) ? 'yes' : null));
}

/** The page's part of the call stack, on one line and without queries. Undefined if the page has shortened stacks. */
function callSite(): Timer['second'] {
  const frames = String(new Error().stack).match(/https?:\/\/\S+/g);
  return frames ? { origin: frames.join(' ').replace(/\?\S*?(?=:\d+:\d+)/g, '') } : undefined;
}

/** Returns a test of whether the page has deferred work to the next frame. */
function watchFrames(): () => boolean {
  const last = { askedAt: -Infinity, drawnAt: -Infinity, chain: 0 };
  let awaited = false;
  window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(target, self: unknown, args: [FrameRequestCallback]) {
      if (!awaited) {
        awaited = true;
        last.askedAt = performance.now();
        last.chain = last.askedAt - last.drawnAt < FRAME_CHAIN_GAP_MS ? last.chain + 1 : 1;
        target.call(window, () => {
          awaited = false;
          last.drawnAt = performance.now();
        });
      }
      return target.apply(self, args);
    },
  });
  // An off-screen frame is never rendered, hence the time limit.
  return () => awaited && last.chain <= LONGEST_FRAME_CHAIN && performance.now() - last.askedAt < FRAME_CHAIN_GAP_MS;
}
