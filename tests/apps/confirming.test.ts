/** With confirm_changes on, nothing is changed until the person has allowed it. The site's own count is the judge. */
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { assertAccessible, openPanel } from '../support/panel.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
let panel: Awaited<ReturnType<typeof openPanel>>;
const card = () => panel.page.getByRole('region', { name: 'A change waits for you' });
const question = () => card().innerText();
const click = (selector: string) => w.agent.call('web_click', { selector });

async function answer(name: string) {
  const button = (await card().getByRole('button', { name, exact: true }).elementHandle())!;
  await button.click();
  await button.waitForElementState('hidden');
}

/** An address that takes writes, with the bodies of those that have reached it. */
function endpoint() {
  const got: string[] = [];
  const url = w.site.route(async (request, response) => {
    if (request.method !== 'GET') got.push((await request.toArray()).join(''));
    response.writeHead(200, { 'content-type': 'text/html' }).end('Thanks');
  });
  return { url, path: new URL(url).pathname, got };
}

before(async () => {
  await eventually(() => w.agent);
  // A page that is open already must be held too.
  await w.open('<p>Open');
  await w.rig.set('sessions.default.confirm_changes', true);
  panel = await openPanel(w.rig);
});

test('a form is shown with its secrets masked, and is sent once, only when allowed', async () => {
  const order = endpoint();
  await w.open(`<form method=post action="${order.url}"><label>Amount <input name=amount value="12 <b>euros</b>"></label>
    <input type=password name=pin aria-label=PIN value=hunter2hunter2><button>Go on</button></form>`);
  const refused = click('button');
  assert.match(
    await question(),
    /asks to click button "Go on"[^]*default\s+Amount\s+12 <b>euros<\/b>\s+PIN\s+•+\s+Details\s+Always Allow POST \/p\d+ by "Go on"/,
  );
  await card().getByText('Details').click();
  await card().getByText(`POST ${order.url}`).waitFor();
  await card().getByRole('button', { name: 'Enlarge the picture' }).click();
  await panel.page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();
  await card().getByRole('img', { name: 'target ringed' }).waitFor();
  assert.doesNotMatch(await panel.page.content(), /hunter2/);
  await w.agent.fails('waiting_for_person', 'web_read');
  await card().getByRole('button', { name: 'Allow', exact: true }).click({ trial: true });
  await assertAccessible(panel.page);
  await answer('Don’t Allow');
  assert.equal((await refused).error, 'not_permitted');
  assert.deepEqual(order.got, []);

  const allowed = w.agent.ok('web_type', { selector: '[name=amount]', text: '5', submit: true });
  assert.match(await question(), /asks to send a form[^]*Amount\s+5/);
  await answer('Allow');
  assert.equal((await allowed).navigation.ok, true);
  assert.equal(order.got.length, 1);
});

test('a field that changes while the person looks makes a new question', async () => {
  const order = endpoint();
  const changed = Promise.withResolvers<void>();
  const signal = w.site.route((_, response) => void changed.promise.then(() => response.end()));
  const ack = w.site.page('');
  await w.open(`<form method=post action="${order.url}"><input id=a name=amount aria-label=Amount value=5>
    <button onmouseover="onmouseover = null; fetch('${signal}').then(() => { a.value = 500; fetch('${ack}') })">Pay</button></form>`);
  const call = click('button');
  assert.match(await question(), /Amount\s+5$/m);
  changed.resolve();
  await w.site.requested(ack);
  await answer('Allow');
  await card().getByText('500', { exact: true }).waitFor();
  assert.deepEqual(order.got, []);
  await answer('Allow');
  assert.equal((await call).ok, true);
  assert.deepEqual(order.got, ['amount=500']);
});

