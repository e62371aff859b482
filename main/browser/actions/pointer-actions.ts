/** `web_hover` and `web_scroll`. */
import type { ScrollDirection } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects, SelectorOrPoint } from '#app/interfaces/page-actor.ts';
import { aim } from '../reading/aiming.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { askOrFail, locate } from '../reading/targets.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act } from './action.ts';
import { expectPress, aimAt, pressReceipt, elementOf } from './pointing.ts';

export function hover(call: PageCall, where: SelectorOrPoint): Promise<Effects> {
  return act(call, {
    ready: () => aimAt(call, where, 'point', true),
    describe: (aimed) => ({ did: 'Hovered over', isHover: true, target: elementOf(aimed) }),
    async send(aimed, { input }) {
      // Whatever the hover reveals may cover the target, so do not aim at it again.
      await expectPress(input, aimed);
      for (const point of [aimed.near, aimed.point]) await input.moveTo(point);
      if ((await pressReceipt(input, aimed))?.hovered === false && typeof where === 'string')
        throw new Failure('covered', `${aimed.name} moved, or was covered, before the pointer reached it. Try again.`);
    },
  });
}

export function scroll(
  call: PageCall,
  where: SelectorOrPoint | undefined,
  direction: ScrollDirection | undefined,
): Promise<Effects> {
  const selector = typeof where === 'string' ? where : '';
  return act(call, {
    async ready() {
      if (typeof where !== 'object') return { target: where === undefined ? undefined : await locate(call, where) };
      const { under, point } = await aimAtPoint(call, where);
      return { target: under, point };
    },
    describe: () => ({ did: 'Scrolled' }),
    async send({ target, point }, { input, note, waitForEffects }) {
      const frame = target?.frame ?? mainFrame(call);
      const id = target?.id ?? null;
      const wheelBy = await askOrFail(call, frame, selector, 'scroll', id, direction ?? null, point !== undefined);
      if (wheelBy && target) {
        const at = point ?? (await aim(call, target, selector, 'point')).point;
        await input.moveTo(at);
        await input.send('Input.dispatchMouseEvent', {
          type: 'mouseWheel',
          ...at,
          deltaX: wheelBy.x,
          deltaY: wheelBy.y,
        });
      }
      // Scrolling may load more content, and so move the end.
      await waitForEffects();
      const state = await askUnlessLeaving(call, frame, 'scrollState');
      if (state?.moved) note(`Scrolled to ${state.position}.`);
      else if (state)
        note(wheelBy ? 'The wheel was turned, and no scroll bar moved.' : `Did not move: it is at ${state.position}.`);
    },
  });
}
