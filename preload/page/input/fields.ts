/** Finds, focuses and reads text fields, and sets their values where typing would not work. */
import type { Field, FieldKind } from '#app/contract/page-acting.ts';
import type { Refusal } from '#app/contract/page.ts';
import { listen } from '../dom/channel.ts';
import { isDisabled } from '../tree/states.ts';
import { EDITOR, editorInput, isEditor, wholeEditorText } from '../dom/editors.ts';
import { flatParent, elementAt, encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { isSecret } from '../tree/secrets.ts';
import { isSeen } from '../tree/seen.ts';
import { nextFrame } from '../loading/activity.ts';
import { coveredBy, DISABLED, NOT_VISIBLE } from './aim.ts';
import { expectKeys, keyReceipt, typedFields } from './keys.ts';
import { partsIn, STEPPER } from './steppers.ts';

export const TEXT_FIELD =
  'textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file])';
const VALUE_TYPES = /^(date|time|datetime-local|month|week|range|color)$/;

const ALTERNATIVES = [
  ['select', 'Use web_select'],
  ['[type=file]', 'Use web_upload'],
  ['iframe', 'web_read gives the ref of the field inside it'],
] as const;

let silenced = false;

/** The field that the element is, labels, or wraps. */
export function fieldOf(target: HTMLElement): Field | Refusal {
  const element =
    target.closest<HTMLElement>(EDITOR) ??
    (target instanceof HTMLLabelElement ? target.control : null) ??
    fieldIn(target);
  const kind = kindOf(element);
  if (!kind) {
    const instead = ALTERNATIVES.find(([css]) => element.matches(css))?.[1] ?? 'Pick a text field, or use web_click';
    return { refused: 'not_editable', why: `does not take text. ${instead}` };
  }
  if (kind !== 'segmented' && !isInReach(element)) return NOT_VISIBLE;
  if (isDisabled(element)) return DISABLED;
  if ((element as Partial<HTMLInputElement>).readOnly || element.ariaReadOnly === 'true')
    return {
      refused: 'not_editable',
      why: 'is read-only. If it has a list or a calendar, web_select or web_click opens that',
    };
  const modal = modalOver(element);
  if (modal) return coveredBy(modal, element);
  return describeField(element);
}

export function describeField(element: HTMLElement): Field {
  const kind = kindOf(element) ?? 'line';
  const { type = kind, maxLength = -1 } = element as Partial<HTMLInputElement>;
  const decimalMark = decimalMarkOf(element);
  return { id: idOf(element), kind, type, secret: isSecret(element), maxLength, decimalMark };
}

function decimalMarkOf(element: Element): string {
  try {
    return (0.5).toLocaleString(element.closest('[lang]')?.getAttribute('lang') || 'en').includes(',') ? ',' : '.';
  } catch {
    return '.';
  }
}

function fieldIn(target: HTMLElement): HTMLElement {
  if (target.matches(`${TEXT_FIELD}, ${STEPPER}`) || target.isContentEditable || partsIn(target).length > 0)
    return target;
  const inside = queryDeep(`${TEXT_FIELD}, ${STEPPER}, [contenteditable], ${EDITOR}`, target)
    .filter(isInReach)
    .map((each) => each.closest<HTMLElement>(EDITOR) ?? each);
  return (new Set(inside).size === 1 && inside[0]) || target;
}

/** Terminals and custom sliders receive keys through a hidden field, which therefore counts as reachable. */
function isInReach(field: Element): boolean {
  if (isSeen(field)) return true;
  if (!field.matches('textarea, [type=range]') || !field.checkVisibility({ visibilityProperty: true })) return false;
  if (field === focusedElement()) return true;
  const parent = flatParent(field);
  return (
    getComputedStyle(field).position === 'absolute' &&
    parent !== null &&
    parent !== document.body &&
    isSeen(parent) &&
    !(field.localName === 'textarea' && (field as HTMLTextAreaElement).name)
  );
}

/** Finds a modal that covers the field, which keys would still reach. Smaller covers are often just its label. */
function modalOver(field: Element): Element | undefined {
  field.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = field.getBoundingClientRect();
  return selfAndAncestors(elementAt(box.x + box.width / 2, box.y + box.height / 2)).find((layer) => {
    if (encloses(layer, field)) return false;
    const fillsView = layer.clientWidth >= 0.9 * innerWidth && layer.clientHeight >= 0.9 * innerHeight;
    return (
      layer.matches('dialog:modal, [aria-modal=true]') || (fillsView && getComputedStyle(layer).position === 'fixed')
    );
  });
}

function kindOf(element: HTMLElement): FieldKind | undefined {
  if (isEditor(element)) return 'editor';
  if (partsIn(element).length > 0 && !(element.isContentEditable && element.role === 'textbox')) return 'segmented';
  if (element.matches(STEPPER)) return 'stepper';
  if (!element.matches(TEXT_FIELD)) return element.isContentEditable ? 'rich' : undefined;
  if (element instanceof HTMLInputElement) return VALUE_TYPES.test(element.type) ? 'value' : 'line';
  return isSeen(element) ? 'lines' : 'terminal';
}

export function focus(element: HTMLElement): true | Refusal {
  let target = isEditor(element) ? (editorInput(element) ?? element) : element;
  while (target.isContentEditable && target.parentElement?.isContentEditable) target = target.parentElement;
  target.focus();
  if (encloses(target, focusedElement()) || target === document.body) return true;
  return {
    refused: 'not_editable',
    why: 'does not take the keyboard focus. Click it instead, or close what is in front of it',
  };
}

/**
 * Focuses the field and optionally selects its text, waiting a frame after each since pages may react by moving either.
 */
export async function enterField(element: HTMLElement, select: boolean): Promise<true | Refusal> {
  expectKeys(element);
  const focused = focus(element);
  if (focused !== true) return focused;
  await nextFrame();
  const [field] = typedFields();
  if (select && field && keyReceipt().focused && !isEditor(field)) {
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else {
      getSelection()?.selectAllChildren(field);
      await nextFrame();
    }
  }
  return true;
}

/** Unlike setSelectionRange, this works in email and number fields too. */
export async function caretToEnd(): Promise<void> {
  getSelection()?.modify('move', 'forward', 'character');
  if (typedFields()[0]?.isContentEditable) await nextFrame();
}

export function typedText(): string | null {
  const fields = typedFields();
  const [first] = fields;
  if (!first) return null;
  if (isEditor(first)) return wholeEditorText(first);
  return fields
    .map((field) => (field.matches('input, textarea') ? (field as HTMLInputElement).value : field.innerText))
    .join('');
}

/** Inserts text directly, because Chromium's text input takes time quadratic in the number of lines. */
export function presetText(text: string, caretOffset: number): boolean {
  const [field] = typedFields();
  if (!keyReceipt().focused) return false;
  if (!(field instanceof HTMLTextAreaElement)) return !!field?.isContentEditable && presetLines(text, caretOffset);
  // Even inserting an empty string would lay out every line again.
  if (text || field.selectionStart !== field.selectionEnd)
    field.setRangeText(text, field.selectionStart, field.selectionEnd, 'end');
  const caret = field.selectionEnd + caretOffset;
  field.setSelectionRange(caret, caret);
  return true;
}

function presetLines(text: string, caretOffset: number): boolean {
  const range = getSelection()?.getRangeAt(0);
  if (!range || text === '') return false;
  // Spaces that would collapse become non-breaking, as they do when typed.
  const lines = text
    .slice(0, text.length + caretOffset)
    .split('\n')
    .map((line) => new Text(line.replace(/^ | (?= )| $/g, '\u00a0')));
  const last = lines.at(-1) as Text;
  const content = new DocumentFragment();
  for (const line of lines)
    content.append(line, ...(line !== last || line.length === 0 ? [document.createElement('br')] : []));
  range.deleteContents();
  range.insertNode(content);
  getSelection()?.collapse(last, last.length);
  return true;
}

/** The event carries its own data, so the system clipboard is not involved. */
export function clipboardEvent(type: 'paste' | 'copy', text?: string): { taken: boolean; text: string } {
  const clipboardData = new DataTransfer();
  if (text !== undefined) clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  if (keyReceipt().focused) focusedElement()?.dispatchEvent(event);
  return { taken: event.defaultPrevented, text: type === 'copy' ? clipboardData.getData('text/plain') : '' };
}

export function setValueSilently(input: HTMLInputElement, value: string): string {
  const before = input.value;
  input.value = value;
  const stored = input.value;
  if (stored.toLowerCase() === value.toLowerCase()) silenced = true;
  else input.value = before;
  return stored;
}

export function resumeEvents(element: HTMLElement | undefined, synthetic: boolean): void {
  silenced = false;
  if (synthetic)
    for (const type of ['input', 'change']) element?.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

export function watchFields(): void {
  for (const type of ['keydown', 'keyup', 'input', 'change'])
    listen(type, (event) => silenced && event.stopImmediatePropagation());
}

export function fileInputOf(element: HTMLElement): HTMLInputElement | undefined {
  const input = element instanceof HTMLLabelElement ? element.control : element;
  return input instanceof HTMLInputElement && input.type === 'file' ? input : undefined;
}
