import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NOT_KEPT } from '#app/interfaces/oversight.ts';
import { CallLog } from '#app/oversight/call-log.ts';
import { exportRows } from '#app/oversight/export-rows.ts';
import { safeRow } from '#app/oversight/safe-row.ts';
import { tools } from '#app/tools/index.ts';
import { logRulesOf } from '#app/tools/tool.ts';
import { temporaryStorage } from '../support/temporary-storage.ts';

const { signal } = new AbortController();
const call = (fields = {}) => ({
  caller: { kind: 'local', id: '1', name: 'Writer' },
  tool: 'web_read',
  arguments: {},
  keep: new Map(tools.flatMap(logRulesOf)),
  session: 'work',
  outcome: 'ok',
  blockedHosts: [],
  startedAt: new Date(0),
  durationMs: 1.4,
  ...fields,
});
const ids = async (log, query = {}) => (await log.rows(query, signal)).map(({ id }) => id);

test('a row keeps nothing that was typed, read or secret', () => {
  const row = safeRow(
    1,
    call({
      url: 'https://ada:SECRET@example.com/?t=SECRET',
      arguments: {
        url: 'https://example.com/?t=SECRET',
        text: 'SECRET',
        js: 'SECRET',
        values: ['SECRET'],
        keys: 'SECRET',
        query: 'SECRET',
        selector: 'input[value="SECRET"]',
        to: 'text=SECRET',
        mode: 'SECRET',
        limit: 'SECRET',
        password: 'SECRET',
        constructor: 'SECRET',
        steps: [{ tool: 'web_type', arguments: { text: 'SECRET' } }, 'SECRET'],
        submit: true,
      },
      message: 'It holds “SECRET” at https://example.com/a?code=SECRET. Cut short: “SECRET',
    }),
  );
  assert.doesNotMatch(JSON.stringify(row), /SECRET/);
  assert.equal(row.site, 'example.com');
  assert.equal(row.message, 'It holds “…” at https://example.com/a?code=…. Cut short: “…”');
  assert.deepEqual([row.arguments.submit, row.arguments.steps], [true, ['web_type', NOT_KEPT]]);
});

test('keys are kept only if they type nothing', () => {
  const kept = (keys) => safeRow(1, call({ arguments: { keys } })).arguments.keys;
  for (const keys of ['Enter', 'Shift+Tab', 'Mod+a']) assert.equal(kept(keys), keys);
  for (const keys of ['a', '7', 'Shift+a', 'Alt+e', 'Space', 'Ctrl+Alt+q']) assert.equal(kept(keys), NOT_KEPT);
});

test('a huge or odd call makes a small row', () => {
  const long = 'x'.repeat(1_000_000);
  const many = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`${index}${'k'.repeat(99)}`, 1]));
  for (const sent of [null, long, [long], many, { url: long, selector: long, session: long }]) {
    assert.ok(JSON.stringify(safeRow(1, call({ arguments: sent, tool: long, message: long }))).length < 3000);
  }
});

test('rows outlast a restart and a torn line, in a private file that start-up does not touch', async (t) => {
  const storage = temporaryStorage(t);
  const first = new CallLog(storage);
  assert.deepEqual(readdirSync(storage.folder), []);
  first.record(call());
  first.record(call());
  const file = join(storage.folder, 'calls.jsonl');
  assert.equal(statSync(file).mode & 0o777, 0o600);
  appendFileSync(file, '{"version":2,"id":90}\n{"version":1,"id":3,"ti');

  new CallLog(storage).record(call());
  const third = new CallLog(storage);
  assert.deepEqual(await ids(third), [1, 2, 3]);
  assert.deepEqual(await ids(third, { limit: 2 }), [2, 3]);
  assert.deepEqual(await ids(third, { afterId: 2 }), [3]);
});

test('the log is bounded, and keeps its newest rows without a gap', async (t) => {
  const storage = temporaryStorage(t);
  const log = new CallLog(storage, 40_000);
  for (let made = 0; made < 1000; made++) log.record(call());
  const sizes = readdirSync(storage.folder).map((name) => statSync(join(storage.folder, name)).size);
  assert.ok(sizes.length === 2 && sizes.every((size) => size <= 40_000));
  const kept = await ids(log);
  assert.ok(kept.length > 250 && kept.length < 1000);
  assert.deepEqual(
    kept,
    kept.map((_, index) => 1001 - kept.length + index),
  );
});

test('a follower waits for the next row, across a clearing', async (t) => {
  const storage = temporaryStorage(t);
  const log = new CallLog(storage);
  log.record(call());
  const next = ids(log, { afterId: 1, wait: true });
  log.clear();
  assert.deepEqual(readdirSync(storage.folder), []);
  log.record(call());
  assert.deepEqual(await next, [2]);
  assert.deepEqual(await ids(log), [2]);
  await assert.rejects(log.rows({ afterId: 2, wait: true }, AbortSignal.abort()), { name: 'AbortError' });
});

test(
  'a full disk fails no call, is told once, and ends when there is room',
  { skip: !existsSync('/dev/full') },
  async (t) => {
    const storage = temporaryStorage(t);
    const file = join(storage.folder, 'calls.jsonl');
    symlinkSync('/dev/full', file);
    const log = new CallLog(storage);
    log.record(call());
    log.record(call());
    assert.equal(storage.notices.length, 1);
    assert.match(storage.notices[0], /disk is full/);
    rmSync(file);
    log.record(call());
    assert.equal(JSON.parse(readFileSync(file, 'utf8')).id, 3);
    assert.deepEqual(await ids(log), [1, 2, 3]);
  },
);

test('an export holds names as text, never as formulas', () => {
  const row = safeRow(1, call({ caller: { kind: 'local', id: '1', name: '=SUM("a",1)' } }));
  assert.match(exportRows([row], 'csv').split('\r\n')[1], /^"1970-[^"]+","'=SUM\(""a"",1\)","local",/);
  assert.equal(JSON.parse(exportRows([row], 'json')).rows[0].app, '=SUM("a",1)');
});
