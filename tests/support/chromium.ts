import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { existsSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { startVirtualDisplay } from '#app/cli/runtime/display.ts';
import { needProgram, unmetNeed } from './programs.ts';
import { eventually } from './rig.ts';

/**
 * Chromium calls its maker by itself, so the test file is run anew where only loopback exists, and on a display of its
 * own, which real keys need. False where that cannot be had; the file's tests are then reported as skipped.
 */
export async function moveOffline(whileOnline?: () => unknown): Promise<boolean> {
  if (process.env.PERCH_TEST_OFFLINE) return true;
  const lack = async () => {
    if (spawnSync('unshare', ['--net', 'true']).status !== 0)
      return unmetNeed('it needs a network namespace, and so root on Linux');
    for (const [command, apt] of Object.entries({ chromium: 'chromium', xdotool: 'xdotool', ip: 'iproute2' })) {
      const { skip } = await needProgram(command, { apt });
      if (skip) return skip;
    }
    return undefined;
  };
  const skip = await lack();
  if (skip) {
    test('the tests with a real Chromium', { skip });
    return false;
  }
  await whileOnline?.();
  // Inside the namespace, Xvfb could not tell which displays are taken.
  const display = await startVirtualDisplay();
  const node = [process.execPath, ...process.execArgv, process.argv[1]];
  const script = 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"';
  const env = { ...process.env, ...display.env, PERCH_TEST_OFFLINE: '1' };
  const { status } = spawnSync('unshare', ['--net', 'sh', '-c', script, 'sh', ...node], { env, stdio: 'inherit' });
  process.exit(status ?? 1);
}

const scripts = mkdtempSync(join(tmpdir(), 'perch-browsers-'));
process.once('exit', () => rmSync(scripts, { recursive: true, force: true }));

/** A program to give Perch as the browser. */
export function browserScript(name: string, lines: string) {
  writeFileSync(join(scripts, name), `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
  return join(scripts, name);
}

/** The processes that name a borrowed profile of that home. */
export function browserProcesses(home: string) {
  return globSync('/proc/[0-9]*/cmdline').flatMap((path) => {
    try {
      const line = readFileSync(path, 'utf8').replaceAll('\0', ' ');
      return line.includes(join(home, 'borrowed')) ? [{ pid: Number(path.split('/')[2]), line }] : [];
    } catch {
      return [];
    }
  });
}

export function borrowedProfiles(home: string) {
  const root = join(home, 'borrowed');
  return existsSync(root) ? globSync('*', { cwd: root }) : [];
}

const xdotool = async (...words: string[]) => (await promisify(execFile)('xdotool', words)).stdout.trim();

/** The person at Chromium, by the display's own pointer and keyboard. */
export const atChromium = {
  /** Once a window shows a page with that title. */
  async window(title: string) {
    const search = ['search', '--onlyvisible', '--name', `${title}.* - Chromium$`];
    const [id] = (await eventually(() => xdotool(...search).catch(() => ''), `a page titled ${title}`)).split('\n');
    await xdotool('windowraise', id, 'windowfocus', '--sync', id);
    return id;
  },
  async click(title: string, x = 300, y = 400) {
    await xdotool('mousemove', '--window', await atChromium.window(title), `${x}`, `${y}`, 'click', '1');
  },
  type: (text: string) => xdotool('type', '--delay', '15', text),
  key: (...keys: string[]) => xdotool('key', ...keys),
  /** Puts the focus at those words, by the browser's own search. */
  async find(words: string) {
    await atChromium.key('ctrl+f');
    await atChromium.type(words);
    await atChromium.key('Escape');
  },
  /** Does it until the page with that title has gone: a page that is still loading drops keys, and does not say so. */
  async leave(title: string, act: () => Promise<unknown>) {
    const id = await atChromium.window(title);
    const before = await xdotool('getwindowname', id);
    let actedAt = 0;
    await eventually(async () => {
      if ((await xdotool('getwindowname', id)) !== before) return true;
      if (Date.now() - actedAt > 6000) await act().then(() => (actedAt = Date.now()));
      return false;
    }, `leaving ${title}`);
  },
  /** Closes the window, which on Linux quits the browser. */
  async quit(title: string) {
    await atChromium.window(title);
    await atChromium.key('ctrl+shift+w');
  },
};

export function listeningPorts() {
  return execFileSync('ss', ['-Hltn'], { encoding: 'utf8' });
}
