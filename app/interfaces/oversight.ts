import type {
  AllowedChange,
  Change,
  ChangeAnswer,
  ChangeQuestion,
  Fact,
  Rule,
  Snapshot,
} from '#app/contract/confirmations.ts';
import type { Caller } from './caller.ts';
import type { Failure } from '#app/base/failure.ts';
import type { Write } from '#app/writes/receipt.ts';

/** The permission that a tool needs. `read` includes navigating; `eval` is `act` plus running scripts. */
export type Access = 'read' | 'act' | 'eval';

export interface CallRequest {
  caller: Caller;
  tool: string;
  access: Access;
  /** The tool only runs other calls, so the user is asked about those instead. */
  runsSteps?: boolean;
  /** Absent for a tool that is not tied to one session. */
  session?: string;
  /** `exact` is a key that identifies this call, and `change` is what the user is shown. */
  describe(this: void): Promise<{ exact: string; change: Change }>;
}

/** Decides whether a call may run, from Pause, each app's permissions and a remote caller's grant. */
export interface Gate {
  /** Rejects with `paused`, `not_permitted` or `waiting_for_person`. Returns the change if it was allowed once. */
  admit(request: CallRequest, signal: AbortSignal): Promise<Change | undefined>;
  /** Whether the caller may learn that the session exists. */
  maySee(caller: Caller, session: string): boolean;
  readonly paused: boolean;
  /** Aborts with a `paused` failure when the user next pauses. */
  readonly pauseSignal: AbortSignal;
}

/** Asks the user about changes and stores Always Allow rules. `silence` means timed out or withdrawn. */
export interface Confirmer {
  allows(session: string, site: string, rule: Rule): boolean;
  remember(change: AllowedChange): void;
  ask(question: Omit<ChangeQuestion, 'id'>, signal: AbortSignal): Promise<ChangeAnswer | 'silence'>;
}

export interface Reply {
  /** `rule` means Always Allow for one of several operations, with no answer yet for the others. */
  verdict: 'yes' | 'rule' | 'no' | 'silence';
  /** Set if a control was allowed beyond this once. Call it to also allow the operation that the control sends. */
  extend?(this: void, site: string, rule: string): void;
}

/** How one call asks the user for approval. It outlives the call, because a page may send a write much later. */
export interface ApprovalChannel {
  /** Whether the user wants to be asked before changes in this session. */
  readonly confirms: boolean;
  /** Whether an existing rule or approval already covers this. */
  allows(site: string, rule: Rule): boolean;
  /** Whether to block the write without asking and without failing the call, as a dry run does with a page's own. */
  withholds(write: Write): boolean;
  ask(change: Change, signal: AbortSignal): Promise<Reply>;
  /** Asks about a change to Perch's own data, if the user wants to be asked. Throws unless they allow it. */
  require(verbPhrase: string, facts: Fact[]): Promise<void>;
  /** Builds the failure for a refusal. If `change` is given, the refusal is also logged. */
  refusal(verdict: 'no' | 'silence', change?: Pick<Change, 'verbPhrase' | 'control'>): Failure;
}

export const NOT_KEPT = '(not kept)';

/** Returns what the call log may store of an unvalidated argument, or `undefined` for nothing. */
export type LogFilter = (value: unknown) => unknown;

/** A finished call, not yet redacted. The log redacts it before storing it. */
export interface FinishedCall {
  caller: Caller;
  tool: string;
  /** As the caller sent them, so possibly invalid or huge. */
  arguments: unknown;
  keep: ReadonlyMap<string, LogFilter>;
  session?: string;
  /** The page that the call ended on or asked for. */
  url?: string;
  /** `ok`, or the failure's code. */
  outcome: string;
  /** Any text from a page or from the caller is between “ and ”. */
  message?: string;
  blockedHosts: string[];
  localNetworkSites?: string[];
  /** Sentences that say what the call did, and what it was not allowed to do. */
  logLines?: string[];
  picture?: Snapshot;
  startedAt: Date;
  durationMs: number;
}

export interface CallLogger {
  /** Never throws: a call does not fail because it could not be logged. */
  record(call: FinishedCall): void;
}

/** What a multi-step call reports about itself, for use when a step has to wait for the user. */
export interface JobState {
  /** Set while running through a list. Holds the operations that the user has allowed for the whole run. */
  list?: { allowed: Set<string> };
  /** Returns the fields that report progress in an interim answer. */
  soFar?: () => object;
  /** Call after each item or page, to restart the call's timeout. */
  progressed(): void;
}

/** Saves the progress of a multi-step call that stopped for the user, so that repeating the call resumes it. */
export interface SavedProgress {
  take<Progress>(): Progress | undefined;
  keep(progress: unknown): void;
}
