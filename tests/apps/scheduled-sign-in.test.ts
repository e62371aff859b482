/** A chore in Django's admin that runs with nobody present, judged by Django's own database. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { perchCommand } from '../support/command.ts';
import { ADMIN, djangoProgram, startDjango } from '../support/django.ts';
import { startKeyring } from '../support/keyring.ts';
import { windowAt } from '../support/panel.ts';
import { barOf, press, pressLast } from '../support/person.ts';
import { eventually, Rig } from '../support/rig.ts';
import { filesHolding } from '../support/stored-text.ts';

test('a schedule outlasts two expired logins, and stops at a changed password', djangoProgram, async (t) => {
  const env = await startKeyring(t);
  if (!env) return;
  const django = await startDjango(['Tea']);
  t.after(() => django.stop());
  await using rig = await Rig.start({ driven: true, env });
  const { perch } = perchCommand({ PERCH_HOME: rig.home.root });
  const agent = await rig.connect();
  const url = `${django.url}/admin/stock/supplier/add/`;
  const expire = () =>
    django.python('from django.contrib.sessions.models import Session\nSession.objects.all().delete()');

  await agent.fails('waiting_for_person', 'web_login', { url, timeout_seconds: 1 });
  const [bar, page] = [await barOf(rig), await windowAt(rig, django.url)];
  await page.getByLabel('Username').fill(ADMIN.name);
  await page.getByLabel('Password').fill(ADMIN.password);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Add supplier' }).waitFor();
  await bar.getByLabel('Sign in again for me').check();
  await press(bar, 'Done');
  await pressLast(bar, 'Keep to These Sites');
  await agent.ok('web_navigate', { url });
  await agent.ok('web_type', { selector: '[name=name]', text: 'Taught' });
  await agent.ok('web_click', { selector: '[name=_save]' });
  await agent.ok('recipe_save', { name: 'add', description: 'Add a supplier', parameters: { name: 'Taught' } });

  // From here on nobody is there, and the password comes from the disk.
  await rig.quit();
  rig.options.driven = false;
  await rig.launch();
  const list = join(rig.home.root, 'suppliers.csv');
  const setList = (name: string) => writeFileSync(list, `name\n${name}`);
  const last = async () => (await rig.command('schedules.list'))[0].last;
  const hasRun = (name: string) => eventually(() => django.rows('stock.supplier').some((row) => row.name === name));
  expire();
  setList('First');
  const scheduled = await perch('recipe', 'schedule', 'add', '--cron', '*/2 * * * * *', '--each', list);
  assert.equal(scheduled.code, 0, scheduled.stderr);
  await hasRun('First');
  await eventually(last);
  expire();
  setList('Second');
  await hasRun('Second');

  django.python(`admin = User.objects.get(username='admin')\nadmin.set_password('changed')\nadmin.save()`);
  setList('Third');
  await eventually(async () => (await rig.command('sessions.list'))[0].remembered[0].stopped === 'refused');
  await eventually(async () => (await last()).ok === false);
  assert.deepEqual(
    django.rows('stock.supplier').map(({ name }) => name),
    ['Taught', 'First', 'Second'],
  );
  await rig.quit();
  assert.deepEqual(filesHolding(rig.home.root, 'long pass phrase'), []);
  assert.ok(!rig.stderr.includes(ADMIN.password));
});
