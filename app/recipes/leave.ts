/** "Allow for This Run" lasts from one call of a run to the next, but only for the very steps that it was given for. */
import { createHash } from 'node:crypto';
import type { CallScope } from '../core/browser.ts';
import type { Item } from './items.ts';

const KEPT_MS = 10 * 60_000;

const kept = new Map<string, Set<string>>();

/** Stands for a caller's run, as it is after `done` items. */
export function placeInRun({ caller }: CallScope, run: string, items: Item[], done: number): string {
  const facts = JSON.stringify([caller.id, run, done, items.map(({ calls }) => calls)]);
  return createHash('sha256').update(facts).digest('base64');
}

export function keepLeave(place: string, allowed: Set<string>): void {
  kept.set(place, allowed);
  setTimeout(() => kept.delete(place), KEPT_MS).unref();
}

export function takeLeave(place: string): Set<string> {
  const allowed = kept.get(place);
  kept.delete(place);
  return allowed ?? new Set();
}
