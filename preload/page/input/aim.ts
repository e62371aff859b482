/** Finds a point at which the pointer hits an element and nothing else. */
import type { Aim, Purpose, PressTarget } from '#app/contract/page-acting.ts';
import type { Box, Point, Refusal } from '#app/contract/page.ts';
import { elementAt, encloses, idOf, isFrame, queryDeep, refOf, selfAndAncestors } from '../dom/elements.ts';
import { DIALOG } from '../tree/dialogs.ts';
import { visibleElementFor, isSeen } from '../tree/seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { nextFrame } from '../loading/activity.ts';
import { isDisabled } from '../tree/states.ts';
import { roleOf, takesOwnClick } from '../tree/roles.ts';
import { isMoving, restingPlaceOf } from './motion.ts';
import { belongsTo, partsOf } from './hit-target.ts';

export const NOT_VISIBLE: Refusal = {
  refused: 'not_visible',
  why: 'is not visible. Open the menu or section that holds it, or hover over its parent',
};
export const DISABLED: Refusal = {
  refused: 'disabled',
  why: 'is disabled. Fill in whatever the page still needs, then try again',
};
const MOVING: Refusal = {
  refused: 'not_stable',
  why: 'keeps moving. Wait for the page to come to rest, or click by x and y',
};

/** Points to try, as fractions of the box: the centre first, then nearer the edges in case part of it is covered. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.08, 0.15],
  [0.92, 0.85],
] as const;

const EDGE_SPOTS = [0.5, 0.02, 0.98, 0.25, 0.75].flatMap((across) =>
  [0.5, 0.03, 0.97].map((down) => [across, down] as const),
);
const ITEM = '[role=treeitem], [role^=menuitem], [role=tab], [role=option]';
const MAX_TEXTS = 8;
const MAX_NAMED = 5;
const MAX_HOVER_LEVELS = 6;

type Spots = readonly (readonly [number, number])[];

interface Found {
  point: Point;
  /** The target, or the control inside it that has to be pressed instead. */
  receiver: Element;
}

/** With `steady`, or after scrolling, also waits a frame to check that the element is not moving. */
export async function aim(element: Element, purpose: Purpose, steady: boolean): Promise<Aim | Refusal> {
  const visible = visibleElementFor(element);
  if (!visible) return NOT_VISIBLE;
  if (purpose === 'press' && isDisabled(element)) return DISABLED;
  const place = (): string => restingPlaceOf(visible);
  const start = place();
  let found = findPoint(visible, element, purpose);
  const scrollBack = 'refused' in found && found.refused !== 'not_visible' ? saveScrollPositions(visible) : undefined;
  // A sticky header or footer may cover the element at one alignment but not another.
  for (const block of ['center', 'end', 'start'] as const) {
    if (!('refused' in found) && window === top) break;
    visible.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    found = findPoint(visible, element, purpose);
    if (!('refused' in found)) break;
  }
  if ('refused' in found) {
    scrollBack?.();
    return found;
  }
  const before = place();
  const scrolled = before !== start || window !== top;
  if (steady || scrolled) {
    await nextFrame();
    if (scrolled) await nextFrame();
    found = findPoint(visible, element, purpose);
  }
  if (before !== place()) return MOVING;
  if ('refused' in found) return found;
  const { point, receiver } = found;
  if (isMoving(visible, point)) return MOVING;
  if (purpose === 'press' && isDisabled(receiver)) return DISABLED;
  const beside = [-2, 2].map((by) => ({ x: point.x + by, y: point.y }));
  const near = beside.find(({ x, y }) => belongsTo(elementAt(x, y), receiver)) ?? point;
  return { ...spotOn(receiver, point), point, near, place: before };
}

/** Returns a function that restores the current scroll positions of the element and its ancestors. */
function saveScrollPositions(element: Element): () => void {
  const scrolls = [...selfAndAncestors(element)].map((each) => ({ each, left: each.scrollLeft, top: each.scrollTop }));
  return () => scrolls.forEach(({ each, left, top }) => each.scrollTo({ left, top, behavior: 'instant' }));
}

/** If the point is on a frame, returns the frame and the point within its document. */
export function spotOn(receiver: Element, point: Point): PressTarget {
  const hit = elementAt(point.x, point.y);
  if (!hit || !isFrame(hit)) return { id: idOf(receiver) };
  const { x, y, scale } = originOf(hit as HTMLElement);
  return { id: idOf(hit), inFrame: { x: (point.x - x) / scale, y: (point.y - y) / scale } };
}

