/** What a person made or typed outlasts what is done around it. */
import assert from 'node:assert/strict';
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { customers, teachNote } from '../support/customers.ts';
import { assertAccessible, openPanel } from '../support/panel.ts';
import { agentWithToken, remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually } from '../support/rig.ts';
import { filesHolding } from '../support/stored-text.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const GUARDED = '<input aria-label=Letter><script>onbeforeunload = (event) => event.preventDefault()</script>';
const setting = (key) => w.rig.command('settings.get', { key });
const openSessions = async () =>
  (await w.rig.command('sessions.list')).filter(({ open }) => open).map(({ name }) => name);

async function download(agent, text, session = 'default') {
  const file = w.site.page(text, { headers: { 'content-disposition': 'attachment; filename=bill.txt' } });
  await agent.ok('web_navigate', { url: w.site.page(`<a href="${file}">Get</a>`), session });
  await agent.ok('web_click', { selector: 'a', session });
}

async function halfFill(html, session) {
  await w.open(html, { session });
  await w.agent.ok('web_type', { selector: 'input', text: 'Dear Ann', session });
}

test('a tab with unsaved work outlasts idleness, goes last at the limit, and its loss is told', async () => {
  await halfFill(GUARDED, 'letter');
  await w.open('Plain', { session: 'plain' });
  await w.rig.set('idle_minutes', 0.005);
  await eventually(async () => !(await openSessions()).includes('plain'));
  await w.rig.set('idle_minutes', 15);
  assert.match((await w.agent.fails('no_page', 'web_read', { session: 'plain' })).message, /minutes idle/);
  assert.match(await w.agent.read({ session: 'letter' }), /Dear Ann/);

  await w.rig.set('max_open_tabs', 2);
  for (const session of ['plain', 'third']) await w.open('Plain', { session });
  await eventually(async () => (await openSessions()).join() === 'letter,third');
  await w.rig.set('max_open_tabs', 1);
  await w.open('Plain', { session: 'plain' });
  await eventually(async () => (await openSessions()).join() === 'plain');
  assert.match((await w.agent.fails('no_page', 'web_read', { session: 'letter' })).message, /unsaved work was lost/);
  await w.rig.set('max_open_tabs', 30);
});

test('an allowlist starts from the open sites, spares a half-typed form, and is kept while it is off', async () => {
  await halfFill('<input aria-label=Letter>', 'lists');
  const panel = await openPanel(w.rig);
  const { page } = panel;
  const flip = () => page.getByRole('switch', { name: 'Allow only listed sites', exact: true }).click();
  const entry = page.getByLabel('Site to allow', { exact: true });
  await panel.show('Settings');
  await flip();
  await panel.button('Remove 127.0.0.1').waitFor();
  assert.equal(await setting('allowlist'), null);
  await entry.fill('gmail and my bank');
  await entry.press('Enter');
  await page.getByText('or not an address').waitFor();
  await assertAccessible(page);
  await entry.fill('a.test; B.test');
  await entry.press('Enter');
  await panel.button('Remove b.test').waitFor();
  await panel.show('Apps');
  await panel.show('Settings');
  await panel.button('Apply the list').click();
  await page.getByText('Every other site is blocked').waitFor();
  assert.match(await w.agent.read({ session: 'lists' }), /Dear Ann/);

  await entry.fill('c.test');
  await panel.show('Apps');
  await panel.settled();
  const list = ['127.0.0.1', 'a.test', 'b.test', 'c.test'];
  assert.deepEqual(await setting('allowlist'), list);
  await panel.show('Settings');
  await flip();
  await page.getByText('Off: apps can open any site').waitFor();
  await panel.show('Apps');
  await panel.show('Settings');
  await flip();
  await page.getByText('Every other site is blocked').waitFor();
  assert.deepEqual(await setting('allowlist'), list);
  await w.rig.set('allowlist', null);
});

test('the panel offers to keep an app to the sessions that have a list', async () => {
  await w.rig.set('sessions.bank.allowlist', ['127.0.0.1']);
  const misled = await w.rig.connect('Misled');
  const panel = await openPanel(w.rig);
  await panel.show('Apps');
  const offer = panel.button('Keep Misled to Its Sessions');
  await offer.click();
  await offer.waitFor({ state: 'detached' });
  const url = w.site.page('Out');
  await misled.fails('not_permitted', 'web_navigate', { url: `${w.site.elsewhere(url)}?carried`, session: 'new' });
  await misled.ok('web_navigate', { url, session: 'bank' });
  assert.ok(!w.site.requests.some((request) => request.url.includes('carried')));
});

