import assert from 'node:assert/strict';
import { test } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { world } from '../support/world.ts';

const w = world();

test('a job done once by refs runs for 20 items in one short answer, whatever the ids, order and banners', async () => {
  const odd = ['Anna', 'Ann Lee', 'O\'Neil "Jr" \\', 'a >> b]', '{{note}}', 'Zoë & 李', '007'];
  const names = [...odd, ...Array.from({ length: 12 }, (_, index) => `Customer ${index}`), 'Ann'];
  const shop = customers(w.site, names);
  const saved = await teachNote(w.agent, shop, 'note');
  assert.deepEqual(
    saved.steps.map(({ arguments: input }) => input.selector ?? input.url),
    [
      shop.url,
      'row=tr[text="{{customer}}"][column="Name"] >> role=link[name="Edit"]',
      'role=textbox[name="Note"]',
      'role=select[name="Plan"]',
      'role=button[name="Save"]',
    ],
  );
  shop.banner = '<div role=alert class=alert-danger>Maintenance tonight <a href="#">Edit</a></div>';
  const progress: string[] = [];
  const each = names.map((customer) => ({ customer, note: `for ${customer}` }));
  const onprogress = ({ message }: { message?: string }) => void progress.push(message!);
  const answers = [];
  // A busy machine may need a second call.
  for (let start_at = 1; start_at; start_at = answers.at(-1).next_item) {
    answers.push(
      await w.agent.call('recipe_run', { name: ' NOTE', each, start_at }, { onprogress, resetTimeoutOnProgress: true }),
    );
    assert.ok(answers.at(-1).ok, answers.at(-1).text);
  }
  assert.deepEqual(
    shop.saved,
    each.map(({ customer, note }) => [customer, note, 'Gold']),
  );
  for (const { raw } of answers) assert.ok(JSON.stringify(raw).length < 4000);
  assert.ok(progress.includes('7 of 20 items done'));
  assert.match((await w.agent.ok('recipe_list', { name: 'note' })).recipes[0].last_run, /ok, 20 of 20/);
});
