/**
 * Imports a login from an external browser: the user signs in there, or already has, and picks the sites to keep. Perch
 * then tests the login before keeping it.
 */
import { boundLoginAdvice, sharedLoginAdvice, switchOffAdvice } from '#app/contract/browser-advice.ts';
import { isSamePage } from '#app/addresses/url.ts';
import type { RunningBrowser } from '#app/settings/installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import type { TemporaryBrowser } from '#main/browser/external-browser/temporary-browser.ts';
import { readRunningBrowser } from '#main/browser/external-browser/running-browser.ts';
import { navigate } from '#main/browser/loading/navigate.ts';
import { showsSignIn } from '#main/browser/loading/settling.ts';
import { onlySites, sitesIn, type ImportedLogins } from '#main/browser/profile/imported-logins.ts';
import { PageCall } from '#main/browser/tab/page-call.ts';
import { refusesThisBrowser } from './unsupported-pages.ts';
import type { KeptSites, SignInContext } from './context.ts';

const PAGE_TIMEOUT_MS = 25_000;

/** `form` is a sign-in form at the requested address itself, which some sites show even to someone who is signed in. */
type Access = 'open' | 'wall' | 'form';

export async function signInWithBrowser(
  context: SignInContext,
  temporary: TemporaryBrowser,
  name: string,
): Promise<KeptSites> {
  const { site, keep } = context;
  const imported = await runTemporaryBrowser(context, temporary, name);
  if (sitesIn(imported).length === 0)
    throw new Failure(
      'login_required',
      `No login was saved, because ${name} was closed with nothing stored for ${(keep ?? [site]).join(' or ')}. Sign in there before quitting it.`,
    );
  return chooseAndImport(context, imported, { browser: name });
}

/** Imports a login that the user already has in their everyday browser. */
export async function importFromBrowser(context: SignInContext, browser: RunningBrowser): Promise<KeptSites> {
  const { url, site, keep, tab, signal } = context;
  const { name } = browser;
  await tab.unload();
  tab.markLost(`The user went to take a login from ${name}.`);
  const { imported, bound } = await readRunningBrowser(browser, {
    url,
    keep,
    signal,
    onWaiting(on) {
      context.show({ at: 'connecting', browser: name, waitsFor: on });
      if (on === 'consent') context.advise([switchOffAdvice(name)]);
    },
    onAllowed: () => context.show({ at: 'working', doing: `Fetching your login from ${name}…` }),
  });
  context.touch();
  if (sitesIn(imported).length === 0)
    throw new Failure(
      'login_required',
      `No login was taken, because ${name} has nothing stored for ${(keep ?? [site]).join(' or ')}. Sign in there first. With several profiles, use that one's window last.`,
    );
  const kept = await chooseAndImport(context, imported, { browser: name, shared: { bound } });
  const expiring = bound.filter((each) => kept.has(each));
  const caveat = expiring.length > 0 ? boundLoginAdvice(name, expiring) : undefined;
  context.advise([...(caveat ? [caveat] : []), sharedLoginAdvice(name), switchOffAdvice(name)], caveat);
  return kept;
}

async function chooseAndImport(
  context: SignInContext,
  imported: ImportedLogins,
  source: { browser: string; shared?: { bound: string[] } },
): Promise<KeptSites> {
  const { site, keep } = context;
  const name = source.browser;
  const stored = sitesIn(imported);
  const offered = [...new Set([site, ...stored])];
  // Ask first: if the user quit without signing in, a visitor's cookies would replace a good login, and testing a
  // public address would not reveal it.
  const replaces = context.logins.some((login) => login.site === site && !login.expired);
  const asks = !keep && (offered.length > 1 || replaces || source.shared !== undefined);
  const choose = (ticked: string[], again: boolean): Promise<string[]> =>
    context.choose({ at: 'choosing', sites: offered, ticked, again, replaces, ...source });
  for (let sites = asks ? await choose([site], false) : (keep ?? offered); ; sites = await choose(sites, true)) {
    context.show({ at: 'working', doing: `Trying your login at ${site}…` });
    const chosen = onlySites(imported, sites);
    if (sitesIn(chosen).length > 0 && (await importIfItWorks(context, chosen))) {
      const origins = [...chosen.visits.map(({ origin }) => origin), ...chosen.storage.keys()];
      return new Map(sitesIn(chosen).map((each) => [each, origins.filter((origin) => siteOf(origin) === each)]));
    }
    const failure = importFailure(context, name, chosen);
    if (!asks || stored.every((each) => sites.includes(each))) throw failure;
    // The user may tick more sites. If they cancel instead, report this failure.
    context.onCancel(failure);
  }
}

