// tests/stored/version-1 holds Perch's own files from a home folder, byte for byte as release 0.1.0 wrote them.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { agentWithToken, turnOnConnector } from '../support/remote.ts';
import { Rig } from '../support/rig.ts';
import { Site } from '../support/site.ts';

const STORED = join(import.meta.dirname, '../stored/version-1');
/** What the two remote apps were given. grants.json has only the hashes. */
const TOKEN = 'perch_VCg77D8UnOeKbBkS73F40SYADrPiFmti7ts1tdTPngY';
const CLOUD_APP = {
  client_id: 'b3f7595a-c70a-4ebf-97a5-4feef70e5559',
  client_secret: '4ea4014675708d18e0efa738a6d4c7bef1d5526324053f99d355e84c8477dc62',
  refresh_token: 'perch_ccdPEBIXFxIifq65OiPFf0LL9RbehWbhvb0SmQO0RTw',
};
const [WORK, CAFE] = ['Work', 'Café 書'];
const WORK_COOKIES = ['__Host-id=7', 'login=ada', 'part=x'];

const stored = (name) => readFileSync(join(STORED, name), 'utf8');
function withoutVersion(json) {
  const { version: _, ...content } = JSON.parse(json);
  return content;
}

const site = await Site.start();
const rig = new Rig();
after(() => rig.stop().finally(() => site.close()));
cpSync(STORED, rig.home.root, { recursive: true });
await rig.launch();
const opened = {
  settings: await rig.command('settings.get'),
  sessions: await rig.command('sessions.list'),
  rows: await rig.command('log.rows'),
  grants: (await rig.command('connector.view')).grants,
};
// The stored ports may be taken on this machine, and the stored public address leads nowhere.
await rig.set('connector.public_url', null);
const port = await turnOnConnector(rig, [`127.0.0.1:${site.port}`]);
const writer = await rig.connect('Writer');
const url = site.page('<button>Go</button>');

async function cookiesSent(agent, session) {
  const address = site.page('Account');
  const asked = site.requested(address);
  await agent.ok('web_navigate', { url: address, session });
  return (await asked)[0].headers.cookie.split('; ').sort();
}

test('the settings are all there, and hold', async () => {
  assert.partialDeepStrictEqual(opened.settings, withoutVersion(stored('settings.json')));
  await writer.ok('web_navigate', { url: site.elsewhere(url), session: WORK });
  await writer.fails('domain_blocked', 'web_navigate', { url: site.elsewhere(url), session: CAFE });
  assert.ok((await writer.client.listTools()).tools.every(({ name }) => name !== 'web_drag'));
});

test('each session lists its login, and is signed in', async () => {
  for (const { name, last_used, logins } of JSON.parse(stored('sessions.json')).sessions) {
    const shown = logins.map(({ origins, ...login }) => ({ ...login, origin: origins[0] }));
    assert.partialDeepStrictEqual(opened.sessions, [{ name, last_used, logins: shown }]);
  }
  assert.deepEqual(await cookiesSent(writer, WORK), WORK_COOKIES);
  const js = `[document.cookie.includes('login'), (await cookieStore.get('part')).partitioned]`;
  assert.deepEqual((await writer.ok('web_eval', { js, session: WORK })).value, [false, true]);
  assert.deepEqual(await cookiesSent(writer, CAFE), ['login=grace']);
  assert.deepEqual((await rig.command('app.status')).notices, []);
});

test('the call log lists its rows, and goes on after them', async () => {
  const rows = stored('calls.jsonl').trim().split('\n').map(withoutVersion);
  assert.partialDeepStrictEqual(opened.rows, rows);
  await writer.ok('web_session_list');
  const ids = (await rig.command('log.rows')).map(({ id }) => id);
  assert.deepEqual(ids.slice(0, 6), [1, 2, 3, 4, 5, 6]);
});

test('the permissions hold: by default, for an app, and for an app in a session', async () => {
  const outcomes = async (agent, session) => [
    (await agent.call('web_navigate', { url, session })).error ?? 'ok',
    (await agent.call('web_click', { selector: 'button', session })).error ?? 'ok',
  ];
  assert.deepEqual(await outcomes(writer, WORK), ['ok', 'ok']);
  assert.deepEqual(await outcomes(writer, CAFE), ['ok', 'not_permitted']);
  assert.deepEqual(await outcomes(await rig.connect('Newcomer'), WORK), ['ok', 'not_permitted']);
  assert.deepEqual(await outcomes(await rig.connect('Stranger'), WORK), ['not_permitted', 'not_permitted']);
});

test('a token works on its terms, and a paired app can refresh its own', async () => {
  const { grants } = JSON.parse(stored('grants.json'));
  const views = grants.map(({ id, name, terms, created_at }) => ({ id, name, created_at, ...terms }));
  assert.partialDeepStrictEqual(opened.grants, views);

  const reports = await agentWithToken(rig, TOKEN);
  assert.deepEqual(await cookiesSent(reports, WORK), WORK_COOKIES);
  await reports.fails('not_permitted', 'web_click', { selector: 'button', session: WORK });
  await reports.fails('not_permitted', 'web_read', { session: CAFE });

  const body = new URLSearchParams({ grant_type: 'refresh_token', ...CLOUD_APP });
  const { access_token } = await (await fetch(`http://127.0.0.1:${port}/token`, { method: 'POST', body })).json();
  assert.deepEqual(await cookiesSent(await agentWithToken(rig, access_token), CAFE), ['login=grace']);
});
