/** The calls that the main process makes to a frame while performing an action. */
import type { Box, ElementId, Point, Refusal } from './page.ts';

/** `press` needs an enabled element and a point that hits it directly. For `point`, any part of it will do. */
export type Purpose = 'press' | 'point';

export interface PressTarget {
  /** The element that should receive the press. */
  id: ElementId;
  /** If that element is a frame, the point within its document. */
  inFrame?: Point;
}

export interface Aim extends PressTarget {
  point: Point;
  /** A nearby point on the same element, for the pointer to move in from. */
  near: Point;
  /** A string that stays the same while the element does not move. */
  place: string;
}

export interface PressReceipt {
  hovered: boolean;
  presses: number;
  clicks: number;
  /** The element acted without needing a click, like a menu that opens on button down. */
  actedOnPress: boolean;
  movedFocus?: boolean;
}

/** The state of a checkbox, radio button or switch. */
export interface ToggleState {
  id: ElementId;
  isOn: boolean | 'mixed';
  isRadio: boolean;
  /** It is inside the target, such as a row, and must be aimed at separately. */
  isInside: boolean;
  /** The number of open dialogs. A page may ask for confirmation before it changes the state. */
  dialogs: number;
}

/** A field whose value has changed since it was typed. */
export interface ValueChange {
  field: Field;
  ref: string;
  name: string;
  typed: string;
  held: string;
}

export type Trigger = 'click' | 'Enter' | ' ';

/** Names of security token fields, which mean nothing to the user. */
export const TOKEN_NAME = /token|csrf|xsrf|nonce|secret|viewstate|signature|sesskey|session_?id|^session$/i;

export interface PageField {
  label: string;
  /** Its name and value in a form submission. An unchecked box has no value. */
  name: string;
  value?: string;
  /** The value as displayed. Absent if the field is empty and was not cleared by an edit. */
  shown?: string;
  hidden: boolean;
  secret: boolean;
}

/** What a click or key would submit or open, as predicted from the markup. */
export interface PredictedEffect {
  id: ElementId;
  role: string;
  name: string;
  /** The form that it submits, with the name of the submit button. */
  form?: { posts: boolean; address: string; button: string };
  /** Its URL, if it is a plain link. */
  link?: string;
  /** Its markup suggests that it opens a menu or dialog. */
  opensMore: boolean;
  row: string;
  /** The text of the selected rows, for a control outside any row, such as a toolbar's Delete. */
  selected: string;
  /** The fields that it may submit. */
  fields: PageField[];
  /** A fingerprint of all the document's field values. Never shown. */
  entered: string;
}

export interface KeyReceipt {
  /** Increases with each key or text that the element receives. */
  taken: number;
  /** It has the focus, and no key has gone elsewhere. */
  focused: boolean;
  gone: boolean;
  /** The ref of the element that has the focus instead. */
  holder?: string;
}

/**
 * How text is entered. `value` is for native date, time, range and colour inputs, and `stepper` for widgets that are set
 * with arrow keys. A `segmented` date is typed part by part. A `terminal`'s text cannot be read back.
 */
export type FieldKind = 'line' | 'lines' | 'rich' | 'editor' | 'value' | 'stepper' | 'segmented' | 'terminal';

export interface Field {
  id: ElementId;
  kind: FieldKind;
  type: string;
  secret: boolean;
  /** -1 if there is no limit. */
  maxLength: number;
  /** The decimal separator of the page's language. */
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
  /** The text to type over the selection, or `null` if nothing needs to change. */
  typed: string | null;
  /** The field's expected text afterwards. */
  whole: string;
}

/**
 * Finds `words` in `text`, in any Unicode normalization. If there is no exact match, inner white space may differ.
 * Leading and trailing white space is never extended, since that would swallow an indent or a line break.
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
  /** Its markup suggests a command rather than a value. */
  isCommand?: boolean;
}

export interface Dropdown {
  id: ElementId;
  /** `gone` if choosing removed it from the page. `shows` is then the text that replaced it. */
  kind: 'menu' | 'list' | 'suggestions' | 'custom' | 'gone';
  multiple: boolean;
  /** It is an inline list box, which does not open or close. */
  alwaysOpen?: boolean;
  /** It has `aria-expanded="true"`. */
  expanded?: boolean;
  /** For a custom dropdown, only the rendered options. */
  choices: Choice[];
  openerId?: ElementId;
  /** A custom dropdown's search field. */
  searchId?: ElementId;
  /** Escape might close the surrounding dialog, because the list is not a modal layer of its own. */
  sharesEscape?: boolean;
  /** The list's OK button. */
  confirmId?: ElementId;
  /** The pieces of text that it displays. */
  shows: string[];
  /** Its input's value, which may be a choice or just a search. */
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
  /** From now on, only new work counts as busy, and unexpected input is blocked. Returns the mutation count. */
  beginAction(): number;
  endAction(): void;
  /** Stops blocking input, for actions that have no single target. */
  admitAll(): void;
  formWasRefused(): boolean;
  describeControl(id: ElementId): { role: string; name: string; secret: boolean } | null;
  /** With a `null` id, describes the focused element. */
  commitment(id: ElementId | null, trigger: Trigger): PredictedEffect | null;
  formSentBy(id: ElementId | null, trigger: Trigger): PredictedEffect['form'] | null;
  /** The element's box, without scrolling to it. */
  place(id: ElementId): Box | Refusal;

