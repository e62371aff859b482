/** After a sign-in in Perch's own window, the person picks which other sites stay signed in. */
import { siteOf } from '../../../app/core/site.ts';
import { siteOfCookie, type Cookies } from '../profile/cookie-jar.ts';
import { holdsAnything } from '../profile/haul.ts';
import type { KeptSites, SignInTurn } from './sign-in-turn.ts';

export interface Traces {
  /** Every origin that the pages used. */
  used: Set<string>;
  /** Those whose page the person had. */
  shown: Set<string>;
  cookiesBefore: Cookies;
}

/**
 * A site counts if it gained a cookie. One whose page the person had counts if it stores anything, since a server
 * may turn the cookie that it gave a visitor earlier into a login.
 */
async function addedSites({ profile, site, tab, logins }: SignInTurn, traces: Traces): Promise<string[]> {
  const { used, shown, cookiesBefore } = traces;
  await profile.save(used);
  const cookies = [...(await profile.cookies())];
  const sitesOf = (origins: Iterable<string>): Set<string> => new Set([...origins].map(siteOf));
  const [usedSites, shownSites] = [sitesOf(used), sitesOf(shown)];
  // Where the sign-in ended is where the login is used, whatever address led there.
  const isOther = (each: string): boolean =>
    ![site, siteOf(tab.url), ...logins.map((login) => login.site)].includes(each);
  const added = new Set(
    cookies
      .map(([key, cookie]) => ({ isNew: !cookiesBefore.has(key), owner: siteOfCookie(cookie) }))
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
  let kept: string[] = [];
  try {
    kept = keep ?? (await turn.choose({ at: 'choosing', sites: [site, ...added], ticked: [site] }));
    return new Map(added.filter((each) => kept.includes(each)).map((each) => [each, originsOf(each)]));
  } finally {
    // A person who walks away from the question has not agreed to any of them.
    for (const each of added) if (!kept.includes(each)) await profile.signOut(each, originsOf(each));
  }
}
