/** Jobs recorded in Django's admin, run for other values, and judged by its database. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { PROJECT, run, USERS_NODE } from '../support/command.ts';
import { ADMIN, djangoProgram, startDjango } from '../support/django.ts';
import { windowAt } from '../support/panel.ts';
import { atRecorder, startRecording } from '../support/recorder.ts';
import { world } from '../support/world.ts';

describe('recording in Django’s admin', { skip: djangoProgram.skip }, () => {
  const w = world({ driven: true });
  let django: Awaited<ReturnType<typeof startDjango>>;
  const perch = (...words: string[]) =>
    run(USERS_NODE, [join(PROJECT, 'dist/cli/perch.js'), 'recipe', ...words], {
      ...process.env,
      PERCH_HOME: w.rig.home.root,
    });
  const products = () => django.rows('stock.product').map(({ name, price, state }) => `${name} ${price} ${state}`);

  before(async () => (django = await startDjango(['Tea', 'Chai', 'Green Tea', 'Mate'])));
  after(() => django.stop());

  test('the command records a job, and leaves its sign-in out', async () => {
    const command = perch('record', 'reprice', `${django.url}/admin/stock/product/`);
    const { page, pane, vary, shows, end } = await atRecorder(w.rig, django.url);
    await page.getByLabel('Username').pressSequentially(ADMIN.name);
    await page.getByLabel('Password').pressSequentially(`${ADMIN.password}\n`);
    await pane.getByText('Signing in is left out').waitFor();
    await page.getByRole('link', { name: 'Mate' }).click();
    const setPrice = async (price: string) => {
      await page.getByLabel('Price').click({ clickCount: 3 });
      await page.keyboard.type(price);
    };
    await setPrice('4000');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await pane.getByRole('listitem').filter({ hasText: 'If this was a slip' }).getByRole('button').click();
    await setPrice('40');
    await page.getByLabel('State').press('ArrowDown');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await page.getByText('was changed successfully').waitFor();
    await vary({ Mate: 'product', 40: 'price' });
    await shows(
      'Click the link product',
      'Type price into the field “Price:” in the part with product',
      'Choose “On sale” in the list “State:” in the part with product',
      'Click the button “Save” in the part with product',
    );
    await end();
    assert.match((await command).stdout, /^Saved reprice in session default\. It takes product, price\./);

    const each = [
      { product: 'Tea', price: '7' },
      { product: 'Chai', price: '1000' },
      { product: 'Coffee', price: '2' },
    ];
    const { items } = await w.agent.fails('items_failed', 'recipe_run', { name: 'reprice', each, keep_going: true });
    assert.deepEqual(
      items.map(({ status }) => status),
      ['done', 'refused', 'not_found'],
    );
    assert.deepEqual(products(), ['Tea 7 sale', 'Chai 1 new', 'Green Tea 1 new', 'Mate 40 sale']);
    const [session] = await w.rig.command('sessions.list');
    assert.equal(session.logins.length, 1);
  });

  test('a search, a row’s box, an action and its download', async () => {
    const { page, pane, vary, save } = await startRecording(w.rig, 'export', `${django.url}/admin/stock/product/`);
    await page.locator('#searchbar').pressSequentially('Chai\n');
    await page.getByText('1 result').waitFor();
    await page.getByRole('row', { name: 'Chai' }).getByRole('checkbox').click();
    await page.getByLabel('Action:').press('e');
    await page.getByRole('button', { name: 'Go' }).click();
    await pane.getByText('Click the button “Go”').waitFor();
    await vary({ Chai: 'product' });
    await save();
    const { items } = await w.agent.ok('recipe_run', { name: 'export', arguments: { product: 'Tea' } });
    assert.equal(await w.agent.read({ file: items[0].says }), 'Tea');
  });

  test('a popup that closes itself', async () => {
    const url = `${django.url}/admin/auth/user/2/change/`;
    const { page, vary, save } = await startRecording(w.rig, 'group', url);
    await page.getByRole('link', { name: 'Add', exact: true }).last().click();
    const popup = await windowAt(w.rig, '_popup=1');
    await popup.getByLabel('Name').pressSequentially('Cooks');
    const closed = popup.waitForEvent('close');
    await popup
      .getByRole('button', { name: 'Save' })
      .click()
      .catch(() => closed);
    await closed;
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await page.getByText('was changed successfully').waitFor();
    await vary({ 2: 'user', Cooks: 'group' });
    await save();
    const each = [3, 4, 5].map((user) => ({ user: String(user), group: `Team ${user}` }));
    await w.agent.ok('recipe_run', { name: 'group', each });
    const members = django.python(
      `print(*User.objects.filter(groups__isnull=False).order_by('id').values_list('id', 'groups__name'))`,
    );
    assert.match(members, /\(2, 'Cooks'\) \(3, 'Team 3'\) \(4, 'Team 4'\) \(5, 'Team 5'\)\s*$/);
  });
});
