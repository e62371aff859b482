import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { connectorAlone, TERMS } from '../support/connector.ts';
import { cloudApp } from '../support/oauth-client.ts';

/** Redirects are never followed: they may name a real cloud app. */
const get = (url) => fetch(url, { redirect: 'manual' });
const register = (perch, metadata) =>
  fetch(`${perch.origin}/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(metadata),
  });

async function send(perch, path, { client }, fields) {
  const body = new URLSearchParams({ client_id: client.client_id, client_secret: client.client_secret, ...fields });
  const response = await fetch(perch.origin + path, { method: 'POST', body });
  return { status: response.status, ...(await response.json()) };
}
const exchange = (perch, app, code, fields) =>
  send(perch, '/token', app, { grant_type: 'authorization_code', code, code_verifier: app.verifier, ...fields });
const refresh = (perch, app, refresh_token) =>
  send(perch, '/token', app, { grant_type: 'refresh_token', refresh_token });
const works = async (perch, token) =>
  (await fetch(perch.url, { headers: { authorization: `Bearer ${token}` } })).status !== 401;

/** Goes as far as the page that shows the code. */
async function ask(perch, app) {
  await perch.command('pair', { open: true });
  app.saved = undefined;
  assert.equal(await auth(app, { serverUrl: perch.url }), 'REDIRECT');
  const page = perch.origin + (await get(app.authorizationUrl)).headers.get('location');
  return { page, consent: perch.connector.view().consents.at(-1) };
}

async function answer(perch, app, terms = TERMS) {
  const { page, consent } = await ask(perch, app);
  const waiting = get(`${page}/answered`);
  await perch.command('consent', { id: consent.id, terms });
  assert.equal(await (await waiting).json(), true);
  return Object.fromEntries(new URL((await get(page)).headers.get('location')).searchParams);
}

async function pair(perch, app = cloudApp()) {
  const { code } = await answer(perch, app);
  assert.equal(await auth(app, { serverUrl: perch.url, authorizationCode: code }), 'AUTHORIZED');
  return app;
}

test('registering and asking work only while pairing is open, for ten minutes or until an app is let in', async (t) => {
  const perch = await connectorAlone(t);
  const refused = async () => (await (await register(perch, cloudApp().clientMetadata)).json()).error_description;
  assert.match(await refused(), /Pairing is closed/);
  const app = await pair(perch);
  assert.match(await refused(), /Pairing is closed/);
  assert.match(await (await get(app.authorizationUrl)).text(), /Pairing is closed/);
  await perch.command('pair', { open: true });
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 601_000 });
  assert.match(await refused(), /Pairing is closed/);
});

test('a client of 2026-07-28 pairs from its first probe, and then calls', async (t) => {
  const perch = await connectorAlone(t);
  const app = cloudApp();
  const transport = () => new v2.StreamableHTTPClientTransport(new URL(perch.url), { authProvider: app });
  const client = new v2.Client({ name: 'v2', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  await perch.command('pair', { open: true });
  await assert.rejects(client.connect(transport()), v2.UnauthorizedError);
  const page = perch.origin + (await get(app.authorizationUrl)).headers.get('location');
  await perch.command('consent', { id: perch.connector.view().consents[0].id, terms: TERMS });
  await transport().finishAuth(new URL((await get(page)).headers.get('location')).searchParams);
  await client.connect(transport());
  t.after(() => client.close());
  const { name } = (await client.callTool({ name: 'whoami' })).structuredContent;
  assert.deepEqual([client.getNegotiatedProtocolVersion(), name], ['2026-07-28', 'Cloud app']);
});

test('codes go only to the known cloud apps and to loopback', async (t) => {
  const perch = await connectorAlone(t);
  await perch.command('pair', { open: true });
  for (const [uri, expected] of Object.entries({
    'https://claude.ai/api/mcp/auth_callback': 201,
    'https://claude.com/api/mcp/auth_callback': 201,
    'https://chatgpt.com/connector/oauth/aB3_x-9': 201,
    'http://localhost:6274/oauth/callback': 201,
    'https://evil.example/api/mcp/auth_callback': 400,
    'https://claude.ai.evil.example/api/mcp/auth_callback': 400,
    'https://claude.ai/redirect?to=evil.example': 400,
    'http://localhost:80@evil.example/': 400,
    'http://localhost.evil.example/': 400,
  })) {
    assert.equal((await register(perch, { redirect_uris: [uri] })).status, expected, uri);
  }
});

test("the page shows the panel's code, and the app's name as text", async (t) => {
  const perch = await connectorAlone(t);
  const { page, consent } = await ask(perch, cloudApp({ client_name: '<img src=x>\u202e\u001b' }));
  const response = await get(page);
  const html = await response.text();
  assert.deepEqual([consent.app, consent.redirect_host], ['<img src=x>', '127.0.0.1']);
  assert.ok(html.includes(consent.code) && !html.includes('<img') && !html.includes(consent.id));
  assert.match(response.headers.get('content-security-policy'), /frame-ancestors 'none'/);
});

test('a refusal goes back to the app with its state and issuer, and grants nothing', async (t) => {
  const perch = await connectorAlone(t);
  const app = cloudApp();
  const metadata = await (await get(`${perch.origin}/.well-known/oauth-authorization-server`)).json();
  assert.equal(metadata.authorization_response_iss_parameter_supported, true);
  const iss = metadata.issuer;
  assert.deepEqual(await answer(perch, app, null), { error: 'access_denied', state: 'state & more', iss });
  const faulty = await get(String(app.authorizationUrl).replace('S256', 'plain'));
  assert.equal(new URL(faulty.headers.get('location')).searchParams.get('iss'), iss);
  assert.deepEqual(perch.connector.view().grants, []);
});

test('a code needs its client, its verifier, its redirect and its resource, and works once', async (t) => {
  const perch = await connectorAlone(t);
  const [app, other] = [cloudApp(), await pair(perch)];
  for (const [fields, error] of [
    [{ redirect_uri: 'http://127.0.0.1/other' }, 'invalid_grant'],
    [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
  ]) {
    assert.equal((await exchange(perch, app, (await answer(perch, app)).code, fields)).error, error);
  }
  const { code } = await answer(perch, app);
  assert.equal((await exchange(perch, other, code, { code_verifier: app.verifier })).error, 'invalid_grant');
  assert.equal((await exchange(perch, app, code, { code_verifier: other.verifier })).error, 'invalid_grant');
  const both = await Promise.all([exchange(perch, app, code), exchange(perch, app, code)]);
  assert.deepEqual(new Set(both.map(({ status }) => status)), new Set([200, 400]));
  assert.deepEqual(
    perch.connector.view().grants.map(({ name }) => name),
    ['Cloud app', 'Cloud app 2'],
  );
});

test('an unknown client or a wrong secret gets 401, and no secret is on disk', async (t) => {
  const perch = await connectorAlone(t);
  const app = await pair(perch);
  const stored = readFileSync(join(perch.folder, 'grants.json'), 'utf8');
  for (const secret of [app.client.client_secret, app.saved.access_token, app.saved.refresh_token]) {
    assert.ok(secret && !stored.includes(secret));
  }
  const storedHash = JSON.parse(stored).clients[0].secret_hash;
  for (const wrong of [{ client_id: 'gone' }, { client_secret: storedHash }]) {
    const { status, error } = await refresh(perch, { client: { ...app.client, ...wrong } }, app.saved.refresh_token);
    assert.deepEqual([status, error], [401, 'invalid_client']);
  }
});

test('public clients and HTTP Basic work too', async (t) => {
  const perch = await connectorAlone(t);
  const open = await pair(perch, cloudApp({ token_endpoint_auth_method: 'none' }));
  assert.ok(await works(perch, open.saved.access_token));
  const { client, saved } = await pair(perch);
  const response = await fetch(`${perch.origin}/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}` },
    body: new URLSearchParams({ grant_type: 'refresh_token', refresh_token: saved.refresh_token }),
  });
  assert.equal(response.status, 200);
});

test('access ends after an hour; refresh tokens rotate, outlast a restart, and a late reuse revokes', async (t) => {
  const first = await connectorAlone(t);
  const app = await pair(first);
  const perch = await connectorAlone(t, { folder: first.folder });
  assert.ok((await works(perch, app.saved.access_token)) && !(await works(perch, app.saved.refresh_token)));
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 3_601_000 });
  assert.ok(!(await works(perch, app.saved.access_token)));
  assert.equal((await refresh(perch, app, app.saved.access_token)).error, 'invalid_grant');

  const next = await refresh(perch, app, app.saved.refresh_token);
  assert.ok(await works(perch, next.access_token));
  t.mock.timers.tick(61_000);
  assert.equal((await refresh(perch, app, app.saved.refresh_token)).error, 'invalid_grant');
  assert.ok(!(await works(perch, next.access_token)));
  assert.match(perch.notices[0], /“Cloud app” lost its access/);
});

test('an app can revoke only its own grant, and pairing again replaces it', async (t) => {
  const perch = await connectorAlone(t);
  const [app, other] = [await pair(perch), await pair(perch)];
  const earlier = app.saved.access_token;
  await send(perch, '/revoke', other, { token: earlier });
  assert.ok(await works(perch, earlier));
  await pair(perch, app);
  assert.ok(!(await works(perch, earlier)));
  await send(perch, '/revoke', app, { token: app.saved.refresh_token });
  assert.ok(!(await works(perch, app.saved.access_token)) && (await works(perch, other.saved.access_token)));
  assert.equal(perch.revoked.length, 2);
});

test('an app that retries a refresh may keep either answer, and the other then counts as spent', async (t) => {
  for (const kept of [0, 1]) {
    const perch = await connectorAlone(t);
    const app = await pair(perch);
    const again = () => refresh(perch, app, app.saved.refresh_token);
    const answers = [await again(), await again()];
    t.mock.timers.enable({ apis: ['Date'], now: Date.now() + 120_000 });
    assert.ok(await works(perch, answers[kept].access_token));
    const next = await refresh(perch, app, answers[kept].refresh_token);
    assert.ok(await works(perch, next.access_token));
    t.mock.timers.tick(61_000);
    assert.equal((await refresh(perch, app, answers[1 - kept].refresh_token)).error, 'invalid_grant');
    assert.equal(perch.revoked.length, 1);
    t.mock.timers.reset();
  }
});

test('an app that pairs again keeps what it had; one that only has its name needs the person’s word', async (t) => {
  const perch = await connectorAlone(t);
  const ids = () => perch.connector.view().grants.map(({ id }) => id);
  const app = await pair(perch);
  const [first] = ids();
  await pair(perch, app);
  const [second] = ids();
  assert.deepEqual(perch.passedOn, [[first, second]]);
  await send(perch, '/revoke', app, { token: app.saved.refresh_token });

  const anew = cloudApp();
  const { page, consent } = await ask(perch, anew);
  assert.deepEqual(consent.earlier, { name: 'Cloud app', has_access: false });
  await perch.command('consent', { id: consent.id, terms: TERMS, replace: true });
  const authorizationCode = new URL((await get(page)).headers.get('location')).searchParams.get('code');
  await auth(anew, { serverUrl: perch.url, authorizationCode });
  assert.deepEqual(perch.passedOn[1], [second, ids()[0]]);
  await pair(perch);
  assert.deepEqual([perch.passedOn.length, ids().length], [2, 2]);
});
