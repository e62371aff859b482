import { globSync, mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { session as sessions, type Session } from 'electron';
import type { Caller } from '#app/interfaces/caller.ts';
import { SecretPlaces } from '#app/secrets/call-secrets.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { confirmsChanges, sessionSettings } from '#app/settings/edit.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import { NAME_FILE } from '#app/store/session-store.ts';
import { Refusals } from '#app/writes/refusals.ts';
import { cookieKey, type Cookies } from './cookie-jar.ts';
import { markCookieKey, requireCookieKey } from './cookie-key.ts';
import { CookieSync } from './cookie-sync.ts';
import { blockCookieStore, setAsideOldStores } from './cookie-store.ts';
import type { CookieVault } from './cookie-vault.ts';
import type { Downloads } from './downloads.ts';
import { sitesIn, type ImportedLogins } from './imported-logins.ts';
import { OriginStorage, overlaid, type Items, type Stores } from './origin-storage.ts';
import { Partition, type PartitionOptions } from './partition.ts';
import { StorageSync } from './storage-sync.ts';
import type { VisitedOrigins } from './visited-origins.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

type RemoteCaller = Extract<Caller, { kind: 'remote' }>;

export interface ProfileOptions {
  name: string;
  folder: string;
  vault: CookieVault;
  origins: VisitedOrigins;
  downloads: Downloads;
  settings: SettingsSource;
  notify(notice: string): void;
}

/** A session's data while it is in use: its partitions, and what keeps their logins saved and alike. */
export class Profile {
  readonly secretPlaces = new SecretPlaces();
  readonly #refusals = new Refusals();
  readonly #options: ProfileOptions;
  readonly #local: Partition;
  readonly #remotes = new Map<string, Partition>();
  /** By the partition whose rules each has. They are used again, since Electron never frees a session. */
  readonly #scratches = new Map<Partition, Partition>();
  readonly #cookies: CookieSync;
  readonly #storage: StorageSync;
  /** Until this has succeeded, no page may load: its cookies or its fence would be missing. */
  #prepared?: Promise<void>;

  constructor(options: ProfileOptions) {
    const { folder, name } = options;
    this.#options = options;
    requireCookieKey(name, folder);
    if (mkdirSync(folder, { recursive: true, mode: 0o700 }))
      writeFileSync(join(folder, NAME_FILE), name, { mode: 0o600 });
    markCookieKey(folder);
    setAsideOldStores(folder);
    this.#local = this.#makePartition(undefined);
    this.#cookies = new CookieSync(this.#local, options.vault, (notice) => options.notify(notice));
    this.#storage = new StorageSync(this.#local, folder);
  }

  get #partitions(): Partition[] {
    return [this.#local, ...this.#remotes.values()];
  }

  /** Each grant has a partition of its own, since its list of sites must hold for workers and the cache too. */
  partitionFor(caller: Caller): Partition {
    if (caller.kind === 'local') return this.#local;
    let remote = this.#remotes.get(caller.id);
    if (!remote) {
      remote = this.#makePartition(caller);
      this.#remotes.set(caller.id, remote);
      this.#cookies.addRemote(remote);
      this.#prepared = undefined;
    }
    return remote;
  }

  /**
   * Lends a partition in memory that has the caller's rules and the session's cookies, and nothing else: no cache,
   * worker or storage that a caller could have prepared. It is wiped afterwards. One use at a time.
   */
  async inScratch<Result>(caller: Caller, use: (scratch: Partition) => Promise<Result>): Promise<Result> {
    const own = this.partitionFor(caller);
    const scratch =
      this.#scratches.get(own) ??
      new Partition({
        ...this.#partitionOptions(caller.kind === 'remote' ? caller : undefined),
        folder: undefined,
        confirmsChanges: () => false,
        beforeDocument: async () => undefined,
        onTab: ignore,
      });
    this.#scratches.set(own, scratch);
    try {
      await scratch.applyRules();
      await Promise.all((await this.cookies()).values().map((cookie) => scratch.jar.set(cookie)));
      return await use(scratch);
    } finally {
      await Promise.all([scratch.session.clearData(), scratch.session.closeAllConnections()]);
    }
  }

  partitionOf(tab: Tab): Partition {
    const partition = this.#partitions.find(({ tabs }) => tabs.has(tab));
    if (!partition) throw tab.obstacle;
    return partition;
  }

  /** Before each call: the fence is up, saved logins are in, and what one partition has learnt the others know. */
  async prepare(partition: TabPartition = this.#local): Promise<void> {
    if (this.#prepared && this.#remotes.size > 0)
      await Promise.all([this.#cookies.bringInStep(), this.#storage.bringInStepFor(partition)]);
    this.#prepared ??= Promise.all([this.applyRules(), this.#cookies.bringInStep()]).then(ignore);
    await this.#prepared.catch((error: unknown) => {
      this.#prepared = undefined;
      throw error;
    });
  }

  /** Chromium's network process has been replaced, and the cookies went with it. */
  recover(): void {
    this.#prepared = undefined;
    this.prepare().catch(ignore);
  }

  async applyRules(): Promise<void> {
    await Promise.all([...this.#partitions, ...this.#scratches.values()].map((partition) => partition.applyRules()));
  }

  /** Resolves once logins are on disk. `origins` may have changed their storage unseen. */
  async save(origins: Iterable<string> = []): Promise<void> {
    for (const origin of origins) this.#storage.touch(origin);
    await this.#storage.bringInStep();
    for (const { session } of this.#partitions) session.flushStorageData();
    await this.#cookies.save();
  }

  cookies(): Promise<Cookies> {
    return this.#cookies.read();
  }

  async storesOf(origin: string): Promise<Stores> {
    using stack = new DisposableStack();
    return (await OriginStorage.open(this.#local.session, origin, stack)).stores;
  }

  /** Lays another browser's logins over the session's own, which may include other apps' on the same host. Gives the way back. */
  async bring(haul: ImportedLogins): Promise<() => Promise<void>> {
    await this.save(haul.storage.keys());
    const sites = sitesIn(haul);
    const cookies = await this.cookies();
    const storage = new Map<string, Stores>();
    for (const origin of haul.storage.keys()) {
      this.#options.origins.add(origin);
      storage.set(origin, await this.storesOf(origin));
    }
    const undo = (): Promise<void> => this.putBack(sites, cookies, storage);
    try {
      const brought = haul.cookies.map((cookie) => [cookieKey(cookie), cookie] as const);
      await this.#cookies.replace(sites, new Map([...cookies, ...brought]));
      for (const [origin, stores] of haul.storage) {
        await this.#changeStores(origin, [...stores.keys()], (store, held) => {
          const items = stores.get(store);
          return items ? overlaid(store, held, items) : undefined;
        });
      }
      await this.save(storage.keys());
      return undo;
    } catch (error) {
      await undo().catch(ignore);
      throw error;
    }
  }

  /** Makes those sites' cookies, and those origins' storage, what they were. */
  async putBack(sites: string[], cookies: Cookies, storage: Map<string, Stores>): Promise<void> {
    await this.#cookies.replace(sites, cookies);
    for (const [origin, before] of storage)
      await this.#changeStores(origin, [...before.keys()], (store) =>
        before.get(store) === null ? undefined : (before.get(store) ?? new Map()),
      );
    await this.save(storage.keys());
  }

  /** Asks about those stores and all that the origin has. A database that cannot be read could not be put back, and stays. */
  async #changeStores(
    origin: string,
    stores: string[],
    wantedIn: (store: string, held: Items) => Items | undefined,
  ): Promise<void> {
    using stack = new DisposableStack();
    const storage = await OriginStorage.open(this.#local.session, origin, stack);
    for (const store of new Set([...stores, ...storage.stores.keys()])) {
      const wanted = storage.stores.get(store) === null ? undefined : wantedIn(store, storage.itemsOf(store));
      // What cannot be written shows as a sign-in wall, if the login needs it.
      if (wanted) await storage.become(store, wanted).catch(ignore);
    }
  }

  async signOut(site: string, knownOrigins: string[]): Promise<void> {
    await this.prepare();
    const open = this.#partitions.flatMap(({ tabs }) => [...tabs]).filter((tab) => siteOf(tab.url) === site);
    const visited = this.#options.origins.all.filter((origin) => siteOf(origin) === site);
    // An open page would write its token back.
    for (const tab of open) tab.close('because the user signed out of its site');
    const hosts = await this.#cookies.removeSite(site);
    const origins = [
      ...new Set([...knownOrigins, ...visited, ...[site, `www.${site}`, ...hosts].map((host) => `https://${host}`)]),
    ].filter((origin) => URL.canParse(origin));
    await Promise.all(
      this.#chromiumSessions().flatMap((session) => [session.clearData({ origins }), session.clearAuthCache()]),
    );
    this.#options.origins.forget(origins);
    for (const origin of origins) this.#storage.markInStep(origin);
    await this.save(origins);
  }

  /** Those of grants that have not come in this run too. */
  #chromiumSessions(): Session[] {
    const { folder } = this.#options;
    return globSync('{local,remote-*}', { cwd: folder }).map((name) => {
      blockCookieStore(join(folder, name));
      return sessions.fromPath(join(folder, name));
    });
  }

  /** The person's turn in a cloud app's tab, during which its databases are the session's too. */
  signingIn(partition: TabPartition): Disposable {
    return this.#storage.writeBack(partition);
  }

  async dropRemote(grantId: string): Promise<void> {
    const remote = this.#remotes.get(grantId);
    if (!remote) return;
    remote.guard.close();
    this.#scratches.get(remote)?.close('because its access was revoked');
    this.#scratches.delete(remote);
    for (const tab of remote.tabs) tab.close('because its access was revoked');
    await this.save().catch(ignore);
    this.#remotes.delete(grantId);
    this.#cookies.removeRemote(remote);
    this.#storage.forget(remote);
    remote.close('because its access was revoked');
    await remote.session.clearData();
  }

  /** Chromium keeps the folder open until it ends, so the data is cleared through it first. */
  async destroy(): Promise<void> {
    this.#options.downloads.cancelAll();
    for (const tab of this.#partitions.flatMap(({ tabs }) => [...tabs])) tab.close('because its session was deleted');
    for (const remote of this.#remotes.values()) this.#storage.forget(remote);
    for (const scratch of this.#scratches.values()) scratch.close('because its session was deleted');
    await this.#cookies.close();
    for (const partition of this.#partitions) partition.close('because its session was deleted');
    await Promise.all(this.#partitions.flatMap(({ session }) => [session.clearData(), session.clearAuthCache()]));
    await rm(this.#options.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  #makePartition(caller: RemoteCaller | undefined): Partition {
    const partition: Partition = new Partition({
      ...this.#partitionOptions(caller),
      beforeDocument: async (origin) => caller && this.#storage.share(origin, partition),
      onTab: (tab) => {
        this.#storage.watch(tab);
        this.#options.origins.watch(tab);
      },
    });
    return partition;
  }

  #partitionOptions(caller: RemoteCaller | undefined): Omit<PartitionOptions, 'beforeDocument' | 'onTab'> {
    const { folder, name, settings, downloads } = this.#options;
    return {
      folder: join(folder, caller ? `remote-${caller.id}` : 'local'),
      remote: caller !== undefined,
      downloads: caller ? downloads.ofGrant(caller.id) : downloads,
      secretPlaces: this.secretPlaces,
      refusals: this.#refusals,
      rules: () => ({
        allowlists: [
          settings.current.allowlist,
          sessionSettings(settings.current, name).allowlist,
          caller?.terms.allowlist ?? null,
        ],
        refuseLocal: caller !== undefined,
        localExceptions: caller ? settings.current.connector.local_exceptions : [],
      }),
      localNetworkSites: () => (caller ? [] : settings.current.local_network_sites),
      confirmsChanges: () => confirmsChanges(settings.current, name),
    };
  }
}
