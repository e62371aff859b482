/** Brings the pointer to a target, presses it once, and confirms who got the press. */
import type { PressReceipt, Purpose } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { Where } from '#app/interfaces/page-actor.ts';
import { ignore } from '#app/base/async.ts';
import { aim, type Aimed } from '../reading/aiming.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { accepted, label, locate, whenReady, type Located } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { askBefore } from './consent.ts';
import { requireAsTyped } from './drift.ts';
import { PLAIN, type Input, type Press } from './input.ts';

const MAX_APPROACHES = 4;

export interface Mark extends Aimed {
  /** As messages name it. */
  name: string;
  found?: Located;
  /** For a point, the very element there. */
  under?: Target;
  /** Aims afresh. A point of a screenshot stays where it is. */
  again?(this: void, steady: boolean): Promise<Mark>;
}

export function targetOf({ found, under, receiver }: Mark): Target {
  return found ?? under ?? receiver;
}

export async function markOf(
  call: PageCall,
  where: Where,
  purpose: Purpose,
  steady = false,
  known?: Located,
): Promise<Mark> {
  if (typeof where !== 'string')
    return { ...(await aimAtPoint(call, where)), name: `What is at ${where.x},${where.y}` };
  const found = known ?? (await locate(call, where));
  const mark = await markOn(call, found, where, purpose, steady);
  const again = async (steadily: boolean): Promise<Mark> => {
    const same = await markOn(call, found, where, purpose, steadily).catch((error: unknown) => {
      // The page may draw its target anew under the pointer.
      if (error instanceof Failure && error.code === 'stale_ref') return undefined;
      throw error;
    });
    return same ? { ...same, found, again } : markOf(call, where, purpose, steadily);
  };
  return { ...mark, found, again };
}

export async function markOn(
  call: PageCall,
  target: Target,
  selector: string,
  purpose: Purpose,
  steady: boolean,
): Promise<Mark> {
  return {
    ...(await aim(call, target, selector, purpose, steady)),
    name: label(selector),
    again: (steadily) => markOn(call, target, selector, purpose, steadily),
  };
}

/**
 * Moves the pointer onto the target, and follows it if that makes it move. Menus ignore a pointer that has only
 * just appeared over them, so this stops beside the point, and the last step comes with the press.
 */
export async function approach(input: Input, first: Mark): Promise<Mark> {
  let mark = first;
  for (let tries = 0; tries < MAX_APPROACHES; tries++) {
    await input.moveTo(mark.near);
    const { again, place } = mark;
    if (!again) return mark;
    const now = await again(false).catch(() => undefined);
    if (now?.place === place) return now;
    mark = await whenReady(input.call, () => again(true));
  }
  throw new Failure('not_stable', `${mark.name} moves away whenever the pointer comes near. web_press may work on it.`);
}

export async function expectPress({ call }: Input, { receiver, name }: Mark): Promise<void> {
  const { frame, id } = receiver;
  accepted(call, frame, name, await call.ask(frame, 'expectPress', id));
}

/** `undefined` if the page is leaving or gone, which only the input can have brought about. */
export function receiptOf({ call }: Input, { receiver }: Mark): Promise<PressReceipt | undefined> {
  return call.unlessLeaving(call.ask(receiver.frame, 'pressReceipt'), Infinity);
}

export function missed({ name }: Mark, movedFocus = false): Failure {
  return new Failure(
    'covered',
    `${name} moved, or something came over it, as it was pressed.${movedFocus ? ' The press only moved the focus.' : ''} web_screenshot shows why.`,
  );
}

/** Never to be tried again. With `pressIsEnough`, the caller confirms the effect by other means. */
export async function clickOn(input: Input, first: Mark, press = PLAIN, pressIsEnough = false): Promise<Mark> {
  const { call } = input;
  const asTyped =
    !pressIsEnough && press.button === 'left' ? requireAsTyped(call, first.under ?? first.receiver) : undefined;
  asTyped?.catch(ignore);
  // A change is told only once, so no other failure may take its place.
  let mark = await approach(input, first).finally(() => asTyped);
  const sendsTyped = await asTyped;
  if (press.button === 'left')
    await askBefore(input.call, input.action, 'click', async (again) => {
      const aimAgain = again && mark.again;
      if (aimAgain) mark = await approach(input, await whenReady(input.call, () => aimAgain(true)));
      return mark.under ?? mark.receiver;
    });
  await expectPress(input, mark);
  let drift: unknown;
  // The press takes the focus from the field, and only then do many pages rewrite it.
  const beforeRelease = async (): Promise<void> => {
    const { frame, id } = mark.receiver;
    await call.unlessLeaving(call.ask(frame, 'awaitRewriting', id), Infinity);
    await requireAsTyped(call, mark.under ?? mark.receiver).catch((error: unknown) => {
      drift = error;
      return call.ask(frame, 'withholdPress');
    });
  };
  const pressed = (): ReturnType<typeof receiptOf> =>
    input.pressAt(mark.point, press, sendsTyped ? beforeRelease : undefined).then(() => receiptOf(input, mark));
  const arrived = (got: PressReceipt | undefined): number =>
    drift ? 0 : got ? got.presses || Number(got.movedFocus) : press.count;
  const receipt = await input.confirmed(pressed, arrived, 'click');
  if (drift) throw drift;
  if (!receipt) return mark;
  const { presses, clicks, actedOnPress, movedFocus } = receipt;
  if (presses === 0) throw missed(mark, movedFocus);
  if (presses < press.count)
    throw new Failure('not_stable', `${mark.name} moved or went after ${presses} of ${press.count} clicks.`);
  if (clicks >= presses || actedOnPress || pressIsEnough || press.holdMs || press.button !== 'left') return mark;
  throw new Failure(
    'not_stable',
    `The click began on ${mark.name}, which moved, went or was covered before the button came up. See whether the press alone did the work before you try again.`,
  );
}

/** Waits until the element is in reach, and clicks it as a step towards something that the caller confirms. */
export async function clickWhenReady(
  input: Input,
  target: Target,
  selector: string,
  press: Press = PLAIN,
): Promise<void> {
  const mark = await whenReady(input.call, (call) => markOn(call, target, selector, 'press', false));
  await clickOn(input, mark, press, true);
}
