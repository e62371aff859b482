import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { SignInStep } from '#app/contract/hand-over.ts';
import type { HandOverView } from '#app/contract/sessions.ts';
import type { HandOverRequest } from '#app/interfaces/browser.ts';
import type { OtherBrowser, RunningBrowser } from '#app/settings/installed-browsers.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import type { Login } from './sign-in/known-logins.ts';
import { siteOf } from '#app/addresses/site.ts';
import { abortable, ignore } from '#app/base/async.ts';
import { TemporaryBrowser } from '../external-browser/temporary-browser.ts';
import type { NavigationAttempt } from '../tab/navigation-state.ts';
import { PageCall } from '../tab/page-call.ts';
import type { PasswordVault } from '../profile/password-vault.ts';
import type { Profile } from '../profile/profile.ts';
import { showsSignIn } from '../loading/settling.ts';
import type { Tab } from '../tab/tab.ts';
import { keepChosenSites, type SessionSnapshot } from './added-sites.ts';
import { originsOfSite, OriginTracker } from './origin-tracker.ts';
import { signInWithBrowser, importFromBrowser } from './sign-in/in-external-browser.ts';
import { RememberOffer } from './sign-in/remember-offer.ts';
import type { KeptSites, SignInContext } from './sign-in/context.ts';

const IDLE_TIMEOUT_MS = 10 * 60_000;
const QUERY_TIMEOUT_MS = 3000;
const IDLE_MESSAGE = `The user did not touch the window for ${IDLE_TIMEOUT_MS / 60_000} minutes, so it was closed. Ask them before trying again.`;

export interface Presentation {
  raise(): void;
}

/** Shows a hand-over's window until the hand-over ends. */
export type Presenter = (handOver: HandOver) => Presentation;

export function personHasControl(): Failure {
  return new Failure(
    'person_has_control',
    'The user has this session in a window just now. Try again when they are done; if you asked them, repeat that call to wait.',
  );
}

/** What a hand-over needs of its session. */
interface HandOverSession {
  readonly name: string;
  readonly tabs: Tab[];
  readonly profile: Profile;
  readonly passwords: PasswordVault;
  readonly logins: Login[];
  readonly temporaryProfilesRoot: string;
  handOver?: HandOver;
  recordLogin(site: string, origins: string[]): void;
}

interface HandOverTerms {
  session: HandOverSession;
  tab: Tab;
  kind: HandOverView['kind'];
  /** The address to sign in at. */
  url?: URL;
  before?: SessionSnapshot;
  /** The sites to keep. If given, the user is not asked. */
  keep?: string[];
  /** An external browser to sign in with, instead of Perch's window. */
  browser?: OtherBrowser;
  /** A running browser to import the login from. */
  fromBrowser?: RunningBrowser;
  /** Whether its purpose is a login, so that ending at a sign-in form is a failure. */
  signsIn: boolean;
  asker?: { name: string; remote: boolean; reason?: string };
  present: Presenter;
  changed(): void;
}

/** A period in which the user controls a session through a window. Meanwhile no caller can read or act in it. */
export class HandOver extends EventEmitter<{ step: [] }> {
  readonly id = randomUUID();
  readonly terms: HandOverTerms;
  readonly tab: Tab;
  readonly site: string;
  /** The sign-in's current step, once the window no longer shows the page. */
  step?: SignInStep;
  /** Shown to the user at the end. */
  advice: string[] = [];
  /** A warning that also goes into the caller's answer. */
  caveat?: string;
  readonly rememberOffer: RememberOffer;
  readonly #tracker: OriginTracker;
  readonly #stopped = new AbortController();
  readonly #outcome = Promise.withResolvers<Located | Failure>();
  readonly #cleanUp = new DisposableStack();
  readonly #idleTimer: NodeJS.Timeout;
  readonly #presentation: Presentation;
  /** Sign-in steps are running. They must clean up before the hand-over can end. */
  #isRunningSteps = false;
  #temporaryBrowser?: TemporaryBrowser;
  #resolveChoice?: (sites: string[]) => void;
  #cancellation = new Failure('cancelled_by_person', 'The user cancelled. Do not ask again unless they want you to.');
  #endedAt?: number;
  /** The tab's navigation record at the end. A caller's next action or navigation replaces it. */
  #attemptAtEnd?: NavigationAttempt;

