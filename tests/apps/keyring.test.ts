import assert from 'node:assert/strict';
import { globSync } from 'node:fs';
import { test } from 'node:test';
import { startKeyring } from '../support/keyring.ts';
import { Rig } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { loginIn, session, storedHome } from '../support/stored-home.ts';
import { filesHolding } from '../support/stored-text.ts';

const COOKIES = ['hidden=cookie-secret; HttpOnly; SameSite=Strict', 'long=cookie-secret; Max-Age=9999'];
const skip = process.platform !== 'linux' && 'the keyring is driven through D-Bus';

test('with a keyring, no file holds a cookie’s value', { skip }, async (t) => {
  const env = await startKeyring(t);
  if (!env) return;
  const site = await Site.start();
  t.after(() => site.close());
  await using rig = await Rig.start({ env });
  assert.equal((await rig.command('app.status')).logins_encrypted, true);
  await (await rig.connect()).ok('web_navigate', { url: site.page('Set', { headers: { 'set-cookie': COOKIES } }) });
  await rig.quit();
  assert.equal(globSync('profiles/*/cookies-*.json', { cwd: rig.home.root }).length, 1);
  assert.deepEqual(filesHolding(rig.home.root, 'cookie-secret'), []);

  await rig.launch();
  await (await rig.connect()).ok('web_navigate', { url: site.page('Again') });
  assert.match(site.requests.at(-1)!.headers.cookie!, /hidden=cookie-secret/);
});

test(
  'with a keyring, a stored home’s cookies are encrypted before it is used, and none is lost',
  { skip },
  async (t) => {
    const keyring = await startKeyring(t);
    if (!keyring) return;
    // A desktop that Chromium does not know.
    const { rig, shop } = await storedHome(t, { env: { ...keyring, XDG_CURRENT_DESKTOP: 'sway' } });
    assert.equal(filesHolding(rig.home.root, 'planted-4711').length, 1);
    await rig.launch();
    assert.equal((await rig.command('app.status')).logins_encrypted, true);
    await rig.kill();
    assert.deepEqual(filesHolding(rig.home.root, 'planted-4711'), []);

    const { env } = rig.options;
    rig.options.env = { DBUS_SESSION_BUS_ADDRESS: 'disabled:' };
    await rig.launch();
    assert.equal((await rig.command('app.status')).logins_encrypted, false);
    await assert.rejects(rig.command('sessions.signOut', { session, site: 'shop.test' }), /Unlock the keyring/);
    await rig.quit();

    rig.options.env = env;
    await rig.launch();
    assert.deepEqual(await loginIn(rig, shop), ['brief=1', 'lasting=planted-4711']);
    await rig.quit();
    assert.deepEqual(filesHolding(rig.home.root, 'planted-4711'), []);
  },
);
