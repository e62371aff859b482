import type { Protocol } from 'devtools-protocol';
import type { Point, ScrollDirection } from '../../app/contract/page.ts';
import type { Click, Effects } from '../../app/core/browser.ts';
import { Failure } from '../../app/core/failure.ts';
import { quote } from '../../app/core/text.ts';
import { ignore } from '../../app/core/waiting.ts';
import { act } from './action.ts';
import type { Drive } from './drive.ts';
import { mainFrame } from './frame-tree.ts';
import { aim, moveTo, pressAt, pressOn } from './input.ts';
import { accepted, locate, whenReady } from './targets.ts';

const DRAG_STEPS = 6;

export function click(drive: Drive, { target, ...press }: Click): Promise<Effects> {
  const { cdp } = drive.tab;
  return act(drive, async ({ sent, note }) => {
    const onChooser = (): void => note('That opens a file chooser. Use web_upload on it.');
    cdp.once('Page.fileChooserOpened', onChooser);
    try {
      if (typeof target === 'string') {
        const { found, point } = await whenReady(drive, async () => {
          const found = await locate(drive, target);
          return { found, point: await aim(drive, found, target, true) };
        });
        await pressOn(drive, found, target, point, press, sent);
        if (/^text\s*=/i.test(target) && found.match.inPart) note(`Clicked ${quote(found.match.inPart)}.`);
        if (found.match.tag === 'select') note('That is a native menu. Use web_select on it.');
      } else {
        const point = await pointOfScreenshot(drive, target);
        sent();
        await pressAt(drive, point, press);
      }
    } finally {
      cdp.off('Page.fileChooserOpened', onChooser);
    }
  });
}

async function pointOfScreenshot(drive: Drive, { x, y }: Point): Promise<Point> {
  const main = mainFrame(drive);
  let view = await drive.ask(main, 'viewport');
  const shot = drive.tab.screenshot ?? { ...view, scale: 1 };
  if (x >= shot.width * shot.scale || y >= shot.height * shot.scale) {
    throw new Failure('not_visible', `${x},${y} is outside the last screenshot. Take another with web_screenshot.`);
  }
  const inPage = { x: shot.x + x / shot.scale, y: shot.y + y / shot.scale };
  if (inPage.x < view.x || inPage.x >= view.x + view.width || inPage.y < view.y || inPage.y >= view.y + view.height) {
    await drive.ask(main, 'centreOn', inPage);
    view = await drive.ask(main, 'viewport');
  }
  return { x: inPage.x - view.x, y: inPage.y - view.y };
}

export function hover(drive: Drive, selector: string): Promise<Effects> {
  return act(drive, async ({ sent }) => {
    const point = await whenReady(drive, async () => aim(drive, await locate(drive, selector), selector, false));
    sent();
    await moveTo(drive, point);
  });
}

/** Serves both kinds of drag: pages that follow the pointer, and the browser's own drag and drop. */
export function drag(drive: Drive, selector: string, to: string): Promise<Effects> {
  const { cdp } = drive.tab;
  return act(drive, async ({ sent }) => {
    const destination = await whenReady(drive, async () => {
      const found = await locate(drive, to);
      await aim(drive, found, to, false);
      return found;
    });
    const start = await whenReady(drive, async () => aim(drive, await locate(drive, selector), selector, true));
    let data: Protocol.Input.DragData | undefined;
    let end = start;
    const onDrag = (event: Protocol.Input.DragInterceptedEvent): void => void (data = event.data);
    const button = (
      type: 'mousePressed' | 'mouseReleased',
      point: Point,
    ): Protocol.Input.DispatchMouseEventRequest => ({
      type,
      ...point,
      button: 'left',
      buttons: Number(type === 'mousePressed'),
      clickCount: 1,
    });
    cdp.on('Input.dragIntercepted', onDrag);
    try {
      // Otherwise the system would start a drag of its own, with the person's pointer.
      await drive.send('Input.setInterceptDrags', { enabled: true });
      await moveTo(drive, start);
      sent();
      await drive.send('Input.dispatchMouseEvent', button('mousePressed', start));
      for (const nudge of [4, 8]) await moveTo(drive, { x: start.x + nudge, y: start.y + nudge / 2 }, true);
      // What is being dragged may lie over the destination by now, so it is not checked for a cover again.
      const box = accepted(drive, destination.frame, to, await drive.ask(destination.frame, 'box', destination.id));
      end = await aim(drive, destination, to, false).catch(() => ({
        x: box.x + box.width / 2,
        y: box.y + box.height / 2,
      }));
      for (let step = 1; step <= DRAG_STEPS && !data; step++) {
        await moveTo(
          drive,
          {
            x: start.x + ((end.x - start.x) * step) / DRAG_STEPS,
            y: start.y + ((end.y - start.y) * step) / DRAG_STEPS,
          },
          true,
        );
      }
      if (data)
        for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
          await drive.send('Input.dispatchDragEvent', { type, ...end, data });
    } finally {
      cdp.off('Input.dragIntercepted', onDrag);
      cdp.send('Input.dispatchMouseEvent', button('mouseReleased', end)).catch(ignore);
      cdp.send('Input.setInterceptDrags', { enabled: false }).catch(ignore);
    }
  });
}

export function scroll(
  drive: Drive,
  selector: string | undefined,
  direction: ScrollDirection | undefined,
): Promise<Effects> {
  return act(drive, async ({ note, calm }) => {
    const target = selector === undefined ? undefined : await whenReady(drive, () => locate(drive, selector));
    const frame = target?.frame ?? mainFrame(drive);
    const { moved, wheelBy } = accepted(
      drive,
      frame,
      selector ?? '',
      await drive.ask(frame, 'scroll', target?.id ?? null, direction ?? null),
    );
    if (!wheelBy || !target || !selector) {
      // Scrolling may load more, and so move the end.
      await calm();
      const position = await drive.unlessLeaving(drive.ask(frame, 'scrollPosition'), Infinity);
      return position ? note(`${moved ? 'Scrolled to' : 'Did not move: it is at'} ${position}.`) : undefined;
    }
    const point = await aim(drive, target, selector, false);
    await drive.send('Input.dispatchMouseEvent', {
      type: 'mouseWheel',
      ...point,
      deltaX: wheelBy.x,
      deltaY: wheelBy.y,
    });
  });
}
