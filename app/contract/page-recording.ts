/** What a frame reports about the user's input while a job is being recorded. */
import type { PredictedEffect } from './page-acting.ts';
import type { StableSelector, PageFacts } from './page-recipes.ts';
import type { ElementId } from './page.ts';

export const RECORDING_BINDING = 'perchRecorded';

/** The target of an input, as it was just before the input. */
export interface InputTarget {
  id: ElementId;
  stableSelector: StableSelector;
  role: string;
  name: string;
  isField: boolean;
  /** It opens a list of options. */
  isDropdown: boolean;
  /** Its label, if it is an option of an open single-choice dropdown. */
  choice?: string;
}

export type RecordedInput =
  | { did: 'click'; button?: 'right' | 'middle'; modifiers?: string[] }
  | { did: 'hover' }
  /** With `mayType`, the press is dropped if the field turns out to have taken it as text. */
  | { did: 'press'; keys: string; mayType?: boolean }
  /**
   * `edit` is the same for all typing that started from the same text. `text` is empty for a secret field.
   * `followsTaken` means that the page removed the field's earlier text, as when it makes a tag.
   * `keepsOldText` means that the field was edited, and still holds the start or the end of its earlier text.
   */
  | { did: 'type'; text: string; edit: number; append: boolean; keepsOldText: boolean; followsTaken: boolean }
  | { did: 'choose'; values: string[] }
  /** A table has no `value`. */
  | { did: 'read'; value?: { name: string; text: string } }
  | { did: 'cannot'; what: 'canvas' | 'drag' | 'drop' | 'slider' | 'empty-space' };

export interface Gesture {
  userInput: RecordedInput;
  subject?: InputTarget;
  /** When it becomes a step: always, only if the page then changes, or only if it sends a request or navigates. */
  counts: 'always' | 'if-changed' | 'if-sent';
  /** Its effects come when the button or key is released. */
  isHeld?: boolean;
  form?: PredictedEffect['form'] | null;
  facts: PageFacts;
  /** The document's mutation count. */
  version: number;
}

export type RecordingReport =
  | { is: 'gesture'; gesture: Gesture }
  /** How the held gesture ended. */
  | { is: 'release'; as: 'click' | 'double-click' | 'drag' | 'nothing' }
  /** Any pointer press, whether or not it is a step. */
  | { is: 'pointer' }
  | { is: 'sign-in' }
  | { is: 'marking-cancelled' };

export type ReadableKind = 'table' | 'value';

export interface RecorderApi {
  /** Makes the next click pick something to read, and lists the candidates. `null` cancels picking. */
  offer(kind: ReadableKind | null): { id: ElementId; words: string }[];
  outline(id: ElementId | null): void;
  mark(id: ElementId): void;
}
