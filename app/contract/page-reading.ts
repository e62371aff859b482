/** The calls that read a frame's content. */
import type { ElementId, Refusal } from './page.ts';

export type ReadMode = 'text' | 'a11y' | 'outline' | 'article' | 'html';

export interface Reading {
  text: string;
  /** Notes on content that the text leaves out. */
  gaps: string[];
}

export const CLICK_EVENTS = new Set(['click', 'mousedown', 'pointerdown', 'dblclick']);

/** Kinds of change, most important first, for when not all of them fit in an answer. */
export const WEIGHTS = ['dialog', 'message', 'beside the target', 'opened', 'form', 'ordinary', 'routine'] as const;

/** A line that was added (`+`), removed (`-`), shown only briefly (`~`), or moved (a space). */
export interface Change {
  sign: '+' | '-' | '~' | ' ';
  text: string;
  weight: (typeof WEIGHTS)[number];
  /** Also set for a message whose weight is `dialog`. */
  isMessage?: boolean;
}

export interface Changes {
  /** In page order. */
  lines: Change[];
  /** The number of further lines left out, by sign. */
  more: Partial<Record<Change['sign'], number>>;
}

export interface PendingScan {
  /** The subtrees to scan for new listeners and closed shadow roots, or `null` for the whole document. */
  roots: ElementId[] | null;
  /** The URLs of cross-origin style sheets whose text is needed. */
  sheets: string[];
}

/**
 * Selects any page's main content. Only reads use it, since a wait for `main` must not be satisfied by an empty shell.
 */
export const MAIN_CONTENT = ':main-content';

/** The number of candidates that an error lists. */
export const MAX_CANDIDATES = 8;

export interface Match {
  id: ElementId;
  visible: boolean;
  tag: string;
  text: string;
  name?: string;
  type?: string;
  href?: string;
  /** Its full text, if a `text=` selector matched only part of it. */
  inPart?: string;
}

/** The part that all selector results share. */
export interface SelectorResult {
  /** The frames that `A >> B` continues into, each with the rest of the selector. */
  onward: { id: ElementId; rest: string }[];
}

export interface Matches extends SelectorResult {
  count: number;
  matches: Match[];
  /** Reasons why something that was not found may still be in the page. */
  gaps?: string[];
}

export type Row = Record<string, string>;

export interface Rows extends SelectorResult {
  count: number;
  rows: Row[];
  /** Why rows or cells are empty. */
  gaps?: string[];
  /** The source is a virtual list, so the rows must be collected with `gatherMore`. */
  isGathering?: boolean;
}

export interface Gathered {
  rows: Row[];
  /** The number of rows encountered, which may exceed the limit. */
  seen: number;
  reachedEnd: boolean;
  /** The number of rows that the list declares. */
  total?: number;
}

export interface ReadingApi {
  pendingScan(): PendingScan;
  learnSheet(url: string, text: string): void;
  closedRootCount(root: ElementId | null): number;
  /**
   * Takes a snapshot under this serial. Returns a hash of each line, so that a later document can omit repeated lines.
   */
  snapshot(serial: number): number[];
  /** Records what is visible now, in case it disappears before the action ends. */
  recordTransient(): void;
  /** The changes since that snapshot. A new document returns the lines whose hashes are not in `known`. */
  changes(serial: number, known: number[]): Changes;
  /** Updates refs for the current page. With `onlyEarlier`, does so only if the whole page has been read before. */
  syncRefs(onlyEarlier: boolean): void;
  /**
   * Describes a ref's element, following any re-render, or refuses with `candidates` if it is gone. Returns `null` if
   * the page has changed and must first be scanned for listeners and closed shadow roots.
   */
  checkRef(id: ElementId, isRevealed: boolean): Match | (Refusal & { candidates?: Match[] }) | null;
  /** The closest matches for a selector that matches nothing. */
  nearest(selector: string): Match[];
  read(mode: ReadMode, root: ElementId | null): Reading;
  frames(): ElementId[];
  match(selector: string, within: ElementId | null, limit: number): Matches | Refusal;
  /** Takes a selector or text, and matches text loosely. */
  find(query: string, within: ElementId | null, limit: number): Matches | Refusal;
  isWords(selector: string): boolean;
  hasText(text: string, within: ElementId | null): boolean;
  /** With an empty selector, extracts from `within` itself. */
  extract(selector: string, within: ElementId | null, fields: Row | null, limit: number): Rows | Refusal;
  /** Scrolls one step further. Returns false when finished. */
  gatherMore(): Promise<boolean>;
  endGathering(): Gathered;
}
