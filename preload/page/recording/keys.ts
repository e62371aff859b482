/** Records keys that do something other than type text or move the focus. */
import { modifiersOf, onTrusted, captureContext, sendReport, reportGesture } from './gestures.ts';
import { fieldAround, kit } from './kit.ts';
import { reportClick } from './pointer.ts';
import { expectTyping, forgetEdits, syncTyping } from './typing.ts';

const IGNORED_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified|F6|ContextMenu)$/;
const SCROLLS = /^(Arrow\w+|Page\w+|Home|End| )$/;
const CLICKED_BY = {
  Enter: /^(button|link|tab|option|treeitem|menuitem\w*|combobox|file)$/,
  ' ': /^(button|checkbox|radio|switch|tab|option|menuitem\w*|combobox|file)$/,
};
const EDITING_SHORTCUT = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete)$/i;

let isSpaceHeld = false;
let movesRadio = false;

function keysOf(event: KeyboardEvent): string {
  const key = event.key === ' ' ? 'Space' : event.key;
  // Shift is already reflected in the character.
  const modifiers = modifiersOf(event);
  return key.length === 1 && modifiers.join() === 'Shift' ? key : [...modifiers, key].join('+');
}

function reportPress(event: KeyboardEvent, on: Element | undefined, counts: 'always' | 'if-changed' | 'if-sent'): void {
  const form = on && event.key === 'Enter' ? kit.formSentBy(on, 'Enter') : null;
  if (counts === 'always') forgetEdits();
  reportGesture(captureContext(on), { did: 'press', keys: keysOf(event) }, { counts, form });
}

function onKeyInField(event: KeyboardEvent, field: HTMLElement): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const isLine = field instanceof HTMLInputElement;
  if (key === 'Enter' && isLine) return reportPress(event, field, 'always');
  if (key === 'Enter') {
    // Enter may insert a line break or submit the text.
    expectTyping(field, 'longer');
    return reportGesture(
      captureContext(field),
      { did: 'press', keys: keysOf(event), mayType: true },
      { counts: 'if-changed' },
    );
  }
  if (key === 'Tab' && !kit.isEditor(field)) return reportPress(event, field, 'if-sent');
  const browses = isLine && /^Arrow(Up|Down)$/.test(key) && /^(text|search|email|tel|url)$/.test(field.type);
  if (browses || key === 'Escape') return reportPress(event, field, 'if-changed');
  // Ctrl+Alt types a character on some keyboards.
  const isShortcut = ((ctrlKey || metaKey) && !altKey && !EDITING_SHORTCUT.test(key)) || /^F\d+$/.test(key);
  if (isShortcut) return reportPress(event, field, 'if-changed');
  expectTyping(field, 'any', key.length === 1 && !ctrlKey && !metaKey ? key : undefined);
}

function onKey(event: KeyboardEvent): void {
  const { key } = event;
  movesRadio = false;
  if (IGNORED_KEYS.test(key) || event.isComposing) return;
  syncTyping();
  const focused = kit.focusedElement();
  if (focused?.localName === 'select') return;
  const field = fieldAround(focused);
  const active = focused?.ariaActiveDescendantElement;
  const picks = key === 'Enter' || (key === ' ' && !field);
  if (picks && active && kit.roleOf(active) && kit.inReadPass(() => kit.isSeen(active)))
    return reportClick(active, { did: 'click' }, true, false);
  if (field) return onKeyInField(event, field);

  const control = focused && !focused.matches('html, body') ? focused : undefined;
  const role = (control && kit.roleOf(control)) ?? '';
  const isPlain = modifiersOf(event).length === 0;
  if (control && isPlain && CLICKED_BY[key as keyof typeof CLICKED_BY]?.test(role)) {
    if (event.repeat) return;
    isSpaceHeld = key === ' ';
    return reportClick(control, { did: 'click' }, true, isSpaceHeld);
  }
  movesRadio = key.startsWith('Arrow') && control?.matches('input[type=radio]') === true;
  const movesOnly = SCROLLS.test(key) && (!control || /^(link|option|menuitem\w*|checkbox)$/.test(role));
  const copies = /^Mod\+[ac]$/.test(keysOf(event));
  if (key !== 'Tab' && !movesRadio && !movesOnly && !copies) reportPress(event, control, 'if-changed');
}

export function watchKeys(): void {
  onTrusted(['keydown'], onKey);
  onTrusted(['keyup'], ({ key }) => {
    if (key === ' ' && isSpaceHeld) sendReport({ is: 'release', as: 'click' });
    isSpaceHeld = movesRadio = false;
  });
  // An arrow key in a radio group fires a click on the next button.
  onTrusted(['click'], (event) => {
    const [radio] = event.composedPath();
    if (movesRadio && radio instanceof HTMLInputElement && radio.type === 'radio')
      reportClick(radio, { did: 'click' }, true, false);
    movesRadio = false;
  });
}
