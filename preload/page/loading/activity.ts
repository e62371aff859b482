import type { Activity } from '#app/contract/page-loading.ts';
import { ask, listenAgain } from '../dom/channel.ts';
import { treesOf } from '../dom/elements.ts';
import { forgetInput, lastInput } from '../dom/last-input.ts';
import { mutations } from '../dom/mutations.ts';

/** A page that is not being drawn gets no frames. */
const FRAME_WAIT_MS = 100;
const LONGEST_TRANSITION_MS = 600;
const MOST_SHADOW_TREES = 20;

let actionAt = 0;
let askedForDownload = false;

export function watchDownloads(): void {
  navigation.addEventListener('navigate', (event) => (askedForDownload ||= event.downloadRequest !== null));
}

export function markAction(): number {
  listenAgain();
  actionAt = performance.now();
  askedForDownload = false;
  forgetInput();
  ask('action');
  return mutations.version;
}

/** Without scripting there are no timers or observers either. */
function runsScripts(): boolean {
  return !matchMedia('(scripting: none)').matches;
}

export function nextFrame(): Promise<void> {
  if (!runsScripts()) return Promise.resolve();
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

/** Lets the page draw once, tell its observers of layout, and run the tasks that they queue. */
async function catchUp(): Promise<void> {
  const root = document.documentElement as Element | null;
  if (!root || !runsScripts()) return;
  const { promise, resolve } = Promise.withResolvers<unknown>();
  // A document's intersection observers are all told in one task, some time after the frame.
  const witness = new IntersectionObserver(() => resolve(scheduler.postTask(() => null, { priority: 'background' })));
  witness.observe(root);
  const limit = new Promise((late) => void nextFrame().then(() => setTimeout(late, FRAME_WAIT_MS)));
  await Promise.race([promise, limit]);
  witness.disconnect();
}

export function activity(): Activity {
  return {
    busy: ask('busy', String(mutations.lastAt)) !== null || isInTransition(),
    askedForDownload,
    version: mutations.version,
  };
}

export function isBuildingItself(): boolean {
  return ask('building', String(mutations.lastAt)) !== null;
}

export async function activityAfterFrame(): Promise<Activity> {
  const before = mutations.version;
  await catchUp();
  const state = activity();
  return { ...state, busy: state.busy || state.version !== before };
}

/** A menu that is sliding open or shut is about to change what can be seen; a colour fading is not. */
function isInTransition(): boolean {
  // A document does not list the animations of its shadow trees. Those around the input are the ones that matter.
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
