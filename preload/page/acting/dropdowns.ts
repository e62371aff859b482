import type { Choice, Dropdown } from '../../../app/contract/page-acting.ts';
import type { Refusal } from '../../../app/contract/page.ts';
import { isDisabled } from '../reading/controls.ts';
import { encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { DISABLED } from './pointer.ts';
import { isSecret } from '../dom/secrets.ts';
import { isSeen } from '../dom/visibility.ts';
import { oneLine } from '../dom/words.ts';

const OPTION = '[role=option], [role^=menuitem], [role=treeitem]';
/** From the surest sign of an option to the weakest. */
const OPTION_SIGNS = [
  OPTION,
  'li, a, button, label, [data-value], .item, .option',
  '[class*=option i], [class*=item i]',
  '*',
];

interface Known {
  dropdown: Element;
  /** What could already be seen when the action began; options are what has appeared since. */
  seenBefore: WeakSet<Element>;
  /** What held its options when they first showed. */
  list?: Element;
}

let known: Known | undefined;

export function forgetDropdown(): void {
  known = undefined;
}

export function dropdownOf(target: HTMLElement): Dropdown | Refusal {
  const element = (target instanceof HTMLLabelElement ? target.control : null) ?? target;
  if (isDisabled(element)) return DISABLED;
  if (element instanceof HTMLSelectElement) {
    const choices = [...element.options].map((option) => ({
      id: idOf(option),
      label: oneLine(option.label),
      value: option.value,
      selected: option.selected,
      disabled: option.matches(':disabled') || option.hidden === true,
    }));
    return {
      id: idOf(element),
      kind: element.multiple || element.size > 1 ? 'list' : 'menu',
      multiple: element.multiple,
      choices,
      shows: '',
    };
  }
  if (element instanceof HTMLInputElement && element.list) {
    const choices = [...element.list.options].map((option) => ({
      ...choiceOf(option),
      label: option.label || option.value,
      value: option.value,
    }));
    return { id: idOf(element), kind: 'suggestions', multiple: false, choices, shows: element.value };
  }
  const options = optionsOf(element);
  const focused = focusedElement();
  const search = [element, ...element.querySelectorAll('input'), focused].find(
    (each) =>
      each instanceof HTMLInputElement && /^(text|search)$/.test(each.type) && !each.readOnly && each === focused,
  );
  return {
    id: idOf(element),
    kind: 'custom',
    multiple:
      element.matches('.multiple, [aria-multiselectable=true]') ||
      options.some((option) => option.closest('[aria-multiselectable=true]')),
    alwaysOpen: element.matches('[role=listbox]:not([aria-expanded]), [role=tree]'),
    choices: options.map(choiceOf),
    ...(search && { searchId: idOf(search) }),
    shows: shownBy(element, options),
  };
}

function optionsOf(dropdown: HTMLElement): HTMLElement[] {
  const owners = [dropdown, ...dropdown.querySelectorAll('[aria-controls], [aria-owns]')];
  const listIds = owners.flatMap((owner) =>
    `${owner.getAttribute('aria-controls') ?? ''} ${owner.getAttribute('aria-owns') ?? ''}`.split(' '),
  );
  const root = dropdown.getRootNode() as Document | ShadowRoot;
  const lists = [dropdown, ...listIds.flatMap((id) => (id && root.getElementById(id)) || [])];
  const stated = lists.flatMap((list) => queryDeep(OPTION, list)).filter(isSeen);

  const candidates = queryDeep('body *, :host *').filter((each) =>
    each.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  if (known?.dropdown !== dropdown) known = { dropdown, seenBefore: new WeakSet(candidates) };
  const options = stated.length > 0 ? [...new Set(stated)] : appeared(candidates, known);
  known.list ??=
    options[0] &&
    selfAndAncestors(options[0])
      .drop(1)
      .find((each) => options.every((option) => encloses(each, option)));
  return options;
}

function appeared(candidates: HTMLElement[], { dropdown, seenBefore, list }: Known): HTMLElement[] {
  // Once the list is known, what appears outside it is the choice being shown, not another option.
  const mayBeOption = (element: Element): boolean =>
    !list || (list.isConnected ? element !== list && encloses(list, element) : !encloses(dropdown, element));
  const fresh = candidates.filter(
    (each) => !seenBefore.has(each) && each.textContent.trim() !== '' && mayBeOption(each) && isSeen(each),
  );
  for (const css of list?.isConnected === false ? OPTION_SIGNS.slice(0, 2) : OPTION_SIGNS) {
    const matching = fresh.filter((each) => each.matches(css));
    const innermost = matching.filter((each) => !matching.some((other) => other !== each && each.contains(other)));
    if (innermost.length > 0) return innermost;
  }
  return [];
}

function choiceOf(option: HTMLElement): Choice {
  return {
    id: idOf(option),
    label: oneLine(option.innerText || option.textContent || option.ariaLabel || ''),
    value: option.dataset.value ?? option.getAttribute('value') ?? '',
    selected:
      option.ariaSelected === 'true' || option.ariaChecked === 'true' || option.matches('.checked, :has(:checked)'),
    disabled: isDisabled(option) || option.classList.contains('disabled'),
  };
}

/** The dropdown's own text and values, without its open list. A bare input shows its choice in what wraps it. */
function shownBy(dropdown: HTMLElement, options: HTMLElement[]): string {
  const wrapper = dropdown instanceof HTMLInputElement ? (dropdown.parentElement?.parentElement ?? dropdown) : dropdown;
  const holder = wrapper.textContent.length < 2000 || wrapper === dropdown ? wrapper : dropdown;
  let text = oneLine(holder.innerText);
  for (const option of options) if (holder.contains(option)) text = text.replace(oneLine(option.innerText), '');
  const inputs = [holder, ...holder.querySelectorAll('input')].filter((each) => each instanceof HTMLInputElement);
  return [text, ...inputs.map((input) => (isSecret(input) ? '' : input.value))].join(' ').trim();
}

export function presetOption(option: HTMLOptionElement, oneBefore: boolean): void {
  const select = option.closest('select');
  if (!select) return;
  // Leaving the menu ends its type-ahead, which would otherwise join this key to the last.
  select.blur();
  select.focus();
  select.selectedIndex = oneBefore ? (option.index || select.length) - 1 : option.index;
}
