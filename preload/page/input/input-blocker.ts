/** During an action, a frame blocks unexpected input, because the page can change while the input is on its way. */
import { elementAt, encloses, shadowOf } from '../dom/elements.ts';

let blocking = false;

export function setBlocking(now: boolean): void {
  blocking = now;
}

/** Whether unexpected input is being blocked. */
export function isBlocking(): boolean {
  return blocking;
}

export function withhold(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The event's real target. Its path stops at a closed shadow root, so hit testing finds the rest. */
export function receiverOf(event: MouseEvent): Element | null {
  const first = event.composedPath().find((each) => each instanceof Element) ?? null;
  if (!first || first.shadowRoot || !shadowOf(first)) return first;
  const hit = elementAt(event.clientX, event.clientY);
  return encloses(first, hit) ? hit : first;
}
