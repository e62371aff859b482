import { EventEmitter } from 'node:events';
import { existsSync, globSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { GrantTerms } from '#app/contract/connector.ts';
import {
  sessionKey,
  type UserFiles,
  type HandOverView,
  type LoginView,
  type SessionView,
} from '#app/contract/sessions.ts';
import { portOf } from '#app/addresses/url.ts';
import { allows } from '#app/addresses/allowlist.ts';
import { isLocalHost } from '#app/addresses/local-address.ts';
import type { Browser, CallScope, Deletion } from '#app/interfaces/browser.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure } from '#app/base/failure.ts';
import { filesIn, grantFolder } from '#app/files/session-files.ts';
import { RecipeStore } from '#app/recipes/recipe-store.ts';
import { maySignIn } from './sign-in/known-logins.ts';
import type { SessionsOverview, SettingsSource } from '#app/interfaces/services.ts';
import { ignore } from '#app/base/async.ts';
import { refusalByName } from '#app/fence/index.ts';
import { RefNumbers } from '#app/store/ref-numbers.ts';
import { SessionStore } from '#app/store/session-store.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { gatherUserFiles, moveToTrash } from './trash.ts';
import { ElectronCallerSession, type SessionDirectory } from './caller-session.ts';
import type { Presenter } from './hand-over.ts';
import { removeFolders, Session, type SessionServices } from './session.ts';
import { removeTemporaryProfiles } from '../external-browser/temporary-browser.ts';
import { removeUnfinishedDownloads } from '../profile/downloads.ts';
import type { Tab } from '../tab/tab.ts';
import { TabLimits } from './tab-limits.ts';

interface SessionsOptions {
  storage: Storage;
  settings: SettingsSource;
  present: Presenter;
  /** Removes what is stored about a session outside its own folders. */
  onDeleted(name: string): Promise<void>;
}

/** All sessions. Emits `change` when anything that the user sees of them changes. */
export class Sessions extends EventEmitter<{ change: [] }> implements Browser, SessionsOverview, SessionDirectory {
  readonly present: Presenter;
  readonly settings: SettingsSource;
  readonly #options: SessionsOptions;
  readonly #services: SessionServices;
  readonly #limits: TabLimits;
  readonly #sessions = new Map<string, Session>();

  constructor(options: SessionsOptions) {
    super();
    const { storage, settings } = options;
    const store = new SessionStore(storage);
    const downloadsRoot = join(storage.folder, 'downloads');
    this.#options = options;
    this.present = options.present;
    this.settings = settings;
    this.#limits = new TabLimits(settings, () => this.changed());
    this.#services = {
      store,
      settings,
      downloadsRoot,
      temporaryProfilesRoot: join(storage.folder, 'borrowed'),
      budget: this.#limits,
      refNumbers: new RefNumbers(storage, store.all.length > 0),
      notify: (notice) => storage.notify(notice),
      changed: () => this.changed(),
    };
    for (const record of store.all) this.#sessions.set(record.id, new Session(record, this.#services));
    if (store.deletedIds.length > 0) {
      removeFolders(store.deletedIds.flatMap((id) => [join(store.folder, id), join(downloadsRoot, id)]))
        .then(() => store.forgetDeleted())
        .catch(ignore);
    }
    removeUnfinishedDownloads(downloadsRoot);
    removeTemporaryProfiles(this.#services.temporaryProfilesRoot);
    settings.follow(() =>
      Promise.all(this.#all.map(async (session) => session.openProfile?.applyRules())).then(ignore),
    );
    app.on('child-process-gone', (_event, { serviceName }) => {
      if (serviceName === 'network.mojom.NetworkService')
        for (const session of this.#all) session.openProfile?.recover();
    });
  }

  get #all(): Session[] {
    return [...this.#sessions.values()];
  }

  get openTabs(): number {
    return this.#limits.tabs.size;
  }

  changed(): void {
    this.emit('change');
  }

  callerSession(scope: CallScope): ElectronCallerSession {
    return new ElectronCallerSession(scope, this);
  }

  find(name: string): Session | undefined {
    return this.#sessions.get(this.#services.store.find(name)?.id ?? '');
  }

  /** `maySee` limits which other sessions the failure names. */
  require(name: string, maySee: (session: string) => boolean = () => true): Session {
    const session = this.find(name);
    if (session) return session;
    const others = this.#all.map((each) => each.name).filter(maySee);
    throw new Failure(
      'no_session',
      `There is no session "${name}". ${others.length > 0 ? `The sessions are ${others.join(', ')}.` : 'There are none yet.'} web_navigate makes one.`,
    );
  }

  create(name: string): Session {
    if (this.#sessions.size >= LIMITS.sessions)
      throw new Failure(
        'limit_exceeded',
        `There are ${LIMITS.sessions} sessions already. Use one of them, or delete one.`,
      );
    const session = new Session(this.#services.store.add(name), this.#services);
    this.#sessions.set(session.id, session);
    this.changed();
    return session;
  }

  session(scope: CallScope, create: boolean): Session {
    if (!create || this.find(scope.session)) return this.require(scope.session, (name) => scope.maySee(name));
    const session = this.create(scope.session);
    scope.notes.push(`Session "${session.name}" is new, with no logins.`);
    return session;
  }

  findTab(id: string): { session: Session; tab: Tab } {
    for (const session of this.#all) {
      const tab = session.tabs.find((each) => each.id === id);
      if (tab) return { session, tab };
    }
    throw new Failure('no_page', 'That tab has been closed.');
  }

  list(): SessionView[] {
    return this.#all.map((session) => session.view());
  }

  handOvers(): HandOverView[] {
    return this.#all.flatMap(({ handOver }) => handOver?.view ?? []);
  }

  /** A remote caller is not told of logins, or their origins, that it could not reach. */
  sessionsFor(scope: CallScope): SessionView[] {
    const { caller } = scope;
    const { local_exceptions } = this.settings.current.connector;
    const maySeeSite = ({ site }: { site: string }): boolean =>
      caller.kind === 'local' ||
      ((!isLocalHost(site, []) || local_exceptions.some((entry) => entry.startsWith(`${site}:`))) &&
        (allows(caller.terms.allowlist, site) ||
          (caller.terms.allowlist ?? []).some((entry) => entry.endsWith(`.${site}`))));
    const mayReach = (origin: URL | null): boolean =>
      caller.kind === 'local' ||
      (origin !== null &&
        !refusalByName(
          { allowlists: [caller.terms.allowlist], refuseLocal: true, localExceptions: local_exceptions },
          origin.hostname,
          portOf(origin),
        ));
    const withVisibleOrigin = ({ origin, ...login }: LoginView): LoginView =>
      mayReach(URL.parse(origin ?? '')) ? { ...login, origin } : login;
    return this.#all
      .filter(({ name }) => scope.maySee(name))
      .map((session) => session.view(caller))
      .map((view) => ({ ...view, logins: view.logins.filter(maySeeSite).map(withVisibleOrigin) }));
  }

  describe(scope: CallScope): SessionView {
    const session = this.session(scope, false);
    session.refuseIfHandedOver();
    return session.view(scope.caller);
  }

  signedInTo(url: string, scope: CallScope): string[] {
    return this.#all
      .filter(({ name, logins }) => scope.maySee(name) && logins.some((login) => maySignIn(login, url)))
      .map(({ name }) => name);
  }

  downloadsFolder(session: string): string {
    return this.require(session).downloadsFolder;
  }

  async userFiles(name: string): Promise<UserFiles> {
    const { folder, downloadsFolder } = this.require(name);
    return {
      downloads: (await filesIn(downloadsFolder)).map((file) => file.name),
      recipes: new RecipeStore(folder).all().map((recipe) => recipe.name),
    };
  }

  /** One session at a time, since each starts a browser profile. False if any cookie is still in plain text. */
  async encryptCookies(): Promise<boolean> {
    let all = true;
    for (const session of this.#all) all = (await session.encryptCookies()) && all;
    return all;
  }

  /** The session's allowlist and permissions stay, or a caller could escape them by deleting and recreating it. */
  async delete(name: string): Promise<Deletion> {
    const session = this.require(name);
    const closed = session.tabs.length > 0;
    const { storage } = this.#options;
    // Do this first: after a crash, the next start deletes the folders of any session that is off the list.
    const gathered = gatherUserFiles(session, join(storage.folder, 'deleted'));
    this.#services.store.remove(session.id);
    this.#sessions.delete(session.id);
    this.changed();
    await Promise.all([session.removeData(), this.#options.onDeleted(session.name)]);
    const deletion = { deleted: session.name, closed, data_removed: true, name_forgotten: true };
    if (!gathered) return deletion;
    const { trashed, note } = await moveToTrash(gathered);
    if (!trashed) storage.notify(`Session "${session.name}" is deleted. ${note}`);
    return { ...deletion, notes: [note] };
  }

  release(caller: Caller): void {
    for (const session of this.#all) session.release(caller);
  }

  async dropRemote(grantId: string): Promise<void> {
    await Promise.all(this.#all.map(async (session) => session.openProfile?.dropRemote(grantId)));
    for (const session of this.#all) session.removeTabSet(grantId);
    const { folder } = this.#services.store;
    await removeFolders(globSync(`*/remote-${grantId}`, { cwd: folder }).map((path) => join(folder, path)));
  }

  async changeTerms(grantId: string, terms: GrantTerms): Promise<void> {
    const granted = terms.sessions.map(sessionKey);
    const change = async (session: Session): Promise<void> => {
      if (!granted.includes(sessionKey(session.name))) session.closeTabsOf(grantId, 'because its access was withdrawn');
      await session.openProfile?.applyRules();
    };
    await Promise.all(this.#all.map(change));
  }

  /** Gives a reconnected app the downloads and recipes of its earlier grant. */
  transferGrantFiles(fromGrant: string, toGrant: string): void {
    for (const { folder, downloadsFolder } of this.#all) {
      const recipes = new RecipeStore(folder);
      for (const folderOf of [(id: string) => grantFolder(downloadsFolder, id), (id: string) => recipes.folderOf(id)])
        if (existsSync(folderOf(fromGrant))) renameSync(folderOf(fromGrant), folderOf(toGrant));
    }
  }

  /** Ends any hand-overs and saves all logins, before the app quits. */
  async save(): Promise<void> {
    const save = async ({ handOver, openProfile }: Session): Promise<void> => {
      handOver?.stop(new Failure('cancelled_by_person', 'The user quit Perch before they had finished.'));
      await Promise.all([openProfile?.save(), handOver?.outcome]);
    };
    await Promise.allSettled(this.#all.map(save));
  }
}
