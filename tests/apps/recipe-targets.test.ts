/** What a recipe keeps of a control still finds it when the page's data has changed, and finds no other. */
import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { statusesOf } from '../support/payments.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
let recipes = 0;

/** Opens a page that is made afresh for each request, and gives the bodies that are posted to it. */
async function open(html: (query: URLSearchParams) => string) {
  const got: string[] = [];
  const url = w.site.route(async (request, response) => {
    const isPost = request.method === 'POST';
    if (isPost) got.push(decodeURIComponent(await text(request)));
    const page = isPost ? '<p role=status>Saved</p>' : html(new URL(request.url!, w.site.url).searchParams);
    response.setHeader('content-type', 'text/html; charset=utf-8').end(page);
  });
  await w.agent.ok('web_navigate', { url });
  return got;
}

async function save(parameters = {}) {
  const name = `r${++recipes}`;
  await w.agent.ok('recipe_save', { name, description: '', parameters });
  return (...each: object[]) =>
    w.agent.call('recipe_run', { name, keep_going: true, ...(each.length > 0 && { each }) });
}

const click = (selector: string) => w.agent.ok('web_click', { selector });

const openComposer = (onBlur: string, chips = '', onComma = '') =>
  open(
    () => `<form method=post><div><label>To</label><div><input type=hidden name=to>
      <ul>${chips}<li class=input><input id=box role=combobox></li></ul></div></div>
      <input name=subject aria-label=Subject><p id=aside></p><button>Send</button></form>
      <script>
        const add = (html) => box.parentNode.insertAdjacentHTML('beforebegin', html);
        const chip = (to) => {
          add('<li class=recipient><span class=name>' + to + '</span><span class=email>,</span><a></a></li>');
          box.form.to.value += to;
        };
        box.onblur = () => { const { value } = box; box.value = ''; if (value) { ${onBlur} } };
        box.oninput = () => { const [value, rest] = box.value.split(','); if (rest !== undefined) { ${onComma} } };
      </script>`,
  );

async function compose(onBlur: string, chips = '', to = 'bob@perch.test') {
  const got = await openComposer(onBlur, chips);
  await w.agent.ok('web_type', { selector: '#box', text: to });
  await w.agent.ok('web_type', { selector: '[name=subject]', text: 'Hi' });
  return got;
}

test('text that became a chip is sent, also by a recipe', async () => {
  const got = await compose('value.split(", ").forEach(chip)');
  await click('button');
  const run = await save({ to: 'bob@perch.test' });
  assert.deepEqual(statusesOf(await run({ to: 'al@perch.test' }, { to: 'a@b.test, c@d.test' })), ['done', 'done']);
  assert.deepEqual(
    got,
    ['bob@perch.test', 'al@perch.test', 'a@b.testc@d.test'].map((to) => `to=${to}&subject=Hi`),
  );
});

test('a field that makes a chip at each comma takes a list, but may not lose a part of it', async () => {
  const list = { selector: '#box', text: 'a@b.test, c@d.test' };
  const got = await openComposer('chip(value.trim())', '', 'chip(value), box.value = rest');
  const { notes } = await w.agent.ok('web_type', list);
  assert.match(notes.join(), /into tags, except for “c@d.test”/);
  await w.agent.ok('web_type', { selector: '[name=subject]', text: 'Hi' });
  await click('button');
  assert.deepEqual(got, ['to=a@b.testc@d.test&subject=Hi']);

  for (const [chips, onComma] of [
    ['', 'box.value = rest'],
    ['<li>a@b.test</li>', 'box.value = rest'],
    ['', 'chip(value), box.value = "x" + rest'],
  ]) {
    await openComposer('', chips, onComma);
    await w.agent.fails('value_mismatch', 'web_type', list);
  }
});

test('text that was wiped is not sent, whatever else shows it', async () => {
  const cases: Parameters<typeof compose>[] = [
    [''],
    ['', '<li>bob@perch.test</li>'],
    ['aside.innerText = value'],
    ['chip("x" + value)'],
    ['add("<li><b>" + value + "</b> is not allowed</li>")'],
    ['add("<li style=position:absolute;right:0>" + value + "</li>")'],
    ['chip(value.split(",")[0])', '', 'a@b.test, c@d.test'],
  ];
  for (const each of cases) {
    const got = await compose(...each);
    await w.agent.fails('value_mismatch', 'web_click', { selector: 'button' });
    assert.deepEqual(got, [], each.join());
  }
});

const customers = (cells: (id: number) => string) => () =>
  `<form method=post><table><thead><tr><td><th>id<th>name<tbody>${['Ash', 'Elm', 'Oak']
    .map((name, index) => `<tr><td>${cells(13 + index)}<td>${name}`)
    .join('')}</table><button id=go>Apply</button></form>`;

test('a box in a row that varies is not known by that row’s data', async () => {
  const box = (id: number, more = '') => `<input type=checkbox name="check[]" value=${id} ${more}>`;
  for (const cells of [
    (id) => `${box(id)}<td>${id}`,
    (id) => `${box(id)} <a href="?edit=${id}">edit</a><td>${id}`,
    (id) => `${box(id, `aria-label="Select row ${id}"`)}<td>${id}`,
    (id) => `${box(id)}<td>${id} <input type=checkbox name=star aria-label=Star>`,
  ]) {
    const got = await open(customers(cells));
    await click('[value="14"]');
    await click('#go');
    const run = await save({ name: 'Elm' });
    const answer = await run({ name: 'Oak' }, { name: 'Fir' }, { name: 'Ash' });
    assert.deepEqual(got, ['check[]=14', 'check[]=15', 'check[]=13'], JSON.stringify(answer));
  }
});

