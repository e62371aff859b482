import type { Choice, Dropdown } from '../../../app/contract/page-acting.ts';
import type { Effects } from '../../../app/core/page-actor.ts';
import { Failure } from '../../../app/core/failure.ts';
import { parseModifier, pressFor } from '../../../app/core/keys.ts';
import { quote } from '../../../app/core/text.ts';
import { choicesNamed, fold } from '../../../app/core/typed-value.ts';
import { act, type Act } from './action.ts';
import { isRefusal, type PageCall } from '../tab/page-call.ts';
import type { Frame } from '../tab/frames.ts';
import { PLAIN } from './input.ts';
import { LOOK_AGAIN_MS } from '../loading/settling.ts';
import { accepted, label, locate, whenReady } from '../reading/targets.ts';
import { aim } from '../reading/aiming.ts';
import { enterField, fill, typeText } from './typing.ts';

const MAX_LISTED = 30;
const CLOSING_MS = 400;

interface Menu {
  call: PageCall;
  frame: Frame;
  id: number;
  selector: string;
  action: Act;
}

export function select(call: PageCall, selector: string, values: string[]): Promise<Effects> {
  return act(call, {
    async ready() {
      const { frame, id } = await locate(call, selector);
      return { frame, dropdown: accepted(call, frame, selector, await call.ask(frame, 'dropdown', id)) };
    },
    async send({ frame, dropdown }, action) {
      const menu = { call, frame, id: dropdown.id, selector, action };
      if (values.length > 1 && dropdown.kind !== 'custom' && !dropdown.multiple)
        throw new Failure('invalid_arguments', `${label(selector)} takes one option. Give one value.`);
      if (dropdown.kind === 'custom') return selectCustom(menu, values);
      if (dropdown.kind !== 'suggestions') return selectNative(menu, dropdown, values);
      const { value } = pick(menu, values.join(), dropdown.choices, false);
      await fill(call, await whenReady(call, () => enterField(call, selector)), value, false, action);
    },
  });
}

/** `undefined` once the choice has taken the page, or the dropdown, away. */
async function look({ call, frame, id }: Menu): Promise<Dropdown | undefined> {
  const dropdown = await call.unlessLeaving(call.ask(frame, 'dropdown', id), Infinity);
  return isRefusal(dropdown) ? undefined : dropdown;
}

/** Many dropdowns close a moment after they are told to, and a click in that moment would open them again. */
async function closesByItself(menu: Menu): Promise<boolean> {
  const end = performance.now() + CLOSING_MS;
  do {
    const dropdown = await look(menu);
    if (!dropdown?.choices.length || dropdown.alwaysOpen) return true;
    await menu.call.nextEvent(LOOK_AGAIN_MS);
  } while (performance.now() < end);
  return false;
}

function pick({ selector }: Menu, value: string, choices: Choice[], custom: boolean): Choice {
  const named = choicesNamed(value, choices, custom);
  const choice = named.find(({ disabled }) => !disabled);
  const list = (some: Choice[]): string =>
    some
      .slice(0, MAX_LISTED)
      .map((each) => quote(each.label, 60))
      .join(', ') + (some.length > MAX_LISTED ? ` and ${some.length - MAX_LISTED} more` : '');
  if (new Set(named.map((each) => each.label)).size > 1)
    throw new Failure(
      'ambiguous_selector',
      `${quote(value)} fits several options: ${list(named)}. Give a whole label.`,
    );
  if (choice) return choice;
  if (named.length > 0) throw new Failure('disabled', `The option ${quote(value)} is disabled. Choose another.`);
  const has =
    choices.length > 0
      ? `Its options are ${list(choices)}.`
      : 'It showed no options when it was clicked; it may not be a dropdown.';
  throw new Failure('no_such_option', `${label(selector)} has no option ${quote(value)}. ${has}`);
}

async function selectNative(menu: Menu, dropdown: Dropdown, values: string[]): Promise<void> {
  const { call, frame, id, selector, action } = menu;
  const { input } = action;
  const wanted = [...new Set(values.map((value) => pick(menu, value, dropdown.choices, false)))];
  const holds = async (): Promise<boolean> =>
    (await look(menu))?.choices.every((choice) => choice.selected === wanted.some((each) => each.id === choice.id)) ??
    true;
  if (await holds()) return action.note('That was already chosen.');
  await whenReady(call, () => aim(call, { frame, id }, selector, true));
  for (const [index, choice] of wanted.entries()) {
    if (dropdown.kind === 'list') {
      const modifiers = index > 0 ? [parseModifier('Mod')] : [];
      await input.click({ frame, id: choice.id }, selector, { ...PLAIN, modifiers });
      continue;
    }
    // A menu's first letter moves to the next option that starts with it, with a trusted change and no popup.
    const [initial] = choice.label;
    const typeable = initial?.length === 1 && dropdown.choices.length > 1;
    await input.ask(frame, 'presetOption', choice.id, typeable);
    if (typeable) await input.press([pressFor(initial)]);
    else await input.ask(frame, 'announce', id, true);
  }
  await action.waitForEffects();
  if (!(await holds()))
    throw new Failure(
      'value_mismatch',
      `${label(selector)} did not keep the choice: the page changed it. web_read shows what it holds.`,
    );
}

async function selectCustom(menu: Menu, values: string[]): Promise<void> {
  const { call, frame, id, selector, action } = menu;
  const { input } = action;
  const click = async (target: number, name: string): Promise<void> => {
    await input.click({ frame, id: target }, name);
    await action.waitForEffects();
  };
  const close = async (): Promise<void> => {
    for (const step of [() => input.press('Escape'), () => click(id, selector)]) {
      if (await closesByItself(menu)) return;
      await step().then(action.waitForEffects);
    }
  };

  for (const value of values) {
    let dropdown = await look(menu);
    if (!dropdown?.choices.length) {
      await click(id, selector);
      dropdown = await look(menu);
    }
    const offered = dropdown?.choices ?? [];
    const searchId = choicesNamed(value, offered, true).length === 0 ? dropdown?.searchId : undefined;
    if (searchId !== undefined) {
      await call.ask(frame, 'enterField', searchId);
      await typeText(input, value, true);
      await action.waitForEffects();
      dropdown = await look(menu);
    }
    const found = dropdown?.choices ?? [];
    let choice: Choice;
    try {
      choice = pick(
        menu,
        value,
        choicesNamed(value, found, true).length > 0 || offered.length === 0 ? found : offered,
        true,
      );
    } catch (error) {
      if (searchId !== undefined) await input.press('Mod+a Delete');
      await close();
      throw error;
    }
    // Clicking a chosen option of a multiple choice would take it out again.
    if (choice.selected && dropdown?.multiple) continue;
    const before = await call.ask(frame, 'probe', false);
    await click(choice.id, `text=${choice.label}`);
    const after = await look(menu);
    const shows = fold(after?.shows ?? '');
    const taken =
      !after ||
      shows.includes(fold(choice.label)) ||
      shows.includes(fold(value)) ||
      after.choices.some((each) => each.label === choice.label && each.selected);
    if (taken) continue;
    if ((await call.ask(frame, 'probe', false)).version === before.version) {
      throw new Failure(
        'value_mismatch',
        `${quote(choice.label)} was clicked, but the page did not react. web_screenshot shows how it stands.`,
      );
    }
    action.note(
      `${quote(choice.label)} was clicked, but the dropdown does not itself show it as chosen. Check the changes.`,
    );
  }
  await close();
}
