/** Where the present action's input went. */
import { listen } from './channel.ts';

export const lastInput = {
  /** The last event's target, and its ancestors. */
  path: [] as EventTarget[],
  /** All that a press or a key has gone to or through. */
  reached: new Set<EventTarget>(),
  /** How many presses, keys and edits the document has had in all. */
  serial: 0,
};

export function forgetInput(): void {
  lastInput.path = [];
  lastInput.reached.clear();
}

export function watchInput(): void {
  listen('pointerover', (event) => {
    // What comes under the pointer after a press is not the target.
    if (lastInput.reached.size === 0) lastInput.path = event.composedPath();
  });
  for (const type of ['pointerdown', 'keydown', 'input'])
    listen(type, (event) => {
      // The person may be the one who types, for hours and with no action to end it.
      if (lastInput.reached.size > 1000) forgetInput();
      lastInput.serial++;
      lastInput.path = event.composedPath();
      for (const each of lastInput.path) lastInput.reached.add(each);
    });
}
