/** Perch's script in each frame of a site. The site's own scripts can neither see nor change it. */
import type { ElementId, PageApi, PageInputApi, Refusal } from '../../app/contract/page.ts';
import { markAction, nextFrame, probe, probeAfterFrame, watchActivity, watchDownloads } from './loading/activity.ts';
import { answer, listen } from './dom/channel.ts';
import { listensForClicks, watchValidation } from './reading/controls.ts';
import { dropdownOf, forgetDropdown, presetOption } from './acting/dropdowns.ts';
import { adoptClosedRoot, elementOf, idOf, queryDeep, STALE, treesOf } from './dom/elements.ts';
import { extract } from './reading/extract.ts';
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
} from './acting/fields.ts';
import { byCss, byWords, describe, match } from './reading/match.ts';
import { setActing, watchPickers } from './acting/pickers.ts';
import { aim, boxOf, DISABLED, expectPress, pressOutcome, throughFrame, watchPresses } from './acting/pointer.ts';
import { read } from './reading/read.ts';
import { scroll, scrollPosition } from './acting/scroll.ts';
import { maskSecrets, watchSecrets } from './dom/secrets.ts';
import { showsSignIn } from './loading/sign-in.ts';
import { isSeen } from './dom/visibility.ts';
import { folded } from './dom/words.ts';

let lastSubmit: { form: HTMLFormElement; submitter: HTMLElement | null } | undefined;

function on<Result>(id: ElementId, act: (element: HTMLElement) => Result): Result | Refusal {
  const element = elementOf(id);
  return element ? act(element) : STALE;
}

function orElse<Result>(id: ElementId, gone: Result, act: (element: HTMLElement) => Result): Result {
  const element = elementOf(id);
  return element ? act(element) : gone;
}

const api: PageApi & PageInputApi = {
  probe: (afterFrame) => (afterFrame ? probeAfterFrame() : probe()),
  showsSignIn,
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

  closedRootCount: () => [...treesOf()].filter((tree) => tree instanceof ShadowRoot && tree.mode === 'closed').length,
  read: (mode, root) =>
    root === null ? read(mode, undefined) : orElse(root, { text: '', gaps: [] }, (element) => read(mode, element)),
  frames: () =>
    queryDeep('iframe, frame')
      .filter((frame) => frame.clientWidth > 1 && isSeen(frame))
      .map(idOf),
  match,
  describe: (id) => on(id, describe),
  hasText: (text, within) =>
    within === null
      ? byWords(folded(text)).length > 0
      : orElse(within, false, (root) => byWords(folded(text), root).length > 0),
  extract(source, fields, offset, limit) {
    if (typeof source === 'number') return on(source, (element) => extract([element], fields, offset, limit));
    const sources = byCss(source);
    return sources
      ? extract(sources, fields, offset, limit)
      : { refused: 'invalid_selector', why: 'is not a ref or valid CSS' };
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
  maskSecrets,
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

/** These take or give elements themselves, by the debugger's handles. */
const handles = {
  elementOf,
  adopt(...nodes: Node[]): void {
    for (const node of nodes) {
      if (node instanceof ShadowRoot) adoptClosedRoot(node);
      else if (node instanceof Element) listensForClicks.add(node);
    }
  },
};

const world = globalThis as { perch?: { watchActivity(): void } };

// A frame's first real document takes over the window of the empty one before it, where this has run already.
if (!world.perch) {
  world.perch = { ...api, ...handles, watchActivity };
  watchSecrets();
  watchValidation();
  watchPresses();
  watchFields();
  watchPickers();
  watchDownloads();
  listen(
    'submit',
    (event) => (lastSubmit = { form: event.target as HTMLFormElement, submitter: (event as SubmitEvent).submitter }),
  );
  answer('prompt', (detail) => prompt(...(JSON.parse(detail) as [string, string])));
}
world.perch.watchActivity();
