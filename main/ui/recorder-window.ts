import { BaseWindow, dialog, screen, type WebContents, type WebContentsView } from 'electron';
import { recorderMessageSchema, type RecorderMessage, type RecorderState } from '#app/contract/recording.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { addControlsView } from './controls-view.ts';
import { lendPage } from './lend-page.ts';
import { activateApp, windowBackground } from './windows.ts';

const PANE_WIDTH_PX = 360;
/** The size that a page has when a recipe runs, so that the site uses the same layout. */
const PAGE_SIZE = { width: 1280, height: 800 };

interface Listeners {
  onMessage(this: void, message: RecorderMessage): void;
  /** Any mouse or keyboard input, in the page or the pane. */
  onInput(this: void): void;
  /** The person asked to close the window. It stays open until `close` is called. */
  onCloseRequest(this: void): void;
}

/** The Tab key cannot leave a view, so F6 moves the focus between the page and the pane, as in a browser. */
function onF6(contents: WebContents, moveFocus: () => void): void {
  contents.on('before-input-event', (event, { type, key }) => {
    if (key !== 'F6' || type !== 'keyDown') return;
    event.preventDefault();
    moveFocus();
  });
}

/** The window in which the person records a recipe: the page, beside Perch's pane of steps. */
export class RecorderWindow {
  readonly #window: BaseWindow;
  readonly #pane: WebContentsView;
  readonly #listeners: Listeners;
  /** In stacking order: the last is in front. */
  #tabs: Tab[] = [];

  constructor(session: string, listeners: Listeners) {
    const workArea = screen.getPrimaryDisplay().workAreaSize;
    const window = new BaseWindow({
      width: Math.min(workArea.width, PAGE_SIZE.width + PANE_WIDTH_PX),
      height: Math.min(workArea.height, PAGE_SIZE.height),
      minWidth: PANE_WIDTH_PX,
      minHeight: 480,
      title: `Perch: recording in ${session}`,
      backgroundColor: windowBackground(),
    });
    this.#window = window;
    this.#listeners = listeners;
    this.#pane = addControlsView(window, 'recorder', listeners.onInput);
    this.#pane.webContents.ipc.on('recorder:message', (_event, sent) => {
      const message = recorderMessageSchema.safeParse(sent).data;
      if (message) listeners.onMessage(message);
    });
    onF6(this.#pane.webContents, () => this.focusPage());
    window.on('resize', () => this.#layOut());
    window.on('close', (event) => {
      event.preventDefault();
      setImmediate(listeners.onCloseRequest);
    });
  }

  /** Puts the tab in front, until it closes. */
  show(tab: Tab): void {
    const { view } = tab.surface;
    lendPage(tab, this.#window, this.#listeners.onInput);
    // The recorder shows the file dialog itself, in order to record the upload.
    tab.frames.interceptFileChooser(true);
    onF6(tab.contents, () => this.focusPane());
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
    activateApp();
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

  #layOut(): void {
    if (this.#window.isDestroyed()) return;
    const { width, height } = this.#window.getContentBounds();
    const pageWidth = this.#tabs.length > 0 ? Math.max(0, width - PANE_WIDTH_PX) : 0;
    this.#pane.setBounds({ x: pageWidth, y: 0, width: width - pageWidth, height });
    for (const { surface } of this.#tabs) surface.view.setBounds({ x: 0, y: 0, width: pageWidth, height });
  }
}
