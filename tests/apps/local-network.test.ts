import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { CHANNEL_SWITCHES, CHANNELS, startForbidden, startOutside } from '../support/channels.ts';
import { openPanel } from '../support/panel.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { Rig } from '../support/rig.ts';

const stack = new DisposableStack();
const [outside, neighbour] = [await startOutside(stack), await startOutside(stack)];
// Chromium takes this one port of loopback for a public address.
const asPublic = `--ip-address-space-overrides=127.0.0.1:${outside.port}=public`;
const rig = await Rig.start({ driven: true, args: [...CHANNEL_SWITCHES, asPublic] });
after(() => rig.stop().finally(() => stack.dispose()));
const agent = await rig.connect();

async function arm(site, session) {
  const inside = await startForbidden(stack);
  const page = site.everyChannel(inside);
  await agent.ok('web_navigate', { url: page.url, session });
  page.go();
  return { ...inside, ...page };
}

/** Chromium judges an address by connecting to it, and then sends nothing. */
const sentTo = (inside) => inside.arrived().filter((channel) => channel !== 'a connection');
const posting = (inside) =>
  outside.page(`<button onclick="fetch('${inside.origin}/post', { method: 'POST' })">Print</button>`);

test('a public page reaches this computer by no channel, while a local page does by all', async () => {
  const blocked = await arm(outside, 'public');
  await blocked.tried;
  await (await arm(neighbour, 'local')).waitFor(...CHANNELS);
  assert.deepEqual(sentTo(blocked), []);
  const { notes } = await agent.ok('web_read', { session: 'public' });
  assert.match(notes.join(), /localhost is a public site.*local_network_sites.*blocked requests to .*127\.0\.0\.1/);
});

test('nor does it from the cache, or from a blank popup', async () => {
  const inside = await startForbidden(stack);
  const send = `fetch('${inside.origin}/sent', { mode: 'no-cors' }).then(() => 'sent', () => 'blocked')`;
  let served = 0;
  const url = outside.route((_request, response) => {
    served++;
    response.setHeader('cache-control', 'max-age=600').end('<h1>Kept</h1>');
  });
  for (const address of [url, inside.origin, url]) await agent.ok('web_navigate', { url: address });
  assert.equal(served, 1);
  for (const js of [send, `open().${send}`]) assert.equal((await agent.ok('web_eval', { js })).value, 'blocked');
  assert.ok(!inside.arrived().includes('sent'));
  await agent.ok('web_session_close');
});

test('a link or a redirect still leads to a local page, as a sign-in provider’s does', async () => {
  const inside = await startForbidden(stack);
  await agent.ok('web_navigate', { url: outside.page(`<a href="${outside.redirect(inside.origin)}">Back</a>`) });
  await agent.ok('web_click', { selector: 'a' });
  assert.match(await agent.read(), /Inside content/);
});

test('Activity offers to allow the site, which then has every channel, but not in a cloud app’s tabs', async () => {
  const inside = await startForbidden(stack);
  await agent.ok('web_navigate', { url: posting(inside) });
  const { text, writes } = await agent.ok('web_click', { selector: 'button' });
  assert.match(text, /blocked requests to 127\.0\.0\.1/);
  assert.deepEqual(writes, [{ method: 'POST', path: `${inside.origin}/post`, state: 'refused' }]);
  assert.deepEqual(sentTo(inside), []);

  const panel = await openPanel(rig);
  await panel.show('Activity');
  await panel.page.getByText('parts blocked').first().click();
  await panel.button('Allow localhost to reach this computer and its network').click();
  await panel.page.getByText('Allowed from now on').waitFor();
  await agent.ok('web_click', { selector: 'button' });
  await inside.waitFor('post');
  // A sandboxed frame is passed no permission.
  await (await arm(outside, 'allowed')).waitFor(...CHANNELS.filter((channel) => channel !== 'frame-in-frame'));

  const fenced = await startForbidden(stack);
  await turnOnConnector(rig, [outside.exception]);
  const cloud = await remoteAgent(rig, 'cloud');
  await cloud.ok('web_navigate', { url: posting(fenced) });
  assert.match((await cloud.ok('web_click', { selector: 'button' })).text, /blocked requests/);
  assert.deepEqual(fenced.arrived(), []);
  assert.deepEqual(await rig.set('local_network_sites', [' HTTPS://Print.Example.com/a']), ['print.example.com']);
});
