import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { atChromium, moveOffline } from '../support/chromium.ts';
import { perchCommand } from '../support/command.ts';
import { overTls, startEverydayChromium } from '../support/everyday-chromium.ts';
import { redirect, show } from '../support/members-site.ts';
import { SIGN_IN_FORM } from '../support/pages.ts';
import { assertAccessible, openPanel, rigWithOwnUser } from '../support/panel.ts';
import { barOf, press, pressLast } from '../support/person.ts';
import { eventually } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { filesHolding } from '../support/stored-text.ts';

if (await moveOffline()) {
  const site = await Site.start();
  const tls = await overTls(site);
  const { rig, userFolder } = rigWithOwnUser({ args: [tls.trust] });
  const folder = join(userFolder, '.config/chromium');
  mkdirSync(folder, { recursive: true });
  await rig.launch();
  const at = (host: string, path: string) =>
    host === 'bank' ? `https://bank.localhost:${tls.port}${path}` : `http://${host}.localhost:${site.port}${path}`;
  const form = site.page(SIGN_IN_FORM, { path: '/login' });
  site.route(({ headers }, response) => {
    const name = headers.host!.split('.')[0];
    const binds = name === 'bank' && { 'secure-session-registration': '(ES256);path="/bind";challenge="c"' };
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': `sid=secret-of-${name}; HttpOnly`, ...binds });
    response.end(`<title>Signed in</title><script>localStorage.token = 'token of ${name}'</script>`);
  }, '/enter');
  site.route((_request, response) => {
    const credentials = [{ type: 'cookie', name: 'sid', attributes: 'HttpOnly' }];
    const scope = { origin: at('bank', ''), include_site: false };
    response.end(JSON.stringify({ session_identifier: 'one', refresh_url: '/bind', scope, credentials }));
  }, '/bind');
  site.route(
    ({ headers }, response) =>
      headers.cookie
        ? show(response, '<title>Inbox</title><script>document.write(localStorage.token)</script>')
        : redirect(response, new URL(form).pathname),
    '/inbox',
  );
  const hosts = ['mail', 'bank', ...'a b c d e f g'.split(' ')];
  const chromium = startEverydayChromium(folder, [tls.trust, ...hosts.map((host) => at(host, '/enter'))]);
  const entries = () => site.requests.filter(({ url }) => url === '/enter').length;
  await eventually(() => entries() === hosts.length && site.requests.some(({ url }) => url === '/bind'));
  const agent = await rig.connect();
  const { perch } = perchCommand({ PERCH_HOME: rig.home.root, ...rig.options.env });
  const read = async (session: string, host: string) =>
    (await agent.ok('web_navigate', { session, url: at(host, '/inbox'), read: 'text' })).content;
  after(async () => {
    site.close();
    await chromium.stop();
    await rig.stop();
  });

  test('the bar guides the person, who allows the connection and picks one site of many', async () => {
    const request = { url: at('mail', '/inbox'), session: 'picked' };
    await agent.fails('waiting_for_person', 'web_login', { ...request, timeout_seconds: 1 });
    const bar = await barOf(rig);
    await press(bar, 'Take Login from Chromium…');
    await bar.getByText('chrome://inspect').waitFor();
    await assertAccessible(bar);
    const asked = site.requests.length;
    await chromium.switchOnDebugging();
    await chromium.answer('Allow', bar.getByText('Which logins').waitFor({ timeout: 60_000 }));
    await eventually(() => chromium.connections() === '');
    assert.deepEqual(site.requests.slice(asked), []);
    assert.match(await bar.innerText('main'), /share one login[^]*Switch remote debugging off/);
    assert.equal(await bar.getByRole('checkbox', { checked: true }).count(), 1);
    await bar.getByLabel('Find a site').fill(' BANK');
    assert.equal(await bar.getByRole('checkbox').count(), 2);
    await bar.getByLabel('bank.localhost').check();
    await bar.getByText('bound to Chromium on this device').waitFor();
    await assertAccessible(bar);
    await bar.getByLabel('bank.localhost').uncheck();
    await press(bar, 'Keep Ticked Sites');
    assert.equal((await agent.ok('web_login', request)).title, 'Inbox');
    await bar.getByText('Switch remote debugging off').waitFor();
    await pressLast(bar, 'Not Now');

    assert.equal(await read('picked', 'mail'), 'token of mail');
    await agent.fails('login_required', 'web_navigate', { session: 'picked', url: at('bank', '/inbox') });
    assert.deepEqual(filesHolding(join(rig.home.root, 'profiles'), 'secret-of-bank'), []);
    // The tab in front is still the person's own, and none was loaded again.
    await atChromium.window('Inspect');
    assert.equal(entries(), hosts.length);
  });

  test('perch login takes the named sites from a profile folder, and says which will lapse', async () => {
    await chromium.switchOnDebugging();
    const words = [
      '--session',
      'typed',
      '--from-browser',
      join(folder, 'Default'),
      '--keep',
      'bank.localhost, A.localhost',
    ];
    const command = perch('login', at('bank', '/inbox'), ...words);
    await chromium.answer('Allow', command);
    const { code, stdout, stderr } = await command;
    assert.equal(code, 0, stderr);
    assert.match(stderr, /chrome:\/\/inspect/);
    assert.match(stdout, /bank\.localhost is bound[^]*share one login[^]*Switch remote debugging off/);
    assert.deepEqual([await read('typed', 'bank'), await read('typed', 'a')], ['token of bank', 'token of a']);
    await agent.fails('login_required', 'web_navigate', { session: 'typed', url: at('mail', '/inbox') });
  });

  test('a no in the browser takes nothing, and Add Login says so', async () => {
    await chromium.switchOnDebugging();
    const panel = await openPanel(rig);
    await panel.show('Logins');
    await panel.button('Add Login…').click();
    await panel.page.getByLabel('Browser').selectOption({ label: 'Take the login that Chromium has' });
    await panel.page.getByLabel('Site').fill('mail.google.com');
    await panel.page.getByText('try Perch’s own window first').waitFor();
    await panel.page.getByLabel('Site').fill(at('mail', '/inbox'));
    await panel.button('Continue').click();
    await (await barOf(rig)).getByText('which is asking').waitFor();
    await rig.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setPosition(0, 400));
    await chromium.answer('Cancel', panel.page.getByText(/was not allowed.*Switch remote debugging off/).waitFor());
    await agent.fails('login_required', 'web_navigate', { url: at('mail', '/inbox') });
  });

  test('a wrong name or folder is refused at once', async () => {
    for (const [words, message] of [
      [['firefox'], /not a browser that Perch can take/],
      [['edge'], /no profile of Edge/],
      [[userFolder], /not a browser's profile folder/],
      [['chromium', '--browser', 'chromium'], /cannot be used with/],
    ] as const) {
      const { code, stderr } = await perch('login', at('mail', '/inbox'), '--from-browser', ...words);
      assert.notEqual(code, 0);
      assert.match(stderr, message);
    }
  });
}
