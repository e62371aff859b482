/** What the main process asks of Perch's script in each frame of a site. */
import type { ErrorCode } from './errors.ts';

/** An element, by a number that means something only in its own document. */
export type ElementId = number;

/** In text from a frame, an id between two of these stands for a ref, or for a child frame's text. */
export const REF_MARK = '\u0001';
export const FRAME_MARK = '\u0002';

export type ReadMode = 'text' | 'a11y' | 'outline' | 'html';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Reading {
  text: string;
  /** What the text leaves out. */
  gaps: string[];
}

export interface Probe {
  url: string;
  parsed: boolean;
  /** `shell` is a loading sign, or an empty main part, with only navigation or headings around it; `loading` is the sign alone. */
  content: 'none' | 'loading' | 'shell' | 'some';
  /** Beside its content, a part in view says that it is loading. */
  partlyLoading: boolean;
  /** It has a password field, or only a few words: either may mean that it is not the page that was wanted. */
  hasPassword: boolean;
  isSparse: boolean;
  /** It has no script, so what it shows will not change. */
  inert: boolean;
  /** A timer that the load or the action set, a transition, or DOM changes are still under way. */
  busy: boolean;
  /** The action has followed a download link, which shows as neither a request nor a navigation. */
  askedForDownload: boolean;
  /** Counts DOM changes. */
  version: number;
  isPdf: boolean;
}

export interface Match {
  id: ElementId;
  visible: boolean;
  tag: string;
  text: string;
  name?: string;
  type?: string;
  href?: string;
  /** Its whole text, if a `text=` selector named only a part of it. */
  inPart?: string;
}

export interface Refusal {
  refused: ErrorCode;
  why: string;
}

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

export interface PageApi {
  /** With `afterFrame`, first lets the page draw once and run what is due. */
  probe(afterFrame: boolean): Probe | Promise<Probe>;
  showsSignIn(): boolean;
  /** From now on, only work that starts after this moment counts as busy. */
  beginAction(): Probe['version'];
  endAction(): void;

  closedRootCount(): number;
  read(mode: ReadMode, root: ElementId | null): Reading;
  frames(): ElementId[];
  /** `find` takes CSS or text, and matches loosely; `target` takes a selector, and prefers exact text. */
  match(query: string, purpose: 'find' | 'target', limit: number): { count: number; matches: Match[] } | Refusal;
  describe(id: ElementId): Match | Refusal;
  hasText(text: string, within: ElementId | null): boolean;
  extract(
    source: string | ElementId,
    fields: Record<string, string> | null,
    offset: number,
    limit: number,
  ): { count: number; rows: Record<string, string>[] } | Refusal;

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
  maskSecrets(on: boolean): void;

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

/** Called with the name of a password, code or card field, so that addresses can be cleared of its value. */
export const SECRET_FIELD_BINDING = 'perchSecretField';
