import type { Protocol } from 'devtools-protocol';
import { Failure } from '#app/base/failure.ts';
import { siteOf, siteOfHost } from '#app/addresses/site.ts';
import { ignore, within } from '#app/base/async.ts';
import type { Method, Params, Reply, CdpRouter } from '../tab/cdp.ts';

export type Cookie = Protocol.Network.Cookie;
/** By domain, path, partition and name. */
export type Cookies = Map<string, Cookie>;

/** Chromium holds cookies in its network process alone. If this one is gone, that process was restarted. */
const CANARY = { name: 'alive', value: '1', domain: 'perch.invalid', path: '/' };

export function cookieKey({ domain, path, partitionKey, name }: Cookie): string {
  return JSON.stringify([domain, path, partitionKey, name]);
}

/** A partitioned cookie is sent only under the site that it was set under, and so is part of that one's login. */
export function siteOfCookie({ domain, partitionKey }: Cookie): string {
  return partitionKey ? siteOf(partitionKey.topLevelSite) : siteOfHost(domain);
}

export function sameCookie(one: Cookie | undefined, other: Cookie | undefined): boolean {
  const facts = (cookie: Cookie | undefined): string =>
    JSON.stringify(
      cookie && [cookie.value, Math.round(cookie.expires), cookie.secure, cookie.httpOnly, cookie.sameSite],
    );
  return facts(one) === facts(other);
}

const ANSWER_MS = 2000;
const TRIES = 5;

/** What the network process was asked as it died is never answered, so it is asked again. */
async function insistently<Result>(ask: () => Promise<Result>): Promise<Result> {
  for (let tries = 0; tries < TRIES; tries++) {
    const answer = await within(
      ANSWER_MS,
      ask().then((result) => ({ result })),
    );
    if (answer) return answer.result;
  }
  throw new Failure('timeout', "The browser's cookie store does not answer. Try again, or restart Perch.");
}

/** A partition's cookies, through its debugger: Electron's own cookie API would lose partition keys. */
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

  /** One at a time, so that a cookie that Chromium refuses does not take the others with it. */
  async set({ size: _, session, expires, ...cookie }: Cookie): Promise<void> {
    await this.#send('Network.setCookie', { ...cookie, ...(!session && { expires }) }).catch(ignore);
  }

  async delete({ name, domain, path, partitionKey }: Cookie): Promise<void> {
    await this.#send('Network.deleteCookies', { name, domain, path, partitionKey });
  }

  #send<Name extends Method>(method: Name, params?: Params<Name>): Promise<Reply<Name>> {
    return insistently(() => this.#cdp.send(method, params));
  }
}
