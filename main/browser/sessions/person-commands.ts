import { nativeImage } from 'electron';
import type { Handlers } from '#app/contract/commands.ts';
import type { sessionCommands, SessionResults } from '#app/contract/sessions.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { newScope } from '#app/interfaces/browser.ts';
import {
  everydayBrowsers,
  installedBrowsers,
  parseBrowser,
  requireBrowser,
  requireRunningBrowser,
  type RunningBrowser,
} from '#app/settings/installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import { parseSessionName } from '#app/settings/session-name.ts';
import { nameIn } from './sign-in/steps.ts';
import { parseSites } from '#app/addresses/site.ts';
import { ignore, within } from '#app/base/async.ts';
import { HandOver } from './hand-over.ts';
import { PERSON } from './request-hand-over.ts';
import type { Sessions } from './sessions.ts';
import type { Tab } from '../tab/tab.ts';

const THUMBNAIL_TIMEOUT_MS = 3000;
/** A hand-over ends by itself long before this. */
const A_DAY_MS = 24 * 3600_000;

/** The user's commands for sessions, from the panel, the tray and the command line. */
export function personCommands(
  sessions: Sessions,
  onDeleted: (name: string) => void,
): Handlers<typeof sessionCommands> {
  const handOverWith = (id: string): HandOver | undefined =>
    sessions.find(sessions.handOvers().find((each) => each.id === id)?.session ?? '')?.handOver;
  return {
    'sessions.list': () => sessions.list(),
    'sessions.create': ({ session }) => {
      const name = parseSessionName(session);
      if (sessions.find(name)) throw new Failure('invalid_arguments', `There is a session "${name}" already.`);
      sessions.create(name);
    },
    'sessions.close': async ({ session: name }) => {
      const session = sessions.require(name);
      await session.openProfile?.save().catch(ignore);
      for (const tab of session.tabs) tab.close('by the user');
    },
    'sessions.delete': async ({ session }) => onDeleted((await sessions.delete(session)).deleted),
    'sessions.signOut': async ({ session, site }) => {
      for (const each of parseSites([site])) await sessions.require(session).signOut(each);
    },
    'sessions.rememberedName': async ({ session, origin }) => {
      const { passwords } = sessions.require(session);
      const remembered = passwords.at(origin);
      return nameIn((remembered && (await passwords.open(remembered))?.steps) ?? []) ?? '';
    },
    'sessions.forgetPassword': ({ session, origin }) => {
      const { passwords } = sessions.require(session);
      const remembered = passwords.at(parseAddress(origin).href);
      if (!remembered) throw new Failure('not_found', `Session "${session}" remembers no password for that address.`);
      passwords.forget(remembered.origins[0]);
    },
    'sessions.otherSites': ({ session }) => sessions.require(session).otherSites(),
    'sessions.userFiles': ({ session }) => sessions.userFiles(session),
    'sessions.login': ({ session, url, browser, from_browser: from, keep }) => {
      if (browser !== undefined && from !== undefined)
        throw new Failure(
          'invalid_arguments',
          'Give a browser to sign in with, or one to take a login from, not both.',
        );
      return signIn(sessions, parseSessionName(session), {
        url: parseAddress(url),
        ...(from === undefined
          ? { browser: browser === undefined ? sessions.settings.current.sign_in_browser : parseBrowser(browser) }
          : { browser: null, fromBrowser: requireRunningBrowser(from) }),
        keep: keep && parseSites(keep),
      });
    },
    'browsers.everyday': () => everydayBrowsers().map(({ name }) => name),
    'browsers.installed': () => installedBrowsers().map(({ name }) => name),
    'tabs.close': ({ tab }) => sessions.findTab(tab).tab.close('by the user'),
    'tabs.picture': ({ tab, widthPx }) => thumbnail(sessions.findTab(tab).tab, widthPx),
    'tabs.takeOver': ({ tab: id }) => {
      const { session, tab } = sessions.findTab(id);
      const why = new Failure(
        'person_has_control',
        'The person has taken the page over. Ask them what they would like.',
      );
      for (const each of session.tabs) each.partition.ledger.withdraw(each, why);
      const { present } = sessions;
      const changed = (): void => sessions.changed();
      const handOver =
        session.handOver ?? new HandOver({ session, tab, kind: 'take-over', signsIn: false, present, changed });
      handOver.raise();
    },
    'handOver.show': ({ id }) => handOverWith(id)?.raise(),
    'handOver.handBack': async ({ id }) => {
      const handOver = handOverWith(id);
      if (await handOver?.seemsSignedOut()) handOver?.cancel();
      else await handOver?.finish();
    },
  };
}

async function signIn(
  sessions: Sessions,
  name: string,
  request: { url: URL; browser: string | null; fromBrowser?: RunningBrowser; keep?: string[] },
): Promise<SessionResults['sessions.login']> {
  const { url, browser, fromBrowser } = request;
  // Fail before a session is created.
  if (browser !== null) requireBrowser(browser);
  const session = sessions.find(name) ?? sessions.create(name);
  session.handOver?.raise();
  if (session.handOver && !session.handOver.matches(url))
    throw new Failure('person_has_control', `Session "${name}" has a window open already. Finish there first.`);
  if (fromBrowser) session.handOver?.importFrom(fromBrowser);
  const advice: string[] = [];
  // The user gets a tab of their own, so that no app's page is navigated away.
  const ownTabs = session.handOver ? undefined : session.newTabSet(PERSON);
  ownTabs?.open();
  try {
    const page = await (ownTabs
      ? sessions
          .callerSession(newScope(PERSON, name, new AbortController().signal, () => true))
          .handOver({ ...request, waitMs: A_DAY_MS, onAdvice: (lines) => advice.push(...lines) }, undefined)
      : session.handOver?.outcome);
    if (!page || page instanceof Failure) throw page;
    return { session: session.name, url: page.url, title: page.title, ...(advice.length > 0 && { advice }) };
  } catch (error) {
    if (!(error instanceof Failure) || advice.length === 0) throw error;
    throw new Failure(error.code, [error.message, ...advice].join(' '));
  } finally {
    for (const tab of ownTabs ? Array.from(ownTabs.tabs) : []) tab.close('by the user');
    if (ownTabs) session.removeTabSet(PERSON.id);
  }
}

/** Captures with no clip or scale, which would resize the page while its caller is using it. */
async function thumbnail(tab: Tab, widthPx: number): Promise<string> {
  using _painting = tab.surface.paint();
  const shot = tab.obstacle
    ? undefined
    : await within(
        THUMBNAIL_TIMEOUT_MS,
        tab.cdp.send('Page.captureScreenshot', { format: 'jpeg', quality: 85, optimizeForSpeed: true }).catch(ignore),
      );
  if (!shot) throw new Failure('timeout', 'The page cannot be pictured just now.');
  const image = nativeImage.createFromBuffer(Buffer.from(shot.data, 'base64'));
  const jpeg =
    widthPx >= image.getSize().width
      ? shot.data
      : image.resize({ width: widthPx, quality: 'good' }).toJPEG(80).toString('base64');
  return `data:image/jpeg;base64,${jpeg}`;
}
