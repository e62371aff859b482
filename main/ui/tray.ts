import { join } from 'node:path';
import { app, Menu, Tray } from 'electron';
import { iconOf, menuOf, statusOf, type TrayActions, type TrayIcon, type TrayState } from './tray-menu.ts';

/** macOS tints an image whose name ends in `Template`. Other systems get one that shows on light and dark bars. */
function iconPath(icon: TrayIcon): string {
  return join(app.getAppPath(), 'dist/icons', `${icon}${process.platform === 'darwin' ? 'Template' : ''}.png`);
}

/** The menu-bar icon and its menu. */
export class PerchTray {
  readonly #tray = new Tray(iconPath('idle'));
  readonly #actions: TrayActions;
  readonly #requestRedraw: () => void;
  #icon: TrayIcon = 'idle';
  #menuKey = '';
  #menuOpen = false;

  constructor(actions: TrayActions, requestRedraw: () => void) {
    this.#actions = actions;
    this.#requestRedraw = requestRedraw;
  }

  draw(state: TrayState): void {
    if (this.#tray.isDestroyed()) return;
    const icon = iconOf(state);
    if (icon !== this.#icon) this.#tray.setImage(iconPath(icon));
    this.#icon = icon;
    // Replacing the menu would close it, perhaps just as the person reaches for Pause.
    if (this.#menuOpen) return;

    const menu = menuOf(state, this.#actions);
    // Compare ids as well as labels: an item can keep its label while its target changes.
    const targets = [
      ...state.approvals,
      ...state.changes,
      ...state.handOvers,
      ...state.alerts,
      ...state.sessions.flatMap(({ tabs }) => tabs),
    ];
    const menuKey = JSON.stringify([menu, targets.map(({ id }) => id)]);
    if (menuKey === this.#menuKey) return;
    this.#menuKey = menuKey;
    this.#tray.setToolTip(statusOf(state));
    this.#tray.setContextMenu(
      Menu.buildFromTemplate(menu)
        .on('menu-will-show', () => (this.#menuOpen = true))
        .on('menu-will-close', () => {
          this.#menuOpen = false;
          this.#requestRedraw();
        }),
    );
  }

  destroy(): void {
    this.#tray.destroy();
  }
}
