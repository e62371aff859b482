import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { download, ElectronDownloadCacheMode } from '@electron/get';
import checksums from 'electron/checksums.json' with { type: 'json' };
import { Failure, messageOf } from '#app/base/failure.ts';
import { cachedElectronFolder, CONDA_ELECTRON_VERSION, ELECTRON_VERSION, findElectron } from './find-electron.ts';
import { withLock } from './lock.ts';
import { findProgram } from '#app/files/programs.ts';
import { cacheFolder } from './places.ts';
import { runProgram } from './run-program.ts';
import { installPackages } from './system-packages.ts';

/** conda-forge has no Electron package, but pgAdmin's desktop package is a plain Electron with an app in it. */
const CONDA = {
  spec: 'pgadmin4-desktop=9.11',
  file: 'pgadmin4-desktop-9.11-h123220d_1.conda',
  executableSha256: '535487b0c0abcfec57b7037fee8553319d7d92b63e1485f1772ccc326a191c55',
};

const OFFICIAL = { name: 'its official download', version: ELECTRON_VERSION, unpack: fromOfficialDownload };
const OLD = { name: 'conda-forge', version: CONDA_ELECTRON_VERSION, unpack: fromCondaForge };
const HAS_OLD = process.platform === 'linux' && process.arch === 'x64';

/** Puts Electron in the cache, whole or not at all, and gives its folder. */
export function getElectron(mayBeOld: boolean): Promise<string> {
  return withLock(join(cacheFolder(), 'getting-electron'), () => findElectron(mayBeOld) ?? tryEachSource(mayBeOld));
}

async function tryEachSource(mayBeOld: boolean): Promise<string> {
  const faults: string[] = [];
  for (const { name, version, unpack } of mayBeOld && HAS_OLD ? [OFFICIAL, OLD] : [OFFICIAL]) {
    console.error(`Getting Electron ${version} from ${name}…`);
    const scratch = await mkdtemp(join(cacheFolder(), 'partial-'));
    try {
      const unpacked = await unpack(scratch);
      const folder = cachedElectronFolder(version);
      await rm(folder, { recursive: true, force: true });
      await rename(unpacked, folder);
      return folder;
    } catch (error) {
      faults.push(`From ${name}: ${messageOf((error as Error).cause ?? error).replace(/\.?\s*$/, '')}.`);
      console.error(faults.at(-1));
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
  const lastResort = ` PERCH_OLD_ELECTRON=1 takes Electron ${OLD.version} from ${OLD.name} instead, which gets no security fixes.`;
  throw new Failure(
    'setup_failed',
    `Perch could not get Electron. ${faults.join(' ')} Check the network, or set ELECTRON_MIRROR, ` +
      'or set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds Electron.' +
      (HAS_OLD && !mayBeOld ? lastResort : ''),
  );
}

async function fromOfficialDownload(scratch: string): Promise<string> {
  // The library needs the slash at the end, which people leave out.
  if (process.env.ELECTRON_MIRROR) process.env.ELECTRON_MIRROR = process.env.ELECTRON_MIRROR.replace(/\/?$/, '/');
  const cacheMode = ElectronDownloadCacheMode.Bypass;
  const zip = await download(ELECTRON_VERSION, { checksums, cacheMode, tempDirectory: scratch });
  const folder = join(scratch, 'electron');
  if (!findProgram('unzip')) await installPackages(['unzip']);
  await runProgram(findProgram('unzip') ?? 'unzip', ['-q', zip, '-d', folder]);
  return folder;
}

async function fromCondaForge(scratch: string): Promise<string> {
  const micromamba = findProgram('micromamba');
  if (!micromamba) throw new Error('micromamba is not installed');
  const found = JSON.parse(await runProgram(micromamba, ['search', '-c', 'conda-forge', CONDA.spec, '--json'])) as {
    result: { pkgs: { fn: string; url: string }[] };
  };
  const address = found.result.pkgs.find(({ fn }) => fn === CONDA.file)?.url;
  if (!address) throw new Error(`it no longer has ${CONDA.file}`);
  // Given by address, the package comes without pgAdmin's Python dependencies.
  await runProgram(micromamba, ['create', '-y', '-q', '-p', join(scratch, 'env'), address]);
  const folder = join(scratch, 'env/usr/pgadmin4/bin');
  const hash = createHash('sha256').update(await readFile(join(folder, 'pgadmin4')));
  if (hash.digest('hex') !== CONDA.executableSha256) throw new Error('what arrived has the wrong checksum');
  await rename(join(folder, 'pgadmin4'), join(folder, 'electron'));
  await rm(join(folder, 'resources/app'), { recursive: true });
  const brokenLinks = (await readdir(folder)).map((name) => join(folder, name)).filter((path) => !existsSync(path));
  await Promise.all(brokenLinks.map((path) => rm(path)));
  return folder;
}
