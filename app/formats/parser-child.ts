/** The inside of a parser's process, whether Node or Electron started it. */
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { damaged } from './content.ts';
import type { Reply } from './parser-process.ts';
import { timeLimit } from './time-limit.ts';

/** A process that has had less CPU than this was kept waiting by a busy machine, and not by its file. */
const FAIR_CPU_MS = 2500;
const START_MS = 200;

/**
 * On a thread of its own, since a parser may never yield. V8's heap limit would not count buffers.
 * The last deadline ends a process whose parent has died.
 */
const WATCHDOG = `setInterval(() => {
  const [{ user, system }, ms] = [process.cpuUsage(), process.uptime() * 1000 + ${START_MS}];
  const isSlow = ms > Atomics.load(require('node:worker_threads').workerData, 0) && user + system > ${FAIR_CPU_MS * 1000};
  if (isSlow || process.memoryUsage.rss() > ${LIMITS.fileMemoryMiB * 2 ** 20} || ms > ${LIMITS.callMs * 2})
    process.kill(process.pid, 'SIGKILL');
}, 10)`;

export function answerWith<Request>(parse: (request: Request) => Promise<unknown>): void {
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
  // A library's stray rejection must not end a reading that is going well.
  process.on('unhandledRejection', () => undefined);
  const port = process.parentPort as typeof process.parentPort | undefined;
  if (port) port.on('message', ({ data }) => void reply(data).then((each) => port.postMessage(each)));
  else process.on('message', (request) => void reply(request).then((each) => process.send?.(each)));
}

/** A buffer arrives from another process as a plain array of bytes. */
export function asBuffer({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