test('a write is held whatever its button is called, and whatever sends it', async () => {
  const script = (source: string) => w.site.page(source, { headers: { 'content-type': 'text/javascript' } });
  const ways = (url: string): Record<string, string> => {
    const post = `fetch('${url}', { method: 'POST', body: 'x', mode: 'no-cors' })`;
    const form = `<form id=f method=post action="${url}"><input type=hidden name=x></form>`;
    const button = (code: string) => `<button onclick="${code}">Look</button>`;
    return {
      fetch: button(`fetch('${url}', { method: 'DELETE' })`),
      blocking: button(`const request = new XMLHttpRequest(); request.open('PUT', '${url}', false); request.send('x')`),
      form: form + button('f.submit()'),
      timer: button(`setTimeout(() => ${post}, 300)`),
      worker: button(`new Worker('${script(post)}')`),
      shared: button(`new SharedWorker('${script(post)}')`),
      popup: button(`window.open('${w.site.page(`Popup<script>${post}</script>`)}')`),
      frame: `<iframe src="${w.site.elsewhere(w.site.page(`<script>onmessage = () => ${post}</script>`))}"></iframe>${button("frames[0].postMessage('', '*')")}`,
    };
  };
  for (const way of Object.keys(ways(''))) {
    for (const allows of way === 'form' || way === 'blocking' ? [false, true] : [false]) {
      const target = endpoint();
      await w.open(ways(target.url)[way]);
      const call = click('button');
      await card().getByText(target.url).waitFor({ state: 'attached' });
      assert.deepEqual(target.got, [], way);
      await answer(allows ? 'Allow' : 'Don’t Allow');
      const { ok, error, text } = await call;
      const next = await w.agent.ok('web_read');
      // A write may start after the answer has gone, and then the next answer tells of it.
      if (!/Not sent, whatever the page shows/.test(next.text))
        assert.deepEqual([ok, error], allows ? [true, undefined] : [false, 'not_permitted'], `${way}: ${text}`);
      if (!allows) assert.match(next.content, /Look/, way);
      assert.equal(target.got.length, Number(allows), way);
    }
  }
});

test('browsing, searching, beacons and GraphQL queries ask nothing', async () => {
  const [api, next] = [endpoint(), w.site.page('Found')];
  await w.open(`<button onclick="navigator.sendBeacon('${api.url}', 'seen'); fetch('${api.url}', { method: 'POST', body: JSON.stringify({ query: '{ me }' }) })">More</button>
    <form action="${next}"><input name=q></form><a href="${next}">Delete old branches</a>`);
  assert.equal((await click('button')).ok, true);
  await eventually(() => api.got.length === 2);
  await w.agent.ok('web_type', { selector: 'input', text: 'tea', submit: true });
  await w.agent.ok('web_tabs', { action: 'back' });
  assert.equal((await click('a')).navigation.url, next);
});

test('a named control and its confirm box ask once; a script and a lone confirm box ask too', async () => {
  const gone = endpoint();
  const onclick = `confirm('Sure?') && fetch('${gone.url}', { method: 'POST' })`;
  await w.open(
    `<button id=a onclick="${onclick}">Delete customer</button><button id=b onclick="${onclick}">×</button>`,
  );
  const call = click('#a');
  await answer('Allow');
  assert.equal((await call).dialog.type, 'confirm');
  await w.agent.ok('web_dialog', { accept: true });
  await click('#b');
  const accepting = w.agent.fails('not_permitted', 'web_dialog', { accept: true });
  assert.match(await question(), /The page asks\s+Sure\?/);
  await answer('Don’t Allow');
  await accepting;
  await w.agent.ok('web_dialog', { accept: false });
  const running = w.agent.fails('not_permitted', 'web_eval', { js: `fetch('${gone.url}', { method: 'POST' })` });
  await card().getByText('fetch(').waitFor();
  await answer('Don’t Allow');
  await running;
  assert.equal(gone.got.length, 1);
});

test('Always Allow holds for that request alone, until it is revoked', async () => {
  const [star, other] = [endpoint(), endpoint()];
  await w.open(
    [star, other]
      .map(({ url }, index) => `<button id=b${index} onclick="fetch('${url}', { method: 'POST' })">★</button>`)
      .join(''),
  );
  const first = click('#b0');
  await answer(`Always Allow POST ${star.path}`);
  await first;
  assert.equal((await click('#b0')).ok, true);
  const second = click('#b1');
  await answer('Don’t Allow');
  await second;
  await panel.show('Settings');
  await panel.button(`Revoke POST ${star.path}`).click();
  await panel.settled();
  const third = click('#b0');
  await answer('Don’t Allow');
  await third;
  assert.deepEqual([star.got.length, other.got.length], [2, 0]);
});

