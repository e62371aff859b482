import { powerSaveBlocker } from 'electron';
import type { Calls } from '#app/calls/calls.ts';

/**
 * App Nap slows an app with no window, unless it holds a power assertion. That also keeps the computer awake, so it is
 * held only during calls.
 */
export function stayAwakeDuring(calls: Calls): void {
  let assertion: number | undefined;
  calls.on('change', () => {
    if (calls.callsInFlight > 0) assertion ??= powerSaveBlocker.start('prevent-app-suspension');
    else if (assertion !== undefined) {
      powerSaveBlocker.stop(assertion);
      assertion = undefined;
    }
  });
}
