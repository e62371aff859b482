/** A session's list of the logins that the user made. */
import { siteOf } from '#app/addresses/site.ts';

const MAX_ORIGINS = 50;

export interface Login {
  site: string;
  saved_at: string;
  expired: boolean;
  /**
   * The first is where the login was made, and distinguishes it from the site's others. The rest were used on the way.
   */
  origins: string[];
}

export function withLogin(logins: Login[], site: string, origins: string[]): Login[] {
  const isSame = (login: Login): boolean => login.site === site && (login.origins[0] ?? origins[0]) === origins[0];
  const known = logins.find(isSame)?.origins ?? [];
  const all = [...new Set([...origins, ...known])].slice(0, MAX_ORIGINS);
  const login = { site, saved_at: new Date().toISOString(), expired: false, origins: all };
  return [...logins.filter((each) => !isSame(each)), login];
}

/** The logins that an address belongs to: the one made there, or else those that passed through it. */
export function loginsAt(logins: Login[], url: string): Login[] {
  const origin = URL.parse(url)?.origin ?? '';
  const own = logins.filter(({ origins }) => origins[0] === origin);
  return own.length > 0 ? own : logins.filter(({ origins }) => origins.includes(origin));
}

/**
 * Whether the login may work at this address. It often covers a site's other hosts, but another port is another app.
 */
export function maySignIn({ site, origins, expired }: Login, url: string): boolean {
  const portOf = (address: string): string | undefined => URL.parse(address)?.port;
  const fits = origins.length === 0 || origins.some((origin) => portOf(origin) === portOf(url));
  return !expired && site === siteOf(url) && fits;
}
