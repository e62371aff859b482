/** Selects exactly the wanted values in a custom (not `<select>`) dropdown, and verifies them once it has closed. */
import type { Chip, Choice, Dropdown } from '#app/contract/page-acting.ts';
import { choicesNamed, pick, showsLabel } from '#app/input/choices.ts';
import { Failure } from '#app/base/failure.ts';
import { parseModifier } from '#app/input/keys.ts';
import { quote } from '#app/base/text.ts';
import { normalizeText } from '#app/input/typed-value.ts';
import { selectorLabel } from '../reading/targets.ts';
import { PLAIN_CLICK, type Press } from './input.ts';
import type { Menu } from './dropdown-menu.ts';

const MAX_REMOVALS = 100;
const TOGGLE_CLICK: Press = { ...PLAIN_CLICK, modifiers: [parseModifier('Mod')] };

interface Picked {
  label: string;
  value: string;
}

interface Selection {
  wanted: Picked[];
  /** Every label seen in the list so far. */
  offered: Set<string>;
  multiple: boolean;
  /** Whether the text in the dropdown's field is a selected value, and not just left over from searching. */
  fieldShowsValue: boolean;
}

export async function selectCustom(menu: Menu, values: string[]): Promise<void> {
  const selection: Selection = { wanted: [], offered: new Set(), multiple: values.length > 1, fieldShowsValue: true };
  const { choices, shows, typed, multiple, confirmId: okButtonId } = await menu.open();
  const showsChoice = choices.some(({ label, selected }) => selected || showsLabel([...shows, typed], label, []));
  const isCommands =
    choices.length > 0 && choices.every(({ isCommand }) => isCommand) && !showsChoice && !multiple && !okButtonId;
  if (isCommands && values.length > 1)
    throw new Failure('invalid_arguments', `${selectorLabel(menu.selector)} is a menu of commands. Give one value.`);
  for (const value of values) await choose(menu, value, selection);
  if (isCommands) {
    // The command may have opened something else, which Escape would close instead of the menu.
    await menu.closesByItself();
    if (!showsLabel((await menu.state())?.shows ?? [], selection.wanted[0]?.label ?? '', selection.offered))
      menu.context.note('That is a menu of commands: the item was clicked, and shows as no choice.');
    return;
  }
  if (selection.multiple) await deselectOthers(menu, selection);
  const { confirmId } = (await menu.state()) ?? {};
  if (confirmId !== undefined) await menu.click(confirmId, 'its OK button');
  await menu.close();
  await verify(menu, selection);
}

async function choose(menu: Menu, value: string, selection: Selection): Promise<void> {
  const { wanted } = selection;
  const opened = await menu.open();
  selection.multiple ||= opened.multiple;
  // Some lists hide the options that are already selected, and show them only as chips.
  const shown = opened.shows.find((piece) => normalizeText(piece) === normalizeText(value));
  if (
    shown &&
    choicesNamed(value, opened.choices, true).length === 0 &&
    (await chipsOf(menu, shown)).some((chip) => chip.label === shown && chip.removerId !== undefined)
  ) {
    selection.multiple = true;
    return void wanted.push({ label: shown, value: '' });
  }
  const choice = await findOption(menu, value, selection);
  const before = await menu.state();
  // Clicking a selected option may deselect it.
  const isChosen =
    choice.selected &&
    (selection.multiple || before?.alwaysOpen || showsLabel(before?.shows ?? [], choice.label, selection.offered));
  const earlier = before?.choices.filter((each) => each.selected && isAmong(each, wanted)) ?? [];
  wanted.push(choice);
  if (isChosen) return;
  await clickChoice(menu, choice);
  let after = await menu.state();
  if (after?.multiple) {
    // In lists like a file manager's, a plain click replaces the selection, so add the earlier ones back.
    for (const deselected of after.choices.filter((each) => !each.selected && isAmong(each, earlier)))
      await clickChoice(menu, deselected, TOGGLE_CLICK);
    after = await menu.state();
  }
  selection.multiple ||= after?.multiple ?? false;
  if (after?.typed && after.typed === before?.typed)
    selection.fieldShowsValue =
      normalizeText(after.typed) !== normalizeText(menu.query) && (await menu.closesByItself());
}

function isAmong({ label }: { label: string }, some: Picked[]): boolean {
  return some.some((each) => each.label === label);
}

function clickChoice(menu: Menu, { id, label }: Choice, press: Press = PLAIN_CLICK): Promise<void> {
  return menu.click(id, `text=${label}`, press);
}

