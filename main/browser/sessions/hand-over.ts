import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { SignInStep } from '#app/contract/hand-over.ts';
import type { HandOverView } from '#app/contract/sessions.ts';
import { isWeb } from '#app/addresses/url.ts';
import type { HandOverRequest } from '#app/interfaces/browser.ts';
import type { OtherBrowser, RunningBrowser } from '#app/settings/installed-browsers.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import type { Login } from './sign-in/known-logins.ts';
import { siteOf } from '#app/addresses/site.ts';
import { abortable, ignore, within } from '#app/base/async.ts';
import { BorrowedBrowser } from '../external-browser/external-browser.ts';
import type { Stores } from '../profile/origin-storage.ts';
import type { Journey } from '../tab/navigation-state.ts';
import { PageCall } from '../tab/page-call.ts';
import type { PasswordVault } from '../profile/password-vault.ts';
import type { Profile } from '../profile/profile.ts';
import { showsSignIn } from '../loading/settling.ts';
import type { Tab } from '../tab/tab.ts';
import { keepChosenSites, type Before } from './added-sites.ts';
import { signInElsewhere, takeFromBrowser } from './sign-in/in-external-browser.ts';
import { RememberOffer } from './sign-in/remember-offer.ts';
import type { KeptSites, SignInTurn } from './sign-in/turn.ts';

const UNTOUCHED_MS = 10 * 60_000;
const LOOK_MS = 3000;
const MAX_ORIGINS = 200;

export interface Presentation {
  raise(): void;
}

/** Puts a hand-over in front of the person, until its outcome. */
export type Presenter = (handOver: HandOver) => Presentation;

export function personHasControl(): Failure {
  return new Failure(
    'person_has_control',
    'The user has this session in a window just now. Try again when they are done; if you asked them, repeat that call to wait.',
  );
}

/** What a hand-over needs of its session. */
interface LentSession {
  readonly name: string;
  readonly tabs: Tab[];
  readonly profile: Profile;
  readonly passwords: PasswordVault;
  readonly logins: Login[];
  readonly borrowedRoot: string;
  handOver?: HandOver;
  noteLogin(site: string, origins: string[]): void;
}

interface Terms {
  session: LentSession;
  tab: Tab;
  kind: HandOverView['kind'];
  /** What `web_login` asked for. */
  url?: URL;
  /** What the session held before that address was opened. */
  before?: Before;
  /** The sites to keep, so that the person need not be asked. */
  keep?: string[];
  /** Where the person starts, if not in Perch's window. */
  browser?: OtherBrowser;
  /** Or where they are signed in already. */
  fromBrowser?: RunningBrowser;
  /** Whether it ends in a login, and so must not end at a sign-in form. */
  signsIn: boolean;
  asker?: { name: string; remote: boolean; reason?: string };
  present: Presenter;
  changed(): void;
}

/** The person's turn with a session. While it lasts, no caller reads or acts there. */
export class HandOver extends EventEmitter<{ step: [] }> {
  readonly id = randomUUID();
  readonly terms: Terms;
  readonly tab: Tab;
  readonly site: string;
  /** Every origin that its pages have used. */
  readonly origins = new Set<string>();
  /** Set once the person has left the page. */
  step?: SignInStep;
  /** For the person, once it has ended. */
  advice: string[] = [];
  /** For the caller too. */
  caveat?: string;
  readonly offer: RememberOffer;
  readonly #shown = new Set<string>();
  /** Of each origin that the session knew, as the person came to it. */
  readonly #storesBefore = new Map<string, Promise<Stores | undefined>>();
  /** The sites at which the person typed a password. */
  readonly #passwordSites = new Set<string>();
  readonly #stopped = new AbortController();
  readonly #ending = Promise.withResolvers<Located | Failure>();
  readonly #cleanUp = new DisposableStack();
  readonly #untouched: NodeJS.Timeout;
  readonly #presentation: Presentation;
  /** Steps are under way, which must clear up after themselves before it can end. */
  #inSteps = false;
  #borrowed?: BorrowedBrowser;
  #chosen?: (sites: string[]) => void;
  #cancellation = new Failure('cancelled_by_person', 'The user cancelled. Do not ask again unless they want you to.');
  #endedAt?: number;
  /** Every action and navigation of a caller begins another. */
  #journeyAtEnd?: Journey;