test('Pause, or closing the tab, sends nothing, in a batch too', async () => {
  const target = endpoint();
  const stops = {
    paused: async () => {
      await panel.button('Pause').click();
      await panel.button('Resume').click();
    },
    closed: () => w.agent.ok('web_tabs', { action: 'close' }),
  };
  for (const name of ['Look', 'Send'])
    for (const stop of Object.values(stops)) {
      await w.open(`<button onclick="fetch('${target.url}', { method: 'POST', keepalive: true })">${name}</button>`);
      const call = w.agent.call('web_batch', { steps: [{ tool: 'web_click', arguments: { selector: 'button' } }] });
      await card().waitFor();
      await stop();
      assert.equal((await call).ok, false);
      await card().waitFor({ state: 'detached' });
    }
  await w.open('<p>Later');
  assert.deepEqual(target.got, []);
});

test('a write that a service worker passes on or makes up is held', async () => {
  const target = endpoint();
  const worker = w.site.page(
    `onactivate = () => clients.claim();
    onfetch = (event) => { if (event.request.url.endsWith('look')) event.respondWith(fetch('${target.url}', { method: 'POST' })) };`,
    { headers: { 'content-type': 'text/javascript' } },
  );
  await w.open(`<button onclick="fetch('look')">Look</button><script>navigator.serviceWorker.register('${worker}');
    navigator.serviceWorker.oncontrollerchange = () => document.body.append('Ready')</script>`);
  await w.agent.ok('web_wait_for', { text: 'Ready' });
  const call = click('button');
  await card().getByText(target.url).waitFor();
  await answer('Don’t Allow');
  assert.equal((await call).error, 'not_permitted');
  assert.deepEqual(target.got, []);
});

test('a cloud app is asked about as a local one is', async () => {
  const target = endpoint();
  await turnOnConnector(w.rig, [new URL(target.url).host]);
  const remote = await remoteAgent(w.rig, 'Far app');
  await remote.ok('web_navigate', {
    url: w.site.page(`<button onclick="fetch('${target.url}', { method: 'PUT' })">★</button>`),
  });
  for (const [name, sent] of [
    ['Don’t Allow', 0],
    ['Allow', 1],
  ] as const) {
    const call = remote.call('web_click', { selector: 'button' });
    assert.match(await question(), /Far app/);
    await answer(name);
    assert.deepEqual([(await call).ok, target.got.length], [sent === 1, sent]);
  }
  await remote.close();
});

test('no command answers a question', async () => {
  await assert.rejects(w.rig.command('changes.answer' as never, { id: '', answer: 'allow' } as never), /command/i);
});

test('the log says what was done, without what was typed, and keeps pictures only while it is told to', async () => {
  const order = endpoint();
  const pictures = () => readdirSync(join(w.rig.home.root, 'pictures'));
  const shop = { session: 'shop' };
  await w.rig.set('keep_pictures_days', 1);
  await w.open(
    `<form method=post action="${order.url}"><input aria-label=Email name=to><button>Order "now"</button></form>`,
    shop,
  );
  await w.agent.ok('web_type', { selector: 'input', text: 'ada@example.com', ...shop });
  await w.agent.ok('web_click', { selector: 'button', ...shop });
  const rows = await w.rig.command('log.rows', { limit: 2 });
  assert.deepEqual(
    rows.map(({ did }) => did),
    [['Typed in "Email"'], [`Clicked button "Order 'now'"`, `Sent POST ${order.path}`]],
  );
  assert.doesNotMatch(JSON.stringify(rows), /ada@/);

  await panel.show('Activity');
  await panel.page.getByRole('row', { name: /Clicked button "Order/ }).click();
  const strip = panel.page.getByRole('group', { name: 'Film strip' });
  await strip.getByText('2 of 2').waitFor();
  await strip.getByRole('button', { name: 'Earlier' }).click();
  await strip.getByText('1 of 2').waitFor();
  await strip.getByRole('img').first().waitFor();
  await assertAccessible(panel.page);
  assert.equal(pictures().length, 2);
  await w.agent.ok('web_session_delete', { ...shop, confirm: true });
  assert.deepEqual(pictures(), []);

  await w.open('<button>More</button>');
  for (const forget of [() => w.rig.command('log.clear', {}), () => w.rig.set('keep_pictures_days', 0)]) {
    await click('button');
    await eventually(() => pictures().length === 1);
    await forget();
    assert.deepEqual(pictures(), []);
  }
});
