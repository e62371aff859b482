import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { download } from '../support/files.ts';
import { assertAccessible, openPanel, rigWithOwnUser } from '../support/panel.ts';
import { Agent, eventually } from '../support/rig.ts';
import { Site } from '../support/site.ts';

const OUTCOMES = ['ok', 'ambiguous_selector', 'Navigation blocked', 'invalid_arguments', 'cancelled_by_person'];

const site = await Site.start();
const { rig } = rigWithOwnUser();
const row = { version: 1, time: '2020-01-01T10:00:00.000Z', app: 'Old', remote: false, tool: 'web_read' };
const lines = OUTCOMES.map((outcome, index) =>
  JSON.stringify({ ...row, id: index + 1, outcome, blocked_hosts: ['a.test'], duration_ms: 5, arguments: {} }),
);
writeFileSync(join(rig.home.root, 'calls.jsonl'), `${lines.join('\n')}\n`);
await rig.launch();
after(() => rig.stop().finally(() => site.close()));
const panel = await openPanel(rig);
const { page } = panel;
const agent = await rig.connect();
afterEach(() => assert.deepEqual(panel.errors.splice(0), []));

const setting = (key) => rig.command('settings.get', { key });

async function inSmallestWindow(t) {
  const window = await rig.electron.browserWindow(page);
  const [before, smallest] = await window.evaluate((own) => [own.getSize(), own.getMinimumSize()]);
  const resize = async (size) => {
    await window.evaluate((own, [width, height]) => own.setSize(width, height), size);
    await eventually(async () => (await page.evaluate('outerWidth')) === size[0]);
  };
  await resize(smallest);
  t.after(() => resize(before));
}

test('Sessions asks before changes in a session, and deletes one, which then leaves Settings', async () => {
  await agent.ok('web_navigate', { url: site.page('<title>Open</title>Hello'), session: 'Open' });
  await rig.command('sessions.create', { session: 'Resting' });
  await rig.set('sessions.resting.allowlist', ['example.test']);
  await rig.set('sessions.other.allow_eval', true);
  await panel.show('Sessions');
  await panel.button('Delete Session Resting').waitFor();
  await assertAccessible(page);
  for (const session of ['Open', 'Resting']) {
    await page.getByRole('switch', { name: `Ask before changes in ${session}` }).press('Space');
    await page.getByRole('switch', { name: `Ask before changes in ${session}`, checked: true }).waitFor();
    assert.equal(await setting(`sessions.${session}.confirm_changes`), true);
    await panel.button(`Delete Session ${session}`).press('Enter');
    await page.getByText(/Its settings go too: .*ask before changes\./).waitFor();
    await assertAccessible(page);
    await panel.button('Delete').press('Enter');
    await eventually(async () => !(session.toLowerCase() in (await setting('sessions'))));
  }
  assert.deepEqual(await rig.command('sessions.list'), []);
  assert.deepEqual(Object.keys(await setting('sessions')), ['other']);
  await panel.show('Settings');
  await page.getByText('Sites and scripts').waitFor();
  assert.doesNotMatch(await page.getByRole('main').innerText(), /resting|In open|In other|do not exist/i);
});

test('a session that an app deletes leaves Settings, but its limits hold until the person forgets them', async () => {
  const visit = { url: site.page('Hello'), session: 'bank' };
  await rig.command('sessions.create', { session: 'bank' });
  await rig.set('sessions.bank.allowlist', ['example.test']);
  await panel.show('Settings');
  await page.locator('summary', { hasText: 'bank' }).waitFor();
  await agent.ok('web_session_delete', { session: 'bank', confirm: true });
  await page.locator('summary', { hasText: 'bank' }).waitFor({ state: 'detached' });
  assert.deepEqual(await setting('sessions.bank.allowlist'), ['example.test']);

  await page.getByText('Limits for sessions that do not exist').click();
  await page.getByText('If it is made: only 1 site.').waitFor();
  await assertAccessible(page);
  await panel.button('Forget the limits of bank').click();
  await page.getByText('Limits for sessions that do not exist').waitFor({ state: 'detached' });
  await agent.ok('web_navigate', visit);
});

