/** Brings a dropdown that the page draws itself to exactly the values wanted, and confirms that once it has closed. */
import type { Chip, Choice, Dropdown } from '#app/contract/page-acting.ts';
import { choicesNamed, pick, showsLabel } from '#app/input/choices.ts';
import { Failure } from '#app/base/failure.ts';
import { parseModifier } from '#app/input/keys.ts';
import { quote } from '#app/base/text.ts';
import { fold } from '#app/input/typed-value.ts';
import { label } from '../reading/targets.ts';
import { PLAIN, type Press } from './input.ts';
import type { Menu } from './menu.ts';

const MAX_REMOVALS = 100;

interface Picked {
  label: string;
  value: string;
}

interface Progress {
  wanted: Picked[];
  /** Every label that the list has offered. */
  offered: Set<string>;
  multiple: boolean;
  /** Whether text in its field can be a choice, and not only what was typed to search. */
  fieldCounts: boolean;
}

export async function selectCustom(menu: Menu, values: string[]): Promise<void> {
  const progress: Progress = { wanted: [], offered: new Set(), multiple: values.length > 1, fieldCounts: true };
  const { choices, shows, typed, multiple, confirmId: asksFirst } = await menu.open();
  const showsChoice = choices.some(({ label, selected }) => selected || showsLabel([...shows, typed], label, []));
  const isCommands =
    choices.length > 0 && choices.every(({ isCommand }) => isCommand) && !showsChoice && !multiple && !asksFirst;
  if (isCommands && values.length > 1)
    throw new Failure('invalid_arguments', `${label(menu.selector)} is a menu of commands. Give one value.`);
  for (const value of values) await choose(menu, value, progress);
  if (isCommands) {
    // A command may have opened something, which closing the menu could close instead.
    await menu.closesByItself();
    if (!showsLabel((await menu.look())?.shows ?? [], progress.wanted[0]?.label ?? '', progress.offered))
      menu.action.note('That is a menu of commands: the item was clicked, and shows as no choice.');
    return;
  }
  if (progress.multiple) await dropOthers(menu, progress);
  const { confirmId } = (await menu.look()) ?? {};
  if (confirmId !== undefined) await menu.click(confirmId, 'its OK button');
  await menu.close();
  await confirm(menu, progress);
}

async function choose(menu: Menu, value: string, progress: Progress): Promise<void> {
  const { wanted } = progress;
  const opened = await menu.open();
  progress.multiple ||= opened.multiple;
  // Some lists leave out what is chosen already.
  const held = opened.shows.find((piece) => fold(piece) === fold(value));
  if (
    held &&
    choicesNamed(value, opened.choices, true).length === 0 &&
    (await chipsOf(menu, held)).some((chip) => chip.label === held && chip.removerId !== undefined)
  ) {
    progress.multiple = true;
    return void wanted.push({ label: held, value: '' });
  }
  const choice = await find(menu, value, progress);
  const before = await menu.look();
  // Clicking a chosen option may take it out again.
  const isChosen =
    choice.selected &&
    (progress.multiple || before?.alwaysOpen || showsLabel(before?.shows ?? [], choice.label, progress.offered));
  const earlier = before?.choices.filter((each) => each.selected && isAmong(each, wanted)) ?? [];
  wanted.push(choice);
  if (isChosen) return;
  await clickChoice(menu, choice);
  let after = await menu.look();
  if (after?.multiple) {
    // In a list like a file manager's, a plain click takes the place of what was chosen.
    for (const lost of after.choices.filter((each) => !each.selected && isAmong(each, earlier)))
      await clickChoice(menu, lost, { ...PLAIN, modifiers: [parseModifier('Mod')] });
    after = await menu.look();
  }
  progress.multiple ||= after?.multiple ?? false;
  if (after?.typed && after.typed === before?.typed)
    progress.fieldCounts = fold(after.typed) !== fold(menu.query) && (await menu.closesByItself());
}

