import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { SIGN_IN_FORM } from '../support/pages.ts';
import { assertAccessible, finishSignIn, openPanel, windowAt } from '../support/panel.ts';
import { barOf, press, pressLast } from '../support/person.ts';
import { Site } from '../support/site.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const on = (host: string, url: string) => url.replace('127.0.0.1', `${host}.localhost`);
const loginsOf = async (session: string) =>
  (await w.agent.ok('web_session_list')).sessions.find(({ name }) => name === session).logins;

async function heldBy(host: string, session: string) {
  const url = w.site.page(`Holds <script>document.write([document.cookie, localStorage.token].join())</script>`);
  await w.agent.ok('web_navigate', { url: on(host, url), session });
  return (await w.agent.read({ session })).trim();
}

/** Signs in to `app` by way of `provider` and `helper`, as far as the choice of sites. */
async function signInThroughProvider(session: string) {
  const end = on('app', w.site.page('Signed in', { headers: { 'set-cookie': 'app=1' } }));
  const hop = on('helper', w.site.redirect(end, { 'set-cookie': 'helper=1' }));
  const provider = on('provider', w.site.page(`<a href="${hop}" onclick="localStorage.token = 1">Allow</a>`));
  const login = w.agent.call('web_login', { url: on('app', w.site.redirect(provider)), session });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, provider)];
  await page.getByText('Allow').click();
  await page.getByText('Signed in').waitFor();
  await press(bar, 'Done');
  await bar.getByText('Which logins').waitFor();
  return { bar, login };
}

test("after a sign-in in Perch's window, only the ticked sites stay signed in", async () => {
  const session = 'ticked';
  await w.agent.ok('web_navigate', {
    url: on('earlier', w.site.page('A', { headers: { 'set-cookie': 'a=1' } })),
    session,
  });
  const { bar, login } = await signInThroughProvider(session);
  assert.deepEqual(await bar.locator('.ticks bdi').allInnerTexts(), [
    'app.localhost',
    'provider.localhost',
    'helper.localhost',
  ]);
  await w.agent.fails('person_has_control', 'web_read', { session });
  await assertAccessible(bar);
  await bar.getByLabel('helper.localhost').check();
  await press(bar, 'Keep Ticked Sites');
  assert.equal((await login).ok, true);
  await pressLast(bar, 'Not Now');
  const held = { app: 'app=1,', provider: ',', helper: 'helper=1,', earlier: 'a=1,' };
  for (const [host, what] of Object.entries(held)) assert.equal(await heldBy(host, session), `Holds ${what}`);
  assert.deepEqual((await loginsOf(session)).map(({ site }) => site).sort(), ['app.localhost', 'helper.localhost']);
});

test('walking away from the choice keeps no provider', async () => {
  const { bar, login } = await signInThroughProvider('left');
  await pressLast(bar, 'Cancel');
  assert.equal((await login).error, 'cancelled_by_person');
  assert.equal(await heldBy('provider', 'left'), 'Holds ,');
});

test('nor does it cost a login that the session had there before', async () => {
  const session = 'before';
  const earlier = w.site.page('In<script>localStorage.token = "old"</script>', { headers: { 'set-cookie': 'link=1' } });
  for (const host of ['provider', 'helper']) await w.agent.ok('web_navigate', { url: on(host, earlier), session });
  const { bar, login } = await signInThroughProvider(session);
  await pressLast(bar, 'Cancel');
  assert.equal((await login).error, 'cancelled_by_person');
  for (const host of ['provider', 'helper']) assert.equal(await heldBy(host, session), 'Holds link=1,old');
});

test('apps on one host are logins of their own, and lapse one by one', async () => {
  const session = 'ports';
  const second = await Site.start();
  after(() => second.close());
  for (const url of [w.site.page('One'), second.page('Two'), w.site.page('One again')])
    await Promise.all([w.agent.ok('web_login', { url, session }), finishSignIn(w.rig, url)]);
  await w.agent.fails('login_required', 'web_navigate', { url: second.redirect(second.page(SIGN_IN_FORM)), session });
  assert.deepEqual(
    (await loginsOf(session)).map(({ origin, expired }) => [origin, expired]),
    [
      [second.url, true],
      [w.site.url, false],
    ],
  );
  const panel = await openPanel(w.rig);
  await panel.show('Logins');
  await panel.button(`Sign Out of 127.0.0.1:${second.port}`).click();
  await panel.page.getByText(`That includes 127.0.0.1:${w.site.port}`).waitFor();
});

test('a page that asks for a passkey gets the other browser offered, and one that cannot start is reported', async () => {
  const program = join(w.rig.home.root, 'Some Browser.app/Contents/MacOS/run');
  mkdirSync(join(program, '..'), { recursive: true });
  writeFileSync(program, '#!/bin/sh\nexit 1\n');
  chmodSync(program, 0o755);
  const ask = `navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })`;
  const url = on('keys', w.site.page(`<button onclick="${ask}">Continuer</button>`));
  await w.rig.set('sign_in_browser', join(w.rig.home.root, 'Some Browser.app'));
  const login = assert.rejects(w.rig.command('sessions.login', { url, session: 'keys', browser: 'Perch' }), {
    code: 'browser_failed',
    message: /^Some Browser ended before it had opened the page/,
  });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, url)];
  await page.getByRole('button').click();
  await bar.getByText('asks for a passkey').waitFor();
  await assertAccessible(bar);
  await pressLast(bar, 'Use Some Browser…');
  await login;
  await w.rig.set('sign_in_browser', null);
});
