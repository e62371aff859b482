import type { Protocol } from 'devtools-protocol';
import type { Point } from '../../../app/contract/page.ts';
import type { ScrollDirection } from '../../../app/contract/page-acting.ts';
import type { Click, Effects } from '../../../app/core/page-actor.ts';
import { Failure } from '../../../app/core/failure.ts';
import { quote } from '../../../app/core/text.ts';
import { act } from './action.ts';
import type { PageCall } from '../tab/page-call.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import { lastScreenshots } from '../reading/screenshot.ts';
import { accepted, locate } from '../reading/targets.ts';
import { aim } from '../reading/aiming.ts';

const DRAG_STEPS = 6;

export function click(call: PageCall, { target, ...press }: Click): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    async ready() {
      if (typeof target !== 'string') return { point: await pointOfScreenshot(call, target) };
      const found = await locate(call, target);
      return { found, selector: target, point: await aim(call, found, target, true) };
    },
    async send({ found, selector, point }, { input, note }) {
      const onChooser = (): void => note('That opens a file chooser. Use web_upload on it.');
      cdp.once('Page.fileChooserOpened', onChooser);
      try {
        if (!found) return await input.pressAt(point, press);
        await input.pressOn(found, selector, point, press);
        if (/^text\s*=/i.test(selector) && found.match.inPart) note(`Clicked ${quote(found.match.inPart)}.`);
        if (found.match.tag === 'select') note('That is a native menu. Use web_select on it.');
      } finally {
        cdp.off('Page.fileChooserOpened', onChooser);
      }
    },
  });
}

async function pointOfScreenshot(call: PageCall, { x, y }: Point): Promise<Point> {
  const main = mainFrame(call);
  let view = await call.ask(main, 'viewport');
  const shot = lastScreenshots.get(main) ?? { ...view, scale: 1 };
  if (x >= shot.width * shot.scale || y >= shot.height * shot.scale) {
    throw new Failure('not_visible', `${x},${y} is outside the last screenshot. Take another with web_screenshot.`);
  }
  const inPage = { x: shot.x + x / shot.scale, y: shot.y + y / shot.scale };
  if (inPage.x < view.x || inPage.x >= view.x + view.width || inPage.y < view.y || inPage.y >= view.y + view.height) {
    await call.ask(main, 'centreOn', inPage);
    view = await call.ask(main, 'viewport');
  }
  return { x: inPage.x - view.x, y: inPage.y - view.y };
}

export function hover(call: PageCall, selector: string): Promise<Effects> {
  return act(call, {
    ready: async () => aim(call, await locate(call, selector), selector, false),
    send: (point, { input }) => input.moveTo(point),
  });
}

/** Serves both kinds of drag: pages that follow the pointer, and the browser's own drag and drop. */
export function drag(call: PageCall, selector: string, to: string): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    async ready() {
      const destination = await locate(call, to);
      await aim(call, destination, to, false);
      return { destination, start: await aim(call, await locate(call, selector), selector, true) };
    },
    async send({ destination, start }, { input }) {
      let data: Protocol.Input.DragData | undefined;
      let end = start;
      const onDrag = (event: Protocol.Input.DragInterceptedEvent): void => void (data = event.data);
      const left = { button: 'left', clickCount: 1 } as const;
      cdp.on('Input.dragIntercepted', onDrag);
      try {
        // Otherwise the system would start a drag of its own, with the person's pointer.
        await input.send('Input.setInterceptDrags', { enabled: true });
        await input.moveTo(start);
        await input.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...start, ...left, buttons: 1 });
        for (const nudge of [4, 8]) await input.moveTo({ x: start.x + nudge, y: start.y + nudge / 2 }, true);
        // What is being dragged may lie over the destination by now, so it is not checked for a cover again.
        const box = accepted(call, destination.frame, to, await call.ask(destination.frame, 'box', destination.id));
        end = await aim(call, destination, to, false).catch(() => ({
          x: box.x + box.width / 2,
          y: box.y + box.height / 2,
        }));
        for (let step = 1; step <= DRAG_STEPS && !data; step++) {
          const share = step / DRAG_STEPS;
          await input.moveTo({ x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share }, true);
        }
        if (data)
          for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
            await input.send('Input.dispatchDragEvent', { type, ...end, data });
      } finally {
        cdp.off('Input.dragIntercepted', onDrag);
        input.letGo(end);
      }
    },
  });
}

export function scroll(
  call: PageCall,
  selector: string | undefined,
  direction: ScrollDirection | undefined,
): Promise<Effects> {
  return act(call, {
    ready: async () => (selector === undefined ? undefined : locate(call, selector)),
    async send(target, { input, note, waitForEffects }) {
      const frame = target?.frame ?? mainFrame(call);
      const state = await call.ask(frame, 'scroll', target?.id ?? null, direction ?? null);
      const { moved, wheelBy } = accepted(call, frame, selector ?? '', state);
      if (!wheelBy || !target || !selector) {
        // Scrolling may load more, and so move the end.
        await waitForEffects();
        const position = await call.unlessLeaving(call.ask(frame, 'scrollPosition'), Infinity);
        return position ? note(`${moved ? 'Scrolled to' : 'Did not move: it is at'} ${position}.`) : undefined;
      }
      const point = await aim(call, target, selector, false);
      await input.send('Input.dispatchMouseEvent', {
        type: 'mouseWheel',
        ...point,
        deltaX: wheelBy.x,
        deltaY: wheelBy.y,
      });
    },
  });
}
