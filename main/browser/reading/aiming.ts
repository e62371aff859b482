import type { Point } from '../../../app/contract/page.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { accepted } from './targets.ts';

/** A point of the target's frame, in the tab's viewport. */
export async function inViewport(
  call: PageCall,
  { frame }: Target,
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

/** Scrolls to the target, and finds where the pointer would be on it and on nothing else. */
export async function aim(call: PageCall, target: Target, selector: string, mustBeEnabled: boolean): Promise<Point> {
  const point = accepted(call, target.frame, selector, await call.ask(target.frame, 'aim', target.id, mustBeEnabled));
  return inViewport(call, target, selector, point, true);
}
