/** Detects whether the page is still working after a load or an action. */
import type { Activity } from '#app/contract/page-loading.ts';
import { ask, listenAgain } from '../dom/channel.ts';
import { treesOf } from '../dom/elements.ts';
import { forgetInput, lastInput } from '../dom/last-input.ts';
import { mutations } from '../dom/mutations.ts';
import { secondTimers } from './clocks.ts';

/** A page that is not being rendered gets no animation frames, so waits for one time out. */
const FRAME_WAIT_MS = 100;
const LONGEST_TRANSITION_MS = 600;
const MOST_SHADOW_TREES = 20;
const FRAME_MS = 17;

let actionAt = 0;
let askedForDownload = false;
/** The wait for a frame that began as the page finished loading. */
let sinceLoad: { version: number; done: Promise<unknown>; endedAt: number } | undefined;

export function watchDownloads(): void {
  navigation.addEventListener('navigate', (event) => (askedForDownload ||= event.downloadRequest !== null));
}

/** Marks the start of an action, and returns the current mutation count. */
export function markAction(): number {
  listenAgain();
  actionAt = performance.now();
  askedForDownload = false;
  forgetInput();
  ask('action');
  return mutations.version;
}

/** With scripting disabled, timers and observers never fire. */
export function runsScripts(): boolean {
  return !matchMedia('(scripting: none)').matches;
}

export function nextFrame(): Promise<void> {
  if (!runsScripts()) return Promise.resolve();
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

function runQueuedTasks(): Promise<unknown> {
  return scheduler.postTask(() => null, { priority: 'background' });
}

/** Waits for one frame, the layout observers that follow it, and the tasks that they queue. */
async function catchUp(): Promise<void> {
  const root = document.documentElement as Element | null;
  if (!root || !runsScripts()) return;
  const { promise, resolve } = Promise.withResolvers<unknown>();
  // All of a document's intersection observers are notified in one task, some time after the frame.
  const observer = new IntersectionObserver(() => resolve(runQueuedTasks()));
  observer.observe(root);
  const limit = new Promise((late) => void nextFrame().then(() => setTimeout(late, FRAME_WAIT_MS)));
  await Promise.race([promise, limit]);
  observer.disconnect();
}

/** The first probe arrives just after the page's first frame. Had it to wait for its own, it would take one more. */
export function catchUpAfterLoad(): void {
  const begin = (): void => {
    const wait = { version: mutations.version, done: catchUp(), endedAt: Infinity };
    void wait.done.then(() => (wait.endedAt = performance.now()));
    sinceLoad = wait;
  };
  if (window === top) addEventListener('pageshow', begin, { once: true });
}

export function activity(): Activity {
  return {
    busy: ask('busy', String(mutations.lastAt)) !== null || isInTransition(),
    secondTimers: actionAt === 0 ? secondTimers() : [],
    askedForDownload,
    version: mutations.version,
  };
}

export function isBuildingItself(): boolean {
  return ask('building', String(mutations.lastAt)) !== null;
}

export async function activityAfterFrame(): Promise<Activity> {
  const before = mutations.version;
  const early = sinceLoad;
  sinceLoad = undefined;
  const isFresh = early?.version === before && actionAt === 0 && performance.now() < early.endedAt + FRAME_MS;
  await (isFresh && runsScripts() ? early.done.then(runQueuedTasks) : catchUp());
  const state = activity();
  return { ...state, busy: state.busy || state.version !== before };
}

/**
 * Whether a short animation that may change visibility is running, such as a menu sliding open. Colour fades are
 * ignored.
 */
function isInTransition(): boolean {
  // `document.getAnimations()` omits shadow trees, so those that received input are checked too.
  const shadows = lastInput.reached.values().filter((each) => each instanceof ShadowRoot);
  const trees = new Set([document, ...shadows.flatMap((root) => treesOf(root).take(MOST_SHADOW_TREES))]);
  return [...trees]
    .flatMap((tree) => (tree as Document | ShadowRoot).getAnimations())
    .some((animation) => {
      if (animation.playState !== 'running' || Number(animation.startTime ?? Infinity) < actionAt - 20) return false;
      if (
        animation instanceof CSSTransition &&
        /color|shadow|fill|stroke|border|outline|decoration/.test(animation.transitionProperty)
      ) {
        return false;
      }
      return Number(animation.effect?.getComputedTiming().endTime) <= LONGEST_TRANSITION_MS;
    });
}
