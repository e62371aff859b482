import { LIMITS } from '../../../app/contract/limits.ts';
import type { Box } from '../../../app/contract/page.ts';
import type { Picture } from '../../../app/core/browser.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import { accepted, locate, whenReady } from './targets.ts';
import { inViewport } from './aiming.ts';

const MAX_SIDE_PX = 2000;
const MAX_BYTES = 700_000;
/** Smaller than this, text cannot be read, so the picture is cut instead. */
const SMALLEST_SCALE = 0.5;

/** The part of a document that its last screenshot showed. */
export const lastScreenshots = new WeakMap<Frame, Box & { scale: number }>();

export async function screenshot(call: PageCall, selector: string | undefined, fullPage: boolean): Promise<Picture> {
  const { tab } = call;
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

  const mask = (on: boolean): Promise<unknown> =>
    Promise.all(
      tab.frames.all.map((frame) =>
        frame === main
          ? call.ask(frame, 'maskSecrets', on)
          : within(LIMITS.sideFrameMs, call.ask(frame, 'maskSecrets', on).catch(ignore)),
      ),
    );
  let scale = Math.min(1, MAX_SIDE_PX / Math.max(area.width, area.height));
  let jpeg: string;
  await mask(true);
  try {
    for (let quality = 80; ; quality = 50) {
      const clip = { ...area, scale: scale / view.pixelRatio };
      ({ data: jpeg } = await call.send('Page.captureScreenshot', {
        format: 'jpeg',
        quality,
        clip,
        captureBeyondViewport,
      }));
      if (jpeg.length <= MAX_BYTES) break;
      if (quality === 50) scale *= 0.75;
    }
  } finally {
    await mask(false).catch(ignore);
  }
  lastScreenshots.set(main, { ...area, scale });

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
  return { jpeg, caption: `${what}: ${size(area, scale)} px, ${changes.join(' and ') || 'not cut or scaled'}.` };
}

async function boxOf(call: PageCall, selector: string): Promise<Box> {
  const target = await locate(call, selector);
  const box = accepted(call, target.frame, selector, await call.ask(target.frame, 'box', target.id));
  return { ...box, ...(await inViewport(call, target, selector, { x: box.x, y: box.y }, false)) };
}
