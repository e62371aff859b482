import { BaseWindow, screen, type WebContentsView } from 'electron';
import { barMessageSchema, type BarMessage, type BarState } from '#app/contract/hand-over.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { addControlsView } from './controls-view.ts';
import { lendPage } from './lend-page.ts';
import { activateApp, destroyOnClose, windowBackground } from './windows.ts';

const SIZES = { page: { width: 1040, height: 820 }, popup: { width: 560, height: 700 } };
const BAR_ONLY_WIDTH_PX = 620;
const MARGIN_PX = 24;

interface Listeners {
  onMessage(this: void, message: BarMessage): void;
  /** Any mouse or keyboard input, in the page or the bar. */
  onInput(this: void): void;
  onClosed(this: void): void;
}

/** The window in which the person signs in or takes over: a tab's page, under Perch's bar. */
export class HandOverWindow {
  readonly #window: BaseWindow;
  readonly #bar: WebContentsView;
  /** Disposed of once the page has left the window. */
  readonly #pageLoan = new DisposableStack();
  readonly #tab: Tab;
  #barHeightPx = 104;
  #isInCorner = false;

  constructor(tab: Tab, isPopup: boolean, { onMessage, onInput, onClosed }: Listeners) {
    const window = new BaseWindow({
      ...SIZES[isPopup ? 'popup' : 'page'],
      minWidth: 480,
      title: 'Perch',
      backgroundColor: windowBackground(),
    });
    this.#window = window;
    this.#tab = tab;
    this.#bar = addControlsView(window, 'hand-over', onInput);
    this.#bar.webContents.ipc.on('bar:message', (_event, sent) => {
      const message = barMessageSchema.safeParse(sent).data;
      if (message?.do === 'resize') {
        this.#barHeightPx = Math.ceil(message.heightPx);
        this.#layOut();
      } else if (message) onMessage(message);
    });
    this.#pageLoan.use(lendPage(tab, window, onInput));
    window.on('resize', () => this.#layOut());
    window.on('close', () => this.returnPage());
    destroyOnClose(window);
    window.on('closed', onClosed);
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
    activateApp();
    this.#window.show();
    (this.#pageLoan.disposed ? this.#bar.webContents : this.#tab.contents).focus();
  }

  /** Moves the page back to its hidden window. The bar stays. */
  returnPage(): void {
    this.#pageLoan.dispose();
  }

  /** While the person uses another browser, the bar floats above it in a corner of the screen. */
  floatInCorner(inCorner: boolean): void {
    if (this.#window.isDestroyed()) return;
    const leavesCorner = this.#isInCorner && !inCorner;
    this.#isInCorner = inCorner;
    this.#window.setAlwaysOnTop(inCorner);
    this.#layOut();
    if (leavesCorner) this.#window.center();
  }

  close(): void {
    this.returnPage();
    if (!this.#window.isDestroyed()) this.#window.destroy();
  }

  #layOut(): void {
    if (this.#window.isDestroyed()) return;
    if (this.#pageLoan.disposed) this.#window.setContentSize(BAR_ONLY_WIDTH_PX, this.#barHeightPx);
    if (this.#isInCorner) this.#moveToCorner();
    const { width, height } = this.#window.getContentBounds();
    this.#bar.setBounds({ x: 0, y: 0, width, height: this.#barHeightPx });
    if (!this.#pageLoan.disposed)
      this.#tab.surface.view.setBounds({
        x: 0,
        y: this.#barHeightPx,
        width,
        height: Math.max(0, height - this.#barHeightPx),
      });
  }

  #moveToCorner(): void {
    const bounds = this.#window.getBounds();
    const { x, y, width, height } = screen.getDisplayMatching(bounds).workArea;
    this.#window.setPosition(x + width - bounds.width - MARGIN_PX, y + height - bounds.height - MARGIN_PX);
  }
}