test('a button that only one row has keeps its name', async () => {
  const got = await open(
    customers((id) => `<button name=id value=${id}>${id === 14 ? 'Pay' : 'Void'} ${id}</button><td>${id}`),
  );
  await click('[value="14"]');
  const run = await save({ name: 'Elm' });
  assert.notDeepEqual(statusesOf(await run({ name: 'Oak' })), ['done']);
  assert.deepEqual(got, ['id=14']);
});

test('a count in a name may change or go', async () => {
  for (const counted of [
    (count) => `<span>(${count})</span>`,
    (count) => `<span style="background:red;border-radius:8px">${count}</span>`,
  ]) {
    let count = '13';
    const got = await open(
      () => `<form method=post><fieldset><legend>
        <a id=show href="#fieldset-export" onclick="more.hidden = false; return false">Export ${count && counted(count)}</a></legend>
        <div id=more hidden><select name=output aria-label="Output (${count || 0})"><option>open<option>save</select>
        <button>Apply</button></div></fieldset></form>`,
    );
    await click('#show');
    await w.agent.ok('web_select', { selector: 'select', values: ['save'] });
    await click('button');
    const run = await save();
    for (count of ['14', '1,200', '']) assert.equal((await run()).ok, true, count);
    assert.deepEqual(got, Array(4).fill('output=save'));
  }
});

test('a count is not needed beside a link of the same words, or where the name is a hint', async () => {
  let count = 13;
  const got = await open(
    () => `<div><a href=?dump>Export</a></div><form method=post><fieldset><legend>
      <a id=show href="#fieldset-export" onclick="more.hidden = false; return false">Export <span>(${count})</span></a></legend>
      <div id=more hidden><select name=output><option>open<option>save</select><button>Apply</button></div></fieldset></form>`,
  );
  await click('#show');
  await w.agent.ok('web_select', { selector: 'select', values: ['save'] });
  await click('button');
  const run = await save();
  count++;
  const answer = await run();
  assert.deepEqual(got, ['output=save', 'output=save'], JSON.stringify(answer));
});

test('a record’s number is no count', async () => {
  const cases: [(id: number) => string, number[], object?][] = [
    [(id) => `Invoice ${id}`, [13]],
    [(id) => `Invoice <span>${id}</span>`, [13]],
    [(id) => `Invoice (${id})`, [13, 12]],
    [(id) => `Invoice (${id})`, [13], { id: '13' }],
  ];
  for (const [words, taught, parameters] of cases) {
    let ids = taught;
    const link = (id: number) =>
      `<form method=post><input type=hidden name=id value=${id}><a href=# onclick="parentNode.submit(); return false">${words(id)}</a></form>`;
    const got = await open(() => ids.map(link).join(''));
    await click('[value="13"] + a');
    const run = await save(parameters);
    ids = [14];
    await (parameters ? run(parameters) : run());
    assert.deepEqual(got, ['id=13'], words(13));
  }
});

test('a collection whose next was a ref is saved', async () => {
  let last = 2;
  await open((query) => {
    const page = Number(query.get('page') ?? 1);
    const next = page < last ? `<a href="?page=${page + 1}">Next</a>` : '';
    return `<table><tr><th>id<th>ref<tr><td>${page}<td>R-${page}</table>${next}`;
  });
  const next = refOf((await w.agent.ok('web_read', {})).text, 'Next');
  assert.equal((await w.agent.ok('web_collect', { selector: 'table', next })).count, 2);
  const run = await save();
  last = 3;
  assert.match(JSON.stringify(await run()), /R-3/);
});

test('a link that the page repeats is saved, and holds only while both lead to the same place', async () => {
  let second = 'edit';
  const bar = (to: string) => `<div><a href="?${to}">Edit</a> <a href="?log">Log time</a></div>`;
  const got = await open((query) =>
    query.has('edit') ? '<form method=post><button>Save</button></form>' : `${bar('edit')}<p>Text</p>${bar(second)}`,
  );
  await w.agent.ok('web_click', { selector: (await w.agent.ok('web_find', { query: 'text=Edit' })).matches[1].ref });
  await w.agent.ok('web_click', { selector: 'text=Save' });
  const run = await save();
  assert.deepEqual(statusesOf(await run()), ['done']);
  second = 'other';
  assert.deepEqual([statusesOf(await run()), got.length], [['failed'], 2]);
});

test('a form that comes back with status 422 gives the site’s words', async () => {
  let status = 200;
  const url = w.site.route(({ method }, response) => {
    const said = status === 200 ? '<p role=status>Saved</p>' : '<p role=alert class=error>Hours is invalid</p>';
    response
      .writeHead(method === 'POST' ? status : 200, { 'content-type': 'text/html' })
      .end(`${method === 'POST' ? said : ''}<form method=post><button>Save</button></form>`);
  });
  await w.agent.ok('web_navigate', { url });
  await w.agent.ok('web_click', { selector: 'text=Save' });
  const run = await save();
  status = 422;
  const [item] = (await run()).items;
  assert.equal(item.status, 'refused');
  assert.match(item.says, /status 422.*Hours is invalid/);
});
