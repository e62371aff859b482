/** The browser as tools see it. `main/browser` implements it. */
import type { ReadMode, ScrollDirection } from '../contract/page.ts';
import type { SessionView } from '../contract/sessions.ts';
import type { Caller } from './caller.ts';
import type { KeyPress, Modifier } from './keys.ts';
import type { Dialog, Download, Navigation } from './verdict.ts';

export type LoadEvent = 'load' | 'domcontentloaded' | 'networkidle';

export interface Located {
  url: string;
  title: string;
  notes?: string[];
}

export interface FoundElement {
  ref: string;
  tag: string;
  text: string;
  name?: string;
  type?: string;
  href?: string;
}

export interface Effects {
  changes?: string;
  navigation?: Navigation;
  dialog?: Dialog;
  download?: Download;
  new_tab?: { tab: string } & Located;
  notes?: string[];
}

export interface Picture {
  jpeg: string;
  caption: string;
}

export interface Problem {
  kind: 'console' | 'exception' | 'request' | 'blocked';
  text: string;
}

export interface Click {
  target: string | { x: number; y: number };
  button: 'left' | 'right' | 'middle';
  count: number;
  modifiers: Modifier[];
}

export interface Wait {
  selector?: string;
  text?: string;
  url?: string;
  visible: boolean;
  timeoutMs: number;
}

/** One tab, for the length of one call. Every method ends when the call's signal aborts. */
export interface Page {
  navigate(url: URL, timeoutMs: number): Promise<Navigation>;
  load(url: URL, until: LoadEvent, timeoutMs: number): Promise<Navigation>;
  travel(way: 'back' | 'forward' | 'reload'): Promise<Navigation>;

  /** With `continuing`, gives the text that the last such read gave, so that its parts fit together. */
  read(mode: ReadMode, selector: string | undefined, continuing: boolean): Promise<Located & { text: string }>;
  find(query: string, limit: number): Promise<{ count: number; matches: FoundElement[] }>;
  extract(
    selector: string,
    fields: Record<string, string> | undefined,
    offset: number,
    limit: number,
  ): Promise<{ count: number; rows: Record<string, string>[] }>;
  screenshot(selector: string | undefined, fullPage: boolean): Promise<Picture>;
  waitFor(wait: Wait): Promise<{ url: string; waited_ms: number }>;
  problems(): Problem[];

  click(click: Click): Promise<Effects>;
  type(selector: string, text: string, options: { append: boolean; submit: boolean }): Promise<Effects>;
  select(selector: string, values: string[]): Promise<Effects>;
  press(keys: KeyPress[], selector: string | undefined): Promise<Effects>;
  hover(selector: string): Promise<Effects>;
  drag(selector: string, to: string): Promise<Effects>;
  scroll(selector: string | undefined, direction: ScrollDirection | undefined): Promise<Effects>;
  upload(selector: string, paths: string[]): Promise<Effects>;
  answerDialog(accept: boolean, text: string | undefined): Promise<Effects>;
  evaluate(js: string): Promise<Effects & { value: unknown }>;
}

export interface TabSummary extends Located {
  tab: string;
  current: boolean;
}

export interface HandOverRequest {
  /** Without one, the person gets the current page. */
  url?: URL;
  reason?: string;
  waitMs: number;
}

/** One caller's tabs in one session, for the length of one call. */
export interface CallerSession {
  /** Waits its turn on the named tab, or the current one. With `open`, makes the session and a tab if need be. */
  withPage<Result>(choice: { tab?: string; open?: boolean }, use: (page: Page) => Promise<Result>): Promise<Result>;
  /** Keeps the tab's page from being read as if it were the one just asked for. */
  disown(tab: string | undefined, reason: string): void;
  tabs(): TabSummary[];
  newTab(): Promise<void>;
  switchTo(tab: string | undefined): void;
  closeTab(tab: string | undefined): void;
  /** Gives the number of tabs closed. */
  close(): Promise<number>;
  handOver(request: HandOverRequest, tab: string | undefined): Promise<Located>;
}

/** What a call has come to know along the way, for its answer and for the log. */
export interface CallScope {
  caller: Caller;
  session: string;
  signal: AbortSignal;
  maySee: (session: string) => boolean;
  notes: string[];
  blockedHosts: Set<string>;
  /** Names of the session's password, code and card fields. */
  secretFields: Set<string>;
  url?: string;
}

export function newScope(caller: Caller, session: string, signal: AbortSignal, maySee: CallScope['maySee']): CallScope {
  return { caller, session, signal, maySee, notes: [], blockedHosts: new Set(), secretFields: new Set() };
}

export interface Deletion {
  deleted: string;
  closed: boolean;
  data_removed: boolean;
  name_forgotten: boolean;
}

export interface Browser {
  callerSession(scope: CallScope): CallerSession;
  /** The sessions that the caller may see, with only its own tabs. */
  sessionsFor(scope: CallScope): SessionView[];
  /** Fails with `no_session`. */
  describe(scope: CallScope): SessionView;
  delete(session: string): Promise<Deletion>;
  /** A local caller has disconnected. */
  release(caller: Caller): void;
}
