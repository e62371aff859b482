import type { TestContext } from 'node:test';
import { startBusWith } from './session-bus.ts';

/** An unlocked GNOME keyring on a bus of its own. Gives the variables that lead to it, or skips the test. */
export async function startKeyring(t: TestContext) {
  const bus = await startBusWith(t, {
    program: 'gnome-keyring-daemon',
    apt: 'gnome-keyring libsecret-1-0',
    args: ['--foreground', '--unlock', '--components=secrets'],
    input: 'a pass phrase',
    name: 'org.freedesktop.secrets',
  });
  return bus && { ...bus.env, XDG_CURRENT_DESKTOP: 'GNOME' };
}
