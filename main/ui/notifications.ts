import { Notification } from 'electron';
import type { Alert } from '#app/contract/lists.ts';
import { clip } from '#app/base/text.ts';
import { oneLine } from './tray-menu.ts';
import type { UiParts } from './parts.ts';

interface NotificationActions {
  openPanel(this: void): void;
  openAlert(this: void, alert: Alert): void;
  /** Shows the panel without taking the keyboard focus. */
  showPanel(this: void): void;
  isPanelInFront(this: void): boolean;
}

/** Some desktops interpret markup in a notification. */
function withoutMarkup(text: string): string {
  return clip(oneLine(text), 200).replace(/[<>&]/g, ' ');
}

/**
 * Shows a system notification for each change that awaits approval, and each scheduled run that needs attention.
 * It has no buttons, because it cannot show everything that the person would be approving.
 */
export function startNotifications({ oversight, chores: { alerts } }: UiParts, actions: NotificationActions): void {
  const shown = new Map<string, Notification | undefined>();

  /** Falls back to the panel, since macOS shows no notification for an app that is unsigned or lacks permission. */
  function notify(id: string, title: string, body: string, onClick: () => void): void {
    if (!Notification.isSupported()) {
      shown.set(id, undefined);
      return actions.showPanel();
    }
    const notification = new Notification({ title: withoutMarkup(title), body: withoutMarkup(body) });
    shown.set(id, notification);
    notification.on('click', onClick).on('failed', actions.showPanel).show();
  }

  function closeResolved(): void {
    for (const [id, notification] of shown) {
      if ([...oversight.changes.waiting, ...alerts.all].some((each) => each.id === id)) continue;
      notification?.close();
      shown.delete(id);
    }
  }

  oversight.on('change', () => {
    closeResolved();
    for (const { id, app = 'Your recipe', site, session } of oversight.changes.waiting) {
      const body = `${clip(app, 40)} wants to make a change${site && ` on ${site},`} in ${session}.`;
      if (!shown.has(id)) notify(id, 'Allow this change?', body, actions.openPanel);
    }
  });
  alerts.on('change', closeResolved);
  alerts.on('raised', (alert) => {
    if (!actions.isPanelInFront()) notify(alert.id, alert.text, alert.detail ?? '', () => actions.openAlert(alert));
  });
}
