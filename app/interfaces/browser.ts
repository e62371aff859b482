/** The browser as tools see it. `main/browser` implements it. */
import type { StableSelector } from '#app/contract/page-recipes.ts';
import type { Recipe, RunEvent } from '#app/contract/recipes.ts';
import type { UserFiles, SessionView } from '#app/contract/sessions.ts';
import type { Change } from '#app/contract/confirmations.ts';
import type { Caller } from './caller.ts';
import type { ApprovalChannel } from './oversight.ts';
import type { Effects, PageActor } from './page-actor.ts';
import type { Located, PageReader } from './page-reader.ts';
import type { SiteTool } from './site-tools.ts';
import type { PastCall, Replay, ToolCall, CallHistory } from '#app/steps/call-history.ts';
import { CallSecrets } from '#app/secrets/call-secrets.ts';
import type { Download, Navigation } from '#app/navigation/verdict.ts';
import type { Receipt, UnreportedWrites } from '#app/writes/receipt.ts';

export type LoadEvent = 'load' | 'domcontentloaded' | 'networkidle';

export interface Picture {
  jpeg: string;
  caption: string;
}

export interface Problem {
  kind: 'console' | 'exception' | 'request' | 'blocked';
  text: string;
}

export type Preview = Pick<Change, 'site' | 'control' | 'facts' | 'sends' | 'picture'> & { secret?: boolean };

/** A file to upload, whose content the caller supplies. */
export interface GivenFile {
  name: string;
  text: string;
}

export interface Upload {
  selector: string;
  /** Download names or file paths. */
  paths: string[];
  given: GivenFile[];
}

/** One tab, for the length of one call. Every method ends when the call's signal aborts. */
export interface Page extends PageReader, PageActor {
  navigate(url: URL, timeoutMs: number): Promise<Navigation>;
  load(url: URL, until: LoadEvent, timeoutMs: number): Promise<Navigation>;
  navigateHistory(way: 'back' | 'forward' | 'reload'): Promise<Navigation>;

  screenshot(selector: string | undefined, fullPage: boolean): Promise<Picture>;
  problems(): Problem[];
  /** Selectors for an element that will still find it after the page is reloaded. */
  stableSelectors(selector: string, purpose: 'act' | 'look'): Promise<StableSelector | undefined>;
  /** Adds a file to the caller's downloads. */
  saveText(name: string, text: string): Promise<Download>;
  /** Describes what a call would act on, for an approval question. */
  preview(selector: string | undefined): Promise<Preview>;

  upload(request: Upload): Promise<Effects>;
  save(selector: string | undefined, name: string | undefined): Promise<Download>;
  answerDialog(accept: boolean, text: string | undefined): Promise<Effects>;
  evaluate(js: string): Promise<Effects & { value: unknown }>;
  siteTools(): Promise<SiteTool[]>;
  callSiteTool(name: string, input: Record<string, unknown>): Promise<Effects & { result?: string }>;
}

export interface TabSummary extends Located {
  tab: string;
  current: boolean;
}

/** A request to give a page to the user, for example to sign in. */
export interface HandOverRequest {
  /** If absent, the user gets the current page. */
  url?: URL;
  reason?: string;
  /** Only the user sets `browser` and `keep`. `null` is Perch's own window; if absent, the setting decides. */
  browser?: string | null;
  keep?: string[];
  waitMs: number;
}

/** One caller's tabs in one session, for the length of one call. */
export interface CallerSession {
  /** Queues for the named tab, or the current one. With `open`, creates the session and a tab if they are missing. */
  withPage<Result>(choice: { tab?: string; open?: boolean }, use: (page: Page) => Promise<Result>): Promise<Result>;
  /** Marks the tab's page as stale after a failed navigation, so that it is not mistaken for the requested page. */
  markStale(tab: string | undefined, reason: string): void;
  /** The text of one of the caller's downloads. */
  readFile(name: string): Promise<{ text: string; notes: string[] }>;
  showFile(name: string, page?: number): Promise<Picture>;
  /** The calls made so far in a tab, or `undefined` if the caller has no tab. */
  callHistory(tab: string | undefined): CallHistory | undefined;
  tabs(): TabSummary[];
  newTab(): Promise<void>;
  switchTo(tab: string | undefined): void;
  closeTab(tab: string | undefined): Promise<void>;
  /** Returns the number of tabs closed. */
  close(): Promise<number>;
  handOver(request: HandOverRequest, tab: string | undefined): Promise<Located>;
}

