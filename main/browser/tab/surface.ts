import { BaseWindow, type WebContentsView } from 'electron';
import { ignore } from '#app/base/async.ts';
import type { Cdp } from './cdp.ts';
import { clearOwnerWindow } from './private-electron.ts';

const SIZE = { width: 1280, height: 800 };
/** Calls come in runs, and starting to paint costs a frame or two. */
const KEEP_PAINTING_MS = 1000;
const STALLED_MS = 3000;

/**
 * Where a tab is drawn: a window that is never shown. Showing and then hiding a window would break its frames for
 * good, so the person gets the view in another window instead.
 */
export class Surface {
  readonly view: WebContentsView;
  readonly #host = new BaseWindow({ ...SIZE, show: false, frame: false, focusable: false, skipTaskbar: true });
  readonly #cdp: Cdp;
  #shown = false;
  #users = 0;
  #stopping?: NodeJS.Timeout;

  constructor(view: WebContentsView, cdp: Cdp) {
    this.view = view;
    this.#cdp = cdp;
    this.takeBack();
  }

  /** Whether the person has it in a window. */
  get shown(): boolean {
    return this.#shown;
  }

  lendTo(window: BaseWindow): void {
    this.#shown = true;
    window.contentView.addChildView(this.view);
  }

  takeBack(): void {
    this.#shown = false;
    this.#host.contentView.addChildView(this.view);
    this.view.setBounds({ x: 0, y: 0, ...SIZE });
    clearOwnerWindow(this.view.webContents);
  }

  /** A hidden page draws about once a second, and cannot be captured, unless a screencast is running. */
  paint(): Disposable {
    if (this.#users++ === 0 && !this.#stopping) this.#startScreencast();
    clearTimeout(this.#stopping);
    this.#stopping = undefined;
    return {
      [Symbol.dispose]: () => {
        if (--this.#users > 0 || this.#host.isDestroyed()) return;
        this.#stopping = setTimeout(() => {
          this.#stopping = undefined;
          this.#cdp.send('Page.stopScreencast').catch(ignore);
        }, KEEP_PAINTING_MS);
      },
    };
  }

  /** On a busy machine, a capture now and then waits for a frame that never comes. A new screencast brings one. */
  async untilCaptured<Shot>(capture: Promise<Shot>): Promise<Shot> {
    using _painting = this.paint();
    using _nudges = setInterval(() => {
      this.#cdp.send('Page.stopScreencast').catch(ignore);
      this.#startScreencast();
    }, STALLED_MS);
    return await capture;
  }

  #startScreencast(): void {
    this.#cdp.send('Page.startScreencast', { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16 }).catch(ignore);
  }

  destroy(): void {
    clearTimeout(this.#stopping);
    if (!this.#host.isDestroyed()) this.#host.destroy();
  }
}
