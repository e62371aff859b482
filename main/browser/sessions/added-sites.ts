/** After a sign-in in Perch's own window, the person picks which other sites stay signed in. */
import { siteOf } from '#app/addresses/site.ts';
import { siteOfCookie, type Cookies } from '../profile/cookie-jar.ts';
import { holdsAnything } from '../profile/imported-logins.ts';
import type { Stores } from '../profile/origin-storage.ts';
import type { KeptSites, SignInTurn } from './sign-in/turn.ts';

export interface Before {
  cookies: Cookies;
  origins: string[];
}

export interface Traces {
  /** Every origin that the pages used. */
  used: Set<string>;
  /** Those whose page the person had. */
  shown: Set<string>;
  before: Before;
  storesBefore: Map<string, Promise<Stores | undefined>>;
}

/**
 * A site counts if it gained a cookie. One whose page the person had counts if it stores anything, since a server
 * may turn the cookie that it gave a visitor earlier into a login.
 */
async function addedSites({ profile, site, tab, logins }: SignInTurn, traces: Traces): Promise<string[]> {
  const { used, shown, before } = traces;
  await profile.save(used);
  const cookies = [...(await profile.cookies())];
  const sitesOf = (origins: Iterable<string>): Set<string> => new Set([...origins].map(siteOf));
  const [usedSites, shownSites] = [sitesOf(used), sitesOf(shown)];
  // Where the sign-in ended is where the login is used, whatever address led there.
  const isOther = (each: string): boolean =>
    ![site, siteOf(tab.url), ...logins.map((login) => login.site)].includes(each);
  const added = new Set(
    cookies
      .map(([key, cookie]) => ({ isNew: !before.cookies.has(key), owner: siteOfCookie(cookie) }))
      .filter(({ isNew, owner }) => shownSites.has(owner) || (isNew && usedSites.has(owner)))
      .map(({ owner }) => owner),
  );
  for (const origin of shown) {
    const owner = siteOf(origin);
    if (isOther(owner) && !added.has(owner) && holdsAnything(await profile.storesOf(origin))) added.add(owner);
  }
  return [...new Set([...shownSites, ...usedSites])].filter((each) => added.has(each) && isOther(each));
}

export async function keepChosenSites(turn: SignInTurn, traces: Traces): Promise<KeptSites> {
  const { site, keep, profile } = turn;
  const added = await addedSites(turn, traces);
  const originsOf = (owner: string): string[] =>
    [...new Set([...traces.shown, ...traces.used])].filter((origin) => siteOf(origin) === owner);
  if (added.length === 0) return new Map();
  const question: Parameters<SignInTurn['choose']>[0] = { at: 'choosing', sites: [site, ...added], ticked: [site] };
  const kept =
    keep ??
    (await turn.choose(question).catch(async (error: unknown) => {
      // A person who walks away has agreed to no new login, nor to losing an earlier one.
      for (const each of added) await undo(turn, traces, each, originsOf(each));
      throw error;
    }));
  for (const each of added) if (!kept.includes(each)) await profile.signOut(each, originsOf(each));
  return new Map(added.filter((each) => kept.includes(each)).map((each) => [each, originsOf(each)]));
}

async function undo({ profile }: SignInTurn, traces: Traces, site: string, origins: string[]): Promise<void> {
  const { before, storesBefore, shown } = traces;
  const known = [...before.origins.map(siteOf), ...before.cookies.values().map(siteOfCookie)];
  if (!known.includes(site)) return profile.signOut(site, origins);
  const storage = new Map<string, Stores>();
  for (const origin of origins.filter((each) => shown.has(each))) {
    const stores = before.origins.includes(origin) ? await storesBefore.get(origin) : new Map();
    if (stores) storage.set(origin, stores);
  }
  await profile.putBack([site], before.cookies, storage);
}
