import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openPanel } from '../support/panel.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });

async function person(command: string, input: object = {}) {
  const { page } = await openPanel(w.rig);
  const reply = await page.evaluate(([name, given]) => window.perch.send(name, given), [command, input] as const);
  assert.ok(reply.ok, reply.message);
  return reply.result;
}

/** A button whose presses the server counts. */
function counter() {
  const url = w.site.page('');
  return {
    html: `<button onclick="fetch('${url}')">Pay</button>`,
    presses: () => w.site.requests.filter((request) => url.endsWith(request.url)).length,
  };
}

const click = { tool: 'web_click', arguments: { selector: 'button' } };
const hover = { tool: 'web_hover', arguments: { selector: 'button' } };

test('under "Ask me", no step runs twice, whether the batch is repeated whole or only its rest', async (t) => {
  t.after(() => person('permissions.set', { app: 'Asker', level: null }));
  for (const way of ['whole', 'whole, reconnecting', 'rest']) {
    const { html, presses } = counter();
    let agent = await w.rig.connect('Asker');
    await person('permissions.set', { app: 'Asker', level: 'act' });
    await agent.ok('web_navigate', { url: w.site.page(html), session: way.replace(',', '') });
    await person('permissions.set', { app: 'Asker', level: 'ask' });
    let steps = [click, hover];
    for (let round = 0; ; round++) {
      const answer = await agent.call('web_batch', { steps, session: way.replace(',', '') });
      if (answer.ok) break;
      assert.deepEqual([answer.error, answer.completed], ['waiting_for_person', round], answer.text);
      if (way === 'rest') steps = steps.slice(answer.completed);
      if (way.includes('reconnecting')) {
        await agent.close();
        agent = await w.rig.connect('Asker');
      }
      const { page } = await openPanel(w.rig);
      const approvals = await page.evaluate(
        () =>
          new Promise((resolve) =>
            window.perch.follow(
              ({ state: { permissions } }) => permissions.approvals.length > 0 && resolve(permissions.approvals),
            ),
          ),
      );
      await person('approvals.answer', { id: approvals[0].id, answer: 'once' });
    }
    assert.equal(presses(), 1, way);
    await agent.close();
  }
});

test('a batch that Pause stops says which steps ran, and whether the last may have acted', async () => {
  const { html, presses } = counter();
  const stuck = w.site.neverAnswers();
  const pauseDuring = async (steps: object[], reached: () => Promise<unknown>) => {
    const waiting = reached();
    const batch = w.agent.fails('paused', 'web_batch', { steps });
    await waiting;
    await person('pause.set', { paused: true });
    const { completed, results, message } = await batch;
    await person('pause.set', { paused: false });
    assert.deepEqual([completed, results.map(({ ok }) => ok)], [1, [true, false]]);
    return message;
  };
  await w.open(`${html}<a href="${stuck}">Go</a>`);
  const steps = [click, { tool: 'web_wait_for', arguments: { text: 'Paid' } }];
  const clicks = async () => (await w.rig.command('log.rows')).filter(({ tool }) => tool === 'web_click').length;
  const before = await clicks();
  assert.match(await pauseDuring(steps, () => eventually(async () => (await clicks()) > before)), /same batch/);
  await w.value('document.body.insertAdjacentHTML("beforeend", "<p>Paid")');
  assert.equal((await w.agent.ok('web_batch', { steps })).completed, 2);
  assert.equal(presses(), 1);
  await w.agent.ok('web_batch', { steps });
  assert.equal(presses(), 2);

  const leaving = [hover, { tool: 'web_click', arguments: { selector: 'a' } }];
  assert.match(await pauseDuring(leaving, () => w.site.requested(stuck)), /Step 2 may have taken effect/);
});
