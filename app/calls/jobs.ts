/** Calls that outlast a client's patience because they wait for the person. The same call, made again, rejoins one. */
import { EventEmitter } from 'node:events';
import { LIMITS } from '../contract/limits.ts';
import type { Caller } from '../core/caller.ts';
import { Failure } from '../core/failure.ts';
import type { JobState } from '../core/oversight.ts';

type Answer = Record<string, unknown> & { ok: boolean };

const MAX_PARKED = 100;
const KEPT_MS = 60 * 60_000;
const CANCELLED = new Failure('cancelled', 'The caller cancelled the call, or went away.');

/** A client's call, with all its steps. It emits `change` when it starts or stops waiting for the person. */
export class Job extends EventEmitter<{ change: [] }> implements JobState {
  readonly caller: Caller;
  readonly answer: Promise<Answer>;
  list?: { allowed: boolean };
  soFar?: () => object;
  endedAt?: number;
  readonly onAnswer = new Map<object, (json: string) => void>();
  readonly #stop = new AbortController();
  #questions = 0;

  constructor(caller: Caller, work: (job: Job, signal: AbortSignal) => Promise<Answer>) {
    super();
    this.setMaxListeners(0);
    this.caller = caller;
    this.answer = work(this, this.#stop.signal).finally(() => (this.endedAt = Date.now()));
  }

  get isAsking(): boolean {
    return this.#questions > 0;
  }

  async whileAsking<Result>(question: Promise<Result>): Promise<Result> {
    this.#questions++;
    this.emit('change');
    try {
      return await question;
    } finally {
      this.#questions--;
      this.emit('change');
    }
  }

  /** Its answer, or `undefined` if the person has yet to give theirs when the client's time is up. */
  async attend(cancel: AbortSignal): Promise<Answer | undefined> {
    const { promise: patienceEnds, resolve } = Promise.withResolvers<undefined>();
    let isLate = false;
    const check = (): void => (isLate && this.isAsking ? resolve(undefined) : undefined);
    const timer = setTimeout(() => ((isLate = true), check()), LIMITS.personWaitMs);
    const onCancel = (): void => this.#stop.abort(cancel.reason instanceof Failure ? cancel.reason : CANCELLED);
    if (cancel.aborted) onCancel();
    cancel.addEventListener('abort', onCancel);
    this.on('change', check);
    try {
      return await Promise.race([this.answer, patienceEnds]);
    } finally {
      clearTimeout(timer);
      cancel.removeEventListener('abort', onCancel);
      this.off('change', check);
    }
  }
}

export class ParkedJobs {
  readonly #isConnected: (caller: Caller) => boolean;
  readonly #calls = new Map<Job, string>();

  constructor(isConnected: (caller: Caller) => boolean) {
    this.#isConnected = isConnected;
  }

  park(job: Job, call: string): void {
    this.#calls.set(job, call);
    if (this.#calls.size > MAX_PARKED) this.#calls.delete(this.#calls.keys().next().value as Job);
  }

  /** The job that this call rejoins. Once the caller `movesOn` from one that has ended, the same call is a new one. */
  take(caller: Caller, call: () => string, movesOn: boolean): Job | undefined {
    const own = [...this.#calls.keys()].filter((job) => isOrSucceeds(caller, job.caller, this.#isConnected));
    const isOld = ({ endedAt = Infinity }: Job): boolean => Date.now() - endedAt > KEPT_MS;
    const same = own.find((job) => !isOld(job) && this.#calls.get(job) === call());
    for (const job of own) if (same ? job === same : movesOn && job.endedAt !== undefined) this.#calls.delete(job);
    return same;
  }
}

/** `perch call` connects anew for each call. */
export function isOrSucceeds(caller: Caller, owner: Caller, isConnected: (caller: Caller) => boolean): boolean {
  return (
    owner.id === caller.id ||
    (caller.kind === 'local' && owner.kind === 'local' && owner.name === caller.name && !isConnected(owner))
  );
}
