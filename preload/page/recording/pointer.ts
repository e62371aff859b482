/** Clicks. Each is told as the button goes down, while the page is still as the person saw it. */
import type { Deed } from '#app/contract/page-recording.ts';
import { modifiersOf, onInput, sceneOf, tell, tellGesture } from './gestures.ts';
import { fieldAround, kit } from './kit.ts';
import { tellHovers } from './hovers.ts';
import { tellOpening } from './selects.ts';
import { forgetEdits, syncTyping } from './typing.ts';

const DRAG_PX = 12;
/** Of the view. Anything larger that is no control is the page's background. */
const LARGEST_TARGET = 0.2;
const SHELL_LEVELS = 4;

let held: { target: Element; x: number; y: number; isSecond: boolean } | undefined;

/** What a press on `hit` is meant for, if that is a control. */
function controlAt(hit: Element): Element | undefined {
  const control = fieldAround(hit) ?? kit.toggleOf(hit) ?? kit.controlAround(hit);
  if (control instanceof HTMLLabelElement)
    return control.control?.matches('[type=file]') ? control : (control.control ?? control);
  if (control && kit.roleOf(control)) return control;
  // A dropdown's own input may be a sliver in the box that is drawn for it.
  const input = kit
    .selfAndAncestors(hit)
    .take(SHELL_LEVELS)
    .map((each) => each.querySelector('input[role=combobox]'))
    .find((each) => each !== null);
  const isFace = input && kit.encloses(kit.fieldBoxOf(input), hit) && (!control || kit.encloses(control, input));
  return isFace ? input : control;
}

function isBackground(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return (
    element.matches('html, body') ||
    width * height > LARGEST_TARGET * innerWidth * innerHeight ||
    element.querySelector('input, select, textarea, button') !== null
  );
}

function isOnScrollBar({ offsetX, offsetY }: PointerEvent, hit: Element): boolean {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = hit;
  return (
    clientWidth > 0 &&
    ((scrollHeight > clientHeight && offsetX > clientWidth) || (scrollWidth > clientWidth && offsetY > clientHeight))
  );
}

export function tellClick(target: Element, deed: Deed & { did: 'click' }, isSure: boolean, isHeld: boolean): void {
  tellOpening(target);
  if (isSure) forgetEdits();
  const form = kit.formSentBy(target, 'click');
  tellGesture(sceneOf(target), deed, { counts: isSure ? 'always' : 'if-changed', isHeld, form });
}

function onPress(event: PointerEvent): void {
  tell({ is: 'pointer' });
  syncTyping();
  held = undefined;
  const hit = kit.receiverOf(event);
  if (!hit || event.button > 2 || hit.closest('select') || isOnScrollBar(event, hit)) return;
  const control = kit.inReadPass(() => controlAt(hit));
  if (hit.localName === 'canvas' && !(control && kit.roleOf(control)))
    return tellGesture(sceneOf(undefined), { did: 'cannot', what: 'canvas' });
  if (control?.matches('[role=slider]:not(input)'))
    return tellGesture(sceneOf(undefined), { did: 'cannot', what: 'slider' });
  if (control && (control.localName === 'select' || kit.isDisabled(control))) return;

  const target = control ?? hit;
  const isField = fieldAround(target) === target;
  const button = ([undefined, 'middle', 'right'] as const)[event.button];
  if (button && isField) return;
  held = { target, x: event.clientX, y: event.clientY, isSecond: false };
  if (!control && isBackground(hit)) {
    const left = fieldAround(kit.focusedElement());
    // A field that saves itself when it is left does so for Tab too.
    const deed: Deed = left ? { did: 'press', keys: 'Tab' } : { did: 'cannot', what: 'empty-space' };
    return tellGesture(sceneOf(left), deed, { counts: 'if-sent', isHeld: true });
  }
  tellHovers(target);
  const modifiers = modifiersOf(event);
  const isSure = control !== undefined && !isField && button !== 'right';
  tellClick(target, { did: 'click', button, ...(modifiers.length > 0 && { modifiers }) }, isSure, button !== 'right');
}

function onRelease(event: PointerEvent): void {
  if (!held) return;
  const { target, x, y, isSecond } = held;
  held = undefined;
  const hasMoved = Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PX;
  if (!hasMoved || fieldAround(target)) return tell({ is: 'release', as: isSecond ? 'double-click' : 'click' });
  const isControl = kit.roleOf(target) !== undefined;
  const stayed = isControl && kit.encloses(target, kit.receiverOf(event));
  const selectedText = !isControl && getSelection()?.toString().trim();
  tell({ is: 'release', as: stayed ? 'click' : selectedText ? 'nothing' : 'drag' });
}

export function watchPointer(): void {
  onInput(['pointerdown'], onPress);
  onInput(['mousedown'], ({ detail }) => held && (held.isSecond = detail === 2 && !kit.toggleOf(held.target)));
  onInput(['pointerup'], onRelease);
  onInput(['dragstart'], () => {
    if (held && !fieldAround(held.target)) tell({ is: 'release', as: 'drag' });
    held = undefined;
  });
  onInput(['drop'], ({ dataTransfer }) => {
    if (dataTransfer?.files.length) tellGesture(sceneOf(undefined), { did: 'cannot', what: 'drop' });
  });
  onInput(['paste'], ({ clipboardData }) => {
    if (clipboardData?.files.length && !clipboardData.getData('text/plain'))
      tellGesture(sceneOf(undefined), { did: 'cannot', what: 'drop' });
  });
}
