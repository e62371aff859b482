/** Waits until a page that is loading has become usable, or has failed. */
import type { Activity, Probe } from '#app/contract/page-loading.ts';
import { isSamePage } from '#app/addresses/url.ts';
import { Failure } from '#app/base/failure.ts';
import { isSettled, rejectAtDeadline } from '#app/navigation/settle.ts';
import type { Download, Ending } from '#app/navigation/verdict.ts';
import { ignore, within } from '#app/base/async.ts';
import type { Frame } from '../tab/frames.ts';
import { unlessGone, type PageCall } from '../tab/page-call.ts';
import { inEachFrame } from '../tab/frame-tree.ts';
import { reveal } from '../tab/debugger-scan.ts';

/** The time between probes of a page whose work, such as a timer, raises no event. */
export const POLL_MS = 25;
const IDLE_POLL_MS = 100;
/** A download is announced a moment after its navigation ends. */
const DOWNLOAD_NOTICE_MS = 1000;
const MAX_SCRIPT_REDIRECTS = 20;
const SIDE_FRAME_MS = 250;
const FRAMES_MS = 6000;

/** Lets the page draw once, then reports what it shows and whether it or any of its frames is busy. */
export function probePage(call: PageCall, ms: number, since: number): Promise<Probe | undefined> {
  return withSideFrames(call, ms, since, (main) => call.ask(main, 'probe', true));
}

/** Like `probePage`, but reports only whether it is busy, which is cheaper. */
export function pageActivity(call: PageCall, ms: number, since: number): Promise<Activity | undefined> {
  return withSideFrames(call, ms, since, (main) => call.ask(main, 'activity', true));
}

async function withSideFrames<State extends Activity>(
  call: PageCall,
  ms: number,
  since: number,
  ask: (main: Frame) => Promise<State>,
): Promise<State | undefined> {
  const { clocks, frames, navigation, traffic } = call.tab;
  const { main } = frames;
  const { lastActiveAt } = traffic;
  const state = main && (await call.unlessNavigating(ask(main), ms));
  if (!state || navigation.isPdf) return state;
  const awaitsFrame = frames.loadingFrames.anySince(since);
  const others = frames.all
    .filter((frame) => frame !== main)
    .map((frame) => within(SIDE_FRAME_MS, call.ask(frame, 'activity', false).catch(ignore)));
  const sides = (await Promise.all(others)).filter((side) => side !== undefined);
  const timers = [state, ...sides].flatMap(({ secondTimers }) => secondTimers);
  const busy = clocks.mustWaitFor(timers, lastActiveAt) || awaitsFrame || [state, ...sides].some((each) => each.busy);
  if (!busy) clocks.learn(timers, traffic.lastActiveAt);
  return {
    ...state,
    busy,
    askedForDownload: [state, ...sides].some((each) => each.askedForDownload),
    version: sides.reduce((sum, side) => sum + side.version, state.version),
  };
}

/** How the navigation ended, if it did so without a document: a failure, a download or a 204. */
export async function endingWithoutDocument(call: PageCall, deadline: number): Promise<Ending | undefined> {
  const { tab } = call;
  const { attempt, failure, leaving } = tab.navigation;
  if (attempt.commits > MAX_SCRIPT_REDIRECTS) {
    const { url } = tab;
    // Left to run, the loop would cut in on the next navigation.
    await tab.unload();
    return { kind: 'failed', netError: 'ERR_TOO_MANY_REDIRECTS', url };
  }
  if (leaving) return undefined;
  if (failure && attempt.starts > 0 && !attempt.abandoned) {
    // Until Chromium's error page has loaded, it would get in the way of the next navigation.
    await call.until(() => !tab.contents.isLoadingMainFrame(), DOWNLOAD_NOTICE_MS);
    return tab.partition.guard.explain(failure);
  }
  if (!attempt.abandoned || attempt.commits > 0) return undefined;
  const { status, url } = attempt.abandoned;
  if (status === 204 || status === 205) return { kind: 'no-content', status };
  await call.until(() => call.downloads.length > 0 || tab.navigation.leaving, DOWNLOAD_NOTICE_MS);
  const download = await finishedDownload(call, deadline);
  if (download) return { kind: 'download', download };
  return tab.navigation.leaving ? undefined : { kind: 'failed', netError: 'ERR_ABORTED', url };
}

export async function finishedDownload(call: PageCall, deadline: number): Promise<Download | undefined> {
  const [download] = call.downloads;
  if (!download) return undefined;
  if (await call.until(() => download.state !== 'progressing', deadline - performance.now()))
    call.tab.notes.downloads.delete(download);
  return { ...download };
}

