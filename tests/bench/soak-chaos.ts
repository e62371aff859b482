import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { Rig, type Agent } from '../support/rig.ts';
import { commandLineOf, threadsOf, withDescendants } from './processes.ts';
import { runRound, SESSIONS, startSoakSite } from './soak-site.ts';

const FAULTS = ['renderer', 'network process', 'app', 'frozen page', 'cancelled call', 'vanished client'];
const DEADLINE_MS = 31_000;
const TELLS_OF_LOSS = /^notes: .*(still pending|Failed to fetch|No answer came)/m;

export async function* soakChaos() {
  using soak = await startSoakSite();
  await using rig = await Rig.start();
  await rig.set('sessions.a.allowlist', ['127.0.0.1']);
  const connectAll = () => Promise.all(SESSIONS.map(() => rig.connect()));
  let agents = await connectAll();
  for (const [index, session] of SESSIONS.entries()) await soak.signIn(agents[index], session);
  // Logins are promised to outlast a crash two seconds after they are made.
  await delay(2000);
  const failures = new Map<string, number>();
  /** The tokens of lost requests that no answer listed as writes, which the site must not have got. */
  const unsent: string[] = [];
  let [calls, slowestMs] = [0, 0];

  /** Any call may fail while a fault strikes, but one that says ok must be right. */
  async function attempt(agent: Agent, session: string, token: string, mayLoseRequests: boolean, signal?: AbortSignal) {
    for (const [tool, input, words] of soak.round(session, token)) {
      const start = performance.now();
      const answer = await agent.call(tool, input, { signal }).catch(() => undefined);
      slowestMs = Math.max(slowestMs, performance.now() - start);
      calls++;
      const text = answer?.text ?? '';
      // A click still happens while the network process is dying, but its request may fail or never end.
      const isLost = mayLoseRequests && tool === 'web_click' && !text.includes(words) && TELLS_OF_LOSS.test(text);
      if (isLost && !/^writes: /m.test(text)) unsent.push(token);
      const error = isLost ? 'request lost' : answer ? /^error: (\w+)/m.exec(text)?.[1] : 'cut off';
      if (error) return void failures.set(error, (failures.get(error) ?? 0) + 1);
      assert.ok(answer.text.includes(words), `${tool} should hold ${words}:\n${answer.text.slice(0, 500)}`);
    }
  }

  /** The page tells the site, with a request that blocks it, just before it starts an endless loop. */
  async function freeze(agent: Agent, session: string) {
    const frozen = Promise.withResolvers<void>();
    const url = soak.site.route((_request, response) => response.end(frozen.resolve));
    const js = `setTimeout(() => { const tell = new XMLHttpRequest(); tell.open('GET', '${url}', false); tell.send(); for (;;); }, 1001)`;
    await agent.ok('web_eval', { js, session });
    await frozen.promise;
  }

  function killOne(fits: (pid: number) => boolean, choice: number) {
    const pids = withDescendants([rig.process.pid!]).slice(1).filter(fits);
    process.kill(pids[choice % pids.length], 'SIGKILL');
  }

  const plan = fc.sample(fc.tuple(fc.nat(400), fc.nat(100)), { seed: 7, numRuns: 10 * FAULTS.length, unbiased: true });
  for (const [index, [afterMs, choice]] of plan.entries()) {
    const [fault, victim] = [FAULTS[index % FAULTS.length], choice % SESSIONS.length];
    const cancel = new AbortController();
    if (fault === 'frozen page') await freeze(agents[victim], SESSIONS[victim]);
    const attempts = agents.map((agent, at) =>
      attempt(
        agent,
        SESSIONS[at],
        `during${index}x${at}`,
        fault === 'network process',
        at === victim ? cancel.signal : undefined,
      ),
    );
    await delay(afterMs);
    if (fault === 'renderer') killOne((pid) => threadsOf(pid).includes('Compositor'), choice);
    if (fault === 'network process') killOne((pid) => commandLineOf(pid).includes('NetworkService'), choice);
    if (fault === 'app') await rig.kill();
    if (fault === 'cancelled call') cancel.abort();
    if (fault === 'vanished client') await agents[victim].close();
    await Promise.all(attempts);
    // A fault that came after the last call must have been noticed before the next one counts.
    await delay(200);
    if (fault === 'app') agents = await rig.launch().then(connectAll);
    if (fault === 'vanished client') agents[victim] = await rig.connect();
    await Promise.all(
      agents.map((agent, at) => runRound(agent, soak.round(SESSIONS[at], `after${index}x${at}`))),
    ).catch((cause) => {
      throw new Error(`After fault ${index} (${fault})`, { cause });
    });
  }
  assert.deepEqual(
    unsent.filter((token) => soak.echoed.includes(token)),
    [],
  );
  assert.deepEqual(await rig.command('settings.get', { key: 'sessions.a.allowlist' }), ['127.0.0.1']);
  yield [
    `Ten each of: ${FAULTS.join(', ')}`,
    `${calls} calls meanwhile, none wrong; the slowest took ${(slowestMs / 1000).toFixed(1)} s`,
  ];
  yield ['How those calls failed', [...failures].map(([code, count]) => `${code} ${count}`).join(', ')];
  yield ['After each fault', 'The next calls worked in every session, with its login; the settings stayed'];
  assert.ok(slowestMs < DEADLINE_MS && !failures.has('internal_error'));
}
