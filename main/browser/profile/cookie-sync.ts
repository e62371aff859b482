import { asFailure } from '#app/base/failure.ts';
import { siteOfHost } from '#app/addresses/site.ts';
import { ignore, Queue } from '#app/base/async.ts';
import { cookieKey, sameCookie, siteOfCookie, type Cookie, type Cookies } from './cookie-jar.ts';
import type { CookieVault } from './cookie-vault.ts';
import type { Partition } from './partition.ts';

/** A response often sets several cookies. */
const SAVE_DELAY_MS = 250;

function differingKeys(one: Cookies, other: Cookies): string[] {
  return [...new Set([...one.keys(), ...other.keys()])].filter((key) => !sameCookie(one.get(key), other.get(key)));
}

/** Sets or deletes the cookies with these keys, so that the partition matches `wanted`. */
async function applyCookies({ jar }: Partition, current: Cookies, wanted: Cookies, keys: string[]): Promise<void> {
  await Promise.all(
    keys.map(async (key) => {
      const [old, cookie] = [current.get(key), wanted.get(key)];
      if (cookie) await jar.set(cookie);
      else if (old) await jar.delete(old);
    }),
  );
}

/** Saves a session's cookies to disk, and syncs them between its partitions. */
export class CookieSync {
  readonly #local: Partition;
  readonly #vault: CookieVault;
  readonly #report: (problem: string) => void;
  readonly #queue = new Queue();
  /** Each remote partition's cookies at the last sync. Any difference from these is a change made in that partition. */
  readonly #remotes = new Map<Partition, Cookies>();
  /** The latest snapshot, from which cookies are restored if Chromium loses them. */
  #snapshot?: Cookie[];
  /** Saved cookies that Chromium rejected. They stay in the file until they expire or are replaced. */
  readonly #unrestored: Cookies = new Map();
  #timer?: NodeJS.Timeout;
  #closed = false;

  constructor(local: Partition, vault: CookieVault, report: (problem: string) => void) {
    this.#local = local;
    this.#vault = vault;
    this.#report = report;
    this.#watch(local);
  }

  addRemote(remote: Partition): void {
    this.#remotes.set(remote, new Map());
    this.#watch(remote);
  }

  removeRemote(remote: Partition): void {
    this.#remotes.delete(remote);
  }

  /** Restores any cookies that Chromium has lost, and copies changes between the partitions. */
  sync(): Promise<void> {
    return this.#queue.run(() => this.#reconcile().then(ignore));
  }

  /** Resolves once every cookie is on disk. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue.run(async () => {
      if (this.#closed) return;
      await this.#reconcile();
      await this.#vault.save(this.#snapshot ?? []);
    });
  }

  read(): Promise<Cookies> {
    return this.#queue.run(() => this.#reconcile());
  }

  /** Replaces these sites' cookies with theirs in `wanted`. */
  replace(sites: string[], wanted: Cookies): Promise<void> {
    return this.#queue.run(async () => {
      const current = await this.#reconcile();
      const isOfSites = (key: string): boolean =>
        [current.get(key), wanted.get(key)].some((cookie) => cookie && sites.includes(siteOfCookie(cookie)));
      await applyCookies(this.#local, current, wanted, differingKeys(current, wanted).filter(isOfSites));
    });
  }

  /** Deletes a site's cookies, and returns the hosts that had any. */
  async removeSite(site: string): Promise<string[]> {
    const hosts = await this.#queue.run(async () => {
      const matching = [...(await this.#reconcile()).values(), ...this.#unrestored.values()].filter((cookie) =>
        [siteOfHost(cookie.domain), siteOfCookie(cookie)].includes(site),
      );
      for (const cookie of matching) this.#unrestored.delete(cookieKey(cookie));
      await Promise.all(matching.map((cookie) => this.#local.jar.delete(cookie)));
      return matching.map(({ domain }) => domain.replace(/^\./, '')).filter((host) => siteOfHost(host) === site);
    });
    await this.save();
    return hosts;
  }

  /** Resolves once nothing more will be written. */
  close(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#queue.run(async () => void (this.#closed = true));
  }

  #watch({ session }: Partition): void {
    session.cookies.on('changed', () => {
      this.#timer ??= setTimeout(() => {
        this.save().catch((error: unknown) => this.#report(`Logins may not last. ${asFailure(error).message}`));
      }, SAVE_DELAY_MS);
    });
  }

  async #reconcile(): Promise<Cookies> {
    const cookies = await this.#readLocal();
    const current = new Map<Partition, Cookies>();
    for (const [remote, lastSynced] of this.#remotes) {
      const { cookies: theirs, intact } = await remote.jar.read();
      current.set(remote, theirs);
      if (!intact) await remote.jar.markIntact();
      const changed = intact ? differingKeys(lastSynced, theirs) : [];
      await applyCookies(this.#local, cookies, theirs, changed);
      for (const key of changed) copyCookie(theirs, cookies, key);
    }
    for (const [remote, theirs] of current) {
      const stale = differingKeys(theirs, cookies);
      await applyCookies(remote, theirs, cookies, stale);
      // Otherwise the next sync would mistake a rejected cookie for one that the site deleted.
      const accepted = stale.length > 0 ? (await remote.jar.read()).cookies : theirs;
      for (const key of stale) copyCookie(accepted.has(key) ? cookies : accepted, theirs, key);
      if (this.#remotes.has(remote)) this.#remotes.set(remote, theirs);
    }
    for (const key of this.#unrestored.keys()) if (cookies.has(key)) this.#unrestored.delete(key);
    this.#snapshot = [...cookies.values(), ...this.#unrestored.values()];
    return cookies;
  }

  async #readLocal(): Promise<Cookies> {
    const { jar } = this.#local;
    const { cookies, intact } = await jar.read();
    if (intact) return cookies;
    this.#snapshot ??= await this.#vault.load();
    const live = this.#snapshot.filter(({ session, expires }) => session || expires * 1000 > Date.now());
    // A cookie that Chromium already has is newer than the saved one.
    const missing = new Map(
      live.map((cookie) => [cookieKey(cookie), cookie] as const).filter(([key]) => !cookies.has(key)),
    );
    await applyCookies(this.#local, cookies, missing, [...missing.keys()]);
    await jar.markIntact();
    if (missing.size === 0) return cookies;
    const restored = await jar.read();
    for (const [key, cookie] of missing) if (!restored.cookies.has(key)) this.#unrestored.set(key, cookie);
    const sites = new Set(this.#unrestored.values().map(siteOfCookie));
    if (sites.size > 0)
      this.#report(
        `Saved cookies of ${[...sites].join(', ')} could not be restored, so you may have to sign in there again. They are kept, and tried again at the next start.`,
      );
    return restored.cookies;
  }
}

function copyCookie(from: Cookies, to: Cookies, key: string): void {
  const cookie = from.get(key);
  if (cookie) to.set(key, cookie);
  else to.delete(key);
}
