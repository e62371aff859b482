/** What reaches a person who is in another app, judged by a real notification service and by the windows. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { windowAt } from '../support/panel.ts';
import { shownWindows } from '../support/person.ts';
import { eventually, Rig } from '../support/rig.ts';
import { startBusWith } from '../support/session-bus.ts';
import { Site } from '../support/site.ts';

async function scheduled(t, env) {
  const site = await Site.start();
  const rig = await Rig.start({ driven: true, env });
  t.after(() => rig.stop().finally(() => site.close()));
  const [agent, shop] = [await rig.connect(), customers(site, ['Ann', 'Zoë'])];
  await teachNote(agent, shop, 'Reminders');
  const recipe = { session: 'default', name: 'Reminders' };
  const digests = [(await rig.command('recipes.get', recipe)).digest];
  const terms = { ...recipe, digests, cron: '0 0 0 1 1 * 2090', timezone: 'UTC', max_rows: 1 };
  async function runFor(customer: string) {
    await rig.command('schedules.set', { ...terms, arguments: { customer, note: 'due' } });
    await rig.command('schedules.runNow', recipe);
  }
  return { rig, agent, runFor };
}

test('a chore that fails brings a notification, and one that succeeds brings none', async (t) => {
  const service = {
    program: 'dunst',
    apt: 'dunst libnotify4',
    args: ['-print'],
    name: 'org.freedesktop.Notifications',
  };
  const bus = await startBusWith(t, service);
  if (!bus) return;
  let shown = '';
  bus.output.on('data', (chunk) => (shown += chunk));
  const { rig, runFor } = await scheduled(t, bus.env);
  await runFor('Zoë');
  await eventually(async () => (await rig.command('schedules.list'))[0].last?.ok);
  await runFor('Nobody');
  await eventually(() => shown.includes('summary:'));
  assert.deepEqual(shown.match(/summary: .*/g), ["summary: 'Reminders: 1 not found'"]);
  assert.equal(await shownWindows(rig), 0);
});

test('where notifications fail, the panel shows a failed chore and a question', async (t) => {
  const { rig, agent, runFor } = await scheduled(t, { DBUS_SESSION_BUS_ADDRESS: 'disabled:' });
  await runFor('Nobody');
  const panel = await windowAt(rig, 'panel.perch');
  await panel.getByText('Reminders: 1 not found').waitFor();
  await eventually(() => shownWindows(rig));
  await rig.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().forEach((each) => each.close()));
  await eventually(() => panel.isClosed());

  await rig.set('confirm_changes', true);
  const call = agent.call('recipe_run', { name: 'Reminders', arguments: { customer: 'Ann', note: 'asked' } });
  await (await windowAt(rig, 'panel.perch')).getByRole('button', { name: 'Don’t Allow' }).click();
  assert.equal((await call).error, 'not_permitted');
});
