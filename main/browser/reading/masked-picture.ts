import type { Snapshot } from '#app/contract/confirmations.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { Box } from '#app/contract/page.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import { isRefusal, type PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { inViewport } from './aiming.ts';
import { maskFrames, unmaskFrames } from './screenshot.ts';

const WIDTH_PX = 960;

/** The viewport for the person to see, with its secrets masked. */
export async function snapshot(call: PageCall, target: Target | undefined): Promise<Snapshot | undefined> {
  const main = mainFrame(call);
  const box = target && (await placeOf(call, target));
  const { x, y, width, height, pixelRatio } = await call.ask(main, 'viewport');
  const ring = box && { x: box.x / width, y: box.y / height, width: box.width / width, height: box.height / height };
  try {
    await maskFrames(call, main, false);
    for (const quality of [60, 25]) {
      const clip = { x, y, width, height, scale: WIDTH_PX / width / pixelRatio };
      const shot = call.send('Page.captureScreenshot', { format: 'jpeg', quality, clip });
      const { data } = await call.tab.surface.untilCaptured(shot);
      if (data.length <= LIMITS.pictureBytes) return { jpeg: data, ring };
    }
    return undefined;
  } finally {
    unmaskFrames(call);
  }
}

async function placeOf(call: PageCall, target: Target): Promise<Box | undefined> {
  const box = await call.ask(target.frame, 'place', target.id);
  return isRefusal(box)
    ? undefined
    : { ...box, ...(await inViewport(call, target, '', { x: box.x, y: box.y }, false)) };
}
