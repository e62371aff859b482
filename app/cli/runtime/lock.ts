import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import { ignore } from '../../core/waiting.ts';

/** Runs work while no other process does the same. A lock whose owner was killed gives way after `staleMs`. */
export async function withLock<Result>(
  path: string,
  work: () => Result | Promise<Result>,
  staleMs = 20_000,
): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true });
  const retries = { forever: true, retries: 1, factor: 1, minTimeout: 30 };
  const unlock = await lock(path, { realpath: false, stale: staleMs, retries, onCompromised: ignore });
  try {
    return await work();
  } finally {
    await unlock().catch(ignore);
  }
}
