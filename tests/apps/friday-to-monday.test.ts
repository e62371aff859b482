/** A whole chore with no terminal and no AI app, in Django's admin, judged by its database. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ADMIN, startDjango } from '../support/django.ts';
import { finishSignIn, openPanel, windowAt } from '../support/panel.ts';
import { atRecorder } from '../support/recorder.ts';
import { Rig } from '../support/rig.ts';

async function signIn(page) {
  await page.getByLabel('Username').pressSequentially(ADMIN.name);
  await page.getByLabel('Password').pressSequentially(`${ADMIN.password}\n`);
  await page.getByRole('link', { name: 'Mate' }).waitFor();
}

test('a job is recorded, run for a file and scheduled, and outlasts a restart and a lapsed login', async (t) => {
  const django = await startDjango(['Tea', 'Chai', 'Café', 'Mate']);
  t.after(() => django.stop());
  await using rig = await Rig.start({ driven: true });
  const prices = () => django.rows('stock.product').map(({ name, price }) => `${name} ${price}`);
  const file = join(rig.home.root, 'prices.csv');
  let panel = await openPanel(rig);

  await panel.show('Recipes');
  await panel.button('Record a Recipe…').click();
  await panel.page
    .getByRole('dialog')
    .getByRole('textbox')
    .first()
    .pressSequentially(`${django.url}/admin/stock/product/\n`);
  const { page, pane, vary, end } = await atRecorder(rig, django.url);
  await signIn(page);
  await page.getByRole('link', { name: 'Mate' }).click();
  await page.getByLabel('Price').click({ clickCount: 3 });
  await page.keyboard.type('40');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText('was changed successfully').waitFor();
  await vary({ Mate: 'product', 40: 'price' });
  await pane.getByLabel('Recipe’s name').fill('Reprice');
  await end();

  writeFileSync(file, 'Article;Price\r\nTea;7\r\nCafé;8\r\n');
  await panel.page.locator('summary', { hasText: 'Reprice' }).click();
  await panel.button('Run a List…').click();
  await panel.page.locator('[type=file]').setInputFiles(file);
  await panel.page.getByLabel('Column for product').selectOption('Article');
  await panel.button('Run 2 Rows').click();
  await panel.page.getByRole('heading', { name: '2 done', exact: true }).waitFor();
  assert.deepEqual(prices(), ['Tea 7', 'Chai 1', 'Café 8', 'Mate 40']);
  await panel.button('Schedule…').click();
  await panel.page.getByRole('group', { name: 'Rows' }).waitFor();
  await panel.button('Approve and Schedule').click();
  await panel.page.getByText('Every day at 09:00').waitFor();

  await rig.quit();
  writeFileSync(file, 'Article;Price\r\nChai;12\r\nTea;1000\r\nCafe;3\r\nMate;41\r\n');
  django.python('from django.contrib.sessions.models import Session\nSession.objects.all().delete()');
  const stored = join(rig.home.root, 'schedules.json');
  const weekend = new Date(Date.now() - 3 * 24 * 3600_000).toISOString();
  writeFileSync(stored, readFileSync(stored, 'utf8').replace(/(?<="served_until": ")[^"]+/, weekend));
  await rig.launch();
  panel = await openPanel(rig);
  await panel.page.getByText(`${new URL(django.url).host} needs you to sign in`).waitFor();
  await panel.button('Sign In…').click();
  await signIn(await windowAt(rig, '/admin/login/'));
  await finishSignIn(rig, django.url);
  await panel.button('See Rows').waitFor({ timeout: 120_000 });
  assert.match(await panel.page.locator('.banners').innerText(), /^Reprice: 2 done, 1 refused, 1 not found \(late\)/);
  assert.deepEqual(prices(), ['Tea 7', 'Chai 12', 'Café 8', 'Mate 41']);
  await panel.button('See Rows').click();
  await panel.page.getByRole('row', { name: /Tea 1000 Refused .*Nobody would pay that/ }).waitFor();
});
