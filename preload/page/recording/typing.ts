/** Records typing by what a field contains after the user's input, rather than by keystrokes. */
import { onTrusted, captureContext, reportGesture, type InputContext } from './gestures.ts';
import { fieldAround, kit } from './kit.ts';

interface Edit {
  number: number;
  context: InputContext;
  before: string;
  last: string;
  /** The original text has remained a prefix throughout. */
  onlyAdds: boolean;
  followsTaken: boolean;
}

let edits = new WeakMap<Element, Edit>();
let editsBegun = 0;
/**
 * Set from a keystroke until the page has handled it. `input` events at other times come from the page's own commands.
 */
let expected: { field: HTMLElement; edit: Edit; takes: 'any' | 'longer'; character?: string } | undefined;

function textOf(field: HTMLElement): string {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return (kit.isEditor(field) ? kit.wholeEditorText(field) : null) ?? field.innerText.replaceAll('\u00a0', ' ');
}

/** Called after a step that may have submitted the fields, so that further typing starts a new edit. */
export function forgetEdits(): void {
  edits = new WeakMap();
  expected = undefined;
}

function editOf(field: HTMLElement): Edit {
  const [known, now] = [edits.get(field), textOf(field)];
  if (known?.last === now) return known;
  const followsTaken = known !== undefined && now === '';
  // Reuse the earlier context: an unnamed field would now be named after its new tags.
  const context = followsTaken ? known.context : captureContext(field);
  const edit = { number: ++editsBegun, context, before: now, last: now, onlyAdds: true, followsTaken };
  edits.set(field, edit);
  return edit;
}

export function expectTyping(field: HTMLElement, takes: 'any' | 'longer', character?: string): void {
  const own = (expected = { field, edit: editOf(field), takes, character });
  // An input mask or editor inserts the text itself, a moment after the key.
  setTimeout(() => {
    if (expected !== own) return;
    syncTyping();
    expected = undefined;
  }, 30);
}

export function syncTyping(): void {
  if (!expected) return;
  const { field, edit, takes, character } = expected;
  const text = textOf(field);
  if (text === edit.last || (takes === 'longer' && text.length < edit.last.length)) return;
  if (text === '' && character && !kit.isSecret(field)) {
    // A character such as a comma has turned the text into a tag.
    expected = undefined;
    return reportGesture(edit.context, { did: 'press', keys: character === ' ' ? 'Space' : character });
  }
  edit.last = text;
  // So that a tag that repeats this text is not mistaken for the record's name.
  kit.rememberTyped(field, kit.describeField(field));
  const isRich = !field.matches('input, textarea') && !kit.isEditor(field);
  const [now = '', old = ''] = [text, edit.before].map((each) => (isRich ? each.replace(/\n+$/, '') : each));
  edit.onlyAdds &&= now.startsWith(old);
  // Existing multi-line text belongs to this record, and must not be replayed over the next record's.
  const hadText = field.localName !== 'input' && old.trim() !== '';
  const append = hadText && edit.onlyAdds;
  const keepsOldText = hadText && !append && [old.slice(0, 20), old.slice(-20)].some((end) => now.includes(end));
  const isSecret = kit.isSecret(field);
  if (isSecret && edit.context !== 'sign-in' && edit.context.subject) edit.context.subject.stableSelector.secret = true;
  reportGesture(edit.context, {
    did: 'type',
    text: isSecret ? '' : now.slice(append ? old.length : 0),
    edit: edit.number,
    append,
    keepsOldText,
    followsTaken: edit.followsTaken,
  });
}

function onChanged(event: Event): void {
  const [first] = event.composedPath();
  const field = fieldAround(first as Element);
  // Native date pickers, sliders and autofill fire no `beforeinput`.
  const isPicked = /^(|insertReplacementText)$/.test((event as Partial<InputEvent>).inputType ?? '');
  if (field && isPicked && expected?.field !== field) {
    expectTyping(field, 'any');
    // The edit was created after the change, so force a difference.
    if (expected) expected.edit.last = '\0';
  }
  if (field === expected?.field) syncTyping();
}

export function watchTyping(): void {
  onTrusted(['beforeinput', 'paste', 'cut', 'compositionupdate'], () => {
    const field = fieldAround(kit.focusedElement());
    syncTyping();
    if (field) expectTyping(field, 'any');
  });
  onTrusted(['input'], onChanged);
}
