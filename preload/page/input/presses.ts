/** Lets the pointer's presses reach the element that they are meant for, and tells what it got. */
import type { PressReceipt } from '#app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { elementAt, focusedElement, isFrame, selfAndAncestors } from '../dom/elements.ts';
import { isShut, receiverOf, withhold } from './gate.ts';
import { belongsTo, controlAround, isTwin } from './ownership.ts';

/** These do their work as the button goes down, and may be gone or covered when it comes up. */
const ACTS_ON_PRESS =
  'canvas, textarea, select, [contenteditable], [role=combobox], [role=slider], [role=option], [aria-haspopup]:not([aria-haspopup=false]), input:is(:read-write, [readonly], [type=range])';

interface Expected extends PressReceipt {
  element: Element;
  ancestors: Set<Element>;
  states: string;
  focused: Element | null;
  /** Where the button came up on the element, and how that looked. */
  release?: { x: number; y: number; markup: string };
}

let expected: Expected | undefined;
/** `sent` lasts until the click; what comes after that, such as a label's click on its field, is the page's doing. */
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
  // A frame that runs no script of Perch's shows that it was pressed only by taking the focus.
  if (isFrame(element)) {
    const focused = focusedElement() === element;
    return { hovered: true, presses: Number(focused), clicks: 0, actedOnPress: focused };
  }
  const nearest = [...ancestors].slice(0, 3);
  const actedOnPress =
    nearest.some((each) => each.matches(ACTS_ON_PRESS)) || states !== statesAround(nearest) || wentOnRelease(expected);
  // The browser moves the focus even for a press whose events are withheld.
  const movedFocus = focusedElement() !== expected.focused && focusedElement() !== document.body;
  return { hovered, presses, clicks, actedOnPress, movedFocus };
}

/** Menus and tabs act as the button comes up, and are gone before the click. One that is only drawn anew has lost it. */
function wentOnRelease({ element, release }: Expected): boolean {
  if (!release) return false;
  const there = selfAndAncestors(elementAt(release.x, release.y));
  return !there.some((each) => each === element || (isTwin(each, element) && each.outerHTML === release.markup));
}

/** Keeps the rest of a press that has begun from the page, so that it makes no click. */
export function withholdPress(): void {
  press = 'withheld';
}

export function wasDropped(): boolean {
  return dropped;
}

/** Whether no control but those around the target would hear of it. */
function isBystander(receiver: Element | null, { ancestors }: Expected): boolean {
  const control = controlAround(receiver);
  return !control || ancestors.has(control);
}

function isMeant(receiver: Element | null, wanted: Expected): boolean {
  const { element, ancestors, clicks } = wanted;
  if (belongsTo(receiver, element)) return true;
  if (clicks === 0 || !receiver) return false;
  // The first click of two may draw the target anew, or lay a mark of selection over it.
  if (element.isConnected) return isBystander(receiver, wanted) && !ancestors.has(receiver);
  return selfAndAncestors(receiver).some((each) => isTwin(each, element) && each.textContent === element.textContent);
}

function onTrusted(types: string[], listener: (event: MouseEvent) => void): void {
  for (const type of types) listen(type, (event) => event.isTrusted && listener(event as MouseEvent));
}

export function watchPresses(): void {
  onTrusted(['pointermove'], (event) => {
    if (expected && !expected.hovered) expected.hovered = belongsTo(receiverOf(event), expected.element);
  });
  onTrusted(['pointerdown'], (event) => {
    if (!expected) press = isShut() ? 'withheld' : 'none';
    else if (press !== 'withheld') press = isMeant(receiverOf(event), expected) ? 'sent' : 'withheld';
    if (press === 'withheld') withhold(event);
    else if (expected) expected.presses++;
  });
  onTrusted(['gotpointercapture'], () => {
    if (press === 'sent') press = 'captured';
  });
  onTrusted(['mousedown', 'pointerup', 'mouseup', 'contextmenu', 'dblclick'], (event) => {
    const receiver = receiverOf(event);
    const strays = press === 'sent' && expected && !isMeant(receiver, expected) && !isBystander(receiver, expected);
    if (press === 'withheld' || strays) withhold(event);
    else if (event.type === 'pointerup' && expected && belongsTo(receiver, expected.element))
      expected.release = { x: event.clientX, y: event.clientY, markup: expected.element.outerHTML };
  });
  onTrusted(['click', 'auxclick'], (event) => {
    if (press === 'withheld') return withhold(event);
    if (press === 'none' || !expected) return;
    const receiver = receiverOf(event);
    if (press === 'captured' || isMeant(receiver, expected)) expected.clicks++;
    // The browser gives the click to what holds both ends of the press, such as a button's row.
    else if (controlAround(receiver)) withhold(event);
    press = 'none';
  });
  onTrusted(['drop'], () => (dropped = true));
}
