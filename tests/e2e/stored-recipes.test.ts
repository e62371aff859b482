// tests/stored/with-recipes is a home folder as commit de7dcd4 wrote it, less Chromium's caches.
import assert from 'node:assert/strict';
import { cpSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { startKeyring } from '../support/keyring.ts';
import { openPanel } from '../support/panel.ts';
import { Rig } from '../support/rig.ts';
import { startShop } from '../support/stored-shop.ts';
import { filesHolding } from '../support/stored-text.ts';

const STORED = join(import.meta.dirname, '../stored/with-recipes');
const session = 'Work';
const stored = (name) => JSON.parse(readFileSync(join(STORED, name), 'utf8'));

async function storedHome(t, options = {}) {
  const shop = await startShop();
  const rig = new Rig({ ...options, args: shop.args });
  t.after(() => rig.stop().finally(() => shop.site.close()));
  cpSync(STORED, rig.home.root, { recursive: true });
  // Chromium lets no cookie last over 400 days. It counts microseconds from 1601.
  using cookies = new DatabaseSync(globSync(join(rig.home.root, 'profiles/*/local/Cookies'))[0]);
  cookies.exec(`UPDATE cookies SET expires_utc = (unixepoch() + 11644473600 + 86400) * 1000000`);
  return { rig, shop };
}

async function loginIn(rig, shop) {
  const agent = await rig.connect();
  await agent.ok('web_navigate', { url: 'http://www.shop.test/', session });
  const { cookie = '' } = shop.site.requests.findLast(({ url }) => url === '/').headers;
  return cookie.split('; ').sort();
}

test('its recipe, runs, allowed change, pictures, refs and login all open', async (t) => {
  const { rig, shop } = await storedHome(t, { driven: true });
  await rig.launch();
  const agent = await rig.connect();
  assert.deepEqual(await loginIn(rig, shop), ['brief=1', 'lasting=planted-4711']);
  assert.match((await agent.ok('recipe_list', { session })).recipes[0].last_run, /ok, 1 of 1/);
  // Changes are asked about in this session, so only the allowed one lets this through.
  assert.equal(await rig.command('settings.get', { key: 'sessions.work.confirm_changes' }), true);
  await agent.ok('recipe_run', { name: 'note', arguments: { note: 'third' }, session });
  assert.deepEqual(shop.notes, ['third']);
  assert.ok(Number(/@e(\d+)/.exec(await agent.read({ session }))[1]) > stored('refs.json').reserved);
  const { page } = await openPanel(rig);
  const { result } = await page.evaluate("window.perch.send('log.picture', { id: 6 })");
  assert.equal(result.jpeg, stored('pictures/6-00e13ed7af55b276.json').jpeg);
  assert.deepEqual((await rig.command('app.status')).notices, []);
});

test('its settings in force outlast damage, and Sign Out finds what it stored at another host', async (t) => {
  const { rig } = await storedHome(t);
  writeFileSync(join(rig.home.root, 'settings.json'), '{');
  await rig.launch();
  assert.equal(await rig.command('settings.get', { key: 'sessions.work.confirm_changes' }), true);
  await rig.set('allowlist', null);
  await rig.command('sessions.signOut', { session, site: 'shop.test' });
  await rig.set('sessions.work.confirm_changes', false);
  await rig.set('disabled_tools', []);
  const agent = await rig.connect();
  await agent.ok('web_navigate', { url: 'http://files.shop.test/files', session });
  assert.equal((await agent.ok('web_eval', { js: 'localStorage.length', session })).value, 0);
});

test('with a keyring, its cookies are encrypted before it is used, and none is lost', async (t) => {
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
});
