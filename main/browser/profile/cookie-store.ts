/**
 * Chromium's own cookie store is plain text unless a fuse in the binary says otherwise. So Perch gives it none, which
 * makes it keep cookies in memory, and saves them itself.
 */
import { existsSync, globSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { session as sessions } from 'electron';
import { CdpRouter } from '../tab/cdp.ts';
import { CookieJar, type Cookie } from './cookie-jar.ts';

const STORE = 'Cookies';
const JOURNAL = 'Cookies-journal';
const OLD_PROFILE = 'old-cookies';

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** Before Chromium opens the partition. It cannot open a folder as its store, nor delete one that holds a file. */
export function blockCookieStore(partitionFolder: string): void {
  mkdirSync(join(partitionFolder, STORE), { recursive: true, mode: 0o700 });
  const readme = join(partitionFolder, STORE, 'README');
  if (!existsSync(readme)) writeFileSync(readme, 'This folder keeps Chromium from writing cookies in plain text.\n');
}

/** Takes a version 0.1.0 session's stores out of its partitions. A grant's holds only copies. */
export function setAsideOldStores(folder: string): void {
  for (const path of globSync(`remote-*/{${STORE},${JOURNAL}}`, { cwd: folder }))
    if (isFile(join(folder, path))) rmSync(join(folder, path));
  for (const name of [JOURNAL, STORE]) {
    if (!isFile(join(folder, 'local', name))) continue;
    mkdirSync(join(folder, OLD_PROFILE), { recursive: true, mode: 0o700 });
    renameSync(join(folder, 'local', name), join(folder, OLD_PROFILE, name));
  }
}

export function hasOldStore(folder: string): boolean {
  return ['local', OLD_PROFILE].some((profile) => isFile(join(folder, profile, STORE)));
}

/** Chromium reads it, as the profile of a browser that opens no page. */
export async function readOldStore(folder: string): Promise<Cookie[]> {
  const router = new CdpRouter(sessions.fromPath(join(folder, OLD_PROFILE)));
  const { cookies } = await new CookieJar(router).read().finally(() => router.close());
  return [...cookies.values()];
}

export function removeOldStore(folder: string): void {
  rmSync(join(folder, OLD_PROFILE), { recursive: true, force: true, maxRetries: 3 });
}
