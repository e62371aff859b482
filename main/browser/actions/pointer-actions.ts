import type { ScrollDirection } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects, Where } from '#app/interfaces/page-actor.ts';
import { aim } from '../reading/aiming.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { accepted, locate } from '../reading/targets.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act } from './action.ts';
import { expectPress, markOf, receiptOf, targetOf } from './pointing.ts';

export function hover(call: PageCall, where: Where): Promise<Effects> {
  return act(call, {
    ready: () => markOf(call, where, 'point', true),
    deed: (mark) => ({ did: 'Hovered over', target: targetOf(mark) }),
    async send(mark, { input }) {
      // What the pointer brings up may well cover the target, so it is not aimed at again.
      await expectPress(input, mark);
      for (const point of [mark.near, mark.point]) await input.moveTo(point);
      if ((await receiptOf(input, mark))?.hovered === false && typeof where === 'string')
        throw new Failure('covered', `${mark.name} moved, or was covered, before the pointer reached it. Try again.`);
    },
  });
}

export function scroll(
  call: PageCall,
  where: Where | undefined,
  direction: ScrollDirection | undefined,
): Promise<Effects> {
  const selector = typeof where === 'string' ? where : '';
  return act(call, {
    async ready() {
      if (typeof where !== 'object') return { target: where === undefined ? undefined : await locate(call, where) };
      const { under, point } = await aimAtPoint(call, where);
      return { target: under, point };
    },
    deed: () => ({ did: 'Scrolled' }),
    async send({ target, point }, { input, note, waitForEffects }) {
      const frame = target?.frame ?? mainFrame(call);
      const answer = await call.ask(frame, 'scroll', target?.id ?? null, direction ?? null, point !== undefined);
      const wheelBy = accepted(call, frame, selector, answer);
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
      // Scrolling may load more, and so move the end.
      await waitForEffects();
      const state = await call.unlessLeaving(call.ask(frame, 'scrollState'), Infinity);
      if (state?.moved) note(`Scrolled to ${state.position}.`);
      else if (state)
        note(wheelBy ? 'The wheel was turned, and no scroll bar moved.' : `Did not move: it is at ${state.position}.`);
    },
  });
}
