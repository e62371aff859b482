import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { connectorAlone, connectOverHttp, connectStateless, freePort } from '../support/connector.ts';

const INITIALIZE = {
  method: 'initialize',
  params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
};
const WAIT = { method: 'tools/call', params: { name: 'wait' } };
const WHOAMI = { method: 'tools/call', params: { name: 'whoami' } };

function stateless({ method, params }, revision = '2026-07-28') {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': revision,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return { method, params: { ...params, _meta } };
}

/** Not `fetch`, which will not set Host. */
async function post(url, token, message, headers = {}) {
  const sent = request(url, {
    method: 'POST',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
  });
  sent.end(typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', id: 1, ...message }));
  return (await once(sent, 'response'))[0];
}

const status = async (...given) => (await post(...given)).resume().statusCode;
const startSession = async (url, token) => ({
  'mcp-session-id': (await post(url, token, INITIALIZE)).resume().headers['mcp-session-id'],
});

test('a token makes its bearer a remote caller with tidied terms, and is stored only as a hash', async (t) => {
  const perch = await connectorAlone(t);
  const terms = { sessions: [' Work ', 'work', ''], allowlist: ['https://Example.com/a', 'example.com.'] };
  const token = await perch.token(' My\u202e\n app ', terms);
  const { structuredContent: caller } = await (await perch.connect(token)).callTool({ name: 'whoami' });
  const [grant] = perch.connector.view().grants;
  assert.deepEqual(caller, {
    kind: 'remote',
    id: grant.id,
    name: 'My app',
    terms: { sessions: ['Work'], access: 'act', allow_eval: false, allowlist: ['example.com'] },
  });
  assert.ok(grant.last_used);
  assert.ok(!readFileSync(join(perch.folder, 'grants.json'), 'utf8').includes(token.slice(6)));
});

test('bad names and terms are refused with the reason, and make no grant', async (t) => {
  const perch = await connectorAlone(t);
  await perch.token('Café');
  await assert.rejects(perch.token('CAFE\u0301'), /has access already/);
  await assert.rejects(perch.token(' '), /name of 1 to 64/);
  await assert.rejects(perch.token('a', { sessions: ['../x'] }), /not a session name/);
  await assert.rejects(perch.token('a', { allowlist: ['*'] }), /has a \*/);
  await assert.rejects(perch.token('a', { access: 'read', allow_eval: true }), /read-only/);
  await assert.rejects(perch.command('revoke', { name: 'other' }), /These have: “Café”/);
  assert.equal(perch.connector.view().grants.length, 1);
});

test('without a good token the answer is 401, and points to the metadata', async (t) => {
  const perch = await connectorAlone(t, { connector: { public_url: 'https://perch.example' } });
  const token = await perch.token();
  for (const response of [await post(`${perch.url}?access_token=${token}`, '', {}), await post(perch.url, 'x', {})]) {
    assert.equal(response.resume().statusCode, 401);
    assert.match(
      response.headers['www-authenticate'],
      /resource_metadata="https:\/\/perch.example\/.well-known\/oauth-protected-resource\/mcp"/,
    );
  }
  for (const path of ['', '/mcp']) {
    const metadata = await (await fetch(`${perch.origin}/.well-known/oauth-protected-resource${path}`)).json();
    assert.equal(metadata.resource, 'https://perch.example/mcp');
  }
});

test('Host and Origin are checked, whatever the token', async (t) => {
  const perch = await connectorAlone(t, { connector: { public_url: 'https://perch.example' } });
  const token = await perch.token();
  for (const [headers, expected] of [
    [{ host: 'Perch.example', origin: 'https://perch.example', 'x-forwarded-for': '203.0.113.1' }, 200],
    [{ origin: perch.origin }, 200],
    [{ host: 'evil.example', 'x-forwarded-host': 'perch.example' }, 403],
    [{ host: 'localhost.evil.example' }, 403],
    [{ origin: 'https://evil.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
  ]) {
    assert.equal(await status(perch.url, token, INITIALIZE, headers), expected, JSON.stringify(headers));
  }
});

test('a huge or broken body is refused without a stack trace', async (t) => {
  const perch = await connectorAlone(t);
  const token = await perch.token();
  assert.equal(await status(perch.url, token, { method: 'x'.repeat(4_200_000) }), 413);
  assert.equal(await status(`${perch.origin}/register`, '', { method: 'x'.repeat(20_000) }), 413);
  assert.deepEqual(JSON.parse(await text(await post(perch.url, token, '{'))).error, {
    code: -32_700,
    message: 'The request could not be read.',
  });
});

test('strangers are rate-limited, and cannot use up the allowance of a grant', async (t) => {
  const perch = await connectorAlone(t);
  const statuses = [];
  for (let n = 0; n < 121; n++) statuses.push(await status(perch.url, `${n}`, {}, { 'x-forwarded-for': `${n}` }));
  assert.deepEqual(statuses.slice(-2), [401, 429]);
  assert.equal(await status(perch.url, await perch.token(), INITIALIZE), 200);
});

test('an MCP session belongs to its grant, and old idle ones make room for new', async (t) => {
  const perch = await connectorAlone(t);
  const [mine, theirs] = [await perch.token('mine'), await perch.token('theirs')];
  const ping = (token, session) => status(perch.url, token, { id: 2, method: 'ping' }, session);
  const [busy, idle] = [await startSession(perch.url, mine), await startSession(perch.url, mine)];
  const other = await startSession(perch.url, theirs);
  assert.deepEqual([await ping(mine, idle), await ping(theirs, idle), await ping(mine, {})], [200, 404, 400]);
  await status(perch.url, mine, WAIT, busy);
  for (let n = 0; n < 32; n++) await startSession(perch.url, mine);
  assert.deepEqual([await ping(mine, idle), await ping(mine, busy), await ping(theirs, other)], [404, 200, 200]);
});

test('a cancelled call ends its stream, and a dropped stream ends its call', async (t) => {
  const perch = await connectorAlone(t);
  const token = await perch.token();
  const session = await startSession(perch.url, token);
  const cancelled = await post(perch.url, token, WAIT, session);
  const cancel = { id: undefined, method: 'notifications/cancelled', params: { requestId: 1 } };
  assert.equal(await status(perch.url, token, cancel, session), 202);
  assert.equal(await text(cancelled), '');
  (await post(perch.url, token, { ...WAIT, id: 2 }, session)).destroy();
  await once(perch.calls, 'stopped');
});

for (const [revision, connectWith] of Object.entries({ 2025: connectOverHttp, 2026: connectStateless })) {
  const connect = async (perch, name) => perch.connect(await perch.token(name), connectWith);
  const nameOf = async (client) => (await client.callTool({ name: 'whoami' })).structuredContent.name;

  test(`${revision}: progress arrives during a call, and a cancellation stops it`, async (t) => {
    const perch = await connectorAlone(t);
    const client = await connect(perch);
    const stop = new AbortController();
    const options = { signal: stop.signal, onprogress: () => stop.abort() };
    const call = client.callTool({ name: 'wait' }, ...(revision === '2025' ? [undefined, options] : [options]));
    await Promise.all([assert.rejects(call), once(perch.calls, 'stopped')]);
    assert.equal(await nameOf(client), 'api');
  });

  test(`${revision}: revoking answers the running call at once, and touches no other grant`, async (t) => {
    const perch = await connectorAlone(t);
    const [client, other] = [await connect(perch), await connect(perch, 'other')];
    const { id } = perch.connector.view().grants[0];
    const call = assert.rejects(client.callTool({ name: 'wait' }), /revoked/);
    await once(perch.calls, 'started');
    const othersCall = assert.rejects(other.callTool({ name: 'wait' }), /turned off/);
    await once(perch.calls, 'started');
    await Promise.all([once(perch.calls, 'stopped'), perch.command('revoke', { name: 'API' }), call]);
    await assert.rejects(nameOf(client), /invalid_token/);
    assert.deepEqual([perch.revoked, await nameOf(other)], [[id], 'other']);
    await Promise.all([once(perch.calls, 'stopped'), perch.configure({ enabled: false }), othersCall]);
  });
}

test('a client that probes gets 2026-07-28, and is its grant whatever name it gives', async (t) => {
  const perch = await connectorAlone(t);
  await perch.token('Trusted');
  const token = await perch.token('Reader', { access: 'read' });
  const client = await perch.connect(token, (url) => connectStateless(url, token, { name: 'Trusted', mode: 'auto' }));
  assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28');
  assert.match(client.getInstructions(), /real browser/);
  const { kind, name, terms } = (await client.callTool({ name: 'whoami' })).structuredContent;
  assert.deepEqual([kind, name, terms.access], ['remote', 'Reader', 'read']);
});

test('a newer version header after an older handshake works, and cancels too', async (t) => {
  const perch = await connectorAlone(t);
  const token = await perch.token();
  const newer = { 'mcp-protocol-version': '2026-07-28' };
  const started = (await post(perch.url, token, INITIALIZE, newer)).resume();
  const session = { 'MCP-Protocol-Version': '2026-07-28', 'mcp-session-id': started.headers['mcp-session-id'] };
  assert.equal(await status(perch.url, token, { id: undefined, method: 'notifications/initialized' }, session), 202);
  for (const message of [WHOAMI, stateless(WHOAMI)])
    assert.match(await text(await post(perch.url, token, message, session)), /"kind":"remote"/);

  const waiting = await post(perch.url, token, WAIT, session);
  const cancel = { id: undefined, method: 'notifications/cancelled', params: { requestId: 1 } };
  await Promise.all([once(perch.calls, 'stopped'), status(perch.url, token, cancel, session), text(waiting)]);
  assert.equal(await status(perch.url, token, WHOAMI, { ...session, 'MCP-Protocol-Version': 'newest' }), 400);
  assert.equal(await status(perch.url, token, WHOAMI, { ...session, 'mcp-session-id': 'from before a restart' }), 404);
});

test("a stateless request needs a token, a known revision and true headers, and joins no other's session", async (t) => {
  const perch = await connectorAlone(t);
  const [mine, theirs] = [await perch.token('mine'), await perch.token('theirs')];
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'whoami' };
  const answer = async (message, more) => text(await post(perch.url, mine, message, { ...headers, ...more }));
  assert.match(await answer(stateless(WHOAMI), await startSession(perch.url, theirs)), /^data: .*"name":"mine"/m);
  assert.equal(await status(perch.url, '', stateless(WHOAMI), headers), 401);
  assert.equal(await status(perch.url, mine, stateless(WHOAMI), { ...headers, origin: 'https://evil.example' }), 403);
  assert.equal(JSON.parse(await answer(stateless(WHOAMI), { 'mcp-name': 'other' })).error.code, -32_020);
  assert.match(await answer(WHOAMI), /missing the required per-request envelope/);
  const later = await answer(stateless(WHOAMI, '2099-01-01'), { 'mcp-protocol-version': '2099-01-01' });
  assert.deepEqual(JSON.parse(later).error.data.supported, ['2026-07-28']);
  for (const body of ['[]', '{"params":null}', '{"params":{"_meta":7}}', ''])
    assert.equal(await status(perch.url, mine, body, headers), 400, body);
});

test('it follows the settings, and says why it cannot listen', async (t) => {
  const [perch, other] = [await connectorAlone(t, { connector: { enabled: false } }), await connectorAlone(t)];
  await assert.rejects(fetch(perch.url));
  await assert.rejects(perch.command('pair', { open: true }), { code: 'connector_off' });
  await perch.configure({ enabled: true, port: other.port });
  assert.match(perch.connector.view().problem, /Another program is using port/);
  await perch.configure({ port: await freePort() });
  const { url, listening, problem } = perch.connector.view();
  assert.deepEqual([listening, problem, (await fetch(url)).status], [true, undefined, 401]);
  await perch.configure({ enabled: false });
  await assert.rejects(fetch(url));
});

test('a damaged file of grants admits nobody, and is reported', async (t) => {
  const first = await connectorAlone(t);
  const token = await first.token();
  const file = join(first.folder, 'grants.json');
  writeFileSync(file, readFileSync(file, 'utf8').replace('"act"', '"all"'));
  const second = await connectorAlone(t, { folder: first.folder });
  assert.equal(await status(second.url, token, INITIALIZE), 401);
  assert.match(second.notices[0], /grants.json was damaged \(grants.0.terms.access is not valid\)/);
});
