/** Trusted pointer and key events. */
import type { Point } from '../../app/contract/page.ts';
import type { Click } from '../../app/core/browser.ts';
import { Failure } from '../../app/core/failure.ts';
import type { KeyPress, Modifier } from '../../app/core/keys.ts';
import { ignore } from '../../app/core/waiting.ts';
import { unlessGone, type Drive } from './drive.ts';
import type { Target } from './refs.ts';
import { accepted, label, whenReady } from './targets.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

export type Press = Omit<Click, 'target'>;
export const PLAIN: Press = { button: 'left', count: 1, modifiers: [] };

function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

/** A point of the target's frame, in the tab's viewport. */
export async function inViewport(
  drive: Drive,
  { frame }: Target,
  selector: string,
  inner: Point,
  mustBeClear: boolean,
): Promise<Point> {
  let point = inner;
  for (let owner = frame.owner; owner; owner = owner.frame.owner) {
    point = accepted(
      drive,
      owner.frame,
      selector,
      await drive.ask(owner.frame, 'throughFrame', owner.id, point, mustBeClear),
    );
  }
  return point;
}

/** Scrolls to the target, and finds where the pointer would be on it and on nothing else. */
export async function aim(drive: Drive, target: Target, selector: string, mustBeEnabled: boolean): Promise<Point> {
  const point = accepted(drive, target.frame, selector, await drive.ask(target.frame, 'aim', target.id, mustBeEnabled));
  return inViewport(drive, target, selector, point, true);
}

export async function moveTo(drive: Drive, point: Point, dragging = false): Promise<void> {
  await drive.send('Input.dispatchMouseEvent', {
    type: 'mouseMoved',
    ...point,
    ...(dragging && { button: 'left', buttons: 1 }),
  });
}

export async function pressAt(drive: Drive, point: Point, { button, count, modifiers }: Press): Promise<void> {
  const event = { ...point, button, modifiers: bitsOf(modifiers) };
  // A move is answered only with the next frame; the press that follows it makes the page take it at once.
  moveTo(drive, point).catch(ignore);
  for (let clickCount = 1; clickCount <= count; clickCount++) {
    await Promise.all([
      drive.send('Input.dispatchMouseEvent', {
        ...event,
        clickCount,
        type: 'mousePressed',
        buttons: BUTTON_BITS[button],
      }),
      drive.send('Input.dispatchMouseEvent', { ...event, clickCount, type: 'mouseReleased', buttons: 0 }),
    ]).catch(unlessGone);
  }
}

/** Clicks once, and only if the press reaches the target. */
export async function clickOn(
  drive: Drive,
  target: Target,
  selector: string,
  press: Press,
  onPress: () => void,
): Promise<void> {
  await pressOn(
    drive,
    target,
    selector,
    await whenReady(drive, () => aim(drive, target, selector, true)),
    press,
    onPress,
  );
}

/** Never to be tried again: the press may have had its effect, whatever this reports. */
export async function pressOn(
  drive: Drive,
  { frame, id }: Target,
  selector: string,
  point: Point,
  press: Press,
  onPress: () => void,
): Promise<void> {
  await drive.ask(frame, 'expectPress', id);
  onPress();
  await pressAt(drive, point, press);
  // A page that is leaving or gone can only be so because the press arrived.
  const outcome = (await drive.unlessLeaving(drive.ask(frame, 'pressOutcome'), Infinity)) ?? 'landed';
  if (outcome === 'landed') return;
  if (outcome === 'unseen')
    throw new Failure(
      'covered',
      `One click was sent, but ${label(selector)} did not get it. web_screenshot shows why.`,
    );
  throw new Failure(
    'covered',
    `${label(selector)} moved, or something came over it, as it was clicked. Nothing was clicked; web_screenshot shows why.`,
  );
}

export async function pressKey(
  drive: Drive,
  { key, code, keyCode, text, modifiers, command }: KeyPress,
): Promise<void> {
  const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
  await Promise.all([
    drive.send('Input.dispatchKeyEvent', {
      ...event,
      type: text ? 'keyDown' : 'rawKeyDown',
      text,
      commands: command ? [command] : [],
    }),
    drive.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' }),
  ]).catch(unlessGone);
}
