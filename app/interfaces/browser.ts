/** The browser as tools see it. `main/browser` implements it. */
import type { Lasting } from '#app/contract/page-recipes.ts';
import type { Recipe, RunEvent } from '#app/contract/recipes.ts';
import type { Belongings, SessionView } from '#app/contract/sessions.ts';
import type { Change } from '#app/contract/confirmations.ts';
import type { Caller } from './caller.ts';
import type { Person } from './oversight.ts';
import type { Effects, PageActor } from './page-actor.ts';
import type { Located, PageReader } from './page-reader.ts';
import type { SiteTool } from './site-tools.ts';
import type { PastCall, Replay, ToolCall, CallHistory } from '#app/steps/call-history.ts';
import { CallSecrets } from '#app/secrets/call-secrets.ts';
import type { Download, Navigation } from '#app/navigation/verdict.ts';
import type { Receipt, UntoldWrites } from '#app/writes/receipt.ts';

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

export interface GivenFile {
  name: string;
  text: string;
}

export interface Upload {
  selector: string;
  /** Names of downloads, or paths. */
  paths: string[];
  given: GivenFile[];
}

/** One tab, for the length of one call. Every method ends when the call's signal aborts. */
export interface Page extends PageReader, PageActor {
  navigate(url: URL, timeoutMs: number): Promise<Navigation>;
  load(url: URL, until: LoadEvent, timeoutMs: number): Promise<Navigation>;
  travel(way: 'back' | 'forward' | 'reload'): Promise<Navigation>;

  screenshot(selector: string | undefined, fullPage: boolean): Promise<Picture>;
  problems(): Problem[];
  /** The ways to name an element that outlast its page. */
  lasting(selector: string, purpose: 'act' | 'look'): Promise<Lasting | undefined>;
  /** Adds a file to the caller's downloads. */
  saveText(name: string, text: string): Promise<Download>;
  /** What a call would work on, for the person to see. */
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

export interface HandOverRequest {
  /** Without one, the person gets the current page. */
  url?: URL;
  reason?: string;
  /** Only the person gives these two. A `browser` of `null` is Perch's window, and none is the setting's. */
  browser?: string | null;
  keep?: string[];
  waitMs: number;
}

/** One caller's tabs in one session, for the length of one call. */
export interface CallerSession {
  /** Waits its turn on the named tab, or the current one. With `open`, makes the session and a tab if need be. */
  withPage<Result>(choice: { tab?: string; open?: boolean }, use: (page: Page) => Promise<Result>): Promise<Result>;
  /** Keeps the tab's page from being read as if it were the one just asked for. */
  disown(tab: string | undefined, reason: string): void;
  /** The text of one of the caller's downloads. */
  readFile(name: string): Promise<{ text: string; notes: string[] }>;
  showFile(name: string, page?: number): Promise<Picture>;
  /** `undefined` if the caller has no tab. */
  trail(tab: string | undefined): CallHistory | undefined;
  tabs(): TabSummary[];
  newTab(): Promise<void>;
  switchTo(tab: string | undefined): void;
  closeTab(tab: string | undefined): Promise<void>;
  /** Gives the number of tabs closed. */
  close(): Promise<number>;
  handOver(request: HandOverRequest, tab: string | undefined): Promise<Located>;
}

/** The command line, the panel and schedules follow a run as it goes, with none of a client's limits on time and size. */
export interface RunWatcher {
  hear(this: void, event: RunEvent): void;
  /** The items that an earlier report has as done or in doubt, by their number. */
  known?: Record<string, { status: 'done' | 'in_doubt'; says: string }>;
  /** The id of a run to take up again, with its own list. */
  continues?: string;
  /** The list as the person gave it, with all its columns, for a later report. */
  table?: { headers: string[]; rows: string[][] };
  /** When its schedule was due, if it is late. */
  due?: string;
  /** An item that another run has done before this time is sent again. */
  resendsBefore?: string;
  /** An item that any run has done is not sent, even if that run's list is finished. */
  sendsOnlyNew?: boolean;
  /** Ends the run after the item in hand. */
  stop: AbortSignal;
  /** Nobody is left to hear the answer. */
  gone: AbortSignal;
}

/** What the maker of a call can set, and a client cannot. */
export interface StepOptions {
  /** An action's `changes` hold only its alerts. */
  onlyAlerts?: boolean;
  replay?: Replay;
  /** It is one of the calls that make up another, and no step of its own. */
  isPart?: boolean;
  watcher?: RunWatcher;
  /** Stands for the person's yes to a run. It throws unless they have approved this recipe, for so many items. */
  requireApproved?(this: void, name: string, recipe: Recipe, items: number): void;
  /** The grant whose own recipe the person runs. */
  recipesOf?: string;
  onProgress?(this: void, message: string): void;
}

/** What a call has come to know along the way, for its answer and for the log. */
export interface CallScope extends StepOptions {
  /** By tab. Each hears the answer that the client gets, which for a step is its batch's. */
  onAnswer?: Map<object, (json: string) => void>;
  caller: Caller;
  session: string;
  signal: AbortSignal;
  maySee: (session: string) => boolean;
  notes: string[];
  blockedHosts: Set<string>;
  /** Public sites that were kept from the local network. */
  localNetworkSites?: string[];
  secrets: CallSecrets;
  /** Absent where the call is the person's own, such as signing in. */
  person?: Person;
  /** What the person has seen of this call and allowed, if its app must ask before each. */
  allowedOnce?: Change;
  keepsPictures?: boolean;
  /** Of its input or navigation, once that has begun. */
  receipt?: Receipt;
  untoldWrites?: UntoldWrites;
  /** The call, if a recipe could keep it. */
  step?: ToolCall;
  /** The same, once it has reached its tab. */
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
  belongings(session: string): Promise<Belongings>;
  delete(session: string): Promise<Deletion>;
  /** A local caller has disconnected. */
  release(caller: Caller): void;
}
