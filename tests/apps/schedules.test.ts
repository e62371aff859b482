/** Schedules, made with the command, and judged by what the site has saved. */
import assert from 'node:assert/strict';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, test } from 'node:test';
import { answering } from '../support/answering.ts';
import { PROJECT, run, USERS_NODE } from '../support/command.ts';
import { customers, teachNote } from '../support/customers.ts';
import { finishSignIn } from '../support/panel.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const [EVERY_SECOND, NEW_YEAR] = ['* * * * * *', '0 0 0 1 1 * 2090'];
const w = world();
let shop: ReturnType<typeof customers>;
let name: string;
let count = 0;
const saved = () => shop.saved.map(([customer, note]) => `${customer} ${note}`);
const inHome = (file: string) => join(w.rig.home.root, file);
const perch = (...words: string[]) =>
  run(USERS_NODE, [join(PROJECT, 'dist/cli/perch.js'), 'recipe', ...words], {
    ...process.env,
    PERCH_HOME: w.rig.home.root,
  });
const list = (...rows: string[]) => writeFileSync(inHome('rows.csv'), ['customer,note', ...rows].join('\n'));
const view = async () => (await w.rig.command('schedules.list'))[0];
const alerts = () => globSync(inHome('alerts.json')).flatMap((path) => JSON.parse(readFileSync(path, 'utf8')).alerts);

