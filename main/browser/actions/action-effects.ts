/** Waits for what an action's input sets off: the page's own work, a navigation or a popup. */
import { LIMITS } from '#app/contract/limits.ts';
import { withoutHash } from '#app/addresses/url.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { Failure } from '#app/base/failure.ts';
import { PATIENCE_MS } from '#app/navigation/settle.ts';
import { count } from '#app/base/text.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { arrive, untilUsable } from '../loading/navigate.ts';
import { LOOK_AGAIN_MS, pageActivity, probePage } from '../loading/settling.ts';
import { glimpse } from '../reading/changes.ts';
import { type PageCall } from '../tab/page-call.ts';

const POPUP_MS = 8000;
const DOWNLOAD_START_MS = 10_000;
const GLIMPSE_MS = 100;
const LOADING_SCREEN_MS = 15_000;

/** Waits until the requests, timers and DOM changes that the action set off have ended, or a navigation has begun. */
export async function waitForEffects(call: PageCall, since: number, glimpses = false): Promise<void> {
  const { navigation, traffic } = call.tab;
  const start = performance.now();
  const navigated = (): boolean => navigation.journey.starts > 0;
  const look = glimpser(call);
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
        call.tab.news.tell('A download was asked for, but has not begun.');
      return;
    }
    const waitsForServer =
      traffic.pendingSince(since) > 0 || (traffic.lastActiveAt !== activeAt && waitedMs < PATIENCE_MS);
    if (activity && !activity.busy && !waitsForServer && !navigation.leaving && traffic.lastActiveAt === activeAt)
      return;
    const overdue = waitedMs >= (waitsForServer ? LIMITS.actionRequestsMs : PATIENCE_MS);
    if (overdue && (waitedMs >= LOADING_SCREEN_MS || !(await isStillLoading()))) return;
    if (glimpses && activity && waitedMs > GLIMPSE_MS) await look(activity.version);
    if (traffic.pendingSince(since) > 0)
      await call.until(() => traffic.pendingSince(since) === 0 || navigated(), GLIMPSE_MS);
    else if (traffic.lastActiveAt === activeAt) await call.nextEvent(waitedMs < LOOK_AGAIN_MS ? 0 : LOOK_AGAIN_MS);
  }
}

/** Returns a function that samples the page for short-lived messages, unless it is unchanged or was just sampled. */
function glimpser(call: PageCall): (version: number) => Promise<void> {
  let last = { version: -1, restsUntil: 0 };
  return async (version) => {
    const start = performance.now();
    if (version === last.version || start < last.restsUntil) return;
    await call.unlessLeaving(glimpse(call), PATIENCE_MS);
    // Sampling takes at most a third of the time, so that the page can get on with its own work.
    last = { version, restsUntil: start + Math.max(GLIMPSE_MS, 3 * (performance.now() - start)) };
  };
}

/** Returns a test of whether the page shows only a loading screen, and is still making progress behind it. */
function loadingWatcher(call: PageCall, since: number): () => Promise<boolean> {
  const { traffic } = call.tab;
  let last = { progress: '', at: 0 };
  return async () => {
    const probe = await probePage(call, PATIENCE_MS, since);
    if (probe?.content !== 'loading' && probe?.content !== 'shell') return false;
    if (probe.progress !== last.progress) last = { progress: probe.progress, at: performance.now() };
    return traffic.pendingSince(since) > 0 || performance.now() - Math.max(last.at, traffic.lastActiveAt) < PATIENCE_MS;
  };
}

export async function followNavigation(
  call: PageCall,
  fromUrl: string,
  since: number,
): Promise<Navigation | undefined> {
  const { tab } = call;
  const { journey, status } = tab.navigation;
  if (journey.starts === 0) {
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
  const navigation = await arrive(call, journey.trail[0] ?? fromUrl, () =>
    untilUsable(call, LIMITS.actionMs)(call.deadline(since, LIMITS.actionMs), since),
  );
  if (journey.commits > 0 || tab.navigation.failure) return navigation;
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
  if (!(await call.until(() => navigation.journey.trail.some((url) => url !== 'about:blank'), 500))) return undefined;
  const url = navigation.journey.trail.find((each) => each !== 'about:blank') ?? '';
  return arrive(call, url, () => untilUsable(call, POPUP_MS)(performance.now() + POPUP_MS, 0));
}
