import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { ignore } from '#app/base/async.ts';

const waitIfHeld = (error: NodeJS.ErrnoException): Promise<void> =>
  error.code === 'ELOCKED' ? sleep(30) : Promise.reject(error);

/** Runs work while no other process does the same. A lock whose owner was killed gives way after `staleMs`. */
export async function withLock<Result>(
  path: string,
  work: () => Result | Promise<Result>,
  staleMs = 20_000,
): Promise<Result> {
  mkdirSync(dirname(path), { recursive: true });
  const options = { realpath: false, stale: staleMs, onCompromised: ignore };
  let unlock: (() => Promise<void>) | void;
  // The library's own retries would also wait out a fault, such as a folder that cannot be written.
  while (!(unlock = await lock(path, options).catch(waitIfHeld)));
  try {
    return await work();
  } finally {
    await unlock().catch(ignore);
  }
}
