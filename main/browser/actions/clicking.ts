/** A click, and what it has to bring about where the target is a checkbox, a radio button or a switch. */
import type { Tick } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { Click, Effects, Where } from '#app/interfaces/page-actor.ts';
import { quote } from '#app/base/text.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { label, locate, whenReady } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { act, type Act } from './action.ts';
import type { Press } from './input.ts';
import { clickOn, markOf, markOn, type Mark } from './pointing.ts';

interface Ready {
  target: Target;
  tick?: Tick | null;
  /** Absent if it is in the wanted state already. */
  mark?: Mark;
  /** The mark is on what has to be hovered over for the target to show. */
  isHidden?: boolean;
}

export function click(call: PageCall, { target: where, checked, ...press }: Click): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    ready: () => getReady(call, where, checked, true),
    deed: ({ target }) => ({ did: press.button === 'right' ? 'Right-clicked' : 'Clicked', target }),
    async send(first, action) {
      let ready = first;
      if (ready.isHidden && ready.mark) {
        for (const point of [ready.mark.near, ready.mark.point]) await action.input.moveTo(point);
        ready = await whenReady(call, () => getReady(call, where, checked, false));
      }
      if (!ready.mark) return action.note(`It was already ${checked ? 'checked' : 'unchecked'}.`);
      const onChooser = (): void => action.note('That opens a file chooser. Use web_upload on it.');
      cdp.once('Page.fileChooserOpened', onChooser);
      try {
        const match = (await clickOn(action.input, ready.mark, press)).found?.match;
        if (match?.inPart) action.note(`Clicked ${quote(match.inPart)}.`);
        if (match?.tag === 'select') action.note('That is a native menu. Use web_select on it.');
      } finally {
        cdp.off('Page.fileChooserOpened', onChooser);
      }
      await confirmTick(action, ready, checked, press);
    },
  });
}

async function getReady(call: PageCall, where: Where, checked: boolean | undefined, mayHover: boolean): Promise<Ready> {
  const name = typeof where === 'string' ? where : `${where.x},${where.y}`;
  const found = typeof where === 'string' ? await locate(call, where) : undefined;
  const target = found ?? (await aimAtPoint(call, where as Exclude<Where, string>)).under;
  const { frame, id } = target;
  const host = mayHover && found?.match.visible === false ? await call.ask(frame, 'hoverHost', id) : null;
  if (host !== null)
    return { target, isHidden: true, mark: await markOn(call, { frame, id: host }, name, 'point', false) };
  const aimAtIt = (): Promise<Mark> => markOf(call, where, 'press', false, found);
  if (checked === undefined) {
    const [tick, mark] = await Promise.all([found && call.ask(frame, 'tick', id, false), aimAtIt()]);
    return { target, tick, mark };
  }
  const tick = await call.ask(frame, 'tick', id, true);
  if (!tick)
    throw new Failure(
      'not_editable',
      `${label(name)} shows no checked state. Click it without checked, or pick its box.`,
    );
  if (tick.isOn === checked) return { target };
  if (tick.isRadio && !checked)
    throw new Failure('value_mismatch', `${label(name)} is a radio button. Check another of its group instead.`);
  const mark = await (tick.isInside ? markOn(call, { frame, id: tick.id }, name, 'press', false) : aimAtIt());
  return { target, tick, mark };
}

async function confirmTick(action: Act, ready: Ready, checked: boolean | undefined, press: Press): Promise<void> {
  const { call } = action.input;
  const { target, tick, mark } = ready;
  const isPlain = press.button === 'left' && press.count === 1 && press.modifiers.length === 0;
  if (!tick || !mark || (checked === undefined && !isPlain)) return;
  await action.waitForEffects();
  if (call.tab.navigation.journey.starts > 0) return;
  const now = await call.unlessLeaving(call.ask(target.frame, 'tickAfter', tick.id), Infinity);
  if (!now)
    return checked === undefined
      ? undefined
      : action.note('The page then took it away, so its state is not confirmed.');
  const isAsked = checked === undefined && now.dialogs > tick.dialogs;
  if (isAsked || (checked === undefined ? now.isOn !== tick.isOn || (tick.isRadio && now.isOn) : now.isOn === checked))
    return;
  // From mixed, a box may go to either state first.
  if (tick.isOn === 'mixed' && now.isOn === !checked && mark.again) {
    await clickOn(action.input, await whenReady(call, () => (mark.again as NonNullable<Mark['again']>)(true)), press);
    return confirmTick(action, { ...ready, tick: now }, checked, press);
  }
  const state = now.isOn === 'mixed' ? 'mixed' : now.isOn ? 'checked' : 'unchecked';
  throw new Failure(
    'value_mismatch',
    `${mark.name} was clicked, but is still ${state}: the page did not take it. See the changes.`,
  );
}