/** Looks for a point on `visible`, the element shown for `control`, that avoids covers and other controls inside it. */
function findPoint(visible: Element, control: Element, purpose: Purpose): Found | Refusal {
  let cover: Element | undefined;
  const search = (receiver: Element, boxes: DOMRect[], spots: Spots = SPOTS): Found | undefined => {
    for (const point of pointsIn(boxes, spots)) {
      const hit = elementAt(point.x, point.y);
      if (belongsTo(hit, receiver)) return { point, receiver };
      if (hit && !encloses(hit, visible) && !encloses(visible, hit)) cover ??= hit;
    }
    return undefined;
  };
  const inner = (each: Element | undefined): Found | undefined => each && search(each, boxesOf(each));
  const boxes = control instanceof HTMLAreaElement ? [boxOfArea(control, visible)] : boxesOf(visible);
  const { controls, texts } = partsOf(visible);
  const others = controls.filter((each) => each !== control && boxesOf(each).length > 0);
  const sole = others.length === 1 ? others[0] : undefined;
  const words = others.length === 0 ? [] : texts.slice(0, MAX_TEXTS).flatMap(boxesOf);
  // In SVG, text that ignores the pointer labels the shape beneath it.
  const onShape = (): Found | undefined =>
    others
      .values()
      .map((each) => search(each, words))
      .find(Boolean);
  const amongOthers = (): Found | undefined =>
    search(control, words) ??
    (visible instanceof SVGElement ? onShape() : undefined) ??
    inner(labelOfItem(control, others)) ??
    (sole && !takesOwnClick(control) ? search(sole, boxes, [SPOTS[0]]) : undefined) ??
    search(control, boxes, EDGE_SPOTS) ??
    (purpose === 'point' ? anywhereOn(visible, boxes) : undefined) ??
    (roleOf(control) && sole && roleOf(sole) && texts.length > 0 ? undefined : inner(sole));
  const found = others.length === 0 ? search(control, boxes) : amongOthers();
  if (found) return found;
  if (others.some(inner)) {
    const refs = others.slice(0, MAX_NAMED).map(refOf).join(', ');
    return { refused: 'ambiguous_selector', why: `is filled by other controls (${refs}). Use the ref of one` };
  }
  if (cover) return coveredBy(cover, visible);
  const isBlocked = getComputedStyle(document.body).pointerEvents === 'none' || visible.closest('[inert]');
  const popup = isBlocked && openPopups().findLast((each) => !encloses(each, visible));
  if (popup) return coveredBy(popup, visible);
  return getComputedStyle(visible).pointerEvents === 'none' ? DISABLED : NOT_VISIBLE;
}

/** The elements that still accept the pointer on a page that has disabled it everywhere else. */
function openPopups(): Element[] {
  const takesPointer = (each: Element): boolean => getComputedStyle(each).pointerEvents !== 'none' && isSeen(each);
  const stated = queryDeep(`${DIALOG}, [role=menu], [role=listbox], :popover-open`).filter(takesPointer);
  return stated.length > 0 ? stated : queryDeep('body > *, [style*=pointer-events]').filter(takesPointer);
}

/** The nearest small visible ancestor, such as a row, which may reveal a hidden element when hovered. */
export function hoverHostOf(element: Element): Element | undefined {
  const host = selfAndAncestors(element)
    .take(MAX_HOVER_LEVELS)
    .find((each) => isSeen(each) && each.getBoundingClientRect().height > 1 && each.getBoundingClientRect().width > 1);
  const isSmall = host && host !== document.body && host.getBoundingClientRect().height < innerHeight / 2;
  return isSmall ? host : undefined;
}

/** For a hover or a drop, any control inside the target will do. */
function anywhereOn(visible: Element, boxes: DOMRect[]): Found | undefined {
  for (const point of pointsIn(boxes, SPOTS)) {
    const hit = elementAt(point.x, point.y);
    if (hit && encloses(visible, hit)) return { point, receiver: hit };
  }
  return undefined;
}

/** A menu or tree item whose text is a link or label is pressed there, not on its child items. */
function labelOfItem(item: Element, controls: Element[]): Element | undefined {
  if (!item.matches(ITEM)) return undefined;
  return controls.find((each) => !each.matches(`${ITEM}, [role=group], [role=menu]`) && each.textContent.trim() !== '');
}

function* pointsIn(boxes: DOMRect[], spots: Spots): Generator<Point> {
  for (const box of boxes) {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const [across, down] of spots)
      yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
  }
}

/** An element with no box of its own uses the boxes of its content. */
function boxesOf(node: Element | Text): DOMRect[] {
  const own = node instanceof Text ? [] : [...node.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  if (own.length > 0) return own;
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

function boxOfArea({ coords, shape }: HTMLAreaElement, image: Element): DOMRect {
  const whole = image.getBoundingClientRect();
  const numbers = coords.split(/[\s,]+/).map(Number);
  if (numbers.length < 3) return whole;
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = shape.startsWith('circ') ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const along = (axis: number): number[] => corners.filter((_, index) => index % 2 === axis);
  const [left, top] = [Math.min(...along(0)), Math.min(...along(1))];
  return new DOMRect(whole.x + left, whole.y + top, Math.max(...along(0)) - left, Math.max(...along(1)) - top);
}

export function coveredBy(hit: Element, target: Element): Refusal {
  const layers = [...selfAndAncestors(hit)].filter(
    (each) => !encloses(each, target) && /^(fixed|sticky|absolute)$/.test(getComputedStyle(each).position),
  );
  const modal = document.querySelector('dialog:modal');
  const cover = modal && !encloses(modal, target) ? modal : (layers.at(-1) ?? hit);
  const words =
    shorten(oneLine(cover.ariaLabel ?? (cover as HTMLElement).innerText ?? ''), 80) ||
    oneLine(cover.id || cover.getAttribute('class') || '');
  return {
    refused: 'covered',
    why: `is covered by ${cover.localName} “${words.replace(/[“”]/g, '"')}” (${refOf(cover)}). Close or answer that first`,
  };
}

function originOf(frame: HTMLElement): Point & { scale: number } {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

export function throughFrame(frame: HTMLElement, inner: Point, mustBeClear: boolean): Point | Refusal {
  const origin = originOf(frame);
  const x = origin.x + inner.x * origin.scale;
  const y = origin.y + inner.y * origin.scale;
  const hit = elementAt(x, y);
  if (!mustBeClear || hit === frame) return { x, y };
  return hit && !encloses(hit, frame) ? coveredBy(hit, frame) : NOT_VISIBLE;
}

export function boxOf(element: Element): Box | Refusal {
  visibleElementFor(element)?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  return placeOf(element);
}

export function placeOf(element: Element): Box | Refusal {
  const box = visibleElementFor(element)?.getBoundingClientRect();
  return box && box.width >= 1 && box.height >= 1
    ? { x: box.x, y: box.y, width: box.width, height: box.height }
    : NOT_VISIBLE;
}
