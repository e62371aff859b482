/** Finds an element's position in the tab's viewport, through any frames around or inside it. */
import type { Purpose, PressTarget } from '#app/contract/page-acting.ts';
import type { Point } from '#app/contract/page.ts';
import { frameIn } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { askOrFail } from './targets.ts';

export interface Aimed {
  /** The element that should receive the pointer's events: the target, or what is in the frame that fills it. */
  receiver: Target;
  point: Point;
  /** A point just beside `point`, from which the pointer approaches. */
  near: Point;
  /** A key that stays the same as long as the target does not move. */
  place: string;
}

/** Converts a point in the target's frame to the tab's viewport. */
export async function inViewport(
  call: PageCall,
  { frame }: Pick<Target, 'frame'>,
  selector: string,
  inner: Point,
  mustBeClear: boolean,
): Promise<Point> {
  let point = inner;
  for (let owner = frame.owner; owner; owner = owner.frame.owner) {
    point = await askOrFail(call, owner.frame, selector, 'throughFrame', owner.id, point, mustBeClear);
  }
  return point;
}

/** Follows a point down through nested frames. Returns the element there, and the point within the innermost frame. */
export async function descend(
  call: PageCall,
  frame: Frame,
  name: string,
  { id, inFrame }: PressTarget,
  asSeen: boolean,
): Promise<Target & { inner?: Point }> {
  const child = inFrame && (await frameIn(call, { frame, id }));
  if (!child) return { frame, id };
  const spot = await askOrFail(call, child, name, 'spotAt', inFrame, asSeen);
  return { inner: inFrame, ...(await descend(call, child, name, spot, asSeen)) };
}

/** Scrolls the target into view, and finds a point on it that nothing covers. */
export async function aim(
  call: PageCall,
  target: Target,
  selector: string,
  purpose: Purpose,
  steady = true,
): Promise<Aimed> {
  const found = await askOrFail(call, target.frame, selector, 'aim', target.id, purpose, steady);
  const point = await inViewport(call, target, selector, found.point, true);
  return {
    receiver: await descend(call, target.frame, selector, found, false),
    point,
    near: { x: point.x + found.near.x - found.point.x, y: point.y },
    place: `${found.place} ${point.x - found.point.x},${point.y - found.point.y}`,
  };
}
