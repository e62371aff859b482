import type { Protocol } from 'devtools-protocol';
import { Failure } from '#app/base/failure.ts';
import { siteOf, siteOfHost } from '#app/addresses/site.ts';
import { ignore, within } from '#app/base/async.ts';
import type { Method, Params, Reply, CdpRouter } from '../tab/cdp.ts';

export type Cookie = Protocol.Network.Cookie;
/** Keyed by `cookieKey`. */
export type Cookies = Map<string, Cookie>;

/** A marker cookie. Cookies live only in Chromium's network process, so if this one is gone, that process restarted. */
const CANARY = { name: 'alive', value: '1', domain: 'perch.invalid', path: '/' };

export function cookieKey({ domain, path, partitionKey, name }: Cookie): string {
  return JSON.stringify([domain, path, partitionKey, name]);
}

/** A partitioned cookie is sent only under the top-level site that set it, so it belongs to that site's login. */
export function siteOfCookie({ domain, partitionKey }: Cookie): string {
  return partitionKey ? siteOf(partitionKey.topLevelSite) : siteOfHost(domain);
}

export function sameCookie(one: Cookie | undefined, other: Cookie | undefined): boolean {
  const fingerprint = (cookie: Cookie | undefined): string =>
    JSON.stringify(
      cookie && [cookie.value, Math.round(cookie.expires), cookie.secure, cookie.httpOnly, cookie.sameSite],
    );
  return fingerprint(one) === fingerprint(other);
}

const REPLY_TIMEOUT_MS = 2000;
const MAX_TRIES = 5;

/** A request that is pending when the network process dies is never answered, so it is retried. */
async function withRetries<Result>(request: () => Promise<Result>): Promise<Result> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const answer = await within(
      REPLY_TIMEOUT_MS,
      request().then((result) => ({ result })),
    );
    if (answer) return answer.result;
  }
  throw new Failure('timeout', "The browser's cookie store does not answer. Try again, or restart Perch.");
}

/** Reads and writes a partition's cookies over the DevTools protocol. Electron's cookie API loses partition keys. */
export class CookieJar {
  readonly #cdp: CdpRouter;

  constructor(cdp: CdpRouter) {
    this.#cdp = cdp;
  }

  /** `intact` is false until `markIntact`, and again once Chromium has lost its cookies. */
  async read(): Promise<{ cookies: Cookies; intact: boolean }> {
    const { cookies } = await this.#send('Network.getAllCookies');
    const real = cookies.filter(({ domain, partitionKeyOpaque }) => domain !== CANARY.domain && !partitionKeyOpaque);
    return {
      cookies: new Map(real.map((cookie) => [cookieKey(cookie), cookie])),
      intact: cookies.some(({ domain }) => domain === CANARY.domain),
    };
  }

  async markIntact(): Promise<void> {
    await this.#send('Network.setCookie', CANARY);
  }

  /** Cookies are set one by one, so that one that Chromium rejects does not fail the others. */
  async set({ size: _, session, expires, ...cookie }: Cookie): Promise<void> {
    await this.#send('Network.setCookie', { ...cookie, ...(!session && { expires }) }).catch(ignore);
  }

  async delete({ name, domain, path, partitionKey }: Cookie): Promise<void> {
    await this.#send('Network.deleteCookies', { name, domain, path, partitionKey });
  }

  #send<Name extends Method>(method: Name, params?: Params<Name>): Promise<Reply<Name>> {
    return withRetries(() => this.#cdp.send(method, params));
  }
}