/** Lets the user sign in, and reads the result. The browser's profile is deleted before this returns. */
async function runTemporaryBrowser(
  context: SignInContext,
  temporary: TemporaryBrowser,
  name: string,
): Promise<ImportedLogins> {
  const { url, tab, keep } = context;
  const partition = context.profile.partitionOf(tab);
  using afterwards = new DisposableStack();
  // The caller must not learn which hosts the external browser was blocked from.
  afterwards.defer(() => partition.tabs.forEach(({ notes }) => notes.blockedHosts.clear()));
  await using browser = temporary;
  await tab.unload();
  tab.markLost(`The user was sent to ${name} to sign in.`);
  await browser.openForUser(url, partition.guard, {
    onOpen: () => context.show({ at: 'elsewhere', browser: name, quitting: false }),
    onActivity: () => context.touch(),
  });
  context.touch();
  context.show({ at: 'working', doing: `Fetching your login from ${name}…` });
  return await browser.readLogins(url, (site) => keep?.includes(site) ?? true);
}

/** Imports the login and tests it. If it does not work, the import is undone. */
async function importIfItWorks(context: SignInContext, chosen: ImportedLogins): Promise<boolean> {
  const { url, tab, profile } = context;
  const sites = [context.site, ...sitesIn(chosen)];
  const testWithLogin = async (address: URL): Promise<Access> => {
    await using trial = new AsyncDisposableStack();
    const undo = await profile.importLogins(chosen);
    trial.defer(async () => {
      // Its page would write the login back.
      if (!tab.closed) await tab.unload();
      tab.markLost('The login did not carry over from the other browser.');
      await undo().catch(ignore);
    });
    const access = await testAddress(context, address, sites);
    if (access === 'open') trial.move();
    return access;
  };
  const access = await testWithLogin(url);
  if (access !== 'form') return access === 'open';
  // The address proves nothing. Test the page where the user ended instead, provided that it needs the login.
  const last = chosen.visits.find(({ href }) => siteOf(href) === context.site);
  if (!last || isSamePage(last.href, url.href) || (await testAddress(context, last, sites)) === 'open') return false;
  await tab.unload();
  return (await testWithLogin(last)) === 'open';
}

async function testAddress({ tab, signal }: SignInContext, url: URL, keptSites: string[]): Promise<Access> {
  signal.throwIfAborted();
  using call = new PageCall(tab, { signal });
  using _painting = tab.surface.paint();
  const { error, message, status_code, url: end } = await navigate(call, url, PAGE_TIMEOUT_MS);
  if (!keptSites.includes(siteOf(end)) || error === 'login_required' || status_code === 403) return 'wall';
  if (error)
    throw new Failure(error, `No login was saved, because Perch could not open the address to try it. ${message}`);
  if (await refusesThisBrowser(call)) return 'wall';
  if (!(await showsSignIn(call))) return 'open';
  return isSamePage(end, url.href) ? 'form' : 'wall';
}

function importFailure({ site, keep }: SignInContext, name: string, { storage }: ImportedLogins): Failure {
  const leftBehind = storage.values().some((stores) => stores.values().some((items) => items === null));
  const reasons = [
    'the sign-in was not finished',
    `the login belongs to a site that was not ${keep ? 'named to keep' : 'ticked'}`,
    'the site ties it to one browser or tab',
  ];
  const why = leftBehind
    ? `The site has a database that is too large to bring, or holds a key that cannot leave ${name}`
    : `It may be that ${reasons.join(', or ')}`;
  return new Failure(
    'login_required',
    `The login did not carry over from ${name}: ${site} still asks Perch to sign in, so nothing was kept. ${why}. Try again, or sign in in Perch's own window.`,
  );
}
