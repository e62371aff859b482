/** What an action asks of a frame. */
import type { Box, ElementId, Point, Refusal } from './page.ts';

/** How text gets into a field. `value` is for dates, times, sliders and colours. */
export type FieldKind = 'line' | 'lines' | 'rich' | 'editor' | 'value';

export interface Field {
  id: ElementId;
  kind: FieldKind;
  type: string;
  secret: boolean;
}

export interface Choice {
  id: ElementId;
  label: string;
  value: string;
  selected: boolean;
  disabled: boolean;
}

export interface Dropdown {
  id: ElementId;
  kind: 'menu' | 'list' | 'suggestions' | 'custom';
  multiple: boolean;
  /** A list box that is part of the page, with nothing to open or close. */
  alwaysOpen?: boolean;
  /** For a custom dropdown, only those that are showing. */
  choices: Choice[];
  /** The field in which a custom dropdown is searched. */
  searchId?: ElementId;
  /** Its text and values as they stand. */
  shows: string;
}

export interface ScrollState {
  moved: boolean;
  /** A code editor scrolls only by the wheel: this is how far to turn it. */
  wheelBy?: Point;
}

export type ScrollDirection = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

export interface ActingApi {
  /** From now on, only work that starts after this moment counts as busy. */
  beginAction(): number;
  endAction(): void;

  /** Scrolls to the element, and finds a point at which the pointer would be on it. */
  aim(id: ElementId, mustBeEnabled: boolean): Promise<Point | Refusal>;
  /** A point of a child frame, in this frame's terms. */
  throughFrame(id: ElementId, point: Point, mustBeClear: boolean): Point | Refusal;
  /** Stops the next press unless it is on the element. */
  expectPress(id: ElementId): void;
  pressOutcome(): 'landed' | 'missed' | 'unseen';
  box(id: ElementId): Box | Refusal;
  focus(id: ElementId): true | Refusal;
  scroll(id: ElementId | null, direction: ScrollDirection | null): ScrollState | Refusal;
  /** Of the pane that was last scrolled. */
  scrollPosition(): string;
  viewport(): Box & { pageWidth: number; pageHeight: number; pixelRatio: number };
  centreOn(pointInPage: Point): Promise<void>;

  field(id: ElementId): Field | Refusal;
  /** Focuses the field and selects its text. */
  enterField(id: ElementId): true | Refusal;
  caretToEnd(): void;
  /** Stops the field's form from being sent if the page rewrites the field as it is committed. */
  guardSubmit(id: ElementId): void;
  submitWasStopped(): boolean;
  /** `null` if the field has gone, or is an editor that gives its text only when all of it is selected. */
  fieldText(id: ElementId): string | null;
  dropdown(id: ElementId): Dropdown | Refusal;
  fileInput(id: ElementId): { id: ElementId; multiple: boolean } | null | Refusal;
}

/** What gives a page input from within. Only an action's `Input` calls these. */
export interface PageInputApi {
  paste(id: ElementId, text: string): void;
  copySelection(id: ElementId): string;
  /** Sets a value without the page noticing, and hides input events until `announce`. Gives the value as stored. */
  presetValue(id: ElementId, value: string): string;
  /** Lets the page see events again; with `synthetic`, also sends it `input` and `change`. */
  announce(id: ElementId, synthetic: boolean): void;
  /** Moves a native menu, unnoticed, to this option, or to the one before it so that one key press reaches it. */
  presetOption(option: ElementId, oneBefore: boolean): void;
  resubmit(): boolean;
}
