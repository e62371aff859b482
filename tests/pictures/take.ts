// Usage: npm run pictures [-- FOLDER]. With a folder, takes every view there, in both themes, to look them over.
import { mkdirSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { finishSignIn, openPanel, rigWithOwnUser, windowAt } from '../support/panel.ts';
import { barOf, press, pressLast } from '../support/person.ts';
import { startDemoSite } from './demo-site.ts';

const [reviewFolder] = process.argv.slice(2);
const folder = reviewFolder ?? join(import.meta.dirname, '../../docs/images');
const IN_THE_DOCS = [
  'sessions',
  'activity',
  'apps',
  'sign-in',
  'keep-sites',
  'question',
  'film-strip',
  'list',
  'run',
  'schedule',
];
const site = await startDemoSite();
const { port } = site.address() as AddressInfo;
const { rig, userFolder } = rigWithOwnUser({ args: [`--host-resolver-rules=MAP *.example 127.0.0.1:${port}`] });
for (const app of ['.cursor', '.codex']) mkdirSync(join(userFolder, app), { recursive: true });

async function take(page, name: string) {
  if (!reviewFolder && !IN_THE_DOCS.includes(name)) return;
  await page.waitForFunction('[...document.images].every((image) => image.complete)');
  for (const colorScheme of reviewFolder ? ['dark', 'light'] : ['light']) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({
      path: join(folder, `${name}${colorScheme === 'dark' ? '-dark' : ''}.png`),
      animations: 'disabled',
    });
  }
}

try {
  await rig.launch();
  const panel = await openPanel(rig);
  const { page } = panel;
  const view = (name: string, suffix = '') =>
    panel
      .show(name)
      .then(panel.settled)
      .then(() => take(page, name.toLowerCase() + suffix));
  for (const name of ['Sessions', 'Logins', 'Recipes', 'Activity', 'Apps']) await view(name, '-empty');

  const [claude, cursor] = [await rig.connect('Claude'), await rig.connect('Cursor')];
  const through = claude.call('web_login', { url: 'http://tracker.example', session: 'team' });
  const [bar, signIn] = [await barOf(rig), await windowAt(rig, 'tracker.example')];
  for (const host of ['accounts', 'tracker']) await signIn.goto(`http://${host}.example`);
  await press(bar, 'Done');
  await bar.getByText('Which logins').waitFor();
  await bar.waitForFunction('innerHeight === document.body.offsetHeight');
  await take(bar, 'keep-sites');
  await pressLast(bar, 'Cancel');
  await through;
  await rig.command('sessions.delete', { session: 'team' });
  const login = claude.ok('web_login', {
    url: 'http://billing.example',
    session: 'work',
    reason: 'To find the overdue invoices',
  });
  await take(await barOf(rig), 'sign-in');
  await finishSignIn(rig, 'billing.example');
  await login;
  await claude.read({ session: 'work' });
  await cursor.ok('web_navigate', { url: 'http://tracker.example', session: 'work' });
  await cursor.ok('web_click', { selector: 'text=Review', session: 'work' });
  await claude.ok('web_tabs', { action: 'new', session: 'work' });
  await claude.ok('web_navigate', { url: 'http://metrics.example', session: 'work' });
  await claude.ok('web_extract', { selector: 'table', session: 'work' });
  const session = reviewFolder ? '図書館とその他のとても長い名前 Bibliothèque municipale du quartier nord' : 'personal';
  await rig.set(`sessions.${session}.allowlist`, ['library.example']);
  await cursor.fails('domain_blocked', 'web_navigate', { url: 'http://tracker.example', session });
  await rig.set(`sessions.${session}.allowlist`, null);
  await cursor.ok('web_navigate', { url: 'http://library.example', session });

  await panel.show('Sessions');
  await page.locator('main img').nth(3).waitFor();
  for (const name of ['Sessions', 'Logins', 'Settings']) await view(name);
  await panel.show('Activity');
  await page.getByText('Blocked', { exact: false }).first().click();
  await take(page, 'activity');

  await rig.set('sessions.work.confirm_changes', true);
  await rig.set('keep_pictures_days', 7);
  const work = { session: 'work' };
  await claude.ok('web_navigate', { url: 'http://billing.example', ...work });
  await claude.ok('web_type', { selector: '[name=invoice]', text: 'INV-1039', ...work });
  await claude.ok('web_type', { selector: '[name=message]', text: 'This was due on 1 May.', ...work });
  const reminder = claude.ok('web_click', { selector: 'text=Send reminder', ...work });
  await panel.show('Sessions');
  await panel.button('Allow').click({ trial: true });
  await take(page, 'question');
  await panel.button('Allow').click();
  await reminder;
  await panel.show('Activity');
  await page.getByRole('row', { name: /Send reminder/ }).click();
  await page.getByRole('group', { name: 'Film strip' }).getByRole('img').first().waitFor();
  await take(page, 'film-strip');

  const parameters = { invoice: 'INV-1039', message: 'This was due on 1 May.' };
  await claude.ok('recipe_save', {
    name: 'Remind',
    description: 'Send a reminder for an invoice',
    parameters,
    ...work,
  });
  await rig.set('sessions.work.confirm_changes', false);
  const each = ['INV-1040', 'INV-1041'].map((invoice) => ({ ...parameters, invoice }));
  await claude.ok('recipe_run', { name: 'Remind', each, ...work });
  await cursor.ok('web_extract', { selector: 'table', session });
  await cursor.ok('recipe_save', { name: 'Loans', description: 'List what is on loan, and when it is due', session });
  await panel.show('Recipes');
  await page.getByText('Remind', { exact: true }).click();
  await page.getByLabel('invoice').fill('INV-1042');
  await take(page, 'recipes');
  const overdue = join(userFolder, 'overdue.csv');
  const due = ['1039,Harbour Books,7880', '1041,Café Müller,4600', '1042,North Mill,1280', '1043,Lindqvist AB,310'];
  writeFileSync(overdue, ['Number,Customer,Amount', ...due.map((row) => `INV-${row}`)].join('\n'));
  await panel.button('Run a List…').click();
  await take(page, 'list-empty');
  await page.locator('[type=file]').setInputFiles(overdue);
  await page.getByLabel('Column for invoice').selectOption('Number');
  await page.getByLabel('message for every row').fill('This was due on 1 May.');
  await panel.button('Dry Run').click({ trial: true });
  await take(page, 'list');
  await panel.button('Run 4 Rows').click();
  await panel.button('Stop').waitFor();
  await take(page, 'running');
  await panel.button('Save Report…').waitFor();
  await take(page, 'run');
  await panel.button('Schedule…').click();
  await page.getByLabel('How often').selectOption('Every week');
  await page.getByLabel('Day of the week').selectOption('on Friday');
  await page.getByLabel('File with the list').fill('~/overdue.csv');
  await page.getByLabel('Report', { exact: true }).fill('~/reminders {{today:yyyy-MM-dd}}.csv');
  await page.getByRole('group', { name: 'Rows' }).waitFor();
  await take(page, 'schedule');
  await page.getByLabel('Most rows in a run').focus();
  await take(page, 'schedule-end');
  await panel.button('Approve and Schedule').click();
  await panel.button('Run Now').click();
  await panel.button('Last Run').waitFor();
  await take(page, 'scheduled');

  await panel.show('Apps');
  await page.getByLabel('What an app may do by default').selectOption('Ask me');
  await panel.settled();
  await claude.fails('waiting_for_person', 'web_read', { session: 'work' });
  await panel.button('Allow Once').waitFor();
  await take(page, 'apps');
} finally {
  await rig.stop();
  site.close().closeAllConnections();
}
