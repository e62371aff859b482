/** What animations do to an element's place. They are asked, since a busy machine may draw no frame between two looks. */
import type { Point } from '#app/contract/page.ts';
import { selfAndAncestors } from '../dom/elements.ts';

/** The moments, in milliseconds from now, at which a press may come. */
const SOON = [50, 100, 150, 200, 250, 300];

function moves({ playState, effect }: Animation): boolean {
  if (playState !== 'running') return false;
  const properties = (effect as KeyframeEffect | null)?.getKeyframes().flatMap(Object.keys) ?? [];
  return properties.some((name) => /^(transform|translate|scale|left|top|right|bottom|margin)/.test(name));
}

const isEndless = ({ effect }: Animation): boolean => effect?.getComputedTiming().endTime === Infinity;

/** A movement whose end can be waited for. */
export function isGlide(animation: Animation): boolean {
  return moves(animation) && !isEndless(animation);
}

function movementsOf(element: Element): Animation[] {
  return [...selfAndAncestors(element)].flatMap((each) => each.getAnimations().filter(moves));
}

/** The page sees nothing of this: the animations are back where they were before it runs again. */
function boxAt(element: Element, animations: Animation[], timeOf: (now: number) => number): DOMRect {
  const times = animations.map((animation) => ({
    animation,
    now: Number(animation.currentTime),
    start: animation.startTime,
  }));
  for (const { animation, now } of times) animation.currentTime = timeOf(now);
  const box = element.getBoundingClientRect();
  for (const { animation, now, start } of times) {
    if (start === null) animation.currentTime = now;
    else animation.startTime = start;
  }
  return box;
}

/** The same for as long as the element stands still, or only pulses or sways where it is. */
export function restingPlaceOf(element: Element): string {
  return JSON.stringify(boxAt(element, movementsOf(element).filter(isEndless), () => 0));
}

/** Whether the element is still on its way somewhere, or is about to leave the point. */
export function isUnderWay(element: Element, { x, y }: Point): boolean {
  const movements = movementsOf(element);
  if (movements.length === 0) return false;
  if (!movements.every(isEndless)) return true;
  const holdsPointAfter = (delay: number): boolean => {
    const { left, right, top, bottom } = boxAt(element, movements, (now) => now + delay);
    return x >= left && x <= right && y >= top && y <= bottom;
  };
  return !SOON.every(holdsPointAfter);
}
