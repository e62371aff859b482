/** A login from another browser: the person signs in there or has done so, picks the sites to keep, and Perch tries the result. */
import { boundLoginAdvice, sharedLoginAdvice, switchOffAdvice } from '#app/contract/browser-advice.ts';
import { samePlace } from '#app/addresses/url.ts';
import type { RunningBrowser } from '#app/settings/installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import type { BorrowedBrowser } from '#main/browser/external-browser/external-browser.ts';
import { readRunningBrowser } from '#main/browser/external-browser/running-browser.ts';
import { navigate } from '#main/browser/loading/navigate.ts';
import { showsSignIn } from '#main/browser/loading/settling.ts';
import { partOf, sitesIn, type ImportedLogins } from '#main/browser/profile/imported-logins.ts';
import { PageCall } from '#main/browser/tab/page-call.ts';
import { refusesThisBrowser } from './trouble.ts';
import type { KeptSites, SignInTurn } from './turn.ts';

const PAGE_MS = 25_000;

/** `form` is a sign-in form at the very address, which some sites show to everyone. */
type Finding = 'open' | 'wall' | 'form';

export async function signInElsewhere(turn: SignInTurn, borrowed: BorrowedBrowser, name: string): Promise<KeptSites> {
  const { site, keep } = turn;
  const haul = await borrow(turn, borrowed, name);
  if (sitesIn(haul).length === 0)
    throw new Failure(
      'login_required',
      `No login was saved, because ${name} was closed with nothing stored for ${(keep ?? [site]).join(' or ')}. Sign in there before quitting it.`,
    );
  return keepWhatWorks(turn, haul, { browser: name });
}

/** The person is signed in in their everyday browser already. */
export async function takeFromBrowser(turn: SignInTurn, browser: RunningBrowser): Promise<KeptSites> {
  const { url, site, keep, tab, signal } = turn;
  const { name } = browser;
  await tab.leave();
  tab.markLost(`The user went to take a login from ${name}.`);
  const { haul, bound } = await readRunningBrowser(browser, {
    url,
    keep,
    signal,
    onWaiting(on) {
      turn.show({ at: 'connecting', browser: name, waitsFor: on });
      if (on === 'consent') turn.advise([switchOffAdvice(name)]);
    },
    onAllowed: () => turn.show({ at: 'working', doing: `Fetching your login from ${name}…` }),
  });
  turn.touch();
  if (sitesIn(haul).length === 0)
    throw new Failure(
      'login_required',
      `No login was taken, because ${name} has nothing stored for ${(keep ?? [site]).join(' or ')}. Sign in there first. With several profiles, use that one's window last.`,
    );
  const kept = await keepWhatWorks(turn, haul, { browser: name, shared: { bound } });
  const lapsing = bound.filter((each) => kept.has(each));
  const lapse = lapsing.length > 0 ? boundLoginAdvice(name, lapsing) : undefined;
  turn.advise([...(lapse ? [lapse] : []), sharedLoginAdvice(name), switchOffAdvice(name)], lapse);
  return kept;
}

async function keepWhatWorks(
  turn: SignInTurn,
  haul: ImportedLogins,
  source: { browser: string; shared?: { bound: string[] } },
): Promise<KeptSites> {
  const { site, keep } = turn;
  const name = source.browser;
  const stored = sitesIn(haul);
  const offered = [...new Set([site, ...stored])];
  // A person who quit without signing in would trade a good login for a visitor's cookies, unseen at a public address.
  const replaces = turn.logins.some((login) => login.site === site && !login.expired);
  const asks = !keep && (offered.length > 1 || replaces || source.shared !== undefined);
  const choose = (ticked: string[], again: boolean): Promise<string[]> =>
    turn.choose({ at: 'choosing', sites: offered, ticked, again, replaces, ...source });
  for (let sites = asks ? await choose([site], false) : (keep ?? offered); ; sites = await choose(sites, true)) {
    turn.show({ at: 'working', doing: `Trying your login at ${site}…` });
    const part = partOf(haul, sites);
    if (sitesIn(part).length > 0 && (await bringIfItWorks(turn, part))) {
      const origins = [...part.visits.map(({ origin }) => origin), ...part.storage.keys()];
      return new Map(sitesIn(part).map((each) => [each, origins.filter((origin) => siteOf(origin) === each)]));
    }
    const failure = didNotCarry(turn, name, part);
    if (!asks || stored.every((each) => sites.includes(each))) throw failure;
    // The person may tick more. If they give up instead, this is still what happened.
    turn.onCancel(failure);
  }
}

/** The other browser's profile is gone by the time this ends. */
async function borrow(turn: SignInTurn, borrowed: BorrowedBrowser, name: string): Promise<ImportedLogins> {
  const { url, tab, keep } = turn;
  const partition = turn.profile.partitionOf(tab);
  using afterwards = new DisposableStack();
  // The hosts that the browser was kept from are its own business and the person's, not the caller's.
  afterwards.defer(() => partition.tabs.forEach(({ news }) => news.blockedHosts.clear()));
  await using browser = borrowed;
  await tab.leave();
  tab.markLost(`The user was sent to ${name} to sign in.`);
  await browser.lend(url, partition.guard, {
    onOpen: () => turn.show({ at: 'elsewhere', browser: name, quitting: false }),
    onActivity: () => turn.touch(),
  });
  turn.touch();
  turn.show({ at: 'working', doing: `Fetching your login from ${name}…` });
  return await browser.collect(url, (site) => keep?.includes(site) ?? true);
}

/** Leaves the session as it was, unless the login works. */
async function bringIfItWorks(turn: SignInTurn, part: ImportedLogins): Promise<boolean> {
  const { url, tab, profile } = turn;
  const sites = [turn.site, ...sitesIn(part)];
  const opensWithLogin = async (address: URL): Promise<Finding> => {
    await using trial = new AsyncDisposableStack();
    const undo = await profile.bring(part);
    trial.defer(async () => {
      // Its page would write the login back.
      if (!tab.closed) await tab.leave();
      tab.markLost('The login did not carry over from the other browser.');
      await undo().catch(ignore);
    });
    const finding = await open(turn, address, sites);
    if (finding === 'open') trial.move();
    return finding;
  };
  const finding = await opensWithLogin(url);
  if (finding !== 'form') return finding === 'open';
  // The address proves nothing. The page where the person ended does, if it takes the login to get there.
  const last = part.visits.find(({ href }) => siteOf(href) === turn.site);
  if (!last || samePlace(last.href, url.href) || (await open(turn, last, sites)) === 'open') return false;
  await tab.leave();
  return (await opensWithLogin(last)) === 'open';
}

async function open({ tab, signal }: SignInTurn, url: URL, keptSites: string[]): Promise<Finding> {
  signal.throwIfAborted();
  using call = new PageCall(tab, { signal });
  using _painting = tab.surface.paint();
  const { error, message, status_code, url: end } = await navigate(call, url, PAGE_MS);
  if (!keptSites.includes(siteOf(end)) || error === 'login_required' || status_code === 403) return 'wall';
  if (error)
    throw new Failure(error, `No login was saved, because Perch could not open the address to try it. ${message}`);
  if (await refusesThisBrowser(call)) return 'wall';
  if (!(await showsSignIn(call))) return 'open';
  return samePlace(end, url.href) ? 'form' : 'wall';
}

function didNotCarry({ site, keep }: SignInTurn, name: string, { storage }: ImportedLogins): Failure {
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
