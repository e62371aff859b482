/** Reads the state of the dropdown being operated: its options and what it shows as chosen. */
import type { Chip, Dropdown } from '#app/contract/page-acting.ts';
import type { Refusal } from '#app/contract/page.ts';
import {
  flatChildren,
  elementAt,
  encloses,
  focusedElement,
  idOf,
  queryDeep,
  selfAndAncestors,
} from '../dom/elements.ts';
import { listen } from '../dom/channel.ts';
import { DIALOG } from '../tree/dialogs.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen, fieldBoxOf } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { isDisabled } from '../tree/states.ts';
import { DISABLED } from './aim.ts';
import { beforeOpening, choicesOf, confirmButton, optionsOf, scrollList, type Opening } from './options.ts';
import { mayBeRerender } from './hit-target.ts';

const MAX_PIECES = 200;
const REMOVER =
  '[aria-label*=remove i], [title*=remove i], [class*=remove i], [class*=delete i], [class*=close i], button, svg';
const MULTI_SELECT =
  '[aria-multiselectable=true], [role=checkbox], [role=menuitemcheckbox], [multiple], [class*=multiple i]';

interface DropdownState {
  element: HTMLElement;
  /** Where to search for it if the page re-renders it. */
  ancestors: Element[];
  preexisting: WeakSet<Element>;
  opening: Opening;
  options: HTMLElement[];
  /** Some pages never update `aria-expanded`, so it is trusted only once it has been true. */
  trustsExpanded: boolean;
}

let current: DropdownState | undefined;
/** Whether an `input` event has come since `presetOption`. */
let hasHeardInput = false;

export function forgetDropdown(): void {
  current = undefined;
}

/** Makes this the current dropdown, which the other functions operate on. */
export function takeDropdown(target: HTMLElement): Dropdown | Refusal {
  const wrapped = target.role ? [] : queryDeep('select, [role=combobox]', target).filter(isSeen);
  const sole = wrapped.length === 1 && wrapped[0] instanceof HTMLSelectElement ? wrapped[0] : target;
  const element = (target instanceof HTMLLabelElement ? target.control : null) ?? sole;
  if (isDisabled(element)) return DISABLED;
  current = {
    element,
    ancestors: [...selfAndAncestors(element)],
    preexisting: new WeakSet(queryDeep(element.localName)),
    opening: element instanceof HTMLSelectElement ? { seenBefore: new WeakSet() } : beforeOpening(),
    options: [],
    trustsExpanded: false,
  };
  return dropdownOf(current);
}

export function readDropdown(closed: boolean): Dropdown | null {
  if (current && closed) current.opening = beforeOpening();
  return current ? dropdownOf(current) : null;
}

export function scrollOptions(to: 'top' | 'down'): boolean {
  return scrollList(current?.options[0], to);
}

function dropdownOf(state: DropdownState): Dropdown {
  const around = state.ancestors.find((each) => each.isConnected) ?? document.body;
  if (!state.element.isConnected) {
    const twins = queryDeep(state.element.localName, around).filter(
      (each) =>
        !state.preexisting.has(each) &&
        mayBeRerender(each, state.element) &&
        each.classList[0] === state.element.classList[0],
    );
    if (twins.length === 1 && twins[0]) state.element = twins[0];
  }
  const { element } = state;
  const plain = { id: idOf(element), multiple: false, choices: [], shows: [], typed: '' };
  if (!element.isConnected) return { ...plain, kind: 'gone', shows: piecesIn(around, []).map(wordsOf) };
  if (element instanceof HTMLSelectElement) {
    const choices = [...element.options].map((option) => ({
      id: idOf(option),
      label: oneLine(option.label),
      value: option.value,
      selected: option.selected,
      disabled: option.matches(':disabled') || option.hidden === true,
    }));
    const { multiple, size } = element;
    return { ...plain, kind: multiple || size > 1 ? 'list' : 'menu', multiple, choices };
  }
  if (element instanceof HTMLInputElement && element.list) {
    const choices = [...element.list.options].map((option) => ({
      id: idOf(option),
      label: option.label || option.value,
      value: option.value,
      selected: false,
      disabled: option.disabled,
    }));
    return { ...plain, kind: 'suggestions', choices };
  }
  return customDropdown(state);
}

function boxOfDropdown(element: HTMLElement): Element {
  return element instanceof HTMLInputElement ? fieldBoxOf(element) : element;
}

