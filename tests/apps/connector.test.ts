import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { startCaddy } from '../support/caddy.ts';
import { startOutside } from '../support/channels.ts';
import { cloudApp } from '../support/oauth-client.ts';
import { needProgram } from '../support/programs.ts';
import { turnOnConnector } from '../support/remote.ts';
import { Agent, eventually, Rig } from '../support/rig.ts';

const caddy = await needProgram('caddy', { apt: 'caddy', conda: 'caddy' });
const stack = new DisposableStack();
const outside = await startOutside(stack);
const rig = await Rig.start({ driven: true });
after(() => rig.stop().finally(() => stack.dispose()));
const port = await turnOnConnector(rig, [outside.exception]);

test("the SDK's client pairs, calls, refreshes and revokes through TLS", { skip: caddy.skip }, async (t) => {
  const origin = await startCaddy(t, caddy.path, port);
  await rig.set('connector.public_url', origin);
  const returned = Promise.withResolvers();
  const callback = outside.route(({ url }, response) => {
    returned.resolve(new URL(url, origin).searchParams);
    response.end('Connected');
  });
  const app = cloudApp({ client_name: '<b>Cloud</b> & co', redirect_uris: [callback] });
  const transport = () => new StreamableHTTPClientTransport(new URL('/mcp', origin), { authProvider: app });
  await assert.rejects(Agent.over(transport()), /Pairing is closed/);

  await rig.command('panel.open');
  const panel = await eventually(() => rig.electron.windows().find((window) => window.url().includes('panel')));
  await panel.getByRole('navigation').getByRole('button', { name: 'Apps' }).click();
  await panel.getByRole('button', { name: 'Start Pairing' }).click();
  await panel.getByText('Pairing is open').waitFor();
  await assert.rejects(Agent.over(transport()), UnauthorizedError);

  // A local tab plays the person's browser. It does not trust Caddy, so it takes the page from the listener itself.
  const { pathname } = new URL((await fetch(app.authorizationUrl)).url);
  const browser = await rig.connect();
  await browser.ok('web_navigate', { url: `http://127.0.0.1:${port}${pathname}`, session: 'browser' });
  const shown = await browser.read({ session: 'browser' });
  assert.match(shown, /<b>Cloud<\/b> & co/);
  const consent = panel.getByRole('form', { name: /\b\w{3}-\w{3}\b/.exec(shown)[0] });
  await consent.getByLabel('default').check();
  await consent.getByLabel('Read and act').check();
  await consent.getByLabel('Only these sites').fill('http://LocalHost/');
  await consent.getByRole('button', { name: 'Allow' }).click();
  const answer = await returned.promise;
  assert.equal(answer.get('state'), app.state());
  await transport().finishAuth(answer.get('code'));

  const agent = await Agent.over(transport());
  await agent.ok('web_navigate', { url: outside.page('') });
  await agent.fails('not_permitted', 'web_eval', { js: '1' });
  await agent.fails('not_permitted', 'web_read', { session: 'browser' });
  await panel.getByText('Reads and acts in default, on localhost.').waitFor();

  const first = app.saved;
  app.saved = { ...first, access_token: 'lapsed' };
  assert.match(await agent.read(), /Outside/);
  assert.notEqual(app.saved.refresh_token, first.refresh_token);

  const newer = new v2.Client({ name: 'Newer', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  app.saved = { ...app.saved, access_token: 'lapsed' };
  await newer.connect(new v2.StreamableHTTPClientTransport(new URL('/mcp', origin), { authProvider: app }));
  assert.match((await newer.callTool({ name: 'web_read' })).structuredContent.content, /Outside/);

  // The SDK's client has no call for this.
  const { client_id, client_secret } = app.client;
  const body = new URLSearchParams({ client_id, client_secret, token: app.saved.refresh_token });
  assert.equal((await fetch(`${origin}/revoke`, { method: 'POST', body })).status, 200);
  await assert.rejects(agent.call('web_read'), /revoked/);
  await panel.getByText('Reads and acts in default, on localhost.').waitFor({ state: 'detached' });
});
