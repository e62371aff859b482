/** What only Perch is measured for. */
import { setTimeout as delay } from 'node:timers/promises';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { Rig, type Agent } from '../support/rig.ts';
import { Site } from '../support/site.ts';
import { cpuSeconds, median, timed, withDescendants } from './processes.ts';
import { measureGiteaItem, measureRecipePace } from './recipe-pace.ts';

const IDLE_SECONDS = 30;
/** Chromium goes on collecting a page's garbage for about this long. */
const REST_MS = 60_000;

async function medianMs(work: () => Promise<unknown>, rounds = 15) {
  const times = [];
  for (let round = 0; round <= rounds; round++) times.push(await timed(work));
  return `${median(times.slice(1)).toFixed(0)} ms`;
}

export async function measurePerchAlone({ origin: docsUrl, giteaServer }) {
  const [rig, site] = await Promise.all([Rig.start(), Site.start()]);
  const figures: Record<string, string> = {};
  try {
    await turnOnConnector(rig, [new URL(docsUrl).host]);
    await rig.set('sessions.listed.allowlist', ['127.0.0.1']);
    const [local, remote] = [await rig.connect(), await remoteAgent(rig, 'bench')];
    const visit = (agent: Agent, url: string, session = 'default') =>
      agent.ok('web_navigate', { url, session }).then(() => agent.read({ session, max_chars: 100_000 }));
    const page = `${docsUrl}/library/json.html`;
    await medianMs(() => visit(local, page));
    figures['Documentation page, local caller'] = await medianMs(() => visit(local, page));
    figures['The same, under an allowlist'] = await medianMs(() => visit(local, page, 'listed'));
    figures['The same, through the connector'] = await medianMs(() => visit(remote, page));

    const rows = (count: number) => site.page('<p>A row of <b>words</b>, with <a href=#>a link</a>.</p>'.repeat(count));
    const [small, big, huge] = [rows(1), rows(2000), rows(20_000)];
    figures['A page of 2,000 rows'] = await medianMs(() => visit(local, big), 5);
    figures['A page of 20,000 rows'] = await medianMs(() => visit(local, huge), 3);
    figures['A later part of that page'] = await medianMs(() => local.read({ offset: 300_000 }));
    await visit(local, small, 'listed');
    const busy = { with: true };
    const loading = visit(local, huge).finally(() => (busy.with = false));
    const waits = [];
    while (busy.with) waits.push(await timed(() => local.read({ session: 'listed' })));
    await loading;
    figures['Slowest read in another session meanwhile'] = `${Math.max(...waits).toFixed(0)} ms`;

    const form = site.page('<textarea></textarea>');
    for (const [label, lineEnd] of Object.entries({ 'Typing 50,000 lines': '\n', 'The same text on one line': ' ' })) {
      const times = [];
      for (let round = 0; round < 5; round++) {
        await local.ok('web_navigate', { url: form });
        times.push(
          await timed(() => local.ok('web_type', { selector: 'textarea', text: `A line${lineEnd}`.repeat(50_000) })),
        );
      }
      figures[label] = `${median(times).toFixed(0)} ms`;
    }

    Object.assign(figures, await measureRecipePace(local, site), await measureGiteaItem(local, giteaServer));

    for (const agent of [remote, local]) await agent.ok('web_session_close');
    for (const session of ['default', 'listed', 'c', 'd', 'e']) await visit(local, page, session);
    await delay(REST_MS);
    const pids = withDescendants([rig.process.pid!]);
    const before = cpuSeconds(pids);
    await delay(IDLE_SECONDS * 1000);
    figures['Idle CPU, five tabs'] = `${((100 * (cpuSeconds(pids) - before)) / IDLE_SECONDS).toFixed(2)}% of a core`;
  } finally {
    site.close();
    await rig.stop();
  }
  return figures;
}
