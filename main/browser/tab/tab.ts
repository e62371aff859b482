import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { WebContentsView, type Session, type WebContents } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { Clip } from '#app/contract/page-transfer.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { Failure } from '#app/base/failure.ts';
import { RateLimit } from './rate-limit.ts';
import type { SecretUrlParts } from '#app/secrets/call-secrets.ts';
import { clip, quote } from '#app/base/text.ts';
import type { CallHistory } from '#app/steps/call-history.ts';
import { explainDialog, type Download, type Ending, type FenceRefusal } from '#app/navigation/verdict.ts';
import { ignore, Queue, within } from '#app/base/async.ts';
import type { RefNumbers } from '#app/store/ref-numbers.ts';
import type { Ledger } from '#app/writes/ledger.ts';
import { Cdp, type CdpRouter } from './cdp.ts';
import { Dialogs } from './dialogs.ts';
import { watchDocumentSize } from './document-size.ts';
import { Frames, type ScreenshotFrame } from './frames.ts';
import { KnownClocks } from './known-clocks.ts';
import { NavigationState, type LoadFailure } from './navigation-state.ts';
import { OpenedTabs } from './opened-tabs.ts';
import { PassingMessages } from './passing-messages.ts';
import { Refs } from './refs.ts';
import { Reposting } from './reposting.ts';
import { Sockets } from './sockets.ts';
import { SITE_PREFERENCES, takeBlankView, type BlankView } from './spare-view.ts';
import { Surface } from './surface.ts';
import { TabNotes } from './tab-notes.ts';
import { TabSecrets } from './tab-secrets.ts';
import { Traffic } from './traffic.ts';

/** Why a tab closed, if its page called `window.close()`. */
export const BY_PAGE = 'by its page';

const PING_MS = 1000;
const LARGE_DOCUMENT_BYTES = 200_000;

/** What a tab needs of the partition that it lives in. */
export interface TabPartition {
  readonly session: Session;
  readonly remote: boolean;
  readonly router: CdpRouter;
  readonly guard: { refusal(url: URL): FenceRefusal | undefined; explain(failure: LoadFailure): Ending };
  readonly secretPlaces: SecretUrlParts;
  readonly ledger: Ledger;
  add(tab: Tab): void;
}

export type TabState =
  | { is: 'showing' }
  /** The last navigation failed, so what it shows must not be read as that page. A `blank` page may still draw. */
  | { is: 'lost'; reason: string; blank: boolean }
  | { is: 'crashed' }
  /** `because` completes "The tab was closed …". */
  | { is: 'closed'; because: string };

const EMPTY: TabState = { is: 'lost', reason: 'Nothing has been opened in this tab.', blank: false };

interface TabEvents {
  /** Something happened that a waiting call may care about. */
  wake: [];
  /** Calls on the tab must stop waiting for the page. */
  interrupted: [Failure];
  /** Its address, title or dialog changed. */
  change: [];
  popup: [Tab];
  popupRefused: [URL];
  download: [Download];
  blocked: [host: string];
  closed: [why: string];
}

/** One page of a session. It owns the page's state, and the helpers that each follow one side of it. */
export class Tab extends EventEmitter<TabEvents> {
  readonly id = randomUUID();
  /** The short name that tools use, such as `t1`. */
  readonly name: string;
  readonly partition: TabPartition;
  readonly contents: WebContents;
  readonly cdp: Cdp;
  readonly surface: Surface;
  readonly frames: Frames;
  readonly refs: Refs;
  readonly navigation: NavigationState;
  readonly traffic: Traffic;
  readonly dialogs: Dialogs;
  readonly passingMessages: PassingMessages;
  readonly secrets: TabSecrets;
  readonly reposting: Reposting;
  readonly sockets: Sockets;
  readonly callHistory: CallHistory = { calls: [], actionCount: 0 };
  readonly queue = new Queue();
  readonly ready: Promise<void>;
  readonly notes = new TabNotes();
  readonly clocks = new KnownClocks();
  readonly opener?: Tab;
  readonly opened: OpenedTabs<Tab> = new OpenedTabs();
  /** A private clipboard, shared by one caller's tabs. */
  clipboard?: { content: Clip; reportCopiedText(effects: Effects): void };
  lastScreenshot?: ScreenshotFrame;
  /** The last document that a call has seen, and how many there have been, for `collectPastDocuments`. */
  documents?: { document: string | undefined; count: number };
  #state = EMPTY;
  #closingBecause?: string;
  #lastUsedAt = Date.now();

