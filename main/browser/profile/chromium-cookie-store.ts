/**
 * Chromium's own cookie store is plain text unless a fuse in the binary says otherwise. Perch blocks that store, so
 * that Chromium keeps cookies in memory, and saves them itself. This file also migrates the stores of version 0.1.0.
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

/**
 * Puts a folder where the store would be: Chromium can neither open it nor, while it holds a file, delete it. Call
 * before the partition is opened.
 */
export function blockCookieStore(partitionFolder: string): void {
  mkdirSync(join(partitionFolder, STORE), { recursive: true, mode: 0o700 });
  const readme = join(partitionFolder, STORE, 'README');
  if (!existsSync(readme)) writeFileSync(readme, 'This folder keeps Chromium from writing cookies in plain text.\n');
}

/** Moves version 0.1.0's store out of the local partition, and deletes the grants' stores, which hold only copies. */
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

/** Has Chromium read the old store, by opening it as a profile with no pages. */
export async function readOldStore(folder: string): Promise<Cookie[]> {
  const router = new CdpRouter(sessions.fromPath(join(folder, OLD_PROFILE)));
  const { cookies } = await new CookieJar(router).read().finally(() => router.close());
  return [...cookies.values()];
}

export function removeOldStore(folder: string): void {
  rmSync(join(folder, OLD_PROFILE), { recursive: true, force: true, maxRetries: 3 });
}
