import { clipboard, type AuthInfo, type Event } from 'electron';
import { INSPECT_PAGE } from '#app/contract/browser-advice.ts';
import type { BarMessage, BarState, Question } from '#app/contract/hand-over.ts';
import {
  everydayBrowsers,
  offeredBrowser,
  type OtherBrowser,
  type RunningBrowser,
} from '#app/settings/installed-browsers.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { sessionSettings } from '#app/settings/edit.ts';
import { allowlistEntryFor } from '#app/addresses/site.ts';
import { clip } from '#app/base/text.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';
import { navigationRetrier } from '../browser/actions/answer-dialog.ts';
import type { HandOver, Presentation } from '../browser/sessions/hand-over.ts';
import { refusesThisBrowser, wantsPasskey } from '../browser/sessions/sign-in/unsupported-pages.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { HandOverWindow } from './hand-over-window.ts';
import { addressState, dialogQuestion, loadWarning } from './page-state.ts';

/** The window closes by itself if its final question goes unanswered for this long. */
const FINAL_QUESTION_MS = 60_000;
/** Many sign-in pages change without loading, so they are checked on a timer too. */
const RECHECK_MS = 1500;

type Answer = Extract<BarMessage, { do: 'answer' }>;

/** Runs the window for one page of a hand-over, the first or a popup: fills its bar, and handles the bar's buttons. */
export class HandOverController implements Presentation {
  readonly #handOver: HandOver;
  readonly #tab: Tab;
  readonly #settings: SettingsStore;
  readonly #window: HandOverWindow;
  readonly #subscriptions = new DisposableStack();
  readonly #blockedHosts: Set<string>;
  readonly #otherBrowser?: OtherBrowser;
  readonly #everydayBrowsers: RunningBrowser[];
  /** Perch's own open question. It takes precedence over a dialog of the page's. */
  #pending?: { question: Question; answer(answer: Answer): void | Promise<void> };
  #warning?: string;
  #urgesOtherBrowser = false;
  /** Kept so that the final question can still be drawn after the hand-over has ended. */
  #lastState?: BarState;

  constructor(handOver: HandOver, tab: Tab, settings: SettingsStore) {
    const isPopup = tab !== handOver.tab;
    this.#handOver = handOver;
    this.#tab = tab;
    this.#settings = settings;
    this.#blockedHosts = new Set(tab.notes.blockedHosts);
    if (handOver.terms.url) this.#otherBrowser = offeredBrowser(settings.current.sign_in_browser);
    this.#everydayBrowsers = handOver.terms.url ? everydayBrowsers() : [];
    this.#window = new HandOverWindow(tab, isPopup, {
      onMessage: (message) => void this.#handle(message).catch((error: unknown) => this.#warn(messageOf(error))),
      onInput: () => handOver.touch(),
      onClosed: () => {
        if (this.#subscriptions.disposed) return;
        if (isPopup) tab.close('by the user');
        else handOver.cancel();
      },
    });
    this.#listen();
    this.#showStep();
    void this.#checkPage();
    // An HTTP authentication challenge is refused while the tab is hidden. Reloading brings it back.
    if (!isPopup && !handOver.step && tab.navigation.status === 401) tab.contents.reload();
    void handOver.outcome.then((outcome) => this.#end(isPopup ? undefined : outcome));
  }

  raise(): void {
    this.#window.raise();
  }

