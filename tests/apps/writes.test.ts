/** What was sent, and what the person allowed. The server's record is the judge. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { WebSocketServer } from 'ws';
import { answering, valuesOf } from '../support/answering.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
let person: Awaited<ReturnType<typeof answering>>;
let sessions = 0;

before(async () => {
  await eventually(() => w.agent);
  person = await answering(w.rig);
});

/** A session of its own, and addresses that record the writes that reach them. */
async function scene(confirms = true) {
  const session = `s${++sessions}`;
  await w.rig.set(`sessions.${session}.confirm_changes`, confirms);
  const got: string[] = [];
  const call = (tool: string, input: object = {}) => w.agent.call(tool, { ...input, session });
  return {
    session,
    got,
    call,
    shows: (input: object) => w.agent.ok('web_wait_for', { ...input, session }),
    open: (html: string) => call('web_navigate', { url: w.site.page(html) }),
    click: (selector: string, ...answers: string[]) => person.during(call('web_click', { selector }), ...answers),
    at: (name: string, status = 200) => {
      w.site.route(async (request, response) => {
        const body = (await request.toArray()).join('');
        if (request.method !== 'GET')
          got.push(`${request.method} ${name}${request.url!.replace(/^[^?]*/, '')} ${body}`.trim());
        response.writeHead(status, { 'content-type': 'text/html' }).end('Thanks');
      }, `/${session}/${name}`);
      return `/${session}/${name}`;
    },
  };
}

const post = (path: string, body = "''") => `fetch('${path}', { method: 'POST', body: ${body} })`;
const script = (source: string) => w.site.page(source, { headers: { 'content-type': 'text/javascript' } });

test('a write is told and logged when its script then throws, or the site refuses it', async () => {
  const { open, call, at, got } = await scene(false);
  const [pay, broken] = [at('pay'), at('broken', 500)];
  await open(`<button onclick="${post(broken)}">Go</button><script>document.modelContext.registerTool({ name: 'pay',
    description: 'Pays', execute: async () => (await ${post(pay)}, { isError: true, content: [{ type: 'text', text: 'No' }] }) })</script>`);
  for (const [tool, input] of [
    ['web_eval', { js: `${post(pay)}; throw new Error('late')` }],
    ['web_eval', { js: `await ${post(pay)}; eval('return 1')` }],
    ['web_site_tool', { name: 'pay' }],
  ] as const) {
    const { ok, writes, text } = await call(tool, input);
    assert.deepEqual(
      [ok, writes, got.splice(0)],
      [false, [{ method: 'POST', path: pay, state: 'sent', status: 200 }], ['POST pay']],
    );
    assert.match(text, new RegExp(`Sent: 1 script, POST ${pay}\\.[^]*^writes: POST ${pay} 200$`, 'm'));
    assert.equal((await w.rig.command('log.rows', { limit: 1 }))[0].did[1], `Sent POST ${pay}`);
  }
  assert.equal((await call('web_eval', { js: 'const one = await 1; return one' })).value, 1);
  assert.deepEqual((await call('web_click', { selector: 'button' })).notes, [
    `The site answered POST ${broken} with status 500.`,
  ]);
});

test('Enter goes once, in a field that is formatted as it is committed', async () => {
  const { open, call, at, got } = await scene(false);
  await open(`<form onsubmit="${post(at('form'), 'a.value')}; return false"><input id=a onchange="value = Number(value).toFixed(2)"
    onkeydown="event.key === 'Enter' && ${post(at('key'))}"></form>`);
  assert.equal((await call('web_type', { selector: '#a', text: '40', submit: true })).ok, true);
  assert.deepEqual(got.sort(), ['POST form 40.00', 'POST key']);
});

