import type { ScrollDirection } from '../contract/page-acting.ts';
import type { KeyPress, Modifier } from './keys.ts';
import type { Located } from './page-reader.ts';
import type { Dialog, Download, Navigation } from './verdict.ts';

export interface Effects {
  changes?: string;
  navigation?: Navigation;
  dialog?: Dialog;
  download?: Download;
  new_tab?: { tab: string } & Located;
  /** The browser's own validation kept a form from being sent. */
  refused_form?: true;
  notes?: string[];
}

export interface Click {
  target: string | { x: number; y: number };
  button: 'left' | 'right' | 'middle';
  count: number;
  modifiers: Modifier[];
}

export interface PageActor {
  click(click: Click): Promise<Effects>;
  type(selector: string, text: string, options: { append: boolean; submit: boolean }): Promise<Effects>;
  select(selector: string, values: string[]): Promise<Effects>;
  press(keys: KeyPress[], selector: string | undefined): Promise<Effects>;
  hover(selector: string): Promise<Effects>;
  drag(selector: string, to: string): Promise<Effects>;
  scroll(selector: string | undefined, direction: ScrollDirection | undefined): Promise<Effects>;
}