/**
 * How the command line, the panel and schedules follow and control a recipe run. A watched run has none of an MCP
 * client's limits on time and size.
 */
export interface RunWatcher {
  hear(this: void, event: RunEvent): void;
  /** Items that an earlier report marks as done or in doubt, keyed by item number. */
  known?: Record<string, { status: 'done' | 'in_doubt'; says: string }>;
  /** The id of a run to resume, with that run's own list. */
  continues?: string;
  /** The list as the user gave it, with all its columns, for the report. */
  table?: { headers: string[]; rows: string[][] };
  /** When the scheduled run was due, if it is late. */
  due?: string;
  /** Items that another run completed before this time are sent again. */
  resendsBefore?: string;
  /** Skip items that any earlier run completed, even a run that finished its list. */
  sendsOnlyNew?: boolean;
  /** Stops the run after the current item. */
  stop: AbortSignal;
  /** Aborts when nobody is waiting for the answer any more. */
  gone: AbortSignal;
}

/** Options for calls that Perch makes itself. An MCP client cannot set them. */
export interface StepOptions {
  /** Report only alerts in an action's `changes`. */
  onlyAlerts?: boolean;
  replay?: Replay;
  /** The call is internal to another, as in `web_collect`, and is not recorded as a recipe step. */
  isPart?: boolean;
  watcher?: RunWatcher;
  /** Throws unless the user has approved this recipe in advance, for this many items. */
  requireApproved?(this: void, name: string, recipe: Recipe, items: number): void;
  /** Set when the user runs a recipe that belongs to a remote app: the id of that app's grant. */
  recipesOf?: string;
  onProgress?(this: void, message: string): void;
}

/** The state of one call, collected as it runs for its answer and its log row. */
export interface CallScope extends StepOptions {
  /** One callback for each tab, given the answer that the client gets. For a step, that is its batch's answer. */
  onAnswer?: Map<object, (json: string) => void>;
  caller: Caller;
  session: string;
  signal: AbortSignal;
  maySee: (session: string) => boolean;
  notes: string[];
  blockedHosts: Set<string>;
  /** Public sites that were blocked from reaching the local network. */
  localNetworkSites?: string[];
  secrets: CallSecrets;
  /** Absent when the user makes the call themselves, such as to sign in. */
  person?: ApprovalChannel;
  /** What the user was shown and approved, if the app must ask before each call. */
  allowedOnce?: Change;
  keepsPictures?: boolean;
  /** The record of the call's input or navigation, once that has begun. */
  receipt?: Receipt;
  unreportedWrites?: UnreportedWrites;
  /** The call as a recipe step, if it can be one. */
  step?: ToolCall;
  /** The call's entry in its tab's history, once it has reached the tab. */
  past?: PastCall;
  url?: string;
}

export function newScope(caller: Caller, session: string, signal: AbortSignal, maySee: CallScope['maySee']): CallScope {
  return { caller, session, signal, maySee, notes: [], blockedHosts: new Set(), secrets: new CallSecrets() };
}

export interface Deletion {
  deleted: string;
  closed: boolean;
  data_removed: boolean;
  name_forgotten: boolean;
  notes?: string[];
}

export interface Browser {
  callerSession(scope: CallScope): CallerSession;
  /** The sessions that the caller may see, with only its own tabs. */
  sessionsFor(scope: CallScope): SessionView[];
  /** Fails with `no_session`. */
  describe(scope: CallScope): SessionView;
  userFiles(session: string): Promise<UserFiles>;
  delete(session: string): Promise<Deletion>;
  /** Called when a local caller disconnects. */
  release(caller: Caller): void;
}
