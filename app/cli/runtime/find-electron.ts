import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import electronPackage from 'electron/package.json' with { type: 'json' };
import { Failure } from '#app/base/failure.ts';
import { cacheFolder, packageFolder } from './places.ts';

export const ELECTRON_VERSION = electronPackage.version;
/** The newest Electron that conda-forge has. It gets no security fixes, so only tests take it unasked. */
export const CONDA_ELECTRON_VERSION = '41.1.0';

const EXECUTABLE = process.platform === 'darwin' ? 'Electron.app/Contents/MacOS/Electron' : 'electron';

export function cachedElectronFolder(version: string): string {
  return join(cacheFolder(), `electron-${version}`);
}

export function executableIn(folder: string): string {
  return join(folder, EXECUTABLE);
}

/** The folder of an Electron that is on this machine already. */
export function findElectron(mayBeOld: boolean): string | undefined {
  const chosen = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (chosen) {
    if (existsSync(executableIn(chosen))) return resolve(chosen);
    throw new Failure(
      'setup_failed',
      `ELECTRON_OVERRIDE_DIST_PATH is ${chosen}, which holds no ${EXECUTABLE}. Correct it, or unset it.`,
    );
  }
  return [
    join(packageFolder(), 'node_modules/electron/dist'),
    cachedElectronFolder(ELECTRON_VERSION),
    ...(mayBeOld ? [cachedElectronFolder(CONDA_ELECTRON_VERSION)] : []),
  ].find((folder) => existsSync(executableIn(folder)));
}
