/** How long this process may take over its file. It is in shared memory, since the watchdog is another thread. */
import { LIMITS } from '#app/contract/limits.ts';

const WORKBOOK_MS_A_MIB = 500;

export const timeLimit = new Int32Array(new SharedArrayBuffer(4)).fill(LIMITS.parseMs);

/** A workbook cannot be read in turns, so one of a size that is known to fit in memory gets time by that size. */
export function allowForWorkbook(unpackedBytes: number): void {
  const ms = (unpackedBytes / 2 ** 20) * WORKBOOK_MS_A_MIB;
  if (ms > LIMITS.parseMs && ms <= LIMITS.workbookMs) Atomics.store(timeLimit, 0, ms);
}
