import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { run } from '../support/command.ts';
import { needProgram } from '../support/programs.ts';
import { eventually, Rig } from '../support/rig.ts';
import { isRunning, openFiles, pssMegabytes, timed, withDescendants } from './processes.ts';
import { serveErrands } from './soak-errands.ts';
import { teachScheduledList } from './soak-schedule.ts';
import { runRound, SESSIONS, startSoakSite } from './soak-site.ts';

const CLIENTS = 10;
const ROUNDS = 100;
const ROUNDS_AN_ERRAND = 20;
const SAMPLE_MS = 500;
const MOST_GROWTH = 1.5;

export async function* soakLoad() {
  const xdotool = await needProgram('xdotool', { apt: 'xdotool' });
  using soak = await startSoakSite();
  await using rig = await Rig.start();
  const pid = rig.process.pid!;
  const agents = await Promise.all(Array.from({ length: CLIENTS }, (_, index) => rig.connect(`Client ${index}`)));
  for (const [index, session] of SESSIONS.entries()) await soak.signIn(agents[index], session);
  const errands = serveErrands(soak.site, soak.page);
  const schedule = await teachScheduledList(rig, agents[0], soak.site, SESSIONS[0]);
  let calls = 0;
  const work = (from: number, to: number) =>
    Promise.all(
      agents.map(async (agent, index) => {
        for (let round = from; round <= to; round++) {
          const [session, token] = [SESSIONS[index % SESSIONS.length], `t${index}x${round}`];
          const list = soak.round(session, token);
          if (round % ROUNDS_AN_ERRAND === 2 * index + 1)
            list.push(...errands.files(session, token), ...errands.recipe(session, token, `echo${index}`));
          await runRound(agent, list);
          calls += list.length;
        }
      }),
    );
  const stock = async () => {
    const pids = withDescendants([pid]);
    const windows =
      (await run(xdotool.path, ['search', '--pid', String(pid), '--name', ''])).stdout.split('\n').length - 1;
    return { megabytes: Math.round(pssMegabytes(pids)), processes: pids.length, files: openFiles(pid), windows };
  };

  await work(0, 0);
  const before = await stock();
  const pids = withDescendants([pid]);
  let peak = before.megabytes;
  const sampler = setInterval(() => (peak = Math.max(peak, pssMegabytes(withDescendants([pid])))), SAMPLE_MS);
  await schedule.start();
  const ms = await timed(() => work(1, ROUNDS)).finally(() => clearInterval(sampler));
  const scheduledRuns = await schedule.stop();
  assert.equal(new Set(soak.echoed).size, soak.echoed.length, 'A write reached the site twice.');
  // A file's reader ends a moment after its answer.
  await eventually(() => withDescendants([pid]).length <= before.processes);
  const after = await stock();
  const growth = peak / before.megabytes;
  yield [
    `${CLIENTS} clients in ${SESSIONS.length} sessions`,
    `${calls.toLocaleString('en')} calls in ${Math.round(ms / 1000)} s, files and recipes among them; each answer right`,
  ];
  yield [
    'Writes and schedules meanwhile',
    `${soak.echoed.length.toLocaleString('en')} writes, none sent twice; ${scheduledRuns} scheduled lists, every row saved once`,
  ];
  yield [
    'Memory, after the first pages and at its peak',
    `${before.megabytes} MB and ${Math.round(peak)} MB: ${growth.toFixed(2)} times`,
  ];
  yield [
    'Processes; open files and sockets; windows',
    ['processes', 'files', 'windows'].map((key) => `${before[key]} to ${after[key]}`).join('; '),
  ];
  // The run fails, but goes on: the other trials' results are still wanted.
  if (growth > MOST_GROWTH) {
    console.error(`Memory grew to more than ${MOST_GROWTH} times.`);
    process.exitCode = 1;
  }
  assert.ok(after.windows <= before.windows && after.files < before.files * 1.2);
  assert.doesNotMatch(rig.stderr, /MaxListenersExceeded/);

  await rig.quit();
  await eventually(() => !pids.some(isRunning));
  yield ['Processes left after quitting', `0 of ${pids.length}`];
}

export async function* soakEndless() {
  using soak = await startSoakSite();
  await using rig = await Rig.start();
  const agent = await rig.connect();
  await soak.signIn(agent, 'a');
  function* forEver(chunk: string) {
    for (;;) yield chunk;
  }
  const pages = {
    'A page that streams for ever': soak.site.route((_request, response) =>
      Readable.from(forEver(`<p>${'word '.repeat(10_000)}`)).pipe(
        response.writeHead(200, { 'content-type': 'text/html' }),
      ),
    ),
    'A page that grows for ever': soak.site.page(
      `<body><script>setInterval(() => document.body.insertAdjacentHTML('beforeend', '<p>Row'.repeat(200)))</script>`,
    ),
  };
  for (const [name, url] of Object.entries(pages)) {
    let outcome = '';
    const ms = await timed(async () => {
      const answers = [
        await agent.call('web_navigate', { url, session: 'a' }),
        await agent.call('web_read', { session: 'a' }),
      ];
      outcome = answers.map(({ error = 'ok' }) => `\`${error}\``).join(' and ');
    });
    await runRound(agent, soak.round('a', 'after'));
    yield [name, `Opening and reading gave ${outcome} in ${Math.round(ms / 1000)} s; the next page worked`];
  }
}
