import assert from 'node:assert/strict';
import { globSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, Rig } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world();

test('two callers share a login, and never a page or a wait', async () => {
  const other = await w.rig.connect('Other');
  await w.open('Mine<script>document.cookie = "a=shared"</script>');
  await other.fails('no_page', 'web_read');
  const stuck = w.site.neverAnswers();
  const cancel = new AbortController();
  const waiting = other.call('web_navigate', { url: stuck }, { signal: cancel.signal });
  await w.site.requested(stuck);
  assert.equal(await w.agent.read(), 'Mine');
  cancel.abort();
  await assert.rejects(waiting);
  await other.ok('web_navigate', { url: w.site.page('<body><script>document.write(document.cookie)</script>') });
  assert.equal(await other.read(), 'a=shared');

  await other.close();
  await eventually(async () => !(await w.rig.command('app.status')).clients.includes('Other'));
  const heir = await w.rig.connect();
  assert.equal(await heir.read(), 'a=shared');
  await heir.ok('web_session_close');
  assert.equal(await w.agent.read(), 'Mine');
});

test('calls on one tab run in the order sent', async () => {
  const [, content] = await Promise.all([w.open('<p>Queued'), w.agent.read()]);
  assert.equal(content, 'Queued');
});

test('a client that vanishes mid-call leaves a tab that works', async () => {
  const [leaver, url] = [await w.rig.connect('Leaver'), w.site.neverAnswers()];
  const call = leaver.call('web_navigate', { url, session: 'left' }).catch(() => 'gone');
  const [request] = await w.site.requested(url);
  await Promise.all([new Promise((resolve) => request.socket.once('close', resolve)), leaver.close()]);
  assert.equal(await call, 'gone');
  await w.open('Works', { session: 'left' });
});

test('tabs are listed, switched, closed, and go back and forward', async () => {
  const session = 'tabs';
  const tabs = (action: string, tab?: string) => w.agent.ok('web_tabs', { action, tab, session });
  await w.open('One', { session });
  await w.open('Two', { session });
  await tabs('new');
  await w.open('Three', { session });
  const [first, second] = (await tabs('list')).tabs;
  await tabs('switch', first.tab);
  for (const [way, words] of [
    ['back', 'One'],
    ['forward', 'Two'],
    ['reload', 'Two'],
  ]) {
    await tabs(way);
    assert.equal(await w.agent.read({ session }), words);
  }
  assert.equal(await w.agent.read({ session, tab: second.tab }), 'Three');
  await tabs('close', second.tab);
  await w.agent.fails('no_page', 'web_read', { session, tab: second.tab });
});

test('a session name is trimmed, and compared without case or the form of its accents', async () => {
  await w.open('Here', { session: ' Zoë 工作 ' });
  assert.equal(await w.agent.read({ session: 'ZOE\u0308 工作' }), 'Here');
  assert.ok((await w.agent.ok('web_session_list')).sessions.some(({ name, open }) => name === 'Zoë 工作' && open));
});

test('bad arguments are named, and make nothing', async () => {
  const url = w.site.page('A');
  const before = (await w.agent.ok('web_session_list')).sessions.length;
  for (const [input, names] of [
    [{ url, session: '../x' }, /session/],
    [{ url, session: 'x'.repeat(65) }, /64/],
    [{ url, session: 'new', timeout_seconds: -1 }, /timeout_seconds/],
    [{ address: url }, /url/],
  ] as const) {
    const { ok, message } = await w.agent.call('web_navigate', input);
    assert.equal(ok, false);
    assert.match(message, names);
  }
  assert.equal((await w.agent.ok('web_session_list')).sessions.length, before);
});

test('garbage and a 50 MB line on the socket get errors, and the app stays up', async () => {
  assert.equal(statSync(w.rig.home.mcpSocket).mode & 0o077, 0);
  for (const line of ['not json', '{"a":1}', 'x'.repeat(50 << 20)]) {
    const socket = connect(w.rig.home.mcpSocket).on('error', () => undefined);
    socket.write(`${line}\n`);
    const reply = await new Promise((resolve) => socket.once('data', resolve));
    assert.ok(JSON.parse(String(reply)).error.message);
    socket.destroy();
  }
  await w.open('Up');
});

