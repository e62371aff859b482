/** Ways to call Perch's script in frames that may be busy, navigating or gone. */
import { LIMITS } from '#app/contract/limits.ts';
import type { PageApi } from '#app/contract/page-api.ts';
import { ignore, within } from '#app/base/async.ts';
import { frameIn, mainFrame } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';

export const BACKGROUND_MS = 3000;

export type PageAnswer<Name extends keyof PageApi> = Awaited<ReturnType<PageApi[Name]>>;

/** Returns `undefined` if the page starts to navigate away, when the answer would never come. */
export function askUnlessLeaving<Name extends keyof PageApi>(
  call: PageCall,
  frame: Frame,
  name: Name,
  ...args: Parameters<PageApi[Name]>
): Promise<PageAnswer<Name> | undefined> {
  return call.unlessNavigating(call.ask(frame, name, ...args), Infinity);
}

/** Asks several frames at once. The answer of a frame that is slow or fails is `undefined`. */
export function askFrames<Name extends keyof PageApi>(
  call: PageCall,
  frames: Frame[],
  name: Name,
  ...args: Parameters<PageApi[Name]>
): Promise<(PageAnswer<Name> | undefined)[]> {
  return Promise.all(frames.map((frame) => within(LIMITS.sideFrameMs, call.ask(frame, name, ...args).catch(ignore))));
}

/**
 * Runs a call of Perch's script, such as `endAction()`, without waiting. This works even after the tool call has ended.
 */
export function notifyFrames(tab: Tab, frames: Frame[], invocation: string): void {
  const functionDeclaration = `() => perch.${invocation}`;
  for (const { uniqueContextId, sessionId } of frames)
    tab.cdp.send('Runtime.callFunctionOn', { uniqueContextId, functionDeclaration }, sessionId).catch(ignore);
}

/**
 * Runs queries with their own deadline, so that they may outlast the tool call. Returns `undefined` on any failure.
 * A frame handles calls in order, so it answers these before any input that is sent later.
 */
export async function inBackground<Answer>(
  tab: Tab,
  ask: (call: PageCall) => Promise<Answer>,
): Promise<Answer | undefined> {
  using call = new PageCall(tab, { signal: AbortSignal.timeout(BACKGROUND_MS) });
  return tab.obstacle ? undefined : await ask(call).catch(ignore);
}

export async function focusedFrame(call: PageCall, frame = mainFrame(call)): Promise<Frame> {
  const id = await call.ask(frame, 'focusedFrame');
  const child = id === null ? undefined : await frameIn(call, { frame, id });
  return child ? focusedFrame(call, child) : frame;
}
