/** Serves a request to hand a tab to the user: opens the window or rejoins an open one, and waits for the outcome. */
import type { CallScope, HandOverRequest } from '#app/interfaces/browser.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { requireBrowser, type RunningBrowser } from '#app/settings/installed-browsers.ts';
import { Failure } from '#app/base/failure.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { abortable, within } from '#app/base/async.ts';
import { navigate } from '../loading/navigate.ts';
import { showsSignIn } from '../loading/settling.ts';
import { requirePage } from '../reading/reading.ts';
import type { PageCall } from '../tab/page-call.ts';
import { callOnTab } from './call-on-tab.ts';
import { HandOver, type Presenter } from './hand-over.ts';
import type { Session } from './session.ts';
import type { TabSet } from './tab-set.ts';

const LOGIN_PAGE_MS = 20_000;
const NO_SCREEN =
  'No window was opened: Perch was started with no screen, so nobody could see one. Ask the user to run `perch quit`, and to start Perch again from their desktop.';

/** The caller that stands for the user when they open a window themselves. */
export const PERSON = { kind: 'local', id: 'person', name: 'You' } as const;

/** The navigation errors that the user can do something about. After any other, a window would show nothing useful. */
export const SHOWABLE = new Set([undefined, 'login_required', 'http_error', 'nav_blank', 'dialog_open']);

/** Adds the options that only the user's own commands set, and no tool can. */
export type HandOverOptions = HandOverRequest & { fromBrowser?: RunningBrowser; onAdvice?(advice: string[]): void };

export interface HandOverHost {
  readonly settings: SettingsSource;
  readonly present: Presenter;
  changed(): void;
}

interface Context {
  scope: CallScope;
  host: HandOverHost;
  session: Session;
  set: TabSet;
  tabName: string | undefined;
}

export async function requestHandOver(context: Context, request: HandOverOptions, deadline: number): Promise<Located> {
  const { scope, set } = context;
  const handOver = findJoinable(context, request) ?? (await begin(context, request));
  if (!(handOver instanceof HandOver)) return handOver;
  set.handOver = handOver;
  const outcome = await abortable(within(Math.max(0, deadline - performance.now()), handOver.outcome), scope.signal);
  if (!outcome)
    throw new Failure(
      'waiting_for_person',
      'The window is open, and the user has not finished. Make the same call again to go on waiting.',
    );
  set.handOver = undefined;
  request.onAdvice?.(handOver.advice);
  if (outcome instanceof Failure) throw outcome;
  if (handOver.caveat) scope.notes.push(handOver.caveat);
  const { tab } = handOver;
  tab.secrets.shareWith(scope.secrets);
  // The page may have navigated by itself since the user pressed Done.
  const page = tab.closed ? outcome : { url: tab.url, title: tab.title };
  scope.url = page.url;
  return page;
}

/** The hand-over that this request repeats: the caller's own or, for a local caller, another local one's. */
function findJoinable({ scope, session, set, tabName }: Context, request: HandOverRequest): HandOver | undefined {
  if (set.handOver?.isOutdated(request, tabName ? set.pick(tabName) : set.current)) set.handOver = undefined;
  const isShared = scope.caller.kind === 'local' && !session.handOver?.tab.partition.remote;
  return [set.handOver, isShared ? session.handOver : undefined].find((each) => each?.matches(request.url));
}

/** Opens the page and starts the hand-over. If a remembered password signs in first, returns the page instead. */
function begin({ scope, host, session, set, tabName }: Context, request: HandOverOptions): Promise<HandOver | Located> {
  const { url, reason, waitMs, keep, fromBrowser, browser: choice = host.settings.current.sign_in_browser } = request;
  const { caller } = scope;
  session.refuseIfHandedOver();
  const browser = url && choice !== null ? requireBrowser(choice) : undefined;
  const isPerson = caller.id === PERSON.id;
  const triesPassword = url && !isPerson && session.passwords.at(url.href) !== undefined;
  const requireScreen = (): void => {
    if (!isPerson && process.env.PERCH_VIRTUAL_DISPLAY === '1') throw new Failure('browser_failed', NO_SCREEN);
  };
  if (!triesPassword) requireScreen();
  const tab = url && !tabName && !set.current ? set.open() : set.pick(tabName);
  return callOnTab(scope, session, tab, async (call) => {
    if (url) tab.partition.ledger.forget(tab);
    const before = url && { cookies: await session.profile.cookies(), origins: session.origins.all };
    // A link may work only once, so it is left to the external browser if there is one. A forbidden address is
    // opened here regardless: that sends no request, and produces the refusal's message.
    const opensHere = url && ((!browser && !fromBrowser) || triesPassword || tab.partition.guard.refusal(url));
    const open = (address: URL): Promise<Navigation> => navigate(call, address, Math.min(waitMs + 3000, LOGIN_PAGE_MS));
    const { navigation, signedIn } = triesPassword
      ? await session.autoSignIn.open({ call, scope, url, first: () => open(url), again: open })
      : { navigation: opensHere && (await open(url)), signedIn: false };
    if (signedIn) return { url: tab.url, title: tab.title };
    requireScreen();
    if (navigation && navigation.error && !SHOWABLE.has(navigation.error))
      throw new Failure(navigation.error, navigation.message ?? '');
    if (!url && !tab.dialogs.open) await requirePage(call);
    const signsIn = url !== undefined || (!tab.dialogs.open && (await showsSignIn(call)));
    if (!browser && signsIn && tab.secrets.scripted && !tab.dialogs.open) await reloadWithoutScripts(call, scope);
    session.refuseIfHandedOver();
    return new HandOver({
      session,
      tab,
      kind: url ? 'login' : 'show',
      url,
      before,
      keep,
      browser,
      fromBrowser,
      signsIn,
      asker: isPerson ? undefined : { name: caller.name, remote: caller.kind === 'remote', reason },
      present: host.present,
      changed: () => host.changed(),
    });
  }).catch((error: unknown) => {
    // An identical, concurrent request may have opened the window first.
    if (session.handOver?.tab === tab && session.handOver.matches(url)) return session.handOver;
    throw error;
  });
}

/** A script that the caller left in the page could record what the user types. */
async function reloadWithoutScripts(call: PageCall, { notes }: CallScope): Promise<void> {
  const url = new URL(call.tab.url);
  await call.tab.unload();
  await navigate(call, url, LOGIN_PAGE_MS);
  notes.push('The sign-in page was loaded again first, because a script of yours had run in it.');
}