test('a long wait sends progress', async () => {
  await w.open('Up');
  const progress = Promise.withResolvers();
  const cancel = new AbortController();
  const options = { onprogress: progress.resolve, signal: cancel.signal };
  const waiting = w.agent.call('web_wait_for', { text: 'never' }, options);
  await progress.promise;
  cancel.abort();
  await assert.rejects(waiting);
  assert.equal(await w.agent.read(), 'Up');
});

test('floods of popups, alerts, console lines and downloads meet their limits', async () => {
  const session = 'flood';
  await w.open('<button>B</button>', { session });
  const flood = (js: string) => w.agent.call('web_eval', { js, session });
  assert.match((await flood('for (let n = 0; n < 50; n++) window.open()')).text, /popup was refused/);
  assert.equal((await w.agent.ok('web_tabs', { session })).tabs.length, 6);
  assert.ok((await flood('for (;;) alert("Again")')).text.length < 2000);
  await flood('for (let n = 0; n < 5000; n++) console.error("Line", n)');
  assert.ok((await w.agent.ok('web_diagnose', { session })).text.length < 20_000);
  const url = w.site.page('x', { headers: { 'content-disposition': 'attachment' } });
  for (let count = 0; count < 20; count++) await w.agent.fails('nav_download', 'web_navigate', { url, session });
  assert.match((await w.agent.call('web_navigate', { url, session })).text, /at most 20 a minute/);
  await w.agent.ok('web_session_close', { session });
});

test('a caller whose tab went for the tab limit, or for idleness, is told why', async () => {
  await w.rig.set('max_open_tabs', 2);
  for (const session of ['a', 'b', 'c']) await w.open('Page', { session });
  assert.match((await w.agent.fails('no_page', 'web_read', { session: 'a' })).message, /max_open_tabs/);
  await w.rig.set('idle_minutes', 0.01);
  await eventually(async () => (await w.rig.command('app.status')).open_tabs === 0);
  assert.match((await w.agent.fails('no_page', 'web_read', { session: 'c' })).message, /idle/);
  await w.rig.set('idle_minutes', 15);
});

test('the first allowlist is in force at once, though the server of an open page now hangs', async (t) => {
  const session = 'hanging';
  const held = [];
  let visits = 0;
  const url = w.site.route((_request, response) =>
    visits++ ? held.push(response) : response.setHeader('cache-control', 'no-store').end('Page'),
  );
  await w.agent.ok('web_navigate', { url, session });
  // Only a page that may have a connection of its own is loaded again.
  await w.value('window.peer = new RTCPeerConnection(); 1', { session });
  t.after(() => w.rig.set('sessions.hanging.allowlist', null));
  await w.rig.set('sessions.hanging.allowlist', ['127.0.0.1']);
  (await eventually(() => held[0])).end('Again');
  assert.equal(await w.agent.read({ session }), 'Again');
  await w.agent.fails('domain_blocked', 'web_navigate', { url: w.site.elsewhere(url), session });
});

test('a download that a crash cuts short leaves no file', async () => {
  await using rig = await Rig.start();
  const url = w.site.route((_request, response) =>
    response
      .writeHead(200, { 'content-disposition': 'attachment; filename=big.bin', 'content-length': 9e6 })
      .write(Buffer.alloc(1e5)),
  );
  const files = () =>
    readdirSync(rig.home.root, { recursive: true }).filter((path) => /^downloads\/.+\//.test(String(path)));
  const call = (await rig.connect()).call('web_navigate', { url }).catch(() => undefined);
  await eventually(() => files().length);
  await rig.kill();
  await call;
  assert.doesNotMatch(files().join(), /big\.bin/);
  await rig.launch();
  await eventually(() => files().length === 0);
});

test('after a crash, a stale socket is replaced, and damaged settings keep the allowlist on', async () => {
  await w.rig.set('allowlist', ['example.com']);
  await w.rig.kill();
  const path = join(w.rig.home.root, 'settings.json');
  const damaged = readFileSync(path, 'utf8').slice(0, 40);
  writeFileSync(path, damaged);
  await w.rig.launch();
  await (await w.rig.connect()).fails('domain_blocked', 'web_navigate', { url: w.site.page('A') });
  assert.match((await w.rig.command('app.status')).notices.join(), /settings\.json was damaged/);
  assert.equal(readFileSync(globSync(`${path}.damaged-*`)[0], 'utf8'), damaged);
});
