import assert from 'node:assert/strict';
import { once } from 'node:events';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { connectOverHttp, freePort } from '../support/connector.ts';
import { download } from '../support/files.ts';
import { Site } from '../support/site.ts';
import { assertAccessible, finishSignIn, openPanel, rigWithOwnUser } from '../support/panel.ts';

const OLD_ROWS = 50_000;
const APP = '<b>Writer</b> 書記';
const TITLE = '<img src=x> Café';

const site = createServer((request, response) => {
  if (request.url === '/never') return void site.emit('stuck');
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'set-cookie': 'login=1' });
  response.end(`<title>${TITLE}</title><h1>Hello</h1><input aria-label="Note"><button>Go</button>`);
});

const { rig, userFolder } = rigWithOwnUser();
let panel, page, agent, url;

const outcome = async (tool, input = {}) => (await agent.call(tool, { session: 'work', ...input })).error ?? 'ok';
const click = () => outcome('web_click', { selector: 'button' });
const setting = (key) => rig.command('settings.get', { key });

/** The app has a tab in session `work`, which no list limits. */
async function openWork() {
  await rig.set('sessions.work.allowlist', null);
  await agent.ok('web_navigate', { url, session: 'work' });
}

function prepare() {
  const row = { version: 1, time: '2020-01-01T10:00:00Z', app: 'Old', remote: false, tool: 'web_read', outcome: 'ok' };
  const lines = Array.from({ length: OLD_ROWS }, (_, index) =>
    JSON.stringify({ ...row, id: index + 1, site: `site-${index + 1}.test`, duration_ms: 5, arguments: {} }),
  );
  writeFileSync(join(rig.home.root, 'calls.jsonl'), `${lines.join('\n')}\n`);
  mkdirSync(join(userFolder, '.cursor'), { recursive: true });
  mkdirSync(join(userFolder, '.gemini'));
  writeFileSync(join(userFolder, '.gemini/settings.json'), '{\n"theme": }');
}

