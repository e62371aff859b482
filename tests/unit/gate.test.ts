import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { settingsSchema } from '#app/contract/settings.ts';
import { Oversight } from '#app/oversight/index.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const writer = { kind: 'local', id: '1', name: 'Writer' };
const remote = (terms = {}) => ({
  kind: 'remote',
  id: 'g',
  name: 'Writer',
  terms: { sessions: ['Work'], access: 'act', allow_eval: false, allowlist: null, ...terms },
});

const described = (exact) => async () => ({ exact, change: {} });

function start(storage, settings = {}) {
  const oversight = new Oversight({ storage, settings: { current: settingsSchema.parse(settings), follow() {} } });
  const outcome = (request = {}) =>
    oversight.gate
      .admit({
        caller: writer,
        tool: 'web_click',
        access: 'act',
        session: 'work',
        describe: described('a'),
        ...request,
      })
      .then(
        () => 'ok',
        (failure) => failure.code,
      );
  const byAccess = (request = {}) =>
    Promise.all(['read', 'act', 'eval'].map((access) => outcome({ ...request, access })));
  return { oversight, outcome, byAccess, person: oversight.personHandlers };
}

test('each level allows what it says, for its app and session only, across restarts', async (t) => {
  const storage = temporaryStorage(t);
  assert.deepEqual(await start(storage).byAccess({ session: 'constructor' }), ['ok', 'ok', 'ok']);
  for (const [level, expected] of Object.entries({
    none: ['not_permitted', 'not_permitted', 'not_permitted'],
    read: ['ok', 'not_permitted', 'not_permitted'],
    ask: ['waiting_for_person', 'waiting_for_person', 'waiting_for_person'],
    act: ['ok', 'ok', 'ok'],
  })) {
    start(storage).person['permissions.set']({ app: 'Writer', session: ' WORK', level });
    const { oversight, outcome, byAccess } = start(storage);
    assert.deepEqual(await byAccess(), expected);
    assert.equal(oversight.gate.maySee(writer, 'Work'), level !== 'none');
    assert.equal(await outcome({ session: 'home' }), 'ok');
    assert.equal(await outcome({ caller: { ...writer, name: 'Other' } }), 'ok');
  }
});

test('a session’s level beats its app’s, which beats the default, and outlasts the session', async (t) => {
  const { oversight, outcome, person } = start(temporaryStorage(t));
  person['permissions.setDefault']({ level: 'ask' });
  assert.equal(await outcome(), 'waiting_for_person');
  person['permissions.set']({ app: 'Writer', level: 'read' });
  assert.equal(await outcome(), 'not_permitted');
  assert.deepEqual(oversight.approvals, []);
  person['permissions.set']({ app: 'Writer', session: 'work', level: 'act' });
  assert.equal(await outcome(), 'ok');
  person['permissions.set']({ app: 'Writer', level: 'act' });
  person['permissions.set']({ app: 'Writer', session: 'work', level: 'read' });
  oversight.forgetSession('Work');
  assert.deepEqual([await outcome(), await outcome({ session: 'home' })], ['not_permitted', 'ok']);
});

test('"once" admits one call of that tool with those arguments, "no" holds for a while, and "always" lasts', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  const { oversight, outcome, person } = start(temporaryStorage(t));
  const answer = (word) => person['approvals.answer']({ id: oversight.approvals[0].id, answer: word });
  person['permissions.set']({ app: 'Writer', level: 'ask' });

  assert.deepEqual([await outcome(), await outcome()], ['waiting_for_person', 'waiting_for_person']);
  assert.equal(oversight.approvals.length, 1);
  answer('once');
  assert.equal(await outcome({ tool: 'web_type' }), 'waiting_for_person');
  assert.equal(await outcome({ describe: described('b') }), 'waiting_for_person');
  assert.deepEqual([await outcome(), await outcome()], ['ok', 'waiting_for_person']);

  answer('no');
  assert.equal(await outcome(), 'not_permitted');
  assert.deepEqual(oversight.approvals, []);
  t.mock.timers.tick(5 * 60_000);
  assert.equal(await outcome(), 'waiting_for_person');

  answer('always');
  assert.deepEqual([await outcome(), await outcome({ tool: 'web_type' })], ['ok', 'ok']);
  assert.equal(await outcome({ session: 'home' }), 'waiting_for_person');
  assert.throws(() => person['approvals.answer']({ id: 'gone', answer: 'once' }), { code: 'not_found' });
});

test('Pause stops calls in flight and new ones, across restarts, even if it cannot be saved', async (t) => {
  const storage = temporaryStorage(t);
  const first = start(storage);
  const inFlight = first.oversight.gate.pauseSignal;
  first.person['pause.set']({ paused: true });
  assert.equal(inFlight.reason.code, 'paused');

  const { oversight, outcome, person } = start(storage);
  assert.deepEqual([await outcome({ session: undefined }), await outcome({ caller: remote() })], ['paused', 'paused']);
  person['pause.set']({ paused: false });
  assert.deepEqual([await outcome(), oversight.gate.pauseSignal.aborted], ['ok', false]);

  rmSync(storage.folder, { recursive: true });
  assert.throws(() => person['pause.set']({ paused: true }));
  assert.equal(await outcome(), 'paused');
});

test('a remote caller is held to its grant, and its refusal does not depend on the session', async (t) => {
  const { oversight, byAccess } = start(temporaryStorage(t));
  assert.deepEqual(await byAccess({ caller: remote() }), ['ok', 'ok', 'not_permitted']);
  assert.deepEqual(await byAccess({ caller: remote({ allow_eval: true }) }), ['ok', 'ok', 'ok']);
  assert.deepEqual(await byAccess({ caller: remote({ access: 'read' }) }), ['ok', 'not_permitted', 'not_permitted']);
  const refusal = (session) =>
    oversight.gate.admit({ caller: remote(), tool: 'web_read', access: 'read', session }).catch(String);
  assert.match(await refusal('home'), /only these sessions: Work/);
  assert.equal(await refusal('home'), await refusal('other'));
});

test('a session can have scripts turned off for every caller', async (t) => {
  const { byAccess } = start(temporaryStorage(t), { sessions: { work: { allow_eval: false } } });
  for (const caller of [writer, remote({ allow_eval: true })]) {
    assert.deepEqual(await byAccess({ caller, session: 'WORK' }), ['ok', 'ok', 'not_permitted']);
  }
});

test('a damaged file allows nothing that it might have forbidden', async (t) => {
  const storage = temporaryStorage(t);
  writeFileSync(join(storage.folder, 'permissions.json'), '{"paused": fa');
  const { outcome, person } = start(storage);
  assert.match(storage.notices[0], /permissions\.json was damaged/);
  assert.equal(await outcome(), 'paused');
  person['pause.set']({ paused: false });
  assert.equal(await outcome(), 'waiting_for_person');
});
