/** What the person puts in fields. What counts is what the field holds after their input. */
import { onInput, sceneOf, tellGesture, type Scene } from './gestures.ts';
import { fieldAround, kit } from './kit.ts';

interface Edit {
  number: number;
  scene: Scene;
  before: string;
  last: string;
  /** The text that was there has stayed in front all along. */
  onlyAdds: boolean;
  followsTaken: boolean;
}

let edits = new WeakMap<Element, Edit>();
let editsBegun = 0;
/** Set from a key until the page has had its turn. A page's own editing commands raise `input` too, at other times. */
let expected: { field: HTMLElement; edit: Edit; takes: 'any' | 'longer'; character?: string } | undefined;

function textOf(field: HTMLElement): string {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value;
  return (kit.isEditor(field) ? kit.wholeEditorText(field) : null) ?? field.innerText.replaceAll('\u00a0', ' ');
}

/** After a step that may have sent them, the fields' texts are the page's own again. */
export function forgetEdits(): void {
  edits = new WeakMap();
  expected = undefined;
}

function editOf(field: HTMLElement): Edit {
  const [known, now] = [edits.get(field), textOf(field)];
  if (known?.last === now) return known;
  const followsTaken = known !== undefined && now === '';
  // A field with no name of its own would now be named by its tags.
  const scene = followsTaken ? known.scene : sceneOf(field);
  const edit = { number: ++editsBegun, scene, before: now, last: now, onlyAdds: true, followsTaken };
  edits.set(field, edit);
  return edit;
}

export function expectTyping(field: HTMLElement, takes: 'any' | 'longer', character?: string): void {
  const own = (expected = { field, edit: editOf(field), takes, character });
  // A mask or an editor puts the text in by itself, a moment after the key.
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
    // A comma has made a tag of the text.
    expected = undefined;
    return tellGesture(edit.scene, { did: 'press', keys: character === ' ' ? 'Space' : character });
  }
  edit.last = text;
  // So that a tag that only repeats this text is not taken for the record's name.
  kit.rememberTyped(field, kit.describeField(field));
  const isRich = !field.matches('input, textarea') && !kit.isEditor(field);
  const [now = '', old = ''] = [text, edit.before].map((each) => (isRich ? each.replace(/\n+$/, '') : each));
  edit.onlyAdds &&= now.startsWith(old);
  // A record's long text is its own, and must not be written over the next record's.
  const hadText = field.localName !== 'input' && old.trim() !== '';
  const append = hadText && edit.onlyAdds;
  const keepsOldText = hadText && !append && [old.slice(0, 20), old.slice(-20)].some((end) => now.includes(end));
  const isSecret = kit.isSecret(field);
  if (isSecret && edit.scene !== 'sign-in' && edit.scene.subject) edit.scene.subject.lasting.secret = true;
  tellGesture(edit.scene, {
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
  // The browser's own calendars, sliders and suggestions announce nothing beforehand.
  const isPicked = /^(|insertReplacementText)$/.test((event as Partial<InputEvent>).inputType ?? '');
  if (field && isPicked && expected?.field !== field) {
    expectTyping(field, 'any');
    // The edit has begun from the new text.
    if (expected) expected.edit.last = '\0';
  }
  if (field === expected?.field) syncTyping();
}

export function watchTyping(): void {
  onInput(['beforeinput', 'paste', 'cut', 'compositionupdate'], () => {
    const field = fieldAround(kit.focusedElement());
    syncTyping();
    if (field) expectTyping(field, 'any');
  });
  onInput(['input'], onChanged);
}
