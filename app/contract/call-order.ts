import type { CallRow } from './activity.ts';

/** A call is logged when it ends, but its time is when it began. Of two that began together, a batch ends after its step. */
export function byStart(one: CallRow, other: CallRow): number {
  if (one.time === other.time) return other.duration_ms - one.duration_ms || one.id - other.id;
  return one.time < other.time ? -1 : 1;
}
