/** Tracks which elements received the current action's input. */
import { listen } from './channel.ts';

export const lastInput = {
  /** The last event's target, and its ancestors. */
  path: [] as EventTarget[],
  /** Every element on the event path of a press, key or edit. */
  reached: new Set<EventTarget>(),
  /** Counts all presses, keys and edits in this document. */
  serial: 0,
};

export function forgetInput(): void {
  lastInput.path = [];
  lastInput.reached.clear();
}

export function watchInput(): void {
  listen('pointerover', (event) => {
    // An element that moves under the pointer after a press is not the target.
    if (lastInput.reached.size === 0) lastInput.path = event.composedPath();
  });
  for (const type of ['pointerdown', 'keydown', 'input'])
    listen(type, (event) => {
      // Bounds the set when the user types for hours with no action to reset it.
      if (lastInput.reached.size > 1000) forgetInput();
      lastInput.serial++;
      lastInput.path = event.composedPath();
      for (const each of lastInput.path) lastInput.reached.add(each);
    });
}
