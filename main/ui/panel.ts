import { BrowserWindow } from 'electron';
import type { PanelState, PanelUpdate, Route } from '#app/contract/panel.ts';
import { coalesce } from './coalesce.ts';
import { openAtLogin } from './open-at-login.ts';
import { runPanelCommand } from './panel-commands.ts';
import { blockNavigation, ownPagePreferences, ownPageUrl } from './serve-renderer.ts';
import type { UiParts } from './parts.ts';
import { activateApp, destroyOnClose, windowBackground } from './windows.ts';

const UPDATE_DELAY_MS = 80;
const MAX_RECENT_APPS = 20;

/** Perch's main window. It and its renderer process exist only while it is open. */
export class Panel {
  readonly #parts: UiParts;
  readonly #scheduleUpdate = coalesce(UPDATE_DELAY_MS, () => this.#sendState());
  #window: BrowserWindow | undefined;
  /** Whether the page has asked for state updates. */
  #isSubscribed = false;
  /** The view to open with the next update. */
  #pendingRoute: Route | undefined;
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
    this.#pendingRoute = route;
    if (this.#window) this.#sendState();
    else await this.#load();
    if (this.#window?.isMinimized()) this.#window.restore();
    this.#window?.show();
    activateApp();
  }

  /** Shows the panel without taking the keyboard focus. */
  async showInactive(): Promise<void> {
    if (!this.#window) await this.#load();
    if (!this.isInFront) this.#window?.showInactive();
    this.#window?.moveTop();
  }

  get isInFront(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  refresh(): void {
    if (this.#isSubscribed) this.#scheduleUpdate();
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
      backgroundColor: windowBackground(),
      ...(process.platform === 'darwin' && { titleBarStyle: 'hiddenInset' }),
      webPreferences: ownPagePreferences('panel'),
    });
    blockNavigation(window.webContents);
    destroyOnClose(window);
    const closed = new AbortController();
    this.#window = window;
    window.once('closed', () => {
      this.#window = undefined;
      this.#isSubscribed = false;
      closed.abort();
    });
    // This `ipc` receives only this window's messages, and the page's CSP allows no frames.
    const { ipc } = window.webContents;
    ipc.handle('panel:command', (_event, message: unknown) => runPanelCommand(this.#parts, message, closed.signal));
    ipc.on('panel:follow', () => {
      this.#isSubscribed = true;
      this.#sendState();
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

  #sendState(): void {
    if (!this.#isSubscribed || !this.#window || this.#window.webContents.isDestroyed()) return;
    const update: PanelUpdate = { state: this.#state(), route: this.#pendingRoute };
    this.#pendingRoute = undefined;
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
