/** Serves both kinds of drag: pages that follow the pointer, and the browser's own drag and drop. */
import type { Protocol } from 'devtools-protocol';
import type { Point } from '#app/contract/page.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects, Where } from '#app/interfaces/page-actor.ts';
import { inViewport } from '../reading/aiming.ts';
import { accepted } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act } from './action.ts';
import type { Input } from './input.ts';
import { approach, expectPress, markOf, missed, receiptOf, targetOf, type Mark } from './pointing.ts';

const STEPS = 8;
const PICK_UP_PX = [3, 7, 12];
/** Lists that sort themselves look at the pointer on a timer, and not while their rows slide. */
const STILL_MS = 120;
const LONGEST_DWELL_MS = 1500;

export function drag(call: PageCall, from: Where, to: Where): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    async ready() {
      const destination = await markOf(call, to, 'point');
      const view = await call.ask(destination.receiver.frame, 'viewport');
      const source = await markOf(call, from, 'press');
      const now = await call.ask(destination.receiver.frame, 'viewport');
      if (!destination.found && (now.x !== view.x || now.y !== view.y))
        throw new Failure(
          'invalid_arguments',
          'Both ends of a drag to a point must be in view at once. Use selectors.',
        );
      return { destination, source };
    },
    deed: ({ source }) => ({ did: 'Dragged', target: targetOf(source) }),
    async send({ destination, source }, { input }) {
      const mark = await approach(input, source);
      const hand = new Hand(input, mark.point);
      const onDrag = ({ data }: Protocol.Input.DragInterceptedEvent): void => void (hand.data = data);
      cdp.on('Input.dragIntercepted', onDrag);
      try {
        await hand.pickUp(mark, destination.point);
        await hand.carryTo(await placeOf(call, destination));
        await hand.dwell(destination);
        await hand.drop(destination);
      } finally {
        cdp.off('Input.dragIntercepted', onDrag);
        await input.letGo(hand.at);
      }
    },
  });
}

/** Picking up may shift the page. What is carried may lie over the destination, so a cover no longer counts. */
async function placeOf(call: PageCall, { found, name, point, again }: Mark): Promise<Point> {
  if (!found) return point;
  const clear = await again?.(false).catch(() => undefined);
  if (clear) return clear.point;
  const box = accepted(call, found.frame, name, await call.ask(found.frame, 'box', found.id));
  return inViewport(call, found, name, { x: box.x + box.width / 2, y: box.y + box.height / 2 }, false);
}

class Hand {
  readonly #input: Input;
  at: Point;
  /** Set once the browser's own drag and drop has begun. */
  data?: Protocol.Input.DragData;
  #entered = false;

  constructor(input: Input, at: Point) {
    this.#input = input;
    this.at = at;
  }

  async pickUp(mark: Mark, towards: Point): Promise<void> {
    const input = this.#input;
    const { point } = mark;
    // Otherwise the system would start a drag of its own, with the person's pointer.
    await input.send('Input.setInterceptDrags', { enabled: true });
    await expectPress(input, mark);
    await input.moveTo(point);
    const press = { type: 'mousePressed', ...point, button: 'left', buttons: 1, clickCount: 1 } as const;
    const pressed = async (): Promise<number> => {
      await input.send('Input.dispatchMouseEvent', press);
      return (await receiptOf(input, mark))?.presses ?? 1;
    };
    if ((await input.confirmed(pressed, Number, 'drag')) === 0) throw missed(mark);
    await input.admitAll();
    const distance = Math.hypot(towards.x - point.x, towards.y - point.y);
    for (const pixels of PICK_UP_PX.filter((each) => each < distance))
      await this.#move(between(point, towards, pixels / distance));
  }

  async carryTo(end: Point): Promise<void> {
    const start = this.at;
    // The browser's drag tells only what is under the pointer, and on the way that would reorder other things.
    for (let step = 1; step < STEPS && !this.data; step++) await this.#move(between(start, end, step / STEPS));
    await this.#move(end);
  }

  async dwell({ receiver }: Mark): Promise<void> {
    const { call } = this.#input;
    const start = performance.now();
    const end = this.at;
    let stirredAt = start;
    for (let turn = 0; performance.now() < Math.min(stirredAt + STILL_MS, start + LONGEST_DWELL_MS); turn++) {
      // A move over a row that is only passing by would sort the list again.
      if (await call.unlessLeaving(call.ask(receiver.frame, 'isSliding'), Infinity)) stirredAt = performance.now();
      else await this.#move({ x: end.x + (turn % 2), y: end.y });
    }
    await this.#move(end);
  }

  async drop({ receiver, name }: Mark): Promise<void> {
    const { at, data } = this;
    const { call } = this.#input;
    if (!data) return;
    await this.#input.send('Input.dispatchDragEvent', { type: 'drop', ...at, data });
    if ((await call.unlessLeaving(call.ask(receiver.frame, 'wasDropped'), Infinity)) === false)
      throw new Failure('not_editable', `${name} did not accept the drop. Drag to the area that takes it.`);
  }

  async #move(point: Point): Promise<void> {
    const { data } = this;
    this.at = point;
    if (!data) return this.#input.moveTo(point, true);
    if (!this.#entered) await this.#input.send('Input.dispatchDragEvent', { type: 'dragEnter', ...point, data });
    this.#entered = true;
    await this.#input.send('Input.dispatchDragEvent', { type: 'dragOver', ...point, data });
  }
}

function between(start: Point, end: Point, share: number): Point {
  return { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
}
