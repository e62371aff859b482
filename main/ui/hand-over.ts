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
import { explainNetError } from '#app/navigation/net-errors.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { sessionSettings } from '#app/settings/edit.ts';
import { allowlistEntryFor } from '#app/addresses/site.ts';
import { clip } from '#app/base/text.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';
import { wayOut } from '../browser/actions/answer-dialog.ts';
import type { HandOver, Presentation } from '../browser/sessions/hand-over.ts';
import { refusesThisBrowser, wantsPasskey } from '../browser/sessions/sign-in/trouble.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { HandOverWindow } from './hand-over-window.ts';

const OFFER_MS = 60_000;
/** Many sign-in pages change without loading. */
const LOOK_AGAIN_MS = 1500;

type Answer = Extract<BarMessage, { do: 'answer' }>;

export function presentHandOver(handOver: HandOver, settings: SettingsStore): Presentation {
  return new Visit(handOver, handOver.tab, settings);
}

/** The person's visit to one page of a hand-over: the first, or a popup that it opened. */
class Visit implements Presentation {
  readonly #handOver: HandOver;
  readonly #tab: Tab;
  readonly #settings: SettingsStore;
  readonly #window: HandOverWindow;
  readonly #listening = new DisposableStack();
  readonly #blocked: Set<string>;
  readonly #otherBrowser?: OtherBrowser;
  readonly #everydayBrowsers: RunningBrowser[];
  #asked?: { question: Question; answer(answer: Answer): void | Promise<void> };
  #warning?: string;
  #urgesOtherBrowser = false;
  /** The bar as it last stood with a page under it. */
  #state?: BarState;

