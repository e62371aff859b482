/** What a recipe needs to know of a frame: how to find an element again, and what the page says of a step. */
import type { ElementId } from './page.ts';

/** A part of a selector that narrows the search to a row or a section. */
export interface Anchor {
  step: string;
  /** The words that it goes by, as the page has them. */
  text: string;
  /** How many elements above the target it is. At -1 it tests the target's own words. */
  height: number;
  /** The markup calls it a row or an item. */
  isRow: boolean;
  /** Its words are a field's value. */
  isEntered?: boolean;
  /** The rivals that it does not rule out. */
  rivals: number[];
}

/** The ways to name an element that do not rest on its position, or on a generated id or class. */
export interface Lasting {
  /** The selector's last part. It is empty for an element that is itself the row. */
  target: string;
  /** A number for each other element that `target` fits. */
  rivals: number[];
  /** The best first. */
  anchors: Anchor[];
  /** A selector by its markup that fits it alone, for where no words tell it from its rivals. */
  byMarkup?: string;
  /** The same without the part of its name that changes: a count, or its row's data. */
  loose?: Naming & {
    /** Set if that part may say which record is meant. A parameter must then say it, at no more than this height. */
    within?: number;
  };
  /** Of a box or a switch. */
  checked?: boolean;
  secret: boolean;
}

export type Naming = Pick<Lasting, 'target' | 'rivals' | 'anchors' | 'byMarkup'>;

/** An alert, a confirmation or a complaint about a field. */
export interface Message {
  text: string;
  /** Its markup says that something is wrong. */
  bad: boolean;
}

/** What a page shows, as far as a recipe checks it. */
export interface PageFacts {
  messages: Message[];
  headings: string[];
  /** With the values that its fields came with. */
  text?: string;
  secretHasFocus: boolean;
}

export interface RecipesApi {
  lasting(id: ElementId, purpose: 'act' | 'look'): Lasting | null;
  /** Whether each selector fits something that can be seen. */
  fitting(selectors: string[]): boolean[];
  /** Without `whole`, a large page gives no text. */
  facts(whole: boolean): PageFacts;
}

export function narrowed(target: string, anchors: Anchor[]): string {
  const steps = [...anchors, { step: target, height: -0.5 }].sort((one, other) => other.height - one.height);
  return steps.flatMap(({ step }) => step || []).join(' >> ');
}

export function selectorString(text: string): string {
  return `"${text.replace(/\s+/g, ' ').replace(/["\\]/g, '\\$&')}"`;
}

/** A selector's step that keeps one of several links that do just the same. */
export const SAME_LINK = 'same=link';
