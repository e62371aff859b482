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

/** What a tool needs leave for. `read` includes navigating; `eval` is `act` and the right to run scripts. */
export type Access = 'read' | 'act' | 'eval';

export interface CallRequest {
  caller: Caller;
  tool: string;
  access: Access;
  /** Its steps come as calls of their own, so the person is asked about those. */
  runsSteps?: boolean;
  /** Absent for a tool that works on no one session. */
  session?: string;
  /** `exact` tells one call from another, and `change` is how the person sees it. */
  describe(this: void): Promise<{ exact: string; change: Change }>;
}

/** The person's say over calls: Pause, each app's permissions, and a remote caller's grant. */
export interface Gate {
  /** Rejects with `paused`, `not_permitted` or `waiting_for_person`. Gives the change, if the person has allowed just that. */
  admit(request: CallRequest, signal: AbortSignal): Promise<Change | undefined>;
  /** Whether the caller may learn that the session exists. */
  maySee(caller: Caller, session: string): boolean;
  readonly paused: boolean;
  /** Aborts, with a `paused` failure, when the person next pauses. */
  readonly pauseSignal: AbortSignal;
}

/** Puts changes to the person, and keeps what they always allow. `silence` is a question that lapsed or was withdrawn. */
export interface Confirmer {
  allows(session: string, site: string, rule: Rule): boolean;
  remember(change: AllowedChange): void;
  ask(question: Omit<ChangeQuestion, 'id'>, signal: AbortSignal): Promise<ChangeAnswer | 'silence'>;
}

export interface Reply {
  /** `rule`: they have allowed one of several operations for good, and have yet to answer for the others. */
  verdict: 'yes' | 'rule' | 'no' | 'silence';
  /** Set if they allowed a control beyond this once. It takes in the operation that the control turns out to send. */
  extend?(this: void, site: string, rule: string): void;
}

/** The person, as one call asks them. A write may need them long after the call has ended. */
export interface Person {
  /** Whether they want to be asked before changes in this session. */
  readonly confirms: boolean;
  /** Whether they have allowed this beforehand. */
  allows(site: string, rule: Rule): boolean;
  ask(change: Change, signal: AbortSignal): Promise<Reply>;
  /** Asks, if they want that, about a change to Perch's own data. Fails unless they allow it. */
  require(deed: string, facts: Fact[]): Promise<void>;
  /** The failure for the caller. The log is told of the change that they refused, if one is given. */
  refusal(verdict: 'no' | 'silence', change?: Pick<Change, 'deed' | 'control'>): Failure;
}

export const NOT_KEPT = '(not kept)';

/** Gives what the log may keep of an argument, which comes unchecked; or `undefined`. */
export type Keep = (value: unknown) => unknown;

/** A call as it ended. Nothing in it has been made safe to keep: that is the log's job. */
export interface FinishedCall {
  caller: Caller;
  tool: string;
  /** As they were sent, so possibly invalid or huge. */
  arguments: unknown;
  keep: ReadonlyMap<string, Keep>;
  session?: string;
  /** The page that the call ended on or asked for. */
  url?: string;
  /** `ok`, or the failure's code. */
  outcome: string;
  /** Whatever it quotes from a page or from the caller stands between “ and ”. */
  message?: string;
  blockedHosts: string[];
  localNetworkSites?: string[];
  /** What it did, and what it was not allowed to do, in words. */
  deeds?: string[];
  picture?: Snapshot;
  startedAt: Date;
  durationMs: number;
}

export interface CallRecorder {
  /** Never throws: a call does not fail because it could not be logged. */
  record(call: FinishedCall): void;
}

/** What a call of several steps tells of itself, for when one of them waits for the person. */
export interface JobState {
  /** Set if it runs through a list, for all of which the person may allow an operation at once. */
  list?: { allowed: Set<string> };
  /** The fields of its answer that say how far it is. */
  soFar?: () => object;
  /** It has done another item or page, so its time starts afresh. */
  progressed(): void;
}

/** Lets a call of several steps that stopped for the person go on where it was, when it is made again. */
export interface Bookmark {
  take<Progress>(): Progress | undefined;
  keep(progress: unknown): void;
}
