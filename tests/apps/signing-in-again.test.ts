import assert from 'node:assert/strict';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, test, type TestContext } from 'node:test';
import type { Page } from 'playwright-core';
import { startKeyring } from '../support/keyring.ts';
import {
  MEMBER,
  NAME_FIELD,
  PASSWORD_FIELD,
  redirect,
  show,
  signInPage,
  startMembersSite,
} from '../support/members-site.ts';
import { assertAccessible, openPanel, windowAt } from '../support/panel.ts';
import { barOf, press, pressLast, shownWindows } from '../support/person.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { Rig, type Agent } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { filesHolding } from '../support/stored-text.ts';

const OFFER = 'Sign in again for me';

async function typeBoth(page: Page, password = MEMBER.password) {
  await page.getByLabel('User').fill(MEMBER.name);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Continue' }).click();
}

async function byHand(rig: Rig, session: string, url: string, { type = typeBoth, tick = true, at = url } = {}) {
  const login = rig.command('sessions.login', { session, url, keep: [url] });
  const [bar, page] = [await barOf(rig), await windowAt(rig, new URL(at).origin)];
  await type(page);
  await page.getByText('Members only').waitFor();
  if (tick) await bar.getByLabel(OFFER).check();
  await pressLast(bar, 'Done');
  await login;
}

let rig: Rig;
let agent: Agent;
before(async (t) => {
  rig = await Rig.start({ driven: true, env: await startKeyring(t as TestContext) });
  agent = await rig.connect();
});
after(() => rig.stop());

const remembered = async (session: string) =>
  (await rig.command('sessions.list')).find(({ name }) => name === session).remembered ?? [];
const open = (session: string, url: string) => agent.call('web_navigate', { session, url });
const opens = async (session: string, url: string) => {
  const answer = await agent.ok('web_navigate', { session, url });
  assert.match(answer.text, /Perch signed in to .* again/);
  return answer;
};
const isWall = (session: string, url: string) => agent.fails('login_required', 'web_navigate', { session, url });

test('it is off unless ticked', async () => {
  using m = await startMembersSite();
  await byHand(rig, 'off', m.home, { tick: false });
  m.expire();
  await isWall('off', m.home);
  assert.deepEqual([m.tries.length, globSync('**/passwords.json', { cwd: rig.home.root })], [1, []]);
});

test('several tabs at a wall make one attempt, each page is opened once, and nothing is told', async () => {
  using m = await startMembersSite();
  await byHand(rig, 'tabs', m.home);
  const others = await Promise.all(['One', 'Two', 'Three'].map((name) => rig.connect(name)));
  await rig.set('confirm_changes', true);
  m.expire();
  m.opened.length = 0;
  const answers = await Promise.all(
    others.map((each, n) => each.ok('web_navigate', { session: 'tabs', url: `${m.home}?n=${n}`, read: 'text' })),
  );
  await rig.set('confirm_changes', false);
  assert.deepEqual([m.tries.length, m.opened.sort()], [2, ['/home?n=0', '/home?n=1', '/home?n=2']]);
  assert.ok(answers.every(({ content, writes }) => content === 'Members only' && !writes));
  m.expire();
  answers.push(await agent.ok('web_login', { session: 'tabs', url: m.home }));
  m.expire();
  answers.push(await agent.ok('web_tabs', { session: 'tabs', action: 'reload' }));
  answers.push(await agent.ok('web_session_list'));
  assert.deepEqual([m.tries.length, await shownWindows(rig)], [4, 0]);
  for (const secret of [MEMBER.name, 'planted']) {
    assert.ok(!JSON.stringify(answers.map(({ raw }) => raw)).includes(secret));
    assert.deepEqual(filesHolding(rig.home.root, secret), []);
  }
  await Promise.all(others.map((each) => each.close()));
});

test('a wrong password is tried once, until the person has signed in', async () => {
  using m = await startMembersSite();
  await byHand(rig, 'wrong', m.home);
  m.password = 'a new one 123';
  m.expire();
  const other = await rig.connect('Other');
  const answers = await Promise.all([
    isWall('wrong', m.home),
    other.fails('login_required', 'web_navigate', { session: 'wrong', url: m.home }),
  ]);
  for (const answer of [...answers, await isWall('wrong', m.home)]) assert.match(answer.text, /did not let it in/);
  assert.equal(m.tries.length, 2);
  await byHand(rig, 'wrong', m.home, { type: (page) => typeBoth(page, m.password), tick: false });
  m.expire();
  await opens('wrong', m.home);
  assert.deepEqual(m.tries.slice(2), [m.password, m.password]);
});

