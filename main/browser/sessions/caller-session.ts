import type { CallScope, CallerSession, HandOverRequest, Page, Picture, TabSummary } from '#app/interfaces/browser.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { requireBrowser, type RunningBrowser } from '#app/settings/installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import { findDownload, grantFolder } from '#app/files/session-files.ts';
import type { CallHistory } from '#app/steps/call-history.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { abortable, ignore } from '#app/base/async.ts';
import { noteOfSiteTools } from '../actions/site-tools.ts';
import { recorded } from '../actions/step-recorder.ts';
import { collectPastDocuments } from '../tab/past-documents.ts';
import { PageCall } from '../tab/page-call.ts';
import { HandOver, personHasControl, type Presenter } from './hand-over.ts';
import { navigate } from '../loading/navigate.ts';
import { pageOf, type Surroundings } from './page.ts';
import { noteToldRefs } from '../reading/told-refs.ts';
import { readDownload, showDownload } from '../reading/files.ts';
import { requirePage } from '../reading/reading.ts';
import type { Session } from './session.ts';
import { showsSignIn } from '../loading/settling.ts';
import type { Tab } from '../tab/tab.ts';
import { BY_CALLER, type TabSet } from './tab-set.ts';

const LOGIN_PAGE_MS = 20_000;
/** The person can do something about these; about any other failure, a window would show nothing of use. */
export const SHOWABLE = new Set([undefined, 'login_required', 'http_error', 'nav_blank', 'dialog_open']);

const NO_SCREEN =
  'No window was opened: Perch was started with no screen, so nobody could see one. Ask the user to run `perch quit`, and to start Perch again from their desktop.';

/** No tool can ask for this. */
type Request = HandOverRequest & { fromBrowser?: RunningBrowser; onAdvice?(advice: string[]): void };

export interface Directory {
  /** Fails with `no_session` unless `create` is set. */
  session(scope: CallScope, create: boolean): Session;
  /** The other sessions that the caller may know of and that have a login there. */
  signedInTo(url: string, scope: CallScope): string[];
  uploadFolders(): string[];
  signInBrowser(): string | null;
  present: Presenter;
  changed(): void;
}

export class ElectronCallerSession implements CallerSession {
  readonly #scope: CallScope;
  readonly #directory: Directory;

  constructor(scope: CallScope, directory: Directory) {
    this.#scope = scope;
    this.#directory = directory;
  }