function customDropdown(state: DropdownState): Dropdown {
  const { element, opening } = state;
  const fieldBox = boxOfDropdown(element);
  const withExpanded = [element, ...queryDeep('[aria-expanded][aria-haspopup], [role=combobox]', element)].find(
    (each) => each.ariaExpanded,
  );
  const alwaysOpen = element.matches('[role=listbox]:not([aria-expanded]), [role=tree]');
  const expanded = !alwaysOpen && withExpanded?.ariaExpanded === 'true';
  state.trustsExpanded ||= expanded;
  const all = optionsOf(element, fieldBox, opening);
  const options = (state.options = state.trustsExpanded && !expanded ? [] : all);
  const choices = choicesOf(options);
  const focused = focusedElement();
  // The focus may still be in an unrelated field.
  const searches =
    focused instanceof HTMLInputElement &&
    /^(text|search)$/.test(focused.type) &&
    !focused.readOnly &&
    (encloses(fieldBox, focused) || !opening.seenBefore.has(focused));
  const confirm = alwaysOpen ? undefined : confirmButton(options, opening);
  const field = [element, ...queryDeep('input', fieldBox)].find(
    (each) => each instanceof HTMLInputElement && isSeen(each),
  );
  return {
    id: idOf(element),
    kind: 'custom',
    openerId: idOf(isSeen(element) ? element : fieldBox),
    multiple:
      [element, fieldBox].some((each) => each.matches(MULTI_SELECT)) ||
      options.some((option) => option.closest(MULTI_SELECT) ?? option.querySelector('[type=checkbox]')) ||
      choices.filter(({ selected }) => selected).length > 1,
    alwaysOpen,
    sharesEscape: isInDialog(element) && isUncovered(fieldBox),
    expanded,
    choices,
    ...(searches && { searchId: idOf(focused) }),
    ...(confirm && { confirmId: idOf(confirm) }),
    shows: alwaysOpen ? [] : shownIn(fieldBox, all),
    typed: field && !isSecret(field) ? (field as HTMLInputElement).value : '',
  };
}

function isInDialog(element: Element): boolean {
  return selfAndAncestors(element).some((each) => each.matches(DIALOG) || getComputedStyle(each).position === 'fixed');
}

function isUncovered(fieldBox: Element): boolean {
  const { x, y, width, height } = fieldBox.getBoundingClientRect();
  return encloses(fieldBox, elementAt(x + width / 2, y + height / 2));
}

function wordsOf(element: Element): string {
  return oneLine(element instanceof HTMLElement ? element.innerText || element.textContent : element.textContent);
}

/** The dropdown's displayed text or, for an icon-only choice, the icon's name. */
function shownIn(fieldBox: Element, options: Element[]): string[] {
  const words = piecesIn(fieldBox, options).map(wordsOf);
  if (words.length > 0) return words;
  return [fieldBox, ...queryDeep('[title], [alt]', fieldBox)]
    .filter((each) => isSeen(each) && !options.some((option) => option.contains(each)))
    .flatMap((each) => each.getAttribute('title') ?? each.getAttribute('alt') ?? []);
}

/** The elements that directly contain visible text, excluding the options. */
function piecesIn(holder: Element, options: Element[]): Element[] {
  const skipped = new Set(options);
  const pieces: Element[] = [];
  const visit = (element: Element): void => {
    if (skipped.has(element) || element.matches('[aria-live], style') || pieces.length >= MAX_PIECES) return;
    const children = flatChildren(element);
    if (children.some((node) => node instanceof Text && node.data.trim() !== '') && isSeen(element))
      pieces.push(element);
    for (const child of children) if (child instanceof Element) visit(child);
  };
  visit(holder);
  return pieces;
}

/** The chips of a multi-select: all elements with the same tag and class as the one showing `label`. */
export function chipsLike(label: string): Chip[] {
  if (!current?.element.isConnected) return [];
  const fieldBox = boxOfDropdown(current.element);
  const pieces = piecesIn(fieldBox, current.options);
  const model = pieces.find((each) => chipLabelOf(each) === label);
  if (!model) return [];
  const alike = pieces.filter((each) => each.localName === model.localName && each.classList[0] === model.classList[0]);
  return alike.map((piece) => {
    const chip = selfAndAncestors(piece)
      .take(3)
      .filter((each) => each !== fieldBox && encloses(fieldBox, each) && !each.querySelector('input'))
      .filter((each) => !alike.some((other) => other !== piece && each.contains(other)))
      .toArray()
      .at(-1);
    const remover = chip && queryDeep(REMOVER, chip).find((each) => isSeen(each) && !each.contains(piece));
    return { label: chipLabelOf(piece), ...(remover && { removerId: idOf(remover) }) };
  });
}

function chipLabelOf(piece: Element): string {
  return wordsOf(piece)
    .replace(/^[×✕]|[×✕]$/g, '')
    .trim();
}

/** With `oneBefore`, selects the option before it, so that typing the option's first letter then reaches it. */
export function presetOption(option: HTMLOptionElement, oneBefore: boolean): void {
  const select = option.closest('select');
  if (!select) return;
  // Blurring resets the menu's type-ahead, which would otherwise append the next key to the last.
  select.blur();
  select.focus();
  select.selectedIndex = oneBefore ? (option.index || select.length) - 1 : option.index;
  hasHeardInput = false;
}

export function watchMenus(): void {
  listen('input', () => (hasHeardInput = true));
}

/**
 * Pages that draw their own list over a native menu swallow its keys, which would leave the wrong option selected.
 * Returns true if it selected the option itself, so that the page has yet to get its `input` and `change`.
 */
export function finishChoice(option: HTMLOptionElement): boolean {
  // If it is selected already, the page has handled the key itself.
  if (hasHeardInput || option.selected) return false;
  option.selected = true;
  return true;
}
