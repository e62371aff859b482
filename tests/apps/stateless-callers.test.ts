import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { answering } from '../support/answering.ts';
import { startForbidden, startOutside } from '../support/channels.ts';
import { remoteAgent, statelessAgent, turnOnConnector } from '../support/remote.ts';
import { eventually, Rig } from '../support/rig.ts';

const stack = new DisposableStack();
const outside = await startOutside(stack);
const rig = await Rig.start({ driven: true });
after(() => rig.stop().finally(() => stack.dispose()));
const person = await answering(rig);
await turnOnConnector(rig, [outside.exception]);

/** One grant, through a client of each revision. */
async function grant(name, terms = {}) {
  const older = await remoteAgent(rig, name, terms);
  return { older, token: older.token, agent: await statelessAgent(rig, older.token) };
}

/** An order form, and the server's own list of what was ordered. */
function shop() {
  const orders = [];
  const action = outside.route((request, response) => {
    request.on('data', (body) => orders.push(String(body))).on('end', () => response.end('<p>Ordered'));
  });
  const url = outside.page(`<form method="post" action="${action}"><input name="item"><button>Order</button></form>`);
  return { url, orders };
}

test('tabs and refs last between requests, clients and revisions, and both revisions answer alike', async () => {
  const { agent, older, token } = await grant('keeper');
  const { url, orders } = shop();
  await agent.ok('web_navigate', { url });
  const [field, button] = (await agent.read()).match(/@e\d+/g);
  assert.equal((await agent.call('web_read')).text, (await older.call('web_read')).text);
  await agent.close();
  await older.ok('web_type', { selector: field, text: 'tea' });
  const next = await statelessAgent(rig, token, 'Another name');
  await next.ok('web_click', { selector: button });
  assert.deepEqual(orders, ['item=tea']);
  assert.equal((await next.call('web_screenshot')).raw.content[0].type, 'image');
});

test("the name in a request gives neither another grant's terms and tabs, nor a local app's", async () => {
  const { url, orders } = shop();
  const others = [(await grant('Trusted')).agent, await rig.connect('Trusted')];
  for (const other of others) await other.ok('web_navigate', { url });
  const { token } = await grant('reader', { access: 'read', allow_eval: false });
  const reader = await statelessAgent(rig, token, 'Trusted');
  await reader.fails('no_page', 'web_read');
  await reader.ok('web_navigate', { url });
  await reader.fails('not_permitted', 'web_read', { session: 'private' });
  await reader.fails('not_permitted', 'web_click', { selector: 'button' });
  const [{ app, remote }] = await rig.command('log.rows', { limit: 1 });
  assert.deepEqual([app, remote, orders], ['reader', true, []]);

  const terms = { sessions: ['default'], access: 'act', allow_eval: false, allowlist: null };
  await person.send('connector.terms', { name: 'reader', terms });
  await reader.ok('web_click', { selector: 'button' });
  assert.equal(orders.length, 1);
});

test('the fence and the allowlist of a grant hold', async () => {
  const inside = await startForbidden(stack);
  const { agent } = await grant('fenced');
  await agent.fails('relay_local_address', 'web_navigate', { url: `${inside.origin}/secret` });
  await agent.ok('web_navigate', { url: outside.page(`<iframe src="${inside.origin}/secret"></iframe>`) });
  assert.doesNotMatch(await agent.read(), /Inside/);
  const listed = await grant('listed', { allowlist: ['example.test'] });
  await listed.agent.fails('domain_blocked', 'web_navigate', { url: outside.page('') });
});

test('a question holds a change: a no or a cancellation sends nothing, and a repeated call rejoins it', async (t) => {
  await rig.set('confirm_changes', true);
  t.after(() => rig.set('confirm_changes', false));
  const { agent, token } = await grant('asker');
  const { url, orders } = shop();
  const order = ['web_click', { selector: 'button' }];
  await agent.ok('web_navigate', { url });
  const { result, questions } = await person.during(agent.call(...order), 'no');
  assert.deepEqual([result.ok, questions[0].app], [false, 'asker']);

  const left = shop();
  await agent.ok('web_navigate', { url: left.url });
  const stop = new AbortController();
  const cancelled = assert.rejects(agent.call(...order, { signal: stop.signal }));
  await person.next();
  stop.abort();
  await Promise.all([cancelled, eventually(() => person.waiting().length === 0)]);

  const other = shop();
  await agent.ok('web_navigate', { url: other.url });
  await agent.fails('waiting_for_person', ...order);
  assert.deepEqual([orders, left.orders, other.orders], [[], [], []]);
  assert.ok(await person.answer(await person.next(), 'allow'));
  await eventually(() => other.orders.length === 1);
  await (await statelessAgent(rig, token)).ok(...order);
  assert.equal(other.orders.length, 1);
});

test('a long call sends progress, and closing its response frees the tab', async () => {
  const { agent } = await grant('patient');
  await agent.ok('web_navigate', { url: outside.page('') });
  const stop = new AbortController();
  const options = { signal: stop.signal, onprogress: () => stop.abort() };
  await assert.rejects(agent.call('web_wait_for', { text: 'never', timeout_seconds: 60 }, options));
  await eventually(async () => (await rig.command('log.rows', { limit: 1 }))[0].outcome === 'cancelled');
  assert.match(await agent.read(), /Outside/);
});

test('revoking ends a call in mid-flight, and closes its tab', async () => {
  const { agent } = await grant('doomed');
  const asked = Promise.withResolvers();
  const call = agent.fails('not_permitted', 'web_navigate', { url: outside.route(asked.resolve) });
  const { socket } = await asked.promise;
  await rig.command('connector.revoke', { name: 'doomed' });
  await Promise.all([call, eventually(() => socket.destroyed)]);
  await assert.rejects(agent.call('web_read'), /invalid_token/);
});

test('the newer packages are loaded only once the connector is on', async () => {
  await using fresh = await Rig.start({ driven: true });
  await (await fresh.connect()).ok('web_session_list');
  // Enabling a debugger lists every script that the process has parsed.
  const isLoaded = () =>
    fresh.electron.evaluate(async () => {
      const session = new (process.getBuiltinModule('inspector/promises').Session)();
      const scripts = [];
      session.connect();
      session.on('Debugger.scriptParsed', ({ params }) => params.url.includes('/dist/main/') && scripts.push(params));
      await session.post('Debugger.enable');
      const sources = await Promise.all(
        scripts.map(({ scriptId }) => session.post('Debugger.getScriptSource', { scriptId })),
      );
      session.disconnect();
      return sources.some(({ scriptSource }) => scriptSource.includes('server/discover'));
    });
  assert.equal(await isLoaded(), false);
  await turnOnConnector(fresh, []);
  assert.equal(await isLoaded(), true);
});
