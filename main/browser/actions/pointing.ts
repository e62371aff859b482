/** Moves the pointer to a target, clicks it once, and verifies which element received the click. */
import type { PressReceipt, Purpose } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { SelectorOrPoint } from '#app/interfaces/page-actor.ts';
import { ignore } from '#app/base/async.ts';
import { aim, type Aimed } from '../reading/aiming.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { askOrFail, selectorLabel, locate, whenReady, type Located } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { askIfCommitting } from './consent.ts';
import { requireAsTyped } from './changed-values.ts';
import { PLAIN_CLICK, type Input, type Press } from './input.ts';

const MAX_APPROACHES = 4;

/** Where to put the pointer, and what is expected to be there. */
export interface PointerTarget extends Aimed {
  /** How error messages refer to it. */
  name: string;
  found?: Located;
  /** If the caller gave a point, the innermost element there. */
  under?: Target;
  /** Finds the target's position again. Absent for a point in a screenshot, which does not move. */
  reaim?(this: void, mustBeStill: boolean): Promise<PointerTarget>;
}

export function elementOf({ found, under, receiver }: PointerTarget): Target {
  return found ?? under ?? receiver;
}

export async function aimAt(
  call: PageCall,
  where: SelectorOrPoint,
  purpose: Purpose,
  mustBeStill = false,
  known?: Located,
): Promise<PointerTarget> {
  if (typeof where !== 'string')
    return { ...(await aimAtPoint(call, where)), name: `What is at ${where.x},${where.y}` };
  const found = known ?? (await locate(call, where));
  const aimed = await aimAtElement(call, found, where, purpose, mustBeStill);
  const reaim = async (waitUntilStill: boolean): Promise<PointerTarget> => {
    const same = await aimAtElement(call, found, where, purpose, waitUntilStill).catch((error: unknown) => {
      // The page may have re-rendered the element under the pointer; the selector then finds the new one.
      if (error instanceof Failure && error.code === 'stale_ref') return undefined;
      throw error;
    });
    return same ? { ...same, found, reaim } : aimAt(call, where, purpose, waitUntilStill);
  };
  return { ...aimed, found, reaim };
}

export async function aimAtElement(
  call: PageCall,
  target: Target,
  selector: string,
  purpose: Purpose,
  mustBeStill: boolean,
): Promise<PointerTarget> {
  return {
    ...(await aim(call, target, selector, purpose, mustBeStill)),
    name: selectorLabel(selector),
    reaim: (waitUntilStill) => aimAtElement(call, target, selector, purpose, waitUntilStill),
  };
}

/**
 * Moves the pointer onto the target, following it if that makes it move. Menus ignore a pointer that has only just
 * appeared over them, so this stops beside the final point, and the last step comes with the press.
 */
export async function approach(input: Input, first: PointerTarget): Promise<PointerTarget> {
  let aimed = first;
  for (let tries = 0; tries < MAX_APPROACHES; tries++) {
    await input.moveTo(aimed.near);
    const { reaim, place } = aimed;
    if (!reaim) return aimed;
    const now = await reaim(false).catch(() => undefined);
    if (now?.place === place) return now;
    aimed = await whenReady(input.call, () => reaim(true));
  }
  throw new Failure(
    'not_stable',
    `${aimed.name} moves away whenever the pointer comes near. web_press may work on it.`,
  );
}

/** Tells the frame which element the next press is for. The frame blocks a press on any other. */
export async function expectPress({ call }: Input, { receiver, name }: PointerTarget): Promise<void> {
  const { frame, id } = receiver;
  await askOrFail(call, frame, name, 'expectPress', id);
}

/**
 * What the frame saw of the press. `undefined` if the page is navigating away or gone, which only the press can have
 * caused.
 */
export function pressReceipt({ call }: Input, { receiver }: PointerTarget): Promise<PressReceipt | undefined> {
  return askUnlessLeaving(call, receiver.frame, 'pressReceipt');
}

export function pressMissed({ name }: PointerTarget, movedFocus = false): Failure {
  return new Failure(
    'covered',
    `${name} moved, or something came over it, as it was pressed.${movedFocus ? ' The press only moved the focus.' : ''} web_screenshot shows why.`,
  );
}

/** Clicks once, and must not be retried. With `pressIsEnough`, the caller verifies the effect by other means. */
export async function clickOn(
  input: Input,
  first: PointerTarget,
  press = PLAIN_CLICK,
  pressIsEnough = false,
): Promise<PointerTarget> {
  const { call } = input;
  const valueCheck =
    !pressIsEnough && press.button === 'left' ? requireAsTyped(call, first.under ?? first.receiver) : undefined;
  valueCheck?.catch(ignore);
  // A changed value is reported only once, so that failure must win over any other.
  let aimed = await approach(input, first).finally(() => valueCheck);
  const sendsTyped = await valueCheck;
  if (press.button === 'left')
    await askIfCommitting(input.call, input.action, 'click', async (isRepeat) => {
      const aimAgain = isRepeat && aimed.reaim;
      if (aimAgain) aimed = await approach(input, await whenReady(input.call, () => aimAgain(true)));
      return aimed.under ?? aimed.receiver;
    });
  await expectPress(input, aimed);
  let valueChanged: unknown;
  // The press blurs the field, and only then do many pages rewrite its value.
  const beforeRelease = async (): Promise<void> => {
    const { frame, id } = aimed.receiver;
    await askUnlessLeaving(call, frame, 'awaitRewriting', id);
    await requireAsTyped(call, aimed.under ?? aimed.receiver).catch((error: unknown) => {
      valueChanged = error;
      return call.ask(frame, 'withholdPress');
    });
  };
  const pressed = (): ReturnType<typeof pressReceipt> =>
    input.pressAt(aimed.point, press, sendsTyped ? beforeRelease : undefined).then(() => pressReceipt(input, aimed));
  const arrived = (got: PressReceipt | undefined): number =>
    valueChanged ? 0 : got ? got.presses || Number(got.movedFocus) : press.count;
  const receipt = await input.confirmed(pressed, arrived, 'click');
  if (valueChanged) throw valueChanged;
  if (!receipt) return aimed;
  const { presses, clicks, actedOnPress, movedFocus } = receipt;
  if (presses === 0) throw pressMissed(aimed, movedFocus);
  if (presses < press.count)
    throw new Failure('not_stable', `${aimed.name} moved or went after ${presses} of ${press.count} clicks.`);
  if (clicks >= presses || actedOnPress || pressIsEnough || press.holdMs || press.button !== 'left') return aimed;
  throw new Failure(
    'not_stable',
    `The click began on ${aimed.name}, which moved, went or was covered before the button came up. See whether the press alone did the work before you try again.`,
  );
}

/** Waits until the element can be clicked, and clicks it, as one step of an action whose result the caller verifies. */
export async function clickWhenReady(
  input: Input,
  target: Target,
  selector: string,
  press: Press = PLAIN_CLICK,
): Promise<void> {
  const aimed = await whenReady(input.call, (call) => aimAtElement(call, target, selector, 'press', false));
  await clickOn(input, aimed, press, true);
}
