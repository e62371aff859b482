// In tests/stored, with-records is a home folder as commit edc08cc wrote it, and with-schedules one as a121723 did.
// Both lack Chromium's own files.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, Rig } from '../support/rig.ts';
import { startShop } from '../support/stored-shop.ts';

const recipe = { session: 'Work', name: 'note' };

async function openHome(t, folder: string) {
  const shop = await startShop();
  const rig = new Rig({ args: shop.args });
  t.after(() => rig.stop().finally(() => shop.site.close()));
  cpSync(join(import.meta.dirname, '../stored', folder), rig.home.root, { recursive: true });
  await rig.launch();
  return { rig, shop };
}

test('an unfinished list goes on without sending an item twice, and its login holds', async (t) => {
  const { rig, shop } = await openHome(t, 'with-records');
  assert.deepEqual((await rig.command('recipes.get', recipe)).runs[0].tally, { done: 1, in_doubt: 1, not_run: 1 });

  const agent = await rig.connect();
  const each = ['left', 'unsure', 'sent'].map((note) => ({ note }));
  await agent.fails('items_failed', 'recipe_run', { ...recipe, each, keep_going: true });
  assert.deepEqual(shop.notes, ['left']);
  assert.match(shop.site.requests.findLast(({ url }) => url === '/notes').headers.cookie, /brief=1/);
  assert.deepEqual((await rig.command('app.status')).notices, []);
});

test('a schedule keeps its time, its alert and its doubt', async (t) => {
  const { rig, shop } = await openHome(t, 'with-schedules');
  const view = async () => (await rig.command('schedules.list'))[0];
  const { next, last } = await view();
  assert.deepEqual([next, last.says], ['2089-12-31T23:00:00.000Z', '1 in doubt']);
  assert.match(readFileSync(join(rig.home.root, 'alerts.json'), 'utf8'), /status 504/);
  assert.deepEqual((await rig.command('app.status')).notices, []);

  await rig.command('schedules.runNow', recipe);
  await eventually(async () => (await view()).last.at !== last.at);
  assert.deepEqual([(await view()).last.says, shop.notes], ['1 in doubt', []]);
});
