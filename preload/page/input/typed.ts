/** What the caller has typed, kept so that a value which the page has changed since is not sent unnoticed. */
import type { Drift, Field } from '#app/contract/page-acting.ts';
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
import { controlAround } from './ownership.ts';

const REWRITING_MS = 300;
const SENDS = /^(save|submit|send|ok|apply|update|add|create|pay|order|buy|next|continue|confirm|done)\b/i;
const GIVES_UP = /^(cancel|close|clear|reset|back|discard)\b/i;

interface Typed {
  element: HTMLInputElement;
  field: Field;
  value: string;
  /** How often its widget showed the value while the field still held it. */
  chips: number[];
  /** Its value when the caller last clicked or pressed Enter. A change after that is what the caller asked for. */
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

/** Follows the fields through any redrawing. */
function follow(): void {
  typed = typed.flatMap((each) => {
    const element = each.element.isConnected ? each.element : successorOf(each.element);
    return element ? Object.assign(each, { element }) : [];
  });
}

/** Forgets the fields that the caller's last action has changed. */
export function reviewTyped(): void {
  follow();
  typed = typed.filter(({ element, atGesture = element.value }) => atGesture === element.value);
  for (const each of typed) each.atGesture = undefined;
}

/** The widgets that now show as chips what was typed. */
export function widgetsWithChips(): Element[] {
  return typed.flatMap(({ element, value, chips }) => (becameChips(element, value, chips) && widgetOf(element)) || []);
}

function surelySends(control: Element): boolean {
  return (
    (!!(control as HTMLButtonElement).form && control.matches(SUBMITTER)) ||
    (!toggleOf(control) && SENDS.test(nameOf(control)))
  );
}

/** Lets a page finish rewriting a field that has lost the focus. A list of suggestions would close meanwhile. */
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
  // A popup of the field's own, such as its calendar, is there to change it.
  const isPopup = (each: Element): boolean =>
    getComputedStyle(each).position === 'absolute' && !encloses(each, element);
  const isButton =
    roleOf(control) === 'button' ||
    control.matches('a:is([href="#"], [href^=javascript])') ||
    (!roleOf(control) && !toggleOf(control) && control.localName !== 'label');
  return (
    isButton && !control.ariaHasPopup && !GIVES_UP.test(nameOf(control)) && !selfAndAncestors(control).some(isPopup)
  );
}

/** `null` if the target would send nothing that was typed. Each change is given once. */
export function driftBefore(target: Element | null): Drift[] | null {
  if (typed.length === 0) return null;
  follow();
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
