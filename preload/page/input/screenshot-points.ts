/**
 * Remembers the layout at the last screenshot, so that a point picked from it is refused if the page has changed there.
 */
import type { PressTarget } from '#app/contract/page-acting.ts';
import type { Box, Point, Refusal } from '#app/contract/page.ts';
import { elementAt, queryDeep } from '../dom/elements.ts';
import { spotOn } from './aim.ts';
import { controlAround } from './hit-target.ts';

const LEEWAY_PX = 3;
const OUT_OF_DATE: Refusal = {
  refused: 'stale_ref',
  why: 'shows something else now: the screenshot is out of date',
};

let seen: Map<Element, Box & { words: string }> | undefined;

/** Converts to page coordinates in the top document, as screenshots use. Frames keep viewport coordinates. */
function toScreenshotSpace<Place extends Point>(place: Place): Place {
  return window === top ? { ...place, x: place.x + scrollX, y: place.y + scrollY } : place;
}

function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return toScreenshotSpace({ x, y, width, height });
}

function wordsOf(element: Element): string {
  return element.firstElementChild ? '' : element.textContent;
}

function containsPoint(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

function takesPointer(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) && getComputedStyle(element).pointerEvents !== 'none';
}

export function rememberScreenshot(area: Box | null): void {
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
  // Something that covered the point in the screenshot may have gone since.
  return !seen
    ?.entries()
    .some(([each, box]) => containsPoint(box, point) && !(takesPointer(each) && containsPoint(boxOf(each), point)));
}

/** The target of a press at the point: a control, or else the whole page. */
export function spotAt(point: Point, asSeen: boolean): PressTarget | Refusal {
  const hit = elementAt(point.x, point.y) ?? document.documentElement;
  if (asSeen && !isAsSeen(hit, toScreenshotSpace(point))) return OUT_OF_DATE;
  return spotOn(controlAround(hit) ?? document.documentElement, point);
}
