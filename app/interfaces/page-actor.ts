import type { ScrollDirection } from '#app/contract/page-acting.ts';
import type { Point } from '#app/contract/page.ts';
import type { KeyPress, Modifier } from '#app/input/keys.ts';
import type { Located } from './page-reader.ts';
import type { Dialog, Download, Navigation } from '#app/navigation/verdict.ts';

/** What happened as a result of an action. */
export interface Effects {
  changes?: string;
  navigation?: Navigation;
  dialog?: Dialog;
  download?: Download;
  copied?: string;
  new_tab?: { tab: string } & Located;
  /** The browser's own validation stopped a form from being submitted. */
  refused_form?: true;
  notes?: string[];
}

/** A selector, or a point in the last screenshot. */
export type SelectorOrPoint = string | Point;

export interface Typing {
  selector: string;
  text: string;
  append: boolean;
  submit: boolean;
  /** Replace only this text within the field. */
  find?: string;
}

export interface Click {
  target: SelectorOrPoint;
  button: 'left' | 'right' | 'middle';
  count: number;
  modifiers: Modifier[];
  /** The wanted state. The click is skipped if the control is already in it. */
  checked?: boolean;
  holdMs?: number;
}

export interface PageActor {
  click(click: Click): Promise<Effects>;
  type(typing: Typing): Promise<Effects>;
  select(selector: string, values: string[]): Promise<Effects>;
  press(keys: KeyPress[], selector: string | undefined): Promise<Effects>;
  hover(where: SelectorOrPoint): Promise<Effects>;
  drag(from: SelectorOrPoint, to: SelectorOrPoint): Promise<Effects>;
  scroll(where: SelectorOrPoint | undefined, direction: ScrollDirection | undefined): Promise<Effects>;
}
