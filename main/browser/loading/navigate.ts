/** Starts a navigation, waits for its end, and turns that into the caller's answer. */
import { LIMITS } from '#app/contract/limits.ts';
import { withoutHash } from '#app/addresses/url.ts';
import type { LoadEvent } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { judgeNavigation, type Ending, type Navigation } from '#app/navigation/verdict.ts';
import { ignore } from '#app/base/async.ts';
import type { PageCall } from '../tab/page-call.ts';
import { endAtDeadline, endingWithoutDocument, settle, stopLoading } from './settling.ts';
import type { Tab } from '../tab/tab.ts';

const NETWORK_IDLE_MS = 500;

type Wait = (deadline: number, since: number) => Promise<Ending>;

export function navigate(call: PageCall, url: URL, timeoutMs: number): Promise<Navigation> {
  return open(call, url, timeoutMs, untilUsable(call, timeoutMs));
}

export function load(call: PageCall, url: URL, event: LoadEvent, timeoutMs: number): Promise<Navigation> {
  return open(call, url, timeoutMs, (deadline) => untilEvent(call, event, deadline, timeoutMs));
}

export async function navigateHistory(call: PageCall, way: 'back' | 'forward' | 'reload'): Promise<Navigation> {
  const { tab } = call;
  const history = tab.contents.navigationHistory;
  const hidden = tab.lost && !tab.obstacle && !tab.navigation.failure && tab.navigation.attempt.commits === 0;
  // After a download or a refused address the previous page is still there, so "back" only returns to using it.
  const step = way === 'reload' || (way === 'back' && hidden) ? 0 : way === 'back' ? -1 : 1;
  const index = history.getActiveIndex() + step;
  const url = history.getAllEntries()[index]?.url;
  if (!url || url === 'about:blank') {
    throw new Failure(
      'no_page',
      `There is no page to ${way === 'reload' ? 'reload' : `go ${way} to`}. Open one with web_navigate.`,
    );
  }
  const start = (): void => {
    if (way === 'reload') tab.contents.reload();
    else if (step !== 0) history.goToIndex(index);
    else tab.navigation.attempt.movedInPage = true;
  };
  return go(call, url, start, LIMITS.callMs, untilUsable(call, LIMITS.callMs));
}

function open(call: PageCall, url: URL, timeoutMs: number, wait: Wait): Promise<Navigation> {
  const { tab } = call;
  const refusal = tab.partition.guard.refusal(url);
  if (refusal) {
    tab.noteBlocked(url.hostname);
    tab.navigation.begin();
    return Promise.resolve({
      ...conclude(tab, url.href, { kind: 'blocked', code: refusal, url: url.href }),
      url: url.href,
    });
  }
  const wasLost = tab.lost;
  const start = (): void => {
    // Going to a part of the same page loads nothing, which is no use if that page did not load.
    const reloads = wasLost && url.hash !== '' && url.href === tab.url;
    if (reloads) tab.contents.reload();
    else tab.cdp.send('Page.navigate', { url: url.href, transitionType: 'typed' }).catch(ignore);
  };
  return go(call, url.href, start, timeoutMs, wait);
}

async function go(call: PageCall, url: string, start: () => void, timeoutMs: number, wait: Wait): Promise<Navigation> {
  const { tab } = call;
  await unblock(call);
  const since = performance.now();
  tab.navigation.begin(start);
  return awaitNavigation(call, url, () => wait(call.deadline(since, timeoutMs), since));
}

/** Ends the last page's dialog, navigation or endless script, any of which would keep the next from loading. */
async function unblock(call: PageCall): Promise<void> {
  const { tab } = call;
  const dialog = tab.dialogs.open;
  if (dialog && dialog.type !== 'beforeunload')
    tab.notes.add(`A ${dialog.type} dialog was dismissed: ${quote(dialog.message)}`);
  tab.dialogs.answer(false);
  if (tab.navigation.pendingUrl !== undefined) await stopLoading(call);
  if (await tab.stopFrozenScript()) tab.notes.add('The last page was frozen, and was stopped.');
  await tab.afterCrashReport();
  if (!tab.closed) call.resume();
}

/** Waits for a navigation that has begun, whoever began it, and judges it. */
export async function awaitNavigation(
  call: PageCall,
  requestedUrl: string,
  wait: () => Promise<Ending>,
): Promise<Navigation> {
  const { tab } = call;
  try {
    return conclude(tab, requestedUrl, await call.retryAfterApproval(wait));
  } catch (error) {
    const dialog = tab.dialogs.summary;
    if (dialog && !call.scope.signal.aborted) return conclude(tab, requestedUrl, { kind: 'dialog', dialog });
    if (!tab.closed && !tab.surface.shown) {
      tab.contents.stop();
      tab.markLost(`Opening ${requestedUrl} was stopped before it had loaded.`);
    }
    throw error;
  }
}

function conclude(tab: Tab, requestedUrl: string, ending: Ending): Navigation {
  const { urls, commits, movedInPage } = tab.navigation.attempt;
  // With no new document, the tab's own address and title are those of the page before.
  const arrived =
    ending.kind === 'document' ||
    ((commits > 0 || movedInPage) && ending.kind !== 'failed' && ending.kind !== 'blocked');
  const url = arrived ? tab.url : (urls.at(-1) ?? requestedUrl);
  const redirects = urls
    .slice(0, arrived && withoutHash(urls.at(-1) ?? '') !== withoutHash(url) ? undefined : -1)
    .slice(0, 20);
  const navigation = judgeNavigation({ requestedUrl, url, title: arrived ? tab.title : '', redirects, ending });
  if (navigation.loaded) tab.markShowing();
  else tab.markLost(navigation.message ?? '', ending.kind === 'document');
  return navigation;
}

export function untilUsable(call: PageCall, timeoutMs: number): Wait {
  return async (deadline, since) => (await settle(call, deadline, since)) ?? endAtDeadline(call, timeoutMs, since);
}

async function untilEvent(call: PageCall, event: LoadEvent, deadline: number, timeoutMs: number): Promise<Ending> {
  const { navigation, traffic } = call.tab;
  while (performance.now() < deadline) {
    const ending = await endingWithoutDocument(call, deadline);
    if (ending) return ending;
    const { commits, movedInPage } = navigation.attempt;
    const idleForMs = traffic.pendingSince() > 0 ? 0 : performance.now() - traffic.lastActiveAt;
    const reached = {
      domcontentloaded: navigation.parsed || navigation.loaded,
      load: navigation.loaded,
      networkidle: navigation.loaded && idleForMs >= NETWORK_IDLE_MS,
    }[event];
    if (navigation.pendingUrl === undefined && (commits > 0 ? reached : movedInPage)) {
      return { kind: 'document', status: navigation.status, content: 'some', signIn: false, pendingRequests: 0 };
    }
    await call.nextEvent(Math.min(deadline - performance.now(), Math.max(20, NETWORK_IDLE_MS - idleForMs)));
  }
  await stopLoading(call);
  return { kind: 'timeout', afterMs: timeoutMs, frozen: await call.tab.stopFrozenScript() };
}