test('Activity files a download under Done, and one that broke off under Failed', async () => {
  await download(agent, site, 'report.csv', 'a,b', { session: 'files' });
  const broken = site.route((_request, response) => {
    response.writeHead(200, { 'content-disposition': 'attachment', 'content-length': 100_000 });
    response.write('x'.repeat(5000), () => response.socket.end());
  });
  const { download: lost } = await agent.fails('nav_download', 'web_navigate', { url: broken, session: 'files' });
  assert.equal(lost.state, 'interrupted');
  await panel.show('Activity');
  await page.getByLabel('Session').selectOption('files');
  for (const [verdict, shown] of Object.entries({ Done: 'Download', Failed: 'Download failed' })) {
    await page.getByLabel('Outcome').selectOption(verdict);
    await page.getByRole('gridcell', { name: shown, exact: true }).waitFor();
    assert.deepEqual(await page.locator('.verdict').allInnerTexts(), [shown]);
  }
  await panel.show('Sessions');
});

test('Activity lists and exports calls by when they began, though they end in another order', async () => {
  const held = Promise.withResolvers();
  const slow = agent.ok('web_navigate', { url: site.route((_, response) => held.resolve(response)), session: 'slow' });
  const response = await held.promise;
  await panel.show('Activity');
  await agent.ok('web_navigate', { url: site.page('Quick'), session: 'quick' });
  await page.getByRole('gridcell', { name: 'quick' }).waitFor();
  response.writeHead(200, { 'content-type': 'text/html' }).end('Slow');
  await slow;
  await page.getByRole('gridcell', { name: 'slow' }).waitFor();
  await agent.ok('web_read', { session: 'quick' });
  await page.getByRole('gridcell', { name: 'quick' }).nth(1).waitFor();
  const sessions = await page.getByRole('gridcell', { name: /^(slow|quick)$/ }).allInnerTexts();
  assert.deepEqual(sessions, ['quick', 'quick', 'slow']);

  const filePath = join(rig.home.root, 'export.json');
  await rig.electron.evaluate(({ dialog }, chosen) => (dialog.showSaveDialog = async () => chosen), { filePath });
  await panel.button('Export…').click();
  await page.getByText('Exported').waitFor();
  const times = JSON.parse(readFileSync(filePath, 'utf8')).rows.map(({ time }) => time);
  assert.deepEqual(times, times.toSorted());
  await panel.button('Dismiss').click();
});

test('Activity shows each outcome whole, in the smallest window too', async (t) => {
  await panel.show('Activity');
  await page.getByText('Done, parts blocked').waitFor();
  const cutOff = () =>
    page
      .locator('.verdict')
      .evaluateAll((all) =>
        all
          .filter(({ parentElement: cell }) => cell.scrollWidth > cell.clientWidth || cell.offsetHeight > 30)
          .map(({ textContent }) => textContent),
      );
  assert.deepEqual(await cutOff(), []);
  await assertAccessible(page);
  await inSmallestWindow(t);
  assert.deepEqual(await cutOff(), []);
  await assertAccessible(page);
});

test('an error under a field at the foot of the window comes into view, and none mentions null', async (t) => {
  await inSmallestWindow(t);
  await panel.show('Settings');
  const field = page.getByLabel('Site that may reach this computer');
  await field.evaluate((input) => input.scrollIntoView({ block: 'end' }));
  await field.fill('*');
  const error = page.getByRole('alert').filter({ hasText: 'has a *' });
  assert.doesNotMatch(await error.innerText(), /null/);
  const { y, height } = await error.boundingBox();
  assert.ok(y + height <= (await page.evaluate('innerHeight')));
  await assertAccessible(page);
  await field.clear();

  for (const value of [null, Number.NaN, '', {}]) {
    const input = { key: 'max_open_tabs', value };
    const { message } = await page.evaluate((sent) => window.perch.send('settings.check', sent), input);
    assert.match(message, /^max_open_tabs: (is missing, and )?must be a number\.$/);
  }
});

test('Apps shows an entry for any other AI app, and a client that pastes it connects', async (t) => {
  await panel.show('Apps');
  await page.getByText('Any other AI app').click();
  await panel.button('Copy the entry').click();
  await page.getByText('Copied.').waitFor();
  await assertAccessible(page);
  const pasted = await rig.electron.evaluate(({ clipboard }) => clipboard.readText());
  assert.equal(pasted, await page.locator('pre').innerText());
  const other = await Agent.over(new StdioClientTransport(JSON.parse(pasted).mcpServers.perch), 'Other app');
  t.after(() => other.close());
  await other.ok('web_navigate', { url: site.page('Hello') });
  await page.getByLabel('What Other app may do', { exact: true }).waitFor();
});
