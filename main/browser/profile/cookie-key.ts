/** Refuses to open a profile while the key to its cookies is unavailable, since opening it would lose logins. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { Failure } from '#app/base/failure.ts';
import { keyState } from './keychain.ts';

/**
 * Left by the packaged 0.1.0, which encrypted Chromium's own store. A build without that fuse would drop its cookies.
 */
const ENCRYPTED_MARK = 'cookie-store-is-encrypted';
/** Written once a profile has used a keyring. On Linux, a profile without it can open with no keyring. */
const KEYRING_MARK = 'cookie-store-needs-keyring';
const KEY_STORE = process.platform === 'darwin' ? 'Keychain' : 'keyring';

function whyLocked(folder: string): string | undefined {
  if (!app.isPackaged) {
    if (!existsSync(join(folder, ENCRYPTED_MARK))) return undefined;
    return 'The installed Perch has encrypted its cookies, and this build cannot read them. Open the installed app once, or use another session or PERCH_HOME.';
  }
  if (keyState() === 'available') return undefined;
  if (keyState() === 'pending')
    return `Perch is waiting for the key to its cookies. The user must answer the ${KEY_STORE}'s prompt; then try again.`;
  if (process.platform !== 'darwin' && !existsSync(join(folder, KEYRING_MARK))) return undefined;
  return `The ${KEY_STORE} did not give Perch the key to its cookies. The user must quit Perch, open it again, and allow it to use the ${KEY_STORE}.`;
}

export function requireCookieKey(session: string, folder: string): void {
  const reason = whyLocked(folder);
  if (reason)
    throw new Failure('not_permitted', `Session "${session}" stays shut, so that no login is lost. ${reason}`);
}

export function markCookieKey(folder: string): void {
  const mark = join(folder, KEYRING_MARK);
  if (app.isPackaged && keyState() === 'available' && !existsSync(mark)) writeFileSync(mark, '');
}

/** Call once Chromium's own store has been deleted. */
export function removeEncryptedMark(folder: string): void {
  rmSync(join(folder, ENCRYPTED_MARK), { force: true });
}
