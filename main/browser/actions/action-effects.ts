/** Waits for what an action's input sets off: the page's own work, a navigation or a popup. */
import { LIMITS } from '#app/contract/limits.ts';
import { withoutHash } from '#app/addresses/url.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { Failure } from '#app/base/failure.ts';
import { MAX_SETTLE_MS } from '#app/navigation/settle.ts';
import { count } from '#app/base/text.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { awaitNavigation, untilUsable } from '../loading/navigate.ts';
import { POLL_MS, pageActivity, probePage } from '../loading/settling.ts';
import { samplePage } from '../reading/changes.ts';
import { type PageCall } from '../tab/page-call.ts';

const POPUP_MS = 8000;
const DOWNLOAD_START_MS = 10_000;
const SAMPLE_MS = 100;
const LOADING_SCREEN_MS = 15_000;

/** Waits until the requests, timers and DOM changes that the action set off have ended, or a navigation has begun. */
export async function waitForEffects(call: PageCall, since: number, samplesMessages = false): Promise<void> {
  const { navigation, traffic } = call.tab;
  const start = performance.now();
  const navigated = (): boolean => navigation.attempt.starts > 0;
  const look = pageSampler(call);
  const isStillLoading = loadingWatcher(call, since);
  while (!navigated()) {
    const activeAt = traffic.lastActiveAt;
    const activity = await pageActivity(call, LIMITS.actionMs, since);
    const waitedMs = performance.now() - start;
    if (navigated()) return;
    if (!activity && waitedMs >= LIMITS.actionMs) {
      throw new Failure(
        'timeout',
        'The input was sent, but the page then stopped responding, and its script was stopped. web_read shows how it stands.',
      );
    }
    if (activity?.askedForDownload) {
      const started = (): boolean => call.downloads.length > 0 || call.popups.length > 0 || navigated();
      if (!(await call.until(started, DOWNLOAD_START_MS)))
        call.tab.notes.add('A download was asked for, but has not begun.');
      return;
    }
    const waitsForServer =
      traffic.pendingSince(since) > 0 || (traffic.lastActiveAt !== activeAt && waitedMs < MAX_SETTLE_MS);
    if (activity && !activity.busy && !waitsForServer && !navigation.leaving && traffic.lastActiveAt === activeAt)
      return;
    const overdue = waitedMs >= (waitsForServer ? LIMITS.actionRequestsMs : MAX_SETTLE_MS);
    if (overdue && (waitedMs >= LOADING_SCREEN_MS || !(await isStillLoading()))) return;
    if (samplesMessages && activity && waitedMs > SAMPLE_MS) await look(activity.version);
    if (traffic.pendingSince(since) > 0)
      await call.until(() => traffic.pendingSince(since) === 0 || navigated(), SAMPLE_MS);
    else if (traffic.lastActiveAt === activeAt) await call.nextEvent(waitedMs < POLL_MS ? 0 : POLL_MS);
  }
}

/** Returns a function that samples the page for short-lived messages, unless it is unchanged or was just sampled. */
function pageSampler(call: PageCall): (version: number) => Promise<void> {
  let last = { version: -1, restsUntil: 0 };
  return async (version) => {
    const start = performance.now();
    if (version === last.version || start < last.restsUntil) return;
    await call.unlessNavigating(samplePage(call), MAX_SETTLE_MS);
    // Sampling takes at most a third of the time, so that the page can get on with its own work.
    last = { version, restsUntil: start + Math.max(SAMPLE_MS, 3 * (performance.now() - start)) };
  };
}

/** Returns a test of whether the page shows only a loading screen, and is still making progress behind it. */
function loadingWatcher(call: PageCall, since: number): () => Promise<boolean> {
  const { traffic } = call.tab;
  let last = { progress: '', at: 0 };
  return async () => {
    const probe = await probePage(call, MAX_SETTLE_MS, since);
    if (probe?.content !== 'loading' && probe?.content !== 'shell') return false;
    if (probe.progress !== last.progress) last = { progress: probe.progress, at: performance.now() };
    return (
      traffic.pendingSince(since) > 0 || performance.now() - Math.max(last.at, traffic.lastActiveAt) < MAX_SETTLE_MS
    );
  };
}

export async function followNavigation(
  call: PageCall,
  fromUrl: string,
  since: number,
): Promise<Navigation | undefined> {
  const { tab } = call;
  const { attempt, status } = tab.navigation;
  if (attempt.starts === 0) {
    if (tab.url === fromUrl) return undefined;
    return {
      ok: true,
      loaded: true,
      url: tab.url,
      title: tab.title,
      ...(withoutHash(tab.url) === withoutHash(fromUrl) && { status_code: status, within_page: true }),
      redirects: [],
    };
  }
  const navigation = await awaitNavigation(call, attempt.urls[0] ?? fromUrl, () =>
    untilUsable(call, LIMITS.actionMs)(call.deadline(since, LIMITS.actionMs), since),
  );
  if (attempt.commits > 0 || tab.navigation.failure) return navigation;
  // The navigation never committed, so the tab still shows the page that was acted on.
  tab.markShowing();
  return navigation.error === 'nav_timeout' ? navigation : undefined;
}

export async function followPopup(call: PageCall, effects: Effects & { notes: string[] }): Promise<void> {
  const [opened, ...others] = call.popups;
  if (!opened) return;
  const popup = opened.tab;
  using _painting = popup.surface.paint();
  const navigation = await arriveInPopup(opened).catch((error: unknown) => {
    if (call.scope.signal.aborted) throw error;
  });
  if (navigation?.download) {
    effects.download = navigation.download;
    return popup.close('as it only held a download');
  }
  if (popup.closed) return void effects.notes.push('A popup opened, and closed itself.');
  effects.new_tab = { tab: popup.name, url: navigation?.url ?? popup.url, title: popup.title };
  effects.notes.push(
    navigation?.message ? `In the new tab: ${navigation.message}` : `Pass tab:"${popup.name}" to use the new tab.`,
  );
  if (others.length > 0) effects.notes.push(`${count(others.length, 'more tab')} opened; web_tabs lists them.`);
}

async function arriveInPopup(call: PageCall): Promise<Navigation | undefined> {
  const { navigation } = call.tab;
  // A popup that opens blank is either filled in by its opener, or navigated a moment later.
  if (!(await call.until(() => navigation.attempt.urls.some((url) => url !== 'about:blank'), 500))) return undefined;
  const url = navigation.attempt.urls.find((each) => each !== 'about:blank') ?? '';
  return awaitNavigation(call, url, () => untilUsable(call, POPUP_MS)(performance.now() + POPUP_MS, 0));
}