/** Waits for the navigation under way to end in a usable page, or in something else. */
export async function settle(call: PageCall, deadline: number, since = 0): Promise<Ending | undefined> {
  const { frames, navigation, traffic } = call.tab;
  const left = (): number => deadline - performance.now();
  let seen = { commits: -1, advancedAt: 0, contentAt: 0, progress: '' };
  while (left() > 0) {
    const ending = await endingWithoutDocument(call, deadline);
    if (ending) return ending;
    const { commits, movedInPage } = navigation.attempt;
    const activeAt = traffic.lastActiveAt;
    // Probing a half-parsed page would force a layout for nothing.
    const arrived = !navigation.leaving && (commits > 0 ? navigation.parsed || navigation.loaded : movedInPage);
    const probe = arrived ? await probePage(call, left(), since) : undefined;
    if (!probe?.parsed || navigation.leaving || navigation.failure || navigation.attempt.commits !== commits) {
      await call.nextEvent(Math.min(left(), IDLE_POLL_MS));
      continue;
    }
    const now = performance.now();
    // A progress figure that has changed shows work that will end, so the wait starts again.
    const { progress } = probe;
    if (seen.commits !== commits || (progress !== '' && seen.progress !== progress))
      seen = { commits, advancedAt: now, contentAt: 0, progress };
    // A page that is only its frames has nothing to show until they have come.
    const awaitsFrames = probe.isFramed && frames.loadingFrames.anySince(since) && now - seen.advancedAt < FRAMES_MS;
    seen.contentAt = probe.content === 'some' && !awaitsFrames ? seen.contentAt || now : 0;
    const pendingRequests = traffic.pendingSince(since);
    // A response that came during the probe may not have been drawn yet.
    const busy = probe.busy || traffic.lastActiveAt !== activeAt;
    const facts = {
      probe: { ...probe, busy },
      pendingRequests,
      contentAgeMs: now - (seen.contentAt || now),
      quietMs: now - Math.max(seen.advancedAt, traffic.lastActiveAt),
    };
    if (isSettled(facts)) {
      const document = await call.unlessNavigating(documentEnding(call, probe, since), left());
      if (document && !navigation.leaving) return document;
    } else if (pendingRequests > 0)
      await call.until(() => traffic.pendingSince(since) === 0 || navigation.leaving, Math.min(left(), IDLE_POLL_MS));
    else if (traffic.lastActiveAt === activeAt)
      await call.nextEvent(Math.min(left(), probe.busy ? POLL_MS : IDLE_POLL_MS));
    if (probe.content !== 'some' && !probe.inert && call.tab.frames.main)
      await call.unlessNavigating(reveal(call, call.tab.frames.main), left());
  }
  return undefined;
}

export async function showsSignIn(call: PageCall): Promise<boolean> {
  const answers = await inEachFrame(call, (frame) => call.ask(frame, 'showsSignIn')).catch(unlessGone);
  return answers?.some(({ answer }) => answer) ?? false;
}

async function documentEnding(call: PageCall, probe: Probe, since: number): Promise<Ending> {
  const { navigation, traffic } = call.tab;
  const { content, partlyLoading, isSparse, hasPassword, url } = probe;
  const signIn = (hasPassword || !isSamePage(navigation.attempt.urls[0] ?? '', url)) && (await showsSignIn(call));
  return {
    kind: 'document',
    status: navigation.status,
    content,
    signIn,
    partlyLoading,
    isSparse,
    pendingRequests: traffic.pendingSince(since),
    scriptError: traffic.scriptError,
  };
}

/** Judges the document before stopping the load, since stopping sets any document's `readyState` to complete. */
export async function endAtDeadline(call: PageCall, afterMs: number, since = 0): Promise<Ending> {
  const { tab } = call;
  const { navigation } = tab;
  const main = tab.frames.main;
  const awaitingResponse =
    navigation.pendingUrl !== undefined || (navigation.attempt.commits === 0 && !navigation.attempt.movedInPage);
  const probe =
    main && !awaitingResponse ? await call.unlessNavigating(call.ask(main, 'probe', false), 1000) : undefined;
  const namedUrls = navigation.attempt.commits === 0 ? [navigation.documentUrl] : navigation.attempt.serverUrls;
  const rejectedBy = rejectAtDeadline({
    awaitingResponse: awaitingResponse || navigation.pendingUrl !== undefined,
    documentUrl: navigation.documentUrl,
    namedUrls,
    parsed: probe?.parsed ?? navigation.parsed,
  });
  const document =
    probe && !rejectedBy ? await call.unlessNavigating(documentEnding(call, probe, since), 1000) : undefined;
  if (document) return document;
  await stopLoading(call);
  const frozen = !probe && !awaitingResponse && (await tab.stopFrozenScript(100));
  return { kind: 'timeout', afterMs, rejectedBy, frozen };
}

export async function stopLoading(call: PageCall): Promise<void> {
  const { contents, navigation } = call.tab;
  if (contents.isDestroyed()) throw new Failure('no_page', 'The tab was closed. Open a page with web_navigate.');
  contents.stop();
  await call.until(() => navigation.pendingUrl === undefined, 500);
  navigation.abandon();
}
