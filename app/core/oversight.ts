import type { AllowedChange, Change, ChangeAnswer, ChangeQuestion, Snapshot } from '../contract/confirmations.ts';
import type { Caller } from './caller.ts';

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
  /** Its arguments: `exact` to tell one call from another, and `shown` for the person. */
  given(this: void): { exact: string; shown: string };
}

/** The person's say over calls: Pause, each app's permissions, and a remote caller's grant. */
export interface Gate {
  /** Rejects with `paused`, `not_permitted` or `waiting_for_person`. */
  admit(request: CallRequest, signal: AbortSignal): Promise<void>;
  /** Whether the caller may learn that the session exists. */
  maySee(caller: Caller, session: string): boolean;
  /** Aborts, with a `paused` failure, when the person next pauses. */
  readonly pauseSignal: AbortSignal;
}

/** Puts changes to the person. `silence` is a question that lapsed or was withdrawn. */
export interface Confirmer {
  allows(change: AllowedChange): boolean;
  ask(question: Omit<ChangeQuestion, 'id'>, signal: AbortSignal): Promise<ChangeAnswer | 'silence'>;
}

/** The person, as one call asks them. */
export interface Person {
  /** Whether they have allowed this beforehand. */
  allows(site: string, rule: string): boolean;
  ask(change: Change, signal: AbortSignal): Promise<'yes' | 'no' | 'silence'>;
}

/** What an action leaves for the log. */
export interface ActionRecord {
  deeds: string[];
  keepsPicture: boolean;
  picture?: Snapshot;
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
  record?: ActionRecord;
  startedAt: Date;
  durationMs: number;
}

export interface CallRecorder {
  /** Never throws: a call does not fail because it could not be logged. */
  record(call: FinishedCall): void;
}

/** What a call of several steps tells of itself, for when one of them waits for the person. */
export interface JobState {
  /** Set if it runs through a list, all of which the person may allow at once. */
  list?: { allowed: boolean };
  /** The fields of its answer that say how far it is. */
  soFar?: () => object;
}
