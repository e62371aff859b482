/** Remembers what the caller typed, so that a value that the page later changes is not submitted unnoticed. */
import type { ValueChange, Field } from '#app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { encloses, focusedElement, refOf, selfAndAncestors } from '../dom/elements.ts';
import { successorOf } from '../identity/refs.ts';
import { activityAfterFrame } from '../loading/activity.ts';
import { nameOf } from '../tree/names.ts';
import { roleOf } from '../tree/roles.ts';
import { isSeen } from '../tree/seen.ts';
import { toggleOf } from '../tree/states.ts';
import { becameChips, chipCounts, widgetOf } from './chips.ts';
import { SUBMITTER } from './forms.ts';
import { controlAround } from './hit-target.ts';

const REWRITING_MS = 300;
const SUBMIT_WORDS = /^(save|submit|send|ok|apply|update|add|create|pay|order|buy|next|continue|confirm|done)\b/i;
const CANCEL_WORDS = /^(cancel|close|clear|reset|back|discard)\b/i;

interface Typed {
  element: HTMLInputElement;
  field: Field;
  value: string;
  /** The chip counts while the field still contained the text. */
  chips: number[];
  /** Its value at the caller's last click or Enter. A change after that is an intended result. */
  atGesture?: string;
}

let typed: Typed[] = [];

export function rememberTyped(element: HTMLElement, field: Field): void {
  if (!element.matches('input, textarea')) return;
  const input = element as HTMLInputElement;
  const { value } = input;
  const chips = field.kind === 'line' ? chipCounts(input, value) : [];
  typed = [...typed.filter((each) => each.element !== input), { element: input, field, value, chips }];
}

/** Points each entry at its field's current element, after any re-render. */
function followRerenders(): void {
  typed = typed.flatMap((each) => {
    const element = each.element.isConnected ? each.element : successorOf(each.element);
    return element ? Object.assign(each, { element }) : [];
  });
}

/** Forgets the fields that the caller's last action changed. */
export function reviewTyped(): void {
  followRerenders();
  typed = typed.filter(({ element, atGesture = element.value }) => atGesture === element.value);
  for (const each of typed) each.atGesture = undefined;
}

/** The widgets that have turned typed text into chips. */
export function widgetsWithChips(): Element[] {
  return typed.flatMap(({ element, value, chips }) => (becameChips(element, value, chips) && widgetOf(element)) || []);
}

function surelySends(control: Element): boolean {
  return (
    (!!(control as HTMLButtonElement).form && control.matches(SUBMITTER)) ||
    (!toggleOf(control) && SUBMIT_WORDS.test(nameOf(control)))
  );
}

/**
 * Waits for the page to finish reformatting a blurred field. Only for submit controls: a suggestion list would close.
 */
export async function awaitRewriting(target: Element): Promise<void> {
  const end = performance.now() + REWRITING_MS;
  if (!surelySends(controlAround(target) ?? target)) return;
  while ((await activityAfterFrame()).busy && performance.now() < end);
}

function isSentBy(control: Element, { element }: Typed): boolean {
  const { form } = control as HTMLButtonElement;
  if (!isSeen(element) || (form && element.form && form !== element.form)) return false;
  if (control.matches('input:read-write')) return control === element || (!!form && form === element.form);
  if (surelySends(control)) return true;
  // A button in a popup, such as a date picker, changes the field rather than submitting it.
  const isPopup = (each: Element): boolean =>
    getComputedStyle(each).position === 'absolute' && !encloses(each, element);
  const isButton =
    roleOf(control) === 'button' ||
    control.matches('a:is([href="#"], [href^=javascript])') ||
    (!roleOf(control) && !toggleOf(control) && control.localName !== 'label');
  return (
    isButton && !control.ariaHasPopup && !CANCEL_WORDS.test(nameOf(control)) && !selfAndAncestors(control).some(isPopup)
  );
}

/** The typed fields that changed, or `null` if the target submits no typed field. Each change is returned only once. */
export function changedValues(target: Element | null): ValueChange[] | null {
  if (typed.length === 0) return null;
  followRerenders();
  const control = controlAround(target ?? focusedElement());
  const sent = control ? typed.filter((each) => isSentBy(control, each)) : [];
  const drifts = sent.flatMap((each) => {
    const { element, field, value, chips } = each;
    each.value = element.value;
    return value === element.value || becameChips(element, value, chips)
      ? []
      : { field, ref: refOf(element), name: nameOf(element), typed: value, held: element.value };
  });
  return sent.length > 0 ? drifts : null;
}

export function watchTyped(): void {
  const noteGesture = (): void => typed.forEach((each) => (each.atGesture = each.element.value));
  listen('click', (event) => {
    const control = event.isTrusted && typed.length > 0 ? controlAround(event.composedPath()[0] as Element) : undefined;
    if (control && !toggleOf(control)) noteGesture();
  });
  listen('keydown', (event) => {
    const { key } = event as KeyboardEvent;
    if (key === 'Enter') noteGesture();
    else if (key !== 'Tab' && key !== 'Shift') typed = typed.filter(({ element }) => element !== focusedElement());
  });
}
