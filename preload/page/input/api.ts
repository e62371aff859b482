/** The page-side calls with which the main process aims, guards and verifies an action's input. */
import type { ActingApi, PageInputApi } from '#app/contract/page-acting.ts';
import type { SignInApi } from '#app/contract/page-sign-in.ts';
import { listen } from '../dom/channel.ts';
import { elementAt, elementOf, focusedElement, idOf, withElement, withElementOr } from '../dom/elements.ts';
import { syncRefs } from '../identity/refs.ts';
import { markAction, nextFrame, runsScripts } from '../loading/activity.ts';
import { aim, boxOf, DISABLED, hoverHostOf, placeOf, throughFrame } from './aim.ts';
import { becameChips, chipCounts } from './chips.ts';
import { commitmentOf, describeControl, formSentBy } from './predict-submit.ts';
import { watchEdits } from '../tree/edits.ts';
import {
  chipsLike,
  finishChoice,
  forgetDropdown,
  readDropdown,
  presetOption,
  scrollOptions,
  takeDropdown,
  watchMenus,
} from './dropdowns.ts';
import {
  resumeEvents,
  caretToEnd,
  clipboardEvent,
  describeField,
  enterField,
  fieldOf,
  fileInputOf,
  focus,
  presetText,
  setValueSilently,
  typedText,
  watchFields,
} from './fields.ts';
import { forgetForms, formWasRefused, guardSubmit, resubmit, submitWasStopped, watchForms } from './forms.ts';
import { setBlocking } from './input-blocker.ts';
import { expectKeys, keyReceipt, regainsFocus, typedFields, watchKeys } from './keys.ts';
import { isFiniteMovement } from './motion.ts';
import { signInApi, watchSignIn } from './sign-in-form.ts';
import { selectPassage } from './passages.ts';
import { setActing, watchPickers } from './pickers.ts';
import { expectPress, pressReceipt, wasDropped, watchPresses, withholdPress } from './presses.ts';
import { scroll, scrollState } from './scroll.ts';
import { rememberScreenshot, spotAt } from './screenshot-points.ts';
import { partsIn, stepperOf } from './steppers.ts';
import { toggleStateOf } from './toggles.ts';
import { awaitRewriting, changedValues, rememberTyped, reviewTyped, watchTyped } from './typed.ts';

function admitAll(): void {
  setBlocking(false);
  expectPress(undefined);
  expectKeys(undefined);
}

function endAction(): void {
  admitAll();
  setActing(false);
  forgetForms();
  forgetDropdown();
  resumeEvents(undefined, false);
}

async function afterFrames<Result>(count: number, look: () => Result): Promise<Result> {
  for (let frame = 0; frame < count; frame++) await nextFrame();
  return look();
}

