import { Notification } from 'electron';
import { clip } from '../../app/core/text.ts';
import type { Oversight } from '../../app/oversight/index.ts';
import { oneLine } from './tray-menu.ts';

/** A notification cannot show all that an answer would cover, so it has no buttons and leads to the panel. */
export function notifyOfChanges(oversight: Oversight, openPanel: () => void): void {
  const shown = new Map<string, Notification>();
  oversight.on('change', () => {
    const { waiting } = oversight.changes;
    for (const [id, notification] of shown) {
      if (waiting.some((question) => question.id === id)) continue;
      notification.close();
      shown.delete(id);
    }
    for (const { id, app = 'Your recipe', site, session } of waiting) {
      if (shown.has(id) || !Notification.isSupported()) continue;
      // Some desktops take markup in a notification.
      const body =
        `${clip(oneLine(app), 40)} wants to make a change${site && ` on ${site},`} in ${oneLine(session)}.`.replace(
          /[<>&]/g,
          ' ',
        );
      const notification = new Notification({ title: 'Allow this change?', body }).on('click', openPanel);
      shown.set(id, notification);
      notification.show();
    }
  });
}
