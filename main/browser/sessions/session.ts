import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionView } from '#app/contract/sessions.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { loginsAt, withLogin } from './sign-in/known-logins.ts';
import type { RefNumbers } from '#app/store/ref-numbers.ts';
import type { SessionRecord, SessionStore } from '#app/store/session-store.ts';
import { personHasControl, type HandOver } from './hand-over.ts';
import { siteOfCookie } from '../profile/cookie-jar.ts';
import { requireCookieKey } from '../profile/cookie-key.ts';
import { CookieVault } from '../profile/cookie-vault.ts';
import { Downloads } from '../profile/downloads.ts';
import { PasswordVault } from '../profile/password-vault.ts';
import { Profile } from '../profile/profile.ts';
import { VisitedOrigins } from '../profile/visited-origins.ts';
import type { Tab } from '../tab/tab.ts';
import { AutoSignIn } from './sign-in/automatic.ts';
import { TabSet, type TabBudget } from './tab-set.ts';

/** `last_used` is written to disk at most this often. */
const LAST_USED_STEP_MS = 60_000;

export interface SessionServices {
  store: SessionStore;
  settings: SettingsSource;
  downloadsRoot: string;
  /** Holds external browsers' throwaway profiles. */
  temporaryProfilesRoot: string;
  budget: TabBudget;
  refNumbers: RefNumbers;
  notify(notice: string): void;
  changed(): void;
}

/** A named session: who has which tabs in it, and which logins it knows of. Its profile opens on first use. */
export class Session {
  readonly id: string;
  readonly name: string;
  /** While this is set, the user controls the session. */
  handOver?: HandOver;
  readonly passwords: PasswordVault;
  readonly autoSignIn: AutoSignIn;
  readonly #services: SessionServices;
  readonly #vault: CookieVault;
  #origins?: VisitedOrigins;
  #sets: TabSet[] = [];
  #profile?: Profile;
  #lastUsed: string;
  #downloadCount = 0;

  constructor({ id, name, last_used }: SessionRecord, services: SessionServices) {
    this.id = id;
    this.name = name;
    this.#lastUsed = last_used;
    this.#services = services;
    this.#vault = new CookieVault(this.folder, this.#notify);
    this.passwords = new PasswordVault(this.folder, this.#notify, () => services.changed());
    this.autoSignIn = new AutoSignIn(this, services.refNumbers);
  }

  readonly #notify = (notice: string): void => this.#services.notify(`Session "${this.name}": ${notice}`);

  get origins(): VisitedOrigins {
    return (this.#origins ??= new VisitedOrigins(this.folder));
  }

  get profile(): Profile {
    return (this.#profile ??= new Profile({
      name: this.name,
      folder: this.folder,
      vault: this.#vault,
      origins: this.origins,
      downloads: Downloads.ofSession(this.downloadsFolder, () => {
        this.#downloadCount++;
        this.#services.changed();
      }),
      settings: this.#services.settings,
      notify: this.#notify,
    }));
  }

  get downloadsFolder(): string {
    return join(this.#services.downloadsRoot, this.id);
  }

  get temporaryProfilesRoot(): string {
    return this.#services.temporaryProfilesRoot;
  }

  /** The profile if it is already open. Unlike `profile`, this never opens it. */
  get openProfile(): Profile | undefined {
    return this.#profile;
  }

  get tabs(): Tab[] {
    return this.#sets.flatMap(({ tabs }) => tabs);
  }

  get logins(): SessionRecord['logins'] {
    return this.#record?.logins ?? [];
  }

  get #record(): SessionRecord | undefined {
    return this.#services.store.all.find(({ id }) => id === this.id);
  }

