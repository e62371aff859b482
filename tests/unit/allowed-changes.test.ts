import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ChangeQuestions } from '#app/oversight/change-questions.ts';
import { contentOf } from '#app/writes/request-body.ts';
import { isHeartbeat, operationOf } from '#app/writes/operation.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const place = { session: 'work', site: 'https://a.test' };

test('rules of version 1 are listed; one that is too wide asks once more, and is then narrowed', async (t) => {
  const storage = temporaryStorage(t);
  const old = ['POST /items/5/star', 'POST /ajax.php', 'run a script'];
  const allowed = old.map((rule) => ({ ...place, rule }));
  writeFileSync(join(storage.folder, 'allowed-changes.json'), JSON.stringify({ version: 1, allowed }));
  const open = () => new ChangeQuestions(storage, () => undefined);
  const allows = (text: string, former: string) => open().allows('Work', place.site, { text, former });
  assert.deepEqual([open().allowed.map(({ rule }) => rule), storage.notices], [old, []]);
  assert.equal(allows('POST /items/:id/star', 'POST /items/5/star'), true);

  for (const [text, former] of [
    ['POST /ajax.php action=search', 'POST /ajax.php'],
    ['', 'run a script'],
  ]) {
    assert.equal(allows(text, former), false);
    const questions = open();
    const asked = questions.ask({ ...place, rules: [{ text, former }] }, t.signal);
    assert.equal(questions.waiting[0].narrows, true);
    questions.answer(questions.waiting[0].id, 'allow');
    await asked;
  }
  assert.deepEqual(
    open().allowed.map(({ rule }) => rule),
    ['POST /items/5/star', 'POST /ajax.php action=search'],
  );
  assert.equal(allows('POST /ajax.php action=wipe-all', 'POST /ajax.php'), false);
});

test('an operation leaves out ids and values, and keeps what names the act', async () => {
  const form = 'application/x-www-form-urlencoded';
  for (const [path, type, body, expected] of [
    ['/v2/orders/12/pay?next=3', form, 'amount=4&method=card', '/v2/orders/:id/pay'],
    ['/bills/INV-7/0b9e3c1a-77aa-4c2e-9d10-5f6a7b8c9d0e', form, '_method=delete', '/bills/:id/:id _method=delete'],
    ['/doku.php', form, 'do[save]=1', '/doku.php do[save]=1'],
    ['/rpc', 'text/plain', '[{"jsonrpc":"2.0","method":"mail.send","id":4}]', '/rpc method=mail.send'],
    [
      '/gql',
      'application/json',
      '{"query":"mutation Do($a: In = {b: 1}) { x: drop(id: $a) { id } }"}',
      '/gql mutation=drop',
    ],
  ]) {
    const content = await contentOf([Buffer.from(body)], type);
    const operation = operationOf({ method: 'POST', url: new URL(place.site + path), ...content });
    assert.equal(operation, `POST ${place.site}${expected}`);
  }
});

test('a heartbeat is told from a short message', async () => {
  const beats = async (text: string) => {
    const { fields, json } = await contentOf([Buffer.from(text)], '');
    return isHeartbeat({ method: 'WS', url: new URL('ws://a.test'), text, fields: json ? fields : [] }, text.length);
  };
  for (const text of ['2', 'PING', '{"type":"ping"}', '[null,"7","phoenix","heartbeat",{}]'])
    assert.ok(await beats(text), text);
  for (const text of ['ls', '\r', '{"type":"say","text":"ping"}', '42["delete",1]'])
    assert.ok(!(await beats(text)), text);
});
