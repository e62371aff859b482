import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startForbidden, startOutside } from '../support/channels.ts';
import { agentWithToken, remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually, Rig } from '../support/rig.ts';

const stack = new DisposableStack();
const outside = await startOutside(stack);
const rig = await Rig.start();
after(() => rig.stop().finally(() => stack.dispose()));
await turnOnConnector(rig, [outside.exception]);
const local = await rig.connect();
const remote = await remoteAgent(rig, 'cloud');

const account = outside.route(({ headers }, response) =>
  response.end(`<p>${headers.cookie ?? 'no cookie'}, <script>document.write(localStorage.user ?? 'no item')</script>`),
);
const signIn = (user) =>
  outside.route((_request, response) => {
    response.setHeader('set-cookie', `user=${user}; HttpOnly; Path=/`);
    response.end(`<p>Signed in<script>localStorage.user = '${user}'</script>`);
  });
const signOut = outside.route((_request, response) => {
  response.setHeader('set-cookie', 'user=; Max-Age=0; Path=/');
  response.end('<p>Signed out<script>localStorage.clear()</script>');
});

async function seenBy(agent) {
  await agent.ok('web_navigate', { url: account });
  return (await agent.read()).trim();
}

test('logins and sign-outs are carried both ways, in cookies and in localStorage', async () => {
  for (const [one, other, user] of [
    [local, remote, 'first'],
    [remote, local, 'second'],
  ]) {
    await one.ok('web_navigate', { url: signIn(user) });
    assert.equal(await seenBy(other), `user=${user}, ${user}`);
    await one.ok('web_navigate', { url: signOut });
    assert.equal(await seenBy(other), 'no cookie, no item');
  }
});

test("the person's sign-out holds for remote tabs too", async () => {
  await remote.ok('web_navigate', { url: signIn('third') });
  await rig.command('sessions.signOut', { session: 'default', site: 'localhost' });
  for (const agent of [remote, local]) assert.equal(await seenBy(agent), 'no cookie, no item');
});

test('a remote caller sees nothing that a local caller left: no tab, title, history, cache or log', async () => {
  const inside = await startForbidden(stack);
  const leaver = await rig.connect();
  await leaver.ok('web_navigate', { url: `${inside.origin}/secret` });
  await leaver.ok('web_eval', { js: "console.error('Inside error')" });
  const [{ tab }] = (await leaver.ok('web_tabs', { action: 'list' })).tabs;
  await leaver.close();

  const newcomer = await remoteAgent(rig, 'newcomer');
  const answers = [await newcomer.fails('no_page', 'web_read'), await newcomer.call('web_read', { tab })];
  const look = async (tool, input) => answers.push(await newcomer.call(tool, input));
  await look('web_session_list');
  await look('web_tabs', { action: 'switch', tab });
  await look('web_navigate', { url: outside.page('') });
  await look('web_diagnose');
  await look('web_tabs', { action: 'list' });
  await look('web_tabs', { action: 'back' });
  assert.doesNotMatch(JSON.stringify(answers.map(({ raw }) => raw)), /Inside|secret/);

  await newcomer.ok('web_navigate', { url: outside.page(`<iframe src="${inside.origin}/secret"></iframe>`) });
  assert.doesNotMatch(await newcomer.read(), /Inside/);
  const js = `fetch('${inside.origin}/secret', { mode: 'no-cors', cache: 'force-cache' }).then(() => true, () => false)`;
  assert.equal((await newcomer.ok('web_eval', { js })).value, false);
});

