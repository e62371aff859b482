/** `web_drag`, both for pages that track the pointer themselves and for the browser's native drag and drop. */
import type { Protocol } from 'devtools-protocol';
import type { Point } from '#app/contract/page.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects, SelectorOrPoint } from '#app/interfaces/page-actor.ts';
import { inViewport } from '../reading/aiming.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { askOrFail } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act } from './action.ts';
import type { Input } from './input.ts';
import { approach, expectPress, aimAt, pressMissed, pressReceipt, elementOf, type PointerTarget } from './pointing.ts';

const STEPS = 8;
const PICK_UP_PX = [3, 7, 12];
/** Sortable lists check the pointer on a timer, and not while their rows are animating. */
const STILL_MS = 120;
const LONGEST_DWELL_MS = 1500;

export function drag(call: PageCall, from: SelectorOrPoint, to: SelectorOrPoint): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    async ready() {
      const destination = await aimAt(call, to, 'point');
      const view = await call.ask(destination.receiver.frame, 'viewport');
      const source = await aimAt(call, from, 'press');
      const now = await call.ask(destination.receiver.frame, 'viewport');
      if (!destination.found && (now.x !== view.x || now.y !== view.y))
        throw new Failure(
          'invalid_arguments',
          'Both ends of a drag to a point must be in view at once. Use selectors.',
        );
      return { destination, source };
    },
    describe: ({ source }) => ({ did: 'Dragged', target: elementOf(source) }),
    async send({ destination, source }, { input }) {
      const aimed = await approach(input, source);
      const gesture = new DragGesture(input, aimed.point);
      const onDrag = ({ data }: Protocol.Input.DragInterceptedEvent): void => void (gesture.data = data);
      cdp.on('Input.dragIntercepted', onDrag);
      try {
        await gesture.pickUp(aimed, destination.point);
        await gesture.carryTo(await dropPoint(call, destination));
        await gesture.dwell(destination);
        await gesture.drop(destination);
      } finally {
        cdp.off('Input.dragIntercepted', onDrag);
        await input.letGo(gesture.at);
      }
    },
  });
}

/**
 * Finds the destination again, since picking up may shift the page. It may now be covered, by the dragged item itself.
 */
async function dropPoint(call: PageCall, { found, name, point, reaim }: PointerTarget): Promise<Point> {
  if (!found) return point;
  const clear = await reaim?.(false).catch(() => undefined);
  if (clear) return clear.point;
  const box = await askOrFail(call, found.frame, name, 'box', found.id);
  return inViewport(call, found, name, { x: box.x + box.width / 2, y: box.y + box.height / 2 }, false);
}

class DragGesture {
  readonly #input: Input;
  at: Point;
  /** Set once a native drag has begun. */
  data?: Protocol.Input.DragData;
  #entered = false;

  constructor(input: Input, at: Point) {
    this.#input = input;
    this.at = at;
  }

  async pickUp(aimed: PointerTarget, towards: Point): Promise<void> {
    const input = this.#input;
    const { point } = aimed;
    // Otherwise the operating system would start a real drag, with the person's pointer.
    await input.send('Input.setInterceptDrags', { enabled: true });
    await expectPress(input, aimed);
    await input.moveTo(point);
    const press = { type: 'mousePressed', ...point, button: 'left', buttons: 1, clickCount: 1 } as const;
    const pressed = async (): Promise<number> => {
      await input.send('Input.dispatchMouseEvent', press);
      return (await pressReceipt(input, aimed))?.presses ?? 1;
    };
    if ((await input.confirmed(pressed, Number, 'drag')) === 0) throw pressMissed(aimed);
    await input.admitAll();
    const distance = Math.hypot(towards.x - point.x, towards.y - point.y);
    for (const pixels of PICK_UP_PX.filter((each) => each < distance))
      await this.#move(between(point, towards, pixels / distance));
  }

  async carryTo(end: Point): Promise<void> {
    const start = this.at;
    // A native drag skips the path: it would fire events on, and so reorder, the elements along the way.
    for (let step = 1; step < STEPS && !this.data; step++) await this.#move(between(start, end, step / STEPS));
    await this.#move(end);
  }

  /** Hovers over the destination until the page has stopped rearranging itself. */
  async dwell({ receiver }: PointerTarget): Promise<void> {
    const { call } = this.#input;
    const start = performance.now();
    const end = this.at;
    let lastSlideAt = start;
    for (let turn = 0; performance.now() < Math.min(lastSlideAt + STILL_MS, start + LONGEST_DWELL_MS); turn++) {
      // Moving over a row that is sliding past would reorder the list again.
      if (await askUnlessLeaving(call, receiver.frame, 'isSliding')) lastSlideAt = performance.now();
      else await this.#move({ x: end.x + (turn % 2), y: end.y });
    }
    await this.#move(end);
  }

  async drop({ receiver, name }: PointerTarget): Promise<void> {
    const { at, data } = this;
    const { call } = this.#input;
    if (!data) return;
    await this.#input.send('Input.dispatchDragEvent', { type: 'drop', ...at, data });
    if ((await askUnlessLeaving(call, receiver.frame, 'wasDropped')) === false)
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

function between(start: Point, end: Point, fraction: number): Point {
  return { x: start.x + (end.x - start.x) * fraction, y: start.y + (end.y - start.y) * fraction };
}
