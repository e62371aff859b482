/** What the present action has touched, kept for choosing which of its changes to tell. */
import { listen } from '../dom/channel.ts';

/** Roles, and the plain words that pages name such messages by. */
export const ALERT = `[role=alert], [role=status], [aria-live=assertive], [aria-live=polite], output, ${[
  'alert',
  'error',
  'invalid',
  'warning',
  'danger',
  'toast',
  'snackbar',
  'flash',
]
  .map((word) => `[class*=${word} i]`)
  .join()}`;
export const LONGEST_ALERT_CHARS = 600;
const MOST = { records: 30, alerts: 50, ancestors: 8 };

export const touched = {
  /** The last input's target, and its ancestors. */
  path: [] as Element[],
  /** The words of the alerts that have come since, which may have gone by the end. */
  alerts: new Set<string>(),
};

let pressed = false;

export function forgetTouched(): void {
  pressed = false;
  touched.path = [];
  touched.alerts.clear();
}

export function watchTouches(): void {
  for (const type of ['pointerover', 'pointerdown', 'keydown', 'input'])
    listen(type, (event) => {
      // What comes under the pointer after a press is not the target.
      if (type === 'pointerover' && pressed) return;
      pressed = type !== 'pointerover';
      touched.path = event
        .composedPath()
        .filter((each) => each instanceof Element)
        .slice(0, MOST.ancestors);
    });
}

export function noteChanged(records: MutationRecord[]): void {
  for (const { target, addedNodes } of records.slice(0, MOST.records)) {
    if (touched.alerts.size >= MOST.alerts) return;
    const node = addedNodes[0] ?? target;
    const element = node instanceof Element ? node : node.parentElement;
    const alert = element?.closest(ALERT) ?? (node === target ? null : element?.firstElementChild?.closest(ALERT));
    if (!alert || alert.childElementCount > MOST.records) continue;
    if (alert.textContent.length < LONGEST_ALERT_CHARS)
      for (const part of [alert, ...alert.children]) touched.alerts.add(part.textContent.replace(/\s+/g, ' '));
  }
}