export const actingApi: ActingApi & PageInputApi & SignInApi = {
  ...signInApi,
  beginAction() {
    endAction();
    reviewTyped();
    setActing(true);
    setBlocking(true);
    return markAction();
  },
  endAction,
  admitAll,
  formWasRefused,
  describeControl: (id) => withElementOr(id, null, describeControl),
  commitment: (id, trigger) =>
    id === null ? commitmentOf(null, trigger) : withElementOr(id, null, (each) => commitmentOf(each, trigger)),
  formSentBy: (id, trigger) => formSentBy(id === null ? null : (elementOf(id) ?? null), trigger),
  place: (id) => withElement(id, placeOf),

  aim: async (id, purpose, steady) => withElement(id, (element) => aim(element, purpose, steady)),
  spotAt,
  idAt: ({ x, y }) => idOf(elementAt(x, y) ?? document.documentElement),
  rememberScreenshot,
  throughFrame: (id, point, mustBeClear) => withElement(id, (frame) => throughFrame(frame, point, mustBeClear)),
  expectPress: (id) => withElement(id, (element) => (expectPress(element), true as const)),
  pressReceipt,
  withholdPress,
  awaitRewriting: async (id) => withElementOr(id, undefined, awaitRewriting),
  hoverHost(id) {
    const host = withElementOr(id, undefined, hoverHostOf);
    return host ? idOf(host) : null;
  },
  toggleState: (id, loosely) => withElementOr(id, null, (element) => toggleStateOf(element, loosely)),
  toggleStateAfterClick(id) {
    syncRefs(true);
    return withElementOr(id, null, (element) => toggleStateOf(element, true));
  },
  wasDropped,
  isSliding: () => afterFrames(1, () => document.getAnimations().some(isFiniteMovement)),
  nextFrame: () => afterFrames(1, () => undefined),
  box: (id) => withElement(id, boxOf),
  scroll: (id, direction, byWheel) =>
    id === null
      ? scroll(undefined, direction, byWheel)
      : withElement(id, (element) => scroll(element, direction, byWheel)),
  scrollState,
  viewport() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return {
      x: scrollX,
      y: scrollY,
      width: innerWidth,
      height: innerHeight,
      pageWidth: scrollWidth,
      pageHeight: scrollHeight,
      pixelRatio: devicePixelRatio,
    };
  },
  scrollPageTo({ x, y }) {
    scrollTo({ left: x, top: y, behavior: 'instant' });
    return afterFrames(2, () => undefined);
  },
  resubmit,

  field: (id) => withElement(id, fieldOf),
  focus: (id) => withElement(id, focus),
  enterField: async (id, select) => withElement(id, (field) => enterField(field, select)),
  expectKeys: (id) => expectKeys(elementOf(id)),
  // Waits one task, since a page that moves the focus after a key often does so in a timer.
  keyReceipt: () =>
    new Promise((resolve) => (runsScripts() ? setTimeout(() => resolve(keyReceipt())) : resolve(keyReceipt()))),
  regainsFocus,
  rememberTyped() {
    const [element] = typedFields();
    if (element) rememberTyped(element, describeField(element));
  },
  chipCounts: (id, text) => withElementOr(id, [], (field) => chipCounts(field, text)),
  becameChips: (text, before) =>
    typedFields().some((field) => field instanceof HTMLInputElement && becameChips(field, text, before)),
  changedValues: (id) => (id === null ? changedValues(null) : withElementOr(id, null, changedValues)),
  caretToEnd,
  async selectPassage(find, replacement) {
    const passage = selectPassage(typedFields()[0] ?? document.createElement('p'), find, replacement);
    return afterFrames(1, () => passage);
  },
  typedText,
  stepper: (frames) => afterFrames(frames, () => typedFields().map(stepperOf)[0] ?? null),
  parts: (id) => withElementOr(id, [], (field) => partsIn(field).map(stepperOf)),
  guardSubmit: () => guardSubmit(typedFields().at(-1) ?? focusedElement()),
  submitWasStopped,
  paste: (text) => clipboardEvent('paste', text).taken,
  copySelection: () => clipboardEvent('copy').text,
  presetText,
  setValueSilently: (id, value) => withElementOr(id, '', (input) => setValueSilently(input as HTMLInputElement, value)),
  resumeEvents: (id, synthetic) => resumeEvents(elementOf(id), synthetic),

  takeDropdown: (id) => withElement(id, takeDropdown),
  dropdown: readDropdown,
  async scrollOptions(to) {
    return scrollOptions(to) && afterFrames(2, () => true);
  },
  chipsLike,
  leaveDropdown: () => (focusedElement() as HTMLElement | null)?.blur(),
  presetOption: (id, oneBefore) =>
    void withElement(id, (option) => presetOption(option as HTMLOptionElement, oneBefore)),
  finishChoice: (id) => withElement(id, (option) => finishChoice(option as HTMLOptionElement)) === true,
  fileInput(id) {
    const input = withElementOr(id, undefined, fileInputOf);
    if (input?.matches(':disabled')) return DISABLED;
    return input ? { id: idOf(input), multiple: input.multiple } : null;
  },
};

export function startActing(): void {
  watchPresses();
  watchKeys();
  watchMenus();
  watchFields();
  watchPickers();
  watchForms();
  watchTyped();
  watchEdits();
  watchSignIn();
  // A page in the back/forward cache would never receive `endAction`.
  listen('pagehide', endAction);
}
