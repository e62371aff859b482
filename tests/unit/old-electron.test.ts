import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import {
  cachedElectronFolder,
  CONDA_ELECTRON_VERSION,
  executableIn,
  findElectron,
} from '#app/cli/runtime/find-electron.ts';
import { getElectron } from '#app/cli/runtime/get-electron.ts';
import { Site } from '../support/site.ts';

test('an old Electron in the cache serves only on request, and each start tries the download again', async (t) => {
  const mirror = await Site.start();
  const cache = mkdtempSync(join(tmpdir(), 'perch-cache-'));
  t.after(() => {
    mirror.close();
    rmSync(cache, { recursive: true });
  });
  t.mock.method(console, 'error', () => {});
  Object.assign(process.env, { XDG_CACHE_HOME: cache, ELECTRON_MIRROR: mirror.url, ELECTRON_OVERRIDE_DIST_PATH: '' });
  if (findElectron(false)) return t.skip('npm has installed the current Electron');
  const old = cachedElectronFolder(CONDA_ELECTRON_VERSION);
  mkdirSync(dirname(executableIn(old)), { recursive: true });
  writeFileSync(executableIn(old), '');

  for (const starts of [1, 2]) {
    await assert.rejects(getElectron(false), { code: 'setup_failed' });
    assert.equal(mirror.requests.length, starts);
  }
  assert.equal(await getElectron(true), old);
});
