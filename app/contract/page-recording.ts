/** What a frame tells of the person's input while a job is being recorded. */
import type { Commitment } from './page-acting.ts';
import type { Lasting, PageFacts } from './page-recipes.ts';
import type { ElementId } from './page.ts';

export const RECORDING_BINDING = 'perchRecorded';

/** The element that got an input, as it was just before. */
export interface Subject {
  id: ElementId;
  lasting: Lasting;
  role: string;
  name: string;
  isField: boolean;
  /** It opens a list of options. */
  isDropdown: boolean;
  /** Its label, if it is an option of an open dropdown that takes only one. */
  choice?: string;
}

export type Deed =
  | { did: 'click'; button?: 'right' | 'middle'; modifiers?: string[] }
  | { did: 'hover' }
  /** With `mayType`, it is no step if the field then turns out to have taken it as text. */
  | { did: 'press'; keys: string; mayType?: boolean }
  /**
   * `edit` is the same for all typing that began from the same text. A secret field gives no text. With
   * `followsTaken`, the page has taken the field's earlier text out of it, as for a tag.
   */
  | { did: 'type'; text: string; edit: number; append: boolean; keepsOldText: boolean; followsTaken: boolean }
  | { did: 'choose'; values: string[] }
  /** A table has no `value`. */
  | { did: 'read'; value?: { name: string; text: string } }
  | { did: 'cannot'; what: 'canvas' | 'drag' | 'drop' | 'slider' | 'empty-space' };

export interface Gesture {
  deed: Deed;
  subject?: Subject;
  /** Whether it is a step in any case, only if the page then changes, or only if it sends something or leads somewhere. */
  counts: 'always' | 'if-changed' | 'if-sent';
  /** Its effects come when the button or the key is let go. */
  isHeld?: boolean;
  form?: Commitment['form'] | null;
  facts: PageFacts;
  /** The count of the document's changes. */
  version: number;
}

export type RecordingReport =
  | { is: 'gesture'; gesture: Gesture }
  /** How the gesture that was held has ended. */
  | { is: 'release'; as: 'click' | 'double-click' | 'drag' | 'nothing' }
  /** Any press of the pointer, step or not. */
  | { is: 'pointer' }
  | { is: 'sign-in' }
  | { is: 'marking-cancelled' };

export type Markable = 'table' | 'value';

export interface RecorderApi {
  /** Makes the next click mark something to be read, and lists what there is. `null` ends that. */
  offer(kind: Markable | null): { id: ElementId; words: string }[];
  outline(id: ElementId | null): void;
  mark(id: ElementId): void;
}
