// tests/stored/with-records is a home folder as commit edc08cc wrote it, less Chromium's own files.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Rig } from '../support/rig.ts';
import { startShop } from '../support/stored-shop.ts';

test('its unfinished list goes on without sending an item twice, and its login holds', async (t) => {
  const shop = await startShop();
  const rig = new Rig({ args: shop.args });
  t.after(() => rig.stop().finally(() => shop.site.close()));
  cpSync(join(import.meta.dirname, '../stored/with-records'), rig.home.root, { recursive: true });
  await rig.launch();
  const recipe = { session: 'Work', name: 'note' };
  assert.deepEqual((await rig.command('recipes.get', recipe)).runs[0].tally, { done: 1, in_doubt: 1, not_run: 1 });

  const agent = await rig.connect();
  const each = ['left', 'unsure', 'sent'].map((note) => ({ note }));
  await agent.fails('items_failed', 'recipe_run', { ...recipe, each, keep_going: true });
  assert.deepEqual(shop.notes, ['left']);
  assert.match(shop.site.requests.findLast(({ url }) => url === '/notes').headers.cookie, /brief=1/);
  assert.deepEqual((await rig.command('app.status')).notices, []);
});
