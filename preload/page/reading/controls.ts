import { computeAccessibleName } from 'dom-accessibility-api';
import { listen } from '../dom/channel.ts';
import { drawnParent, selfAndAncestors } from '../dom/elements.ts';
import { isSecret } from '../dom/secrets.ts';
import { oneLine, printable, shorten } from '../dom/words.ts';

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
export const MAX_NAME_CHARS = 120;
const MAX_VALUE_CHARS = 2000;
const MAX_LISTED_OPTIONS = 8;

/** Listeners cannot be seen from a script, so the main process hands in the elements that have one for clicks. */
export const listensForClicks = new WeakSet<Element>();
/** Fields for which the browser has shown its own validation message. */
const refused = new WeakSet<EventTarget>();

export function watchValidation(): void {
  listen('invalid', (event) => event.target && refused.add(event.target));
}

export function roleOf(element: Element): string | undefined {
  const stated = element.getAttribute('role');
  if (element instanceof HTMLInputElement) {
    if (element.type === 'hidden') return undefined;
    return stated && ARIA_CONTROLS.has(stated) ? stated : (INPUT_ROLES[element.type] ?? element.type);
  }
  if (element.localName === 'select') return 'select';
  if (stated && ARIA_CONTROLS.has(stated)) return stated;
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : undefined;
    case 'button':
    case 'summary':
      return 'button';
    case 'textarea':
      return 'textbox';
  }
  return element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable ? 'textbox' : undefined;
}

/** For an element with no role: whether the page has made a control of it anyway. */
export function customRoleOf(element: Element, cursor: string, parentCursor: string): string | undefined {
  if (element.localName === 'label' && (element as HTMLLabelElement).control) return undefined;
  if (element.getAttribute('draggable') === 'true' || (cursor !== parentCursor && /^(grab|move)$/.test(cursor)))
    return 'draggable';
  return (cursor === 'pointer' && parentCursor !== 'pointer') || listensForClicks.has(element)
    ? 'clickable'
    : undefined;
}

/** Whether a click on it does something other than a click on what is around it. */
export function takesOwnClick(element: Element): boolean {
  if (roleOf(element) || (element instanceof HTMLLabelElement && element.control)) return true;
  const parent = drawnParent(element);
  const around = parent ? getComputedStyle(parent).cursor : '';
  return customRoleOf(element, getComputedStyle(element).cursor, around) === 'clickable';
}

/** Whether its content is a value that is typed or chosen, rather than its name. */
export function isField(element: Element): boolean {
  return (
    element.matches('input, select, textarea') ||
    (element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable)
  );
}

export function nameOf(element: Element): string {
  const name =
    accessibleName(element) ||
    (isField(element) &&
      (element.getAttribute('placeholder') || labelBeside(element) || element.getAttribute('name'))) ||
    element.querySelector('[aria-label], [title], [alt]')?.getAttribute('aria-label') ||
    element.getAttribute('data-tooltip-content') ||
    iconName(element) ||
    labelBeside(element) ||
    element.getAttribute('href') ||
    '';
  return shorten(oneLine(name), MAX_NAME_CHARS);
}

function accessibleName(element: Element): string {
  // A name may take in the value of a field inside the label, and that field may be a password.
  const sources = [element, ...((element as HTMLInputElement).labels ?? []), ...(element.ariaLabelledByElements ?? [])];
  const risky = sources.find((source) =>
    [source, ...source.querySelectorAll('input')].some((each) => each !== element && isSecret(each)),
  );
  return risky
    ? risky.textContent
    : computeAccessibleName(element, { computedStyleSupportsPseudoElements: true })
        .replace(/[\ue000-\uf8ff]/g, '')
        .trim();
}

