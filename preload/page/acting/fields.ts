import type { Field, FieldKind } from '../../../app/contract/page-acting.ts';
import type { Refusal } from '../../../app/contract/page.ts';
import { listen } from '../dom/channel.ts';
import { isDisabled } from '../reading/controls.ts';
import { EDITOR, editorInput, isEditor, wholeEditorText } from '../dom/editors.ts';
import { elementAt, encloses, focusedElement, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { coveredBy, DISABLED, NOT_VISIBLE } from './pointer.ts';
import { isSecret } from '../dom/secrets.ts';
import { isSeen } from '../dom/visibility.ts';

const TYPED =
  'textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file])';
const VALUE_TYPES = /^(date|time|datetime-local|month|week|range|color)$/;

const INSTEAD = [
  ['select', 'Use web_select'],
  ['[type=file]', 'Use web_upload'],
  ['iframe', 'web_read gives the ref of the field inside it'],
] as const;

let silenced = false;
let guarded: { field: HTMLInputElement; value: string; committed: boolean; stopped: boolean } | undefined;

/** The field that the element is, labels, or wraps. */
export function fieldOf(target: HTMLElement): Field | Refusal {
  const inside = queryDeep(`${TYPED}, [contenteditable], ${EDITOR}`, target)
    .filter(isSeen)
    .map((each) => each.closest<HTMLElement>(EDITOR) ?? each);
  const element =
    target.closest<HTMLElement>(EDITOR) ??
    (target instanceof HTMLLabelElement ? target.control : null) ??
    (target.matches(TYPED) || target.isContentEditable || new Set(inside).size !== 1 ? target : (inside[0] ?? target));
  const kind = kindOf(element);
  if (!kind) {
    const instead = INSTEAD.find(([css]) => element.matches(css))?.[1] ?? 'Pick a text field, or use web_click';
    return { refused: 'not_editable', why: `does not take text. ${instead}` };
  }
  if (!isSeen(element)) return NOT_VISIBLE;
  if (isDisabled(element)) return DISABLED;
  if ((element as HTMLInputElement).readOnly || element.ariaReadOnly === 'true')
    return { refused: 'not_editable', why: 'is read-only' };
  const modal = modalOver(element);
  if (modal) return coveredBy(modal);
  return { id: idOf(element), kind, type: (element as HTMLInputElement).type ?? kind, secret: isSecret(element) };
}

/** Keys would reach a field behind a dialog, though no person could type there. Lesser covers are often its own label. */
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
  if (!element.matches(TYPED)) return element.isContentEditable ? 'rich' : undefined;
  if (element instanceof HTMLInputElement) return VALUE_TYPES.test(element.type) ? 'value' : 'line';
  return 'lines';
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

export function enterField(element: HTMLElement): true | Refusal {
  const focused = focus(element);
  if (focused !== true || isEditor(element)) return focused;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  return true;
}

export function fieldText(element: HTMLElement): string | null {
  if (isEditor(element)) return wholeEditorText(element);
  if (element instanceof HTMLInputElement && element.maxLength === 1) {
    // A code that is typed across a row of boxes.
    const boxes = [...(element.form ?? document).querySelectorAll<HTMLInputElement>('input[maxlength="1"]')];
    return boxes
      .slice(boxes.indexOf(element))
      .map((box) => box.value)
      .join('');
  }
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
    ? element.value
    : element.innerText;
}

/** The event carries its own data, so the system clipboard is not involved. */
export function clipboardEvent(type: 'paste' | 'copy', editor: HTMLElement, text?: string): string {
  const clipboardData = new DataTransfer();
  if (text !== undefined) clipboardData.setData('text/plain', text);
  (editorInput(editor) ?? editor).dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
  return clipboardData.getData('text/plain');
}

export function presetValue(input: HTMLInputElement, value: string): string {
  const before = input.value;
  input.value = value;
  const stored = input.value;
  if (stored.toLowerCase() === value.toLowerCase()) silenced = true;
  else input.value = before;
  return stored;
}

export function announce(element: HTMLElement | undefined, synthetic: boolean): void {
  silenced = false;
  if (synthetic)
    for (const type of ['input', 'change']) element?.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

export function guardSubmit(field: HTMLElement | undefined): void {
  guarded =
    field instanceof HTMLInputElement ? { field, value: field.value, committed: false, stopped: false } : undefined;
}

export function submitWasStopped(): boolean {
  const stopped = guarded?.stopped ?? false;
  guarded = undefined;
  return stopped;
}

export function watchFields(): void {
  listen('change', () => guarded && (guarded.committed = true));
  listen('submit', (event) => {
    if (!guarded?.committed || [guarded.value, ''].includes(guarded.field.value)) return;
    guarded.stopped = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  });
  for (const type of ['keydown', 'keyup', 'input', 'change'])
    listen(type, (event) => silenced && event.stopImmediatePropagation());
}

export function fileInputOf(element: HTMLElement): HTMLInputElement | undefined {
  const input = element instanceof HTMLLabelElement ? element.control : element;
  return input instanceof HTMLInputElement && input.type === 'file' ? input : undefined;
}
