import { app, BaseWindow, nativeTheme, screen, WebContentsView } from 'electron';
import { barMessageSchema, type BarMessage, type BarState } from '#app/contract/hand-over.ts';
import { ignore } from '#app/base/async.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { destroyOnClose } from './destroy-on-close.ts';
import { lendPage, showEditMenu } from './lent-page.ts';
import { keepOnOwnPage, ownPagePreferences, ownPageUrl } from './own-page.ts';

const SIZES = { page: { width: 1040, height: 820 }, popup: { width: 560, height: 700 } };
const OFFER_WIDTH_PX = 620;
const MARGIN_PX = 24;

interface Listeners {
  onMessage(message: BarMessage): void;
  onTouch(): void;
  /** The person closed the window. */
  onClosed(): void;
}

/** A tab's own view in a real window, under a bar that is a page of its own, which the site cannot reach or cover. */
export class HandOverWindow {
  readonly #window: BaseWindow;
  /** The keyboard belongs to the site, so that the person can start typing. */
  readonly #bar = new WebContentsView({
    webPreferences: { ...ownPagePreferences('hand-over'), focusOnNavigation: false },
  });
  readonly #lent = new DisposableStack();
  readonly #tab: Tab;
  #barHeightPx = 104;
  #aside = false;

  constructor(tab: Tab, isPopup: boolean, listeners: Listeners) {
    const window = new BaseWindow({
      ...SIZES[isPopup ? 'popup' : 'page'],
      minWidth: 480,
      title: 'Perch',
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#1c1c1e' : '#f6f6f7',
    });
    const bar = this.#bar.webContents;
    this.#window = window;
    this.#tab = tab;
    keepOnOwnPage(bar);
    // Each view's own IPC hears that view alone.
    bar.ipc.on('bar:message', (_event, sent) => {
      const message = barMessageSchema.safeParse(sent).data;
      if (message?.do === 'resize') {
        this.#barHeightPx = Math.ceil(message.heightPx);
        this.#layOut();
      } else if (message) listeners.onMessage(message);
    });
    bar
      .on('context-menu', (_event, params) => showEditMenu(window, bar, params))
      .on('input-event', () => listeners.onTouch());
    bar.loadURL(ownPageUrl('hand-over')).catch(ignore);
    window.contentView.addChildView(this.#bar);
    this.#lent.use(lendPage(tab, window, () => listeners.onTouch()));
    window.on('resize', () => this.#layOut());
    window.on('close', () => this.returnPage());
    destroyOnClose(window);
    window.on('closed', () => {
      bar.close();
      listeners.onClosed();
    });
    this.#layOut();
    this.raise();
  }

  draw(state: BarState): void {
    if (this.#window.isDestroyed()) return;
    this.#window.setTitle(`Perch: ${state.session}`);
    this.#bar.webContents.send('bar:state', state);
  }

  focusBar(): void {
    if (!this.#window.isDestroyed()) this.#bar.webContents.focus();
  }

  raise(): void {
    if (this.#window.isDestroyed()) return;
    // An app with no Dock icon is not brought forward by showing a window.
    if (process.platform === 'darwin') app.focus({ steal: true });
    this.#window.show();
    (this.#lent.disposed ? this.#bar.webContents : this.#tab.contents).focus();
  }

  /** Gives the page back to its hidden window. The bar stays. */
  returnPage(): void {
    this.#lent.dispose();
  }

  /** While the person is in another browser, the bar waits above it, in a corner. */
  standAside(aside: boolean): void {
    if (this.#window.isDestroyed()) return;
    const comesBack = this.#aside && !aside;
    this.#aside = aside;
    this.#window.setAlwaysOnTop(aside);
    this.#layOut();
    if (comesBack) this.#window.center();
  }

  close(): void {
    this.returnPage();
    if (!this.#window.isDestroyed()) this.#window.destroy();
  }

  #layOut(): void {
    if (this.#window.isDestroyed()) return;
    if (this.#lent.disposed) this.#window.setContentSize(OFFER_WIDTH_PX, this.#barHeightPx);
    if (this.#aside) this.#moveToCorner();
    const { width, height } = this.#window.getContentBounds();
    this.#bar.setBounds({ x: 0, y: 0, width, height: this.#barHeightPx });
    if (!this.#lent.disposed)
      this.#tab.surface.view.setBounds({
        x: 0,
        y: this.#barHeightPx,
        width,
        height: Math.max(0, height - this.#barHeightPx),
      });
  }

  #moveToCorner(): void {
    const own = this.#window.getBounds();
    const { x, y, width, height } = screen.getDisplayMatching(own).workArea;
    this.#window.setPosition(x + width - own.width - MARGIN_PX, y + height - own.height - MARGIN_PX);
  }
}