test('a refusal on a page with no form, or by way of the wanted page, is no success', async () => {
  for (const refuse of [(response) => show(response, '<p>Sorry.</p>'), (response) => redirect(response, '/home')]) {
    using m = await startMembersSite();
    await byHand(rig, 'quiet', m.home);
    m.onTry = refuse;
    m.expire();
    for (const _ of [1, 2]) await isWall('quiet', m.home);
    assert.equal(m.tries.length, 2);
  }
});

test('the address of a form that shows to everyone costs no attempt while the login lasts', async () => {
  using m = await startMembersSite();
  const url = `${m.site.url}/login`;
  await byHand(rig, 'everyone', url);
  assert.match((await open('everyone', url)).text, /seems to be signed in/);
  m.expire();
  await opens('everyone', url);
  m.expire();
  await opens('everyone', m.home);
  assert.equal(m.tries.length, 3);
});

test('a crash in the middle of an attempt leads to no second one', async () => {
  using m = await startMembersSite();
  await byHand(rig, 'crash', m.home);
  m.expire();
  const arrived = new Promise((resolve) => (m.onTry = () => (resolve(true), true)));
  await Promise.race([arrived, open('crash', m.home).catch(() => undefined)]);
  await rig.kill();
  await rig.launch();
  agent = await rig.connect();
  assert.match((await isWall('crash', m.home)).text, /tries no more/);
  assert.equal(m.tries.length, 2);
});

test('a look-alike, a changed form and a CAPTCHA get nothing, and use up nothing', async () => {
  using m = await startMembersSite();
  using twin = await startMembersSite();
  await byHand(rig, 'alike', m.home);
  const { wall, form } = m;
  m.expire();
  await isWall('alike', twin.home);
  for (const there of [`${twin.site.url}/login`, m.site.elsewhere(`${m.site.url}/login`)]) {
    m.wall = (response) => redirect(response, there);
    await isWall('alike', m.home);
  }
  m.wall = wall;
  const both = NAME_FIELD + PASSWORD_FIELD;
  for (const [page, why] of [
    [signInPage(both, `action="${twin.site.url}/login"`), /not the one/],
    [signInPage(both, 'action=/comments'), /not the one/],
    [`<base href="${twin.site.url}">${signInPage(both, 'action=login')}`, /not the one/],
    [signInPage(`${both}<input name=company>`), /not the one/],
    [signInPage(`${both}<input name=captcha>`), /CAPTCHA/],
    [signInPage(`${both}<iframe title="A CAPTCHA" srcdoc=Tick></iframe>`), /CAPTCHA/],
  ] as const) {
    m.form = () => page;
    assert.match((await isWall('alike', m.home)).text, why, page);
  }
  assert.deepEqual([m.tries.length, twin.tries], [1, []]);
  m.form = form;
  await opens('alike', m.home);
});

test('a button, a script or a redirect that sends the form elsewhere sends no password', async () => {
  using twin = await startMembersSite();
  const there = `${twin.site.url}/login`;
  const page = signInPage(NAME_FIELD + PASSWORD_FIELD);
  for (const change of [
    (m) => (m.form = () => page.replace('<button', `<button formaction="${there}"`)),
    (m) => (m.form = () => page.replace('<form', `<form onsubmit="this.action = '${there}'"`)),
    (m) => (m.onTry = (response) => response.writeHead(307, { location: there }).end()),
  ]) {
    using m = await startMembersSite();
    await byHand(rig, 'away', m.home);
    change(m);
    m.expire();
    assert.match((await isWall('away', m.home)).text, /not the one/);
  }
  assert.deepEqual(twin.site.requests, []);
});

