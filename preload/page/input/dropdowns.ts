/** How a dropdown stands: what it offers, and what it shows as chosen. */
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
import { DIALOG } from '../tree/dialogs.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen, fieldBoxOf } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { isDisabled } from '../tree/states.ts';
import { DISABLED } from './aim.ts';
import { beforeOpening, choicesOf, confirmButton, optionsOf, scrollList, type Opening } from './options.ts';
import { isTwin } from './ownership.ts';

const MAX_PIECES = 200;
const REMOVER =
  '[aria-label*=remove i], [title*=remove i], [class*=remove i], [class*=delete i], [class*=close i], button, svg';
const MANY = '[aria-multiselectable=true], [role=checkbox], [role=menuitemcheckbox], [multiple], [class*=multiple i]';

interface Known {
  element: HTMLElement;
  /** Where to look for it, should the page draw it anew. */
  ancestors: Element[];
  older: WeakSet<Element>;
  opening: Opening;
  options: HTMLElement[];
  /** Some pages never update `aria-expanded`, so it counts only once it has been true. */
  tellsExpanded: boolean;
}

let known: Known | undefined;

export function forgetDropdown(): void {
  known = undefined;
}

/** Makes it the dropdown that the other functions are about. */
export function takeDropdown(target: HTMLElement): Dropdown | Refusal {
  const wrapped = target.role ? [] : queryDeep('select, [role=combobox]', target).filter(isSeen);
  const sole = wrapped.length === 1 && wrapped[0] instanceof HTMLSelectElement ? wrapped[0] : target;
  const element = (target instanceof HTMLLabelElement ? target.control : null) ?? sole;
  if (isDisabled(element)) return DISABLED;
  known = {
    element,
    ancestors: [...selfAndAncestors(element)],
    older: new WeakSet(queryDeep(element.localName)),
    opening: element instanceof HTMLSelectElement ? { seenBefore: new WeakSet() } : beforeOpening(),
    options: [],
    tellsExpanded: false,
  };
  return dropdownOf(known);
}

export function lookAtDropdown(closed: boolean): Dropdown | null {
  if (known && closed) known.opening = beforeOpening();
  return known ? dropdownOf(known) : null;
}

export function scrollOptions(to: 'top' | 'down'): boolean {
  return scrollList(known?.options[0], to);
}

function dropdownOf(state: Known): Dropdown {
  const around = state.ancestors.find((each) => each.isConnected) ?? document.body;
  if (!state.element.isConnected) {
    const twins = queryDeep(state.element.localName, around).filter(
      (each) =>
        !state.older.has(each) && isTwin(each, state.element) && each.classList[0] === state.element.classList[0],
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

function faceOf(element: HTMLElement): Element {
  return element instanceof HTMLInputElement ? fieldBoxOf(element) : element;
}

function customDropdown(state: Known): Dropdown {
  const { element, opening } = state;
  const shell = faceOf(element);
  const said = [element, ...queryDeep('[aria-expanded][aria-haspopup], [role=combobox]', element)].find(
    (each) => each.ariaExpanded,
  );
  const alwaysOpen = element.matches('[role=listbox]:not([aria-expanded]), [role=tree]');
  const expanded = !alwaysOpen && said?.ariaExpanded === 'true';
  state.tellsExpanded ||= expanded;
  const all = optionsOf(element, shell, opening);
  const options = (state.options = state.tellsExpanded && !expanded ? [] : all);
  const choices = choicesOf(options);
  const focused = focusedElement();
  // The focus may still be in a field that has nothing to do with the dropdown.
  const searches =
    focused instanceof HTMLInputElement &&
    /^(text|search)$/.test(focused.type) &&
    !focused.readOnly &&
    (encloses(shell, focused) || !opening.seenBefore.has(focused));
  const confirm = alwaysOpen ? undefined : confirmButton(options, opening);
  const field = [element, ...queryDeep('input', shell)].find(
    (each) => each instanceof HTMLInputElement && isSeen(each),
  );
  return {
    id: idOf(element),
    kind: 'custom',
    openerId: idOf(isSeen(element) ? element : shell),
    multiple:
      [element, shell].some((each) => each.matches(MANY)) ||
      options.some((option) => option.closest(MANY) ?? option.querySelector('[type=checkbox]')) ||
      choices.filter(({ selected }) => selected).length > 1,
    alwaysOpen,
    sharesEscape: isInDialog(element) && isUncovered(shell),
    expanded,
    choices,
    ...(searches && { searchId: idOf(focused) }),
    ...(confirm && { confirmId: idOf(confirm) }),
    shows: alwaysOpen ? [] : shownIn(shell, all),
    typed: field && !isSecret(field) ? (field as HTMLInputElement).value : '',
  };
}

function isInDialog(element: Element): boolean {
  return selfAndAncestors(element).some((each) => each.matches(DIALOG) || getComputedStyle(each).position === 'fixed');
}

function isUncovered(shell: Element): boolean {
  const { x, y, width, height } = shell.getBoundingClientRect();
  return encloses(shell, elementAt(x + width / 2, y + height / 2));
}

function wordsOf(element: Element): string {
  return oneLine(element instanceof HTMLElement ? element.innerText || element.textContent : element.textContent);
}

/** A choice that is drawn as an icon alone is known by the icon's name. */
function shownIn(shell: Element, options: Element[]): string[] {
  const words = piecesIn(shell, options).map(wordsOf);
  if (words.length > 0) return words;
  return [shell, ...queryDeep('[title], [alt]', shell)]
    .filter((each) => isSeen(each) && !options.some((option) => option.contains(each)))
    .flatMap((each) => each.getAttribute('title') ?? each.getAttribute('alt') ?? []);
}

/** The elements that show text, but for the options. */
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

/** The values of a multiple choice, as its field shows them: whatever is drawn like the one with this label. */
export function chipsLike(label: string): Chip[] {
  if (!known?.element.isConnected) return [];
  const shell = faceOf(known.element);
  const pieces = piecesIn(shell, known.options);
  const model = pieces.find(
    (each) =>
      wordsOf(each)
        .replace(/^[×✕]|[×✕]$/g, '')
        .trim() === label,
  );
  if (!model) return [];
  const alike = pieces.filter((each) => each.localName === model.localName && each.classList[0] === model.classList[0]);
  return alike.map((piece) => {
    const chip = selfAndAncestors(piece)
      .take(3)
      .filter((each) => each !== shell && encloses(shell, each) && !each.querySelector('input'))
      .filter((each) => !alike.some((other) => other !== piece && each.contains(other)))
      .toArray()
      .at(-1);
    const remover = chip && queryDeep(REMOVER, chip).find((each) => isSeen(each) && !each.contains(piece));
    return {
      label: wordsOf(piece)
        .replace(/^[×✕]|[×✕]$/g, '')
        .trim(),
      ...(remover && { removerId: idOf(remover) }),
    };
  });
}

export function presetOption(option: HTMLOptionElement, oneBefore: boolean): void {
  const select = option.closest('select');
  if (!select) return;
  // Leaving the menu ends its type-ahead, which would otherwise join this key to the last.
  select.blur();
  select.focus();
  select.selectedIndex = oneBefore ? (option.index || select.length) - 1 : option.index;
}
