import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Failure } from '#app/base/failure.ts';
import { findProgram } from '#app/files/programs.ts';
import { installPackages } from './system-packages.ts';

/** Runs Xvfb until its own input closes, which happens however the processes that hold the other end die. */
const KEEPER = `
"$1" -displayfd 3 -auth "$2/Xauthority" -screen 0 1920x1200x24 -nolisten tcp -noreset 3>&1 >/dev/null &
exec >/dev/null 2>&1
read -r _
kill $!
wait
rm -rf "$2"`;

export interface VirtualDisplay {
  env: { DISPLAY: string; XAUTHORITY: string };
  /** The display lasts while any process has this open: ours, or a child that was given it. */
  lifeline: Socket;
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

export async function startVirtualDisplay(): Promise<VirtualDisplay> {
  if (!findProgram('Xvfb')) await installPackages(['xvfb']);
  const folder = mkdtempSync(join(tmpdir(), 'perch-display-'));
  const XAUTHORITY = join(folder, 'Xauthority');
  writeFileSync(XAUTHORITY, authorityEntry());
  const keeper = spawn('/bin/sh', ['-c', KEEPER, 'perch-display', findProgram('Xvfb') ?? 'Xvfb', folder], {
    detached: true,
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
  });
  const lifeline = keeper.stdin as Socket;
  const complaints = text(keeper.stderr).catch(() => '');
  // Xvfb picks a free display, and writes its number once it accepts clients.
  const number = (await text(keeper.stdout)).trim();
  if (!number) {
    lifeline.destroy();
    throw new Failure('setup_failed', `There is no display, and Xvfb did not start: ${await complaints}`);
  }
  keeper.stderr.destroy();
  keeper.unref();
  lifeline.unref();
  return { env: { DISPLAY: `:${number}`, XAUTHORITY }, lifeline };
}

/** A secret for any host and display, without which other users could watch the pages. */
function authorityEntry(): Buffer {
  const field = (bytes: Buffer): Buffer => Buffer.concat([Buffer.from([0, bytes.length]), bytes]);
  const anyHostAndDisplay = Buffer.from([0xff, 0xff, 0, 0, 0, 0]);
  return Buffer.concat([anyHostAndDisplay, field(Buffer.from('MIT-MAGIC-COOKIE-1')), field(randomBytes(16))]);
}
