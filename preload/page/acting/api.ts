import type { ActingApi, PageInputApi } from '../../../app/contract/page-acting.ts';
import { listen } from '../dom/channel.ts';
import { elementOf, idOf, on, orElse } from '../dom/elements.ts';
import { markAction, nextFrame } from '../loading/activity.ts';
import { dropdownOf, forgetDropdown, presetOption } from './dropdowns.ts';
import {
  announce,
  clipboardEvent,
  enterField,
  fieldOf,
  fieldText,
  fileInputOf,
  focus,
  guardSubmit,
  presetValue,
  submitWasStopped,
  watchFields,
} from './fields.ts';
import { setActing, watchPickers } from './pickers.ts';
import { aim, boxOf, DISABLED, expectPress, pressOutcome, throughFrame, watchPresses } from './pointer.ts';
import { scroll, scrollPosition } from './scroll.ts';

let lastSubmit: { form: HTMLFormElement; submitter: HTMLElement | null } | undefined;

export const actingApi: ActingApi & PageInputApi = {
  beginAction() {
    forgetDropdown();
    setActing(true);
    return markAction();
  },
  endAction() {
    setActing(false);
    expectPress(undefined);
    guardSubmit(undefined);
    announce(undefined, false);
  },

  aim: async (id, mustBeEnabled) => on(id, (element) => aim(element, mustBeEnabled)),
  throughFrame: (id, point, mustBeClear) => on(id, (frame) => throughFrame(frame, point, mustBeClear)),
  expectPress: (id) => expectPress(elementOf(id)),
  pressOutcome,
  box: (id) => on(id, boxOf),
  focus: (id) => on(id, focus),
  scroll: (id, direction) =>
    id === null ? scroll(undefined, direction) : on(id, (element) => scroll(element, direction)),
  scrollPosition,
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
  centreOn({ x, y }) {
    scrollTo({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: 'instant' });
    return nextFrame();
  },
  resubmit() {
    if (!lastSubmit?.form.isConnected) return false;
    HTMLFormElement.prototype.requestSubmit.call(lastSubmit.form, lastSubmit.submitter);
    return true;
  },

  field: (id) => on(id, fieldOf),
  enterField: (id) => on(id, enterField),
  // Unlike setSelectionRange, this works in email and number fields too.
  caretToEnd: () => getSelection()?.modify('move', 'forward', 'character'),
  guardSubmit: (id) => guardSubmit(elementOf(id)),
  submitWasStopped,
  fieldText: (id) => orElse(id, null, fieldText),
  paste: (id, text) => void on(id, (editor) => clipboardEvent('paste', editor, text)),
  copySelection: (id) => orElse(id, '', (editor) => clipboardEvent('copy', editor)),
  presetValue: (id, value) => orElse(id, '', (input) => presetValue(input as HTMLInputElement, value)),
  announce: (id, synthetic) => announce(elementOf(id), synthetic),
  dropdown: (id) => on(id, dropdownOf),
  presetOption: (id, oneBefore) => void on(id, (option) => presetOption(option as HTMLOptionElement, oneBefore)),
  fileInput(id) {
    const input = orElse(id, undefined, fileInputOf);
    if (input?.matches(':disabled')) return DISABLED;
    return input ? { id: idOf(input), multiple: input.multiple } : null;
  },
};

export function startActing(): void {
  watchPresses();
  watchFields();
  watchPickers();
  listen(
    'submit',
    (event) => (lastSubmit = { form: event.target as HTMLFormElement, submitter: (event as SubmitEvent).submitter }),
  );
}
