/** This parser process's time limit. It is in shared memory, so that the watchdog thread can read it. */
import { LIMITS } from '#app/contract/limits.ts';

const WORKBOOK_MS_PER_MIB = 500;

export const timeLimit = new Int32Array(new SharedArrayBuffer(4)).fill(LIMITS.parseMs);

/** A workbook cannot be read in several passes, so a large one gets more time, up to a size known to fit in memory. */
export function extendForWorkbook(unpackedBytes: number): void {
  const ms = (unpackedBytes / 2 ** 20) * WORKBOOK_MS_PER_MIB;
  if (ms > LIMITS.parseMs && ms <= LIMITS.workbookMs) Atomics.store(timeLimit, 0, ms);
}
