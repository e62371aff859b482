/** What an action asks of a frame. */
import type { Box, ElementId, Point, Refusal } from './page.ts';

/** A press needs an enabled element and a point of its own. To point at one, any part of it will do. */
export type Purpose = 'press' | 'point';

export interface Spot {
  /** The element that is to get the press. */
  id: ElementId;
  /** If that is a frame, the point in its document. */
  inFrame?: Point;
}

export interface Aim extends Spot {
  point: Point;
  /** Beside the point, on the same element, for the pointer to come from. */
  near: Point;
  /** The same for as long as the element stands still. */
  place: string;
}

export interface PressReceipt {
  hovered: boolean;
  presses: number;
  clicks: number;
  /** It needs no click to do its work, as with a menu that opens when the button goes down. */
  actedOnPress: boolean;
  movedFocus?: boolean;
}

/** How a checkbox, a radio button or a switch stands. */
export interface Tick {
  id: ElementId;
  isOn: boolean | 'mixed';
  isRadio: boolean;
  /** It is only in what was named, as in a row, and has to be aimed at itself. */
  isInside: boolean;
  /** How many are open. A page may ask before it changes the state. */
  dialogs: number;
}

/** A field that holds another text than when it was typed in. */
export interface Drift {
  field: Field;
  ref: string;
  name: string;
  typed: string;
  held: string;
}

export type Trigger = 'click' | 'Enter' | ' ';

/** The names of fields that a site fills for its own protection, and that tell a person nothing. */
export const TOKEN_NAME = /token|csrf|xsrf|nonce|secret|viewstate|signature|sesskey|session_?id|^session$/i;

export interface PageField {
  label: string;
  /** Its name in a form, and its value there. An unticked box has no value. */
  name: string;
  value?: string;
  /** As a person would read it. Absent if it is empty and nobody has emptied it. */
  shown?: string;
  hidden: boolean;
  secret: boolean;
}

/** What a click or a key would set off, as far as the page says beforehand. */
export interface Commitment {
  id: ElementId;
  role: string;
  name: string;
  /** The form that it sends, with the name of the button that does. */
  form?: { posts: boolean; address: string; button: string };
  /** Where it leads, if it is a plain link. */
  link?: string;
  /** By its markup, it opens a menu or a dialog. */
  opensMore: boolean;
  row: string;
  /** The rows that are selected, where it stands in none of its own, as a toolbar's Delete does. */
  selected: string;
  /** Those that it may send. */
  fields: PageField[];
  /** The same for as long as no field of the document changes. Never shown. */
  entered: string;
}

export interface KeyReceipt {
  /** Grows with each key or text that the element gets. */
  taken: number;
  /** It has the focus, and no key has missed it. */
  focused: boolean;
  gone: boolean;
  /** The ref of what has the focus instead. */
  holder?: string;
}

/**
 * How text gets into a field. `value` is for the browser's own dates, times, sliders and colours; `steps` for what
 * obeys arrow keys; `parts` for a date typed part by part; `keys` for a terminal, which keeps no text to read back.
 */
export type FieldKind = 'line' | 'lines' | 'rich' | 'editor' | 'value' | 'steps' | 'parts' | 'keys';

export interface Field {
  id: ElementId;
  kind: FieldKind;
  type: string;
  secret: boolean;
  /** -1 for none. */
  maxLength: number;
  /** In the page's language. */
  decimalMark: string;
}

export interface Stepper {
  id: ElementId;
  now: number | null;
  min: number | null;
  max: number | null;
  name: string;
  text: string;
}

export interface Passage {
  count: number;
  /** What to type over the selection; `null` if nothing is to change. */
  typed: string | null;
  /** The text as it should then be. */
  whole: string;
}

/**
 * Where a text has these words, however their accents are composed. Only if it has them nowhere as they are spaced may
 * the gaps between them differ. A gap at either end never grows, since it would take an indent or a line break with it.
 */
export function occurrences(text: string, words: string): { start: number; end: number }[] {
  const forms = [...new Set([words, words.normalize('NFC'), words.normalize('NFD')])].map((form) =>
    form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\r\n?/g, '\n'),
  );
  const matches = (patterns: string[]): RegExpExecArray[] => [
    ...text.matchAll(new RegExp(patterns.join('|').replace(/[ \u00a0]/g, '[ \\u00a0]'), 'g')),
  ];
  const exact = matches(forms);
  const found = exact.length > 0 ? exact : matches(forms.map((form) => form.replace(/(?<=\S)\s+(?=\S)/g, '\\s+')));
  return found.map(({ index, 0: whole }) => ({ start: index, end: index + whole.length }));
}

export interface Choice {
  id: ElementId;
  label: string;
  value: string;
  selected: boolean;
  disabled: boolean;
  /** By its markup, it does something rather than being chosen. */
  isCommand?: boolean;
}

export interface Dropdown {
  id: ElementId;
  /** `gone` once a choice has taken it away; `shows` is then what stands in its place. */
  kind: 'menu' | 'list' | 'suggestions' | 'custom' | 'gone';
  multiple: boolean;
  /** A list box that is part of the page, with nothing to open or close. */
  alwaysOpen?: boolean;
  /** It says that it is open. */
  expanded?: boolean;
  /** For a custom dropdown, only those that are drawn. */
  choices: Choice[];
  openerId?: ElementId;
  /** The field in which a custom dropdown is searched. */
  searchId?: ElementId;
  /** Escape could close the dialog that it is in, since its list is no modal layer of its own. */
  sharesEscape?: boolean;
  /** The list's OK button. */
  confirmId?: ElementId;
  /** Each piece of text on it. */
  shows: string[];
  /** What its input holds, which may be a choice or only a search. */
  typed: string;
}

