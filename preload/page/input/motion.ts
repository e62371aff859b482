/** Detects movement from animations directly, since a busy machine may render no frame between two measurements. */
import type { Point } from '#app/contract/page.ts';
import { selfAndAncestors } from '../dom/elements.ts';

/** Delays, in milliseconds, after which the press may land. */
const SOON = [50, 100, 150, 200, 250, 300];

function moves({ playState, effect }: Animation): boolean {
  if (playState !== 'running') return false;
  const properties = (effect as KeyframeEffect | null)?.getKeyframes().flatMap(Object.keys) ?? [];
  return properties.some((name) => /^(transform|translate|scale|left|top|right|bottom|margin)/.test(name));
}

const isEndless = ({ effect }: Animation): boolean => effect?.getComputedTiming().endTime === Infinity;

/** Whether the animation moves its element and will end. */
export function isFiniteMovement(animation: Animation): boolean {
  return moves(animation) && !isEndless(animation);
}

function movementsOf(element: Element): Animation[] {
  return [...selfAndAncestors(element)].flatMap((each) => each.getAnimations().filter(moves));
}

/** Measures the element at another animation time. The times are restored before the page's scripts can notice. */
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

/** A string that stays the same while the element is still, or only pulses or sways in place. */
export function restingPlaceOf(element: Element): string {
  return JSON.stringify(boxAt(element, movementsOf(element).filter(isEndless), () => 0));
}

/** Whether the element is still moving to another position, or will soon leave the point. */
export function isMoving(element: Element, { x, y }: Point): boolean {
  const movements = movementsOf(element);
  if (movements.length === 0) return false;
  if (!movements.every(isEndless)) return true;
  const holdsPointAfter = (delay: number): boolean => {
    const { left, right, top, bottom } = boxAt(element, movements, (now) => now + delay);
    return x >= left && x <= right && y >= top && y <= bottom;
  };
  return !SOON.every(holdsPointAfter);
}
