import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { cacheFolder } from '#app/cli/runtime/places.ts';
import { perchCommand, PROJECT, run, servePage, USERS_NODE } from '../support/command.ts';

const scratch = mkdtempSync(join(tmpdir(), 'perch-npm-'));
const site = await servePage('<title>Heron</title><p>A grey heron stands in the shallows.');
after(() => {
  site.close();
  rmSync(scratch, { recursive: true, force: true });
});

const electron = process.env.ELECTRON_OVERRIDE_DIST_PATH;
/** As in a terminal of the user's: their Node, and no word of an Electron that the command can find by itself. */
const usersEnv = {
  PATH: [
    dirname(USERS_NODE),
    ...process.env.PATH!.split(delimiter).filter((folder) => !folder.startsWith(PROJECT)),
  ].join(delimiter),
  PERCH_OLD_ELECTRON: '1',
  ELECTRON_OVERRIDE_DIST_PATH: electron?.startsWith(cacheFolder()) ? undefined : electron,
};

async function npm(...args: string[]) {
  const { code, stdout, stderr } = await run('npm', args, { ...process.env, ...usersEnv }, scratch);
  assert.equal(code, 0, stdout + stderr);
}

async function installAndCall(name: string, source: string) {
  const prefix = join(scratch, name);
  await npm('install', '--prefix', prefix, '--no-audit', '--prefer-offline', source);
  const rig = perchCommand(usersEnv, [join(prefix, 'node_modules/.bin/perch')]);
  try {
    assert.equal((await rig.json('call', 'web_navigate', `url=${site.url}`)).title, 'Heron');
  } finally {
    await rig.end();
  }
}

test('it works when installed from npm pack', async () => {
  await npm('pack', PROJECT, '--pack-destination', scratch);
  await installAndCall(
    'packed',
    join(
      scratch,
      readdirSync(scratch).find((name) => name.endsWith('.tgz'))!,
    ),
  );
});

test('it works when installed from git', { skip: !existsSync(join(PROJECT, '.git')) && 'not a clone' }, async () => {
  await installAndCall('cloned', `git+file://${PROJECT}`);
});
