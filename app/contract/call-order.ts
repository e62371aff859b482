import type { CallRow } from './activity.ts';

/** Sorts rows by start time, as they are logged when they end. On a tie a batch, being longer, precedes its step. */
export function byStart(one: CallRow, other: CallRow): number {
  if (one.time === other.time) return other.duration_ms - one.duration_ms || one.id - other.id;
  return one.time < other.time ? -1 : 1;
}
