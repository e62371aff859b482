import type { Box, Point, Refusal } from '../../../app/contract/page.ts';
import { nextFrame } from '../loading/activity.ts';
import { listen } from '../dom/channel.ts';
import { isDisabled } from '../reading/controls.ts';
import { elementAt, encloses, focusedElement, isFrame, refOf, selfAndAncestors } from '../dom/elements.ts';
import { faceOf } from '../dom/visibility.ts';
import { oneLine, shorten } from '../dom/words.ts';

export const NOT_VISIBLE: Refusal = {
  refused: 'not_visible',
  why: 'is not visible. Open the menu or section that holds it, or hover over its parent',
};
export const DISABLED: Refusal = {
  refused: 'disabled',
  why: 'is disabled. Fill in whatever the page still needs, then try again',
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

let expected: { element: Element; outcome: 'landed' | 'missed' | 'unseen' } | undefined;

export async function aim(element: Element, mustBeEnabled: boolean): Promise<Point | Refusal> {
  const face = faceOf(element);
  if (!face) return NOT_VISIBLE;
  if (mustBeEnabled && isDisabled(element)) return DISABLED;
  const start = JSON.stringify(face.getBoundingClientRect());
  let spot = clearSpot(face, element);
  // A sticky header or footer may cover one alignment and not another.
  for (const block of ['center', 'end', 'start'] as const) {
    if (!('refused' in spot) && window === top) break;
    face.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    spot = clearSpot(face, element);
    if (!('refused' in spot)) break;
  }
  if ('refused' in spot) return spot;
  const before = JSON.stringify(face.getBoundingClientRect());
  await nextFrame();
  if (before !== start || window !== top) await nextFrame();
  if (before !== JSON.stringify(face.getBoundingClientRect()) || isGliding(face)) {
    return { refused: 'not_stable', why: 'keeps moving. Wait for the page to come to rest, or click by x and y' };
  }
  return clearSpot(face, element);
}

function isGliding(element: Element): boolean {
  return selfAndAncestors(element).some((each) =>
    each
      .getAnimations()
      .some(
        (animation) =>
          animation instanceof CSSTransition &&
          animation.playState === 'running' &&
          /^(transform|translate|left|top|right|bottom|margin)/.test(animation.transitionProperty),
      ),
  );
}

function clearSpot(face: Element, control: Element): Point | Refusal {
  let cover: Element | undefined;
  for (const box of control instanceof HTMLAreaElement ? [boxOfArea(control, face)] : boxesOf(face)) {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
      const hit = elementAt(point.x, point.y);
      // A link inside a label would take the click for itself.
      if (reaches(hit, control) && (face === control || !hit?.closest('a[href]'))) return point;
      if (hit && !encloses(hit, face)) cover ??= hit;
    }
  }
  if (cover) return coveredBy(cover);
  return getComputedStyle(face).pointerEvents === 'none' ? DISABLED : NOT_VISIBLE;
}

/** An element with no box of its own is wherever its content is. */
function boxesOf(element: Element): DOMRect[] {
  const own = [...element.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  if (own.length > 0) return own;
  const range = new Range();
  range.selectNodeContents(element);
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

function reaches(hit: Element | null, control: Element): boolean {
  return (
    encloses(control, hit) ||
    hit?.closest('label')?.control === control ||
    (control as HTMLLabelElement).control === hit
  );
}

export function coveredBy(hit: Element): Refusal {
  const layers = [...selfAndAncestors(hit)].filter((each) =>
    /^(fixed|sticky|absolute)$/.test(getComputedStyle(each).position),
  );
  const cover = document.querySelector('dialog:modal') ?? layers.at(-1) ?? hit;
  const words =
    shorten(oneLine(cover.ariaLabel ?? (cover as HTMLElement).innerText ?? ''), 80) ||
    oneLine(cover.id || cover.getAttribute('class') || '');
  return {
    refused: 'covered',
    why: `is covered by ${cover.localName} “${words.replace(/[“”]/g, '"')}” (${refOf(cover)}). Close or answer that first`,
  };
}

export function throughFrame(frame: HTMLElement, inner: Point, mustBeClear: boolean): Point | Refusal {
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  const x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale;
  const y = box.top + (frame.clientTop + parseFloat(style.paddingTop) + inner.y) * scale;
  const hit = elementAt(x, y);
  if (!mustBeClear || hit === frame) return { x, y };
  return hit && !encloses(hit, frame) ? coveredBy(hit) : NOT_VISIBLE;
}

export function boxOf(element: Element): Box | Refusal {
  const face = faceOf(element);
  face?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = face?.getBoundingClientRect();
  return box && box.width >= 1 && box.height >= 1
    ? { x: box.x, y: box.y, width: box.width, height: box.height }
    : NOT_VISIBLE;
}

export function expectPress(element: Element | undefined): void {
  expected = element && { element, outcome: 'unseen' };
}

export function pressOutcome(): 'landed' | 'missed' | 'unseen' {
  const { element, outcome = 'unseen' } = expected ?? {};
  expected = undefined;
  // A press in a frame raises no event in the document around it, but moves the focus there.
  const focused = focusedElement();
  return outcome === 'unseen' && element && focused && isFrame(focused) && encloses(element, focused)
    ? 'landed'
    : outcome;
}

/** The page can change between aiming and pressing. A press on the wrong thing is kept from the page. */
export function watchPresses(): void {
  for (const type of [
    'pointerdown',
    'mousedown',
    'pointerup',
    'mouseup',
    'click',
    'auxclick',
    'dblclick',
    'contextmenu',
  ]) {
    listen(type, (event) => {
      if (!expected || !event.isTrusted) return;
      const { clientX, clientY } = event as MouseEvent;
      if (expected.outcome === 'unseen')
        expected.outcome = reaches(elementAt(clientX, clientY), expected.element) ? 'landed' : 'missed';
      if (expected.outcome === 'landed') return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
}
