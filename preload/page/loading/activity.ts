import type { Probe } from '../../../app/contract/page-loading.ts';
import { ask, listenAgain } from '../dom/channel.ts';
import { judgeContent } from './content.ts';
import { rememberPasswordField } from '../dom/secrets.ts';

/** A page that is not being drawn gets no frames. */
const FRAME_WAIT_MS = 100;
const LONGEST_TRANSITION_MS = 600;

let version = 0;
let lastChangeAt = 0;
let actionAt = 0;
let askedForDownload = false;

const observer = new MutationObserver((records) => {
  version++;
  lastChangeAt = performance.now();
  for (const record of records) {
    if (record.oldValue === 'password' && record.attributeName === 'type')
      rememberPasswordField(record.target as Element);
  }
});

/** Watching every change slows the parser, and nothing counts as settled before it ends. */
export function watchActivity(): void {
  observer.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  if (document.readyState === 'loading')
    document.addEventListener('readystatechange', () => watchTree(document), { once: true });
  else watchTree(document);
}

export function watchTree(root: Node): void {
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributes: true,
    attributeOldValue: true,
  });
}

export function watchDownloads(): void {
  navigation.addEventListener('navigate', (event) => (askedForDownload ||= event.downloadRequest !== null));
}

export function markAction(): number {
  listenAgain();
  actionAt = performance.now();
  askedForDownload = false;
  ask('action');
  return version;
}

export function nextFrame(): Promise<void> {
  // Without scripting there are no timers either.
  if (matchMedia('(scripting: none)').matches) return Promise.resolve();
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, FRAME_WAIT_MS);
  });
}

export function probe(): Probe {
  return {
    url: location.href,
    parsed: document.readyState !== 'loading',
    ...judgeContent(),
    hasPassword: document.querySelector('input[type=password]') !== null,
    inert: !document.querySelector('script, iframe, frame, [onload]'),
    busy: ask('busy', String(lastChangeAt)) !== null || isInTransition(),
    askedForDownload,
    version,
    isPdf: document.contentType === 'application/pdf',
  };
}

export async function probeAfterFrame(): Promise<Probe> {
  const before = version;
  await nextFrame();
  // Observers of layout, and React's scheduler, run in the task after the frame.
  if (!matchMedia('(scripting: none)').matches) await new Promise((resolve) => setTimeout(resolve));
  const state = probe();
  return { ...state, busy: state.busy || version !== before };
}

/** A menu that is sliding open or shut is about to change what can be seen; a colour fading is not. */
function isInTransition(): boolean {
  return document.getAnimations().some((animation) => {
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
