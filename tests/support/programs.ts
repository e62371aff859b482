import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '#app/cli/runtime/lock.ts';
import { findProgram } from '#app/files/programs.ts';
import { cacheFolder } from '#app/cli/runtime/places.ts';
import { runProgram } from '#app/cli/runtime/run-program.ts';
import { canInstallPackages, installPackages } from '#app/cli/runtime/system-packages.ts';

/** `skip` is the reason that the program cannot be had here, as node:test's option of that name takes it. */
export type Program = { path: string; skip: false } | { path: ''; skip: string };

/** The reason to skip a test whose need this machine cannot meet. In CI, where a skip would go unseen, it throws. */
export function unmetNeed(reason: string): string {
  if (process.env.CI) throw new Error(`A test cannot run: ${reason}.`);
  return reason;
}

/**
 * Finds a program, or installs it from the Debian or conda-forge package that is named.
 * `command` may also be the absolute path of a file that the Debian package brings.
 *
 *     const caddy = await needProgram('caddy', { apt: 'caddy', conda: 'caddy' });
 *     test('through a proxy', { skip: caddy.skip }, () => spawn(caddy.path));
 */
export async function needProgram(command: string, from: { apt?: string; conda?: string } = {}): Promise<Program> {
  const environment = join(cacheFolder(), 'programs', from.conda ?? command);
  const find = () =>
    [command.startsWith('/') ? command : findProgram(command), join(environment, 'bin', command)].find(
      (path) => path && existsSync(path),
    );
  const micromamba = findProgram('micromamba');

  if (!find() && from.apt && canInstallPackages()) await installPackages(from.apt.split(' '));
  if (from.conda && micromamba) {
    const create = ['create', '-y', '-q', '-p', environment, '-c', 'conda-forge', from.conda];
    // Looked for under the lock, because the file appears before its installation is complete.
    await withLock(environment, () => find() ?? runProgram(micromamba, create));
  }
  const path = find();
  if (path) return { path, skip: false };
  return { path: '', skip: unmetNeed(`${command} is not installed, and cannot be installed here`) };
}