  constructor(handOver: HandOver, tab: Tab, settings: SettingsStore) {
    const isPopup = tab !== handOver.tab;
    this.#handOver = handOver;
    this.#tab = tab;
    this.#settings = settings;
    this.#blocked = new Set(tab.news.blockedHosts);
    if (handOver.terms.url) this.#otherBrowser = offeredBrowser(settings.current.sign_in_browser);
    this.#everydayBrowsers = handOver.terms.url ? everydayBrowsers() : [];
    this.#window = new HandOverWindow(tab, isPopup, {
      onMessage: (message) => void this.#obey(message).catch((error: unknown) => this.#warn(messageOf(error))),
      onTouch: () => handOver.touch(),
      onClosed: () => {
        if (this.#listening.disposed) return;
        if (isPopup) tab.close('by the user');
        else handOver.cancel();
      },
    });
    this.#listen();
    this.#followStep();
    void this.#lookForTrouble();
    // The challenge that was turned down while nobody could see it comes again.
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
      // Another browser calls its maker too.
      if (this.#blocked.size < (this.#handOver.step ? 200 : 20)) this.#blocked.add(host);
      draw();
    };
    const onPopup = (popup: Tab): void => {
      if (this.#handOver.step) return;
      this.#handOver.follow(popup);
      new Visit(this.#handOver, popup, this.#settings).raise();
    };
    const onLoaded = (): void => void this.#lookForTrouble();
    const onStep = (): void => this.#followStep();
    const onClosed = (): void => this.#end(undefined);
    const looking = this.#handOver.terms.signsIn ? setInterval(onLoaded, LOOK_AGAIN_MS) : undefined;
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
    this.#handOver.setMaxListeners(0).on('step', onStep).offer.setMaxListeners(0).on('change', draw);
    this.#listening.defer(() => {
      clearInterval(looking);
      this.#handOver.off('step', onStep).offer.off('change', draw);
      tab.off('change', draw).off('blocked', onBlocked).off('popup', onPopup).off('closed', onClosed);
      contents.off('did-stop-loading', onLoaded).off('login', onLogin);
    });
  }

  async #obey(message: BarMessage): Promise<void> {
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
        for (const browser of this.#everydayBrowsers) if (browser.name === message.browser) handOver.takeFrom(browser);
        break;
      case 'copy-switch-address':
        await clipboard.writeText(INSPECT_PAGE);
        break;
      case 'keep':
        return handOver.keep(message.sites);
      case 'allow':
        if (!this.#blocked.delete(message.host)) break;
        await this.#settings.allowHost(handOver.terms.session.name, message.host);
        if (tab.navigation.failure) tab.contents.reload();
        break;
      case 'confirm-changes':
        await this.#settings.set(`sessions.${handOver.terms.session.name}.confirm_changes`, message.on);
        break;
      case 'remember':
        handOver.offer.tick(message.on);
        break;
      case 'answer':
        await this.#answer(message);
    }
    this.#draw();
  }

  async #answer(answer: Answer): Promise<void> {
    const tab = this.#tab;
    const asked = this.#asked;
    this.#asked = undefined;
    if (asked) return asked.answer(answer);
    const leave = answer.accept && tab.dialogs.open?.type === 'beforeunload' ? wayOut(tab) : undefined;
    tab.dialogs.answer(answer.accept, answer.text);
    await leave?.();
    tab.contents.focus();
  }

  #ask(question: Question, answer: (answer: Answer) => void | Promise<void>): void {
    this.#withdrawQuestion();
    this.#asked = { question, answer };
    this.#draw();
  }

  #withdrawQuestion(): void {
    void this.#asked?.answer({ do: 'answer', accept: false });
    this.#asked = undefined;
  }

  /** The page leaves the window with the first step, and popups go. */
  #followStep(): void {
    const { step, tab } = this.#handOver;
    if (!step) return;
    if (this.#tab !== tab) return this.#tab.close('by the user');
    this.#withdrawQuestion();
    this.#window.returnPage();
    this.#window.standAside(step.at === 'elsewhere' || step.at === 'connecting');
    if (step.at === 'choosing') this.#window.raise();
    this.#warning = undefined;
    this.#draw();
  }

  #warn(warning: string | undefined, urgesOtherBrowser = false): void {
    // Drawing a question takes the keyboard, so a look that finds nothing new draws nothing.
    if (warning === this.#warning) return;
    this.#urgesOtherBrowser = urgesOtherBrowser;
    this.#warning = warning;
    this.#draw();
  }

  async #lookForTrouble(): Promise<void> {
    const tab = this.#tab;
    const { failure } = tab.navigation;
    if (this.#handOver.step) return;
    if (failure) {
      const ending = tab.partition.guard.explain(failure);
      return this.#warn(
        ending.kind === 'failed'
          ? `The page did not load: ${explainNetError(ending.netError)}.`
          : 'Perch did not let this page load.',
      );
    }
    const trouble = await this.#handOver.look(tab, async (call) => {
      if (await refusesThisBrowser(call)) return 'This provider refuses browsers that are part of an app.';
      return (await wantsPasskey(call)) ? 'This page asks for a passkey, which Perch’s window cannot reach.' : '';
    });
    if (this.#handOver.step || this.#listening.disposed) return;
    const other = this.#otherBrowser;
    const way = other
      ? `Sign in with ${other.name}, and Perch brings the login over.`
      : `Pick another way to sign in${this.#handOver.terms.url ? ', or install Chrome, Edge or Brave and start again' : ''}.`;
    this.#warn(trouble ? `${trouble} ${way}` : undefined, Boolean(trouble));
  }

  #draw(): void {
    const tab = this.#tab;
    if (!this.#listening.disposed) {
      const { session, kind, asker } = this.#handOver.terms;
      const { step } = this.#handOver;
      const url = URL.parse(tab.url);
      const history = tab.contents.navigationHistory;
      const { type, message = '', initialText = '' } = tab.dialogs.open ?? {};
      // Hosts that no list of the person's keeps out, such as local ones for a remote caller, cannot be allowed here.
      const allowable = [...this.#blocked].filter((host) => this.#settings.keepsOut(session.name, host));
      this.#state = {
        isPopup: tab !== this.#handOver.tab,
        kind,
        session: session.name,
        site: this.#handOver.site,
        asker: asker && { ...asker, reason: asker.reason && clip(asker.reason, 300) },
        origin: url?.origin === 'null' ? 'about:blank' : (url?.origin ?? ''),
        secure: url?.protocol === 'https:' && !tab.navigation.failure,
        canGoBack: (history.getAllEntries()[history.getActiveIndex() - 1]?.url ?? 'about:blank') !== 'about:blank',
        warning: this.#warning,
        otherBrowser: this.#otherBrowser && { name: this.#otherBrowser.name, urged: this.#urgesOtherBrowser },
        everydayBrowsers: this.#everydayBrowsers.map(({ name }) => name),
        step,
        remember: this.#handOver.offer.view,
        blockedHosts: allowable,
        ...(kind === 'login' &&
          !this.#settings.current.confirm_changes && {
            confirmsChanges: sessionSettings(this.#settings.current, session.name).confirm_changes,
          }),
        question: step ? undefined : type && { kind: 'dialog', type, message, initialText },
      };
    }
    if (!this.#state) return;
    const question = this.#asked?.question ?? this.#state.question;
    this.#window.draw({ ...this.#state, question, advice: this.#handOver.advice });
    if (question) this.#window.focusBar();
  }

  #end(outcome: Located | Failure | undefined): void {
    if (this.#listening.disposed) return;
    const { session, kind, asker, keep } = this.#handOver.terms;
    this.#listening.dispose();
    this.#withdrawQuestion();
    if (this.#tab.dialogs.open?.type === 'alert') this.#tab.dialogs.answer(true);
    this.#window.returnPage();
    this.#window.standAside(false);
    const { step, wasStopped, advice } = this.#handOver;
    if (outcome instanceof Failure) {
      // A person who began the sign-in hears of it where they did.
      if (wasStopped ? advice.length === 0 : !asker || !step) return this.#window.close();
      return this.#askLast({ kind: 'failed', message: wasStopped ? '' : outcome.message }, async () => undefined);
    }
    if (!outcome || kind !== 'login' || keep) return this.#window.close();
    if (sessionSettings(this.#settings.current, session.name).allowlist)
      return advice.length > 0 ? this.#askLast({ kind: 'saved' }, async () => undefined) : this.#window.close();
    const sites = [...new Set([...this.#handOver.origins].map(allowlistEntryFor))];
    this.#askLast({ kind: 'keep-to-sites', sites }, () =>
      this.#settings.set(`sessions.${session.name}.allowlist`, sites),
    );
  }

  #askLast(question: Question, onYes: () => Promise<unknown>): void {
    const timer = setTimeout(() => this.#window.close(), OFFER_MS);
    this.#ask(question, async ({ accept }) => {
      clearTimeout(timer);
      if (accept) await onYes();
      this.#window.close();
    });
  }
}