  get folder(): string {
    return join(this.#services.store.folder, this.id);
  }

  /** The caller's tabs. A local caller that has never had one takes over the set most recently left by another. */
  tabsOf({ caller, notes }: CallScope): TabSet | undefined {
    const own = this.#sets.find((set) => set.caller.id === caller.id);
    if (caller.kind === 'remote' || own?.everHadTab || own?.handOver) return own;
    const abandoned = this.#sets
      .filter((set) => set.leftAt !== undefined && set !== own)
      .sort((a, b) => (b.leftAt ?? 0) - (a.leftAt ?? 0));
    // An empty set is still useful: it can say why its tab was closed.
    const inherited = abandoned.find((set) => set.tabs.length > 0 || set.handOver) ?? (own ? undefined : abandoned[0]);
    if (!inherited) return own;
    this.#sets = this.#sets.filter((set) => set !== own);
    if (inherited.current)
      notes.push(
        `You took over tab ${inherited.current.name}, left by ${inherited.caller.name === caller.name ? 'an earlier connection' : 'another app'}.`,
      );
    if (inherited.caller.name !== caller.name) for (const tab of inherited.tabs) tab.secrets.changeHands();
    inherited.caller = caller;
    inherited.leftAt = undefined;
    return inherited;
  }

  newTabSet(caller: Caller): TabSet {
    const set = new TabSet(caller, this.profile.partitionFor(caller), this.#services.budget, this.#services.refNumbers);
    this.#sets.push(set);
    return set;
  }

  /** Leaves a disconnected caller's tabs for the next caller, and drops the empty sets of earlier ones. */
  release(caller: Caller): void {
    const own = this.#sets.find((set) => set.caller.id === caller.id);
    if (!own) return;
    this.#sets = this.#sets.filter(
      (set) => set === own || set.leftAt === undefined || set.tabs.length > 0 || set.handOver,
    );
    own.leftAt = performance.now();
  }

  closeTabsOf(callerId: string, why: string): void {
    for (const tab of this.#sets.flatMap((set) => (set.caller.id === callerId ? set.tabs : []))) tab.close(why);
  }

  removeTabSet(callerId: string): void {
    this.#sets = this.#sets.filter((set) => set.caller.id !== callerId);
  }

  refuseIfHandedOver(): void {
    if (this.handOver) throw personHasControl();
  }

  markUsed(): void {
    this.#lastUsed = new Date().toISOString();
    if (Date.now() - Date.parse(this.#record?.last_used ?? this.#lastUsed) > LAST_USED_STEP_MS)
      this.#tryUpdate({ last_used: this.#lastUsed });
  }

  recordLogin(site: string, origins: string[]): void {
    this.#update({ logins: withLogin(this.logins, site, origins) });
  }

  /** Marks the logins that an address belongs to as expired, or as working again. */
  setExpired(url: string, expired: boolean): void {
    const changed = loginsAt(this.logins, url).filter((login) => login.expired !== expired);
    if (changed.length > 0)
      this.#tryUpdate({
        logins: this.logins.map((login) => (changed.includes(login) ? { ...login, expired } : login)),
      });
  }

  /** Encrypts the cookies that a run without a keyring, or version 0.1.0, left in plain text. False if any remain. */
  async encryptCookies(): Promise<boolean> {
    try {
      if (!this.#vault.hasPlainText) return true;
      requireCookieKey(this.name, this.folder);
      await this.#vault.load();
      return !this.#vault.hasPlainText;
    } catch {
      return false;
    }
  }

  /** The sites with data but no recorded login: first those that were opened, then those that only set a cookie. */
  async otherSites(): Promise<string[]> {
    requireCookieKey(this.name, this.folder);
    const cookies = this.#profile ? [...(await this.#profile.cookies()).values()] : await this.#vault.load();
    const sites = new Set([...this.origins.all.map(siteOf).sort(), ...cookies.map(siteOfCookie).sort()]);
    return [...sites].filter((site) => !this.logins.some((login) => login.site === site));
  }

  async signOut(site: string): Promise<void> {
    await this.profile.prepare();
    if (this.#vault.locked)
      throw new Failure(
        'not_permitted',
        'Nothing was changed: some saved cookies are encrypted, and would come back. Unlock the keyring, start Perch again, and sign out then.',
      );
    this.passwords.forgetSite(site);
    await this.profile.signOut(
      site,
      this.logins.flatMap((login) => (login.site === site ? login.origins : [])),
    );
    this.#update({ logins: this.logins.filter((login) => login.site !== site) });
  }

  /** The user sees everything. A caller sees only its own tabs and, if it is local, those that it could take over. */
  view(caller?: Caller): SessionView {
    const visible = (set: TabSet): boolean =>
      !caller || set.caller.id === caller.id || (caller.kind === 'local' && set.leftAt !== undefined);
    const sets = this.#sets.filter(visible);
    const current = sets.flatMap((set) => set.current ?? []).sort((a, b) => b.lastUsedAt - a.lastUsedAt)[0];
    const tabs = sets.flatMap(({ tabs: own, caller: { name, kind }, leftAt }) =>
      own.map(({ id, title, url, queue }) => ({
        id,
        title,
        url,
        app: name,
        remote: kind === 'remote',
        attended: leftAt === undefined,
        busy: queue.busy,
      })),
    );
    return {
      name: this.name,
      open: (caller?.kind === 'remote' ? tabs : this.tabs).length > 0,
      ...(current && !(caller && this.handOver) && { url: current.shownUrl }),
      last_used: this.#lastUsed,
      logins: this.logins.map(({ origins: [origin], ...login }) => ({ ...login, origin })),
      ...(!caller && this.passwords.all.length > 0 && { remembered: this.passwords.views }),
      tabs,
      ...(!caller && this.#downloadCount > 0 && { downloads: this.#downloadCount }),
    };
  }

  async removeData(): Promise<void> {
    for (const { origin } of this.passwords.views) this.passwords.forget(origin);
    await this.#profile?.destroy();
    await removeFolders([this.folder, this.downloadsFolder]);
  }

  #update(change: Partial<SessionRecord>): void {
    this.#services.store.update(this.id, change);
    this.#services.changed();
  }

  /** For changes that are not essential: a full disk must not fail the call that made them. */
  #tryUpdate(change: Partial<SessionRecord>): void {
    try {
      this.#update(change);
    } catch {
      this.#services.notify('The list of sessions cannot be saved. Check that the disk has room and is writable.');
    }
  }
}

export async function removeFolders(folders: string[]): Promise<void> {
  await Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true, maxRetries: 3 })));
}
