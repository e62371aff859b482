/** Lets keys reach the element that they are meant for. Once the focus has left it, none gets through. */
import type { KeyReceipt } from '#app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { encloses, focusedElement, idOf, queryDeep, refOf } from '../dom/elements.ts';
import { successorOf } from '../identity/refs.ts';
import { nextFrame } from '../loading/activity.ts';
import { isShut, withhold } from './gate.ts';
import { isTwin } from './ownership.ts';

const NARROW_PX = 80;
const REFOCUS_MS = 500;

interface Expected {
  /** The field, and after it the further boxes of a code that is typed one character to a box. */
  fields: HTMLElement[];
  /** Fields that were there from the start, and so are no new drawing of this one. */
  older: WeakSet<Element>;
  taken: number;
  strayed: boolean;
  wasRedrawn: boolean;
}

let expected: Expected | undefined;
let withholdsKey = false;

export function expectKeys(field: HTMLElement | undefined): void {
  withholdsKey = false;
  expected = field && {
    fields: [field],
    older: new WeakSet((field.getRootNode() as ParentNode).querySelectorAll(field.localName)),
    taken: 0,
    strayed: false,
    wasRedrawn: false,
  };
  // Only an element that has an id is followed through a redraw.
  if (field) idOf(field);
}

/** What was typed into, as it is in the page now. Empty if it has gone. */
export function typedFields(): HTMLElement[] {
  if (!expected) return [];
  const { older } = expected;
  const fields = expected.fields.map((field) => {
    if (field.isConnected) return field;
    const twins = queryDeep(field.localName).filter((each) => !older.has(each) && isTwin(each, field));
    if (expected) expected.wasRedrawn = true;
    return twins.length === 1 ? twins[0] : successorOf(field);
  });
  return fields.every((field) => field !== undefined) ? (expected.fields = fields) : [];
}

function isNextBox(box: Element, next: Element | null): next is HTMLInputElement {
  if (!(box instanceof HTMLInputElement && next instanceof HTMLInputElement) || box.value.length !== 1) return false;
  const inputs = queryDeep('input:not([type=hidden])');
  const alike = box.maxLength === 1 ? next.maxLength === 1 : box.offsetWidth <= NARROW_PX;
  return alike && box.offsetWidth === next.offsetWidth && inputs[inputs.indexOf(box) + 1] === next;
}

function hasFocus(): boolean {
  const field = typedFields().at(-1);
  const focused = focusedElement();
  if (!field) return false;
  // In rich text the focus is on the whole editor, whichever part is typed in.
  if (
    encloses(field, focused) ||
    (field.isContentEditable && focused && encloses(focused, field) && (focused as HTMLElement).isContentEditable)
  )
    return true;
  if (!isNextBox(field, focused)) return false;
  expected?.fields.push(focused);
  return true;
}

export function keyReceipt(): KeyReceipt {
  const focused = hasFocus();
  const holder = focusedElement();
  return {
    taken: expected?.taken ?? 0,
    focused: focused && !expected?.strayed,
    gone: typedFields().length === 0,
    ...(!focused && holder && holder !== document.body && { holder: refOf(holder) }),
  };
}

/** A page that draws a field anew after each key may give it the focus back only a moment later. */
export async function regainsFocus(): Promise<boolean> {
  for (const end = performance.now() + REFOCUS_MS; expected && !hasFocus(); await nextFrame())
    if (!expected.wasRedrawn || focusedElement() !== document.body || performance.now() > end) return false;
  if (expected?.wasRedrawn) expected.strayed = false;
  return expected?.wasRedrawn ?? false;
}

export function watchKeys(): void {
  // A key's own handler may move the focus before its character is put in.
  for (const type of ['keydown', 'keypress', 'beforeinput']) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      if (expected && !hasFocus()) expected.strayed = true;
      withholdsKey = expected ? expected.strayed : isShut();
      if (withholdsKey) withhold(event);
      else if (expected) {
        // A field that is drawn anew has its caret at the start, unless the page sees to it.
        const goesOn = expected.wasRedrawn && expected.taken > 0 && (event as KeyboardEvent).key?.length === 1;
        if (goesOn && type === 'keypress' && focusedElement()?.localName === 'input')
          getSelection()?.modify('move', 'forward', 'lineboundary');
        expected.taken++;
      }
    });
  }
  listen('keyup', (event) => event.isTrusted && withholdsKey && withhold(event));
}