before(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${site.address().port}`;
  prepare();
  await rig.launch();
  panel = await openPanel(rig);
  page = panel.page;
  agent = await rig.connect(APP);
});
afterEach(() => assert.deepEqual(panel.errors.splice(0), []));
after(async () => {
  site.close().closeAllConnections();
  await rig.stop();
});

test('the first run connects an installed app with one click, and says where a file is broken', async () => {
  await page.getByText(/settings\.json.*line 2/).waitFor();
  await panel.button('Connect Cursor').click();
  await panel.button('Remove Perch from Cursor').waitFor();
  const { mcpServers } = JSON.parse(readFileSync(join(userFolder, '.cursor/mcp.json'), 'utf8'));
  assert.equal(mcpServers.perch.args.at(-1), 'mcp');
  await assertAccessible(page);
});

test('Sessions makes a session, and shows a caller’s tab as text and pictures', async () => {
  await panel.button('New Session…').click();
  await page.getByLabel('Name').fill('../work');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('is not a session name').waitFor();
  await page.getByLabel('Name').fill('work');
  await page.keyboard.press('Enter');
  await page.getByText('Not in use').waitFor();

  assert.equal(await outcome('web_navigate', { url }), 'ok');
  await page.getByRole('heading', { name: TITLE }).waitFor();
  await page.getByText(APP, { exact: true }).waitFor();
  await page.locator('.thumbnail img[src^="data:image/jpeg"]').waitFor();
  await assertAccessible(page);
});

test('watching follows the page without disturbing its caller; taking over stops the caller', async () => {
  await openWork();
  await panel.button(`Watch ${TITLE}`).click();
  const live = page.getByRole('img', { name: 'Live picture' });
  const first = await live.getAttribute('src');
  assert.equal(await outcome('web_eval', { js: 'document.body.style.background = "red"' }), 'ok');
  await live.and(page.locator(`:not([src="${first}"])`)).waitFor();

  await panel.button('Take Over').click();
  await page.getByText('You have control of').waitFor();
  assert.equal(await click(), 'person_has_control');
  await panel.button('Hand Back').click();
  await page.getByText('You have control of').waitFor({ state: 'hidden' });
  assert.equal(await click(), 'ok');
});

test('Apps limits an app in a session, and "ask me" is answered in the panel', async () => {
  await openWork();
  await panel.show('Apps');
  const level = page.getByLabel(`What ${APP} may do in work`);
  await level.selectOption('Read only');
  await panel.settled();
  assert.deepEqual([await outcome('web_read'), await click()], ['ok', 'not_permitted']);

  await level.selectOption('Ask me');
  await panel.settled();
  const answer = async (name) => {
    await panel.button(name).click();
    await panel.button(name).waitFor({ state: 'hidden' });
  };
  assert.equal(await click(), 'waiting_for_person');
  await panel.button('Allow Once').waitFor();
  await assertAccessible(page);
  await answer('Allow Once');
  assert.deepEqual([await click(), await click()], ['ok', 'waiting_for_person']);
  await answer('Always Allow');
  assert.deepEqual([await click(), await level.inputValue()], ['ok', 'act']);
});

test('Pause stops a call in flight, and new ones until Resume', async () => {
  const inFlight = outcome('web_navigate', { url: `${url}/never` });
  await once(site, 'stuck');
  await panel.button('Pause').click();
  assert.deepEqual([await inFlight, await outcome('web_read')], ['paused', 'paused']);
  await panel.button('Resume').click();
  await panel.button('Pause').waitFor();
  assert.equal(await outcome('web_navigate', { url }), 'ok');
});

test('Settings checks as it is typed, and saves only what is valid', async () => {
  await openWork();
  await page.keyboard.press('ControlOrMeta+6');
  const tabs = page.getByLabel('Keep at most');
  await tabs.fill('0');
  await page.getByText('Enter a whole number from 1 to 200.').waitFor();
  await tabs.press('Enter');
  await panel.settled();
  assert.equal(await setting('max_open_tabs'), 30);
  await tabs.fill(' １２ ');
  await tabs.press('Tab');
  await panel.settled();
  assert.equal(await setting('max_open_tabs'), 12);

  await page.locator('summary', { hasText: 'work' }).click();
  await page.getByRole('switch', { name: 'Let apps run scripts in work' }).click();
  await page.getByText('scripts off').waitFor();
  assert.equal(await outcome('web_eval', { js: '1' }), 'not_permitted');

  await page.getByRole('switch', { name: 'Allow only listed sites in work' }).click();
  const entry = page.getByLabel('Site to allow in work');
  await entry.fill('exa*mple.test');
  await page.getByText('has a * that Perch cannot use').waitFor();
  await assertAccessible(page);
  await entry.fill('https://Example.test/path, *.other.test');
  await entry.press('Enter');
  await panel.button('Remove *.other.test').click();
  await panel.button('Remove *.other.test').waitFor({ state: 'detached' });
  await panel.button('Remove 127.0.0.1').click();
  await panel.button('Remove 127.0.0.1').waitFor({ state: 'detached' });
  await panel.button('Apply the list in work').click();
  await page.getByText('Only 1 site').waitFor();
  assert.deepEqual(await setting('sessions.work.allowlist'), ['example.test']);
});

test('Activity shows a refusal as it happens, and its button allows the host', async () => {
  await rig.set('sessions.work.allowlist', ['example.test']);
  await panel.show('Activity');
  assert.equal(await outcome('web_navigate', { url: `${url}/a?token=SECRET` }), 'domain_blocked');
  await page.getByRole('row', { name: 'Site blocked' }).click();
  await page.getByText(`url: ${url}/a?token=…`).waitFor();
  await assertAccessible(page);
  await panel.button('Allow 127.0.0.1').click();
  await page.getByText('Your site lists allow it').waitFor();
  assert.equal(await outcome('web_navigate', { url }), 'ok');

  assert.equal(await outcome('web_type', { selector: 'input', text: 'SECRET' }), 'ok');
  assert.equal(await outcome('web_type', { password: 'SECRET' }), 'invalid_arguments');
  await page.getByRole('row', { name: 'Invalid arguments' }).waitFor();
  assert.doesNotMatch(readFileSync(join(rig.home.root, 'calls.jsonl'), 'utf8'), /SECRET/);
});

test('Activity draws only a screenful of 50,000 rows, and searches, filters and clears them all', async () => {
  await panel.show('Activity');
  await page.getByText(/^50,0\d\d calls$/).waitFor();
  await page.getByRole('grid').press('End');
  await page.getByRole('row', { name: 'site-1.test', selected: true }).waitFor();
  assert.ok((await page.getByRole('row').count()) < 150);

  await page.getByLabel('Search').fill(' OLD site-4999 ');
  await page.getByText(/^11 of 50,0/).waitFor();
  await page.getByLabel('Outcome').selectOption('Failed');
  await page.getByText('No calls match').waitFor();

  await panel.button('Clear…').click();
  await panel.button('Clear').click();
  await page.getByText('No activity yet').waitFor();
  assert.deepEqual(await rig.command('log.rows', {}), []);
});

test('Logins adds a login by hand, signs out of it, and deletes its session', async () => {
  await openWork();
  await panel.show('Logins');
  await panel.button('Add Login…').click();
  await page.getByLabel('Site').fill('ftp://127.0.0.1');
  await page.getByLabel('Session', { exact: true }).fill('العمل');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('http').waitFor();
  await assertAccessible(page);
  await page.getByLabel('Site').fill(`${url}/mine`);
  await page.keyboard.press('Enter');
  await finishSignIn(rig, `${url}/mine`);
  await page.getByText('Saved just now').waitFor();
  await assertAccessible(page);

  await panel.button('Sign Out of 127.0.0.1').click();
  await panel.button('Sign Out').click();
  await page.getByText('Saved just now').waitFor({ state: 'hidden' });
  await panel.button('Delete Session العمل').click();
  await panel.button('Delete').click();
  await page.getByRole('heading', { name: 'العمل' }).first().waitFor({ state: 'hidden' });
  assert.deepEqual(
    (await rig.command('sessions.list', {})).map(({ name }) => name),
    ['work'],
  );
});

test('a cloud app’s grant shows under Apps, and revoking it ends its access', async (t) => {
  const port = await freePort();
  await panel.show('Apps');
  await panel.button('Set Up…').click();
  await page.getByLabel('Port').fill(String(port));
  await page.getByRole('switch', { name: 'Let cloud apps connect' }).click();
  await page.getByText(`Listening on 127.0.0.1:${port}`).waitFor();
  await page.getByText(`tailscale funnel --bg ${port}`).waitFor();

  const terms = { sessions: ['work'], access: 'read', allow_eval: false, allowlist: null };
  const token = await rig.command('connector.token', { name: 'Reports', terms });
  const remote = await connectOverHttp(`http://127.0.0.1:${port}/mcp`, token);
  t.after(() => remote.close());
  await panel.show('Apps');
  await page.getByText('Reads in work, on any site.').waitFor();
  await panel.button('Revoke Reports').click();
  await panel.button('Revoke').click();
  await panel.button('Revoke Reports').waitFor({ state: 'hidden' });
  await assert.rejects(remote.listTools());
});

