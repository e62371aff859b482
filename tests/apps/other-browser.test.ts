import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { CHANNEL_SWITCHES, CHANNELS, startForbidden, startOutside } from '../support/channels.ts';
import {
  atChromium,
  borrowedProfiles,
  browserProcesses,
  browserScript,
  listeningPorts,
  moveOffline,
} from '../support/chromium.ts';
import { perchCommand } from '../support/command.ts';
import { SIGN_IN_FORM } from '../support/pages.ts';
import { assertAccessible } from '../support/panel.ts';
import { barOf, press, pressLast, shownWindows } from '../support/person.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually, Rig } from '../support/rig.ts';
import { startSingleSignOn } from '../support/single-sign-on.ts';
import { Site } from '../support/site.ts';
import { filesHolding } from '../support/stored-text.ts';

if (await moveOffline()) {
  const [rig, sso] = await Promise.all([Rig.start({ driven: true }), startSingleSignOn()]);
  const home = rig.home.root;
  const { perch } = perchCommand({ PERCH_HOME: home });
  let agent = await rig.connect();
  const login = (session: string, url = sso.inbox) => agent.call('web_login', { url, session, timeout_seconds: 55 });
  const read = async (session: string, url: string, caller = agent) => {
    await caller.ok('web_navigate', { url, session });
    return (await caller.read({ session })).trim();
  };
  const loginsOf = async (session: string) =>
    (await rig.command('sessions.list')).find(({ name }) => name === session).logins.map(({ origin }) => origin);
  const relaunch = async () => {
    await rig.launch();
    agent = await rig.connect();
  };
  const personsBrowser = () =>
    browserProcesses(home).find(({ line }) => !/--type=|watchdog|crashpad/.test(line) && line.includes('http://'))!;
  const assertNothingIsLeft = () => assert.deepEqual([browserProcesses(home), borrowedProfiles(home)], [[], []]);

  after(() => rig.stop().finally(sso.close));
  afterEach(async () => {
    await rig.set('sign_in_browser', null);
    const left = [browserProcesses(home), borrowedProfiles(home), await shownWindows(rig)];
    // One failure must not become many.
    if (left.flat().some(Boolean)) await rig.quit().then(relaunch);
    assert.deepEqual(left, [[], [], 0]);
  });

  test('a provider refuses Perch, the person uses Chromium, and only the site that was asked for is kept', async () => {
    const session = 'work';
    await agent.fails('waiting_for_person', 'web_login', { url: sso.inbox, session, timeout_seconds: 0.1 });
    const bar = await barOf(rig);
    await bar.getByText('This provider refuses').waitFor();
    const ports = listeningPorts();
    await sso.signIn(() => press(bar, 'Use Chromium…'));
    assert.doesNotMatch(personsBrowser().line, /debugging|automation|headless/);
    assert.equal(listeningPorts(), ports);
    await agent.fails('person_has_control', 'web_read', { session });
    await assertAccessible(bar);
    await press(bar, 'Done');

    await bar.getByText('Which logins').waitFor({ timeout: 60_000 });
    assertNothingIsLeft();
    const ticks = ['app.localhost', 'provider.localhost'].map((site) => bar.getByLabel(site).isChecked());
    assert.deepEqual(await Promise.all(ticks), [true, false]);
    await assertAccessible(bar);
    await press(bar, 'Keep Ticked Sites');
    const answer = await login(session);
    assert.deepEqual([answer.ok, answer.title], [true, 'Inbox'], answer.text);
    assert.equal(await bar.innerText('.sites'), '*.app.localhost');
    await pressLast(bar, 'Not Now');

    await rig.kill();
    assert.ok(!rig.stderr.includes(sso.secret));
    assert.deepEqual(
      filesHolding(home, sso.secret).filter((path) => !path.includes('/profiles/')),
      [],
    );
    await relaunch();
    assert.equal(await read(session, sso.inbox), sso.MAIL);
    assert.equal(await read(session, `${sso.providerUrl}/account`), 'no cookie, no item');
    assert.deepEqual(await loginsOf(session), [sso.appUrl]);
  });

  test('perch login takes a script as the browser, quitting as Done, and the sites from --keep', async () => {
    const browser = browserScript('my browser', 'chromium "$@"; exit 3');
    const keep = ` APP.localhost , ${sso.providerUrl}/`;
    const command = perch('login', sso.inbox, '--session', 'typed', '--browser', browser, '--keep', keep);
    await sso.signIn();
    await atChromium.quit('Inbox');
    const { code, stdout, stderr } = await command;
    assert.deepEqual([code, stdout], [0, `Saved in session typed. The window ended at ${sso.inbox}\n`], stderr);
    assert.equal(await read('typed', `${sso.providerUrl}/account`), 'cookie, item');
    assert.deepEqual(await loginsOf('typed'), [sso.appUrl, sso.providerUrl]);
    assert.equal(await shownWindows(rig), 0);
  });

  test('a login that does not carry is reported, and the session stays as it was', async () => {
    const session = 'bound';
    const own = sso.app.route(({ headers }, response) => {
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': headers.cookie ? [] : 'sid=earlier' });
      response.end(`${headers.cookie}, <script>document.write(localStorage.token ??= 'earlier')</script>`);
    });
    const ownUrl = sso.appUrl + new URL(own).pathname;
    await read(session, ownUrl);
    await rig.set('sign_in_browser', ' Chromium ');
    const url = `${sso.appUrl}/bound`;
    await sso.signIn(() => agent.fails('waiting_for_person', 'web_login', { url, session, timeout_seconds: 0.1 }));
    await atChromium.quit('Inbox');
    const bar = await barOf(rig);
    await press(bar, 'Keep Ticked Sites');
    await bar.getByText('did not carry over').waitFor();
    await bar.getByLabel('provider.localhost').check();
    await press(bar, 'Keep Ticked Sites');
    const { error, message } = await login(session, url);
    assert.equal(error, 'login_required');
    assert.match(message, /did not carry over from Chromium.*ties it to one browser/);
    await bar.getByText('is not saved').waitFor();
    await pressLast(bar, 'OK');
    assert.equal(await read(session, ownUrl), 'sid=earlier, earlier');
    assert.deepEqual((await agent.ok('web_eval', { js: 'indexedDB.databases()', session })).value, []);
    assert.equal(await read(session, `${sso.providerUrl}/account`), 'no cookie, no item');
    assert.deepEqual(await loginsOf(session), []);
  });

  test('at an address that shows its form to everyone, the page where the person ended is the proof', async () => {
    const form = `${sso.app.url}/form`;
    const inside = sso.app.route(({ headers }, response) =>
      headers.cookie
        ? response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>Inside</title>Welcome`)
        : response.writeHead(302, { location: form }).end(),
    );
    const ends = {
      Inside: sso.app.redirect(inside, { 'set-cookie': 'in=1' }),
      About: sso.app.page('<title>About</title>Public'),
    };
    for (const [title, url] of Object.entries(ends)) {
      const link = `<a href="${url}" style="position: fixed; inset: 0"></a><script>localStorage.seen = 1</script>`;
      sso.app.page(SIGN_IN_FORM + link, { path: '/form' });
      const command = perch('login', form, '--session', title, '--browser', 'chromium');
      await atChromium.leave('Sign in', () => atChromium.click('Sign in'));
      await atChromium.quit(title);
      const { code, stderr } = await command;
      assert.equal(code, title === 'Inside' ? 0 : 1, stderr);
      if (code === 0) await pressLast(await barOf(rig), 'Not Now');
      else assert.match(stderr, /did not carry over/);
    }
  });

  test("a cloud app's sign-in passes the fence in Chromium too, and reaches its tabs", async () => {
    const inside = await Site.start();
    after(() => inside.close());
    await turnOnConnector(rig, [sso.appUrl, sso.providerUrl]);
    const cloud = await remoteAgent(rig, 'cloud', { sessions: ['cloud'] });
    const session = 'cloud';
    const lure = sso.app
      .page(`<script>Promise.allSettled(['${inside.url}', '${inside.elsewhere(inside.url)}'].map((url) =>
      fetch(url, { mode: 'no-cors' }))).then(() => location.replace('/inbox'))</script>`);
    const request = { url: sso.appUrl + new URL(lure).pathname, session };

    await rig.set('sign_in_browser', browserScript('managed', 'exec chromium "$@" --no-proxy-server'));
    const { message } = await cloud.fails('browser_failed', 'web_login', request);
    assert.match(message, /^managed does not use Perch's proxy/);
    await pressLast(await barOf(rig), 'OK');
    await rig.set('sign_in_browser', 'chromium');
    await cloud.fails('relay_local_address', 'web_login', { url: inside.url, session });

    await sso.signIn(() => cloud.fails('waiting_for_person', 'web_login', { ...request, timeout_seconds: 0.1 }));
    const bar = await barOf(rig);
    await press(bar, 'Done');
    await press(bar, 'Keep Ticked Sites');
    await cloud.ok('web_login', request);
    await pressLast(bar, 'Not Now');
    assert.deepEqual(inside.requests, []);
    for (const caller of [cloud, agent]) assert.equal(await read(session, sso.inbox, caller), sso.MAIL);
  });

  test('a page in Chromium reaches this machine on every channel, and on none for a cloud app', async () => {
    using stack = new DisposableStack();
    const outside = await startOutside(stack);
    await turnOnConnector(rig, [outside.exception]);
    const switches = CHANNEL_SWITCHES.map((each) => `'${each}'`).join(' ');
    await rig.set('sign_in_browser', browserScript('channels', `exec chromium ${switches} "$@"`));
    for (const caller of [agent, await remoteAgent(rig, 'channels', { sessions: ['channels'] })]) {
      const forbidden = await startForbidden(stack);
      const page = outside.everyChannel(forbidden);
      const answer = caller.fails('cancelled_by_person', 'web_login', { url: page.url, session: 'channels' });
      page.go();
      await (caller === agent ? forbidden.waitFor(...CHANNELS) : page.tried);
      await pressLast(await barOf(rig), 'Cancel');
      assert.doesNotMatch((await answer).text, /google/);
      if (caller !== agent) assert.deepEqual(forbidden.arrived(), []);
    }
  });

  test('under an allowlist the bar lets a host in, and a good login is not replaced unasked', async () => {
    const session = 'listed';
    await rig.set(`sessions.${session}.allowlist`, ['app.localhost']);
    const begin = () => rig.command('sessions.login', { url: sso.inbox, session, browser: 'chromium' });
    const first = begin();
    const bar = await barOf(rig);
    await bar.getByRole('combobox').selectOption('provider.localhost');
    await assertAccessible(bar);
    await press(bar, 'Allow');
    await sso.signIn(() => atChromium.leave('localhost', () => atChromium.key('F5')));
    await press(bar, 'Done');
    await press(bar, 'Keep Ticked Sites');
    await first;

    const open = sso.app.page(`<title>Open</title>Welcome`, { headers: { 'set-cookie': 'sid=visitor' } });
    const url = sso.appUrl + new URL(open).pathname;
    const second = assert.rejects(rig.command('sessions.login', { url, session, browser: 'chromium' }), /cancelled/);
    await atChromium.quit('Open');
    const again = await eventually(() => barOf(rig).then((newest) => newest !== bar && newest));
    await again.getByText('replaces the login').waitFor();
    await pressLast(again, 'Cancel');
    await second;
    assert.equal(await read(session, sso.inbox), sso.MAIL);
  });

  test('a browser that is missing, ends at once, is killed or has no login is reported', async () => {
    const failure = async (meanwhile?: () => Promise<unknown>) => {
      const [answer] = await Promise.all([
        login('bad', sso.app.page(`<title>Empty</title><script>fetch('/ready')</script>`)),
        meanwhile?.(),
      ]);
      if (await shownWindows(rig)) await pressLast(await barOf(rig), 'OK');
      assertNothingIsLeft();
      return `${answer.error}: ${answer.message}`;
    };
    await rig.set('sign_in_browser', '/no/such/browser');
    assert.match(await failure(), /^browser_failed: browser was chosen.*no program.*choose Chromium or/);
    for (const code of [0, 1]) {
      await rig.set('sign_in_browser', browserScript('brief', `exit ${code}`));
      assert.match(await failure(), /^browser_failed: brief ended before it had opened the page/);
    }
    await rig.set('sign_in_browser', 'chromium');
    const kill = () => sso.ready().then(() => process.kill(personsBrowser().pid, 'SIGKILL'));
    assert.match(await failure(kill), /^browser_failed: Chromium crashed or was ended by force/);
    const quit = () => sso.ready().then(() => atChromium.quit('Empty'));
    assert.match(await failure(quit), /^login_required: .*nothing stored/);
    assert.deepEqual(await loginsOf('bad'), []);
  });

  test('two sign-ins at once have a browser each, and Cancel ends only its own', async () => {
    await rig.set('sign_in_browser', 'chromium');
    const other = sso.app.page(`<title>Other</title><script>fetch('/ready')</script>`);
    const cancelled = login('one', other);
    await sso.ready();
    const bar = await barOf(rig);
    await agent.fails('person_has_control', 'web_login', { url: sso.inbox, session: 'one' });
    const second = rig.command('sessions.login', { url: sso.inbox, session: 'two', keep: ['app.localhost'] });
    await sso.signIn();
    assert.equal(borrowedProfiles(home).length, 2);
    await pressLast(bar, 'Cancel');
    assert.equal((await cancelled).error, 'cancelled_by_person');
    assert.equal(borrowedProfiles(home).length, 1);
    await atChromium.quit('Inbox');
    await second;
    assert.equal(await read('two', sso.inbox), sso.MAIL);
  });

  test('when Perch quits or crashes midway, the browser and its profile go', async () => {
    await rig.set('sign_in_browser', 'chromium');
    const begin = () => agent.call('web_login', { url: sso.inbox, session: 'midway', timeout_seconds: 0.1 });
    await sso.signIn(begin);
    await rig.quit();
    assertNothingIsLeft();
    await relaunch();
    await sso.signIn(begin);
    await rig.kill();
    await eventually(() => browserProcesses(home).length + borrowedProfiles(home).length === 0);
    // As a power cut would leave it.
    mkdirSync(join(home, 'borrowed/left'));
    writeFileSync(join(home, 'borrowed/left/Cookies'), 'secret');
    await relaunch();
    await eventually(() => borrowedProfiles(home).length === 0);
    assert.deepEqual(await loginsOf('midway'), []);
  });
}
