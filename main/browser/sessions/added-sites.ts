/** After a sign-in in Perch's own window, the user picks which other sites, such as a provider, stay signed in. */
import { siteOf } from '#app/addresses/site.ts';
import { siteOfCookie, type Cookies } from '../profile/cookie-jar.ts';
import { hasData } from '../profile/imported-logins.ts';
import type { Stores } from '../profile/origin-storage.ts';
import { originsOfSite, type OriginTracker } from './origin-tracker.ts';
import type { KeptSites, SignInContext } from './sign-in/context.ts';

/** What the session held before the sign-in began. */
export interface SessionSnapshot {
  cookies: Cookies;
  origins: string[];
}

/**
 * The other sites that may have gained a login. A site counts if it gained a cookie. One whose page was shown counts if
 * it stores anything at all, since a server may turn a visitor's existing cookie into a login.
 */
async function addedSites(
  { profile, site, tab, logins }: SignInContext,
  { used, shown }: OriginTracker,
  before: SessionSnapshot,
): Promise<string[]> {
  await profile.save(used);
  const cookies = [...(await profile.cookies())];
  const sitesOf = (origins: Iterable<string>): Set<string> => new Set([...origins].map(siteOf));
  const [usedSites, shownSites] = [sitesOf(used), sitesOf(shown)];
  // The site where the sign-in ended needs the login too, whichever address led there.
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
    if (isOther(owner) && !added.has(owner) && hasData(await profile.storesOf(origin))) added.add(owner);
  }
  return [...new Set([...shownSites, ...usedSites])].filter((each) => added.has(each) && isOther(each));
}

/** Signs out of the added sites that the user does not keep, and returns the rest. */
export async function keepChosenSites(
  context: SignInContext,
  tracker: OriginTracker,
  before: SessionSnapshot,
): Promise<KeptSites> {
  const { site, keep, profile } = context;
  const added = await addedSites(context, tracker, before);
  if (added.length === 0) return new Map();
  const originsOf = (owner: string): string[] => originsOfSite(owner, tracker.shown.union(tracker.used));
  const undo = async (owner: string): Promise<void> => {
    const known = [...before.origins.map(siteOf), ...before.cookies.values().map(siteOfCookie)];
    if (!known.includes(owner)) return profile.signOut(owner, originsOf(owner));
    const storage = new Map<string, Stores>();
    for (const origin of originsOfSite(owner, tracker.shown)) {
      const stores = before.origins.includes(origin) ? await tracker.storesBefore.get(origin) : new Map();
      if (stores) storage.set(origin, stores);
    }
    await profile.restore([owner], before.cookies, storage);
  };
  const kept =
    keep ??
    (await context.choose({ at: 'choosing', sites: [site, ...added], ticked: [site] }).catch(async (error: unknown) => {
      // A user who gives no answer has agreed neither to a new login nor to losing an earlier one.
      for (const each of added) await undo(each);
      throw error;
    }));
  for (const each of added) if (!kept.includes(each)) await profile.signOut(each, originsOf(each));
  return new Map(added.filter((each) => kept.includes(each)).map((each) => [each, originsOf(each)]));
}
