// Usage: npm run bench [-- --write | NAME…]. With names, only those contenders run; `alone` adds Perch's own table.
import assert from 'node:assert/strict';
import { cpus, totalmem } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { countTokens } from 'gpt-tokenizer';
import { DOC_PAGES } from '../support/python-docs.ts';
import {
  CONTENDERS,
  installPeers,
  launch,
  PEERS,
  scratchHome,
  versionOfElectron,
  type Contender,
} from './contenders.ts';
import { named, publish, table } from './figures.ts';
import { LAST_WORDS, servePages } from './pages.ts';
import { measurePerchAlone } from './perch-alone.ts';
import { median, pssMegabytes, timed } from './processes.ts';
import { tokensOfRedrawJob } from './redraw-job.ts';

const ROWS = {
  start: 'Start, open and read a first page (ms)',
  small: 'Open and read a small page (ms)',
  docs: 'Open and read a documentation page (ms)',
  huge: 'The same for `library/stdtypes.html` (ms)',
  gitea: "The same for Gitea's list of issues (ms)",
  click: 'Click, until the effect is seen (ms)',
  rowsClick: 'The same on a page of 5,000 rows (ms)',
  oneLogin: 'Memory, one session (MB)',
  fiveLogins: 'Memory, five separate logins (MB)',
  pageTokens: 'A documentation page (tokens)',
  jobTokens: 'Fifteen clicks in an app that redraws itself (tokens)',
  toolTokens: 'Tool definitions (tokens)',
};
const MEMORY_REST_MS = 2000;
/** The figure of a peer that could not do a row's work. */
const FAILED = Infinity;

const chromium = await installPeers();
await using pages = await servePages();

const chosen = CONTENDERS.filter(({ name }) => named.length === 0 || named.includes(name));
using homes = new DisposableStack();
const entrants = chosen.map((contender) => ({ contender, home: homes.use(scratchHome()).home }));
type Entrant = (typeof entrants)[number];

async function visit(contender: Contender, { call }, url: string) {
  const text = await contender.visit(call, url);
  assert.ok(LAST_WORDS.test(text), `${contender.name} did not read ${url} to its end`);
  return text;
}

/** Each one's median. They take turns, and a different one goes first, so that a slow spell falls on all alike. */
async function inTurns<Each extends { contender: Contender }>(
  all: Each[],
  rounds: number,
  sample: (each: Each, round: number) => Promise<number>,
) {
  const samples = all.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < all.length; turn++) {
      const index = (round + turn) % all.length;
      const each = all[index];
      if (samples[index].includes(FAILED)) continue;
      const excuse = (error: Error) => {
        if (each.contender.role !== 'peer') throw error;
        console.error(error.message.slice(0, 300));
        return FAILED;
      };
      samples[index].push(await sample(each, round).catch(excuse));
    }
  }
  return samples.map((own) => (own.includes(FAILED) ? FAILED : median(own)));
}

async function timeStart({ contender, home }: Entrant) {
  const began = performance.now();
  await using server = await launch(contender, home);
  await visit(contender, server, pages.small());
  return performance.now() - began;
}

async function measureWork() {
  await using stack = new AsyncDisposableStack();
  const running = [];
  for (const { contender, home } of entrants) {
    const server = stack.use(await launch(contender, home));
    await visit(contender, server, pages.small());
    running.push({ contender, server, ref: '', texts: [] as string[] });
  }
  const timeVisits = (rounds: number, url: (round: number) => string) =>
    inTurns(running, rounds, ({ contender, server, texts }, round) =>
      timed(async () => (texts[round] = await visit(contender, server, url(round)))),
    );

  const timeClicks = (rounds: number, url: string) =>
    inTurns(running, rounds, async (each, round) => {
      const { contender, server } = each;
      if (round === 0) [, each.ref] = contender.buttonRef.exec(await visit(contender, server, url))!;
      return timed(async () =>
        assert.ok(
          (await contender.click(server.call, each.ref)).includes(`Clicks: ${round + 1}`),
          `${contender.name} did not tell of its click`,
        ),
      );
    });

  const small = await timeVisits(31, pages.small);
  const click = await timeClicks(31, pages.small());
  const docs = await timeVisits(3 * DOC_PAGES.length, pages.docs);
  const pageTokens = running.map(({ texts }) =>
    median(texts.slice(0, DOC_PAGES.length).map((text) => countTokens(text))),
  );
  const huge = await timeVisits(9, pages.huge);
  const gitea = await timeVisits(15, pages.gitea);
  const rowsClick = await timeClicks(9, pages.rows);
  const jobTokens = await inTurns(running, 1, async ({ contender, server }) =>
    contender.role === 'limit' ? NaN : tokensOfRedrawJob(contender, server.call, pages.redraws),
  );
  const toolTokens = [];
  for (const { server } of running) {
    const { tools } = await server.client.listTools();
    const definitions = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    toolTokens.push(countTokens(JSON.stringify(definitions)));
  }
  return { small, click, rowsClick, docs, huge, gitea, pageTokens, jobTokens, toolTokens };
}

/** Each runs alone here: the peers' Chromiums would share pages, and so lower each other's PSS. */
async function measureMemory({ contender, home }: Entrant, logins: number) {
  await using stack = new AsyncDisposableStack();
  const servers = [];
  for (let login = 0; login < logins; login++) {
    if (login > 0 && contender.openSeparately)
      await contender.openSeparately(servers[0].call, pages.small(), `s${login}`);
    else {
      servers.push(stack.use(await launch(contender, home)));
      await visit(contender, servers.at(-1), pages.small());
    }
  }
  await delay(MEMORY_REST_MS);
  return pssMegabytes([...new Set((await Promise.all(servers.map((each) => each.pids()))).flat())]);
}

console.error('Measuring…');
for (const entrant of entrants) await timeStart(entrant);
const results: Record<keyof typeof ROWS, number[]> = {
  start: await inTurns(entrants, 11, timeStart),
  ...(await measureWork()),
  oneLogin: await inTurns(entrants, 1, (entrant) => measureMemory(entrant, 1)),
  fiveLogins: await inTurns(entrants, 1, (entrant) => measureMemory(entrant, 5)),
};

const rows = Object.entries(ROWS).map(([key, label]) => {
  const figures: number[] = results[key];
  const peers = figures.filter((figure, index) => chosen[index].role === 'peer' && figure !== FAILED);
  const share = chosen[0].role === 'ours' && peers.length > 0 ? figures[0] / Math.min(...peers) : undefined;
  return [
    label,
    ...figures.map((figure) =>
      figure === FAILED ? 'failed' : Number.isNaN(figure) ? '' : Math.round(figure).toLocaleString('en'),
    ),
    share?.toFixed(2) ?? '',
  ];
});
await publish(
  'machine',
  `Measured on ${cpus().length} cores of ${cpus()[0].model} with ${Math.round(totalmem() / 2 ** 30)} GiB, on Electron ${versionOfElectron()} and Node ${process.versions.node}.
The peers were ${PEERS.map((peer) => peer.replace(/(?<=.)@/, ' ')).join(', ')}, on ${chromium}.`,
);
await publish(
  'peers',
  table([['Work', ...chosen.map(({ name }) => name), 'Perch as a share of the best peer'], ...rows]),
);
if (named.length === 0 || named.includes('alone'))
  await publish('alone', table([['Work', 'Result'], ...Object.entries(await measurePerchAlone(pages))]));
