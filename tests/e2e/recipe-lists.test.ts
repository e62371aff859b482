/** Each row's status is true, and none is sent twice. The site's own record is the judge. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { utils, write } from '@e965/xlsx';
import { PROJECT, run, USERS_NODE } from '../support/command.ts';
import { payees, payments, statusesOf } from '../support/payments.ts';
import { world } from '../support/world.ts';

const w = world();
const inHome = (name: string) => join(w.rig.home.root, name);
const perch = (...words: string[]) =>
  run(USERS_NODE, [join(PROJECT, 'dist/cli/perch.js'), 'recipe', 'run', ...words], {
    ...process.env,
    PERCH_HOME: w.rig.home.root,
  });

async function paying(name: string) {
  const bank = await payments(w.site, w.agent, name);
  const folder = dirname((await w.rig.command('recipes.get', { session: 'default', name })).path);
  const go = (names: string[] | undefined, more = {}) =>
    w.agent.call('recipe_run', { name, each: names && payees(...names), ...more });
  return { bank, folder, go };
}

test('an item with no sign of success is in doubt, and is sent again only when that is asked outright', async () => {
  const { bank, go } = await paying('doubt');
  const replies = { b: [504, 'Gateway timeout'], c: [200, 'Payment pending'] };
  bank.reply = async (to) => replies[to];
  const list = ['a', 'b', 'bad', 'c', 'e'];
  const first = await go(list, { keep_going: true });
  assert.deepEqual(
    [first.error, statusesOf(first)],
    ['items_failed', ['done', 'in_doubt', 'refused', 'in_doubt', 'done']],
  );
  assert.deepEqual([(await go(list)).error, bank.paid], ['item_in_doubt', ['a', 'b', 'c', 'e']]);
  bank.reply = async () => undefined;
  assert.deepEqual(statusesOf(await go(undefined, { start_at: 2, keep_going: true })), [
    'done',
    'done',
    'refused',
    'in_doubt',
    'done',
  ]);
  assert.deepEqual(bank.paid, ['a', 'b', 'c', 'e', 'b']);
});

test('a stopped list is never paid again: shortened, sorted otherwise, after other runs, or with its record lost', async () => {
  const { bank, folder, go } = await paying('twice');
  assert.deepEqual(statusesOf(await go(['a', 'b', 'bad', 'c'])), ['done', 'done', 'refused', 'not_run']);
  for (const list of [['a', 'b'], ['x'], ['y'], ['b ', 'a']]) assert.equal((await go(list)).ok, true);
  const rest = await go(undefined, { start_at: 4 });
  assert.deepEqual([rest.ok, statusesOf(rest)], [true, ['done', 'done', 'skipped', 'done']]);
  assert.deepEqual(
    [(await go(['c', 'mended', 'b', 'a'])).completed, bank.paid.splice(0)],
    [1, ['a', 'b', 'x', 'y', 'c', 'mended']],
  );
  assert.equal((await go(['a', 'bad'])).completed, 1, 'a list that has run to its end holds nothing back');

  for (const path of globSync(join(folder, '.twice.records/*'))) writeFileSync(path, '');
  assert.deepEqual([(await go(['a', 'b'])).error, bank.paid.splice(0)], ['item_in_doubt', ['a']]);
  assert.deepEqual([statusesOf(await go(['a', 'b'], { start_at: 2 })), bank.paid], [['skipped', 'done'], ['b']]);
});

test('start_at alone never sends an item that is done', async () => {
  const { bank, go } = await paying('alone');
  await go(['a', 'b', 'bad']);
  assert.deepEqual(
    [statusesOf(await go(undefined, { start_at: 1 })), bank.paid],
    [
      ['done', 'done', 'refused'],
      ['a', 'b'],
    ],
  );
  await go(['a', 'b', 'bad'], { start_at: 2 });
  assert.deepEqual(bank.paid, ['a', 'b', 'b'], 'with the list, it is asked for outright');
});

test('a list that version 1 left unfinished goes on after its done items', async () => {
  const { bank, folder, go } = await paying('old');
  const digest = (text: string) => createHash('sha256').update(text).digest('base64url').slice(0, 16);
  const entry = { id: '1', at: '2026-01-05T10:00:00Z', by: 'App', items: 3, done: 1, doubt: true, outcome: 'timeout' };
  writeFileSync(
    join(folder, '.old.runs'),
    JSON.stringify({ version: 1, runs: [{ ...entry, digests: [digest('["a"]'), digest('["a"]["b"]')] }] }),
  );
  assert.deepEqual(
    [statusesOf(await go(['a', 'b', 'c'], { keep_going: true })), bank.paid],
    [['done', 'in_doubt', 'done'], ['c']],
  );
});

test('of two runs at once the second is refused; a page that is down is tried once more; three failures stop', async () => {
  const { bank, go } = await paying('once');
  const second = await w.rig.connect('Second');
  const both = await Promise.all([go(['a', 'b']), second.call('recipe_run', { name: 'once', each: payees('a', 'b') })]);
  assert.deepEqual(
    [both.map(({ error }) => error).sort(), bank.paid.splice(0)],
    [
      ['limit_exceeded', undefined],
      ['a', 'b'],
    ],
  );
  await second.close();

  let visits = 0;
  bank.onPage = () => ++visits !== 2 && 'down';
  const answer = await go(['a', 'b', 'c', 'd', 'e'], { keep_going: true });
  assert.deepEqual([statusesOf(answer), visits], [['done', 'failed', 'failed', 'failed', 'not_run'], 8]);
  assert.doesNotMatch(answer.text, /may have taken effect/);
});

test('a dry run tells each write and sends none', async () => {
  const { bank, go } = await paying('dry');
  const { ok, items } = await go(['ann', 'bob'], { dry_run: true });
  assert.deepEqual([ok, items.map(({ status }) => status), bank.paid], [true, ['would_send', 'would_send'], []]);
  assert.match(items[1].says, /would send POST \/\w+\/pay, with “To: bob”/);
  assert.equal((await go(['ann'])).completed, 1);
});

test('a report has every row and column, and runs only what is left; no file is destroyed', async () => {
  const { bank } = await paying('report');
  const book = utils.book_new(
    utils.aoa_to_sheet([
      ['Payees'],
      [],
      ['Ref', 'To', 'Status'],
      [7, '-12.50', 'new'],
      [8, 'bad', ''],
      [9, '=x', 'old'],
    ]),
  );
  writeFileSync(inHome('list.xlsx'), write(book, { type: 'buffer' }));
  writeFileSync(inHome('out.csv'), 'good');
  const first = await perch(
    'report',
    '--each',
    inHome('list.xlsx'),
    '--keep-going',
    '--report',
    inHome('r.csv'),
    '--output',
    inHome('out.csv'),
  );
  const report = readFileSync(inHome('r.csv'), 'utf8');
  assert.match(
    report,
    /^\ufeffRef,To,Status,status,says\r\n"7","-12.50","new","done",.*\r\n"8","bad","","refused",".*422/,
    first.stderr,
  );
  assert.deepEqual([first.code, readFileSync(inHome('out.csv'), 'utf8')], [1, 'good']);
  assert.match(
    (await perch('report', '--each', inHome('r.csv'), '--output', inHome('r.csv'))).stderr,
    /would replace the list/,
  );

  writeFileSync(inHome('r.csv'), report.replace('"bad"', '"\'-5 EUR"'));
  const second = await perch('report', '--each', inHome('r.csv'), '--report', inHome('r.csv'));
  assert.deepEqual([second.code, bank.paid], [0, ['-12.50', '=x', '-5 EUR']], second.stderr);
  assert.equal(readFileSync(inHome('r.csv'), 'utf8').match(/"done"/g)?.length, 3);
});

test('the items may be the rows that another recipe reads, and none is a success', async () => {
  const { bank, go } = await paying('each');
  let due = ['ann', 'bob'];
  const url = w.site.route((_request, response) =>
    response
      .setHeader('content-type', 'text/html')
      .end(
        due.length > 0
          ? `<table><tr><th>To<th>Sum${due.map((to) => `<tr><td>${to}<td>4`).join('')}</table>`
          : '<p>Nothing is due',
      ),
  );
  await w.agent.ok('web_navigate', { url });
  await w.agent.ok('web_extract', { selector: 'table' });
  await w.agent.ok('recipe_save', { name: 'due', description: '' });
  assert.deepEqual(
    [statusesOf(await go(undefined, { each_from: { name: 'due' } })), bank.paid],
    [['done', 'done'], due],
  );
  due = [];
  assert.partialDeepStrictEqual(await go(undefined, { each_from: { name: 'due' } }), { ok: true, completed: 0 });
});

test('a list from standard input that is ended midway leaves what it has read on disk', async () => {
  const reached = Promise.withResolvers<void>();
  const url = w.site.route((request, response) => {
    const id = request.url!.split('=')[1];
    if (id === 'stuck') return reached.resolve();
    response.setHeader('content-type', 'text/html').end(`<table><tr><th>Sum<tr><td>${id.length}</table>`);
  });
  await w.agent.ok('web_navigate', { url: `${url}?id=first` });
  await w.agent.ok('web_extract', { selector: 'table' });
  await w.agent.ok('recipe_save', { name: 'sums', description: '', parameters: { id: 'first' } });
  const words = [
    join(PROJECT, 'dist/cli/perch.js'),
    'recipe',
    'run',
    'sums',
    '--each',
    '-',
    '--output',
    inHome('sums.csv'),
  ];
  const command = spawn(USERS_NODE, words, { env: { ...process.env, PERCH_HOME: w.rig.home.root } });
  command.stdin.end('id\nab\nabc\nstuck\nlast');
  await reached.promise;
  command.kill('SIGTERM');
  assert.deepEqual(await once(command, 'exit'), [1, null]);
  assert.equal(readFileSync(inHome('sums.csv'), 'utf8'), '\ufeffid,Sum\r\n"ab","2"\r\n"abc","3"\r\n');
});
