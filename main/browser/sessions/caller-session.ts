import type { CallScope, CallerSession, Page, Picture, TabSummary } from '#app/interfaces/browser.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { Failure } from '#app/base/failure.ts';
import { findDownload, grantFolder } from '#app/files/session-files.ts';
import type { CallHistory } from '#app/steps/call-history.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { ignore } from '#app/base/async.ts';
import { noteOfSiteTools } from '../actions/site-tools.ts';
import { withStepRecording } from '../actions/step-recorder.ts';
import { rememberRefsIn } from '../reading/answer-refs.ts';
import { readDownload, showDownload } from '../reading/files.ts';
import type { Tab } from '../tab/tab.ts';
import { callOnTab } from './call-on-tab.ts';
import { pageOf } from './page.ts';
import { requestHandOver, type HandOverHost, type HandOverOptions } from './request-hand-over.ts';
import type { Session } from './session.ts';
import { BY_CALLER, type TabSet } from './tab-set.ts';

/** What a caller's session needs from the list of all sessions. */
export interface SessionDirectory extends HandOverHost {
  /** Fails with `no_session` unless `create` is set. */
  session(scope: CallScope, create: boolean): Session;
  /** The sessions that the caller may see and that have a login for the address. */
  signedInTo(url: string, scope: CallScope): string[];
}

/** One caller's tabs in one session, for the length of one call. */
export class ElectronCallerSession implements CallerSession {
  readonly #scope: CallScope;
  readonly #directory: SessionDirectory;

  constructor(scope: CallScope, directory: SessionDirectory) {
    this.#scope = scope;
    this.#directory = directory;
  }

  withPage<Result>(choice: { tab?: string; open?: boolean }, use: (page: Page) => Promise<Result>): Promise<Result> {
    const { session, set } = this.#resolveUnlessHandedOver(choice.open ?? false);
    const tab = choice.open && !choice.tab && !set.current ? set.open() : set.pick(choice.tab);
    this.#scope.onAnswer?.set(tab, (answer) => rememberRefsIn(tab, answer));
    const uploadFolders = this.#directory.settings.current.upload_folders;
    return callOnTab(this.#scope, session, tab, async (call) => {
      const page = pageOf(call, {
        tabs: set.tabs,
        downloads: set.downloads,
        uploadFolders,
        afterNavigation: (navigation) => this.#afterNavigation(session, set, navigation),
        open: async (request) => (await session.autoSignIn.open({ ...request, call, scope: this.#scope })).navigation,
      });
      if (this.#scope.replay && session.autoSignIn.isPossible) this.#scope.replay.signIns = session.autoSignIn;
      const result = await withStepRecording(call, this.#scope, () => use(page));
      // The result may be a navigation, or an action's effects that include one.
      const { navigation = result } = Object(result) as Effects;
      if ((Object(navigation) as Navigation).loaded && !this.#scope.replay)
        this.#scope.notes.push(...(await noteOfSiteTools(call)));
      return result;
    });
  }

  /** Records where a navigation ended. At a sign-in wall, it also suggests sessions that have a login there. */
  #afterNavigation(session: Session, set: TabSet, navigation: Navigation): Navigation {
    this.#scope.url = navigation.url;
    if (navigation.error !== 'login_required') return navigation;
    const requestedUrl = navigation.redirects[0] ?? navigation.url;
    session.setExpired(requestedUrl, true);
    // The uncollected outcome of an earlier hand-over must not answer the next request to sign in.
    set.handOver = undefined;
    const others = this.#directory.signedInTo(requestedUrl, this.#scope).filter((name) => name !== session.name);
    if (others.length === 0) return navigation;
    const message = `${navigation.message} Or use a session that has a login there: ${others.join(', ')}.`;
    return { ...navigation, message };
  }

  async readFile(name: string): Promise<{ text: string; notes: string[] }> {
    const { text, gaps } = await readDownload(await this.#findFile(name), this.#scope.signal);
    return { text, notes: gaps };
  }

  async showFile(name: string, page?: number): Promise<Picture> {
    return showDownload(await this.#findFile(name), this.#scope.signal, page);
  }

  /** Needs no tab, so it does not open the profile. */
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

  markStale(name: string | undefined, reason: string): void {
    try {
      const { session, set } = this.#resolve(false);
      const tab = set.pick(name);
      if (session.handOver || tab.queue.busy) return;
      tab.navigation.begin();
      tab.markLost(reason);
    } catch {
      // With no tab, there is no stale page to guard against.
    }
  }

  callHistory(name: string | undefined): CallHistory | undefined {
    const { set } = this.#resolve(false);
    const tab = name ? set.pick(name) : set.current;
    tab?.secrets.shareWith(this.#scope.secrets);
    return tab?.callHistory;
  }

  tabs(): TabSummary[] {
    const { set } = this.#resolveUnlessHandedOver(false);
    return set.tabs.map((tab) => ({
      tab: tab.name,
      url: tab.shownUrl,
      title: tab.title,
      current: tab === set.current,
    }));
  }

  async newTab(): Promise<void> {
    const { session, set } = this.#resolveUnlessHandedOver(true);
    await callOnTab(this.#scope, session, set.open(), async () => undefined);
  }

  switchTo(name: string | undefined): void {
    if (!name) throw new Failure('invalid_arguments', 'Give the tab to switch to. web_tabs lists them.');
    const { set } = this.#resolveUnlessHandedOver(false);
    set.current = set.pick(name);
  }

  async closeTab(name: string | undefined): Promise<void> {
    const { set } = this.#resolveUnlessHandedOver(false);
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
        if (await tab.forceClose(BY_CALLER))
          this.#scope.notes.push(`Tab ${tab.name} had unsaved work, by its page's word, which went with it.`);
      }),
    );
  }

  async handOver(request: HandOverOptions, tabName: string | undefined): Promise<Located> {
    const deadline = performance.now() + request.waitMs;
    const { session, set } = this.#resolve(request.url !== undefined);
    return requestHandOver({ scope: this.#scope, host: this.#directory, session, set, tabName }, request, deadline);
  }

  #resolveUnlessHandedOver(create: boolean): { session: Session; set: TabSet } {
    const found = this.#resolve(create);
    found.session.refuseIfHandedOver();
    return found;
  }

  /** Finds the session and the caller's tabs in it. With `create`, a missing session is made. */
  #resolve(create: boolean): { session: Session; set: TabSet } {
    const { caller } = this.#scope;
    const session = this.#directory.session(this.#scope, create);
    const set = session.tabsOf(this.#scope) ?? session.newTabSet(caller);
    this.#scope.unreportedWrites = set.unreportedWrites;
    this.#scope.secrets.places = session.profile.secretPlaces;
    return { session, set };
  }
}