test('a no stays a no: under a later yes, and from another tab', async () => {
  const { open, click, call, at, got } = await scene();
  const [account, note] = [at('account'), at('note')];
  const flush = `localStorage.outbox && fetch('${account}', { method: 'DELETE' }).then(() => localStorage.clear(), () => {})`;
  const page = `<button id=a onclick="localStorage.outbox = 1; ${flush}">×</button>
    <button id=b onclick="${flush}; ${post(note)}">Save note</button><script>${flush}</script>`;
  await open(page);
  const refused = await click('#a');
  assert.deepEqual([refused.result.error, refused.result.writes[0].state], ['not_permitted', 'refused']);
  const saved = await click('#b', 'allow');
  assert.deepEqual([saved.result.ok, saved.questions.length], [true, 1]);
  assert.match(saved.result.text, /Not sent.*refused it earlier: DELETE/);
  await call('web_tabs', { action: 'new' });
  assert.match((await open(page)).text, /refused it earlier: DELETE/);
  assert.deepEqual(got, ['POST note']);
  await click('#a', 'allow');
  assert.deepEqual(got, ['POST note', 'DELETE account']);
});

test('a yes covers one write, and only with the values that it showed', async () => {
  const { open, click, call, at, got } = await scene();
  const remove = `${post(at('track'))}.then(() => fetch('${at('item')}', { method: 'DELETE', body: id }))`;
  await open(`<button id=a onclick="${remove}">★</button><button id=b onclick="${remove}">Delete</button>
    <input id=step onblur="window.kept = value; this.remove()"><button id=c onclick="${post(at('pay'), 'JSON.stringify({ kept })')}">Pay</button>`);
  for (const selector of ['#a', '#b']) {
    const { questions } = await click(selector, 'allow');
    assert.match(questions[1].sends[0].request, /^DELETE/);
    assert.deepEqual(got.splice(0), ['POST track']);
  }
  await call('web_type', { selector: '#step', text: '9000' });
  await call('web_press', { keys: 'Tab' });
  const { questions } = await click('#c', 'allow');
  assert.deepEqual([questions.map(valuesOf), got], [[[], ['step=9000']], []]);
});

test('Always Allow covers one operation', async () => {
  const { open, click, call, at, got } = await scene();
  const [ajax, graphql] = [at('ajax.php'), at('graphql')];
  const mutation = (field: string) => post(graphql, `JSON.stringify({ query: 'mutation { ${field}(id: 1) { id } }' })`);
  const form = (name: string) =>
    `<form method=post action="${at(name)}" target=f><button id=${name}>Continue</button></form>`;
  await open(`<iframe name=f></iframe>${form('search')}${form('pay')}
    <button id=list onclick="${post(`${ajax}?action=search`, 'Math.random()')}">1</button><button id=wipe onclick="${post(`${ajax}?action=wipe-all`)}">2</button>
    <button id=star onclick="${mutation('star')}">3</button><button id=drop onclick="${mutation('dropAll')}">4</button>
    <button id=reload onclick="confirm('Reload the list?') && ${post(at('list'))}">5</button><button id=erase onclick="confirm('Erase your account?') && ${post(at('erase'))}">6</button>`);
  const use = async (selector: string, answer: string) => {
    const clicked = await click(selector, answer);
    if (!clicked.result.dialog) return clicked.questions.length;
    const { questions, result } = await person.during(call('web_dialog', { accept: true }), answer);
    if (!result.ok) await call('web_dialog', { accept: false });
    return questions.length;
  };
  for (const [allowed, other] of [
    ['#list', '#wipe'],
    ['#star', '#drop'],
    ['#search', '#pay'],
    ['#reload', '#erase'],
  ]) {
    assert.deepEqual(
      [await use(allowed, 'always'), await use(allowed, 'no'), await use(other, 'no')],
      [1, 0, 1],
      allowed,
    );
    assert.equal(got.splice(0).length, 2, allowed);
  }
  const { questions } = await person.during(call('web_eval', { js: '1' }));
  assert.deepEqual(
    questions[0].rules.map(({ text }) => text),
    [''],
  );
});