test('a name and then a password; a code goes to the person', async () => {
  using m = await startMembersSite();
  m.form = (sent) =>
    signInPage(
      sent.has('user') ? `<input type=hidden name=user value="${sent.get('user')}">${PASSWORD_FIELD}` : NAME_FIELD,
    );
  const type = async (page: Page) => {
    await page.getByLabel('User').fill(MEMBER.name);
    await page.keyboard.press('Enter');
    await page.getByLabel('Password').pressSequentially(MEMBER.password);
    await page.keyboard.press('Enter');
  };
  await byHand(rig, 'steps', m.home, { type });
  m.expire();
  await opens('steps', m.home);
  m.onTry = (response) => show(response, signInPage('<input name=code autocomplete=one-time-code>'));
  m.expire();
  for (const _ of [1, 2]) assert.match((await isWall('steps', m.home)).text, /asks for a code/);
  assert.equal(m.tries.length, 3);
});

test('a form at the very address, and one that a script sends and answers with a token', async () => {
  using m = await startMembersSite();
  m.wall = (response) => show(response, m.form(new URLSearchParams()));
  await byHand(rig, 'same', m.home);
  m.expire();
  assert.equal((await opens('same', m.home)).title, 'Home');

  let token = 'first';
  const api = m.site.route(async (request, response) => {
    const body = await text(request);
    const passes = body ? JSON.parse(body).password === MEMBER.password : request.headers.authorization === token;
    setTimeout(() => response.writeHead(passes ? 200 : 401).end(passes ? token : ''), body ? 3500 : 0);
  });
  const app = m.site.page(`<body><script>
      const draw = async () => {
        const { ok } = await fetch('${api}', { headers: { authorization: localStorage.token } });
        location.hash = ok ? '#/orders' : '#/login';
        document.body.innerHTML = ok ? 'Members only' : '<h1>Sign in</h1>${NAME_FIELD}${PASSWORD_FIELD}<div role=button>Continue</div>';
        document.querySelector('div')?.addEventListener('click', async () => {
          const body = JSON.stringify({ password: document.querySelector('[type=password]').value });
          localStorage.token = await (await fetch('${api}', { method: 'POST', body })).text();
          draw();
        });
      };
      draw()</script>`);
  await byHand(rig, 'token', app);
  token = 'second';
  await opens('token', `${app}#/orders`);
  assert.equal(await agent.read({ session: 'token' }), 'Members only');
});

test('a provider gets its password, stays signed out, and is no way in for anyone else', async () => {
  using m = await startMembersSite();
  using provider = await startMembersSite();
  const authorize = provider.site.elsewhere(
    provider.page('/authorize', () => `<script>location = '${m.site.url}/callback'</script>`),
  );
  m.site.route((_request, response) => redirect(response, '/home', m.newCookie()), '/callback');
  m.form = () => `<title>Sign in</title><h1>Sign in</h1><a href="${authorize}">Continue with Provider</a>`;
  const type = async (page: Page) => {
    await page.getByRole('link').click();
    await typeBoth(page);
  };
  await byHand(rig, 'sso', m.home, { type });
  assert.equal((await remembered('sso'))[0].typed_at, new URL(authorize).origin);
  m.expire();
  await opens('sso', m.home);
  await isWall('sso', provider.site.elsewhere(provider.home));
  assert.equal(provider.tries.length, 2);

  await turnOnConnector(rig, [`127.0.0.1:${m.site.port}`, `localhost:${provider.site.port}`]);
  const narrow = await remoteAgent(rig, 'Narrow', { sessions: ['sso'], allowlist: ['127.0.0.1'] });
  const wide = await remoteAgent(rig, 'Wide', { sessions: ['sso'] });
  m.expire();
  const seen = provider.site.requests.length;
  await narrow.fails('login_required', 'web_navigate', { session: 'sso', url: m.home });
  assert.equal(provider.site.requests.length, seen);
  await wide.ok('web_navigate', { session: 'sso', url: m.home });
  await wide.fails('login_required', 'web_navigate', { session: 'sso', url: provider.site.elsewhere(provider.home) });
  assert.equal(provider.tries.length, 3);
});

