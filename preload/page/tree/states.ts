/** A control's value, range and states, as the words that follow its name. */
import { listen } from '../dom/channel.ts';
import { selfAndAncestors } from '../dom/elements.ts';
import { onMutations } from '../dom/mutations.ts';
import { isSecret, secretsVersion } from './secrets.ts';
import { oneLine, printable, shorten } from '../dom/words.ts';
import { isNativeField } from './roles.ts';

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export const MAX_VALUE_CHARS = 2000;
export const TOGGLE =
  'input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch], [aria-checked]';
const MAX_LISTED_OPTIONS = 8;
const CHOICE = /^(selected|current|(un)?checked|mixed|pressed|expanded|collapsed)$/;
/** In order of reliability: in a list, "active" often just means hovered. */
const CHOSEN_CLASSES = ['selected|checked', 'active|current'].map(classEndingIn);
const SWITCH_CLASS = /(?:^| )(?:is-|[\w-]*--|[\w-]*(?:switch|toggle)[-_])?(on|off)(?= |$)/;
const DISABLED_CLASS = classEndingIn('disabled');

/**
 * Matches a class that ends in one of the words, except negations and utilities like `text-current` or `hover:active`.
 */
function classEndingIn(words: string): RegExp {
  const other = 'not?|non|un|in|text|bg|fill|stroke|border';
  return new RegExp(`(?:^| )(?:[\\w-]*[-_])?(?<!\\b(?:${other})-)(${words})(?= |$)`, 'i');
}

/** Fields for which the browser has shown its own validation message. */
const failedValidation = new WeakSet<EventTarget>();

/** For a native checkbox that also has `aria-checked`: which of the two the page has been seen to update. */
const checkedSource = new WeakMap<EventTarget, 'attribute' | 'property'>();

function isChecked(box: HTMLInputElement): boolean {
  const [source, stated] = [box.ariaChecked ? checkedSource.get(box) : 'property', box.ariaChecked === 'true'];
  return source === 'attribute' ? stated : box.checked || (stated && source !== 'property');
}

export function watchStates(): void {
  onMutations((records) => {
    for (const { attributeName, target } of records)
      if (attributeName === 'aria-checked') checkedSource.set(target, 'attribute');
  });
  listen('change', ({ target }) => target && !checkedSource.has(target) && checkedSource.set(target, 'property'));
  listen('invalid', (event) => event.target && failedValidation.add(event.target));
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled=true], button:disabled') !== null;
}

/** `shownValue` is the value that a custom widget displays. */
export function statesOf(element: Element, shownValue = ''): string[] {
  const isNative = isNativeField(element);
  const states = isNative ? fieldStates(element) : widgetValue(element, shownValue);
  const aria = ariaStates(element, isNative);
  if (element.localName === 'summary')
    aria.push(element.parentElement?.hasAttribute('open') ? 'expanded' : 'collapsed');
  if (isDisabled(element)) aria.push('disabled');
  return [...states, ...aria.filter((state) => !states.some((each) => each.startsWith(state)))];
}

/**
 * Infers states from class names, on the control or on the list item that it leads. Many pages use no ARIA for them.
 */
export function statesByClass(element: Element, stated: string[]): string[] {
  const parent = element.parentElement;
  const item = parent?.localName === 'li' && parent.firstElementChild === element ? parent : undefined;
  const classes = `${element.getAttribute('class') ?? ''} ${item?.getAttribute('class') ?? ''}`;
  const chosen = stated.some((state) => CHOICE.test(state))
    ? undefined
    : [...CHOSEN_CLASSES, SWITCH_CLASS]
        .map((pattern) => pattern.exec(classes)?.[1])
        .find(Boolean)
        ?.toLowerCase();
  const isGreyed = !stated.includes('disabled') && DISABLED_CLASS.test(classes);
  return [...(chosen ? [`looks:${chosen}`] : []), ...(isGreyed ? ['looks:disabled'] : [])];
}

/** The checkbox, radio button or switch that the element is, labels or is inside. */
export function toggleOf(element: Element): Element | undefined {
  const control = selfAndAncestors(element)
    .take(4)
    .find((each) => each.matches(`${TOGGLE}, label, a[href], button`));
  const toggle = control instanceof HTMLLabelElement ? control.control : control;
  return toggle?.matches(TOGGLE) ? toggle : undefined;
}

/** Whether the element is checked, pressed or selected, or `undefined` if it has no such state. */
export function checkedStateOf(element: Element): boolean | 'mixed' | undefined {
  const stated = statesOf(element);
  const states = [...stated, ...statesByClass(element, stated)].join(' ').replace(/="(.*)"/s, '');
  if (/\bmixed\b/.test(states)) return 'mixed';
  if (/(^| |looks:)(checked|pressed|selected|on|active)\b/.test(states)) return true;
  const isOff = /\bunchecked\b|looks:off/.test(states) || element.matches(`${TOGGLE}, [aria-pressed], [aria-selected]`);
  return isOff || /switch|toggle/i.test(element.getAttribute('class') ?? '') ? false : undefined;
}

