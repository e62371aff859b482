import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { run } from './command.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

/** An unlocked GNOME keyring on a bus of its own. Gives the variables that lead to it, or skips the test. */
export async function startKeyring(t: TestContext) {
  const bus = await needProgram('dbus-daemon', { apt: 'dbus' });
  const keyring = await needProgram('gnome-keyring-daemon', { apt: 'gnome-keyring libsecret-1-0' });
  if (bus.skip || keyring.skip) {
    t.skip(String(bus.skip || keyring.skip));
    return undefined;
  }
  const HOME = mkdtempSync(join(tmpdir(), 'perch-keyring-'));
  const DBUS_SESSION_BUS_ADDRESS = `unix:path=${HOME}/bus`;
  const env = { HOME, XDG_RUNTIME_DIR: HOME, DBUS_SESSION_BUS_ADDRESS, PATH: process.env.PATH };
  const listen = ['--session', '--print-address', '--address', DBUS_SESSION_BUS_ADDRESS];
  const daemons = [spawn(bus.path, listen, { env })];
  t.after(() => {
    for (const daemon of daemons) daemon.kill();
    rmSync(HOME, { recursive: true, force: true, maxRetries: 5 });
  });
  await once(daemons[0].stdout, 'data');
  daemons.push(spawn(keyring.path, ['--foreground', '--unlock', '--components=secrets'], { env }));
  daemons[1].stdin.end('a pass phrase');
  const names = ['--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'];
  await eventually(async () => (await run('dbus-send', names, env)).stdout.includes('org.freedesktop.secrets'));
  return { DBUS_SESSION_BUS_ADDRESS, XDG_CURRENT_DESKTOP: 'GNOME' };
}
