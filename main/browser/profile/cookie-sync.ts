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

/** Makes the partition's cookies, which are `held`, into `wanted` for those keys. */
async function put({ jar }: Partition, held: Cookies, wanted: Cookies, keys: string[]): Promise<void> {
  await Promise.all(
    keys.map(async (key) => {
      const [old, cookie] = [held.get(key), wanted.get(key)];
      if (cookie) await jar.set(cookie);
      else if (old) await jar.delete(old);
    }),
  );
}

/** Keeps a session's cookies on disk, and the same in each of its partitions. */
export class CookieSync {
  readonly #local: Partition;
  readonly #vault: CookieVault;
  readonly #report: (problem: string) => void;
  readonly #queue = new Queue();
  /** Each remote partition's cookies when they were last in step. What differs from these is its own doing. */
  readonly #remotes = new Map<Partition, Cookies>();
  /** The cookies as they were last seen, for when Chromium loses them. */
  #last?: Cookie[];
  /** Saved cookies that Chromium would not take. They are saved again, until they expire or are replaced. */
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

  /** Restores what Chromium has lost, and carries changes between the partitions. */
  bringInStep(): Promise<void> {
    return this.#queue.run(() => this.#reconcile().then(ignore));
  }

  /** Resolves once every cookie is on disk. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue.run(async () => {
      if (this.#closed) return;
      await this.#reconcile();
      await this.#vault.save(this.#last ?? []);
    });
  }

  read(): Promise<Cookies> {
    return this.#queue.run(() => this.#reconcile());
  }

  /** Makes the cookies of those sites into the wanted ones. */
  replace(sites: string[], wanted: Cookies): Promise<void> {
    return this.#queue.run(async () => {
      const held = await this.#reconcile();
      const isMeant = (key: string): boolean =>
        [held.get(key), wanted.get(key)].some((cookie) => cookie && sites.includes(siteOfCookie(cookie)));
      await put(this.#local, held, wanted, differingKeys(held, wanted).filter(isMeant));
    });
  }

  /** Gives the hosts that had cookies there. */
  async removeSite(site: string): Promise<string[]> {
    const hosts = await this.#queue.run(async () => {
      const doomed = [...(await this.#reconcile()).values(), ...this.#unrestored.values()].filter((cookie) =>
        [siteOfHost(cookie.domain), siteOfCookie(cookie)].includes(site),
      );
      for (const cookie of doomed) this.#unrestored.delete(cookieKey(cookie));
      await Promise.all(doomed.map((cookie) => this.#local.jar.delete(cookie)));
      return doomed.map(({ domain }) => domain.replace(/^\./, '')).filter((host) => siteOfHost(host) === site);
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
    const held = new Map<Partition, Cookies>();
    for (const [remote, agreed] of this.#remotes) {
      const { cookies: theirs, intact } = await remote.jar.read();
      held.set(remote, theirs);
      if (!intact) await remote.jar.markIntact();
      const changed = intact ? differingKeys(agreed, theirs) : [];
      await put(this.#local, cookies, theirs, changed);
      for (const key of changed) copy(theirs, cookies, key);
    }
    for (const [remote, theirs] of held) {
      const stale = differingKeys(theirs, cookies);
      await put(remote, theirs, cookies, stale);
      // A cookie that did not take must not be mistaken, next time, for one that the site took away.
      const taken = stale.length > 0 ? (await remote.jar.read()).cookies : theirs;
      for (const key of stale) copy(taken.has(key) ? cookies : taken, theirs, key);
      if (this.#remotes.has(remote)) this.#remotes.set(remote, theirs);
    }
    for (const key of this.#unrestored.keys()) if (cookies.has(key)) this.#unrestored.delete(key);
    this.#last = [...cookies.values(), ...this.#unrestored.values()];
    return cookies;
  }

  async #readLocal(): Promise<Cookies> {
    const { jar } = this.#local;
    const { cookies, intact } = await jar.read();
    if (intact) return cookies;
    this.#last ??= await this.#vault.load();
    const live = this.#last.filter(({ session, expires }) => session || expires * 1000 > Date.now());
    // A cookie that is there already is newer than the saved one.
    const missing = new Map(
      live.map((cookie) => [cookieKey(cookie), cookie] as const).filter(([key]) => !cookies.has(key)),
    );
    await put(this.#local, cookies, missing, [...missing.keys()]);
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

function copy(from: Cookies, to: Cookies, key: string): void {
  const cookie = from.get(key);
  if (cookie) to.set(key, cookie);
  else to.delete(key);
}
