import { dialog, Menu } from 'electron';
import type { Route } from '#app/contract/panel.ts';
import { messageOf } from '#app/base/failure.ts';
import { coalesce } from './coalesce.ts';
import { notifyPerson } from './notifications.ts';
import { openAtLogin } from './open-at-login.ts';
import { Panel } from './panel.ts';
import { runPanelCommand } from './panel-commands.ts';
import type { UiParts } from './parts.ts';
import { PerchTray } from './tray.ts';
import { seeTo, type TrayActions } from './tray-menu.ts';

const REDRAW_DELAY_MS = 120;
/** The icon stays at work across the gaps between an app's calls, so that it does not flicker. */
const STILL_WORKING_MS = 2000;

export interface Ui {
  openPanel(this: void): void;
  close(this: void): void;
}

/** macOS sends ⌘C, ⌘V and ⌘W to a window only through these roles. Elsewhere a menu would be a bar in each window. */
function setApplicationMenu(): void {
  const roles = ['appMenu', 'fileMenu', 'editMenu', 'windowMenu'] as const;
  Menu.setApplicationMenu(
    process.platform === 'darwin' ? Menu.buildFromTemplate(roles.map((role) => ({ role }))) : null,
  );
}

function tell(problem: string): void {
  void dialog.showMessageBox({ type: 'warning', message: 'Perch could not finish that', detail: problem });
}

/** Puts Perch in the menu bar. Call it once the app is ready. */
export function startUi(parts: UiParts): Ui {
  const { oversight, sessions, calls, connector, chores } = parts;
  setApplicationMenu();

  const panel = new Panel(parts);
  const open = (route?: Route): void => void panel.open(route).catch((error) => tell(messageOf(error)));
  const actions: TrayActions = {
    open,
    run(command, input) {
      const { signal } = new AbortController();
      void runPanelCommand(parts, { command, input }, signal).then(
        (reply) => reply.ok || reply.error === 'cancelled_by_person' || tell(reply.message),
      );
    },
  };
  const tray = new PerchTray(actions, () => redraw());

  let stillWorking: NodeJS.Timeout | undefined;
  const redraw = coalesce(REDRAW_DELAY_MS, () =>
    tray.draw({
      paused: oversight.paused,
      working: calls.callsInFlight > 0 || stillWorking !== undefined,
      connectedApps: new Set(calls.localCallers().map(({ name }) => name)).size,
      approvals: oversight.approvals,
      changes: oversight.changes.waiting,
      consents: connector.view().consents,
      handOvers: sessions.handOvers(),
      alerts: chores.alerts.all,
      sessions: sessions.list(),
      openAtLogin: openAtLogin.value,
    }),
  );
  const changed = (): void => {
    redraw();
    panel.refresh();
  };

  const ofChores = [chores.alerts, chores.scheduler, chores.recipes.runner];
  for (const source of [oversight, sessions, calls, connector, parts.notices, openAtLogin, ...ofChores])
    source.on('change', changed);
  parts.settings.follow(changed);
  notifyPerson(parts, {
    openPanel: () => open(),
    seeTo: (alert) => seeTo(alert, actions),
    showPanel: () => void panel.showInactive().catch((error) => tell(messageOf(error))),
    isPanelInFront: () => panel.isInFront,
  });
  oversight.log.on('row', () => {
    clearTimeout(stillWorking);
    stillWorking = setTimeout(() => {
      stillWorking = undefined;
      redraw();
    }, STILL_WORKING_MS).unref();
    changed();
  });
  // A cloud app can ask only while pairing is open, so the person is waiting for this, with a code in their browser.
  let knownConsents: string[] = [];
  connector.on('change', () => {
    const { consents } = connector.view();
    if (consents.some(({ id }) => !knownConsents.includes(id))) open({ view: 'apps' });
    knownConsents = consents.map(({ id }) => id);
  });
  redraw();

  return {
    openPanel: () => open(),
    close() {
      panel.close();
      tray.destroy();
    },
  };
}
