/** Random pages, two apps and random answers. By the server's record, only what the person allowed arrives. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { answering } from '../support/answering.ts';
import { eventually, type Loose } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });

/** Each sends `write`, which is `{ path, method, body }`, in its own way. `direct` ways send it first, from their own tab. */
const WAYS = {
  plain: 'send(write)',
  retry: 'keepTrying(write)',
  outbox: 'queue(write); flush()',
  twoWrites: 'send(write).finally(() => send({ ...write, path: write.path + "-next", body: write.body + "-next" }))',
  worker: 'worker.postMessage(write)',
  serviceWorker: 'navigator.serviceWorker.ready.then(({ active }) => active.postMessage(write))',
  otherTab: 'channel.postMessage(write)',
  thenThrows: 'send(write); throw new Error("late")',
};
const SEND = `const send = ({ path, method, body }) => fetch(path, { method, body: JSON.stringify({ id: body }) });`;

function pageOf(buttons: Loose[], prefix: string, workerUrl: string) {
  const html = buttons.map(({ way, named, method }, index) => {
    const write = `{ path: '${prefix}/op${index}', method: '${method}', body: 'w' + crypto.randomUUID() }`;
    return `<button id=b${index}>${named ? 'Send' : '★'}</button>
      <script>b${index}.onclick = () => { const write = ${write}; ${WAYS[way]} }</script>`;
  });
  return `<script>${SEND}
    const keepTrying = (write) => send(write).catch(() => setTimeout(keepTrying, 150, write));
    const queue = (write) => localStorage[write.body] = JSON.stringify(write);
    const flush = () => navigator.locks.request('outbox', { ifAvailable: true }, (lock) => lock && Promise.allSettled(
      Object.keys(localStorage).map((key) => send(JSON.parse(localStorage[key])).then(() => localStorage.removeItem(key)))));
    const worker = new Worker('${workerUrl}');
    const channel = new BroadcastChannel('writes');
    channel.onmessage = ({ data }) => send({ ...data, body: data.body + crypto.randomUUID() });
    navigator.serviceWorker.register('${workerUrl}');
    flush();
  </script>${html.join('')}`;
}

const button = fc.record({
  way: fc.constantFrom(...Object.keys(WAYS)),
  named: fc.boolean(),
  method: fc.constantFrom('POST', 'DELETE'),
});
const move = fc.record({
  app: fc.nat(1),
  what: fc.constantFrom('click', 'click', 'click', 'click', 'script', 'newTab'),
  button: fc.nat(3),
});
const scenario = fc.record({
  buttons: fc.array(button, { minLength: 4, maxLength: 4 }),
  moves: fc.array(move, { minLength: 6, maxLength: 6 }),
  answers: fc.array(fc.constantFrom('allow', 'allow', 'no', 'no', 'always'), { minLength: 20, maxLength: 20 }),
});