test("a session's files are listed as they arrive, and one can be deleted", async (t) => {
  const files = await Site.start();
  t.after(() => files.close());
  await panel.show('Sessions');
  for (const name of ['kept.csv', 'März.csv'])
    await download(agent, files, name, 'x'.repeat(1500), { session: 'files' });
  await page.getByText('2 files · 3 KB').waitFor();
  await page.getByRole('button', { name: /^Show in .*März/ }).waitFor();
  await assertAccessible(page);
  await panel.button('Delete März.csv').click();
  await panel.button('Delete').click();
  await page.getByText('1 file · 1.5 KB').waitFor();
  assert.match(globSync('downloads/*/*', { cwd: rig.home.root }).join(), /^[^,]*kept.csv$/);
});

test('the panel has only its bridge, refuses bad messages, and cannot fetch or navigate', async () => {
  const found = await page.evaluate(
    async (address) => ({
      bridge: Object.keys(window.perch).sort(),
      node: [typeof require, typeof process],
      unknown: (await window.perch.send('constructor', {})).error,
      invalid: (await window.perch.send('pause.set', { paused: 'yes' })).error,
      fetched: await fetch(address, { mode: 'no-cors' }).then(
        () => true,
        () => false,
      ),
      opened: window.open(address) !== null,
    }),
    url,
  );
  assert.deepEqual(found, {
    bridge: ['follow', 'pathOf', 'send'],
    node: ['undefined', 'undefined'],
    unknown: 'invalid_arguments',
    invalid: 'invalid_arguments',
    fetched: false,
    opened: false,
  });
  assert.match(panel.errors.splice(0).join(), /Content Security Policy/);
  await assert.rejects(rig.command('pause.set', { paused: true }), /no command/);

  const prevented = await rig.electron.evaluate(({ webContents }, address) => {
    const panel = webContents.getAllWebContents().find((contents) => contents.getTitle() === 'Perch');
    void panel.executeJavaScript(`location = ${JSON.stringify(address)}`);
    return new Promise((resolve) => panel.once('will-navigate', (event) => resolve(event.defaultPrevented)));
  }, url);
  assert.equal(prevented, true);
});

test('closing the panel leaves Perch running, and asking again opens a new one', async () => {
  await openWork();
  await page.close();
  assert.equal(await outcome('web_read'), 'ok');
  await (await openPanel(rig)).page.getByRole('heading', { name: TITLE }).waitFor();
});
