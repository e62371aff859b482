import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { SIGN_IN_FORM } from '../support/pages.ts';
import { assertAccessible, windowAt } from '../support/panel.ts';
import { barOf, press, pressLast, shownWindows } from '../support/person.ts';
import { eventually } from '../support/rig.ts';
import { filesHolding } from '../support/stored-text.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const [PASSWORD, CODE] = ['correct-horse-battery', '918273'];

/** An inbox behind a password page and a code page. */
function guardedInbox() {
  const html = { 'content-type': 'text/html' };
  const step = (form: string, wanted: string, next: () => object) =>
    w.site.route((request, response) => {
      void text(request).then((body) =>
        body.includes(wanted) ? response.writeHead(303, { ...next() }).end() : response.writeHead(200, html).end(form),
      );
    });
  const inbox: string = w.site.route((request, response) =>
    request.headers.cookie?.includes('sid=1')
      ? response.writeHead(200, html).end('<title>Inbox</title>Your mail')
      : response.writeHead(302, { location: password }).end(),
  );
  const codeForm = '<h1>Verification</h1><form method=post><input name=code autocomplete=one-time-code></form>';
  const code = step(codeForm, CODE, () => ({ location: inbox, 'set-cookie': 'sid=1; HttpOnly' }));
  const password = step(SIGN_IN_FORM, PASSWORD, () => ({ location: code }));
  return { inbox, password };
}

test('the person signs in with a password and a code, and the login outlasts a crash', async () => {
  const { inbox: url, password } = guardedInbox();
  const other = await w.rig.connect('Other');
  await w.agent.fails('login_required', 'web_navigate', { url, session: 'mail' });
  const request = { url, session: 'mail', reason: '<b>To read your mail</b>' };
  for (const _ of [1, 2]) await w.agent.fails('waiting_for_person', 'web_login', { ...request, timeout_seconds: 0.3 });
  assert.equal(await shownWindows(w.rig), 1);

  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, password)];
  assert.match(
    await bar.innerText('main'),
    /Test app asks[^]*<b>To read your mail<\/b>[^]*mail[^]*Not secure\s+http:\/\/127/,
  );
  assert.equal(
    await w.rig.electron.evaluate(({ webContents }) => webContents.getFocusedWebContents()?.getURL()),
    password,
  );
  await page.getByLabel('Password').fill(PASSWORD);
  await w.agent.fails('person_has_control', 'web_read', { session: 'mail' });
  await other.fails('person_has_control', 'web_navigate', { url, session: 'mail' });
  await press(bar, 'Done');
  await bar.getByText('not signed in yet').waitFor();
  await assertAccessible(bar);
  await press(bar, 'Keep Going');

  await page.getByRole('button').click();
  await page.locator('[name=code]').fill(CODE);
  await page.keyboard.press('Enter');
  await page.getByText('Your mail').waitFor();
  await press(bar, 'Done');
  assert.equal((await w.agent.ok('web_login', request)).title, 'Inbox');
  await pressLast(bar, 'Keep to These Sites');
  assert.equal(await w.agent.read({ session: 'mail' }), 'Your mail');

  await w.rig.kill();
  for (const secret of [PASSWORD, `code=${CODE}`]) assert.deepEqual(filesHolding(w.rig.home.root, secret), []);
  await w.rig.launch();
  w.agent = await w.rig.connect();
  await w.agent.ok('web_navigate', { url, session: 'MAIL' });
  await w.agent.fails('domain_blocked', 'web_navigate', { url: w.site.elsewhere(url), session: 'mail' });
  assert.match((await w.agent.fails('login_required', 'web_navigate', { url })).message, /has a login there: mail/);
});

test('a popup on another site signs its opener in', async () => {
  const provider = w.site.elsewhere(
    w.site.page(`<button onclick="opener.postMessage('token', '*'); window.close()">Allow</button>`),
  );
  const url = w.site.page(`<p id=p><button onclick="window.open('${provider}')">Use provider</button></p>
    <script>onmessage = ({ data }) => (p.innerText = localStorage.token = data)</script>`);
  const login = w.agent.ok('web_login', { url, session: 'popup' });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, url)];
  await page.getByRole('button').click();
  const popup = await windowAt(w.rig, provider);
  assert.equal(await shownWindows(w.rig), 2);
  await pressLast(popup, 'Allow');
  await page.getByText('token').waitFor();
  await press(bar, 'Done');
  await login;
  await pressLast(bar, 'Not Now');
  assert.equal(await w.value('localStorage.token', { session: 'popup' }), 'token');
  assert.equal(await shownWindows(w.rig), 0);
});

test('HTTP Basic sign-in goes through our form, and asks again when it is wrong', async () => {
  const url = w.site.route((request, response) =>
    request.headers.authorization === `Basic ${btoa('ada:right')}`
      ? response.end('Welcome')
      : response.writeHead(401, { 'www-authenticate': 'Basic' }).end(),
  );
  const login = w.agent.ok('web_login', { url, session: 'basic' });
  const bar = await barOf(w.rig);
  for (const password of ['wrong', 'right']) {
    await bar.getByLabel('User name').fill('ada');
    await bar.getByLabel('Password').fill(password);
    await press(bar, 'Sign In');
    if (password === 'wrong') await bar.getByText('not accepted').waitFor();
  }
  await (await windowAt(w.rig, url)).getByText('Welcome').waitFor();
  await press(bar, 'Done');
  await login;
  await pressLast(bar, 'Not Now');
  assert.equal(await w.agent.read({ session: 'basic' }), 'Welcome');
});

