/** The app, the command or the connection ends at a random point of a list. No item goes twice, and no status is false. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { PROJECT, USERS_NODE } from '../support/command.ts';
import { payees, payments } from '../support/payments.ts';
import { eventually, Rig } from '../support/rig.ts';
import { Site } from '../support/site.ts';

const ITEMS = 5;
const WAYS = ['app', 'app under the command', 'SIGTERM', 'SIGKILL', 'connection'] as const;
const point = fc.record({
  item: fc.nat(ITEMS - 1),
  at: fc.constantFrom('page', 'payment'),
  afterMs: fc.constantFrom(0, 0, 20, 80, 200),
});

test('a list that is cut off anywhere sends no item twice, and tells no false status', async (t) => {
  await using rig = await Rig.start();
  const site = await Site.start();
  t.after(() => site.close());
  let agent = await rig.connect();
  const bank = await payments(site, agent, 'pay');
  const [table, report] = ['list.csv', 'report.csv'].map((name) => join(rig.home.root, name));

  for (const [round, { item, at, afterMs }] of fc.sample(point, { seed: 2501, numRuns: 3 * WAYS.length }).entries()) {
    const way = WAYS[round % WAYS.length];
    const names = Array.from({ length: ITEMS }, (_, index) => `r${round}i${index}`);
    const story = JSON.stringify({ round, way, item, at, afterMs });
    const check = (statuses: string[]) =>
      statuses.forEach((status, index) => {
        const isPaid = bank.paid.includes(names[index]);
        assert.ok(status === 'in_doubt' || isPaid === (status === 'done'), `${names[index]} is ${status}: ${story}`);
      });

    const reached = Promise.withResolvers<void>();
    let seen = 0;
    const pass = (where: string) => (where === at && seen++ === item ? reached.resolve() : undefined);
    [bank.onPage, bank.reply] = [() => pass('page'), async () => pass('payment')];
    writeFileSync(table, ['to', ...names].join('\n'));
    rmSync(report, { force: true });
    const words = [join(PROJECT, 'dist/cli/perch.js'), 'recipe', 'run', 'pay', '--each', table, '--report', report];
    const byCommand = way !== 'app' && way !== 'connection';
    const command = byCommand
      ? spawn(USERS_NODE, words, { env: { ...process.env, PERCH_HOME: rig.home.root }, stdio: 'ignore' })
      : undefined;
    const ended = command
      ? once(command, 'exit')
      : agent.call('recipe_run', { name: 'pay', each: payees(...names) }).catch(() => undefined);

    // The delay is the random point itself, and waits for nothing.
    await reached.promise.then(() => delay(afterMs));
    if (way.startsWith('app')) await rig.kill();
    else if (command) command.kill(way as NodeJS.Signals);
    else await agent.close();
    const heard = await ended;
    if (way.startsWith('app')) await rig.launch();
    await agent.close();
    agent = await rig.connect();
    await eventually(async () => !/running/.test((await agent.ok('recipe_list')).text));
    if (existsSync(report) && way !== 'SIGKILL')
      check(parse(readFileSync(report), { bom: true, columns: true }).map(({ status }) => status));
    // Whoever has been told that the list is finished does not send it again.
    if (command ? heard[0] === 0 : heard?.ok) continue;

    const again = await agent.call('recipe_run', {
      name: 'pay',
      each: payees(...names.toReversed()),
      keep_going: true,
    });
    const statuses = again.items.map(({ status }) => status).toReversed();
    check(statuses);
    assert.ok(statuses.filter((status) => status !== 'done').length <= 1, `${statuses}: ${story}`);
    assert.equal(new Set(bank.paid).size, bank.paid.length, `${bank.paid}: ${story}`);
  }
});
