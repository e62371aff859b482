/** Keeps calls alive that wait for the user longer than a client will wait. Repeating such a call rejoins it. */
import { EventEmitter } from 'node:events';
import { LIMITS } from '#app/contract/limits.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure } from '#app/base/failure.ts';
import { isRecord } from '#app/base/json.ts';
import type { SavedProgress, JobState } from '#app/interfaces/oversight.ts';

type Answer = Record<string, unknown> & { ok: boolean };

const MAX_ENTRIES = 200;
const EXPIRY_MS = 60 * 60_000;
const CANCELLED = new Failure('cancelled', 'The caller cancelled the call, or went away.');

/** A client's call with all its steps. Emits `change` on progress, and when a wait for the user starts or ends. */
export class Job extends EventEmitter<{ change: [] }> implements JobState {
  readonly caller: Caller;
  readonly answer: Promise<Answer>;
  list?: JobState['list'];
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

  progressed(): void {
    this.emit('change');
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

  /** Waits for the answer. Returns `undefined` if the user is still being asked when the client's time is up. */
  async waitForAnswer(cancel: AbortSignal): Promise<Answer | undefined> {
    const { promise: clientTimeout, resolve } = Promise.withResolvers<undefined>();
    let isLate = false;
    const check = (): void => (isLate && this.isAsking ? resolve(undefined) : undefined);
    const timer = setTimeout(() => {
      isLate = true;
      check();
    }, LIMITS.personWaitMs);
    const onCancel = (): void => this.#stop.abort(cancel.reason instanceof Failure ? cancel.reason : CANCELLED);
    if (cancel.aborted) onCancel();
    cancel.addEventListener('abort', onCancel);
    this.on('change', check);
    try {
      return await Promise.race([this.answer, clientTimeout]);
    } finally {
      clearTimeout(timer);
      cancel.removeEventListener('abort', onCancel);
      this.off('change', check);
    }
  }
}

interface Entry {
  caller: Caller;
  call: string;
  /** A job that is still waiting, or that ended while no client was waiting for its answer. */
  job?: Job;
  /** The progress of a job that stopped for the user, and its session. */
  progress?: { session: string; value: unknown };
  since: number;
}

/** The jobs and saved progress that a repeated call can rejoin or resume. */
export class JobTable {
  readonly #isConnected: (caller: Caller) => boolean;
  #entries: Entry[] = [];

  constructor(isConnected: (caller: Caller) => boolean) {
    this.#isConnected = isConnected;
  }

  park(job: Job, call: string): void {
    this.#add({ caller: job.caller, call, job });
  }

  /**
   * Finds the parked job for this call. If there is none and the call `movesOn` to other work, the caller's finished
   * jobs are dropped, so that repeating one of them starts afresh.
   */
  rejoin(caller: Caller, call: () => string, movesOn: boolean): Job | undefined {
    const [same] = this.#take(caller, (each) => each.job !== undefined && each.call === call());
    if (!same && movesOn) this.#take(caller, ({ job }) => job?.endedAt !== undefined);
    return same?.job;
  }

  savedProgressOf(caller: Caller, session: string, call: () => string): SavedProgress {
    return {
      take: <Progress>() =>
        this.#take(caller, (each) => isIn(each, session) && each.call === call())[0]?.progress?.value as
          Progress | undefined,
      keep: (value) => this.#add({ caller, call: call(), progress: { session, value } }),
    };
  }

  /** Called when the caller opens another page, after which the same steps are a new job. */
  forgetProgress(caller: Caller, session: string): void {
    this.#take(caller, (each) => isIn(each, session));
  }

  #add(entry: Omit<Entry, 'since'>): void {
    this.#entries = [...this.#entries, { ...entry, since: Date.now() }].slice(-MAX_ENTRIES);
  }

  #take(caller: Caller, fits: (entry: Entry) => boolean): Entry[] {
    const fresh = this.#entries.filter(
      ({ job, since }) => Date.now() - (job ? (job.endedAt ?? Infinity) : since) <= EXPIRY_MS,
    );
    const taken = fresh.filter((each) => this.#isSameCaller(caller, each.caller) && fits(each));
    this.#entries = fresh.filter((each) => !taken.includes(each));
    return taken;
  }

  /** A local caller inherits from a disconnected one of the same name, since `perch call` reconnects each time. */
  #isSameCaller(caller: Caller, owner: Caller): boolean {
    return (
      owner.id === caller.id ||
      (caller.kind === 'local' && owner.kind === 'local' && owner.name === caller.name && !this.#isConnected(owner))
    );
  }
}

function isIn({ progress }: Entry, session: string): boolean {
  return progress !== undefined && sessionKey(progress.session) === sessionKey(session);
}

/** JSON with sorted keys and no null fields, since a model may not repeat a call exactly as it first wrote it. */
export function canonicalJson(call: unknown): string {
  return JSON.stringify(call, sortKeys);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}
