/** A file's content is a stranger's, so it is parsed in a process of its own, which is ended at its limits. */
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
const STARVED = new Failure('timeout', 'was not read, as this machine is too busy. Try again.');
const NO_READER = new Failure('internal_error', "was not read, as Perch's file reader did not start. Restart Perch.");

export type Reply<Result> = { result: Result } | { code: ErrorCode; message: string };

/** Starts a script and sends it the request. `onEnd` gets its reply, or else its exit code. Returns how to end it. */
export type Launcher = (script: string, request: object, onEnd: (end: object | number | null) => void) => () => void;

let launch: Launcher = (script, request, onEnd) => {
  const child = fork(script, { serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'], execArgv: [] });
  child.once('message', onEnd).once('exit', onEnd);
  child.on('error', () => onEnd(1)).send(request, () => undefined);
  return () => child.kill('SIGKILL');
};

/** Electron brings its own way to start one. */
export function setLauncher(launcher: Launcher): void {
  launch = launcher;
}

/** So many at a time bound the memory, and leave a way past slow files. */
const lanes = [new Queue(), new Queue(), new Queue()];

/** Waits for a lane, then gives the work a signal that ends at the time limit, or when the caller has gone. */
export function inLane<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  signal?: AbortSignal,
  [ms, why] = [LIMITS.parseMs as number, TOO_HEAVY],
): Promise<Result> {
  const lane = lanes.find(({ busy }) => !busy) ?? (lanes[0] as Queue);
  lanes.push(...lanes.splice(lanes.indexOf(lane), 1));
  const turn = lane.run(async () => {
    signal?.throwIfAborted();
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(why), ms);
    try {
      return await work(signal ? AbortSignal.any([signal, limit.signal]) : limit.signal);
    } finally {
      clearTimeout(timer);
    }
  });
  return signal ? abortable(turn, signal) : turn;
}

/** Has one of this folder's workers answer a request. It ends itself at its limits. The build puts it beside this code. */
export function parseApart<Result>(worker: 'file' | 'table', request: object, signal?: AbortSignal): Promise<Result> {
  const script = join(import.meta.dirname, `${worker}.worker${extname(import.meta.filename)}`);
  return inLane(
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
    [LIMITS.callMs, STARVED],
  );
}