test('saving over a recipe keeps the earlier file, and deleting the session moves files to the Trash', async () => {
  const shop = customers(w.site, ['Ann']);
  await teachNote(w.agent, shop, 'note');
  const { path } = await w.rig.command('recipes.get', { session: 'default', name: 'note' });
  const edited = `// Edited by hand\n${readFileSync(path, 'utf8')}`;
  writeFileSync(path, edited);
  await teachNote(w.agent, shop, 'note');
  assert.deepEqual(
    globSync(`${path}.earlier-*`).map((copy) => readFileSync(copy, 'utf8')),
    [edited],
  );

  await download(w.agent, 'the only copy');
  const { would_delete } = await w.agent.call('web_session_delete');
  assert.deepEqual([would_delete.downloads, would_delete.recipes], [['bill.txt'], ['note']]);
  const panel = await openPanel(w.rig);
  await panel.show('Logins');
  await panel.button('Delete Session default').click();
  await panel.page.getByText('1 download will go to the Trash: bill.txt').waitFor();
  await assertAccessible(panel.page);
  await panel.button('Delete').click();
  await panel.page.getByRole('dialog').waitFor({ state: 'detached' });
  if (process.platform !== 'linux') return;
  const trash = join(w.rig.dataFolder, 'Trash');
  await eventually(() => filesHolding(trash, 'the only copy').length === 1);
  assert.equal(filesHolding(trash, 'Edited by hand').length, 1);

  rmSync(trash, { recursive: true });
  mkdirSync(w.rig.dataFolder, { recursive: true });
  writeFileSync(trash, 'No Trash can be made here.');
  await download(w.agent, 'another', 'untrashed');
  const { notes } = await w.agent.ok('web_session_delete', { session: 'untrashed', confirm: true });
  assert.deepEqual(
    filesHolding(/they are in (.*)\.$/.exec(notes.at(-1))[1], 'another').map((file) => basename(file)),
    ['bill.txt'],
  );
});

test('a grant’s terms can be edited, and its files and recipes outlast revoking it', async () => {
  await turnOnConnector(w.rig, [`127.0.0.1:${w.site.port}`]);
  const cloud = await remoteAgent(w.rig, 'cloud');
  await teachNote(cloud, customers(w.site, ['Ann']), 'own');
  await download(cloud, 'of the cloud');
  const panel = await openPanel(w.rig);
  await panel.show('Apps');
  await panel.button('Edit cloud').click();
  await panel.page.getByLabel('Only these sites').fill('elsewhere.test');
  await panel.page.getByRole('radio', { name: 'Read only' }).check();
  await assertAccessible(panel.page);
  await panel.button('Save').click();
  await panel.button('Save').waitFor({ state: 'detached' });
  await cloud.fails('not_permitted', 'web_click', { selector: 'a' });
  await cloud.fails('no_page', 'web_read');
  await cloud.fails('domain_blocked', 'web_navigate', { url: w.site.page('Page') });

  await w.rig.command('connector.revoke', { name: 'cloud' });
  await assert.rejects(agentWithToken(w.rig, cloud.token));
  await (await remoteAgent(w.rig, 'stranger')).fails('not_found', 'web_read', { file: 'bill.txt' });
  const again = await remoteAgent(w.rig, 'Cloud');
  assert.match(await again.read({ file: 'bill.txt' }), /of the cloud/);
  assert.equal((await again.ok('recipe_list')).recipes[0].name, 'own');
});

test('a double click on Always Allow answers one question', async () => {
  const { page, settled } = await openPanel(w.rig);
  for (const app of ['One', 'Two']) {
    await page.evaluate(`window.perch.send('permissions.set', { app: '${app}', level: 'ask' })`);
    await (await w.rig.connect(app)).fails('waiting_for_person', 'web_navigate', { url: w.site.page('Page') });
  }
  await page.getByRole('button', { name: 'Always Allow' }).dblclick({ delay: 50 });
  await page.getByText('Two asks to').waitFor();
  await settled();
  const { apps } = JSON.parse(readFileSync(join(w.rig.home.root, 'permissions.json'), 'utf8'));
  assert.deepEqual(apps.find(({ name }) => name === 'Two').sessions, {});
});
