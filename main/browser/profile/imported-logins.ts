import { siteOf } from '#app/addresses/site.ts';
import { siteOfCookie, type Cookie } from './cookie-jar.ts';
import type { Stores } from './origin-storage.ts';

/** Cookies and storage read from another browser or partition, to be imported into a session. */
export interface ImportedLogins {
  cookies: Cookie[];
  /** By origin. */
  storage: Map<string, Stores>;
  /** Latest first. */
  visits: URL[];
}

export function hasData(stores: Stores): boolean {
  return stores.values().some((items) => items === null || items.size > 0);
}

/** The sites that have stored something. Those that the user visited come first. */
export function sitesIn({ cookies, storage, visits }: ImportedLogins): string[] {
  const origins = [...storage].filter(([, stores]) => hasData(stores)).map(([origin]) => origin);
  const sites = new Set([...cookies.map(siteOfCookie), ...origins.map(siteOf)].sort());
  return [...new Set([...visits.map(({ href }) => siteOf(href)).filter((site) => sites.has(site)), ...sites])];
}

export function onlySites({ cookies, storage, visits }: ImportedLogins, sites: string[]): ImportedLogins {
  return {
    cookies: cookies.filter((cookie) => sites.includes(siteOfCookie(cookie))),
    storage: new Map([...storage].filter(([origin]) => sites.includes(siteOf(origin)))),
    visits: visits.filter(({ href }) => sites.includes(siteOf(href))),
  };
}