  /** Scrolls to the element and finds a point at which the pointer hits it. */
  aim(id: ElementId, purpose: Purpose, steady: boolean): Promise<Aim | Refusal>;
  /** With `asSeen`, refuses if the last screenshot showed something else at the point. */
  spotAt(point: Point, asSeen: boolean): PressTarget | Refusal;
  idAt(point: Point): ElementId;
  rememberScreenshot(area: Box | null): void;
  /** Converts a point in a child frame to this frame's coordinates. */
  throughFrame(id: ElementId, point: Point, mustBeClear: boolean): Point | Refusal;
  expectPress(id: ElementId): true | Refusal;
  pressReceipt(): PressReceipt;
  withholdPress(): void;
  /** Called with the button down on this control. Resolves once the page has had time to reformat the blurred field. */
  awaitRewriting(id: ElementId): Promise<void>;
  /** The ancestor that may reveal a hidden element when hovered. */
  hoverHost(id: ElementId): ElementId | null;
  toggleState(id: ElementId, loosely: boolean): ToggleState | null;
  /** Like `toggleState`, but follows the element through a re-render. */
  toggleStateAfterClick(id: ElementId): ToggleState | null;
  wasDropped(): boolean;
  /** Whether any element is still moving after the next frame. */
  isSliding(): Promise<boolean>;
  nextFrame(): Promise<void>;
  box(id: ElementId): Box | Refusal;
  /** Scrolls, or returns the wheel delta if wheel input is needed instead. */
  scroll(id: ElementId | null, direction: ScrollDirection | null, byWheel: boolean): Point | null | Refusal;
  /** The state of the last scrolled pane. */
  scrollState(): ScrollState;
  viewport(): Box & { pageWidth: number; pageHeight: number; pixelRatio: number };
  scrollPageTo(corner: Point): Promise<void>;

  field(id: ElementId): Field | Refusal;
  focus(id: ElementId): true | Refusal;
  /** Focuses the field and expects keys there. Later calls apply to this field, even if the page re-renders it. */
  enterField(id: ElementId, selectText: boolean): Promise<true | Refusal>;
  expectKeys(id: ElementId): void;
  keyReceipt(): Promise<KeyReceipt>;
  /** Waits briefly for a re-rendered field to regain the focus. */
  regainsFocus(): Promise<boolean>;
  rememberTyped(): void;
  /** For each value in a text such as "ann, bob", how many chips in the field's widget show it. */
  chipCounts(id: ElementId, text: string): number[];
  /** Whether the field has turned the typed text into chips, given the counts from before it was typed. */
  becameChips(text: string, before: number[]): boolean;
  /** Changes to the typed fields that this control, or Enter, would submit. `null` if it submits none. */
  changedValues(id: ElementId | null): ValueChange[] | null;
  caretToEnd(): Promise<void>;
  selectPassage(find: string, replacement: string): Promise<Passage>;
  /** `null` if the field is gone, or is an editor whose text is available only by selecting all of it. */
  typedText(): string | null;
  stepper(afterFrames: number): Promise<Stepper | null>;
  parts(id: ElementId): Stepper[];
  /** Blocks the form's submission if the page changes the field's value as it is committed. */
  guardSubmit(): void;
  submitWasStopped(): boolean;

  /** Later calls apply to this dropdown, even if the page re-renders it. */
  takeDropdown(id: ElementId): Dropdown | Refusal;
  /** Pass `isClosed` if nothing that is currently visible is one of its options. */
  dropdown(isClosed: boolean): Dropdown | null;
  scrollOptions(to: 'top' | 'down'): Promise<boolean>;
  /** Removes the focus, which closes most lists. */
  leaveDropdown(): void;
  chipsLike(label: string): Chip[];
  fileInput(id: ElementId): { id: ElementId; multiple: boolean } | null | Refusal;
}

/** Calls that give a page input from inside it. Only an action's `Input` may use them. */
export interface PageInputApi {
  /** Returns whether the page handled the paste. */
  paste(text: string): boolean;
  copySelection(): string;
  /**
   * Replaces the selection without firing events; the next key fires them. The caret ends `caretOffset` characters
   * after the text.
   */
  presetText(text: string, caretOffset: number): boolean;
  /** Sets a value, and suppresses input events until `resumeEvents`. Returns the value as stored. */
  setValueSilently(id: ElementId, value: string): string;
  /** Stops suppressing events. With `synthetic`, also fires `input` and `change`. */
  resumeEvents(id: ElementId, synthetic: boolean): void;
  /** Silently selects this option of a native menu, or the one before it so that one key press reaches it. */
  presetOption(option: ElementId, oneBefore: boolean): void;
  /** Selects the option if the page swallowed that key press. If it did so, the page has yet to hear of it. */
  finishChoice(option: ElementId): boolean;
  resubmit(): boolean;
}
