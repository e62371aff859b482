import { app, BaseWindow, dialog, nativeTheme, screen, WebContentsView, type WebContents } from 'electron';
import { recorderMessageSchema, type RecorderMessage, type RecorderState } from '#app/contract/recording.ts';
import { ignore } from '#app/base/async.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { lendPage, showEditMenu } from './lent-page.ts';
import { keepOnOwnPage, ownPagePreferences, ownPageUrl } from './own-page.ts';

const PANE_WIDTH_PX = 360;
/** As in a run, so that a site lays itself out the same. */
const PAGE = { width: 1280, height: 800 };

interface Listeners {
  onMessage(this: void, message: RecorderMessage): void;
  onTouch(this: void): void;
  /** The person wants the window closed. It stays until `close`. */
  onClose(this: void): void;
}

/** The page that is being recorded, beside a pane that is a page of its own, which the site cannot reach or cover. */
export class RecorderWindow {
  readonly #window: BaseWindow;
  readonly #pane = new WebContentsView({
    webPreferences: { ...ownPagePreferences('recorder'), focusOnNavigation: false },
  });
  readonly #listeners: Listeners;
  /** The last is in front. */
  #tabs: Tab[] = [];

  constructor(session: string, listeners: Listeners) {
    const room = screen.getPrimaryDisplay().workAreaSize;
    const window = new BaseWindow({
      width: Math.min(room.width, PAGE.width + PANE_WIDTH_PX),
      height: Math.min(room.height, PAGE.height),
      minWidth: PANE_WIDTH_PX,
      minHeight: 480,
      title: `Perch: recording in ${session}`,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#1c1c1e' : '#f6f6f7',
    });
    const pane = this.#pane.webContents;
    this.#window = window;
    this.#listeners = listeners;
    keepOnOwnPage(pane);
    pane.ipc.on('recorder:message', (_event, sent) => {
      const message = recorderMessageSchema.safeParse(sent).data;
      if (message) listeners.onMessage(message);
    });
    pane
      .on('context-menu', (_event, params) => showEditMenu(window, pane, params))
      .on('input-event', listeners.onTouch);
    this.#onF6(pane, () => this.focusPage());
    pane.loadURL(ownPageUrl('recorder')).catch(ignore);
    window.contentView.addChildView(this.#pane);
    window.on('resize', () => this.#layOut());
    window.on('close', (event) => {
      event.preventDefault();
      setImmediate(listeners.onClose);
    });
    window.on('closed', () => pane.close());
  }

  /** Puts the tab in front, until it closes. */
  show(tab: Tab): void {
    const { view } = tab.surface;
    lendPage(tab, this.#window, this.#listeners.onTouch);
    tab.frames.interceptFileChooser(true);
    this.#onF6(tab.contents, () => this.focusPane());
    this.#tabs.push(tab);
    tab.once('closed', () => {
      this.#tabs = this.#tabs.filter((each) => each !== tab);
      if (this.#window.isDestroyed()) return;
      this.#window.contentView.removeChildView(view);
      this.#layOut();
      this.focusPage();
    });
    this.#layOut();
    this.raise();
  }

  draw(state: RecorderState): void {
    if (!this.#window.isDestroyed()) this.#pane.webContents.send('recorder:state', state);
  }

  focusPane(): void {
    if (!this.#window.isDestroyed()) this.#pane.webContents.focus();
  }

  focusPage(): void {
    if (!this.#window.isDestroyed()) (this.#tabs.at(-1)?.contents ?? this.#pane.webContents).focus();
  }

  raise(): void {
    if (this.#window.isDestroyed()) return;
    // An app with no Dock icon is not brought forward by showing a window.
    if (process.platform === 'darwin') app.focus({ steal: true });
    this.#window.show();
    this.focusPage();
  }

  async chooseFiles(multiple: boolean, defaultPath: string | undefined): Promise<string[]> {
    const properties = ['openFile' as const, ...(multiple ? ['multiSelections' as const] : [])];
    const { filePaths } = await dialog.showOpenDialog(this.#window, {
      title: 'Choose a File',
      properties,
      defaultPath,
    });
    this.focusPage();
    return filePaths;
  }

  close(): void {
    if (!this.#window.isDestroyed()) this.#window.destroy();
  }

  /** Tab stays within a page, so this key goes between the two, as in a browser. */
  #onF6(contents: WebContents, go: () => void): void {
    contents.on('before-input-event', (event, { type, key }) => {
      if (key !== 'F6' || type !== 'keyDown') return;
      event.preventDefault();
      go();
    });
  }

  #layOut(): void {
    if (this.#window.isDestroyed()) return;
    const { width, height } = this.#window.getContentBounds();
    const pageWidth = this.#tabs.length > 0 ? Math.max(0, width - PANE_WIDTH_PX) : 0;
    this.#pane.setBounds({ x: pageWidth, y: 0, width: width - pageWidth, height });
    for (const { surface } of this.#tabs) surface.view.setBounds({ x: 0, y: 0, width: pageWidth, height });
  }
}
