import { globSync, mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { session as sessions, type Session } from 'electron';
import type { Caller } from '#app/interfaces/caller.ts';
import { SecretUrlParts } from '#app/secrets/call-secrets.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { confirmsChanges, sessionSettings } from '#app/settings/edit.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import { NAME_FILE } from '#app/store/session-store.ts';
import { Refusals } from '#app/writes/refusals.ts';
import { cookieKey, type Cookies } from './cookie-jar.ts';
import { markCookieKey, requireCookieKey } from './cookie-key.ts';
import { CookieSync } from './cookie-sync.ts';
import { blockCookieStore, setAsideOldStores } from './chromium-cookie-store.ts';
import type { CookieVault } from './cookie-vault.ts';
import type { Downloads } from './downloads.ts';
import { sitesIn, type ImportedLogins } from './imported-logins.ts';
import { OriginStorage, mergeItems, type Items, type Stores } from './origin-storage.ts';
import { Partition, type PartitionOptions } from './partition.ts';
import { StorageSync } from './storage-sync.ts';
import type { VisitedOrigins } from './visited-origins.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

type RemoteCaller = Extract<Caller, { kind: 'remote' }>;

interface ProfileOptions {
  name: string;
  folder: string;
  vault: CookieVault;
  origins: VisitedOrigins;
  downloads: Downloads;
  settings: SettingsSource;
  notify(notice: string): void;
}

/** A session's browser data while it is in use: its partitions, and the syncing and saving of their logins. */
export class Profile {
  readonly secretPlaces = new SecretUrlParts();
  readonly #refusals = new Refusals();
  readonly #options: ProfileOptions;
  readonly #local: Partition;
  readonly #remotes = new Map<string, Partition>();
  /** Keyed by the partition whose rules each copies. They are reused, because Electron never frees a session. */
  readonly #scratches = new Map<Partition, Partition>();
  readonly #cookies: CookieSync;
  readonly #storage: StorageSync;
  /** No page may load until this has resolved, or its cookies or its fence would be missing. */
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

  get #tabs(): Tab[] {
    return this.#partitions.flatMap(({ tabs }) => [...tabs]);
  }

  /** Each grant has its own partition, because its allowlist must also apply to workers and the cache. */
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
   * Runs `use` with an in-memory partition that has the caller's rules and the session's cookies, but no cache, worker
   * or storage that a caller could have planted. It is wiped afterwards. Calls must not overlap.
   */
  async withScratchPartition<Result>(caller: Caller, use: (scratch: Partition) => Promise<Result>): Promise<Result> {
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

  /** Runs before each call: starts the fence, restores saved cookies, and syncs the partitions. */
  async prepare(partition: TabPartition = this.#local): Promise<void> {
    if (this.#prepared && this.#remotes.size > 0)
      await Promise.all([this.#cookies.sync(), this.#storage.syncFor(partition)]);
    this.#prepared ??= Promise.all([this.applyRules(), this.#cookies.sync()]).then(ignore);
    await this.#prepared.catch((error: unknown) => {
      this.#prepared = undefined;
      throw error;
    });
  }

  /** Restores the cookies after Chromium's network process has restarted and lost them. */
  recover(): void {
    this.#prepared = undefined;
    this.prepare().catch(ignore);
  }

  async applyRules(): Promise<void> {
    await Promise.all([...this.#partitions, ...this.#scratches.values()].map((partition) => partition.applyRules()));
  }

  /** Resolves once logins are on disk. `origins` are synced first, as their storage may have changed with no event. */
  async save(origins: Iterable<string> = []): Promise<void> {
    for (const origin of origins) this.#storage.markDirty(origin);
    await this.#storage.sync();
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

  /**
   * Merges imported logins into the session's own, which may include other apps' on the same host. Returns a function
   * that undoes the import.
   */
  async importLogins(imported: ImportedLogins): Promise<() => Promise<void>> {
    await this.save(imported.storage.keys());
    const sites = sitesIn(imported);
    const cookies = await this.cookies();
    const storage = new Map<string, Stores>();
    for (const origin of imported.storage.keys()) {
      this.#options.origins.add(origin);
      storage.set(origin, await this.storesOf(origin));
    }
    const undo = (): Promise<void> => this.restore(sites, cookies, storage);
    try {
      const additions = imported.cookies.map((cookie) => [cookieKey(cookie), cookie] as const);
      await this.#cookies.replace(sites, new Map([...cookies, ...additions]));
      for (const [origin, stores] of imported.storage) {
        await this.#changeStores(origin, [...stores.keys()], (store, current) => {
          const items = stores.get(store);
          return items ? mergeItems(store, current, items) : undefined;
        });
      }
      await this.save(storage.keys());
      return undo;
    } catch (error) {
      await undo().catch(ignore);
      throw error;
    }
  }

  /** Restores these sites' cookies, and these origins' storage, from a snapshot. */
  async restore(sites: string[], cookies: Cookies, storage: Map<string, Stores>): Promise<void> {
    await this.#cookies.replace(sites, cookies);
    for (const [origin, before] of storage)
      await this.#changeStores(origin, [...before.keys()], (store) =>
        before.get(store) === null ? undefined : (before.get(store) ?? new Map()),
      );
    await this.save(storage.keys());
  }

  /**
   * Rewrites the named stores, and all others of the origin, to what `wantedIn` returns. An unreadable database is
   * skipped, since it could not be restored.
   */
  async #changeStores(
    origin: string,
    stores: string[],
    wantedIn: (store: string, current: Items) => Items | undefined,
  ): Promise<void> {
    using stack = new DisposableStack();
    const storage = await OriginStorage.open(this.#local.session, origin, stack);
    for (const store of new Set([...stores, ...storage.stores.keys()])) {
      const wanted = storage.stores.get(store) === null ? undefined : wantedIn(store, storage.itemsOf(store));
      // If the login needs a store that cannot be written, that shows up as a sign-in wall.
      if (wanted) await storage.write(store, wanted).catch(ignore);
    }
  }

  async signOut(site: string, knownOrigins: string[]): Promise<void> {
    await this.prepare();
    const open = this.#tabs.filter((tab) => siteOf(tab.url) === site);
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
    for (const origin of origins) this.#storage.markSynced(origin);
    await this.save(origins);
  }

  /** Every partition on disk, including those of grants that have not connected in this run. */
  #chromiumSessions(): Session[] {
    const { folder } = this.#options;
    return globSync('{local,remote-*}', { cwd: folder }).map((name) => {
      blockCookieStore(join(folder, name));
      return sessions.fromPath(join(folder, name));
    });
  }

  /** While the user signs in through a cloud app's tab, its databases are also synced back to the local partition. */
  syncDatabasesBack(partition: TabPartition): Disposable {
    return this.#storage.writeBack(partition);
  }

  async dropRemote(grantId: string): Promise<void> {
    const remote = this.#remotes.get(grantId);
    if (!remote) return;
    const why = 'because its access was revoked';
    remote.guard.close();
    this.#scratches.get(remote)?.close(why);
    this.#scratches.delete(remote);
    for (const tab of remote.tabs) tab.close(why);
    await this.save().catch(ignore);
    this.#remotes.delete(grantId);
    this.#cookies.removeRemote(remote);
    this.#storage.forget(remote);
    remote.close(why);
    await remote.session.clearData();
  }

  /** Chromium keeps the folder open until it ends, so the data is cleared through it first. */
  async destroy(): Promise<void> {
    const why = 'because its session was deleted';
    this.#options.downloads.cancelAll();
    for (const tab of this.#tabs) tab.close(why);
    for (const remote of this.#remotes.values()) this.#storage.forget(remote);
    for (const scratch of this.#scratches.values()) scratch.close(why);
    await this.#cookies.close();
    for (const partition of this.#partitions) partition.close(why);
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