  #listen(): void {
    const tab = this.#tab;
    const { contents } = tab;
    const draw = (): void => this.#draw();
    const onBlocked = (host: string): void => {
      // The limit is higher for an external browser, which also contacts many of its vendor's hosts.
      if (this.#blockedHosts.size < (this.#handOver.step ? 200 : 20)) this.#blockedHosts.add(host);
      draw();
    };
    const onPopup = (popup: Tab): void => {
      if (this.#handOver.step) return;
      this.#handOver.follow(popup);
      new HandOverController(this.#handOver, popup, this.#settings).raise();
    };
    const onLoaded = (): void => void this.#checkPage();
    const onStep = (): void => this.#showStep();
    const onClosed = (): void => this.#end(undefined);
    const checkTimer = this.#handOver.terms.signsIn ? setInterval(onLoaded, RECHECK_MS) : undefined;
    const onLogin = (
      event: Event,
      details: { firstAuthAttempt?: boolean; url: string },
      { host }: AuthInfo,
      send: (user?: string, password?: string) => void,
    ): void => {
      if (this.#handOver.step) return;
      event.preventDefault();
      this.#ask(
        { kind: 'basic-auth', host, again: details.firstAuthAttempt === false },
        ({ accept, text, password }) => (accept ? send(text ?? '', password ?? '') : send()),
      );
    };
    tab.on('change', draw).on('blocked', onBlocked).on('popup', onPopup).on('closed', onClosed);
    contents.on('did-stop-loading', onLoaded).on('login', onLogin);
    this.#handOver.setMaxListeners(0).on('step', onStep).rememberOffer.setMaxListeners(0).on('change', draw);
    this.#subscriptions.defer(() => {
      clearInterval(checkTimer);
      this.#handOver.off('step', onStep).rememberOffer.off('change', draw);
      tab.off('change', draw).off('blocked', onBlocked).off('popup', onPopup).off('closed', onClosed);
      contents.off('did-stop-loading', onLoaded).off('login', onLogin);
    });
  }

  async #handle(message: BarMessage): Promise<void> {
    const tab = this.#tab;
    const handOver = this.#handOver;
    switch (message.do) {
      case 'back':
      case 'reload':
        tab.navigation.begin(() =>
          message.do === 'back' ? tab.contents.navigationHistory.goBack() : tab.contents.reload(),
        );
        break;
      case 'cancel':
        return handOver.cancel();
      case 'done':
        if (!(await handOver.seemsSignedOut())) return handOver.finish();
        return this.#ask({ kind: 'still-signed-out' }, ({ accept }) => (accept ? handOver.finish() : undefined));
      case 'use-browser':
        if (this.#otherBrowser) handOver.useBrowser(this.#otherBrowser);
        break;
      case 'take-from':
        for (const browser of this.#everydayBrowsers)
          if (browser.name === message.browser) handOver.importFrom(browser);
        break;
      case 'copy-switch-address':
        await clipboard.writeText(INSPECT_PAGE);
        break;
      case 'keep':
        return handOver.keep(message.sites);
      case 'allow':
        if (!this.#blockedHosts.delete(message.host)) break;
        await this.#settings.allowHost(handOver.terms.session.name, message.host);
        if (tab.navigation.failure) tab.contents.reload();
        break;
      case 'confirm-changes':
        await this.#settings.set(`sessions.${handOver.terms.session.name}.confirm_changes`, message.on);
        break;
      case 'remember':
        handOver.rememberOffer.tick(message.on);
        break;
      case 'answer':
        await this.#answer(message);
    }
    this.#draw();
  }

  async #answer(answer: Answer): Promise<void> {
    const tab = this.#tab;
    const pending = this.#pending;
    this.#pending = undefined;
    if (pending) return pending.answer(answer);
    const retryNavigation =
      answer.accept && tab.dialogs.open?.type === 'beforeunload' ? navigationRetrier(tab) : undefined;
    tab.dialogs.answer(answer.accept, answer.text);
    await retryNavigation?.();
    tab.contents.focus();
  }

  #ask(question: Question, answer: (answer: Answer) => void | Promise<void>): void {
    this.#withdrawQuestion();
    this.#pending = { question, answer };
    this.#draw();
  }

