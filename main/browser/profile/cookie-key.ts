/** A profile stays shut in a run that lacks the key to its cookies. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { Failure } from '#app/base/failure.ts';
import { keyState } from './keychain.ts';

/** The packaged version 0.1.0 encrypted Chromium's own store. A build without that fuse would drop its cookies. */
const ENCRYPTED_MARK = 'cookie-store-is-encrypted';
/** On Linux, a profile that has never met a keyring needs none. */
const KEYRING_MARK = 'cookie-store-needs-keyring';
const KEEPER = process.platform === 'darwin' ? 'Keychain' : 'keyring';

function obstacleTo(folder: string): string | undefined {
  if (!app.isPackaged) {
    if (!existsSync(join(folder, ENCRYPTED_MARK))) return undefined;
    return 'The installed Perch has encrypted its cookies, and this build cannot read them. Open the installed app once, or use another session or PERCH_HOME.';
  }
  if (keyState() === 'there') return undefined;
  if (keyState() === 'awaited')
    return `Perch is waiting for the key to its cookies. The user must answer the ${KEEPER}'s prompt; then try again.`;
  if (process.platform !== 'darwin' && !existsSync(join(folder, KEYRING_MARK))) return undefined;
  return `The ${KEEPER} did not give Perch the key to its cookies. The user must quit Perch, open it again, and allow it to use the ${KEEPER}.`;
}

export function requireCookieKey(session: string, folder: string): void {
  const obstacle = obstacleTo(folder);
  if (obstacle)
    throw new Failure('not_permitted', `Session "${session}" stays shut, so that no login is lost. ${obstacle}`);
}

export function markCookieKey(folder: string): void {
  const mark = join(folder, KEYRING_MARK);
  if (app.isPackaged && keyState() === 'there' && !existsSync(mark)) writeFileSync(mark, '');
}

/** Once Chromium's own store is gone. */
export function forgetStoreKey(folder: string): void {
  rmSync(join(folder, ENCRYPTED_MARK), { force: true });
}
