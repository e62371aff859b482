/** Lets keys reach only their intended field. Once the focus leaves it, all keys are blocked. */
import type { KeyReceipt } from '#app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { encloses, focusedElement, idOf, queryDeep, refOf } from '../dom/elements.ts';
import { successorOf } from '../identity/refs.ts';
import { nextFrame } from '../loading/activity.ts';
import { isBlocking, withhold } from './input-blocker.ts';
import { mayBeRerender } from './hit-target.ts';

const NARROW_PX = 80;
const REFOCUS_MS = 500;

interface Expected {
  /** The field, followed by any further boxes of a code that is entered one character per box. */
  fields: HTMLElement[];
  /** Fields that existed beforehand, and so cannot be a re-render of this one. */
  preexisting: WeakSet<Element>;
  taken: number;
  lostFocus: boolean;
  wasRedrawn: boolean;
}

let expected: Expected | undefined;
let withholdsKey = false;

export function expectKeys(field: HTMLElement | undefined): void {
  withholdsKey = false;
  expected = field && {
    fields: [field],
    preexisting: new WeakSet((field.getRootNode() as ParentNode).querySelectorAll(field.localName)),
    taken: 0,
    lostFocus: false,
    wasRedrawn: false,
  };
  // Only elements with an id are tracked across re-renders.
  if (field) idOf(field);
}

/** The fields being typed into, following any re-render. Empty if one has gone. */
export function typedFields(): HTMLElement[] {
  if (!expected) return [];
  const { preexisting } = expected;
  const fields = expected.fields.map((field) => {
    if (field.isConnected) return field;
    const twins = queryDeep(field.localName).filter((each) => !preexisting.has(each) && mayBeRerender(each, field));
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
  // In rich text, the whole editor has the focus, whichever part is being typed in.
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
    focused: focused && !expected?.lostFocus,
    gone: typedFields().length === 0,
    ...(!focused && holder && holder !== document.body && { holder: refOf(holder) }),
  };
}

/** A page that re-renders a field after each key may restore its focus only a moment later. */
export async function regainsFocus(): Promise<boolean> {
  for (const end = performance.now() + REFOCUS_MS; expected && !hasFocus(); await nextFrame())
    if (!expected.wasRedrawn || focusedElement() !== document.body || performance.now() > end) return false;
  if (expected?.wasRedrawn) expected.lostFocus = false;
  return expected?.wasRedrawn ?? false;
}

export function watchKeys(): void {
  // Each event is checked, because a keydown handler may move the focus before the character is inserted.
  for (const type of ['keydown', 'keypress', 'beforeinput']) {
    listen(type, (event) => {
      if (!event.isTrusted) return;
      if (expected && !hasFocus()) expected.lostFocus = true;
      withholdsKey = expected ? expected.lostFocus : isBlocking();
      if (withholdsKey) withhold(event);
      else if (expected) {
        // A re-rendered field has its caret at the start, unless the page restores it.
        const continuesTyping = expected.wasRedrawn && expected.taken > 0 && (event as KeyboardEvent).key?.length === 1;
        if (continuesTyping && type === 'keypress' && focusedElement()?.localName === 'input')
          getSelection()?.modify('move', 'forward', 'lineboundary');
        expected.taken++;
      }
    });
  }
  listen('keyup', (event) => event.isTrusted && withholdsKey && withhold(event));
}
