/** Tells the person of a question or a failed chore while they are in another app. */
import { Notification } from 'electron';
import type { Alert } from '#app/contract/lists.ts';
import { clip } from '#app/base/text.ts';
import { oneLine } from './tray-menu.ts';
import type { UiParts } from './parts.ts';

interface Ways {
  openPanel(this: void): void;
  seeTo(this: void, alert: Alert): void;
  /** Shows the panel without taking the keyboard. */
  showPanel(this: void): void;
  isPanelInFront(this: void): boolean;
}

/** Some desktops take markup in a notification. */
function plain(text: string): string {
  return clip(oneLine(text), 200).replace(/[<>&]/g, ' ');
}

/** A notification cannot show all that an answer would cover, so it has no buttons and leads to the panel. */
export function notifyPerson({ oversight, chores: { alerts } }: UiParts, ways: Ways): void {
  const shown = new Map<string, Notification | undefined>();

  /** macOS shows none for an app that is not signed, or that may not notify. The panel then shows it instead. */
  function notify(id: string, title: string, body: string, onClick: () => void): void {
    if (!Notification.isSupported()) {
      shown.set(id, undefined);
      return ways.showPanel();
    }
    const notification = new Notification({ title: plain(title), body: plain(body) });
    shown.set(id, notification);
    notification.on('click', onClick).on('failed', ways.showPanel).show();
  }

  function closeSettled(): void {
    for (const [id, notification] of shown) {
      if ([...oversight.changes.waiting, ...alerts.all].some((each) => each.id === id)) continue;
      notification?.close();
      shown.delete(id);
    }
  }

  oversight.on('change', () => {
    closeSettled();
    for (const { id, app = 'Your recipe', site, session } of oversight.changes.waiting) {
      const body = `${clip(app, 40)} wants to make a change${site && ` on ${site},`} in ${session}.`;
      if (!shown.has(id)) notify(id, 'Allow this change?', body, ways.openPanel);
    }
  });
  alerts.on('change', closeSettled);
  alerts.on('raised', (alert) => {
    if (!ways.isPanelInFront()) notify(alert.id, alert.text, alert.detail ?? '', () => ways.seeTo(alert));
  });
}
