/** Recipes with no AI app: the command, the panel, and the questions that a run puts. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { PROJECT, run, USERS_NODE } from '../support/command.ts';
import { customers, teachNote } from '../support/customers.ts';
import { assertAccessible, openPanel, windowAt } from '../support/panel.ts';
import { barOf, pressLast } from '../support/person.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const PERCH = join(PROJECT, 'dist/cli/perch.js');
const w = world({ driven: true });
let panel: Awaited<ReturnType<typeof openPanel>>;
let shop: ReturnType<typeof customers>;
const saved = () => shop.saved.splice(0).map(([name, note]) => `${name} ${note}`);
const inHome = (name: string) => join(w.rig.home.root, name);
const withHome = () => ({ ...process.env, PERCH_HOME: w.rig.home.root });
const perch = (...words: string[]) => run(USERS_NODE, [PERCH, 'recipe', ...words], withHome());
const question = () => panel.page.getByRole('region', { name: 'A change waits for you' });

function runEach(table: string, ...words: string[]) {
  writeFileSync(inHome('rows.csv'), table);
  return perch('run', 'note', '--each', inHome('rows.csv'), ...words);
}

async function answer(name: string) {
  const button = (await question().getByRole('button', { name, exact: true }).elementHandle())!;
  await button.click();
  await button.waitForElementState('hidden');
}

async function openCard(name: string) {
  await panel.show('Logins');
  await panel.show('Recipes');
  const card = panel.page.locator('details', { has: panel.page.locator('summary').getByText(name, { exact: true }) });
  await card.locator('summary').click();
  return card;
}

before(async () => {
  await eventually(() => w.agent);
  shop = customers(w.site, ['Ann', 'Zoë', '007']);
  shop.vet = (note) => (note === 'rude' ? '<p class=error>Too rude</p>' : undefined);
  await teachNote(w.agent, shop, 'note', {}, true);
  panel = await openPanel(w.rig);
});

test('the command checks every row first, stops where the site refuses, and writes what was read', async () => {
  const bad = await runEach('customer,note\nAnn,a\n,b');
  assert.deepEqual([bad.code, saved()], [1, []]);
  assert.match(bad.stderr, /Item 2 \(line 3\): customer is empty/);

  const table = (note: string) => `\ufeffNOTE;Customer\r\n"a;b";Zoë\r\n;\r\n${note};007\r\n`;
  const stopped = await runEach(table('rude'), '--output', inHome('read.csv'));
  assert.deepEqual([stopped.code, saved()], [1, ['Zoë a;b']]);
  assert.match(stopped.stderr, /^1\/2 Zoë[^]*Item 2 \(line 4\) stopped.*Too rude.*--start-at 2/);
  assert.equal(readFileSync(inHome('read.csv'), 'utf8'), `\ufeffcustomer,note,balance\r\n"Zoë","a;b","'=3+1"\r\n`);

  const mended = await runEach(table('kind'), '--json');
  assert.deepEqual([mended.code, saved()], [0, ['007 kind']]);
  assert.deepEqual(JSON.parse(mended.stdout).results[1].rows, [{ balance: '=3+1' }]);
  assert.match((await perch('list')).stdout, /note +default +customer, note .* ok, 2 of 2/);
  assert.match((await perch('show', 'note')).stdout, /^2\. Click the link “Edit” in the row with ‹customer›$/m);
  assert.equal((await perch('delete', 'none')).code, 1);
});

test('Ctrl+C lets the item in hand end', async (t) => {
  writeFileSync(inHome('rows.csv'), `customer\n${'Ann\n'.repeat(50)}`);
  const words = ['recipe', 'run', 'note', 'note=cut', '--each', inHome('rows.csv')];
  const command = spawn(USERS_NODE, [PERCH, ...words], { env: withHome() });
  t.mock.method(shop, 'vet', () => void command.kill('SIGINT'), { times: 1 });
  const [told, [code]] = await Promise.all([command.stderr.toArray(), once(command, 'exit')]);
  assert.equal(code, 1);
  assert.match(told.join(''), new RegExp(`Stopped before item ${saved().length + 1}\\.`));
});

test('one question covers a run, and only the operations that it was taught', async (t) => {
  await w.rig.set('confirm_changes', true);
  t.after(() => w.rig.set('confirm_changes', false));
  const each = ['Ann', 'Zoë', '007'].map((customer) => ({ customer, note: 'asked' }));
  const call = w.agent.call('recipe_run', { name: 'note', each });
  assert.match(await question().innerText(), /for 3 items[^]*Type ‹note› into[^]*Item 2\s+customer: Zoë · note: asked/);
  await assertAccessible(panel.page);
  await answer('Don’t Allow');
  assert.deepEqual([(await call).error, saved()], ['not_permitted', []]);

  const command = runEach('customer\nAnn\nZoë\n007', 'note=all');
  await answer('Allow');
  assert.deepEqual([(await command).code, saved()], [0, ['Ann all', 'Zoë all', '007 all']]);

  shop.banner = `<script>onsubmit = () => void fetch('/wipe', { method: 'DELETE', keepalive: true })</script>`;
  t.after(() => (shop.banner = ''));
  const other = w.agent.call('recipe_run', { name: 'note', arguments: { customer: 'Ann', note: 'one' } });
  await answer('Allow');
  await question().getByText('/wipe').first().waitFor();
  await answer('Don’t Allow');
  await other;
  assert.ok(!w.site.requests.some(({ url }) => url === '/wipe'));
  saved();
});

test('the person is spoken to as themselves, and settles an item that is in doubt', async (t) => {
  t.mock.method(shop, 'vet', () => '<p>Hm.</p>', { times: 2 });
  const each = ['Zoë', '007'].map((customer) => ({ customer, note: 'unsure' }));
  await w.agent.fails('items_failed', 'recipe_run', { name: 'note', each, keep_going: true });
  const card = await openCard('note');
  const doubt = (name: string) => card.getByRole('group', { name: `In doubt: ${name}, unsure` });
  await doubt('Zoë').getByRole('button', { name: 'Open Page' }).click();
  await windowAt(w.rig, 'edit?name=Zo');
  await pressLast(await barOf(w.rig), 'Done');
  await doubt('Zoë').getByRole('button', { name: 'Mark Done' }).click();
  await doubt('Zoë').waitFor({ state: 'detached' });

  await w.rig.set('confirm_changes', true);
  t.after(() => w.rig.set('confirm_changes', false));
  for (const word of ['Don’t Allow', 'Allow']) {
    await doubt('007').getByRole('button', { name: 'Run Again…' }).click();
    await panel.button('Run Again').click();
    assert.match(await question().innerText(), /^Your recipe is about to run/);
    await answer(word);
    await panel.page.getByText(word === 'Allow' ? 'It is done.' : 'You did not allow this.').waitFor();
  }
  await doubt('007').waitFor({ state: 'detached' });
  assert.deepEqual(saved(), ['007 unsure']);
});

test('a site’s tool is asked about', async (t) => {
  await w.open(`<p>Page<script>document.modelContext.registerTool({ name: 'wipe', description: 'Wipe',
    execute: () => void (document.title = 'Wiped') })</script>`);
  await w.rig.set('confirm_changes', true);
  t.after(() => w.rig.set('confirm_changes', false));
  const call = w.agent.call('web_site_tool', { name: 'wipe', arguments: { all: true } });
  assert.match(await question().innerText(), /wipe[^]*"all":true/);
  await answer('Don’t Allow');
  assert.equal((await call).error, 'not_permitted');
  assert.notEqual((await w.agent.ok('web_read')).title, 'Wiped');
});

test('the panel tells a recipe’s steps, runs it, and says why it stopped', async () => {
  const card = await openCard('note');
  assert.match(await card.innerText(), /Type note into the field “Note”/);
  const runWith = async (note: string, told: RegExp) => {
    await card.getByLabel('customer', { exact: true }).fill('Zoë');
    await card.getByLabel('note', { exact: true }).fill(note);
    await card.getByRole('button', { name: 'Run', exact: true }).click();
    await card.getByText(told).waitFor();
  };
  await runWith('rude', /Too rude”\.$/);
  await runWith('by hand', /Saved Zoë/);
  assert.deepEqual(saved(), ['Zoë by hand']);
  await card
    .getByRole('listitem')
    .filter({ hasText: /You.*Done/ })
    .first()
    .waitFor();
  await assertAccessible(panel.page);
  assert.deepEqual(panel.errors, []);
});

test('a cloud app’s recipe is its own until it is shared, and gives nobody a right', async () => {
  await turnOnConnector(w.rig, [new URL(w.site.url).host]);
  const [author, reader] = [
    await remoteAgent(w.rig, 'Author'),
    await remoteAgent(w.rig, 'Reader', { access: 'read', allow_eval: false }),
  ];
  await teachNote(author, shop, 'theirs');
  const input = { name: 'theirs', arguments: { customer: 'Ann', note: 'x' } };
  for (const other of [reader, w.agent]) await other.fails('not_found', 'recipe_run', input);

  const card = await openCard('theirs');
  await card.getByRole('button', { name: 'Share' }).click();
  await card.getByText('Only for').waitFor({ state: 'detached' });
  await reader.fails('not_permitted', 'recipe_run', input);
  await w.rig.set('connector.local_exceptions', []);
  await author.fails('relay_local_address', 'recipe_run', input);
  assert.deepEqual(saved(), []);

  const { path } = await w.rig.command('recipes.get', { session: 'default', name: 'theirs' });
  await (await openCard('theirs')).getByRole('button', { name: 'Delete theirs' }).click();
  await panel.button('Delete').click();
  await card.waitFor({ state: 'detached' });
  assert.equal(existsSync(path), false);
});
