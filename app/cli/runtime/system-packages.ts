import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '#app/base/failure.ts';
import { withLock } from './lock.ts';
import { findProgram } from '#app/files/programs.ts';
import { cacheFolder } from './places.ts';

const LIBRARY_INDEX = '/etc/ld.so.cache';

/** The Debian package of each library that brings in the rest. Newer releases add `t64` to some names. */
const LIBRARIES = {
  'libgtk-3.so.0': 'libgtk-3-0t64 | libgtk-3-0',
  'libnss3.so': 'libnss3',
  'libasound.so.2': 'libasound2t64 | libasound2',
  'libgbm.so.1': 'libgbm1',
};

/** The packages of the libraries that Electron needs and this system lacks. */
export function missingLibraries(): string[] {
  if (process.platform !== 'linux' || !existsSync(LIBRARY_INDEX)) return [];
  const index = readFileSync(LIBRARY_INDEX);
  return Object.entries(LIBRARIES).flatMap(([library, name]) => (index.includes(library) ? [] : [name]));
}

export function canInstallPackages(): boolean {
  return process.getuid?.() === 0 && findProgram('apt-get') !== undefined;
}

/** Installs as root on Debian. Anywhere else it fails with the one command to run. */
export async function installPackages(packages: string[]): Promise<void> {
  if (packages.length === 0) return;
  const wanted = packages.join(', ');
  if (!canInstallPackages()) {
    const step = findProgram('apt-get')
      ? `Run: sudo apt-get satisfy '${wanted}'`
      : `Install your system's equivalents of these Debian packages: ${wanted}`;
    throw new Failure('setup_failed', `Perch needs system packages that are not installed. ${step}`);
  }
  const { runProgram } = await import('./run-program.ts');
  const env = { DEBIAN_FRONTEND: 'noninteractive', PATH: `${process.env.PATH}:/usr/sbin:/usr/bin:/sbin:/bin` };
  const apt = (...args: string[]): Promise<string> =>
    runProgram('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', ...args], env);
  const satisfy = (): Promise<string> => apt('satisfy', '-y', '--no-install-recommends', wanted);
  console.error(`Installing system packages: ${wanted}`);
  // The package lists may be absent or out of date.
  await withLock(join(cacheFolder(), 'running-apt'), () => satisfy().catch(() => apt('update').then(satisfy)));
}
