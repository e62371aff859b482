import { app, BrowserWindow, nativeTheme } from 'electron';
import type { PanelState, PanelUpdate, Route } from '#app/contract/panel.ts';
import { coalesce } from './coalesce.ts';
import { destroyOnClose } from './destroy-on-close.ts';
import { openAtLogin } from './open-at-login.ts';
import { runPanelCommand } from './panel-commands.ts';
import { keepOnOwnPage, ownPagePreferences, ownPageUrl } from './own-page.ts';
import type { UiParts } from './parts.ts';

const UPDATE_DELAY_MS = 80;
const MAX_RECENT_APPS = 20;

/** The panel. Its window, and so its process, exists only while it is open. */
export class Panel {
  readonly #parts: UiParts;
  readonly #update = coalesce(UPDATE_DELAY_MS, () => this.#send());
  #window: BrowserWindow | undefined;
  #following = false;
  #route: Route | undefined;
  #logClears = 0;
  #recentApps: string[] = [];

  constructor(parts: UiParts) {
    this.#parts = parts;
    parts.oversight.log.on('row', ({ app: name, remote }) => {
      if (remote || this.#recentApps.includes(name)) return;
      this.#recentApps = [...this.#recentApps, name].slice(-MAX_RECENT_APPS);
    });
    parts.oversight.log.on('clear', () => {
      this.#logClears++;
      this.refresh();
    });
  }

  async open(route?: Route): Promise<void> {
    this.#route = route;
    if (this.#window) this.#send();
    else await this.#load();
    if (this.#window?.isMinimized()) this.#window.restore();
    this.#window?.show();
    // An app with no Dock icon does not come forward with its window.
    if (process.platform === 'darwin') app.focus({ steal: true });
  }

  /** Brings it into sight, and leaves the keyboard where the person is typing. */
  async showInactive(): Promise<void> {
    if (!this.#window) await this.#load();
    if (!this.isInFront) this.#window?.showInactive();
    this.#window?.moveTop();
  }

  get isInFront(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  refresh(): void {
    if (this.#following) this.#update();
  }

  close(): void {
    this.#window?.destroy();
  }

  async #load(): Promise<void> {
    const window = new BrowserWindow({
      title: 'Perch',
      width: 1040,
      height: 700,
      minWidth: 780,
      minHeight: 480,
      show: false,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#1c1c1e' : '#f6f6f7',
      ...(process.platform === 'darwin' && { titleBarStyle: 'hiddenInset' }),
      webPreferences: ownPagePreferences('panel'),
    });
    keepOnOwnPage(window.webContents);
    destroyOnClose(window);
    const closed = new AbortController();
    this.#window = window;
    window.once('closed', () => {
      this.#window = undefined;
      this.#following = false;
      closed.abort();
    });
    // Listeners on the window's own `ipc` hear no other page, and its CSP admits no frame.
    const { ipc } = window.webContents;
    ipc.handle('panel:command', (_event, message: unknown) => runPanelCommand(this.#parts, message, closed.signal));
    ipc.on('panel:follow', () => {
      this.#following = true;
      this.#send();
    });
    window.webContents.on('render-process-gone', () => window.destroy());
    try {
      await window.loadURL(ownPageUrl('panel'));
    } catch (error) {
      if (window.isDestroyed()) return;
      window.destroy();
      throw error;
    }
  }

  #send(): void {
    if (!this.#following || !this.#window || this.#window.webContents.isDestroyed()) return;
    const update: PanelUpdate = { state: this.#state(), route: this.#route };
    this.#route = undefined;
    this.#window.webContents.send('panel:update', update);
  }

  #state(): PanelState {
    const { status, settings, sessions, calls, oversight, connector, chores, tools } = this.#parts;
    return {
      status: status(),
      settings: settings.current,
      sessions: sessions.list(),
      handOvers: sessions.handOvers(),
      connected: [...new Set(calls.localCallers().map(({ name }) => name))],
      recentApps: this.#recentApps,
      permissions: oversight.permissions(),
      connector: connector.view(),
      running: chores.recipes.runner.live,
      schedules: chores.scheduler.views(),
      alerts: chores.alerts.all,
      tools,
      log: { lastId: oversight.log.lastId, clears: this.#logClears },
      openAtLogin: openAtLogin.value,
    };
  }
}