test('web_show keeps the page as it is, shows its dialogs, and gives it back in working order', async () => {
  const { url } = await w.open(
    `<input id=draft><input id=pin type=password><button onclick="pin.type = 'text'; draft.value += confirm('Human?')">Check</button><a onclick="pin.hidden = false">Reveal</a>`,
  );
  await w.agent.ok('web_type', { selector: '#draft', text: 'kept ' });
  const show = w.agent.ok('web_show', { reason: 'A check' });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, url)];
  await page.fill('#pin', PASSWORD);
  const clicked = page.getByRole('button').click();
  await press(bar, 'OK');
  await clicked;
  await page.evaluate('pin.hidden = true');
  await pressLast(bar, 'Done');
  await show;
  await w.agent.fails('not_permitted', 'web_eval', { js: 'pin.value' });
  await w.agent.ok('web_click', { selector: 'text=Reveal' });
  const content = await w.agent.read();
  assert.ok(content.includes('kept true') && !content.includes(PASSWORD), content);

  const picture = async () => (await w.agent.ok('web_screenshot')).raw.content[0].data;
  await w.open('<button onclick="document.body.style.background = `blue`">Paint</button>');
  const before = await picture();
  await w.agent.ok('web_click', { selector: 'button' });
  assert.notEqual(await picture(), before);
});

test('an outcome that was never collected answers only the same request, on the same page', async () => {
  const session = 'uncollected';
  const show = (reason: string) => w.agent.call('web_show', { session, reason, timeout_seconds: 0.1 });
  const leaveDone = async (reason: string) => {
    assert.equal((await show(reason)).error, 'waiting_for_person');
    await pressLast(await barOf(w.rig), 'Done');
  };
  await w.open('<p>First', { session });
  await leaveDone('Solve it');
  const { url } = await w.open('<p>Second', { session });
  await leaveDone('Solve it');
  await leaveDone('Now choose');
  await w.agent.read({ session });
  assert.equal((await show('Now choose')).url, url);
});

test('what the person types into a form that is sent by GET is cut from the answer', async () => {
  const { url } = await w.open(
    `<form action="${w.site.page('<a href="#main">In</a>')}"><input type=password name=k></form>`,
    { session: 'get' },
  );
  const show = w.agent.ok('web_show', { session: 'get' });
  const [bar, page] = [await barOf(w.rig), await windowAt(w.rig, url)];
  await page.locator('input').pressSequentially('zq zq\n');
  await page.getByText('In').waitFor();
  await pressLast(bar, 'Done');
  const answers = [await show, await w.agent.ok('web_extract', { selector: 'a', session: 'get' })];
  for (const { text } of answers) assert.match(text, /\?k=…(?![^]*zq)/);
});

test('Cancel, and closing the window, both cancel', async () => {
  await w.open('<p>Page');
  const cancelled = () => w.agent.fails('cancelled_by_person', 'web_show');
  await Promise.all([cancelled(), barOf(w.rig).then((bar) => pressLast(bar, 'Cancel'))]);
  const second = cancelled();
  await eventually(() => shownWindows(w.rig));
  await w.rig.electron.evaluate(({ BaseWindow }) =>
    BaseWindow.getAllWindows()
      .find((each) => each.isVisible())!
      .close(),
  );
  await second;
  assert.equal(await w.agent.read(), 'Page');
});

test('closing the window in the middle of a resize does not crash the app', async () => {
  await w.open('<p>Page');
  for (let round = 0; round < 8; round++) {
    const cancelled = w.agent.fails('cancelled_by_person', 'web_show');
    await eventually(() => shownWindows(w.rig));
    const closed = w.rig.electron.evaluate(({ BaseWindow }) => {
      const window = BaseWindow.getAllWindows().find((each) => each.isVisible())!;
      window.setSize(900, 700);
      window.close();
    });
    await Promise.all([cancelled, closed]);
  }
  assert.equal(await w.agent.read(), 'Page');
});

test('the bar tells of a provider that refuses, and allows a blocked host', async () => {
  await w.rig.set('sessions.fenced.allowlist', ['127.0.0.1']);
  const url = w.site.page(`This browser or app may not be secure.<img src="${w.site.elsewhere(w.site.url)}/a">`);
  const login = w.agent.fails('cancelled_by_person', 'web_login', { url, session: 'fenced' });
  const bar = await barOf(w.rig);
  await bar.getByText('This provider refuses').waitFor();
  await press(bar, 'Allow localhost');
  await bar.getByText('The allowlist kept').waitFor({ state: 'hidden' });
  await pressLast(bar, 'Cancel');
  await login;
  await w.agent.ok('web_navigate', { url: w.site.elsewhere(url), session: 'fenced' });
});

test('no tool shows a window, and sites get no permission or Node', async () => {
  await w.open(
    `<select><option>A<option>B</select><input type=file><button onclick="alert(1); print(); window.open('/')">B</button>`,
  );
  for (const selector of ['input', 'button', 'select']) await w.agent.ok('web_click', { selector });
  assert.equal(await shownWindows(w.rig), 0);
  const asked = `Promise.all(['camera', 'geolocation', 'notifications', 'clipboard-read'].map(async (name) => (await navigator.permissions.query({ name })).state))`;
  assert.deepEqual(await w.value(asked), Array(4).fill('denied'));
  assert.deepEqual(await w.value('[typeof require, typeof process, typeof perch]'), Array(3).fill('undefined'));
});