test('a recipe goes on, and a write that the expiry cut off is not sent again', async () => {
  using m = await startMembersSite();
  const session = 'notes';
  const posts: string[] = [];
  m.site.server.on('request', ({ method, url }) => method === 'POST' && url === '/new' && posts.push(url));
  const ends = { atList: 0, atForm: 0 };
  const list = m.page('/list', () => (--ends.atList === 0 && m.expire(), '<a href=/new>New note</a>'));
  m.page('/new', (sent) => {
    if (sent.has('note')) return (m.notes.push(sent.get('note')!), '<p role=status>The note was saved.</p>');
    if (--ends.atForm === 0) m.expire();
    return '<form method=post><label>Note <input name=note></label><button>Save</button></form>';
  });
  await byHand(rig, session, m.home);
  await agent.ok('web_navigate', { session, url: list });
  await agent.ok('web_click', { session, selector: 'text=New note' });
  await agent.ok('web_type', { session, selector: '[name=note]', text: 'taught' });
  await agent.ok('web_click', { session, selector: 'text=Save' });
  await agent.ok('recipe_save', { session, name: 'note', description: 'Add a note', parameters: { note: 'taught' } });
  const run = (...notes: string[]) =>
    agent.call('recipe_run', { session, name: 'note', each: notes.map((note) => ({ note })), keep_going: true });

  m.expire();
  ends.atList = 2;
  const first = await run('one', 'two', 'three');
  assert.equal(first.ok, true, first.text);
  assert.match(first.text, /Perch signed in/);
  ends.atForm = 1;
  const second = await run('cut off', 'five');
  assert.deepEqual(
    second.items.map(({ status }) => status),
    ['refused', 'done'],
    second.text,
  );
  assert.match(second.items[0].says, /signed in again, and repeated nothing/);
  assert.deepEqual([m.notes, posts.length, m.tries.length], [['taught', 'one', 'two', 'three', 'five'], 6, 4]);
});

test('the panel lists it, and Forget, Sign Out and deleting the session each forget', async () => {
  using m = await startMembersSite();
  const files = () => globSync('profiles/*/passwords.json', { cwd: rig.home.root }).length;
  const held = files();
  const host = new URL(m.home).host;
  const panel = await openPanel(rig);
  await panel.show('Logins');
  const forgetInPanel = async () => {
    await panel.page
      .locator('.row', { hasText: `Password for ${host}` })
      .getByText(MEMBER.name)
      .waitFor();
    await assertAccessible(panel.page);
    await press(panel.page, `Forget the Password for ${host}`);
    await press(panel.page, 'Forget');
    await panel.page.getByText(`Password for ${host}`, { exact: true }).waitFor({ state: 'detached' });
  };
  for (const forget of [
    forgetInPanel,
    () => rig.command('sessions.signOut', { session: 'gone', site: '127.0.0.1' }),
    () => rig.command('sessions.delete', { session: 'gone' }),
  ]) {
    await byHand(rig, 'gone', m.home);
    assert.equal(files(), held + 1);
    await forget();
    m.expire();
    await isWall('gone', m.home);
    await agent.ok('web_session_close', { session: 'gone' });
    assert.equal(files(), held);
  }
  assert.equal(m.tries.length, 3);
});

test('a file of a later version is kept and reported, and none of its passwords is tried', async () => {
  using m = await startMembersSite();
  await byHand(rig, 'later', m.home);
  await rig.quit();
  const [file] = filesHolding(join(rig.home.root, 'profiles'), m.site.url).filter((path) =>
    path.endsWith('passwords.json'),
  );
  const content = JSON.parse(readFileSync(file, 'utf8'));
  assert.equal(content.version, 1);
  writeFileSync(file, JSON.stringify({ ...content, version: 2 }));
  await rig.launch();
  agent = await rig.connect();
  m.expire();
  await isWall('later', m.home);
  assert.match((await rig.command('app.status')).notices.join(), /passwords\.json.*It is kept as/);
  assert.equal(m.tries.length, 1);
});

test('with no keyring, nothing is offered', async () => {
  await using rig = await Rig.start({ driven: true, args: ['--password-store=basic'] });
  using m = await startMembersSite();
  const type = async (page: Page) => {
    await typeBoth(page);
    await page.getByText('Members only').waitFor();
    assert.equal(await (await barOf(rig)).getByLabel(OFFER).count(), 0);
  };
  await byHand(rig, 'plain', m.home, { type, tick: false });
});

test('with no screen, web_login says at once that nobody could see its window', async (t) => {
  await using rig = await Rig.start({ env: { PERCH_VIRTUAL_DISPLAY: '1' } });
  const site = await Site.start();
  t.after(() => site.close());
  const agent = await rig.connect();
  const { message } = await agent.fails('browser_failed', 'web_login', { url: site.page(signInPage(PASSWORD_FIELD)) });
  assert.match(message, /nobody could see.*perch quit/);
  assert.deepEqual(site.requests, []);
});
