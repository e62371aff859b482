/** What the last screenshot showed, so that a point in it is never taken to mean something else. */
import type { Spot } from '#app/contract/page-acting.ts';
import type { Box, Point, Refusal } from '#app/contract/page.ts';
import { elementAt, queryDeep } from '../dom/elements.ts';
import { spotOn } from './aim.ts';
import { controlAround } from './ownership.ts';

const LEEWAY_PX = 3;
const OUT_OF_DATE: Refusal = {
  refused: 'stale_ref',
  why: 'shows something else now: the screenshot is out of date',
};

let seen: Map<Element, Box & { words: string }> | undefined;

/** The top document is measured in the page's terms, as its screenshots are; a frame as it is scrolled. */
function placed<Place extends Point>(place: Place): Place {
  return window === top ? { ...place, x: place.x + scrollX, y: place.y + scrollY } : place;
}

function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return placed({ x, y, width, height });
}

function wordsOf(element: Element): string {
  return element.firstElementChild ? '' : element.textContent;
}

function holds(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

function takesPointer(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) && getComputedStyle(element).pointerEvents !== 'none';
}

export function rememberSight(area: Box | null): void {
  const { x, y, width, height } = area ?? { x: 0, y: 0, width: innerWidth, height: innerHeight };
  seen = new Map();
  for (const element of queryDeep('*')) {
    const box = boxOf(element);
    const inArea = box.x <= x + width && box.x + box.width >= x && box.y <= y + height && box.y + box.height >= y;
    if (inArea && takesPointer(element)) seen.set(element, { ...box, words: wordsOf(element) });
  }
}

function isAsSeen(hit: Element, point: Point): boolean {
  const [then, now] = [seen?.get(hit), boxOf(hit)];
  const moved = (axis: 'x' | 'y', side: 'width' | 'height'): boolean =>
    !then ||
    [0, 0.5].every((share) => Math.abs(then[axis] + share * then[side] - now[axis] - share * now[side]) > LEEWAY_PX);
  if (hit !== document.documentElement && (moved('x', 'width') || moved('y', 'height') || then?.words !== wordsOf(hit)))
    return false;
  // What lay over the point may have gone since.
  return !seen
    ?.entries()
    .some(([each, box]) => holds(box, point) && !(takesPointer(each) && holds(boxOf(each), point)));
}

/** What a press at the point is for: a control, or else the page at large. */
export function spotAt(point: Point, asSeen: boolean): Spot | Refusal {
  const hit = elementAt(point.x, point.y) ?? document.documentElement;
  if (asSeen && !isAsSeen(hit, placed(point))) return OUT_OF_DATE;
  return spotOn(controlAround(hit) ?? document.documentElement, point);
}
