import { BaseWindow, type WebContentsView } from 'electron';
import { ignore } from '#app/base/async.ts';
import type { Cdp } from './cdp.ts';
import { clearOwnerWindow } from './private-electron.ts';

const SIZE = { width: 1280, height: 800 };
/** The screencast outlasts a call by this long, as another usually follows and a new one costs a frame or two. */
const KEEP_PAINTING_MS = 1000;
const STALLED_MS = 3000;
/** A document that streams may take any time to end, and may need frames meanwhile. */
const LONGEST_PAUSE_MS = 1000;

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
  #pause?: NodeJS.Timeout;
  #hasPaused = false;

  constructor(view: WebContentsView, cdp: Cdp) {
    this.view = view;
    this.#cdp = cdp;
    this.takeBack();
    view.webContents.on('dom-ready', this.#endPause).on('did-navigate', () => {
      this.#endPause();
      this.#hasPaused = false;
    });
  }

  /** Whether the person has the page in a visible window. */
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

  /** Each frame lays a half-parsed document out again, which adds a tenth to a large one's load. Once a document. */
  pauseWhileParsing(): void {
    if (this.#hasPaused || this.#users === 0) return;
    this.#hasPaused = true;
    this.#pause = setTimeout(this.#endPause, LONGEST_PAUSE_MS);
    this.#cdp.send('Page.stopScreencast').catch(ignore);
  }

  readonly #endPause = (): void => {
    if (this.#pause && (this.#users > 0 || this.#stopping)) this.#startScreencast();
    clearTimeout(this.#pause);
    this.#pause = undefined;
  };

  /** On a busy machine, a capture sometimes waits for a frame that never comes. A new screencast brings one. */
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
    clearTimeout(this.#pause);
    if (!this.#host.isDestroyed()) this.#host.destroy();
  }
}