function isAmong({ label }: Picked, some: Picked[]): boolean {
  return some.some((each) => each.label === label);
}

function clickChoice(menu: Menu, { id, label }: Choice, press: Press = PLAIN): Promise<void> {
  return menu.click(id, `text=${label}`, press);
}

/** The option, drawn and ready to be clicked. */
async function find(menu: Menu, value: string, { offered }: Progress): Promise<Choice> {
  const name = label(menu.selector);
  const seen = new Map<string, Choice>();
  const has = (choices: Choice[], loosely: boolean): boolean => {
    for (const choice of choices) offered.add(choice.label);
    return choicesNamed(value, choices, loosely).length > 0;
  };
  const { choices: first, searchId } = await menu.open();
  if (has(first, false)) return pick(name, value, first, false);
  if (searchId !== undefined) {
    // Short of the whole label, so that the field shows by changing that the choice was taken.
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

function chipsOf(menu: Menu, like: string): Promise<Chip[]> {
  return menu.action.input.call.ask(menu.frame, 'chipsLike', like);
}

async function dropOthers(menu: Menu, { wanted }: Progress): Promise<void> {
  if ((await menu.look())?.kind !== 'custom') return;
  const tried = new Set<string>();
  const isOther = (each: { label: string }): boolean =>
    !wanted.some(({ label }) => label === each.label) && !tried.has(each.label);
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
      await clickChoice(menu, other, { ...PLAIN, modifiers: [parseModifier('Mod')] });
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
    chips.every((chip) => chip.removerId !== undefined && wanted.some(({ label }) => label === chip.label))
  );
}

async function confirm(menu: Menu, progress: Progress): Promise<void> {
  const { wanted, offered, multiple, fieldCounts } = progress;
  const closed = await menu.look();
  if (!closed || (closed.kind === 'gone' && menu.hasMovedOn)) return;
  const pieces = [...closed.shows, ...(fieldCounts ? [closed.typed] : [])];
  const isShown = ({ label, value }: Picked): boolean =>
    showsLabel(pieces, label, offered) || (value !== '' && pieces.includes(value));
  const chips = closed.kind === 'gone' ? [] : await chipsOf(menu, wanted[0]?.label ?? '');
  const hasChips = chips.some((chip) => chip.removerId !== undefined);
  const isExact =
    hasChips && (multiple || chips.length > 1) ? showsExactly(chips, wanted) : !multiple || closed.kind === 'gone';
  if (wanted.every(isShown) && isExact) return;
  // A list that tells of no other choice but shows several has turned out to take several.
  if (!multiple && hasChips && chips.length > 1) {
    progress.multiple = true;
    await dropOthers(menu, progress);
    await menu.close();
    return confirm(menu, progress);
  }
  const chosen = closed.kind === 'custom' ? await chosenInList(menu, closed) : [];
  const strays = chips.filter(
    (chip) => chip.removerId !== undefined && !wanted.some(({ label }) => label === chip.label),
  );
  if (
    strays.length === 0 &&
    chosen.length > 0 &&
    chosen.every((each) => isAmong(each, wanted)) &&
    wanted.every((each) => isAmong(each, chosen))
  )
    return;
  const shows = (chosen.length > 0 ? chosen.map((each) => each.label) : pieces).filter(Boolean).join(', ');
  throw new Failure(
    'value_mismatch',
    `${label(menu.selector)} does not show exactly that as chosen${shows ? `, but ${quote(shows, 200)}` : ''}. See the changes before you try again.`,
  );
}

/** Opens it once more, for the marks on its options. */
async function chosenInList(menu: Menu, { alwaysOpen }: Dropdown): Promise<Choice[]> {
  const chosen = new Map<string, Choice>();
  await menu.open();
  for await (const choices of menu.views())
    for (const choice of choices) if (choice.selected) chosen.set(choice.label, choice);
  if (!alwaysOpen) await menu.close();
  return [...chosen.values()];
}
