import type { PageApi } from '../../../app/contract/page-api.ts';
import type { PageInputApi } from '../../../app/contract/page-acting.ts';
import type { Point } from '../../../app/contract/page.ts';
import type { Click } from '../../../app/core/page-actor.ts';
import { Failure } from '../../../app/core/failure.ts';
import { parseKeys, type KeyPress, type Modifier } from '../../../app/core/keys.ts';
import { ignore } from '../../../app/core/waiting.ts';
import { aim } from '../reading/aiming.ts';
import { label, whenReady } from '../reading/targets.ts';
import type { InputMethod, Method, Params } from '../tab/cdp.ts';
import type { Frame } from '../tab/frames.ts';
import { unlessGone, type PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

export type Press = Omit<Click, 'target'>;
export const PLAIN: Press = { button: 'left', count: 1, modifiers: [] };

function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

/** The only way to give a page input. An action gets one once its target is ready. */
export class Input {
  readonly call: PageCall;
  /** While this holds, a dialog or a closed tab is the action's effect, not a failure. */
  delivered = true;

  constructor(call: PageCall) {
    this.call = call;
  }

  async send<Name extends InputMethod>(method: Name, params: Params<Name>, frame?: Frame): Promise<void> {
    await this.call.send(method as string as Method, params as never, frame);
  }

  ask<Name extends keyof PageInputApi>(
    frame: Frame,
    name: Name,
    ...args: Parameters<PageInputApi[Name]>
  ): Promise<ReturnType<PageInputApi[Name]>> {
    return this.call.ask(frame, name as keyof PageApi, ...(args as never[] as [])) as never;
  }

  moveTo(point: Point, dragging = false): Promise<void> {
    return this.send('Input.dispatchMouseEvent', {
      type: 'mouseMoved',
      ...point,
      ...(dragging && { button: 'left', buttons: 1 }),
    });
  }

  async pressAt(point: Point, { button, count, modifiers }: Press): Promise<void> {
    const event = { ...point, button, modifiers: bitsOf(modifiers) };
    // A move is answered only with the next frame; the press that follows it makes the page take it at once.
    this.moveTo(point).catch(ignore);
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      await Promise.all([
        this.send('Input.dispatchMouseEvent', {
          ...event,
          clickCount,
          type: 'mousePressed',
          buttons: BUTTON_BITS[button],
        }),
        this.send('Input.dispatchMouseEvent', { ...event, clickCount, type: 'mouseReleased', buttons: 0 }),
      ]).catch(unlessGone);
    }
  }

  /** Ends a drag, even if the call has ended. */
  letGo(point: Point): void {
    const { cdp } = this.call.tab;
    const release = { type: 'mouseReleased', ...point, button: 'left', buttons: 0, clickCount: 1 };
    cdp.send('Input.dispatchMouseEvent' as Method, release as never).catch(ignore);
    cdp.send('Input.setInterceptDrags' as Method, { enabled: false }).catch(ignore);
  }

  /** Waits until the target is in reach, and presses it once. */
  async click(target: Target, selector: string, press = PLAIN): Promise<void> {
    const point = await whenReady(this.call, (call) => aim(call, target, selector, true));
    await this.pressOn(target, selector, point, press);
  }

  /** Never to be tried again: the press may have had its effect, whatever this reports. */
  async pressOn({ frame, id }: Target, selector: string, point: Point, press: Press): Promise<void> {
    const { call } = this;
    await call.ask(frame, 'expectPress', id);
    await this.pressAt(point, press);
    // A page that is leaving or gone can only be so because the press arrived.
    const outcome = (await call.unlessLeaving(call.ask(frame, 'pressOutcome'), Infinity)) ?? 'landed';
    if (outcome === 'landed') return;
    throw new Failure(
      'covered',
      outcome === 'unseen'
        ? `One click was sent, but ${label(selector)} did not get it. web_screenshot shows why.`
        : `${label(selector)} moved, or something came over it, as it was clicked. Nothing was clicked; web_screenshot shows why.`,
    );
  }

  async press(keys: string | KeyPress[]): Promise<void> {
    for (const { key, code, keyCode, text, modifiers, command } of typeof keys === 'string' ? parseKeys(keys) : keys) {
      const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
      const commands = command ? [command] : [];
      await Promise.all([
        this.send('Input.dispatchKeyEvent', { ...event, type: text ? 'keyDown' : 'rawKeyDown', text, commands }),
        this.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' }),
      ]).catch(unlessGone);
    }
  }
}
