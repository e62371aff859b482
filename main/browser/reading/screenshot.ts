import { LIMITS } from '#app/contract/limits.ts';
import type { Box } from '#app/contract/page.ts';
import type { Picture } from '#app/interfaces/browser.ts';
import { count } from '#app/base/text.ts';
import { ignore, within } from '#app/base/async.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { frameIn, mainFrame } from '../tab/frame-tree.ts';
import { reveal } from '../tab/debugger-scan.ts';
import { notifyFrames } from './frame-calls.ts';
import { askOrFail, locate, whenReady } from './targets.ts';
import { inViewport } from './aiming.ts';
import { rememberScreenshot } from './screenshot-points.ts';
import { looksTiled } from './tiling.ts';

export const MAX_SIDE_PX = 2000;
export const MAX_BYTES = 700_000;
/** Text is unreadable below this scale, so the picture is cropped instead. */
const SMALLEST_SCALE = 0.5;

export async function screenshot(call: PageCall, selector: string | undefined, fullPage: boolean): Promise<Picture> {
  const main = mainFrame(call);
  const box = selector === undefined ? undefined : await whenReady(call, () => boxOf(call, selector));
  const view = await call.ask(main, 'viewport');
  const wanted = box
    ? { ...box, x: Math.max(0, box.x + view.x), y: Math.max(0, box.y + view.y) }
    : fullPage
      ? { x: 0, y: 0, width: view.pageWidth, height: view.pageHeight }
      : view;
  const longest = MAX_SIDE_PX / SMALLEST_SCALE;
  const area = {
    x: wanted.x,
    y: wanted.y,
    width: Math.min(Math.ceil(wanted.width), longest),
    height: Math.min(Math.ceil(wanted.height), longest),
  };
  const captureBeyondViewport =
    area.x < view.x ||
    area.y < view.y ||
    area.x + area.width > view.x + view.width ||
    area.y + area.height > view.y + view.height;

  const onScreen = {
    width: Math.round(view.width * view.pixelRatio),
    height: Math.round(view.height * view.pixelRatio),
  };
  let scale = Math.min(1, MAX_SIDE_PX / Math.max(area.width, area.height));
  let jpeg: string;
  let blanked: number;
  try {
    blanked = await maskFrames(call, main, captureBeyondViewport);
    for (let quality = 80; ; quality = 50) {
      const clip = { ...area, scale: scale / view.pixelRatio };
      const capture = async (): Promise<string> => {
        const shot = call.send('Page.captureScreenshot', { format: 'jpeg', quality, clip, captureBeyondViewport });
        return (await call.tab.surface.untilCaptured(shot)).data;
      };
      jpeg = await capture();
      if (captureBeyondViewport && looksTiled(jpeg, onScreen)) jpeg = await capture();
      if (jpeg.length <= MAX_BYTES) break;
      if (quality === 50) scale *= 0.75;
    }
  } finally {
    unmaskFrames(call);
  }
  await rememberScreenshot(call, area, scale, view);

  const size = (each: Pick<Box, 'width' | 'height'>, by = 1): string =>
    `${Math.round(each.width * by)}×${Math.round(each.height * by)}`;
  const isCut = area.height < wanted.height || area.width < wanted.width;
  const what = box
    ? 'The element'
    : fullPage
      ? 'The full page'
      : `The viewport, ${Math.round(view.y)} px down a page of ${view.pageHeight}`;
  const changes = [
    ...(isCut ? [`cut to the first ${size(area)} of ${size(wanted)} px (scroll for the rest)`] : []),
    ...(scale < 1 ? [`scaled to ${Math.round(scale * 100)}%`] : []),
  ];
  const blank =
    blanked > 0
      ? ` ${count(blanked, 'frame')} left blank: not answering, so secrets there cannot be masked. Try again shortly.`
      : '';
  return {
    jpeg,
    caption: `${what}: ${size(area, scale)} px, ${changes.join(' and ') || 'not cut or scaled'}.${blank}`,
  };
}

/**
 * Masks the secrets in a frame and its descendants. A frame that does not confirm this in time is blanked entirely.
 * Returns the number of blanked frames that the picture would show.
 */
export async function maskFrames(
  call: PageCall,
  frame: Frame,
  beyondViewport: boolean,
  timeoutMs = 3 * LIMITS.sideFrameMs,
): Promise<number> {
  await reveal(call, frame);
  const below = (await call.ask(frame, 'maskSecrets')).map(async ({ id, inView }) => {
    const masked = async (): Promise<number | undefined> => {
      const child = await frameIn(call, { frame, id });
      if (!child) return undefined;
      const blanked = await maskFrames(call, child, beyondViewport, timeoutMs * 0.7);
      // Another process draws this frame, and the screenshot uses whatever it drew last.
      if (child.sessionId !== undefined) await call.ask(child, 'masksDrawn');
      return blanked;
    };
    const blanked = await within(timeoutMs, masked().catch(ignore));
    if (blanked !== undefined) return blanked;
    await call.ask(frame, 'blankFrame', id);
    return Number(inView || beyondViewport);
  });
  return (await Promise.all(below)).reduce((sum, each) => sum + each, 0);
}

/** Works even after the call has ended. A busy frame handles this in order, after the masking. */
export function unmaskFrames({ tab }: PageCall): void {
  notifyFrames(tab, tab.frames.all, 'unmaskSecrets()');
}

async function boxOf(call: PageCall, selector: string): Promise<Box> {
  const target = await locate(call, selector);
  const box = await askOrFail(call, target.frame, selector, 'box', target.id);
  return { ...box, ...(await inViewport(call, target, selector, { x: box.x, y: box.y }, false)) };
}
