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
  startedAt: Date;
  durationMs: number;
}

export interface CallRecorder {
  /** Never throws: a call does not fail because it could not be logged. */
  record(call: FinishedCall): void;
}
