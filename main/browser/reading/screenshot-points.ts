/** Resolves points in the last screenshot. A point is valid only while the page still shows the same thing there. */
import { LIMITS } from '#app/contract/limits.ts';
import type { Box, Point } from '#app/contract/page.ts';
import { Failure } from '#app/base/failure.ts';
import { ignore, within } from '#app/base/async.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { descend, type Aimed } from './aiming.ts';
import { askOrFail } from './targets.ts';

export async function rememberScreenshot(call: PageCall, area: Box, scale: number, view: Box): Promise<void> {
  const main = mainFrame(call);
  call.tab.lastScreenshot = { area, scale, view, document: main };
  await Promise.all(
    call.tab.frames.all.map((frame) =>
      frame === main
        ? call.ask(frame, 'rememberScreenshot', area)
        : within(LIMITS.sideFrameMs, call.ask(frame, 'rememberScreenshot', null).catch(ignore)),
    ),
  );
}

function contains(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/** Without a screenshot, the point is relative to the viewport. `under` is the innermost element there. */
export async function aimAtPoint(call: PageCall, { x, y }: Point): Promise<Aimed & { under: Target }> {
  const main = mainFrame(call);
  const name = `${x},${y}`;
  let view = await call.ask(main, 'viewport');
  const last = call.tab.lastScreenshot;
  const outOfDate = new Failure(
    'stale_ref',
    `The page has changed at ${name}, so the last screenshot is out of date. Take another with web_screenshot.`,
  );
  if (last && last.document !== main) throw outOfDate;
  const shot = last ?? { area: view, scale: 1, view };
  const inPage = { x: shot.area.x + x / shot.scale, y: shot.area.y + y / shot.scale };
  if (!contains(shot.area, inPage))
    throw new Failure('not_visible', `${name} is outside the last screenshot. Take another with web_screenshot.`);
  // Fixed elements are where the screenshot showed them only if the page is scrolled to the same position.
  const corner = contains(shot.view, inPage)
    ? shot.view
    : { x: inPage.x - view.width / 2, y: inPage.y - view.height / 2 };
  if (corner.x !== view.x || corner.y !== view.y) {
    await call.ask(main, 'scrollPageTo', { x: corner.x, y: corner.y });
    view = await call.ask(main, 'viewport');
  }
  if (!contains(view, inPage)) throw outOfDate;
  const point = { x: inPage.x - view.x, y: inPage.y - view.y };
  try {
    const spot = await askOrFail(call, main, name, 'spotAt', point, last !== undefined);
    const receiver = await descend(call, main, name, spot, last !== undefined);
    const { frame, inner = point } = receiver;
    const under = { frame, id: await call.ask(frame, 'idAt', inner) };
    return { receiver, under, point, near: { x: Math.abs(point.x - 1), y: point.y }, place: name };
  } catch (error) {
    throw error instanceof Failure && error.code === 'stale_ref' ? outOfDate : error;
  }
}
