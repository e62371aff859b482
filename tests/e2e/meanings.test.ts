/** What a page shows by a style, a layout or a picture is read as a person takes it. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PIXEL } from '../support/pages.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const many = (count: number, each: (index: number) => string) =>
  Array.from({ length: count }, (_, at) => each(at)).join('');
const reading = async (html: string, input = {}) =>
  (await w.open(html), await w.agent.read(input)).replace(/ @e\d+/g, '');
const extract = (selector: string, input = {}) => w.agent.ok('web_extract', { selector, ...input });
const rowsOf = async (selector: string, input = {}) => (await extract(selector, input)).rows;
const picture = (path: string) => w.site.page(PIXEL, { path, headers: { 'content-type': 'image/png' } });

test("signs and words from a style sheet are read, also from another host's", async () => {
  const sheet = w.site.page('.late::after { content: " overdue" }', { headers: { 'content-type': 'text/css' } });
  const own = `<style>.neg::before { content: "-" } .ok::before { content: "✓" / "" } i::before { content: "•" }</style>`;
  assert.equal(await reading(`${own}<p class=neg>12.50<p class=ok>Paid<p><i>Item</i>`), '-12.50\n✓Paid\nItem');
  assert.equal(
    await reading(`<link rel=stylesheet href="${w.site.elsewhere(sheet)}"><p class=late>Rent`),
    'Rent overdue',
  );
});

test('a switch is on by its attribute or its class', async () => {
  assert.equal(
    await reading(`<input type=checkbox role=switch aria-checked=true aria-label=Mail><div role=switch class="switch on">Wifi</div>
      <button class=add-on>Buy</button>`),
    '[switch "Mail" checked]\n[switch "Wifi" looks:on]\n[button "Buy"]',
  );
});

test('a cell that has only an icon, a state or a picture is not empty', async () => {
  const svg = (path: string) => `<svg width=9 height=9><path d="${path}"/></svg>`;
  const text = await reading(`<table><tr><th>A<th>B<th>C<th>D<tr><td>${svg('M0 5 3 8 9 0')}<td>${svg('M0 0 9 9')}
    <td aria-checked=true><td><img src="${picture('/gold.png')}"></table>`);
  assert.match(text, /\| \[icon 1\] \| \[icon 2\] \| \[checked\] \| \[image hint:"gold.png"\] \|/);
  assert.deepEqual(await rowsOf('table'), [
    { A: '[icon 1]', B: '[icon 2]', C: 'checked', D: '[image hint:"gold.png"]' },
  ]);
});

test('a struck row is struck in each cell, and a bar tells its span', async () => {
  const text =
    await reading(`<style>td { width: 80px; height: 30px; position: relative }</style><table><tr><th>Mon<th>Tue<th>Wed<th>Thu
    <tr style="text-decoration:line-through"><td>Gym<td>Swim<td><td>
    <tr><td><div style="position:absolute;top:2px;width:240px">Leave</div><td><td><td></table>`);
  assert.match(text, /\| ~~Gym~~ \| ~~Swim~~ \|.*\n\| Leave \[spans 3 columns\] \|/);
  assert.deepEqual(
    (await rowsOf('table')).map(({ Mon }) => Mon),
    ['~~Gym~~', 'Leave [spans 3 columns]'],
  );
});

test('a table that is drawn as several is one', async () => {
  const [head, body] = ['<thead><tr><th>Name<th>Sum</thead>', '<tr><td>Ann<td>1<tr><td>Bob<td>2'];
  const rows = [
    { Name: 'Ann', Sum: '1' },
    { Name: 'Bob', Sum: '2' },
  ];
  const over = (html: string) => `<div style="position:absolute;top:0"><table>${html}</table></div>`;
  for (const html of [
    `<div><table>${head}</table></div><div><table>${body}</table></div>`,
    `<table>${head}${body}</table>${over(head)}${over('<tr><th>Name<tr><td>Ann<tr><td>Bob')}`,
  ]) {
    assert.equal(
      await reading(`<div id=grid style="position:relative">${html}</div>`),
      '| Name | Sum |\n| Ann | 1 |\n| Bob | 2 |',
    );
    for (const selector of ['#grid', 'table']) assert.deepEqual(await rowsOf(selector), rows);
  }
});

test('a repeated header is no row, and columns under one header are one', async () => {
  const heads = '<tr><th colspan=3>Actions<th>Name<th>';
  await w.open(`<table><thead>${heads}<tbody><tr>${['Edit', 'Copy', 'Drop'].map((word) => `<td><a href=#>${word}</a>`).join('')}<td>Ann<td>
    <tfoot>${heads}<tr><th colspan=3>Total<th>1<th></table>`);
  assert.deepEqual(await rowsOf('table'), [
    { Actions: 'Edit Copy Drop', Name: 'Ann' },
    { Actions: 'Total', Name: '1' },
  ]);
});

test('a virtual list gives each row once, though it places them badly or numbers them by branch', async () => {
  for (const [step, attributes] of [
    [24, `''`],
    [25, `'role=treeitem aria-level=2 aria-setsize=20 aria-posinset=' + ((first + at) % 20 + 1)`],
  ]) {
    await w.open(`<div id=view style="height:300px;overflow:auto"><div id=list style="box-sizing:border-box;height:${200 * Number(step)}px"></div></div><script>
      (view.onscroll = () => {
        const first = Math.floor(view.scrollTop / ${step});
        list.style.paddingTop = first * ${step} + 'px';
        list.innerHTML = Array.from({ length: Math.min(20, 200 - first) }, (_, at) => '<div style=height:25px ' + ${attributes} + '>Row ' + (first + at) + '</div>').join('');
      })()</script>`);
    const rows = await rowsOf('#list', { limit: 500 });
    assert.equal(
      rows.map(({ text }) => text).join(''),
      many(200, (index) => `Row ${index}`),
    );
  }
});

test('a dropdown whose input is out of sight has its role, name and value', async () => {
  const html = `<div style="border:1px solid;cursor:pointer;width:99px"><span>Apple</span>
    <input readonly role=combobox aria-label=Kind style="position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)"></div>`;
  assert.equal(await reading(html, { mode: 'a11y' }), 'combobox "Kind" ="Apple" readonly');
});

test('a placeholder is no value, an icon does not repeat its word, and a dropdown names no neighbour', async () => {
  const text =
    await reading(`<style>h1:empty::before { content: "Add title" }</style><h1 contenteditable aria-label=Title></h1>
    <h2 contenteditable aria-label=Part>Plans</h2><p><a href=#><img alt=Edit width=9 height=9> Edit</a>
    <p><span role=combobox aria-label=Unit>Metres</span> <input>`);
  assert.deepEqual(text.split('\n'), [
    '[textbox "Title"]',
    '[textbox "Part" ="Plans"]',
    '[Edit]',
    '[combobox "Unit" ="Metres"] [textbox]',
  ]);
});

test('web_extract gives a value, or says why not', async () => {
  await w.open(`<form><label>PIN code <input value=4711></label><p>${'word '.repeat(600)}end</p><button>Save</button></form>
    ${many(5, (at) => `<label><input type=checkbox checked hidden>Box ${at}</label>`)}`);
  const { rows, notes } = await extract('form', { fields: { pin: 'input', long: 'p', act: 'text=Save', none: 'h1' } });
  assert.match(Object.values(rows[0]).join('|'), /^\[hidden.*\]\|(word ){600}end\|Save\|$/);
  assert.match(notes.join(), /“none” fits nothing/);
  assert.deepEqual((await rowsOf('input:checked'))[4], { text: 'checked', name: 'Box 4' });
  const ref = refOf(await w.agent.read(), 'Save');
  assert.equal((await w.agent.ok('web_find', { query: ref })).matches[0].ref, ref);
});

test('a blog post is read with its title and picture, and without its comments', async () => {
  const text = await reading(
    `<title>Herons | Bird blog</title><header><h1>Bird blog</h1></header><article><header><h2>Herons</h2>
    <img alt="A heron" width=300 height=200 src="${picture('/heron.png')}"></header><div>${many(3, () => '<p>The herons, which nest by the river, were counted again this spring.')}</div></article>
    <div id=respond><h3>Leave a comment</h3><form><p>Your address will not be shown, and all fields are needed.<textarea></textarea></form></div>`,
    { mode: 'article' },
  );
  assert.match(text, /^## Herons\n\[image "A heron"\]\nThe herons[^]*spring\.$/);
});

test('a sign-in form is known beside a long list of languages', async () => {
  const { text } =
    await w.open(`<title>Admin</title><h1>Welcome to Admin</h1><form><select>${many(80, (at) => `<option>Language number ${at}`)}</select></form>
    <form method=post><input name=user><input type=password><input type=submit value=Go></form>`);
  assert.match(text, /sign.in/i);
});

test('dialog and main also name what only looks like one', async () => {
  await w.open(`<div><a href=#a>Home</a> <a href=#b>Shop</a></div><div><h1>Orders</h1><p>None yet</div><div class=footer>Legal</div>
    <div style="position:fixed;inset:0;background:#0006"></div><div style="position:fixed;top:99px;background:white">Sure? <button>OK</button></div>`);
  assert.match(await w.agent.read({ selector: 'dialog' }), /^\[dialog @e\d+\]\nSure\? \[button "OK" @e\d+\]$/);
  assert.match(await w.agent.read({ selector: 'main' }), /^# Orders\nNone yet(?![^]*Legal)/);
});

test('words lead to what shows them: their own cell, and a control before a hint or prose', async () => {
  await w.open(`<body onclick="window.hit = event.target.textContent || event.target.type"><table><tr><td>Mon<td>Tue<td>Wed<td>Thu<td>Fri
    <tr><td><input type=checkbox><td><a style="cursor:pointer">INV-58</a></table><p>INV-58`);
  const [match] = (await w.agent.ok('web_find', { query: 'Fri' })).matches;
  assert.equal(match.text, 'Fri (in: Mon Tue Wed Thu)');
  for (const [selector, hit] of [
    [match.ref, 'Fri'],
    ['text=INV-58', 'INV-58'],
  ]) {
    await w.agent.ok('web_click', { selector });
    assert.equal((await w.value('hit')).trim(), hit);
  }
});

test('web_navigate reads the page that it opened, if it loaded', async () => {
  const { content, total_chars, text } = await w.open('<h1>Hello</h1>', { read: 'text' });
  assert.deepEqual([content, total_chars], ['# Hello', 7]);
  assert.match(text, /untrusted page content[^]*# Hello$/);
  const broken = w.site.route((request) => request.destroy());
  assert.equal((await w.agent.call('web_navigate', { url: broken, read: 'text' })).content, undefined);
});

test('an answer says each thing once', async () => {
  await w.open(
    `<p id=p></p><a href=#two id=a>Two</a> <button id=b onclick="p.innerHTML = '<span class=badge-warning>scheduled</span> <button class=btn-danger>Delete'">B</button>`,
  );
  const moved = await w.agent.ok('web_click', { selector: '#a' });
  assert.match(moved.text, /^navigation: url: \S+#two$/m);
  assert.equal(moved.navigation.loaded, true);
  const steps = ['#b', '#b', '@e999999'].map((selector) => ({ tool: 'web_click', arguments: { selector } }));
  const { text } = await w.agent.fails('not_found', 'web_batch', { steps, brief: true });
  assert.doesNotMatch(text, /step [12]|scheduled|There is no ref[^]*There is no ref/);
});