/** Finds the option by searching or scrolling, and leaves it rendered and ready to click. */
async function findOption(menu: Menu, value: string, { offered }: Selection): Promise<Choice> {
  const name = selectorLabel(menu.selector);
  const seen = new Map<string, Choice>();
  const has = (choices: Choice[], loosely: boolean): boolean => {
    for (const choice of choices) offered.add(choice.label);
    return choicesNamed(value, choices, loosely).length > 0;
  };
  const { choices: first, searchId } = await menu.open();
  if (has(first, false)) return pick(name, value, first, false);
  if (searchId !== undefined) {
    // Type less than the whole label, so that a change in the field proves that the option was taken.
    const letters = Array.from(value.trim());
    for (const query of letters.length > 1 ? [letters.slice(0, -1), letters] : [letters]) {
      const found = await menu.search(searchId, query.join('').trimEnd(), (choices) => has(choices, true));
      if (has(found, true)) return pick(name, value, found, true);
    }
    await menu.search(searchId, '', (choices) => choices.length > 0);
    if (first.length > 0) await menu.open();
  }
  for await (const choices of menu.views()) {
    if (has(choices, false)) return pick(name, value, choices, false);
    for (const choice of choices) seen.set(choice.label, choice);
  }
  try {
    const loose = pick(name, value, [...seen.values()], true);
    for await (const choices of menu.views()) {
      const drawn = choices.find((each) => each.label === loose.label);
      if (drawn) return drawn;
    }
    return pick(name, value, [], true);
  } catch (error) {
    await menu.close();
    throw error;
  }
}

/** The chips (tags for selected values) that look like the one with this label. */
function chipsOf(menu: Menu, like: string): Promise<Chip[]> {
  return menu.call.ask(menu.frame, 'chipsLike', like);
}

async function deselectOthers(menu: Menu, { wanted }: Selection): Promise<void> {
  if ((await menu.state())?.kind !== 'custom') return;
  const tried = new Set<string>();
  const isOther = (each: { label: string }): boolean => !isAmong(each, wanted) && !tried.has(each.label);
  const chips = await chipsOf(menu, wanted[0]?.label ?? '');
  if (showsExactly(chips, wanted)) return;
  const { searchId, typed } = await menu.open();
  if (searchId !== undefined && menu.query !== '' && (typed !== '' || searchId))
    await menu.search(searchId, '', (choices) => choices.length > 0);
  await menu.open();
  for await (const _view of menu.views()) {
    while (tried.size < MAX_REMOVALS) {
      const { choices } = await menu.open();
      const other = choices.find((each) => each.selected && isOther(each));
      if (!other) break;
      tried.add(other.label);
      await clickChoice(menu, other, TOGGLE_CLICK);
    }
  }
  while (tried.size < MAX_REMOVALS) {
    const other = (await chipsOf(menu, wanted[0]?.label ?? '')).find(
      (chip) => chip.removerId !== undefined && isOther(chip),
    );
    if (other?.removerId === undefined) break;
    tried.add(other.label);
    await menu.click(other.removerId, `text=${other.label}`);
  }
}

function showsExactly(chips: Chip[], wanted: Picked[]): boolean {
  return (
    chips.length === new Set(wanted.map(({ label }) => label)).size &&
    chips.every((chip) => chip.removerId !== undefined && isAmong(chip, wanted))
  );
}

async function verify(menu: Menu, selection: Selection): Promise<void> {
  const { wanted, offered, multiple, fieldShowsValue } = selection;
  const closed = await menu.state();
  if (!closed || (closed.kind === 'gone' && menu.hasNavigated)) return;
  const pieces = [...closed.shows, ...(fieldShowsValue ? [closed.typed] : [])];
  const isShown = ({ label, value }: Picked): boolean =>
    showsLabel(pieces, label, offered) || (value !== '' && pieces.includes(value));
  const chips = closed.kind === 'gone' ? [] : await chipsOf(menu, wanted[0]?.label ?? '');
  const hasChips = chips.some((chip) => chip.removerId !== undefined);
  const isExact =
    hasChips && (multiple || chips.length > 1) ? showsExactly(chips, wanted) : !multiple || closed.kind === 'gone';
  if (wanted.every(isShown) && isExact) return;
  // The list did not declare itself multi-select, but shows several chips, so treat it as one.
  if (!multiple && hasChips && chips.length > 1) {
    selection.multiple = true;
    await deselectOthers(menu, selection);
    await menu.close();
    return verify(menu, selection);
  }
  const chosen = closed.kind === 'custom' ? await chosenInList(menu, closed) : [];
  const unwanted = chips.filter((chip) => chip.removerId !== undefined && !isAmong(chip, wanted));
  if (
    unwanted.length === 0 &&
    chosen.length > 0 &&
    chosen.every((each) => isAmong(each, wanted)) &&
    wanted.every((each) => isAmong(each, chosen))
  )
    return;
  const shows = (chosen.length > 0 ? chosen.map((each) => each.label) : pieces).filter(Boolean).join(', ');
  throw new Failure(
    'value_mismatch',
    `${selectorLabel(menu.selector)} does not show exactly that as chosen${shows ? `, but ${quote(shows, 200)}` : ''}. See the changes before you try again.`,
  );
}

/** Reopens the list to see which options are marked as selected. */
async function chosenInList(menu: Menu, { alwaysOpen }: Dropdown): Promise<Choice[]> {
  const chosen = new Map<string, Choice>();
  await menu.open();
  for await (const choices of menu.views())
    for (const choice of choices) if (choice.selected) chosen.set(choice.label, choice);
  if (!alwaysOpen) await menu.close();
  return [...chosen.values()];
}