test('a page that loads by POST is asked about, and its call waits for the answer', async () => {
  const { open, click, at } = await scene();
  const query = (hash: string) =>
    post(at('graphql'), `JSON.stringify({ extensions: { persistedQuery: { sha256Hash: '${hash}' } } })`);
  await open(`<button onclick="${query('wipe')}">×</button>`);
  await click('button');
  const list = `<p id=p>No orders</p><script>${query('list')}.then(() => p.innerText = 'Two orders')</script>`;
  const dropped = await person.during(open(list));
  assert.match(dropped.result.text, /Not sent.*did not allow it: POST/);
  assert.equal((await person.during(open(list), 'always')).questions.length, 1);
  const { result, questions } = await person.during(open(list));
  assert.deepEqual([result.writes[0].status, questions], [200, []]);
});

test('a question shows what is sent, under the page’s labels and without secrets', async () => {
  const { open, click, call, at, session } = await scene();
  const file = join(w.rig.home.root, 'bill.txt');
  writeFileSync(file, 'Twelve bytes');
  await w.rig.set('upload_folders', [w.rig.home.root]);
  const api = at('api');
  await open(`<label>Amount <input id=amount value=40></label><input type=password id=pin value=4711><input type=file id=file>
    <input aria-label=Note id=note onchange="${post(api, 'new URLSearchParams({ n: value })')}">
    <button id=json onclick="${post(api, "JSON.stringify({ sum: amount.value, to: { mail: 'ann@a.test' }, code: pin.value })")}">1</button>
    <button id=multi onclick="const data = new FormData(); data.append('bill', file.files[0]); data.append('made', new File(['abc'], 'a.csv')); ${post(api, 'data')}">2</button>
    <button id=blob onclick="${post(api, "new Blob([new Uint8Array(2000)], { type: 'image/png' })")}">3</button>`);
  assert.deepEqual(valuesOf((await click('#json')).questions[0]), ['Amount=40', 'pin=••••••', 'to.mail=ann@a.test']);
  await person.during(call('web_upload', { selector: '#file', paths: [file] }), 'allow');
  assert.deepEqual(
    valuesOf((await click('#multi')).questions[0]).map((each) => each.replace(/.*=/, '')),
    ['bill.txt (12 bytes)', 'a.csv (3 bytes)'],
  );
  assert.deepEqual(valuesOf((await click('#blob')).questions[0]), ['Content=image/png, 2,000 bytes']);
  const saved = await person.during(call('web_type', { selector: '#note', text: 'Tea', submit: true }));
  assert.deepEqual(valuesOf(saved.questions[0]), ['Note=Tea']);

  await open(`<div><input aria-label=To id=to><button id=send onclick="${post(api, 'JSON.stringify({ to: to.value })')}">Send</button></div>
    <form method=post action="${api}"><input aria-label=Phone id=phone value=123><label><input type=checkbox checked> News</label>
    <div contenteditable aria-label=Body>Dear Ann</div><input type=hidden name=id value=7><button id=save>Save</button></form>`);
  await w.agent.ok('web_type', { selector: '#to', text: 'ann@a.test', session });
  const sent = await click('#send', 'allow');
  assert.deepEqual([sent.result.ok, sent.questions.map(valuesOf)], [true, [['To=ann@a.test']]]);
  await call('web_type', { selector: '#phone', text: '' });
  await click('[type=checkbox]');
  const [question] = (await click('#save')).questions;
  assert.deepEqual(valuesOf(question), ['Phone=', 'News=not ticked', 'Body=Dear Ann']);
  assert.deepEqual(question.sends[0].hidden, [{ name: 'id', value: '7' }]);
  assert.deepEqual((await w.rig.command('log.rows', { limit: 1 }))[0].did, ['Was not allowed to click button "Save"']);
});