function iconName(element: Element): string | undefined {
  const classes = [element, ...element.querySelectorAll('svg, use, i, span')]
    .map((each) => (each instanceof SVGUseElement ? each.href.baseVal : (each.getAttribute('class') ?? '')))
    .join(' ');
  return /\b(?:octicon|icon|fa|bi|mdi|lucide)-(?!solid|regular|button|btn|only|sm|lg|fw)([a-z][\w-]+)/.exec(
    classes,
  )?.[1];
}

/** The nearest text that reads as this control's label: before it, or for a checkbox after it. */
function labelBeside(control: Element): string | undefined {
  const toggles = control.matches('[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]');
  for (const element of selfAndAncestors(control).take(4)) {
    for (const side of toggles
      ? (['nextSibling', 'previousSibling'] as const)
      : (['previousSibling', 'nextSibling'] as const)) {
      for (let node = element[side]; node; node = node[side]) {
        if (
          node instanceof Element &&
          (node.matches(NATIVE_CONTROLS) || node.querySelector('input, select, textarea, button'))
        )
          break;
        const text = oneLine(
          node instanceof HTMLElement
            ? node.checkVisibility()
              ? node.innerText
              : ''
            : node instanceof Text
              ? node.data
              : '',
        );
        if (text) {
          if (text.length <= 60) return text;
          break;
        }
      }
    }
    if (drawnParent(element)?.matches('form, body, tbody')) break;
  }
  return undefined;
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled=true], button:disabled') !== null;
}

/** Its value and states, as words to follow its name. */
export function statesOf(element: Element): string[] {
  const states = isField(element) ? fieldStates(element) : [];
  const aria = (name: string): string | null => element.getAttribute(`aria-${name}`);
  const checked = aria('checked');
  if (checked && !(element instanceof HTMLInputElement))
    states.push({ true: 'checked', mixed: 'mixed' }[checked] ?? 'unchecked');
  const now = aria('valuetext') ?? aria('valuenow');
  if (now && !isField(element)) states.push(`=${quoted(now)}`);
  const expanded =
    element.localName === 'summary' ? String(element.parentElement?.hasAttribute('open')) : aria('expanded');
  if (expanded) states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (aria('selected') === 'true') states.push('selected');
  if (aria('pressed') === 'true') states.push('pressed');
  if (isDisabled(element)) states.push('disabled');
  return states;
}

function fieldStates(element: Element): string[] {
  const states: string[] = [];
  const field = element as HTMLInputElement;
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].map((option) => oneLine(option.label));
    const more = labels.length > MAX_LISTED_OPTIONS ? `|+${labels.length - MAX_LISTED_OPTIONS} more` : '';
    states.push(`=${quoted([...element.selectedOptions].map((option) => option.label).join(', '))}`);
    states.push(`of ${shorten(labels.slice(0, MAX_LISTED_OPTIONS).join('|'), 240)}${more}`);
  } else if (field.type === 'checkbox' || field.type === 'radio') {
    states.push(field.indeterminate ? 'mixed' : field.checked ? 'checked' : 'unchecked');
  } else if (roleOf(element) !== 'button') {
    const value = valueOf(element);
    if (value) states.push(isSecret(element) ? 'filled' : `=${quoted(value)}`);
  }
  if (field.required) states.push('required');
  if (field.readOnly) states.push('readonly');
  if (refused.has(element) && field.validationMessage)
    states.push(`invalid: ${isSecret(element) && field.type === 'email' ? '' : quoted(field.validationMessage)}`);
  else if (element.getAttribute('aria-invalid') === 'true') states.push('invalid');
  return states;
}

export function valueOf(element: Element): string {
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map((file) => file.name).join(', ');
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
    ? element.value
    : (element as HTMLElement).innerText.trim();
}

function quoted(value: string): string {
  const cut = value.length > MAX_VALUE_CHARS ? ` (cut from ${value.length} characters; read this ref for all)` : '';
  return `"${printable(shorten(value, MAX_VALUE_CHARS)).replaceAll('\n', '\\n')}"${cut}`;
}
