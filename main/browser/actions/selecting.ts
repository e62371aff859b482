/** `web_select`: picks the method for the kind of dropdown, and handles native `<select>` elements. */
import type { Dropdown } from '#app/contract/page-acting.ts';
import { pick, showsLabel } from '#app/input/choices.ts';
import { Failure } from '#app/base/failure.ts';
import { parseModifier, pressFor } from '#app/input/keys.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { aim } from '../reading/aiming.ts';
import { askOrFail, selectorLabel, locate, whenReady } from '../reading/targets.ts';
import type { PageCall } from '../tab/page-call.ts';
import { act } from './action.ts';
import { selectCustom } from './custom-selecting.ts';
import { PLAIN_CLICK } from './input.ts';
import { Keyboard } from './keyboard.ts';
import { Menu } from './dropdown-menu.ts';
import { fill, findField } from './typing.ts';

export function select(call: PageCall, selector: string, values: string[]): Promise<Effects> {
  return act(call, {
    async ready() {
      const { frame, id } = await locate(call, selector);
      const dropdown = await askOrFail(call, frame, selector, 'takeDropdown', id);
      if (dropdown.kind === 'menu') await aim(call, { frame, id: dropdown.id }, selector, 'press', false);
      return { frame, dropdown };
    },
    describe: ({ frame, dropdown }) => ({ did: 'Chose in', target: { frame, id: dropdown.id }, values }),
    async send({ frame, dropdown }, context) {
      const menu = new Menu(context, frame, selector);
      if (values.length > 1 && dropdown.kind !== 'custom' && !dropdown.multiple)
        throw new Failure('invalid_arguments', `${selectorLabel(selector)} takes one option. Give one value.`);
      if (dropdown.kind === 'custom') return selectCustom(menu, values);
      if (dropdown.kind !== 'suggestions') return selectNative(menu, dropdown, values);
      const { value } = pick(selectorLabel(selector), values.join(), dropdown.choices, false);
      await fill(await whenReady(call, () => findField(call, selector)), value, { append: false }, context);
    },
  });
}

async function selectNative(menu: Menu, dropdown: Dropdown, values: string[]): Promise<void> {
  const { frame, selector, context } = menu;
  const { input } = context;
  const { id } = dropdown;
  const wanted = [...new Set(values.map((value) => pick(selectorLabel(selector), value, dropdown.choices, false)))];
  const isSelected = async (): Promise<boolean> => {
    const now = await menu.state();
    if (!now) return true;
    if (now.kind === 'gone') return menu.hasNavigated || wanted.every((each) => showsLabel(now.shows, each.label, []));
    const chosen = now.choices.filter(({ selected }) => selected);
    return (
      chosen.length === wanted.length &&
      wanted.every((each) => chosen.some(({ label, value }) => label === each.label && value === each.value))
    );
  };
  if (await isSelected()) return context.note('That was already chosen.');
  for (const [index, choice] of wanted.entries()) {
    if (dropdown.kind === 'list') {
      await menu.click(choice.id, selector, { ...PLAIN_CLICK, modifiers: index > 0 ? [parseModifier('Mod')] : [] });
      continue;
    }
    // Typing a letter selects the next option that starts with it, which fires a trusted change without opening the
    // popup.
    const [initial] = choice.label;
    const typeable = initial?.length === 1 && dropdown.choices.length > 1;
    const keyboard = await Keyboard.on(input, { frame, id }, selector);
    await input.ask(frame, 'presetOption', choice.id, typeable);
    if (typeable) await keyboard.press([pressFor(initial)]);
    const needsEvents =
      !typeable || (await input.call.unlessNavigating(input.ask(frame, 'finishChoice', choice.id), Infinity));
    if (needsEvents) await input.ask(frame, 'resumeEvents', id, true);
  }
  await context.waitForEffects();
  if (!(await isSelected()))
    throw new Failure(
      'value_mismatch',
      `${selectorLabel(selector)} did not keep the choice: the page changed it, or took it away. web_read shows how it stands.`,
    );
}