  constructor(terms: HandOverTerms) {
    super();
    const { session, tab } = terms;
    this.terms = terms;
    this.tab = tab;
    this.site = siteOf(terms.url?.href ?? tab.url);
    this.#tracker = new OriginTracker((origin) =>
      siteOf(origin) !== this.site && terms.before?.origins.includes(origin)
        ? session.profile.storesOf(origin)
        : undefined,
    );
    this.#idleTimer = setTimeout(() => this.stop(new Failure('timeout', IDLE_MESSAGE)), IDLE_TIMEOUT_MS);
    if (terms.url) this.origins.add(terms.url.origin);
    session.handOver = this;
    for (const each of session.tabs) each.emit('interrupted', personHasControl());
    if (tab.partition.remote) this.#cleanUp.use(session.profile.syncDatabasesBack(tab.partition));
    this.follow(tab);
    this.rememberOffer = this.#cleanUp.use(new RememberOffer(tab, session.passwords, terms.url));
    const onClosed = (why: string): void => {
      const message = `The page was closed ${why} before the user had finished. Ask them what they want.`;
      this.stop(new Failure('cancelled_by_person', message));
    };
    tab.once('closed', onClosed);
    this.#cleanUp.defer(() => tab.off('closed', onClosed));
    if (terms.browser) this.useBrowser(terms.browser);
    if (terms.fromBrowser) this.importFrom(terms.fromBrowser);
    this.#presentation = terms.present(this);
    terms.changed();
  }

  /** Every origin that its pages have used. */
  get origins(): Set<string> {
    return this.#tracker.used;
  }

  get outcome(): Promise<Located | Failure> {
    return this.#outcome.promise;
  }

  /** Whether it was cancelled, closed or timed out. */
  get wasStopped(): boolean {
    return this.#stopped.signal.aborted;
  }

  get view(): HandOverView {
    const { session, kind, asker } = this.terms;
    return { id: this.id, session: session.name, kind, app: asker?.name, site: this.site };
  }

  /** Whether a request for this address repeats the one that started this hand-over. */
  matches(url: URL | undefined): boolean {
    if (this.#endedAt !== undefined && Date.now() - this.#endedAt > IDLE_TIMEOUT_MS) return false;
    return url
      ? this.terms.kind === 'login' && url.port === this.terms.url?.port && siteOf(url.href) === this.site
      : this.terms.kind === 'show';
  }

  /** Whether it has ended and the caller has since moved on, so that its outcome no longer answers the request. */
  isOutdated({ url, reason }: HandOverRequest, tab: Tab | undefined): boolean {
    if (this.#endedAt === undefined) return false;
    const hasNewReason = !url && reason !== undefined && reason !== this.terms.asker?.reason;
    return hasNewReason || (tab ?? this.tab) !== this.tab || this.tab.navigation.attempt !== this.#attemptAtEnd;
  }

  raise(): void {
    this.#presentation.raise();
  }

  /** Restarts the idle timeout. */
  touch(): void {
    if (this.#endedAt === undefined) this.#idleTimer.refresh();
  }

  /** Includes a tab, the first or a popup, in the hand-over. */
  follow(tab: Tab): void {
    this.#tracker.track(tab, this.#cleanUp);
  }

  /** Runs a query on a tab that the user has. Undefined if the page does not reply. */
  async queryPage<Result>(tab: Tab, query: (call: PageCall) => Promise<Result>): Promise<Result | undefined> {
    using call = new PageCall(tab, { signal: AbortSignal.timeout(QUERY_TIMEOUT_MS) });
    await call.until(() => !tab.navigation.leaving && tab.navigation.parsed, QUERY_TIMEOUT_MS / 2).catch(ignore);
    return await query(call).catch(ignore);
  }

  async seemsSignedOut(): Promise<boolean> {
    const { tab } = this;
    if (!this.terms.signsIn || this.step) return false;
    const atForm = await this.queryPage(tab, showsSignIn);
    return atForm !== false || tab.navigation.status === 401 || tab.navigation.failure !== undefined;
  }

  /** Moves the sign-in to an external browser. There is no way back to the page. */
  useBrowser(browser: OtherBrowser): void {
    this.#leavePage(`Starting ${browser.name}…`, (context) => {
      this.#temporaryBrowser = new TemporaryBrowser(browser, this.terms.session.temporaryProfilesRoot, context.signal);
      return signInWithBrowser(context, this.#temporaryBrowser, browser.name);
    });
  }

  /** Imports the login from the user's running browser instead. */
  importFrom(browser: RunningBrowser): void {
    this.#leavePage(`Looking for ${browser.name}…`, (context) => importFromBrowser(context, browser));
  }

  #leavePage(doing: string, steps: (context: SignInContext) => Promise<KeptSites>): void {
    const { url } = this.terms;
    if (!url || this.#isRunningSteps || this.#endedAt !== undefined) return;
    this.rememberOffer.withdraw();
    this.origins.clear();
    this.origins.add(url.origin);
    this.#showStep({ at: 'working', doing });
    void this.#runSteps(() => steps(this.#signInContext(url)));
  }

  /** The user has pressed Done. What that means depends on the current step. */
  async finish(): Promise<void> {
    const { step } = this;
    const { url, before } = this.terms;
    if (step?.at === 'elsewhere') {
      this.#temporaryBrowser?.askToQuit();
      return this.#showStep({ ...step, quitting: true });
    }
    if (step?.at === 'choosing') return this.keep(step.ticked);
    if (this.#isRunningSteps || this.#endedAt !== undefined) return;
    if (!url || !before) return this.#succeed(await this.#incidentalLogins());
    await this.#runSteps(() => keepChosenSites(this.#signInContext(url), this.#tracker, before));
  }

  /** The user may have signed in during a hand-over that had another purpose. */
  async #incidentalLogins(): Promise<KeptSites> {
    const { passwordSites, shown } = this.#tracker;
    if (passwordSites.size === 0 || (await this.queryPage(this.tab, showsSignIn)) !== false) return new Map();
    return new Map(passwordSites.values().map((site) => [site, originsOfSite(site, shown)]));
  }

  /** The user's answer to which sites to keep. */
  keep(sites: string[]): void {
    const { step } = this;
    if (step?.at !== 'choosing') return;
    this.#showStep({ at: 'working', doing: 'Saving your login…' });
    this.#resolveChoice?.(step.sites.filter((site) => sites.includes(site)));
  }

  cancel(): void {
    this.stop(this.#cancellation);
  }

  stop(failure: Failure): void {
    this.#stopped.abort(failure);
    if (!this.#isRunningSteps) this.#end(failure);
  }

  #showStep(step: SignInStep): void {
    if (isDeepStrictEqual(step, this.step)) return;
    this.step = step;
    this.emit('step');
  }

  #signInContext(url: URL): SignInContext {
    const { tab, site, terms } = this;
    const { signal } = this.#stopped;
    return {
      url,
      site,
      tab,
      signal,
      profile: terms.session.profile,
      logins: terms.session.logins,
      keep: terms.keep,
      show: (step) => this.#showStep(step),
      choose: (step) => {
        const chosen = new Promise<string[]>((resolve) => (this.#resolveChoice = resolve));
        this.#showStep(step);
        return abortable(chosen, signal);
      },
      onCancel: (failure) => (this.#cancellation = failure),
      advise: (advice, caveat) => Object.assign(this, { advice, caveat }),
      touch: () => this.touch(),
    };
  }

  /** Runs in the tab's queue, so that the tab is not closed as idle while it is hidden. */
  async #runSteps(steps: () => Promise<KeptSites>): Promise<void> {
    const { signal } = this.#stopped;
    this.#isRunningSteps = true;
    await this.tab.queue.run(steps).then(
      (kept) => this.#succeed(kept),
      (error: unknown) => this.#end(asFailure(signal.aborted ? signal.reason : error)),
    );
  }

  /** Reports success only once the login is on disk. */
  async #succeed(kept: KeptSites): Promise<void> {
    const { session, tab, signsIn } = this.terms;
    try {
      for (const origin of kept.values().flatMap((origins) => origins)) this.origins.add(origin);
      await session.profile.save(this.origins);
      if (this.#endedAt !== undefined) return;
      await this.rememberOffer.settle();
      const own = originsOfSite(this.site, this.origins);
      for (const [site, origins] of signsIn ? kept.set(this.site, own) : kept) session.recordLogin(site, origins);
      this.#end({ url: tab.shownUrl, title: tab.title });
    } catch (error) {
      this.#end(asFailure(error));
    }
  }

  #end(outcome: Located | Failure): void {
    if (this.#endedAt !== undefined) return;
    this.#endedAt = Date.now();
    this.#attemptAtEnd = this.tab.navigation.attempt;
    clearTimeout(this.#idleTimer);
    this.#cleanUp.dispose();
    this.terms.session.handOver = undefined;
    this.tab.markUsed();
    this.#outcome.resolve(outcome);
    this.terms.changed();
  }
}