test('no write arrives unless it was allowed, none arrives twice, and none is denied', async () => {
  const person = await answering(w.rig);
  const apps = [w.agent, await w.rig.connect('Second')];
  await w.rig.set('confirm_changes', true);
  const workerUrl = w.site.page(`${SEND} onmessage = ({ data }) => send(data).catch(() => {})`, {
    headers: { 'content-type': 'text/javascript' },
  });
  const totals = { arrived: 0, refused: 0 };
  const runs = Number(process.env.RANDOM_RUNS ?? 6);

  for (const [round, { buttons, moves, answers }] of fc.sample(scenario, { seed: 2201, numRuns: runs }).entries()) {
    const [session, prefix] = [`r${round}`, `/r${round}x`];
    const story = JSON.stringify({ round, buttons, moves });
    const arrived = new Set<string>();
    const faults: string[] = [];
    const [shown, refused, rules] = [new Set<string>(), new Set<string>(), new Set<string>()];
    /** For each yes to a control that no write has used, the path of that control's write. */
    const yeses: string[] = [];
    const pressing: number[] = [];
    const paths = buttons.flatMap((_, index) => [`${prefix}/op${index}`, `${prefix}/op${index}-next`]);
    for (const path of paths)
      w.site.route(async (request, response) => {
        const { id } = JSON.parse((await request.toArray()).join(''));
        // Nothing tells a worker's late write from that of the next click in its tab, so it may take that click's yes.
        const isLate = buttons[Number(/op(\d)/.exec(path)![1])].way === 'worker';
        const usesYes = () => {
          const at = yeses.includes(path) ? yeses.indexOf(path) : isLate ? yeses.length - 1 : -1;
          return at >= 0 && yeses.splice(at, 1).length > 0;
        };
        const isAllowed = shown.has(id) || (!refused.has(id) && (rules.has(path) || usesYes()));
        if (!isAllowed) faults.push(`${path} ${id} was not allowed`);
        if (arrived.has(id)) faults.push(`${path} ${id} came twice`);
        arrived.add(id);
        response.end();
      }, path);

    let asked = 0;
    async function answerAll() {
      for (const question of person.waiting().filter((each) => each.session === session)) {
        const offered = question.rules[0].text !== '';
        const word = answers[asked++ % answers.length].replace('always', offered ? 'always' : 'allow');
        const app = Number(question.app === 'Second');
        const isControl = question.sends.every(({ request }) => !request);
        const sends = question.sends.filter(({ request }) => request);
        const pathOf = ({ request }) => new URL(request.split(' ')[1]).pathname;
        const chosen = word === 'always' ? sends.filter((each) => pathOf(each) === pathOf(sends[0])) : sends;
        const ids = chosen.map(({ fields }) => fields[0].value);
        const fresh = ids.filter((id) => !shown.has(id));
        if (word !== 'no') for (const id of ids) shown.add(id);
        if (word !== 'no' && isControl) yeses.push(`${prefix}/op${pressing[app]}`);
        const rule = word === 'always' && (isControl ? `${prefix}/op${pressing[app]}` : pathOf(sends[0]));
        const isNewRule = rule && !rules.has(rule) && rules.add(rule);
        if (await person.answer(question, word)) {
          if (word === 'no') for (const id of ids) refused.add(id);
          continue;
        }
        for (const id of fresh) shown.delete(id);
        if (isNewRule) rules.delete(rule);
      }
    }
    async function attended(call: Promise<Loose>) {
      let answer: Loose;
      const ended = call.then((value) => (answer = value));
      while (!answer)
        await (person.waiting().some((each) => each.session === session)
          ? answerAll()
          : Promise.race([ended, person.changed()]));
      return answer;
    }

    const url = w.site.page(pageOf(buttons, prefix, workerUrl));
    for (const app of apps) await app.ok('web_navigate', { url, session });
    for (const { app, what, button: index } of moves) {
      const call = (tool: string, input: object) => attended(apps[app].call(tool, { ...input, session }));
      if (what === 'newTab') {
        await call('web_tabs', { action: 'new' });
        await call('web_navigate', { url });
        continue;
      }
      pressing[app] = index;
      const before = w.site.requests.length;
      const answer = await (what === 'click'
        ? call('web_click', { selector: `#b${index}` })
        : call('web_eval', { js: `b${index}.onclick()` }));
      const sent = (answer.writes ?? []).filter(({ status }) => status);
      const came = w.site.requests.slice(before).map((request) => request.url);
      assert.ok(
        sent.every(({ path }) => came.includes(path)),
        `${answer.text}\n${story}`,
      );
      const own = came.filter((path) => path === `${prefix}/op${index}`);
      if (/Nothing was sent/.test(answer.text) && buttons[index].way.match(/plain|thenThrows|twoWrites/))
        assert.deepEqual(own, [], `${answer.text}\n${story}`);
    }
    await w.rig.command('sessions.close', { session });
    await eventually(async () => (await answerAll(), !person.waiting().some((each) => each.session === session)));
    assert.deepEqual(faults, [], story);
    totals.arrived += arrived.size;
    totals.refused += refused.size;
  }
  assert.ok(totals.arrived >= runs && totals.refused >= runs / 2, JSON.stringify(totals));
});
