/** Which elements are controls, and of what kind. */
import { flatParent, selfAndAncestors } from '../dom/elements.ts';

const ARIA_CONTROLS = new Set(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox textbox searchbox slider spinbutton treeitem'.split(
    ' ',
  ),
);
const INPUT_ROLES: Record<string, string> = {
  text: 'textbox',
  email: 'textbox',
  tel: 'textbox',
  url: 'textbox',
  search: 'searchbox',
  submit: 'button',
  reset: 'button',
  image: 'button',
  range: 'slider',
};
export const NATIVE_CONTROLS = 'a[href], button, input:not([type=hidden]), select, textarea, summary';
export const CELL = 'td, th, [role=cell], [role=gridcell]';
/** Roles whose content is their value, not their name. */
export const VALUE_ROLES = new Set('combobox textbox searchbox slider spinbutton meter progressbar group'.split(' '));
/** A focusable child of one of these containers is an item, even without a role of its own. */
const ITEM_ROLES = new Map(
  Object.entries({ menu: 'menuitem', menubar: 'menuitem', listbox: 'option', tablist: 'tab' }),
);
const MIN_ITEMS = 3;
const MAX_LIST_WRAPPERS = 3;

/** Elements with a click listener. Scripts cannot see listeners, so the main process finds them with the debugger. */
export const listensForClicks = new WeakSet<Element>();

/** The first token of the `role` attribute. */
export function explicitRole(element: Element): string | undefined {
  return element.getAttribute('role')?.trim().toLowerCase().split(' ', 1)[0];
}

export function roleOf(element: Element, stated = explicitRole(element), tag = element.localName): string | undefined {
  if (tag === 'input') {
    const { type } = element as HTMLInputElement;
    if (type === 'hidden') return undefined;
    return stated && ARIA_CONTROLS.has(stated) ? stated : (INPUT_ROLES[type] ?? type);
  }
  if (tag === 'select') return 'select';
  if (stated && ARIA_CONTROLS.has(stated)) return stated;
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : undefined;
    case 'button':
    case 'summary':
      return 'button';
    case 'textarea':
      return 'textbox';
  }
  // A date or time that is typed in segments.
  if (stated === 'group' && element.querySelector(':scope > * > * > [role=spinbutton], :scope > [role=spinbutton]'))
    return 'group';
  if (isEditingHost(element)) return 'textbox';
  const list = !stated && element.hasAttribute('tabindex') ? element.parentElement : null;
  const item = list ? ITEM_ROLES.get(explicitRole(list) ?? '') : undefined;
  return item && !element.querySelector(`[role], ${NATIVE_CONTROLS}`) ? item : undefined;
}

/** Detects an element with no role that the page has made clickable or draggable. */
export function customRoleOf(
  element: Element,
  cursor: string,
  parent: Element | null | undefined,
  parentCursor: string,
): string | undefined {
  const isOwn = cursor !== parentCursor;
  if (element.getAttribute('draggable') === 'true' || (isOwn && (cursor === 'grab' || cursor === 'move')))
    return 'draggable';
  const clickable =
    (isOwn && cursor === 'pointer') ||
    listensForClicks.has(element) ||
    (!!parent && listensForClicks.has(parent) && isItemOfList(element, parent)) ||
    isDelegatedItem(element) ||
    isIconInTab(element);
  return clickable && !isLabel(element) && !/^(html|body|canvas)$/.test(element.localName) ? 'clickable' : undefined;
}

/** Whether the result of `customRoleOf` may depend on the element's siblings. */
export function dependsOnSiblings(element: Element, parent: Element): boolean {
  return listensForClicks.has(parent) || mayBeLabel(element);
}

function mayBeLabel(element: Element): boolean {
  return element.id !== '' && /label/i.test(`${element.localName} ${element.id} ${element.getAttribute('class')}`);
}

/** Whether the element looks like one of several similar items whose clicks the list's listener handles. */
function isItemOfList(element: Element, list: Element): boolean {
  const isMarked = element.localName === 'li' || element.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  return (
    isMarked &&
    sibling?.localName === element.localName &&
    sibling.classList[0] === element.classList[0] &&
    list.children[MIN_ITEMS - 1] !== undefined &&
    !element.querySelector(NATIVE_CONTROLS)
  );
}

/** Handles a listener a few levels above the list. Requiring an attribute on the item excludes lists in prose. */
function isDelegatedItem(element: Element): boolean {
  if (element.localName !== 'li') return false;
  const isMarked = element.getAttributeNames().some((name) => /^(data-(?!v-)|title$|tabindex$)/.test(name));
  const listens = (each: Element): boolean => listensForClicks.has(each) && each !== document.body;
  return (
    isMarked &&
    selfAndAncestors(element.parentElement).take(MAX_LIST_WRAPPERS).some(listens) &&
    !element.querySelector(NATIVE_CONTROLS)
  );
}

/** Detects a tab's close icon, whose clicks a listener on the whole tab strip handles. */
export function isIconInTab(element: Element): boolean {
  return element.hasAttribute('title') && element.parentElement?.role === 'tab' && !/\S/.test(element.textContent);
}

/** A label is not a separate control, since clicking it clicks its control. */
function isLabel(element: Element): boolean {
  if (element instanceof HTMLLabelElement && (element.control ?? document.getElementById(element.htmlFor))) return true;
  if (!mayBeLabel(element)) return false;
  const named = element.parentElement?.querySelector(`[aria-labelledby~="${CSS.escape(element.id)}"]`);
  return !!named && roleOf(named) !== undefined;
}

/** Whether clicking the element does something different from clicking its parent. */
export function takesOwnClick(element: Element): boolean {
  if (roleOf(element) || (element instanceof HTMLLabelElement && element.control)) return true;
  const parent = flatParent(element);
  const around = parent ? getComputedStyle(parent).cursor : '';
  return customRoleOf(element, getComputedStyle(element).cursor, parent, around) === 'clickable';
}

export function isEditingHost(element: Element): boolean {
  return element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable;
}

export function isNativeField(element: Element): element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement {
  const tag = element.localName;
  return (tag === 'input' || tag === 'select' || tag === 'textarea') && element instanceof HTMLElement;
}

/** Whether its content is a typed or chosen value, rather than its name. */
export function isField(element: Element): boolean {
  return isNativeField(element) || isEditingHost(element);
}
