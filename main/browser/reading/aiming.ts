/** Where in the tab's viewport an element is, through any frames around it or in it. */
import type { Purpose, Spot } from '#app/contract/page-acting.ts';
import type { Point } from '#app/contract/page.ts';
import { frameIn } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { accepted } from './targets.ts';

export interface Aimed {
  /** What is to get the pointer's events: the target, or what fills it. */
  receiver: Target;
  point: Point;
  near: Point;
  /** The same for as long as the target stands still. */
  place: string;
}

/** A point of the target's frame, in the tab's viewport. */
export async function inViewport(
  call: PageCall,
  { frame }: Pick<Target, 'frame'>,
  selector: string,
  inner: Point,
  mustBeClear: boolean,
): Promise<Point> {
  let point = inner;
  for (let owner = frame.owner; owner; owner = owner.frame.owner) {
    point = accepted(
      call,
      owner.frame,
      selector,
      await call.ask(owner.frame, 'throughFrame', owner.id, point, mustBeClear),
    );
  }
  return point;
}

/** Follows a spot down into the frames that it is on, and gives its place in the last of them. */
export async function descend(
  call: PageCall,
  frame: Frame,
  name: string,
  { id, inFrame }: Spot,
  asSeen: boolean,
): Promise<Target & { inner?: Point }> {
  const child = inFrame && (await frameIn(call, { frame, id }));
  if (!child) return { frame, id };
  const spot = accepted(call, child, name, await call.ask(child, 'spotAt', inFrame, asSeen));
  return { inner: inFrame, ...(await descend(call, child, name, spot, asSeen)) };
}

/** Scrolls to the target, and finds where the pointer would be on it and on nothing else. */
export async function aim(
  call: PageCall,
  target: Target,
  selector: string,
  purpose: Purpose,
  steady = true,
): Promise<Aimed> {
  const found = accepted(call, target.frame, selector, await call.ask(target.frame, 'aim', target.id, purpose, steady));
  const point = await inViewport(call, target, selector, found.point, true);
  return {
    receiver: await descend(call, target.frame, selector, found, false),
    point,
    near: { x: point.x + found.near.x - found.point.x, y: point.y },
    place: `${found.place} ${point.x - found.point.x},${point.y - found.point.y}`,
  };
}
