/** Where the pointer must be to be on an element, and on nothing else. */
import type { Aim, Purpose, Spot } from '#app/contract/page-acting.ts';
import type { Box, Point, Refusal } from '#app/contract/page.ts';
import { elementAt, encloses, idOf, isFrame, queryDeep, refOf, selfAndAncestors } from '../dom/elements.ts';
import { DIALOG } from '../tree/dialogs.ts';
import { visibleElementFor, isSeen } from '../tree/seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { nextFrame } from '../loading/activity.ts';
import { isDisabled } from '../tree/states.ts';
import { roleOf, takesOwnClick } from '../tree/roles.ts';
import { isUnderWay, restingPlaceOf } from './motion.ts';
import { belongsTo, partsOf } from './ownership.ts';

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

/** The middle first, then towards the edges, in case part of the element is covered. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.08, 0.15],
  [0.92, 0.85],
] as const;

const RIM = [0.5, 0.02, 0.98, 0.25, 0.75].flatMap((across) => [0.5, 0.03, 0.97].map((down) => [across, down] as const));
const ITEM = '[role=treeitem], [role^=menuitem], [role=tab], [role=option]';
const MAX_TEXTS = 8;
const MAX_NAMED = 5;
const MAX_HOVER_LEVELS = 6;

type Spots = readonly (readonly [number, number])[];

interface Found {
  point: Point;
  /** The element aimed at, or the control in it that is all there is to press. */
  receiver: Element;
}

/** With `steady`, or after scrolling, it also watches for a frame that the element stands still. */
export async function aim(element: Element, purpose: Purpose, steady: boolean): Promise<Aim | Refusal> {
  const face = visibleElementFor(element);
  if (!face) return NOT_VISIBLE;
  if (purpose === 'press' && isDisabled(element)) return DISABLED;
  const place = (): string => restingPlaceOf(face);
  const start = place();
  let found = findPoint(face, element, purpose);
  const scrollBack = 'refused' in found && found.refused !== 'not_visible' ? scrollsAround(face) : undefined;
  // A sticky header or footer may cover one alignment and not another.
  for (const block of ['center', 'end', 'start'] as const) {
    if (!('refused' in found) && window === top) break;
    face.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    found = findPoint(face, element, purpose);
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
    found = findPoint(face, element, purpose);
  }
  if (before !== place()) return MOVING;
  if ('refused' in found) return found;
  const { point, receiver } = found;
  if (isUnderWay(face, point)) return MOVING;
  if (purpose === 'press' && isDisabled(receiver)) return DISABLED;
  const beside = [-2, 2].map((by) => ({ x: point.x + by, y: point.y }));
  const near = beside.find(({ x, y }) => belongsTo(elementAt(x, y), receiver)) ?? point;
  return { ...spotOn(receiver, point), point, near, place: before };
}

/** Gives a function that puts them back as they are now. */
function scrollsAround(element: Element): () => void {
  const scrolls = [...selfAndAncestors(element)].map((each) => ({ each, left: each.scrollLeft, top: each.scrollTop }));
  return () => scrolls.forEach(({ each, left, top }) => each.scrollTo({ left, top, behavior: 'instant' }));
}

/** Where the point is on a frame, the press is for that frame's document. */
export function spotOn(receiver: Element, point: Point): Spot {
  const hit = elementAt(point.x, point.y);
  if (!hit || !isFrame(hit)) return { id: idOf(receiver) };
  const { x, y, scale } = originOf(hit as HTMLElement);
  return { id: idOf(hit), inFrame: { x: (point.x - x) / scale, y: (point.y - y) / scale } };
}

function findPoint(face: Element, control: Element, purpose: Purpose): Found | Refusal {
  let cover: Element | undefined;
  const search = (receiver: Element, boxes: DOMRect[], spots: Spots = SPOTS): Found | undefined => {
    for (const point of pointsIn(boxes, spots)) {
      const hit = elementAt(point.x, point.y);
      if (belongsTo(hit, receiver)) return { point, receiver };
      if (hit && !encloses(hit, face) && !encloses(face, hit)) cover ??= hit;
    }
    return undefined;
  };
  const inner = (each: Element | undefined): Found | undefined => each && search(each, boxesOf(each));
  const boxes = control instanceof HTMLAreaElement ? [boxOfArea(control, face)] : boxesOf(face);
  const { controls, texts } = partsOf(face);
  const others = controls.filter((each) => each !== control && boxesOf(each).length > 0);
  const sole = others.length === 1 ? others[0] : undefined;
  const words = others.length === 0 ? [] : texts.slice(0, MAX_TEXTS).flatMap(boxesOf);
  const found =
    others.length === 0
      ? search(control, boxes)
      : (search(control, words) ??
        // Words that let the pointer through are the label of the shape under them.
        (face instanceof SVGElement
          ? others
              .values()
              .map((each) => search(each, words))
              .find(Boolean)
          : undefined) ??
        inner(labelOfItem(control, others)) ??
        (sole && !takesOwnClick(control) ? search(sole, boxes, [SPOTS[0]]) : undefined) ??
        search(control, boxes, RIM) ??
        (purpose === 'point' ? anywhereOn(face, boxes) : undefined) ??
        (roleOf(control) && sole && roleOf(sole) && texts.length > 0 ? undefined : inner(sole)));
  if (found) return found;
  if (others.some(inner)) {
    const refs = others.slice(0, MAX_NAMED).map(refOf).join(', ');
    return { refused: 'ambiguous_selector', why: `is filled by other controls (${refs}). Use the ref of one` };
  }
  if (cover) return coveredBy(cover, face);
  const isShutOut = getComputedStyle(document.body).pointerEvents === 'none' || face.closest('[inert]');
  const popup = isShutOut && openPopups().findLast((each) => !encloses(each, face));
  if (popup) return coveredBy(popup, face);
  return getComputedStyle(face).pointerEvents === 'none' ? DISABLED : NOT_VISIBLE;
}

/** What still takes the pointer on a page that has shut it out everywhere else. */
function openPopups(): Element[] {
  const takesPointer = (each: Element): boolean => getComputedStyle(each).pointerEvents !== 'none' && isSeen(each);
  const stated = queryDeep(`${DIALOG}, [role=menu], [role=listbox], :popover-open`).filter(takesPointer);
  return stated.length > 0 ? stated : queryDeep('body > *, [style*=pointer-events]').filter(takesPointer);
}

/** What has to be under the pointer for a hidden element to show, if that is how it is hidden: its row, or the like. */
export function hoverHostOf(element: Element): Element | undefined {
  const host = selfAndAncestors(element)
    .take(MAX_HOVER_LEVELS)
    .find((each) => isSeen(each) && each.getBoundingClientRect().height > 1 && each.getBoundingClientRect().width > 1);
  const isSmall = host && host !== document.body && host.getBoundingClientRect().height < innerHeight / 2;
  return isSmall ? host : undefined;
}

/** A hover or a drop on something that controls fill is as good on any of them. */
function anywhereOn(face: Element, boxes: DOMRect[]): Found | undefined {
  for (const point of pointsIn(boxes, SPOTS)) {
    const hit = elementAt(point.x, point.y);
    if (hit && encloses(face, hit)) return { point, receiver: hit };
  }
  return undefined;
}

/** An item whose words are a link or a label is pressed there, and not on the items below it. */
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

/** An element with no box of its own is wherever its content is. */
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