test('a remote caller gets no file path, and can neither upload by path nor delete', async () => {
  const file = outside.route((_request, response) =>
    response.setHeader('content-disposition', 'attachment; filename=report.txt').end('figures'),
  );
  const { download } = await local.fails('nav_download', 'web_navigate', { url: file });
  assert.ok(download.path.startsWith(rig.home.root));
  const answers = [await remote.fails('nav_download', 'web_navigate', { url: file })];
  await remote.ok('web_navigate', { url: outside.page(`<a href="${file}">Get</a><input type="file">`) });
  answers.push(await remote.ok('web_click', { selector: 'a' }));
  assert.ok(answers.every((answer) => answer.download.name.startsWith('report')));
  answers.push(await remote.fails('file_not_allowed', 'web_upload', { selector: 'input', paths: [download.path] }));
  answers.push(await remote.fails('not_permitted', 'web_session_delete', { confirm: true }));
  assert.ok(!JSON.stringify(answers.map(({ raw }) => raw)).includes(rig.home.root));
});

test('a remote caller cannot tell a session outside its grant from one that does not exist', async () => {
  await rig.command('sessions.create', { session: 'private' });
  const caller = await remoteAgent(rig, 'limited', { sessions: ['Default', 'unmade'] });
  const refusal = async (session) => (await caller.fails('not_permitted', 'web_read', { session })).text;
  assert.equal(await refusal('private'), await refusal('absent'));
  assert.doesNotMatch((await caller.fails('no_session', 'web_read', { session: 'unmade' })).text, /private/);
  assert.deepEqual(
    (await caller.ok('web_session_list')).sessions.map(({ name }) => name),
    ['default'],
  );
});

test("a grant keeps its tab across connections, never gets another's, and does only what it was granted", async () => {
  const reader = await remoteAgent(rig, 'reader', { access: 'read', allow_eval: false });
  const actor = await remoteAgent(rig, 'actor', { allow_eval: false });
  await reader.ok('web_navigate', { url: outside.page('<button>Own page</button>') });
  await reader.fails('not_permitted', 'web_click', { selector: 'button' });
  await reader.close();
  await actor.fails('no_page', 'web_read');
  await actor.fails('not_permitted', 'web_eval', { js: '1' });
  assert.match(await (await agentWithToken(rig, reader.token)).read(), /Own page/);
});

test('a long call sends progress over HTTP, and cancelling it frees the tab', async () => {
  await remote.ok('web_navigate', { url: outside.page('') });
  const stop = new AbortController();
  const options = { signal: stop.signal, onprogress: () => stop.abort() };
  await assert.rejects(remote.call('web_wait_for', { text: 'never', timeout_seconds: 60 }, options));
  await eventually(async () => (await rig.command('log.rows')).some(({ outcome }) => outcome === 'cancelled'));
  assert.match(await remote.read(), /Outside/);
});

test('revoking ends a call in mid-flight, closes its tab, and leaves the login', async () => {
  await local.ok('web_navigate', { url: account });
  const doomed = await remoteAgent(rig, 'doomed');
  const asked = Promise.withResolvers();
  await doomed.ok('web_navigate', { url: signIn('fourth') });
  const call = doomed.fails('not_permitted', 'web_navigate', { url: outside.route(asked.resolve) });
  const { socket } = await asked.promise;
  await rig.command('connector.revoke', { name: 'Doomed' });
  await Promise.all([call, eventually(() => socket.destroyed)]);
  await assert.rejects(doomed.call('web_read'), { code: 401 });
  const [{ tabs }] = await rig.command('sessions.list');
  assert.ok(tabs.length > 0 && tabs.every(({ app }) => app !== 'doomed'));
  assert.equal(await seenBy(local), 'user=fourth, fourth');
});

test('grants, revocations and the login of a remote caller outlast a restart', async () => {
  const revoked = await remoteAgent(rig, 'revoked');
  await rig.command('connector.revoke', { name: 'revoked' });
  await remote.ok('web_navigate', { url: signIn('fifth') });
  await rig.quit();
  await rig.launch();
  await assert.rejects(agentWithToken(rig, revoked.token), { code: 401 });
  assert.equal(await seenBy(await agentWithToken(rig, remote.token)), 'user=fifth, fifth');
});
