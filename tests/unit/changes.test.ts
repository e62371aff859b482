import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Calls } from '#app/calls/calls.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { settingsSchema } from '#app/contract/settings.ts';
import { mayChangeSomething } from '#app/writes/predict-change.ts';
import { isGraphqlQuery } from '#app/writes/operation.ts';
import { Oversight } from '#app/oversight/index.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

test('a control commits by its name, unless it only leads to more', () => {
  const names = ['Delete', ' PAY now', 'Yes, delete it', 'Löschen', 'Place your order', '🗑 Remove'];
  for (const name of names) assert.ok(mayChangeSomething({ name }), name);
  for (const name of ['Order by date', 'Deleted items', 'Search', 'Remove all filters', 'Posts'])
    assert.ok(!mayChangeSomething({ name }), name);
  assert.ok(mayChangeSomething({ name: 'Go', form: { posts: true } }));
  assert.ok(!mayChangeSomething({ name: 'Delete', opensMore: true }));
  assert.ok(mayChangeSomething({ name: 'Delete', link: 'https://a.test/x?action=delete&id=4' }));
  assert.ok(!mayChangeSomething({ name: 'Delete', link: 'https://a.test/users/4/delete/' }));
});

test('only a body that is nothing but GraphQL queries lets a POST pass', () => {
  const posts = (body) => !isGraphqlQuery({ method: 'POST', json: body });
  for (const body of [{ query: '{ me }' }, [{ query: '# mine\nquery Me { me }', variables: {} }]])
    assert.ok(!posts(body));
  const writes = [
    { query: 'mutation { wipe }' },
    { query: 'query A { me } mutation B { wipe }', operationName: 'B' },
    [{ query: '{ me }' }, { query: 'mutation { wipe }' }],
    { query: '{ me }', action: 'wipe' },
    { query: 'tea' },
    [],
    null,
  ];
  for (const body of writes) assert.ok(posts(body), JSON.stringify(body));
});

/** Minutes cannot be waited for, so the clock is the test's, and the page only asks and counts. */
function asking(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const storage = temporaryStorage(t);
  const settings = { current: settingsSchema.parse({ confirm_changes: true }), follow() {} };
  const { gate, log, changes } = new Oversight({ storage, settings });
  const verdicts: string[] = [];
  const callerSession = (scope) => ({
    withPage: async () => ({ count: verdicts.push((await scope.person.ask({ rules: [] }, scope.signal)).verdict) }),
  });
  const calls = new Calls({ gate, log, settings, confirmer: changes, browser: { callerSession } });
  const click = async (waitMs = 0) => {
    const call = calls.run({ kind: 'local', id: '1', name: 'App' }, 'web_click', { selector: 'b' }, t.signal);
    for (let passed = 0; passed < waitMs; passed += 5000) {
      await setImmediate();
      t.mock.timers.tick(5000);
    }
    return call;
  };
  return { changes, verdicts, click };
}

test('a call that outlasts its client’s patience is rejoined, and acts once', async (t) => {
  const { changes, verdicts, click } = asking(t);
  for (let round = 0; round < 3; round++) assert.equal((await click(LIMITS.personWaitMs)).error, 'waiting_for_person');
  assert.equal(changes.waiting.length, 1);
  changes.answer(changes.waiting[0].id, 'allow');
  assert.equal((await click()).ok, true);
  assert.deepEqual(verdicts, ['yes']);
  assert.equal((await click(LIMITS.personWaitMs)).error, 'waiting_for_person');
});

test('ten minutes’ silence ends a question without a yes', async (t) => {
  const { changes, verdicts, click } = asking(t);
  await click(LIMITS.questionMs);
  await setImmediate();
  assert.deepEqual([changes.waiting, verdicts], [[], ['silence']]);
});
