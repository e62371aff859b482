import { dialog, Menu } from 'electron';
import type { Route } from '#app/contract/panel.ts';
import { messageOf } from '#app/base/failure.ts';
import { coalesce } from './coalesce.ts';
import { startNotifications } from './notifications.ts';
import { openAtLogin } from './open-at-login.ts';
import { Panel } from './panel.ts';
import { runPanelCommand } from './panel-commands.ts';
import type { UiParts } from './parts.ts';
import { PerchTray } from './tray.ts';
import { openAlert, type TrayActions } from './tray-menu.ts';

const REDRAW_DELAY_MS = 120;
/** The icon shows "working" for this long after a call, so that it does not flicker between calls. */
const STILL_WORKING_MS = 2000;

export interface Ui {
  openPanel(this: void): void;
  close(this: void): void;
}

/** macOS sends ⌘C, ⌘V and ⌘W to a window only through these roles. Elsewhere they would add a menu bar to each. */
function setApplicationMenu(): void {
  const roles = ['appMenu', 'fileMenu', 'editMenu', 'windowMenu'] as const;
  Menu.setApplicationMenu(
    process.platform === 'darwin' ? Menu.buildFromTemplate(roles.map((role) => ({ role }))) : null,
  );
}

function showProblem(problem: string): void {
  void dialog.showMessageBox({ type: 'warning', message: 'Perch could not finish that', detail: problem });
}

/** Puts Perch in the menu bar. Call it once the app is ready. */
export function startUi(parts: UiParts): Ui {
  const { oversight, sessions, calls, connector, chores } = parts;
  setApplicationMenu();

  const panel = new Panel(parts);
  const open = (route?: Route): void => void panel.open(route).catch((error) => showProblem(messageOf(error)));
  const actions: TrayActions = {
    open,
    run(command, input) {
      const { signal } = new AbortController();
      void runPanelCommand(parts, { command, input }, signal).then(
        (reply) => reply.ok || reply.error === 'cancelled_by_person' || showProblem(reply.message),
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

  const choreSources = [chores.alerts, chores.scheduler, chores.recipes.runner];
  for (const source of [oversight, sessions, calls, connector, parts.notices, openAtLogin, ...choreSources])
    source.on('change', changed);
  parts.settings.follow(changed);
  startNotifications(parts, {
    openPanel: () => open(),
    openAlert: (alert) => openAlert(alert, actions),
    showPanel: () => void panel.showInactive().catch((error) => showProblem(messageOf(error))),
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
  // Open the panel for a cloud app's new request. One can only arrive during pairing, so the person expects it.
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
