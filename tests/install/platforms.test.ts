/** Nothing that the README's two commands install may be missing for a platform that we cannot try. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PROJECT } from '../support/command.ts';
import type { Loose } from '../support/rig.ts';

const lockIn = (folder: string): [string, Loose][] =>
  Object.entries(JSON.parse(readFileSync(join(PROJECT, folder, 'package-lock.json'), 'utf8')).packages);
const nameOf = (path: string) => path.split('node_modules/').at(-1);

for (const folder of ['.', 'scripts/node']) {
  test(`the lock in ${folder} has both Macs' builds of each package that has one for Linux`, () => {
    const lock = lockIn(folder);
    const fits = (name: string, os: string, cpu: string) =>
      lock.some(([path, it]) => nameOf(path) === name && `${it.os}` === os && `${it.cpu}` === cpu && it.integrity);
    const native = lock
      .map(([path, { optionalDependencies = {} }]) => ({ path, builds: Object.keys(optionalDependencies) }))
      .filter(({ builds }) => builds.some((name) => fits(name, 'linux', 'x64')));
    assert.ok(native.length > 0);
    for (const { path, builds } of native)
      for (const cpu of ['arm64', 'x64'])
        assert.ok(
          builds.some((name) => fits(name, 'darwin', cpu)),
          `${path} has no build for darwin ${cpu}`,
        );
  });
}

test('no install script fetches what the lock does not cover', () => {
  // Each of these has been read. Read a new one before you add it.
  const read = ['@modelcontextprotocol/inspector', 'electron-winstaller', 'esbuild', 'fsevents'];
  const scripted = lockIn('.').filter(([path, { hasInstallScript }]) => path && hasInstallScript);
  assert.deepEqual(
    scripted.map(([path]) => nameOf(path)).filter((name) => !read.includes(name)),
    [],
  );
});
