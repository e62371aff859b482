import assert from 'node:assert/strict';
import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { startOutside } from '../support/channels.ts';
import { DATABASE_SCRIPT } from '../support/databases.ts';
import { finishSignIn, windowAt } from '../support/panel.ts';
import { barOf } from '../support/person.ts';
import { agentWithToken, remoteAgent, turnOnConnector } from '../support/remote.ts';
import { Rig, type Agent } from '../support/rig.ts';

const stack = new DisposableStack();
const outside = await startOutside(stack);
const rig = await Rig.start({ driven: true });
after(() => rig.stop().finally(() => stack.dispose()));
await turnOnConnector(rig, [outside.exception]);
let local = await rig.connect();
const granted = await remoteAgent(rig, 'cloud');
let remote: Agent = granted;
const url = outside.page(DATABASE_SCRIPT);

async function run(agent: Agent, js: string) {
  await agent.ok('web_navigate', { url });
  return (await agent.ok('web_eval', { js: `(async () => { ${js} })()` })).value;
}

async function restart(meanwhile = () => {}) {
  await rig.quit();
  meanwhile();
  await rig.launch();
  [local, remote] = [await rig.connect(), await agentWithToken(rig, granted.token)];
}

const userOf = (agent: Agent) => run(agent, `return (await get()) ?? 'nobody'`);

test('a login in IndexedDB, and its end, are carried to a cloud app', async () => {
  await run(local, `await put('first')`);
  assert.equal(await userOf(remote), 'first');
  await run(local, `await inStore('auth', 'items', (items) => items.delete('user'))`);
  assert.equal(await userOf(remote), 'nobody');
  await run(local, `await put('first')`);
  assert.equal(await userOf(remote), 'first');
  await run(local, `await done(indexedDB.deleteDatabase('auth'))`);
  assert.equal(await userOf(remote), 'nobody');
});

test('what a cloud app writes stays its own, and neither side gets the other’s outbox', async () => {
  const queued = (agent: Agent) => run(agent, `return inStore('outbox', 'items', (items) => items.getAll())`);
  await run(local, `await put('mine', 1, 'notes'); await put('local mail', 1, 'outbox')`);
  await run(remote, `await put('theirs', 1, 'notes'); await put('cloud mail', 2, 'outbox')`);
  await run(local, `await put('later', 2, 'notes')`);
  const notes = `return inStore('notes', 'items', (items) => items.getAll())`;
  assert.deepEqual(
    [await run(local, notes), await run(remote, notes)],
    [
      ['mine', 'later'],
      ['theirs', 'later'],
    ],
  );
  assert.deepEqual([await queued(local), await queued(remote)], [['local mail'], ['cloud mail']]);
});

test('the person’s sign-in in a cloud app’s tab is the session’s', async () => {
  const page = outside.page(
    `${DATABASE_SCRIPT}<button onclick="put('by hand').then(() => (this.textContent = 'In'))">Enter</button>`,
  );
  const login = remote.ok('web_login', { url: page });
  await barOf(rig);
  const window = await windowAt(rig, page);
  await window.getByRole('button', { name: 'Enter' }).click();
  await window.getByRole('button', { name: 'In', exact: true }).waitFor();
  await Promise.all([login, finishSignIn(rig, page)]);
  assert.equal(await userOf(local), 'by hand');
  await run(remote, `await put('afterwards')`);
  assert.equal(await userOf(local), 'by hand');
});

test('values keep their kinds, and an upgrade brings its stores and indexes', async () => {
  const sign = `new Uint8Array(await crypto.subtle.sign('HMAC', value.key, value.bytes)).join()`;
  const signature = await run(
    local,
    `const value = { when: new Date(5), map: new Map([[1, new Set([2n])]]), bytes: new Uint16Array([1, 2, 300]).subarray(1),
       file: new File(['é'], 'a.txt'), odd: [NaN, -0, undefined, '\\ud800', /a/g], ...JSON.parse('{"__proto__": 1}'),
       key: await crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, true, ['sign']) };
     value.self = value;
     await put(value, [1, new Date(2)], 'kinds');
     await inStore('kinds', 'people', (people) => people.add({ mail: 'a@example.com' }), 2);
     return ${sign}`,
  );
  const seen = await run(
    remote,
    `const value = await get([1, new Date(2)], 'kinds');
     const [nan, zero, none, half, pattern] = value.odd;
     return [value.when.getTime(), value.map.get(1).has(2n), value.bytes.join(), value.file.name, await value.file.text(),
       Object.is(nan, NaN) && Object.is(zero, -0) && none === undefined && half === '\\ud800', pattern.flags,
       Object.hasOwn(value, '__proto__'), value.self === value, ${sign},
       await inStore('kinds', 'people', (people) => people.index('mail').getKey('a@example.com')),
       await inStore('kinds', 'people', (people) => people.add({ mail: 'b@example.com' }))]`,
  );
  assert.deepEqual(seen, [5, true, '2,300', 'a.txt', 'é', true, 'g', true, true, signature, 1, 2]);
  assert.equal(await run(local, `return inStore('kinds', 'people', (people) => people.count())`), 1);
});

test('a database that is too large, or holds a key that cannot leave, stays whole where it is', async () => {
  await run(
    local,
    `await put('x'.repeat(3e6), 'user', 'large');
     await put(await crypto.subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['sign']), 'user', 'bound');
     await put('third')`,
  );
  const js = `await put('own', 'user', 'large'); return [await get(), (await get('user', 'bound')) ?? 'none']`;
  assert.deepEqual(await run(remote, js), ['third', 'none']);
  assert.deepEqual(
    await run(local, `return [(await get('user', 'large')).length, (await get('user', 'bound')).type]`),
    [3e6, 'secret'],
  );
});

test('a page that never stops writing holds up no call', async () => {
  const busy = outside.page(
    `${DATABASE_SCRIPT}<script>setInterval(() => put((localStorage.tick = Date.now()), 'tick'), 20)</script>`,
  );
  await local.ok('web_navigate', { url: busy });
  await local.ok('web_eval', { js: `put('busy')` });
  assert.equal(await userOf(remote), 'busy');
  assert.match(await local.read(), /Outside/);
  await local.ok('web_navigate', { url });
});

test("a cloud app's own login from when databases were apart stays, and a sign-out holds while it is away", async () => {
  await run(remote, `await put('fourth')`);
  await restart(() => {
    for (const path of globSync('profiles/*/{in-step,local/IndexedDB}', { cwd: rig.home.root }))
      rmSync(join(rig.home.root, path), { recursive: true });
  });
  assert.deepEqual([await userOf(remote), await userOf(local)], ['fourth', 'fourth']);
  await run(remote, `await put('unsent', 1, 'queue')`);
  await restart();
  assert.equal(await run(remote, `return get(1, 'queue')`), 'unsent');
  await restart();
  await userOf(local);
  await rig.command('sessions.signOut', { session: 'default', site: 'localhost' });
  assert.deepEqual(globSync('profiles/*/remote-*/IndexedDB/*', { cwd: rig.home.root }), []);
  assert.deepEqual([await userOf(remote), await userOf(local)], ['nobody', 'nobody']);
});