  withPage<Result>(choice: { tab?: string; open?: boolean }, use: (page: Page) => Promise<Result>): Promise<Result> {
    const { session, set } = this.#reach(choice.open ?? false);
    session.refuseIfHandedOver();
    const tab = choice.open && !choice.tab && !set.current ? set.open() : set.pick(choice.tab);
    const consider = (navigation: Navigation, requestedUrl: string): Navigation => {
      this.#scope.url = navigation.url;
      if (navigation.error !== 'login_required') return navigation;
      session.noteWall(requestedUrl);
      // An outcome that was never collected must not answer the next request to sign in.
      set.handOver = undefined;
      const others = this.#directory.signedInTo(requestedUrl, this.#scope).filter((name) => name !== session.name);
      return others.length === 0
        ? navigation
        : {
            ...navigation,
            message: `${navigation.message} Or use a session that has a login there: ${others.join(', ')}.`,
          };
    };
    this.#scope.onAnswer?.set(tab, (answer) => noteToldRefs(tab, answer));
    const around = {
      consider,
      tabs: set.tabs,
      downloads: set.downloads,
      uploadFolders: this.#directory.uploadFolders(),
    };
    return this.#callOn(session, tab, async (call) => {
      const open: Surroundings['open'] = async (opening) =>
        (await session.signInAgain.open({ ...opening, call, scope: this.#scope })).navigation;
      if (this.#scope.replay && session.signInAgain.isPossible) this.#scope.replay.signIns = session.signInAgain;
      const result = await recorded(call, this.#scope, () => use(pageOf(call, { ...around, open })));
      const { navigation = result } = Object(result) as Effects;
      if ((Object(navigation) as Navigation).loaded && !this.#scope.replay)
        this.#scope.notes.push(...(await noteOfSiteTools(call)));
      return result;
    });
  }

  async readFile(name: string): Promise<{ text: string; notes: string[] }> {
    const { text, gaps } = await readDownload(await this.#findFile(name), this.#scope.signal);
    return { text, notes: gaps };
  }

  async showFile(name: string, page?: number): Promise<Picture> {
    return showDownload(await this.#findFile(name), this.#scope.signal, page);
  }

  /** It needs no tab, so it opens no profile. */
  #findFile(name: string): Promise<string> {
    const { caller } = this.#scope;
    const session = this.#directory.session(this.#scope, false);
    session.refuseIfHandedOver();
    const remote = caller.kind === 'remote';
    return findDownload(
      remote ? grantFolder(session.downloadsFolder, caller.id) : session.downloadsFolder,
      name,
      remote,
    );
  }

  disown(name: string | undefined, reason: string): void {
    try {
      const { session, set } = this.#reach(false);
      const tab = set.pick(name);
      if (session.handOver || tab.queue.busy) return;
      tab.navigation.begin();
      tab.markLost(reason);
    } catch {
      // With no tab, there is no page to mistake.
    }
  }

  trail(name: string | undefined): CallHistory | undefined {
    const { set } = this.#reach(false);
    const tab = name ? set.pick(name) : set.current;
    tab?.secrets.shareWith(this.#scope.secrets);
    return tab?.trail;
  }

  tabs(): TabSummary[] {
    const { session, set } = this.#reach(false);
    session.refuseIfHandedOver();
    return set.tabs.map((tab) => ({
      tab: tab.name,
      url: tab.shownUrl,
      title: tab.title,
      current: tab === set.current,
    }));
  }

  async newTab(): Promise<void> {
    const { session, set } = this.#reach(true);
    session.refuseIfHandedOver();
    await this.#callOn(session, set.open(), async () => undefined);
  }

  switchTo(name: string | undefined): void {
    if (!name) throw new Failure('invalid_arguments', 'Give the tab to switch to. web_tabs lists them.');
    const { session, set } = this.#reach(false);
    session.refuseIfHandedOver();
    set.current = set.pick(name);
  }

  async closeTab(name: string | undefined): Promise<void> {
    const { session, set } = this.#reach(false);
    session.refuseIfHandedOver();
    await this.#closeTabs([set.pick(name)]);
  }

  async close(): Promise<number> {
    const session = this.#directory.session(this.#scope, false);
    session.refuseIfHandedOver();
    const tabs = [...(session.tabsOf(this.#scope)?.tabs ?? [])];
    await session.openProfile?.save().catch(ignore);
    await this.#closeTabs(tabs);
    return tabs.length;
  }

  async #closeTabs(tabs: Tab[]): Promise<void> {
    await Promise.all(
      tabs.map(async (tab) => {
        if (await tab.closePastGuard(BY_CALLER))
          this.#scope.notes.push(`Tab ${tab.name} had unsaved work, by its page's word, which went with it.`);
      }),
    );
  }

  async handOver(request: Request, tabName: string | undefined): Promise<Located> {
    const { caller, signal } = this.#scope;
    const deadline = performance.now() + request.waitMs;
    const { session, set } = this.#reach(request.url !== undefined);
    if (set.handOver?.isOutdated(request, tabName ? set.pick(tabName) : set.current)) set.handOver = undefined;
    const joinable = [
      set.handOver,
      caller.kind === 'local' && !session.handOver?.tab.partition.remote ? session.handOver : undefined,
    ];
    const handOver =
      joinable.find((each) => each?.answers(request.url)) ??
      (await this.#beginHandOver(session, set, request, tabName));
    if (!(handOver instanceof HandOver)) return handOver;
    set.handOver = handOver;
    const outcome = await abortable(handOver.outcomeWithin(Math.max(0, deadline - performance.now())), signal);
    if (!outcome)
      throw new Failure(
        'waiting_for_person',
        'The window is open, and the user has not finished. Make the same call again to go on waiting.',
      );
    set.handOver = undefined;
    request.onAdvice?.(handOver.advice);
    if (outcome instanceof Failure) throw outcome;
    if (handOver.caveat) this.#scope.notes.push(handOver.caveat);
    // The page may have gone on by itself since the person pressed Done.
    const { tab } = handOver;
    tab.secrets.shareWith(this.#scope.secrets);
    const page = tab.closed ? outcome : { url: tab.url, title: tab.title };
    this.#scope.url = page.url;
    return page;
  }

  /** Gives the page instead, if a remembered password has signed in. */
  #beginHandOver(
    session: Session,
    set: TabSet,
    { url, reason, waitMs, keep, fromBrowser, browser: choice = this.#directory.signInBrowser() }: Request,
    tabName: string | undefined,
  ): Promise<HandOver | Located> {
    const { caller } = this.#scope;
    session.refuseIfHandedOver();
    const browser = url && choice !== null ? requireBrowser(choice) : undefined;
    const isPerson = caller.id === PERSON.id;
    const triesPassword = url && !isPerson && session.passwords.at(url.href) !== undefined;
    const requireScreen = (): void => {
      if (!isPerson && process.env.PERCH_VIRTUAL_DISPLAY === '1') throw new Failure('browser_failed', NO_SCREEN);
    };
    if (!triesPassword) requireScreen();
    const tab = url && !tabName && !set.current ? set.open() : set.pick(tabName);
    const joined = (error: unknown): HandOver => {
      // The same request, made twice at once, has opened the window meanwhile.
      if (session.handOver?.tab === tab && session.handOver.answers(url)) return session.handOver;
      throw error;
    };
    return this.#callOn(session, tab, async (call) => {
      if (url) tab.partition.ledger.forget(tab);
      const before = url && { cookies: await session.profile.cookies(), origins: session.origins.all };
      // The address may work only once. Opening one that is refused requests nothing, and says why.
      const opensHere = url && ((!browser && !fromBrowser) || triesPassword || tab.partition.guard.refusal(url));
      const open = (address: URL): Promise<Navigation> =>
        navigate(call, address, Math.min(waitMs + 3000, LOGIN_PAGE_MS));
      const { navigation, signedIn } = triesPassword
        ? await session.signInAgain.open({ call, scope: this.#scope, url, first: () => open(url), again: open })
        : { navigation: opensHere && (await open(url)), signedIn: false };
      if (signedIn) return { url: tab.url, title: tab.title };
      requireScreen();
      if (navigation && navigation.error && !SHOWABLE.has(navigation.error))
        throw new Failure(navigation.error, navigation.message ?? '');
      if (!url && !tab.dialogs.open) await requirePage(call);
      const signsIn = url !== undefined || (!tab.dialogs.open && (await showsSignIn(call)));
      if (!browser && signsIn && tab.secrets.scripted && !tab.dialogs.open) await this.#shedScripts(call);
      if (session.handOver) throw personHasControl();
      const asker = isPerson ? undefined : { name: caller.name, remote: caller.kind === 'remote', reason };
      return new HandOver({
        session,
        tab,
        kind: url ? 'login' : 'show',
        url,
        before,
        keep,
        browser,
        fromBrowser,
        signsIn,
        asker,
        present: this.#directory.present,
        changed: () => this.#directory.changed(),
      });
    }).catch(joined);
  }

  /** A script that the caller left in the page could listen as the person types. */
  async #shedScripts(call: PageCall): Promise<void> {
    const url = new URL(call.tab.url);
    await call.tab.leave();
    await navigate(call, url, LOGIN_PAGE_MS);
    this.#scope.notes.push('The sign-in page was loaded again first, because a script of yours had run in it.');
  }

  #reach(create: boolean): { session: Session; set: TabSet } {
    const { caller } = this.#scope;
    const session = this.#directory.session(this.#scope, create);
    const set = session.tabsOf(this.#scope) ?? session.newTabSet(caller);
    this.#scope.untoldWrites = set.untoldWrites;
    this.#scope.secrets.places = session.profile.secretPlaces;
    return { session, set };
  }

  #callOn<Result>(session: Session, tab: Tab, use: (call: PageCall) => Promise<Result>): Promise<Result> {
    const scope = this.#scope;
    if (tab.partition.ledger.waitsForPerson(tab))
      throw new Failure(
        'waiting_for_person',
        'Nothing was done: an earlier call on this tab waits for the person to allow a change. Make that call again to go on waiting.',
      );
    return tab.queue.run(async () => {
      session.refuseIfHandedOver();
      if (tab.closed) throw tab.obstacle;
      using call = new PageCall(tab, scope);
      await abortable(Promise.all([tab.ready, session.profile.prepare(tab.partition)]), call.signal);
      using _painting = tab.surface.paint();
      session.markUsed();
      // Before as well as after: the call may take the tab to another site, or be cut short.
      tab.secrets.shareWith(scope.secrets);
      try {
        return await use(call);
      } catch (error) {
        if (error instanceof Failure && error.code === 'timeout') await tab.stopFrozenScript();
        throw error;
      } finally {
        tab.markUsed();
        collectPastDocuments(tab);
        tab.secrets.shareWith(scope.secrets);
        scope.url ??= tab.url;
        const { notes, blockedHosts, localNetworkSites } = tab.news.take();
        scope.notes.push(...notes);
        for (const host of blockedHosts) scope.blockedHosts.add(host);
        if (localNetworkSites.length > 0) scope.localNetworkSites = localNetworkSites;
      }
    });
  }
}

/** Stands for the person when they sign in without being asked. */
export const PERSON = { kind: 'local', id: 'person', name: 'You' } as const;
