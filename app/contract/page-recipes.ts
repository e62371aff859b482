/** The calls that recipes use: building stable selectors, and checking what a page shows after a step. */
import type { ElementId } from './page.ts';

/** A selector step that narrows the search to a row or section. */
export interface Anchor {
  step: string;
  /** The text that it matches, as it appears in the page. */
  text: string;
  /** How many levels above the target it is. -1 tests the target's own text. */
  height: number;
  /** It is marked up as a row or list item. */
  isRow: boolean;
  /** Its text is a field's value. */
  isEntered?: boolean;
  /** Those of the selector's `rivals` that this anchor matches too. */
  rivals: number[];
}

/** The parts from which to build a selector that does not depend on position, or on generated ids or classes. */
export interface StableSelector {
  /** The selector's last step. Empty if the element is itself the row. */
  target: string;
  /** The other elements that `target` matches, each identified by a number. */
  rivals: number[];
  /** Best first. */
  anchors: Anchor[];
  /** A unique attribute selector, for when no text distinguishes the element from its rivals. */
  byMarkup?: string;
  /** An alternative without the variable part of the element's name: a count, or its row's data. */
  loose?: SelectorParts & {
    /** Set if that part may identify the record. An anchor at or below this height must then use a parameter. */
    within?: number;
  };
  /** The state of a checkbox or switch. */
  checked?: boolean;
  secret: boolean;
}

export type SelectorParts = Pick<StableSelector, 'target' | 'rivals' | 'anchors' | 'byMarkup'>;

/** An alert, a confirmation or a field's validation error. */
export interface Message {
  text: string;
  markedAsError?: boolean;
  /** It is marked up as information or as a success, whatever its words say. */
  markedAsInfo?: boolean;
  /** Set if it went before the step ended: the page either took it away, or was left while showing it. */
  gone?: 'withdrawn' | 'left';
}

/** Through this a page reports its messages at moments after which they may be gone. */
export const MESSAGES_BINDING = 'perchMessages';

/** The parts of a page that a recipe checks. */
export interface PageFacts {
  messages: Message[];
  headings: string[];
  /** The page's text, including prefilled field values. */
  text?: string;
  secretHasFocus: boolean;
}

export interface RecipesApi {
  stableSelector(id: ElementId, purpose: 'act' | 'look'): StableSelector | null;
  /** Whether each selector matches something visible. */
  matchesVisible(selectors: string[]): boolean[];
  /** Unless `whole` is set, `text` is omitted for a large page. */
  facts(whole: boolean): PageFacts;
}

/** Joins a target and its anchors into one selector, outermost step first. */
export function narrowedSelector(target: string, anchors: Anchor[]): string {
  const steps = [...anchors, { step: target, height: -0.5 }].sort((one, other) => other.height - one.height);
  return steps.flatMap(({ step }) => step || []).join(' >> ');
}

export function selectorString(text: string): string {
  return `"${text.replace(/\s+/g, ' ').replace(/["\\]/g, '\\$&')}"`;
}

/** A selector step that keeps only one of several interchangeable links. */
export const SAME_LINK = 'same=link';