async function schedule(cron: string, ...words: string[]) {
  const { code, stderr, stdout } = await perch('schedule', name, '--cron', cron, '--keep-going', ...words);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** What the schedule says of the next run to end. */
async function after(action: () => unknown) {
  const before = (await view())?.last?.at;
  await action();
  return eventually(async () => {
    const { last } = await view();
    return last?.at !== before && last;
  });
}

const runNow = () => after(() => w.rig.command('schedules.runNow', { session: 'default', name }));

/** Restarts the app under Playwright, which cannot attach to one that is running a recipe. */
async function present() {
  await w.rig.quit();
  w.rig.options.driven = true;
  await w.rig.launch();
  w.rig.options.driven = false;
  return answering(w.rig);
}

beforeEach(async () => {
  await eventually(() => w.agent);
  w.agent = await w.rig.connect();
  shop = customers(w.site, ['Ann', 'Zoë', '007']);
  shop.vet = (note) => (note === 'rude' ? '<p class=error>Too rude</p>' : undefined);
  await teachNote(w.agent, shop, (name = `note ${++count}`), {}, true);
});

afterEach(() => eventually(async () => (await perch('delete', name)).code === 0));

test('a file is sent once until its rows change, with no question, no overlap and a dated report', async (t) => {
  await w.rig.set('confirm_changes', true);
  t.after(() => w.rig.set('confirm_changes', false));
  list('Ann,a', 'Zoë,b');
  const files = ['--report', inHome('report {{today:yyyy}}.csv'), '--output', inHome('read.csv')];
  const first = await after(() => schedule(EVERY_SECOND, '--each', inHome('rows.csv'), ...files));
  assert.deepEqual([first.says, saved(), alerts()], ['2 done', ['Ann a', 'Zoë b'], []]);
  assert.match(readFileSync(inHome(`report ${new Date().getFullYear()}.csv`), 'utf8'), /"Zoë","b","done","Saved Zoë/);
  assert.match(readFileSync(inHome('read.csv'), 'utf8'), /"Zoë","b","'=3\+1"/);

  await after(() => list('Zoë, b', 'Ann,a', ''));
  assert.match((await after(() => undefined)).says, /has not changed/);
  assert.equal(saved().length, 2);
  list('007,c');
  await eventually(() => saved().length === 3);
  await after(() => undefined);
  assert.match((await perch('list')).stdout, /NEXT RUN[^]*\d\d:\d\d:\d\d .*\d\d:\d\d:\d\d/);
  assert.equal((await perch('unschedule', name)).code, 0);
  assert.deepEqual([saved().slice(2), await view()], [['007 c'], undefined]);
});

test('a refused row is told, and the others are sent again only if the person chose that', async () => {
  list('Ann,a', 'Zoë,rude', 'Nobody,c');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'));
  await runNow();
  assert.equal(alerts()[0].text, `${name}: 1 done, 1 refused, 1 not found`);
  assert.match(alerts()[0].detail, /Row 2.*Too rude/);
  assert.equal((await runNow()).says, '1 done in another run, 1 refused, 1 not found');
  assert.deepEqual(saved(), ['Ann a']);
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--resend');
  await runNow();
  assert.deepEqual(saved(), ['Ann a', 'Ann a']);
});

test('only new rows are sent if the person chose that, quietly, with a report for each run', async () => {
  list('Ann,a', 'Zoë,rude');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--only-new', '--report', inHome('new {{today:yyyy}}.csv'));
  await runNow();
  assert.equal(alerts().length, 1);
  list('Ann,a', 'Zoë,kind');
  await runNow();
  list('Ann,a', 'Zoë,kind', '007,c');
  assert.equal((await runNow()).says, '1 done, 2 done in another run');
  assert.deepEqual([saved(), alerts(), globSync(inHome('new *.csv')).length], [['Ann a', 'Zoë kind', '007 c'], [], 3]);
});

test('a list that was run whole by hand is not sent again by its new schedule', async () => {
  list('Ann,a');
  await perch('run', name, '--each', inHome('rows.csv'));
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'));
  assert.match((await runNow()).says, /has not changed/);
  assert.deepEqual(saved(), ['Ann a']);
});

test('more rows or a changed recipe wait for a new yes, and then go on', async () => {
  list('Ann,a', 'Zoë,b');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--max-rows', '1');
  assert.match((await runNow()).says, /has 2 rows, and you allowed 1/);
  assert.deepEqual(
    [(await view()).waits, alerts()[0].text, saved()],
    ['approval', `${name} waits for your approval`, []],
  );
  await after(() => schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--max-rows', '2'));
  assert.deepEqual([saved(), alerts()], [['Ann a', 'Zoë b'], []]);

  const { path } = await w.rig.command('recipes.get', { session: 'default', name });
  writeFileSync(path, readFileSync(path, 'utf8').replace('"Gold"', '"Basic"'));
  list('007,c');
  assert.match((await runNow()).says, /has changed since you scheduled it/);
  assert.equal(saved().length, 2);
});

test('what pages send as they load needs no question, puts no row in doubt, and does not end a dry run', async () => {
  const beat = w.site.route((_request, response) => response.end());
  const beats = () => w.site.requests.filter(({ url }) => beat.endsWith(url)).length;
  shop.banner = `<script>fetch('${beat}', { method: 'POST' })</script>`;
  await perch('delete', name);
  await teachNote(w.agent, shop, name);
  const before = beats();
  const dry = await perch('run', name, 'customer=Zoë', 'note=a', '--dry-run', '--json');
  assert.match(JSON.parse(dry.stdout).items[0].says, /^Step 5 would send POST \S*\/edit/);
  assert.equal(beats(), before);

  list('Zoë,a', 'Ann,rude');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--report', inHome('beats.csv'));
  await runNow();
  assert.match(readFileSync(inHome('beats.csv'), 'utf8'), /"a","done".*"rude","refused"/s);
  assert.deepEqual(saved(), ['Zoë a']);
  assert.ok(beats() > before);

  shop.saveLabel = 'Leave';
  const { stdout } = await perch('run', name, 'customer=007', 'note=b', '--json');
  assert.equal(JSON.parse(stdout).items[0].status, 'failed');
});

test('an operation that was not taught is asked about, though the session does not ask', async () => {
  const person = await present();
  shop.banner = `<script>onsubmit = () => void fetch('/wipe', { method: 'DELETE', keepalive: true })</script>`;
  await schedule(NEW_YEAR, 'customer=Ann', 'note=a');
  const running = runNow();
  await person.next();
  assert.equal((await w.rig.command('app.status')).questions, 1);
  const { questions } = await person.during(running, 'no');
  assert.match(JSON.stringify(questions), /DELETE .*\/wipe/);
  assert.ok(!w.site.requests.some(({ url }) => url === '/wipe'));
});

test('times that were missed while Perch was quit give one run, which says that it is late', async () => {
  const first = new Date(Date.now() + 3600_000);
  await schedule(`${first.getMinutes()} ${first.getHours()} * * *`, 'customer=Ann', 'note=late');
  await w.rig.quit();
  const file = JSON.parse(readFileSync(inHome('schedules.json'), 'utf8'));
  file.schedules[0].served_until = new Date(Date.now() - 3 * 24 * 3600_000).toISOString();
  writeFileSync(inHome('schedules.json'), JSON.stringify(file));
  await w.rig.launch();
  const { due } = await eventually(async () => (await view()).last);
  assert.ok(Date.parse(due) < Date.now() - 2 * 24 * 3600_000);
  assert.ok(Date.parse((await view()).next) > Date.now());
  assert.match((await perch('list')).stdout, /ok, 1 of 1, late/);
  assert.deepEqual([file.version, saved()], [1, ['Ann late']]);
});

test('a run that a crash cuts off goes on at the next start, and leaves the row in hand in doubt', async (t) => {
  list('Ann,a', 'Zoë,crash', '007,c');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'));
  const { promise: killed, resolve } = Promise.withResolvers();
  t.mock.method(shop, 'vet', async (note) => {
    if (note === 'crash') resolve(await w.rig.kill());
  });
  await w.rig.command('schedules.runNow', { session: 'default', name });
  await killed;
  await w.rig.launch();
  const { says } = await eventually(async () => (await view()).last);
  assert.deepEqual([says, saved()], ['2 done, 1 in doubt', ['Ann a', 'Zoë crash', '007 c']]);
  assert.equal(alerts()[0].text, `${name}: 2 done, 1 in doubt (late)`);
});

test('a run goes on by itself after the sign-in that it asked for, and after Pause', async (t) => {
  const person = await present();
  list('Ann,a', 'Zoë,b', '007,c');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'));
  t.mock.method(shop, 'vet', () => void (shop.signedOut = true), { times: 1 });
  await runNow();
  const [{ text, sign_in }] = alerts();
  assert.deepEqual([text, sign_in, saved()], [`${new URL(shop.url).host} needs you to sign in`, shop.url, ['Ann a']]);

  shop.signedOut = false;
  await person.send('pause.set', { paused: true });
  const login = w.rig.command('sessions.login', { session: 'default', url: `${sign_in}?signed-in` });
  await finishSignIn(w.rig, 'signed-in');
  await login;
  assert.equal((await view()).isRunning, false);
  const { says } = await after(() => person.send('pause.set', { paused: false }));
  assert.deepEqual([says, saved(), alerts()], ['3 done', ['Ann a', 'Zoë b', '007 c'], []]);
});

test('another recipe can give the list, and bad terms are refused with their cause', async () => {
  await w.open('<table><tr><th>customer<th>note<tr><td>007<td>listed</table>');
  await w.agent.ok('web_extract', { selector: 'table' });
  await w.agent.ok('recipe_save', { name: 'due', description: 'Who is due' });
  writeFileSync(inHome('rows.csv'), Buffer.from('customer,note\nZoë,a', 'latin1'));
  for (const [words, cause] of [
    [[], /Give a value for customer, note/],
    [['--each', inHome('none.csv')], /is not there/],
    [['--each', inHome('rows.csv')], /does not say how its text is encoded.*--encoding/],
    [['--each', inHome('rows.csv'), '--report', inHome('rows.csv')], /would replace the list/],
    [['--each-from', 'due', '--output', inHome('no/out.csv')], /cannot be written/],
    [['--each-from', 'due', '--max-rows', 'many'], /takes a number/],
  ] as const)
    assert.match((await perch('schedule', name, '--cron', NEW_YEAR, ...words)).stderr, cause);
  assert.equal(await view(), undefined);

  await schedule(NEW_YEAR, '--each-from', 'DUE');
  assert.equal((await runNow()).says, '1 done');
  await schedule(NEW_YEAR, '--each', inHome('rows.csv'), '--encoding', 'latin1');
  await runNow();
  list('Zoë,now in UTF-8');
  await runNow();
  assert.deepEqual(saved(), ['007 listed', 'Zoë a', 'Zoë now in UTF-8']);
});
