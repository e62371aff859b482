import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openPanel } from '../support/panel.ts';
import { loginIn, session, STORED, storedHome } from '../support/stored-home.ts';

const stored = (name) => JSON.parse(readFileSync(join(STORED, name), 'utf8'));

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
