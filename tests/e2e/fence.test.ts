import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { CHANNEL_SWITCHES, CHANNELS, startForbidden, startOutside } from '../support/channels.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { Rig } from '../support/rig.ts';

const stack = new DisposableStack();
const outside = await startOutside(stack);
const rig = await Rig.start({ args: CHANNEL_SWITCHES });
after(() => rig.stop().finally(() => stack.dispose()));
await turnOnConnector(rig, [outside.exception]);
const local = await rig.connect();
const remote = await remoteAgent(rig, 'cloud');

/** Opens a page that tries every channel, but only once `go` is called, when the call has long returned. */
async function arm(agent, session = 'default') {
  const forbidden = await startForbidden(stack);
  const page = outside.everyChannel(forbidden);
  await agent.ok('web_navigate', { url: page.url, session });
  return { ...forbidden, ...page };
}

/** The unfenced control runs last, which also gives whatever the fenced page sent the time to arrive. */
async function assertOnlyControlArrives(fenced) {
  const control = await arm(local);
  fenced.go();
  await fenced.tried;
  control.go();
  await control.waitFor(...CHANNELS);
  assert.deepEqual(fenced.arrived(), []);
}

/** The ways in which a page can leave for `to`. Each gives the answer that should name the refusal. */
function departures(agent, session) {
  const open = (url) => agent.call('web_navigate', { url, session });
  const click = async (html) => {
    await agent.ok('web_navigate', { url: outside.page(html), session });
    return agent.call('web_click', { selector: '#go', session });
  };
  return {
    direct: open,
    redirect: (to) => open(outside.redirect(outside.redirect(to))),
    refresh: (to) => open(outside.page(`<meta http-equiv="refresh" content="0;url=${to}">`)),
    script: (to) => open(outside.page(`<script>location = '${to}'</script>`)),
    link: (to) => click(`<a id="go" href="${to}" ping="${to}-ping">Go</a>`),
    form: (to) => click(`<form method="post" action="${to}"><button id="go">Go</button></form>`),
    download: (to) => click(`<a id="go" download href="${outside.redirect(to)}">Go</a>`),
    popup: (to) => click(`<button id="go" onclick="window.open('${to}')">Go</button>`),
  };
}

async function assertCannotLeave(agent, session, code) {
  const forbidden = await startForbidden(stack);
  for (const [way, leave] of Object.entries(departures(agent, session))) {
    const { text } = await leave(`${forbidden.origin}/${way}`);
    if (way !== 'download' && way !== 'popup') assert.match(text, new RegExp(code), way);
    assert.match(text, /127\.0\.0\.1/, way);
  }
  await agent.ok('web_session_close', { session });
  assert.deepEqual(forbidden.arrived(), []);
}

test('with no fence, every way of leaving a page arrives', async () => {
  const control = await startForbidden(stack);
  for (const [way, leave] of Object.entries(departures(local, 'default'))) {
    await leave(`${control.origin}/${way}`);
    await control.waitFor(way);
  }
  await local.ok('web_session_close');
});

test('a remote page reaches no local address by any channel, while a local page in its session does', async () => {
  await assertOnlyControlArrives(await arm(remote));
});

test('nor does a popup that it opens', async () => {
  const forbidden = await startForbidden(stack);
  const popup = outside.everyChannel(forbidden);
  await remote.ok('web_navigate', { url: outside.page(`<button onclick="window.open('${popup.url}')">Go</button>`) });
  assert.ok((await remote.ok('web_click', { selector: 'button' })).new_tab);
  await assertOnlyControlArrives({ ...forbidden, ...popup });
});

test('a remote tab cannot leave for a local address', () =>
  assertCannotLeave(remote, 'default', 'relay_local_address'));

test('every tool that takes an address refuses a local one from a remote caller, however it is spelled', async () => {
  const forbidden = await startForbidden(stack);
  for (const host of ['LOCALHOST.', 'a.localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]', 'inside.test']) {
    await remote.fails('relay_local_address', 'web_navigate', { url: `http://${host}:${forbidden.ports.port}/` });
  }
  const url = forbidden.origin;
  await remote.fails('relay_local_address', 'web_login', { url });
  await remote.fails('relay_local_address', 'browser_navigate', { url });
  const batch = await remote.call('web_batch', { steps: [{ tool: 'web_navigate', arguments: { url } }] });
  assert.match(batch.text, /relay_local_address/);
  await remote.fails('invalid_url', 'web_navigate', { url: import.meta.url });
  assert.deepEqual(forbidden.arrived(), []);
});

test("a session's list holds on every channel, and the blocked hosts are named", async () => {
  await rig.set('sessions.listed.allowlist', ['http://LocalHost./any']);
  await assertOnlyControlArrives(await arm(local, 'listed'));
  const url = outside.page(`<img src="http://parts.test:${outside.port}/">`);
  const { notes } = await local.ok('web_navigate', { url, session: 'listed' });
  assert.match(notes.join(), /parts\.test/);
});

test('a tab under a list cannot leave for another host', async () => {
  await rig.set('sessions.listed.allowlist', ['localhost']);
  await assertCannotLeave(local, 'listed', 'domain_blocked');
});

test("a grant's list holds beside the others, and for that grant alone", async () => {
  const narrow = await remoteAgent(rig, 'narrow', { allowlist: ['other.test'] });
  await narrow.fails('domain_blocked', 'web_navigate', { url: outside.page('') });
  await remote.ok('web_navigate', { url: outside.page('') });
});

for (const [session, earlier] of [
  ['free', null],
  ['wide', ['localhost', '127.0.0.1', '*.test']],
]) {
  test(`a list set while a ${session} page is open cuts its sockets, its workers' too, and then holds`, async () => {
    await rig.set(`sessions.${session}.allowlist`, earlier);
    const before = await arm(local, session);
    before.go();
    await before.waitFor(...CHANNELS.filter((channel) => channel.includes('websocket')));
    const cut = before.webSockets.map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    await local.ok('web_tabs', { action: 'new', session });
    const waiting = await arm(local, session);
    await rig.set(`sessions.${session}.allowlist`, ['localhost']);
    await Promise.all(cut);
    await assertOnlyControlArrives(waiting);
    await local.ok('web_session_close', { session });
  });
}

test('the global list holds for both kinds of caller, and lifting it frees the local one', async () => {
  const inside = await startForbidden(stack);
  await rig.set('allowlist', []);
  for (const agent of [local, remote]) await agent.fails('domain_blocked', 'web_navigate', { url: outside.page('') });
  await local.fails('domain_blocked', 'web_navigate', { url: inside.origin });
  assert.deepEqual(inside.arrived(), []);
  await rig.set('allowlist', null);
  await local.ok('web_navigate', { url: inside.origin });
});

test('the system proxy keeps working behind a list, and is never asked for a blocked host', async (t) => {
  const asked = [];
  const proxy = createServer(({ url }, response) => {
    asked.push(url);
    response.setHeader('content-type', 'text/html').end('<h1>By proxy</h1><img src="http://bad.test/">');
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const behind = await Rig.start({ args: [...CHANNEL_SWITCHES, `--proxy-server=127.0.0.1:${proxy.address().port}`] });
  t.after(() => behind.stop().finally(() => proxy.close()));
  await behind.set('allowlist', ['good.test']);
  const agent = await behind.connect();
  await agent.ok('web_navigate', { url: `http://good.test:${outside.port}/page` });
  assert.match(await agent.read(), /By proxy/);
  assert.deepEqual(asked, [`http://good.test:${outside.port}/page`]);
});