  #withdrawQuestion(): void {
    void this.#pending?.answer({ do: 'answer', accept: false });
    this.#pending = undefined;
  }

  /** A sign-in step takes place away from the page, so the first one removes the page and closes its popups. */
  #showStep(): void {
    const { step, tab } = this.#handOver;
    if (!step) return;
    if (this.#tab !== tab) return this.#tab.close('by the user');
    this.#withdrawQuestion();
    this.#window.returnPage();
    this.#window.floatInCorner(step.at === 'elsewhere' || step.at === 'connecting');
    if (step.at === 'choosing') this.#window.raise();
    this.#warning = undefined;
    this.#draw();
  }

  #warn(warning: string | undefined, urgesOtherBrowser = false): void {
    // Drawing moves the focus to any open question, so do not redraw for an unchanged warning.
    if (warning === this.#warning) return;
    this.#urgesOtherBrowser = urgesOtherBrowser;
    this.#warning = warning;
    this.#draw();
  }

  async #checkPage(): Promise<void> {
    const tab = this.#tab;
    if (this.#handOver.step) return;
    if (tab.navigation.failure) return this.#warn(loadWarning(tab));
    const trouble = await this.#handOver.queryPage(tab, async (call) => {
      if (await refusesThisBrowser(call)) return 'This provider refuses browsers that are part of an app.';
      return (await wantsPasskey(call)) ? 'This page asks for a passkey, which Perch’s window cannot reach.' : '';
    });
    if (this.#handOver.step || this.#subscriptions.disposed) return;
    const other = this.#otherBrowser;
    const remedy = other
      ? `Sign in with ${other.name}, and Perch brings the login over.`
      : `Pick another way to sign in${this.#handOver.terms.url ? ', or install Chrome, Edge or Brave and start again' : ''}.`;
    this.#warn(trouble ? `${trouble} ${remedy}` : undefined, Boolean(trouble));
  }

  #draw(): void {
    if (!this.#subscriptions.disposed) this.#lastState = this.#currentState();
    if (!this.#lastState) return;
    const question = this.#pending?.question ?? this.#lastState.question;
    this.#window.draw({ ...this.#lastState, question, advice: this.#handOver.advice });
    if (question) this.#window.focusBar();
  }

  #currentState(): BarState {
    const tab = this.#tab;
    const { terms, step, site, rememberOffer: offer } = this.#handOver;
    const { session, kind, asker } = terms;
    const settings = this.#settings.current;
    return {
      ...addressState(tab),
      isPopup: tab !== this.#handOver.tab,
      kind,
      session: session.name,
      site,
      asker: asker && { ...asker, reason: asker.reason && clip(asker.reason, 300) },
      warning: this.#warning,
      otherBrowser: this.#otherBrowser && { name: this.#otherBrowser.name, urged: this.#urgesOtherBrowser },
      everydayBrowsers: this.#everydayBrowsers.map(({ name }) => name),
      step,
      remember: offer.view,
      // Only a host that an allowlist blocked can be allowed here, not a local address refused to a cloud app.
      blockedHosts: [...this.#blockedHosts].filter((host) => this.#settings.blocks(session.name, host)),
      ...(kind === 'login' &&
        !settings.confirm_changes && { confirmsChanges: sessionSettings(settings, session.name).confirm_changes }),
      question: step ? undefined : dialogQuestion(tab),
    };
  }

  #end(outcome: Located | Failure | undefined): void {
    if (this.#subscriptions.disposed) return;
    const { session, kind, asker, keep } = this.#handOver.terms;
    this.#subscriptions.dispose();
    this.#withdrawQuestion();
    if (this.#tab.dialogs.open?.type === 'alert') this.#tab.dialogs.answer(true);
    this.#window.returnPage();
    this.#window.floatInCorner(false);
    const { step, wasStopped, advice } = this.#handOver;
    if (outcome instanceof Failure) {
      // If the person started the sign-in, the panel or the command reports the failure instead.
      if (wasStopped ? advice.length === 0 : !asker || !step) return this.#window.close();
      return this.#askAndClose({ kind: 'failed', message: wasStopped ? '' : outcome.message });
    }
    if (!outcome || kind !== 'login' || keep) return this.#window.close();
    if (sessionSettings(this.#settings.current, session.name).allowlist)
      return advice.length > 0 ? this.#askAndClose({ kind: 'saved' }) : this.#window.close();
    const sites = [...new Set([...this.#handOver.origins].map(allowlistEntryFor))];
    this.#askAndClose({ kind: 'keep-to-sites', sites }, () =>
      this.#settings.set(`sessions.${session.name}.allowlist`, sites),
    );
  }

  /** Asks a question that closes the window when it is answered. */
  #askAndClose(question: Question, onYes?: () => Promise<unknown>): void {
    const timer = setTimeout(() => this.#window.close(), FINAL_QUESTION_MS);
    this.#ask(question, async ({ accept }) => {
      clearTimeout(timer);
      if (accept) await onYes?.();
      this.#window.close();
    });
  }
}
