/** What a frame shows. */
import type { ElementId, Refusal } from './page.ts';

export type ReadMode = 'text' | 'a11y' | 'outline' | 'article' | 'html';

export interface Reading {
  text: string;
  /** What the text leaves out. */
  gaps: string[];
}

export const CLICK_EVENTS = new Set(['click', 'mousedown', 'pointerdown', 'dblclick']);

/** From the first to be told to the last, where not all of them fit. */
export const WEIGHTS = ['dialog', 'message', 'beside the target', 'opened', 'form', 'ordinary', 'routine'] as const;

/** A line that appeared (`+`), went (`-`), showed only for a moment (`~`), or moved (a space). */
export interface Change {
  sign: '+' | '-' | '~' | ' ';
  text: string;
  weight: (typeof WEIGHTS)[number];
  /** Also where it is told with its dialog. */
  isMessage?: boolean;
}

export interface Changes {
  /** In page order. */
  lines: Change[];
  /** How many more there are, of which none could fit in an answer. */
  more: Partial<Record<Change['sign'], number>>;
}

export interface Unrevealed {
  /** Where to look for new listeners and closed shadow roots; `null` for everywhere. */
  roots: ElementId[] | null;
  /** The addresses of style sheets whose text is needed. */
  sheets: string[];
}

/** A selector for the main part of any page. Only a read asks for it: a wait for `main` must not end on an empty shell. */
export const MAIN_CONTENT = ':main-content';

/** How many matches a failure offers. */
export const MOST_CANDIDATES = 8;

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

/** An answer about a selector. */
export interface Selected {
  /** The frames that `A >> B` leads into, with the rest of the selector. */
  onward: { id: ElementId; rest: string }[];
}

export interface Matches extends Selected {
  count: number;
  matches: Match[];
  /** Why what was not found may be there all the same. */
  gaps?: string[];
}

export type Row = Record<string, string>;

export interface Rows extends Selected {
  count: number;
  rows: Row[];
  /** Why rows or cells are empty. */
  gaps?: string[];
  /** The rows are those of a virtual list, and `gatherMore` has to scroll through it. */
  isGathering?: boolean;
}

export interface Gathered {
  rows: Row[];
  /** How many rows have been drawn, which may be more than were asked for. */
  seen: number;
  reachedEnd: boolean;
  /** How many the list says that it has. */
  total?: number;
}

export interface ReadingApi {
  unrevealed(): Unrevealed;
  learnSheet(url: string, text: string): void;
  closedRootCount(root: ElementId | null): number;
  /** Remembers the page under this serial. Gives a hash of each line, for a later document to leave out. */
  snapshot(serial: number): number[];
  /** Notes what shows now, in case it has gone by the end. */
  glimpse(): void;
  /** Since that snapshot. A document that has none gives the lines whose hashes are not `known`. */
  changes(serial: number, known: number[]): Changes;
  /** Notes what each ref stands for. With `onlyEarlier`, only if the whole page has been read before. */
  syncRefs(onlyEarlier: boolean): void;
  /**
   * Moves the ref to its element's successor if need be, and describes it. Refuses it, with `candidates`, if there is
   * none. `null` if the page has changed, and has to be revealed first.
   */
  checkRef(id: ElementId, isRevealed: boolean): Match | (Refusal & { candidates?: Match[] }) | null;
  /** What comes closest to a selector that fits nothing. */
  nearest(selector: string): Match[];
  read(mode: ReadMode, root: ElementId | null): Reading;
  frames(): ElementId[];
  match(selector: string, within: ElementId | null, limit: number): Matches | Refusal;
  /** Takes a selector or text, and matches text loosely. */
  find(query: string, within: ElementId | null, limit: number): Matches | Refusal;
  isWords(selector: string): boolean;
  hasText(text: string, within: ElementId | null): boolean;
  /** With no selector, `within` itself is the source. */
  extract(selector: string, within: ElementId | null, fields: Row | null, limit: number): Rows | Refusal;
  /** Scrolls one step further. False once there is no more to do. */
  gatherMore(): Promise<boolean>;
  endGathering(): Gathered;
}