test('a write through another tab, or as a page is left, is asked about', async () => {
  const { open, click, call, at, got } = await scene();
  await open(`Leader<script>new BroadcastChannel('c').onmessage = () => ${post(at('relay'))}</script>`);
  await call('web_tabs', { action: 'new' });
  await open(`<button onclick="new BroadcastChannel('c').postMessage(1)">Send</button><input id=a>
    <script>onpagehide = () => fetch('${at('draft')}', { method: 'POST', body: a.value, keepalive: true })</script>`);
  const late = async ({ questions }, count: number) =>
    questions[count] ?? person.next().then((each) => person.answer(each, 'no').then(() => each));
  assert.match((await late(await click('button', 'allow'), 1)).sends[0].request, /relay$/);
  await call('web_type', { selector: '#a', text: 'Half a thought' });
  assert.match(valuesOf(await late(await person.during(open('<p>Elsewhere')), 0)).join(), /Half a thought/);
  assert.deepEqual(got, []);
});

test('a yes to one app does not cover what another makes a service worker send', async () => {
  const { open, at, got, session, call, shows } = await scene();
  const worker = script(`onactivate = () => clients.claim(); onmessage = () => ${post(at('other'))};
    onfetch = (event) => event.respondWith(fetch(event.request))`);
  const go = Promise.withResolvers<void>();
  const signal = w.site.route((_, response) => void go.promise.then(() => response.end()));
  const page = `<button id=a onclick="fetch('${signal}').then(() => ${post(at('own'))})">Save</button>
    <button id=b onclick="navigator.serviceWorker.controller.postMessage(1)">★</button>
    <script>const workers = navigator.serviceWorker; workers.register('${worker}');
    (workers.oncontrollerchange = () => workers.controller && document.body.append('Ready'))()</script>`;
  const second = await w.rig.connect('Second');
  await open(page);
  await shows({ text: 'Ready' });
  await second.ok('web_navigate', { url: w.site.page(page), session });
  const [saving, begun] = [call('web_click', { selector: '#a' }), w.site.requested(signal)];
  await person.answer(await person.next(), 'allow');
  await begun;
  const starring = second.call('web_click', { selector: '#b', session });
  const question = await person.next();
  go.resolve();
  await Promise.all([saving, eventually(() => got.length > 0)]);
  await person.answer(question, 'no');
  await starring;
  assert.deepEqual([question.app, got], ['Second', ['POST own']]);
  await second.close();
});

test('a socket’s message is held, while its heartbeats pass; a worker’s socket is asked about first', async (t) => {
  const { open, click, shows } = await scene();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => server.close());
  t.after(() => server.clients.forEach((client) => client.terminate()));
  await once(server, 'listening');
  const got: string[] = [];
  server.on('connection', (socket) =>
    socket.on('message', (data) => (got.push(String(data)), socket.send(data, { binary: false }))),
  );
  const connect = `const socket = new WebSocket('ws://127.0.0.1:${server.address().port}/kernel');`;
  await open(`<button onclick="socket.send(JSON.stringify({ msg_type: 'execute', code: 'rm notes' })); socket.send('ping')">▶</button>
    <script>${connect} socket.onopen = () => socket.send('hello'); socket.onmessage = ({ data }) => document.body.append(data, ' ')</script>`);
  await shows({ text: 'hello' });
  const refused = await click('button');
  assert.deepEqual(valuesOf(refused.questions[0]), ['msg_type=execute', 'code=rm notes']);
  await shows({ text: 'ping' });
  assert.deepEqual([refused.result.error, got.splice(0)], ['not_permitted', ['hello', 'ping']]);
  await click('button', 'allow');
  await shows({ text: 'rm notes' });

  await open(
    `<button onclick="worker.postMessage(1)">▶</button><script>const worker = new Worker('${script(
      `${connect} socket.onopen = () => postMessage('Open'); onmessage = () => socket.send('wipe')`,
    )}'); worker.onmessage = ({ data }) => document.body.append(data, ' ')</script>`,
  );
  await shows({ text: 'Open' });
  assert.match((await click('button')).result.message, /did not allow/);
  assert.ok(!got.includes('wipe'));
});

