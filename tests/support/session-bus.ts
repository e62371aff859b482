import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import { run } from './command.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

interface Service {
  program: string;
  apt: string;
  args: string[];
  input?: string;
  /** The name that it takes on the bus. */
  name: string;
}

/** A session bus of the test's own, with one service on it. Gives the variables that lead to it, or skips the test. */
export async function startBusWith(t: TestContext, { program, apt, args, input = '', name }: Service) {
  const bus = await needProgram('dbus-daemon', { apt: 'dbus' });
  const service = await needProgram(program, { apt });
  if (bus.skip || service.skip) {
    t.skip(String(bus.skip || service.skip));
    return undefined;
  }
  const HOME = mkdtempSync(join(tmpdir(), 'perch-bus-'));
  const DBUS_SESSION_BUS_ADDRESS = `unix:path=${HOME}/bus`;
  const env = { HOME, XDG_RUNTIME_DIR: HOME, DBUS_SESSION_BUS_ADDRESS, PATH: process.env.PATH };
  const listen = ['--session', '--print-address', '--address', DBUS_SESSION_BUS_ADDRESS];
  const daemons = [spawn(bus.path, listen, { env })];
  t.after(() => {
    for (const daemon of daemons) daemon.kill();
    rmSync(HOME, { recursive: true, force: true, maxRetries: 5 });
  });
  await once(daemons[0].stdout, 'data');
  const { DISPLAY, XAUTHORITY } = process.env;
  daemons.push(spawn(service.path, args, { env: { ...env, DISPLAY, XAUTHORITY } }));
  daemons[1].stdin.end(input);
  const names = ['--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'];
  await eventually(async () => (await run('dbus-send', names, env)).stdout.includes(name));
  return { env: { DBUS_SESSION_BUS_ADDRESS }, output: daemons[1].stdout };
}
