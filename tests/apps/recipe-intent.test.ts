/** A recipe does what was meant, to the record that was asked for. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { WebSocketServer } from 'ws';
import { statusesOf } from '../support/payments.ts';
import { click, go, SAVED, teaching, type } from '../support/teaching.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const { app, teach } = teaching(w);

test('a value matches exactly, accents included, in the column where it was taught', async () => {
  const pay = (id: string) => `<form method=post><button name=id value="${id}">Pay</button></form>`;
  const layouts: Record<string, (rows: string[][]) => string> = {
    bare: (rows) => `<table>${rows.map(([a, b]) => `<tr><td>${a}<td>${b}<td>${pay(a)}`).join('')}</table>`,
    quarters: (rows) =>
      `<table><tr><th>Q1<th>Q2<th>${rows.map(([a, b]) => `<tr><td>${a}<td>${b}<td>${pay(a)}`).join('')}</table>`,
    buttons: (rows) =>
      `<form method=post>${rows.map(([a]) => `<p><button name=id value="${a}">${a}</button>`).join('')}</form>`,
  };
  for (const [kind, layout] of Object.entries(layouts)) {
    const rows = [
      ['Ann', 'x'],
      ['Muller', 'y'],
      ['Acme (UK)', 'INV-1'],
      ['Älder', 'z'],
      ['Alder', 'w'],
    ];
    const { url, got } = app((_, body) => (body ? SAVED : layout(rows)));
    const { run } = await teach([go(url), click('[value=Ann]')], { who: 'Ann' });
    const answer = await run(...['Müller', 'Acme', 'INV-1', 'Älder'].map((who) => ({ who })));
    assert.deepEqual(
      [statusesOf(answer), got],
      [
        ['not_found', 'not_found', 'not_found', 'done'],
        ['id=Ann', 'id=%C3%84lder'],
      ],
      kind,
    );
  }
});

test('a search that opens another record, or finds none, acts on nothing', async () => {
  const { url, got } = app((query, body) => {
    const found = ['INV-7', 'INV-10'].find((id) => id.startsWith(query.get('q') ?? '?'));
    if (body) return SAVED;
    const search = `<form><input name=q aria-label=Find value="${query.get('q') ?? ''}"></form>`;
    return (
      search +
      (found
        ? `<h1>Invoice ${found}</h1><form method=post><button name=id value=${found}>Void</button></form>`
        : '<p>No invoices')
    );
  });
  const { run } = await teach([go(url), type('input', 'INV-7', true), click('text=Void')], { id: 'INV-7' });
  const answer = await run({ id: 'INV-1' }, { id: 'INV-9' }, { id: 'INV-10' });
  assert.deepEqual(
    [statusesOf(answer), got],
    [
      ['not_found', 'not_found', 'done'],
      ['id=INV-7', 'id=INV-10'],
    ],
  );
});

test('a tick is kept as a state, which a parameter may give; an empty optional value leaves its field', async () => {
  let ticked = '';
  const { url, got } = app((_, body) =>
    body
      ? SAVED
      : `<form method=post><input name=note aria-label=Note value=old><label><input type=checkbox name=vip ${ticked}> VIP</label><button>Save</button></form>`,
  );
  const steps = [go(url), type('[name=note]', 'first'), click('[name=vip]'), click('button')];
  const [fixed, varying] = [await teach(steps, { note: 'first' }), await teach([], { note: 'first', vip: 'Yes' })];
  await varying.edit((recipe) => (recipe.parameters.note.optional = true));
  [ticked, got.length] = ['checked', 0];
  await fixed.run({ note: 'a' });
  const answer = await varying.run({ note: '', vip: 'X' }, { note: 'b', vip: 'no' }, { note: 'c', vip: 'maybe' });
  assert.deepEqual(
    [statusesOf(answer), got],
    [
      ['done', 'done', 'failed'],
      ['note=a&vip=on', 'note=old&vip=on', 'note=b'],
    ],
  );
});

test('an upload is of this run’s download, across two navigations, and dates follow the calendar', async () => {
  let month = 'January';
  const file = w.site.route((_, response) =>
    response.writeHead(month ? 200 : 204, { 'content-disposition': 'attachment; filename=r.csv' }).end(month),
  );
  const source = w.site.page(`<a href="${file}">Export</a>`);
  const { url, got } = app((_, body) =>
    body
      ? SAVED
      : '<form method=post enctype=multipart/form-data><input type=file name=f><input name=d aria-label=Day><button>Send</button></form>',
  );
  const steps = [
    go(source),
    click('a'),
    go(url),
    ['web_upload', { selector: '[type=file]', paths: ['r.csv'] }],
    type('[name=d]', 'day'),
    click('button'),
  ];
  assert.match((await teach(steps as never)).saved.message, /downloaded before.*navigations/);
  const { run, edit } = await teach([], {}, { navigations: 2 });
  await edit((recipe) => (recipe.steps[4].arguments.text = '{{today:yyyy}}!'));
  month = 'February';
  assert.equal((await run()).ok, true);
  assert.match(got[1], new RegExp(`February[^]*${new Date().getFullYear()}!`));
  month = '';
  assert.deepEqual([statusesOf(await run()), got.length], [['failed'], 2]);
  assert.match(
    (await teach([go(source), ['web_hover', { selector: 'a' }], go(url), type('[name=d]', 'x')])).saved.notes.join(),
    /Left out 2 calls/,
  );
});

test('what a job has extracted or copied is passed on as this run has it', async () => {
  let bill = 'B-100';
  const { url, got } = app((_, body) =>
    body
      ? SAVED
      : `<dl><dt>Bill<dd>${bill}</dl><button onclick="navigator.clipboard.writeText('link-${bill}')">Copy</button>
        <form method=post><input name=a aria-label=Number><input name=b aria-label=Link><button>Save</button></form>`,
  );
  const extract: [string, object] = ['web_extract', { selector: 'dl', fields: { number: 'dd' } }];
  const { run } = await teach([
    go(url),
    extract,
    click('text=Copy'),
    type('[name=a]', bill),
    type('[name=b]', `link-${bill}`),
    click('text=Save'),
  ]);
  bill = 'B-200';
  assert.deepEqual([statusesOf(await run()), got.at(-1)], [['done'], 'a=B-200&b=link-B-200']);
});

test('saving asks which field a value means, and fields in a layout table are known by their labels', async () => {
  const { url, got } = app((_, body) =>
    body
      ? SAVED
      : '<form method=post><table><tr><td>Price<td><input name=p1><tr><td>Quantity<td><input name=q1></table><button>Save</button></form>',
  );
  const job = (price: string, quantity: string) => [
    go(url),
    type('[name=p1]', price),
    type('[name=q1]', quantity),
    click('button'),
  ];
  assert.match((await teach(job('40', '40'), { price: '40' })).saved.message, /Which field is meant\?/);
  const steps = job('{{price}}', '40').map(([tool, input]) => ({ tool, arguments: input }));
  await (await teach([], { price: '40' }, { steps })).run({ price: '55' });
  assert.equal(got.at(-1), 'p1=55&q1=40');
  await (await teach(job('dear', 'many'), { price: 'dear', quantity: 'many' })).run({ price: '', quantity: 'few' });
  assert.equal(got.at(-1), 'p1=&q1=few');
});

test('a count of 0 is a refusal, in plain text too, and says_exactly holds a step to its words', async () => {
  const { url } = app(
    (_, body) =>
      `<form method=post><input name=id aria-label=Id><button>Go</button></form>${body ? `<p>${{ gone: '0 rows', many: '2 rows' }[body.get('id')!] ?? '1 row'} affected` : ''}`,
  );
  const { run, edit } = await teach([go(url), type('input', 'first'), click('button')], { id: 'first' });
  assert.deepEqual(statusesOf(await run({ id: 'gone' }, { id: 'many' })), ['refused', 'done']);
  await edit((recipe) => (recipe.steps[2].expect.says_exactly = '1 row affected'));
  assert.deepEqual(statusesOf(await run({ id: 'one' })), ['done']);
  await edit((recipe) => (recipe.steps[2].expect.says_exactly = '2 rows affected'));
  assert.deepEqual(statusesOf(await run({ id: 'other' })), ['in_doubt']);
});

test('a reading recipe gets every row of every page, no rows from an empty search, and no sign-in form', async () => {
  let [total, size, signedOut] = [40, 20, false];
  const { url } = app((query) => {
    const page = Number(query.get('p') ?? 0);
    const rows = Array.from({ length: total }, (_, index) => `<tr><td>Row ${index}`).slice(
      page * size,
      (page + 1) * size,
    );
    if (signedOut) return '<h1>Sign in</h1><form><input name=user><input type=password><button>Sign in</button></form>';
    return total === 0
      ? '<p>No results'
      : `<table><tr><th>Name${rows.join('')}</table>${(page + 1) * size < total ? `<a href="?p=${page + 1}">Next</a>` : ''}`;
  });
  const extract: [string, object] = ['web_extract', { selector: 'table' }];
  const [paged, single, read] = [
    await teach([go(url), extract, click('a'), extract]),
    await teach([go(url), extract]),
    await teach([go(url), ['web_read', {}]]),
  ];
  const rowsOf = async ({ run }) => (await run()).results[0].rows.length;
  total = 45;
  assert.equal(await rowsOf(paged), 45);
  await w.agent.ok('web_navigate', { url });
  const page = await w.agent.read();
  const { count, pages, complete, rows, download } = await w.agent.ok('web_collect', {
    selector: 'table',
    next: refOf(page, 'Next'),
    save_as: 'all',
  });
  assert.deepEqual(
    [count, pages, complete, rows.length, readFileSync(download.path, 'utf8').split('\n').length],
    [45, 3, true, 5, 47],
  );
  await w.agent.ok('web_navigate', { url });
  assert.partialDeepStrictEqual(await w.agent.ok('web_collect', { selector: 'table', next: 'a', max_pages: 2 }), {
    count: 40,
    complete: false,
  });
  [total, size] = [1500, 2000];
  assert.equal(await rowsOf(single), 1500);
  total = 0;
  assert.deepEqual([await rowsOf(single), await rowsOf(paged)], [0, 0]);
  signedOut = true;
  for (const { run } of [single, read]) assert.equal((await run()).error, 'login_required');
});

test('a list that opens where it was last left is collected from its first page, unless it was taught midway', async () => {
  let shown = 0;
  const { url } = app((query) => {
    shown = Number(query.get('p') ?? shown);
    const link = (words: string, page: number) =>
      `<a role=button href="?p=${page}" aria-disabled=${page < 0 || page > 3}>Show ${words} page</a>`;
    return `<a href="/elsewhere">Previous message</a><ul><li>Row ${shown}a<li>Row ${shown}b</ul>${link('previous', shown - 1)} ${link('next', shown + 1)}`;
  });
  const collect: [string, object] = ['web_collect', { selector: 'li', next: 'text=Show next page' }];
  const whole = await teach([go(url), collect]);
  assert.equal(shown, 3);
  assert.equal((await whole.run()).results[0].rows.length, 8);
  assert.match((await w.agent.ok(...collect)).notes.join(), /earlier pages/);
  const rest = await teach([go(`${url}?p=2`), collect]);
  assert.equal((await rest.run()).results[0].rows.length, 4);
});

test('a repeated row is told of, an empty search is no refusal, and a sign-in form with status 403 ends the run', async () => {
  const form = '<form><input name=q aria-label=Search></form>';
  const { url, got } = app((query, body) => {
    const name = query.get('q');
    if (body) return '<p role=status>No messages</p><p role=status>Moved successfully</p>';
    if (name === 'gone') return `${form}<p role=status>0 contacts found.</p>`;
    return `${form}${name ? `<p role=status>1 contacts found.</p><form method=post><button name=id value=${name}>${name}</button></form>` : ''}`;
  });
  let signedOut = false;
  const gate = w.site.route((_, response) =>
    signedOut
      ? response
          .writeHead(403, { 'content-type': 'text/html' })
          .end('<h1>Sign in</h1><form><input name=user><input type=password><button>Sign in</button></form>')
      : response.writeHead(302, { location: url }).end(),
  );
  const { run } = await teach([go(gate), type('input', 'Ann', true), click('button')], { name: 'Ann' });
  const answer = await run({ name: 'Bob' }, { name: 'gone' }, { name: 'Bob' });
  assert.deepEqual(statusesOf(answer), ['done', 'not_found', 'done']);
  assert.deepEqual(got, ['id=Ann', 'id=Bob', 'id=Bob']);
  assert.equal(answer.items[0].says, 'Moved successfully');
  assert.match(answer.notes.join(), /Item 3 is the same as an earlier item/);
  signedOut = true;
  const walled = await run({ name: 'Cy' }, { name: 'Di' });
  assert.deepEqual([walled.error, statusesOf(walled)], ['login_required', ['failed', 'not_run']]);
});

test('a run leaves the form that it has half filled, but never work that was there before it', async () => {
  const { url, got } = app((_, body) =>
    body
      ? SAVED
      : `<form method=post onsubmit="window.onbeforeunload = null"><input name=n aria-label=Name pattern="\\w+" oninput="window.onbeforeunload = () => true"><button>Save</button></form>`,
  );
  const { run } = await teach([go(url), type('input', 'Ann'), click('button')], { name: 'Ann' });
  assert.deepEqual(statusesOf(await run({ name: 'not valid' }, { name: 'Bob' })), ['refused', 'done']);
  for (const step of [go(url), type('input', 'Draft')]) await w.agent.ok(...step);
  const { items } = await run({ name: 'Cy' }, { name: 'Di' });
  assert.deepEqual(statusesOf({ items }), ['failed', 'failed']);
  assert.match(items[1].says, /unsaved work from before/);
  await w.agent.ok('web_dialog', { accept: false });
  await w.agent.ok(...click('button'));
  assert.deepEqual(got, ['n=Ann', 'n=Bob', 'n=Draft']);
});

test('web_collect scrolls a list that grows, and keeps rows that are alike', async () => {
  await w.open(`<ul id=list></ul><script>let n = 0; const more = () => { for (let i = 0; i < 30 && n < 100; i++)
    list.insertAdjacentHTML('beforeend', '<li style="height:40px">Item ' + (n++ % 50)) }; more();
    onscroll = () => scrollY + innerHeight > list.offsetHeight - 50 && more()</script>`);
  assert.partialDeepStrictEqual(await w.agent.ok('web_collect', { selector: 'li' }), { count: 100, complete: true });
});

test('a figure that comes over a socket is the new one', async (t) => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  t.after(() => (server.clients.forEach((client) => client.terminate()), server.close()));
  await once(server, 'listening');
  server.on('connection', (socket) =>
    socket.on('message', (region) => setTimeout(() => socket.send(`${region} sold`), 600)),
  );
  const url = w.site
    .page(`<select aria-label=Region onchange="ready.then(() => socket.send(value))"><option>All<option>North<option>South</select><h2 id=figure>All sold</h2>
    <script>const socket = new WebSocket('ws://127.0.0.1:${server.address().port}'); const ready = new Promise((open) => socket.onopen = open);
    socket.onmessage = ({ data }) => figure.textContent = data</script>`);
  const { run } = await teach(
    [go(url), ['web_select', { selector: 'select', values: ['North'] }], ['web_read', { selector: '#figure' }]],
    { region: 'North' },
  );
  assert.match((await run({ region: 'South' })).results[0].text, /South sold/);
});

test('no secret is kept: from an address, a field, a prompt, a message or given steps', async () => {
  const { url } = app((_, body) =>
    body
      ? '<p role=status>Your new token is zq7Fresh</p>'
      : `<form method=post><input aria-label="API key" name=k><input type=password id=x1><button onclick="prompt('Your password')">Renew</button></form>`,
  );
  const { saved, file } = await teach([
    go(`${url}?access_token=zq7Address`),
    type('[name=k]', 'zq7Field'),
    click('button'),
    ['web_dialog', { accept: true, text: 'zq7Prompt' }],
  ]);
  assert.deepEqual(saved.parameters, ['access_token', 'secret', 'secret_2']);
  const given = await teach(
    [go(url)],
    {},
    { steps: [{ tool: 'web_type', arguments: { selector: '#x1', text: 'zq7Given' } }] },
  );
  assert.doesNotMatch((await file()) + (await given.file()), /zq7/);
});

test('an earlier step that sent no write only may have changed the site', async () => {
  let html = '<button onclick="this.textContent = \'Gone\'">Delete</button><a href="#next">Next</a>';
  const url = w.site.route((_request, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
  const steps = [
    { tool: 'web_navigate', arguments: { url } },
    { tool: 'web_click', arguments: { selector: 'text="Delete"' } },
    { tool: 'web_click', arguments: { selector: 'text="Next"' } },
  ];
  await w.agent.ok('recipe_save', { name: 'unseen', description: 'Delete', steps });
  html = html.replace('Next', 'Other');
  const { items } = await w.agent.fails('item_in_doubt', 'recipe_run', { name: 'unseen' });
  assert.match(items[0].says, /An earlier step may have sent/);
});