  constructor(terms: Terms) {
    super();
    const { session, tab } = terms;
    this.terms = terms;
    this.tab = tab;
    this.site = siteOf(terms.url?.href ?? tab.url);
    this.#untouched = setTimeout(
      () =>
        this.stop(
          new Failure(
            'timeout',
            `The user did not touch the window for ${UNTOUCHED_MS / 60_000} minutes, so it was closed. Ask them before trying again.`,
          ),
        ),
      UNTOUCHED_MS,
    );
    if (terms.url) this.origins.add(terms.url.origin);
    session.handOver = this;
    for (const each of session.tabs) each.emit('interrupted', personHasControl());
    if (tab.partition.remote) this.#cleanUp.use(session.profile.signingIn(tab.partition));
    this.follow(tab);
    this.offer = this.#cleanUp.use(new RememberOffer(tab, session.passwords, terms.url));
    const onClosed = (why: string): void =>
      this.stop(
        new Failure(
          'cancelled_by_person',
          `The page was closed ${why} before the user had finished. Ask them what they want.`,
        ),
      );
    tab.once('closed', onClosed);
    this.#cleanUp.defer(() => tab.off('closed', onClosed));
    if (terms.browser) this.useBrowser(terms.browser);
    if (terms.fromBrowser) this.takeFrom(terms.fromBrowser);
    this.#presentation = terms.present(this);
    terms.changed();
  }

  get outcome(): Promise<Located | Failure> {
    return this.#ending.promise;
  }

  /** Whether it ended by the person's own doing, or for want of it. */
  get wasStopped(): boolean {
    return this.#stopped.signal.aborted;
  }

  get view(): HandOverView {
    const { session, kind, asker } = this.terms;
    return { id: this.id, session: session.name, kind, app: asker?.name, site: this.site };
  }

  /** Whether a request is this one, made again. */
  answers(url: URL | undefined): boolean {
    if (this.#endedAt !== undefined && Date.now() - this.#endedAt > UNTOUCHED_MS) return false;
    return url
      ? this.terms.kind === 'login' && url.port === this.terms.url?.port && siteOf(url.href) === this.site
      : this.terms.kind === 'show';
  }

  /** Whether it has ended, and the caller has since gone on to something that the person has not seen. */
  isOutdated({ url, reason }: HandOverRequest, tab: Tab | undefined): boolean {
    if (this.#endedAt === undefined) return false;
    const asksAnew = !url && reason !== undefined && reason !== this.terms.asker?.reason;
    return asksAnew || (tab ?? this.tab) !== this.tab || this.tab.navigation.journey !== this.#journeyAtEnd;
  }

  outcomeWithin(ms: number): Promise<Located | Failure | undefined> {
    return within(ms, this.outcome);
  }

  raise(): void {
    this.#presentation.raise();
  }

  touch(): void {
    if (this.#endedAt === undefined) this.#untouched.refresh();
  }

  /** Counts a page, the first or a popup, as part of the hand-over. */
  follow(tab: Tab): void {
    const note = (url: string): void => {
      const address = URL.parse(url);
      if (isWeb(address) && this.origins.size < MAX_ORIGINS && !tab.partition.guard.refusal(address))
        this.origins.add(address.origin);
    };
    const onRequest = ({ request }: { request: { url: string } }): void => note(request.url);
    [tab.url, ...tab.navigation.journey.trail, ...tab.traffic.origins].forEach(note);
    tab.cdp.on('Network.requestWillBeSent', onRequest);
    const onChange = (): void => {
      const origin = URL.parse(tab.url)?.origin ?? '';
      if (!this.origins.has(origin) || this.#shown.has(origin)) return;
      this.#shown.add(origin);
      if (siteOf(origin) !== this.site && this.terms.before?.origins.includes(origin))
        this.#storesBefore.set(origin, this.terms.session.profile.storesOf(origin).catch(ignore));
    };
    const onPassword = (): void => void this.#passwordSites.add(siteOf(tab.url));
    tab.secrets.on('password', onPassword);
    onChange();
    tab.on('change', onChange);
    this.#cleanUp.defer(() => {
      tab.cdp.off('Network.requestWillBeSent', onRequest);
      tab.off('change', onChange);
      tab.secrets.off('password', onPassword);
    });
  }

  /** Puts a question to a page that the person has. `undefined` if it does not answer. */
  async look<Result>(tab: Tab, question: (call: PageCall) => Promise<Result>): Promise<Result | undefined> {
    using call = new PageCall(tab, { signal: AbortSignal.timeout(LOOK_MS) });
    await call.until(() => !tab.navigation.leaving && tab.navigation.parsed, LOOK_MS / 2).catch(ignore);
    return await question(call).catch(ignore);
  }

  async seemsSignedOut(): Promise<boolean> {
    const { tab } = this;
    if (!this.terms.signsIn || this.step) return false;
    const atForm = await this.look(tab, showsSignIn);
    return atForm !== false || tab.navigation.status === 401 || tab.navigation.failure !== undefined;
  }

  /** The person signs in there instead, and cannot come back to the page. */
  useBrowser(browser: OtherBrowser): void {
    this.#leavePage(`Starting ${browser.name}…`, (turn) => {
      this.#borrowed = new BorrowedBrowser(browser, this.terms.session.borrowedRoot, turn.signal);
      return signInElsewhere(turn, this.#borrowed, browser.name);
    });
  }

  takeFrom(browser: RunningBrowser): void {
    this.#leavePage(`Looking for ${browser.name}…`, (turn) => takeFromBrowser(turn, browser));
  }

  #leavePage(doing: string, steps: (turn: SignInTurn) => Promise<KeptSites>): void {
    const { url } = this.terms;
    if (!url || this.#inSteps || this.#endedAt !== undefined) return;
    this.offer.withdraw();
    this.origins.clear();
    this.origins.add(url.origin);
    this.#show({ at: 'working', doing });
    void this.#takeSteps(() => steps(this.#turn(url)));
  }

  /** The person says that they are done, wherever they are. */
  async finish(): Promise<void> {
    const { step } = this;
    const { url, before } = this.terms;
    if (step?.at === 'elsewhere') {
      this.#borrowed?.askToQuit();
      return this.#show({ ...step, quitting: true });
    }
    if (step?.at === 'choosing') return this.keep(step.ticked);
    if (this.#inSteps || this.#endedAt !== undefined) return;
    if (!url || !before) return this.#succeed(await this.#signedInOnTheWay());
    await this.#takeSteps(() =>
      keepChosenSites(this.#turn(url), {
        used: this.origins,
        shown: this.#shown,
        before,
        storesBefore: this.#storesBefore,
      }),
    );
  }

  /** The person may sign in during a turn that was not for that. */
  async #signedInOnTheWay(): Promise<KeptSites> {
    if (this.#passwordSites.size === 0 || (await this.look(this.tab, showsSignIn)) !== false) return new Map();
    const originsOf = (site: string): string[] => [...this.#shown].filter((origin) => siteOf(origin) === site);
    return new Map(this.#passwordSites.values().map((site) => [site, originsOf(site)]));
  }

  keep(sites: string[]): void {
    const { step } = this;
    if (step?.at !== 'choosing') return;
    this.#show({ at: 'working', doing: 'Saving your login…' });
    this.#chosen?.(step.sites.filter((site) => sites.includes(site)));
  }

  cancel(): void {
    this.stop(this.#cancellation);
  }

  stop(failure: Failure): void {
    this.#stopped.abort(failure);
    if (!this.#inSteps) this.#end(failure);
  }

  #show(step: SignInStep): void {
    if (isDeepStrictEqual(step, this.step)) return;
    this.step = step;
    this.emit('step');
  }

  #turn(url: URL): SignInTurn {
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
      show: (step) => this.#show(step),
      choose: (step) => {
        const chosen = new Promise<string[]>((resolve) => (this.#chosen = resolve));
        this.#show(step);
        return abortable(chosen, signal);
      },
      onCancel: (failure) => (this.#cancellation = failure),
      advise: (advice, caveat) => Object.assign(this, { advice, caveat }),
      touch: () => this.touch(),
    };
  }

  /** In the tab's queue, so that it is not closed as idle while it is out of sight. */
  async #takeSteps(steps: () => Promise<KeptSites>): Promise<void> {
    const { signal } = this.#stopped;
    this.#inSteps = true;
    await this.tab.queue.run(steps).then(
      (kept) => this.#succeed(kept),
      (error: unknown) => this.#end(asFailure(signal.aborted ? signal.reason : error)),
    );
  }

  /** Only once the login is on disk. */
  async #succeed(kept: KeptSites): Promise<void> {
    const { session, tab, signsIn } = this.terms;
    try {
      for (const origin of kept.values().flatMap((origins) => origins)) this.origins.add(origin);
      await session.profile.save(this.origins);
      if (this.#endedAt !== undefined) return;
      await this.offer.settle();
      const own = [...this.origins].filter((origin) => siteOf(origin) === this.site);
      for (const [site, origins] of signsIn ? kept.set(this.site, own) : kept) session.noteLogin(site, origins);
      this.#end({ url: tab.shownUrl, title: tab.title });
    } catch (error) {
      this.#end(asFailure(error));
    }
  }

  #end(outcome: Located | Failure): void {
    if (this.#endedAt !== undefined) return;
    this.#endedAt = Date.now();
    this.#journeyAtEnd = this.tab.navigation.journey;
    clearTimeout(this.#untouched);
    this.#cleanUp.dispose();
    this.terms.session.handOver = undefined;
    this.tab.markUsed();
    this.#ending.resolve(outcome);
    this.terms.changed();
  }
}