  constructor(partition: TabPartition, name: string, refNumbers: RefNumbers, opener?: Tab, popup?: WebContents) {
    super();
    const { session } = partition;
    const blank = popup ? undefined : takeBlankView(session);
    const view =
      blank?.view ?? new WebContentsView({ webContents: popup, webPreferences: { ...SITE_PREFERENCES, session } });
    const contents = view.webContents;
    this.name = name;
    this.opener = opener;
    opener?.opened.note(this);
    this.partition = partition;
    this.contents = contents;
    this.cdp = new Cdp(partition.router, contents.getOrCreateDevToolsTargetId());
    this.surface = new Surface(view, this.cdp);
    this.frames = new Frames(this.cdp, this.wake);
    this.refs = new Refs(refNumbers);
    this.sockets = new Sockets(this.cdp, this.frames, this.wake);
    this.passingMessages = new PassingMessages(this.cdp);
    this.reposting = new Reposting(this.cdp);
    this.secrets = new TabSecrets(this.cdp, partition.secretPlaces, () => this.surface.shown);
    this.navigation = new NavigationState(contents, this.cdp, this.frames, this.wake);
    this.traffic = new Traffic(this.cdp, this.wake);
    const alerts = new RateLimit(LIMITS.alertsInTenSeconds, 10_000);
    this.dialogs = new Dialogs(contents, {
      isShown: () => this.surface.shown,
      onAlert: (message) => {
        this.notes.add(`An alert was dismissed: ${quote(message, 300)}`);
        if (!alerts.take()) this.cdp.send('Runtime.terminateExecution').catch(ignore);
      },
      onChange: () => this.#dialogChanged(),
    });
    contents.setAudioMuted(true);
    partition.add(this);
    this.#watch();
    if (popup) this.markShowing();
    this.ready = this.#start(blank);
    this.ready.catch(ignore);
  }

  get state(): Readonly<TabState> {
    return this.#state;
  }

  get closed(): boolean {
    return this.#state.is === 'closed';
  }

  get lost(): boolean {
    return this.#state.is === 'lost';
  }

  get lastUsedAt(): number {
    return this.#lastUsedAt;
  }

  get url(): string {
    return this.closed ? '' : this.contents.getURL() || 'about:blank';
  }

  /** Its address without secrets, as a caller may see it. */
  get shownUrl(): string {
    return this.secrets.redact(this.url);
  }

