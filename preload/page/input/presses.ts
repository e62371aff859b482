/** Lets pointer presses reach only their intended element, and records what it received. */
import type { PressReceipt } from '#app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { elementAt, focusedElement, isFrame, selfAndAncestors } from '../dom/elements.ts';
import { isBlocking, receiverOf, withhold } from './input-blocker.ts';
import { belongsTo, controlAround, mayBeRerender } from './hit-target.ts';

/** These act on button down, and may be gone or covered by button up. */
const ACTS_ON_PRESS =
  'canvas, textarea, select, [contenteditable], [role=combobox], [role=slider], [role=option], [aria-haspopup]:not([aria-haspopup=false]), input:is(:read-write, [readonly], [type=range])';

interface Expected extends PressReceipt {
  element: Element;
  ancestors: Set<Element>;
  states: string;
  focused: Element | null;
  /** Where the button was released on the element, and the element's markup at that moment. */
  release?: { x: number; y: number; markup: string };
}

let expected: Expected | undefined;
/** `sent` lasts until the click. Later events, such as a label's click on its field, come from the page. */
let press: 'none' | 'sent' | 'captured' | 'withheld' = 'none';
let dropped = false;

export function expectPress(element: Element | undefined): void {
  press = 'none';
  dropped = false;
  expected = element && {
    element,
    ancestors: new Set(selfAndAncestors(element)),
    states: statesAround([...selfAndAncestors(element)]),
    focused: focusedElement(),
    hovered: false,
    presses: 0,
    clicks: 0,
    actedOnPress: false,
  };
}

function statesAround(elements: Element[]): string {
  return elements
    .slice(0, 3)
    .map((each) => [each.ariaExpanded, each.ariaSelected, each.ariaChecked, each.ariaPressed].join())
    .join();
}

export function pressReceipt(): PressReceipt {
  if (!expected) return { hovered: false, presses: 0, clicks: 0, actedOnPress: false };
  const { element, ancestors, states, hovered, presses, clicks } = expected;
  // In a frame without Perch's script, taking the focus is the only evidence of a press.
  if (isFrame(element)) {
    const focused = focusedElement() === element;
    return { hovered: true, presses: Number(focused), clicks: 0, actedOnPress: focused };
  }
  const nearest = [...ancestors].slice(0, 3);
  const actedOnPress =
    nearest.some((each) => each.matches(ACTS_ON_PRESS)) ||
    states !== statesAround(nearest) ||
    vanishedOnRelease(expected);
  // The browser moves the focus even if the press's events are blocked.
  const movedFocus = focusedElement() !== expected.focused && focusedElement() !== document.body;
  return { hovered, presses, clicks, actedOnPress, movedFocus };
}

/**
 * Menus and tabs may act on button up and vanish before the click. One that was merely re-rendered missed the click.
 */
function vanishedOnRelease({ element, release }: Expected): boolean {
  if (!release) return false;
  const there = selfAndAncestors(elementAt(release.x, release.y));
  return !there.some((each) => each === element || (mayBeRerender(each, element) && each.outerHTML === release.markup));
}

/** Blocks the remaining events of a press in progress, so that it produces no click. */
export function withholdPress(): void {
  press = 'withheld';
}

export function wasDropped(): boolean {
  return dropped;
}

/** Whether the event would reach no control other than the target's ancestors. */
function isBystander(receiver: Element | null, { ancestors }: Expected): boolean {
  const control = controlAround(receiver);
  return !control || ancestors.has(control);
}

function isIntended(receiver: Element | null, wanted: Expected): boolean {
  const { element, ancestors, clicks } = wanted;
  if (belongsTo(receiver, element)) return true;
  if (clicks === 0 || !receiver) return false;
  // The first click of a double click may re-render the target, or cover it with a selection marker.
  if (element.isConnected) return isBystander(receiver, wanted) && !ancestors.has(receiver);
  return selfAndAncestors(receiver).some(
    (each) => mayBeRerender(each, element) && each.textContent === element.textContent,
  );
}

function onTrusted(types: string[], listener: (event: MouseEvent) => void): void {
  for (const type of types) listen(type, (event) => event.isTrusted && listener(event as MouseEvent));
}

export function watchPresses(): void {
  onTrusted(['pointermove'], (event) => {
    if (expected && !expected.hovered) expected.hovered = belongsTo(receiverOf(event), expected.element);
  });
  onTrusted(['pointerdown'], (event) => {
    if (!expected) press = isBlocking() ? 'withheld' : 'none';
    else if (press !== 'withheld') press = isIntended(receiverOf(event), expected) ? 'sent' : 'withheld';
    if (press === 'withheld') withhold(event);
    else if (expected) expected.presses++;
  });
  onTrusted(['gotpointercapture'], () => {
    if (press === 'sent') press = 'captured';
  });
  onTrusted(['mousedown', 'pointerup', 'mouseup', 'contextmenu', 'dblclick'], (event) => {
    const receiver = receiverOf(event);
    const strays = press === 'sent' && expected && !isIntended(receiver, expected) && !isBystander(receiver, expected);
    if (press === 'withheld' || strays) withhold(event);
    else if (event.type === 'pointerup' && expected && belongsTo(receiver, expected.element))
      expected.release = { x: event.clientX, y: event.clientY, markup: expected.element.outerHTML };
  });
  onTrusted(['click', 'auxclick'], (event) => {
    if (press === 'withheld') return withhold(event);
    if (press === 'none' || !expected) return;
    const receiver = receiverOf(event);
    if (press === 'captured' || isIntended(receiver, expected)) expected.clicks++;
    // The browser sends the click to the common ancestor of the down and up targets, such as a button's row.
    else if (controlAround(receiver)) withhold(event);
    press = 'none';
  });
  onTrusted(['drop'], () => (dropped = true));
}
