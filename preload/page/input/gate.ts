/** During an action, a frame takes only the input that is meant for it, since a page can change as input is on its way. */
import { elementAt, encloses, shadowOf } from '../dom/elements.ts';

let shut = false;

export function setShut(now: boolean): void {
  shut = now;
}

/** Whether input that nothing here expects is kept from the page. */
export function isShut(): boolean {
  return shut;
}

export function withhold(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** An event's path stops at a closed shadow root, so the point shows the rest. */
export function receiverOf(event: MouseEvent): Element | null {
  const first = event.composedPath().find((each) => each instanceof Element) ?? null;
  if (!first || first.shadowRoot || !shadowOf(first)) return first;
  const hit = elementAt(event.clientX, event.clientY);
  return encloses(first, hit) ? hit : first;
}
