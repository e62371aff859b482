/** Files are untrusted, so each is parsed in its own process, which is killed at its time or memory limit. */
import { fork } from 'node:child_process';
import { extname, join } from 'node:path';
import type { ErrorCode } from '#app/contract/errors.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { abortable, Queue } from '#app/base/async.ts';

export const TOO_HEAVY = new Failure(
  'limit_exceeded',
  'takes more memory or time to read than Perch gives one file. Export a smaller part.',
);
const MACHINE_BUSY = new Failure('timeout', 'was not read, as this machine is too busy. Try again.');
const NO_READER = new Failure('internal_error', "was not read, as Perch's file reader did not start. Restart Perch.");

export type Reply<Result> = { result: Result } | { code: ErrorCode; message: string };

/**
 * Starts a script and sends it the request. `onEnd` gets its reply or its exit code. Returns a function that kills it.
 */
export type Launcher = (script: string, request: object, onEnd: (end: object | number | null) => void) => () => void;

let launch: Launcher = (script, request, onEnd) => {
  const child = fork(script, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'], execArgv: [] });
  child.once('message', onEnd).once('exit', onEnd);
  child.on('error', () => onEnd(1)).send(request, () => undefined);
  return () => child.kill('SIGKILL');
};

/** The app replaces `fork` with Electron's own way to start a process. */
export function setLauncher(launcher: Launcher): void {
  launch = launcher;
}

/** At most three files are parsed at once. That bounds the memory, while one slow file cannot block the others. */
const queues = [new Queue(), new Queue(), new Queue()];

/** Waits for a free queue, then runs the work with a signal that aborts at the time limit or when the caller's does. */
export function inParserQueue<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  signal?: AbortSignal,
  [ms, timeoutFailure] = [LIMITS.parseMs as number, TOO_HEAVY],
): Promise<Result> {
  const queue = queues.find(({ busy }) => !busy) ?? (queues[0] as Queue);
  queues.push(...queues.splice(queues.indexOf(queue), 1));
  const turn = queue.run(async () => {
    signal?.throwIfAborted();
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(timeoutFailure), ms);
    try {
      return await work(signal ? AbortSignal.any([signal, limit.signal]) : limit.signal);
    } finally {
      clearTimeout(timer);
    }
  });
  return signal ? abortable(turn, signal) : turn;
}

/**
 * Runs one of this folder's `*.worker` scripts on a request. The script enforces its own limits. The build puts it
 * beside this code.
 */
export function parseInChildProcess<Result>(
  worker: 'file' | 'table',
  request: object,
  signal?: AbortSignal,
): Promise<Result> {
  const script = join(import.meta.dirname, `${worker}.worker${extname(import.meta.filename)}`);
  return inParserQueue(
    async (limit) => {
      let stop: (() => void) | undefined;
      const ended = new Promise<object | number | null>((resolve) => (stop = launch(script, request, resolve)));
      const end = await abortable(ended, limit).finally(stop);
      if (end === null || typeof end === 'number') throw end === 1 ? NO_READER : TOO_HEAVY;
      const reply = end as Reply<Result>;
      if ('code' in reply) throw new Failure(reply.code, reply.message);
      return reply.result;
    },
    signal,
    [LIMITS.callMs, MACHINE_BUSY],
  );
}
