/** `web_click`. On a checkbox, radio button or switch, it also verifies that the state changed. */
import type { ToggleState } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import type { Click, Effects, SelectorOrPoint } from '#app/interfaces/page-actor.ts';
import { quote } from '#app/base/text.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { aimAtPoint } from '../reading/screenshot-points.ts';
import { selectorLabel, locate, whenReady } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { act, type ActionContext } from './action.ts';
import type { Press } from './input.ts';
import { clickOn, aimAt, aimAtElement, type PointerTarget } from './pointing.ts';

interface Ready {
  target: Target;
  toggle?: ToggleState | null;
  /** Absent if the control is already in the wanted state, so that no click is needed. */
  aimed?: PointerTarget;
  /** The target shows only on hover, and `aimed` points at the element to hover over. */
  isHidden?: boolean;
}

export function click(call: PageCall, { target: where, checked, ...press }: Click): Promise<Effects> {
  const { cdp } = call.tab;
  return act(call, {
    ready: () => getReady(call, where, checked, true),
    describe: ({ target }) => ({ did: press.button === 'right' ? 'Right-clicked' : 'Clicked', target }),
    async send(first, context) {
      let ready = first;
      if (ready.isHidden && ready.aimed) {
        for (const point of [ready.aimed.near, ready.aimed.point]) await context.input.moveTo(point);
        ready = await whenReady(call, () => getReady(call, where, checked, false));
      }
      if (!ready.aimed) return context.note(`It was already ${checked ? 'checked' : 'unchecked'}.`);
      const onChooser = (): void => context.note('That opens a file chooser. Use web_upload on it.');
      cdp.once('Page.fileChooserOpened', onChooser);
      try {
        const match = (await clickOn(context.input, ready.aimed, press)).found?.match;
        if (match?.inPart) context.note(`Clicked ${quote(match.inPart)}.`);
        if (match?.tag === 'select') context.note('That is a native menu. Use web_select on it.');
      } finally {
        cdp.off('Page.fileChooserOpened', onChooser);
      }
      await verifyChecked(context, ready, checked, press);
    },
  });
}

async function getReady(
  call: PageCall,
  where: SelectorOrPoint,
  checked: boolean | undefined,
  mayHover: boolean,
): Promise<Ready> {
  const name = typeof where === 'string' ? where : `${where.x},${where.y}`;
  const found = typeof where === 'string' ? await locate(call, where) : undefined;
  const target = found ?? (await aimAtPoint(call, where as Exclude<SelectorOrPoint, string>)).under;
  const { frame, id } = target;
  const hoverTarget = mayHover && found?.match.visible === false ? await call.ask(frame, 'hoverHost', id) : null;
  if (hoverTarget !== null)
    return {
      target,
      isHidden: true,
      aimed: await aimAtElement(call, { frame, id: hoverTarget }, name, 'point', false),
    };
  const aimAtIt = (): Promise<PointerTarget> => aimAt(call, where, 'press', false, found);
  if (checked === undefined) {
    const [toggle, aimed] = await Promise.all([found && call.ask(frame, 'toggleState', id, false), aimAtIt()]);
    return { target, toggle, aimed };
  }
  const toggle = await call.ask(frame, 'toggleState', id, true);
  if (!toggle)
    throw new Failure(
      'not_editable',
      `${selectorLabel(name)} shows no checked state. Click it without checked, or pick its box.`,
    );
  if (toggle.isOn === checked) return { target };
  if (toggle.isRadio && !checked)
    throw new Failure(
      'value_mismatch',
      `${selectorLabel(name)} is a radio button. Check another of its group instead.`,
    );
  const aimed = await (toggle.isInside
    ? aimAtElement(call, { frame, id: toggle.id }, name, 'press', false)
    : aimAtIt());
  return { target, toggle, aimed };
}

async function verifyChecked(
  context: ActionContext,
  ready: Ready,
  checked: boolean | undefined,
  press: Press,
): Promise<void> {
  const { call } = context.input;
  const { target, toggle, aimed } = ready;
  const isPlain = press.button === 'left' && press.count === 1 && press.modifiers.length === 0;
  if (!toggle || !aimed || (checked === undefined && !isPlain)) return;
  await context.waitForEffects();
  if (call.tab.navigation.attempt.starts > 0) return;
  const now = await askUnlessLeaving(call, target.frame, 'toggleStateAfterClick', toggle.id);
  if (!now)
    return checked === undefined
      ? undefined
      : context.note('The page then took it away, so its state is not confirmed.');
  const openedDialog = checked === undefined && now.dialogs > toggle.dialogs;
  if (
    openedDialog ||
    (checked === undefined ? now.isOn !== toggle.isOn || (toggle.isRadio && now.isOn) : now.isOn === checked)
  )
    return;
  // A box in the mixed state may go to either state first, and so need a second click.
  const reaim = aimed.reaim;
  if (toggle.isOn === 'mixed' && now.isOn === !checked && reaim) {
    await clickOn(context.input, await whenReady(call, () => reaim(true)), press);
    return verifyChecked(context, { ...ready, toggle: now }, checked, press);
  }
  const state = now.isOn === 'mixed' ? 'mixed' : now.isOn ? 'checked' : 'unchecked';
  throw new Failure(
    'value_mismatch',
    `${aimed.name} was clicked, but is still ${state}: the page did not take it. See the changes.`,
  );
}