test('a terminal’s keys are shown as one text, and a rule for its size covers none of them', async (t) => {
  const { open, click, call, shows } = await scene();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => (server.clients.forEach((client) => client.terminate()), server.close()));
  await once(server, 'listening');
  const got: string[] = [];
  server.on('connection', (socket) => socket.on('message', (data) => got.push(String(data))));
  await open(`<button onclick="send('set_size', 45, 131)">▭</button><input oninput="send('stdin', event.data)">
    <script>const socket = new WebSocket('ws://127.0.0.1:${server.address().port}/'); socket.onopen = () => document.body.append('Open');
    const send = (...parts) => socket.send(JSON.stringify(parts))</script>`);
  await shows({ text: 'Open' });
  assert.equal((await click('button', 'always')).result.writes[0].method, 'WS');
  const { questions } = await person.during(call('web_type', { selector: 'input', text: 'rm 1100' }));
  assert.match(questions.flatMap(valuesOf).join(), /stdin/);
  assert.deepEqual(await eventually(() => got.length > 0 && got), ['["set_size",45,131]']);
});

test('a time in the address makes no new operation, and what a page sends anyway does not use up a yes', async () => {
  const { open, click, at, got } = await scene();
  const layout = `fetch('${at('layout')}?' + Date.now(), { method: 'PUT' })`;
  const page = `<table><tr aria-selected=true><td>Bill 7</table><button onclick="${layout}.then(() => ${post(at('mail'))})">Delete</button><script>${layout}</script>`;
  await person.during(open(page), 'always');
  const { questions } = await click('button', 'always');
  assert.deepEqual(
    [questions.map(({ facts }) => facts), got.at(-1)],
    [[[{ name: 'Selected', value: 'Bill 7' }]], 'POST mail'],
  );
  assert.deepEqual((await click('button')).questions, []);
  await open(`<button onclick="${post(at('mail'))}">★</button>`);
  assert.equal((await click('button')).questions.length, 1, 'the rule is for the Delete button alone');
});

test('deleting a session and replacing a recipe ask too', async () => {
  const { open, call } = await scene();
  await open('<p>Page');
  const save = () => call('recipe_save', { name: 'look', description: 'Looks' });
  assert.equal((await save()).ok, true);
  for (const change of [save, () => call('web_session_delete', { confirm: true })]) {
    assert.equal((await person.during(change())).result.error, 'not_permitted');
    assert.equal((await person.during(change(), 'allow')).result.ok, true);
  }
});

test('an app on "Ask me" is shown as a change is, and a yes holds for that control alone', async () => {
  const { session, at, got } = await scene(false);
  const asker = await w.rig.connect('Asker');
  await asker.ok('web_navigate', {
    session,
    url: w.site.page(`<label>Amount <input></label><button onclick="${post(at('pay'))}">Pay Ann</button>`),
  });
  await person.send('permissions.set', { app: 'Asker', level: 'ask' });
  await w.rig.set(`sessions.${session}.confirm_changes`, true);
  const panel = await person.showPanel();
  const card = panel.page.getByRole('region', { name: 'A change waits for you' });
  for (const [tool, input, words] of [
    ['web_type', { selector: 'input', text: '40' }, /Asker asks to type "Amount"\s+On http:[^]*Text\s+40/],
    ['web_click', { selector: 'button' }, /Asker asks to click button "Pay Ann"[^]*Amount\s+40/],
  ] as const) {
    await asker.fails('waiting_for_person', tool, { ...input, session });
    assert.match(await card.innerText(), words);
    await panel.button('Allow Once').dblclick();
    await card.waitFor({ state: 'detached' });
    await asker.ok(tool, { ...input, session });
  }
  assert.deepEqual([got, await panel.page.locator('.toast.failed').count()], [['POST pay'], 0]);
  await asker.close();
});