  get title(): string {
    if (this.closed) return '';
    const title = this.contents.getTitle();
    const bare = (address: string): string => address.replace(/^http:\/\//, '');
    // An untitled page gets its unescaped address as its title, in which a secret could no longer be found.
    const isAddress = /[?#]/.test(title) && bare(title).split(/[?#]/)[0] === bare(this.url).split(/[?#]/)[0];
    return clip(isAddress ? bare(this.shownUrl) : this.secrets.redact(title), 300);
  }

  /** Why the page cannot answer now: it is closed, crashed or showing a dialog. */
  get obstacle(): Failure | undefined {
    if (this.#state.is === 'closed')
      return new Failure('no_page', `The tab was closed ${this.#state.because}. Open a page with web_navigate.`);
    if (this.#state.is === 'crashed')
      return new Failure('page_crashed', 'The page crashed. Open it again with web_navigate.');
    const dialog = this.dialogs.summary;
    return dialog && new Failure('dialog_open', explainDialog(dialog), { dialog });
  }

  readonly wake = (): void => void this.emit('wake');

  markUsed(): void {
    this.#lastUsedAt = Date.now();
  }

  markLost(reason: string, blank = false): void {
    if (this.#state.is === 'showing' || this.lost) this.#state = { is: 'lost', reason, blank };
  }

  markShowing(): void {
    if (this.lost) this.#state = { is: 'showing' };
  }

  noteDownload(download: Download): void {
    this.notes.downloads.add(download);
    this.emit('download', download);
    this.wake();
  }

  noteBlocked(host: string): void {
    if (this.notes.blockedHosts.size < 100) this.notes.blockedHosts.add(host);
    this.emit('blocked', host);
  }

  /** Frees the page from a script that never yields. True if it was frozen. */
  async stopFrozenScript(patienceMs = PING_MS): Promise<boolean> {
    const answers = async (ms: number): Promise<boolean> =>
      (await within(
        ms,
        this.cdp.send('Runtime.evaluate', { expression: '0' }).then(
          () => true,
          () => true,
        ),
      )) === true;
    if (this.obstacle || this.navigation.pendingUrl !== undefined || (await answers(patienceMs))) return false;
    if (this.obstacle || this.navigation.pendingUrl !== undefined) return false;
    this.cdp.send('Runtime.terminateExecution').catch(ignore);
    // The first answer may slip in before a timer starts the same loop again.
    if (((await answers(PING_MS / 2)) && (await answers(PING_MS / 2))) || this.obstacle) return true;
    await this.#kill();
    return true;
  }

  /** Unloads the document, even if it is frozen or has unsaved work. */
  async unload(): Promise<void> {
    this.dialogs.answer(false);
    this.dialogs.mayLeave = true;
    const left = await within(
      PING_MS,
      this.contents.loadURL('about:blank').then(() => true, ignore),
    );
    if (!left && !this.obstacle) await this.#kill();
  }

  async #kill(): Promise<void> {
    const gone = once(this.contents, 'render-process-gone');
    this.contents.forcefullyCrashRenderer();
    await within(PING_MS, gone);
    await this.afterCrashReport();
  }

  /** Waits until Chromium has finished reporting a crash. A navigation from inside that report crashes the app. */
  async afterCrashReport(): Promise<void> {
    if (this.#state.is === 'crashed') await nextTurn();
  }

  close(why: string): void {
    if (this.#end(why)) this.#destroy();
  }

  /** Closes it despite `beforeunload`. True if the page would have asked first, as one with unsaved work does. */
  async forceClose(why: string): Promise<boolean> {
    const { contents } = this;
    const guard = { asked: this.dialogs.open?.type === 'beforeunload' };
    const mayAsk = this.#state.is !== 'crashed' && !guard.asked;
    if (!this.#end(why)) return false;
    if (mayAsk) {
      const destroyed = once(contents, 'destroyed');
      this.dialogs.mayLeave = true;
      contents.on('will-prevent-unload', () => (guard.asked = true)).close({ waitForBeforeUnload: true });
      await within(PING_MS, destroyed);
    }
    this.#destroy();
    return guard.asked;
  }

  /** Closes it, unless its page says that it has unsaved work. True if it has closed. */
  async closeUnlessUnsaved(why: string): Promise<boolean> {
    if (this.dialogs.open?.type === 'beforeunload') return false;
    if (!this.obstacle) {
      const { promise, resolve } = Promise.withResolvers<boolean>();
      const onGuard = (): void => resolve(true);
      this.#closingBecause = why;
      this.dialogs.mayLeave = false;
      this.once('closed', () => resolve(false));
      this.contents.once('will-prevent-unload', onGuard).close({ waitForBeforeUnload: true });
      if (await within(PING_MS, promise)) {
        this.#closingBecause = undefined;
        this.dialogs.forget();
        return false;
      }
    }
    this.close(why);
    return true;
  }

  /** False if it had ended already. */
  #end(why: string): boolean {
    if (this.closed) return false;
    this.#state = { is: 'closed', because: why };
    this.#interrupt();
    this.emit('closed', why);
    this.dialogs.answer(false);
    return true;
  }

  #destroy(): void {
    if (!this.contents.isDestroyed()) this.contents.close();
    this.surface.destroy();
  }

  /** A popup comes with a document of its own, and so has no blank one. */
  async #start(blank: BlankView | undefined): Promise<void> {
    if (!blank) return this.frames.start(true);
    await Promise.all([blank.loaded, blank.committed.then(() => this.frames.start(false))]);
  }

  #watch(): void {
    const { contents, cdp } = this;
    const changed = (): void => void this.emit('change');
    contents.on('page-title-updated', changed).on('did-navigate-in-page', changed);
    contents.on('did-navigate', (_event, url) => {
      if (this.#state.is === 'crashed') this.#state = EMPTY;
      if (url !== 'about:blank') this.markShowing();
      this.refs.forgetGone();
      changed();
    });
    contents.on('render-process-gone', () => {
      if (!this.closed) this.#state = { is: 'crashed' };
      this.navigation.abandon();
      this.frames.clear();
      this.traffic.clear();
      this.dialogs.forget();
      this.#interrupt();
    });
    contents.on('destroyed', () => this.close(this.#closingBecause ?? BY_PAGE));
    // With no listener, Electron would give the page the first device that it finds.
    contents.on('select-bluetooth-device', (event, _devices, choose) => {
      event.preventDefault();
      choose('');
    });
    watchDocumentSize(cdp, (bytes) => {
      if (bytes > LARGE_DOCUMENT_BYTES && !this.navigation.parsed) this.surface.pauseWhileParsing();
      if (bytes <= LIMITS.documentBytes) return;
      this.navigation.failure = { netError: 'ERR_FILE_TOO_BIG', url: this.url };
      contents.stop();
      this.wake();
    });
  }

  #dialogChanged(): void {
    if (this.dialogs.open?.type === 'beforeunload') this.navigation.abandon();
    this.emit('change');
    this.#interrupt();
  }

  #interrupt(): void {
    const { obstacle } = this;
    if (obstacle) this.emit('interrupted', obstacle);
    this.wake();
  }
}
