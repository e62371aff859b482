/** Records clicks. Each is reported on button down, while the page is still as the user saw it. */
import type { RecordedInput } from '#app/contract/page-recording.ts';
import { modifiersOf, onTrusted, captureContext, sendReport, reportGesture } from './gestures.ts';
import { fieldAround, kit } from './kit.ts';
import { reportHovers } from './hovers.ts';
import { reportOpening } from './selects.ts';
import { forgetEdits, syncTyping } from './typing.ts';

const DRAG_PX = 12;
/** A fraction of the viewport. A larger element that is not a control counts as background. */
const LARGEST_TARGET = 0.2;
const FIELD_BOX_LEVELS = 4;

let held: { target: Element; x: number; y: number; isSecond: boolean } | undefined;

/** The control that a press on `hit` is aimed at, if any. */
function controlAt(hit: Element): Element | undefined {
  const control = fieldAround(hit) ?? kit.toggleOf(hit) ?? kit.controlAround(hit);
  if (control instanceof HTMLLabelElement)
    return control.control?.matches('[type=file]') ? control : (control.control ?? control);
  if (control && kit.roleOf(control)) return control;
  // A dropdown's input may be only a sliver inside the box that is drawn for it.
  const input = kit
    .selfAndAncestors(hit)
    .take(FIELD_BOX_LEVELS)
    .map((each) => each.querySelector('input[role=combobox]'))
    .find((each) => each !== null);
  const isOnFieldBox = input && kit.encloses(kit.fieldBoxOf(input), hit) && (!control || kit.encloses(control, input));
  return isOnFieldBox ? input : control;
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

export function reportClick(
  target: Element,
  userInput: RecordedInput & { did: 'click' },
  isSure: boolean,
  isHeld: boolean,
): void {
  reportOpening(target);
  if (isSure) forgetEdits();
  const form = kit.formSentBy(target, 'click');
  reportGesture(captureContext(target), userInput, { counts: isSure ? 'always' : 'if-changed', isHeld, form });
}

function onPress(event: PointerEvent): void {
  sendReport({ is: 'pointer' });
  syncTyping();
  held = undefined;
  const hit = kit.receiverOf(event);
  if (!hit || event.button > 2 || hit.closest('select') || isOnScrollBar(event, hit)) return;
  const control = kit.inReadPass(() => controlAt(hit));
  if (hit.localName === 'canvas' && !(control && kit.roleOf(control)))
    return reportGesture(captureContext(undefined), { did: 'cannot', what: 'canvas' });
  if (control?.matches('[role=slider]:not(input)'))
    return reportGesture(captureContext(undefined), { did: 'cannot', what: 'slider' });
  if (control && (control.localName === 'select' || kit.isDisabled(control))) return;

  const target = control ?? hit;
  const isField = fieldAround(target) === target;
  const button = ([undefined, 'middle', 'right'] as const)[event.button];
  if (button && isField) return;
  held = { target, x: event.clientX, y: event.clientY, isSecond: false };
  if (!control && isBackground(hit)) {
    const blurred = fieldAround(kit.focusedElement());
    // Clicking away from a field is recorded as Tab, which triggers the same save on blur.
    const userInput: RecordedInput = blurred ? { did: 'press', keys: 'Tab' } : { did: 'cannot', what: 'empty-space' };
    return reportGesture(captureContext(blurred), userInput, { counts: 'if-sent', isHeld: true });
  }
  reportHovers(target);
  const modifiers = modifiersOf(event);
  const isSure = control !== undefined && !isField && button !== 'right';
  reportClick(target, { did: 'click', button, ...(modifiers.length > 0 && { modifiers }) }, isSure, button !== 'right');
}

function onRelease(event: PointerEvent): void {
  if (!held) return;
  const { target, x, y, isSecond } = held;
  held = undefined;
  const hasMoved = Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PX;
  if (!hasMoved || fieldAround(target)) return sendReport({ is: 'release', as: isSecond ? 'double-click' : 'click' });
  const isControl = kit.roleOf(target) !== undefined;
  const stayed = isControl && kit.encloses(target, kit.receiverOf(event));
  const selectedText = !isControl && getSelection()?.toString().trim();
  sendReport({ is: 'release', as: stayed ? 'click' : selectedText ? 'nothing' : 'drag' });
}

export function watchPointer(): void {
  onTrusted(['pointerdown'], onPress);
  onTrusted(['mousedown'], ({ detail }) => held && (held.isSecond = detail === 2 && !kit.toggleOf(held.target)));
  onTrusted(['pointerup'], onRelease);
  onTrusted(['dragstart'], () => {
    if (held && !fieldAround(held.target)) sendReport({ is: 'release', as: 'drag' });
    held = undefined;
  });
  onTrusted(['drop'], ({ dataTransfer }) => {
    if (dataTransfer?.files.length) reportGesture(captureContext(undefined), { did: 'cannot', what: 'drop' });
  });
  onTrusted(['paste'], ({ clipboardData }) => {
    if (clipboardData?.files.length && !clipboardData.getData('text/plain'))
      reportGesture(captureContext(undefined), { did: 'cannot', what: 'drop' });
  });
}
