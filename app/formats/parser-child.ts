/** The child's side of a parser process, whether Node or Electron started it. */
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { damaged } from './content.ts';
import type { Reply } from './parser-process.ts';
import { timeLimit } from './time-limit.ts';

/** A process that has used less CPU time than this was slowed by a busy machine, not by its file. */
const FAIR_CPU_MS = 2500;
const START_MS = 200;

/**
 * Kills the process at its time or memory limit. It runs on its own thread, since a parser may never yield, and checks
 * resident memory, since V8's heap limit does not count buffers. The last condition ends a process whose parent has
 * died.
 */
const WATCHDOG = `setInterval(() => {
  const [{ user, system }, ms] = [process.cpuUsage(), process.uptime() * 1000 + ${START_MS}];
  const isSlow = ms > Atomics.load(require('node:worker_threads').workerData, 0) && user + system > ${FAIR_CPU_MS * 1000};
  if (isSlow || process.memoryUsage.rss() > ${LIMITS.fileMemoryMiB * 2 ** 20} || ms > ${LIMITS.callMs * 2})
    process.kill(process.pid, 'SIGKILL');
}, 10)`;

export function serveRequests<Request>(parse: (request: Request) => Promise<unknown>): void {
  const watching = once(new Worker(WATCHDOG, { eval: true, workerData: timeLimit }), 'online');
  const reply = async (request: unknown): Promise<Reply<unknown>> => {
    await watching;
    try {
      return { result: await parse(request as Request) };
    } catch (error) {
      const { code, message } = error instanceof Failure ? error : damaged(quote(messageOf(error)));
      return { code, message };
    }
  };
  // A library's unhandled rejection must not end a parse that is otherwise working.
  process.on('unhandledRejection', () => undefined);
  const port = process.parentPort as typeof process.parentPort | undefined;
  if (port) port.on('message', ({ data }) => void reply(data).then((each) => port.postMessage(each)));
  else process.on('message', (request) => void reply(request).then((each) => process.send?.(each)));
}

/** A `Buffer` arrives from another process as a plain `Uint8Array`. */
export function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