function widgetValue(element: Element, shown: string): string[] {
  const value = element.ariaValueText || element.ariaValueNow || shown;
  return [...(value ? [quoted(value)] : []), ...rangeOf(element.ariaValueMin, element.ariaValueMax)];
}

function rangeOf(min: string | null, max: string | null): string[] {
  // Libraries use the largest possible number to mean "no limit".
  const [from, to] = [min, max].map((end) => (end && end.length < 16 ? oneLine(end) : ''));
  return from && to ? [`${from}..${to}`] : from ? [`min ${from}`] : to ? [`max ${to}`] : [];
}

/** The states that any element can have. */
export function ariaStates(element: Element, isNative = false): string[] {
  const states: string[] = [];
  if (!element.getAttributeNames().some((name) => name.startsWith('aria-'))) return states;
  const aria = (name: string): string => element.getAttribute(`aria-${name}`)?.toLowerCase() ?? '';
  const isOn = (name: string): boolean => !/^(|false|none|undefined)$/.test(aria(name));
  if (aria('checked') && !isNative) states.push({ true: 'checked', mixed: 'mixed' }[aria('checked')] ?? 'unchecked');
  if (/true|false/.test(aria('expanded'))) states.push(isOn('expanded') ? 'expanded' : 'collapsed');
  if (isOn('pressed')) states.push(aria('pressed') === 'mixed' ? 'mixed' : 'pressed');
  if (isOn('sort')) states.push(/^(a|de)scending$/.test(aria('sort')) ? `sorted ${aria('sort')}` : 'sorted');
  return [...states, ...['selected', 'current', 'required', 'readonly', 'invalid'].filter(isOn)];
}

function fieldStates(field: Field): string[] {
  const states: string[] = [];
  if (field instanceof HTMLSelectElement) {
    const labels = [...field.options].map((option) => oneLine(option.label));
    const more = labels.length > MAX_LISTED_OPTIONS ? `|+${labels.length - MAX_LISTED_OPTIONS} more` : '';
    states.push(quoted(valueOf(field)), `of ${shorten(labels.slice(0, MAX_LISTED_OPTIONS).join('|'), 240)}${more}`);
  } else if (isToggle(field)) states.push(valueOf(field));
  else if (!isButton(field) && field.value !== '')
    states.push(isSecret(field) ? 'filled' : quoted(field.ariaValueText || valueOf(field)));
  if (field instanceof HTMLInputElement) {
    const [least, most] = field.type === 'range' ? ['0', '100'] : ['', ''];
    states.push(...rangeOf(field.min || field.ariaValueMin || least, field.max || field.ariaValueMax || most));
  }
  if (field.required) states.push('required');
  if ('readOnly' in field && field.readOnly) states.push('readonly');
  if (failedValidation.has(field) && field.validationMessage)
    states.push(
      `invalid: ${isSecret(field) && field.type === 'email' ? '' : quoted(field.validationMessage).slice(1)}`,
    );
  return states;
}

export function isToggle(field: Field): boolean {
  return field.type === 'checkbox' || field.type === 'radio';
}

export function isButton(field: Field): boolean {
  return /^(button|submit|reset|image)$/.test(field.type);
}

/** A native field's displayed value. Empty for a secret field. */
export function valueOf(field: Field): string {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.label).join(', ');
  if (field instanceof HTMLInputElement) {
    if (isToggle(field)) return field.indeterminate ? 'mixed' : isChecked(field) ? 'checked' : 'unchecked';
    if (field.files) return [...field.files].map((file) => file.name).join(', ');
  }
  return field.value === '' || isSecret(field) ? '' : printable(field.value);
}

/** A string that changes whenever the field's value does, since such changes cause no DOM mutation. */
export function fingerprintOf(field: Field): string {
  const held =
    field instanceof HTMLSelectElement || isToggle(field) || field.type === 'file'
      ? valueOf(field)
      : field.value && `${secretsVersion} ${field.value}`;
  return failedValidation.has(field) ? `${held}\n${field.validationMessage}` : held;
}

/** Formats a value as `="…"`, truncating a long one. With `hasRefs`, ref markers are preserved. */
export function quoted(value: string, hasRefs = false): string {
  const isLong = value.length > MAX_VALUE_CHARS;
  const end = isLong && hasRefs ? value.lastIndexOf(' ', MAX_VALUE_CHARS) : -1;
  const part = end > 0 ? `${value.slice(0, end)}…` : shorten(value, MAX_VALUE_CHARS);
  const cut = isLong ? ` (cut from ${value.length} characters; read this ref for all)` : '';
  return `="${(hasRefs ? part : printable(part)).replaceAll('\n', '\\n')}"${cut}`;
}