export interface Chip {
  label: string;
  removerId?: ElementId;
}

export interface ScrollState {
  moved: boolean;
  position: string;
}

export type ScrollDirection = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

export interface ActingApi {
  /** From now on, only work that starts after this moment counts as busy, and only expected input gets in. */
  beginAction(): number;
  endAction(): void;
  /** For input that has no one target. */
  admitAll(): void;
  formWasRefused(): boolean;
  describeControl(id: ElementId): { role: string; name: string; secret: boolean } | null;
  /** Without an id, of what has the focus. */
  commitment(id: ElementId | null, trigger: Trigger): Commitment | null;
  formSentBy(id: ElementId | null, trigger: Trigger): Commitment['form'] | null;
  /** Its box, without scrolling. */
  place(id: ElementId): Box | Refusal;

  /** Scrolls to the element, and finds a point at which the pointer would be on it. */
  aim(id: ElementId, purpose: Purpose, steady: boolean): Promise<Aim | Refusal>;
  /** With `asSeen`, refuses if the last screenshot showed something else there. */
  spotAt(point: Point, asSeen: boolean): Spot | Refusal;
  idAt(point: Point): ElementId;
  rememberSight(area: Box | null): void;
  /** A point of a child frame, in this frame's terms. */
  throughFrame(id: ElementId, point: Point, mustBeClear: boolean): Point | Refusal;
  expectPress(id: ElementId): true | Refusal;
  pressReceipt(): PressReceipt;
  withholdPress(): void;
  /** With the button down on this control, ends once the page has had time to rewrite the field that it left. */
  awaitRewriting(id: ElementId): Promise<void>;
  /** What may show a hidden element when it is hovered over. */
  hoverHost(id: ElementId): ElementId | null;
  tick(id: ElementId, loosely: boolean): Tick | null;
  /** Of the element or its successor. */
  tickAfter(id: ElementId): Tick | null;
  wasDropped(): boolean;
  /** After the next frame, whether anything is on its way to another place. */
  isSliding(): Promise<boolean>;
  nextFrame(): Promise<void>;
  box(id: ElementId): Box | Refusal;
  /** Gives how far to turn the wheel, where that is to do the scrolling. */
  scroll(id: ElementId | null, direction: ScrollDirection | null, byWheel: boolean): Point | null | Refusal;
  /** Of the pane that was last scrolled. */
  scrollState(): ScrollState;
  viewport(): Box & { pageWidth: number; pageHeight: number; pixelRatio: number };
  scrollPageTo(corner: Point): Promise<void>;

  field(id: ElementId): Field | Refusal;
  focus(id: ElementId): true | Refusal;
  /** Focuses the field and expects keys there. What follows is about this field, even if the page draws it anew. */
  enterField(id: ElementId, selectText: boolean): Promise<true | Refusal>;
  expectKeys(id: ElementId): void;
  keyReceipt(): Promise<KeyReceipt>;
  /** Waits briefly for a field that was drawn anew to get the focus back. */
  regainsFocus(): Promise<boolean>;
  rememberTyped(): void;
  /** Of the typed fields that this control, or else Enter, would send. `null` if there are none. */
  driftBefore(id: ElementId | null): Drift[] | null;
  caretToEnd(): Promise<void>;
  selectPassage(find: string, replacement: string): Promise<Passage>;
  /** `null` if the field has gone, or is an editor that gives its text only when all of it is selected. */
  typedText(): string | null;
  stepper(afterFrames: number): Promise<Stepper | null>;
  parts(id: ElementId): Stepper[];
  /** Stops the field's form from being sent if the page rewrites the field as it is committed. */
  guardSubmit(): void;
  submitWasStopped(): boolean;

  /** What follows is about this dropdown, even if the page draws it anew. */
  takeDropdown(id: ElementId): Dropdown | Refusal;
  /** `isClosed` says that nothing now in view is one of its options. */
  dropdown(isClosed: boolean): Dropdown | null;
  scrollOptions(to: 'top' | 'down'): Promise<boolean>;
  /** Takes the focus away, which closes most lists. */
  leaveDropdown(): void;
  chipsLike(label: string): Chip[];
  fileInput(id: ElementId): { id: ElementId; multiple: boolean } | null | Refusal;
}

/** What gives a page input from within. Only an action's `Input` calls these. */
export interface PageInputApi {
  /** Whether the page took it. */
  paste(text: string): boolean;
  copySelection(): string;
  /** Puts text over the selection without the page noticing. The next key tells it. The caret ends `shift` past it. */
  presetText(text: string, shift: number): boolean;
  /** Sets a value without the page noticing, and hides input events until `announce`. Gives the value as stored. */
  presetValue(id: ElementId, value: string): string;
  /** Lets the page see events again; with `synthetic`, also sends it `input` and `change`. */
  announce(id: ElementId, synthetic: boolean): void;
  /** Moves a native menu, unnoticed, to this option, or to the one before it so that one key press reaches it. */
  presetOption(option: ElementId, oneBefore: boolean): void;
  resubmit(): boolean;
}
