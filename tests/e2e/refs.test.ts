/** A ref names one control or row, through any redrawing. The judge is which record's handler ran. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/generated.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const SEEDED = { ...seeded(7, { few: 5, many: 20 }), endOnFailure: true };
const click = (selector: string) => w.agent.ok('web_click', { selector });

/** A page that sets its whole markup from `view` whenever `act` has run some code. */
const app = (state: string, view: string) =>
  w.open(`<div id=root></div><script>const heard = []; ${state};
    const draw = () => (root.innerHTML = \`${view}\`);
    const act = (work) => { heard.push(work()); draw() }; draw()</script>`);

const SHAPES = {
  table: ['table', '<tr><td>NAME<td>CITY<td>COUNT<td><button>Pick</button>'],
  numbered: ['table', '<tr><td>PLACE<td>NAME<td>COUNT<td><button>Pick</button>'],
  'city first': ['table', '<tr><td>CITY<td>NAME<td>COUNT<td><button>Pick</button>'],
  list: ['ul', '<li><button>Pick</button> NAME, CITY (COUNT)</li>'],
  cards: ['div', '<div class=card><h3>NAME</h3><p>CITY</p><p>COUNT</p><div><button>Pick</button></div></div>'],
};
const place = fc.nat(20);
const edit = fc.oneof(
  ...['redraw', 'swap', 'reverse', 'double', 'rename', 'count', 'delete', 'add'].map((kind) =>
    fc.record({ kind: fc.constant(kind), at: place, to: place }),
  ),
);
const scene = fc.record({
  shape: fc.constantFrom(...Object.keys(SHAPES)),
  drawing: fc.constantFrom('anew', 'keyed', 'reused'),
  naming: fc.constantFrom('words', 'numbers'),
  rounds: fc.array(fc.record({ edit, pick: place }), { minLength: 5, maxLength: 5 }),
});

function listPage({ shape, drawing, naming }) {
  const [tag, row] = SHAPES[shape];
  return `<h1>Records</h1><${tag} id=list></${tag}><script>
    const heard = [], kept = new Map(), holder = list.createTBody?.() ?? list;
    let serial = 0;
    const name = () => ${naming === 'words' ? `'ABCDEFGHIJKLMNOP'[serial] + 'ert'` : `'Order ' + (17 + serial)`};
    const make = (like) => ({ name: name(), city: ['Oslo', 'Rome'][serial % 2], count: 1, ...like, id: serial++ });
    const records = [make(), make(), make(), make()];
    const build = (record, place) => Object.assign(document.createElement('template'), { innerHTML: '${row}'.replace(
      /NAME|CITY|COUNT|PLACE/g, (key) => record[key.toLowerCase()] ?? place + 1) }).content.firstChild;
    const texts = (node) => (node.data ? [node] : [...node.childNodes].flatMap(texts));
    function draw() {
      const rows = records.map((record, place) => {
        const fresh = build(record, place), key = { anew: {}, keyed: record.id, reused: place }['${drawing}'];
        if (!kept.get(key)?.isConnected) kept.set(key, fresh);
        texts(kept.get(key)).forEach((text, at) => (text.data = texts(fresh)[at].data));
        kept.get(key).querySelector('button').onclick = () => heard.push(record.id);
        return kept.get(key);
      });
      holder.replaceChildren(...rows);
    }
    function change({ kind, at, to }) {
      [at, to] = [at % records.length, to % records.length];
      ({
        redraw() {},
        swap: () => ([records[at], records[to]] = [records[to], records[at]]),
        reverse: () => records.reverse(),
        double: () => records.splice(to, 0, make(records[at])),
        rename: () => ((records[at].name = name()), serial++),
        count: () => records[at].count++,
        delete: () => records.length > 1 && records.splice(at, 1),
        add: () => records.splice(at, 0, make()),
      })[kind]();
      draw();
    }
    draw()</script>`;
}

test('a ref reaches its own record or none, whatever becomes of the rows', async () => {
  const outcomes = new Set<string>();
  const keepsToItsRecord = async ({ rounds, ...page }) => {
    await w.open(listPage(page));
    const refs = (await w.agent.read()).match(/@e\d+/g)!;
    let isUndisturbed = page.drawing !== 'reused';
    for (const { edit, pick } of rounds) {
      const record = pick % refs.length;
      await w.value(`change(${JSON.stringify(edit)})`);
      const answer = await w.agent.call('web_click', { selector: refs[record] });
      assert.deepEqual(await w.value('heard.splice(0)'), answer.ok ? [record] : [], answer.text);
      outcomes.add(answer.error ?? 'ok');
      const moves = page.shape === 'numbered' ? [] : ['swap', 'reverse', 'add'];
      isUndisturbed &&= ['redraw', 'count', ...moves].includes(edit.kind);
      if (isUndisturbed) assert.ok(answer.ok, answer.text);
    }
  };
  await fc.assert(fc.asyncProperty(scene, keepsToItsRecord), { ...SEEDED, includeErrorInReport: true });
  assert.deepEqual([...outcomes].sort(), ['ok', 'stale_ref']);
});

test('in a page that draws itself anew, earlier refs work and only what differs is told', async () => {
  await app(
    `const cart = { Tea: 1, Rice: 1, Milk: 1 }; let sent = 0`,
    `<nav><a href=#a>Home</a> <a href=#b>Shop</a></nav><h1>Cart (\${sent})</h1><table>\${Object.keys(cart).map((name) =>
      \`<tr><td>\${name}<td>\${cart[name]}<td><button onclick="act(() => cart.\${name}++)">More</button>\`).join('')}</table>
      <button onclick="act(() => sent++)">Send</button>`,
  );
  const text = await w.agent.read();
  assert.equal((await click(refOf(text, 'Rice'))).changes, '+ | Rice | 2 |');
  assert.equal((await click(refOf(text, 'Send'))).changes, '+ # Cart (1)');
  assert.equal((await click(refOf(text, 'Rice'))).changes, '+ | Rice | 3 |');
  await click(refOf(text, 'Milk'));
  assert.deepEqual(await w.value('cart'), { Tea: 1, Rice: 3, Milk: 2 });
  assert.deepEqual((await w.agent.read()).match(/@e\d+/g), text.match(/@e\d+/g));
});

test('a ref does not pass to the same control under another heading, caption or question', async () => {
  for (const view of [
    '<h1>WHO</h1>BUTTON',
    '<div><b>WHO</b> BUTTON</div>',
    '<main><h1>Invoice</h1><p>WHO-17</p>BUTTON</main>',
    '<dialog open><p>Delete WHO?</p>BUTTON</dialog>',
  ]) {
    const button = '<button onclick="act(() => who)">Delete</button>';
    await app(`let who = 'Ann'`, `<a href=#>Home</a>${view.replace('WHO', '${who}').replace('BUTTON', button)}`);
    const ref = refOf(await w.agent.read(), '"Delete"');
    await click(ref);
    await w.value(`who = 'Bob'; draw()`);
    const { candidates } = await w.agent.fails('stale_ref', 'web_click', { selector: ref });
    await click(candidates[0].ref);
    assert.deepEqual(await w.value('heard'), ['Ann', 'Bob']);
  }
});

test('a ref outlasts a list that is away while it loads', async () => {
  await app(
    `let names = ['Ann', 'Bob']`,
    `<ul>\${names.map((name) => \`<li>\${name} <button onclick="act(() => '\${name}')">Pick</button>\`).join('')}</ul>`,
  );
  const ref = refOf(await w.agent.read(), 'Bob');
  await w.value(`root.innerHTML = 'Loading'`);
  await w.agent.fails('stale_ref', 'web_click', { selector: ref });
  await w.value('names.reverse(); draw()');
  await click(ref);
  assert.deepEqual(await w.value('heard'), ['Bob']);
});

const EDITOR = `<div><button onclick="heard.push(who)">Delete</button> <button onclick="shut()">Cancel</button></div>
  <ul><li>Colour <button onclick="heard.push(who)">Reset</button><li>Size <button>Clear</button></ul>
  <label>Name <input oninput="heard.push(who)"></label>`;
const fill = `tray.querySelector('input').value = who`;
const EDITORS = {
  'is built anew': [`tray.innerHTML = editor; ${fill}`, `tray.innerHTML = ''`],
  'is built anew and reads the same': [`tray.innerHTML = editor`, `tray.innerHTML = ''`],
  'is hidden and shown': [`tray.innerHTML ||= editor; tray.hidden = false; ${fill}`, `tray.hidden = true`],
  'is taken out and put back': [`tray.innerHTML ||= editor; document.body.append(tray)`, `tray.remove()`],
  'is replaced while it is open': [`tray.innerHTML = editor; ${fill}`, ''],
};
for (const [how, [open, shut]] of Object.entries(EDITORS))
  test(`the refs of an editor that ${how} do not act on the next record`, async () => {
    for (const opener of ['click', 'script']) {
      if (opener === 'script' && !shut) continue;
      await w.open(`<p><button onclick="edit('Ann')">Ann</button> <button onclick="edit('Bob')">Bob</button></p><div id=side></div>
        <script>const heard = [], tray = side, editor = \`${EDITOR}\`; let who;
        function edit(name) { who = name; ${open} } function shut() { ${shut} }</script>`);
      const first = (await click('text=Ann')).changes;
      const [remove, reset, name] = ['"Delete"', '"Reset"', '"Name"'].map((words) => refOf(first, words));
      await click('text=Cancel');
      await (opener === 'click' ? click('text=Bob') : w.value(`edit('Bob')`));
      for (const selector of [remove, reset]) await w.agent.fails('stale_ref', 'web_click', { selector });
      await w.agent.fails('stale_ref', 'web_type', { selector: name, text: 'for Ann' });
      assert.deepEqual(await w.value('heard'), []);
      await click(refOf(await w.agent.read(), '"Delete"'));
      assert.deepEqual(await w.value('heard'), ['Bob']);
    }
  });

test('a ref does not pass to the next record of a form that steps through them', async () => {
  await app(
    `const names = ['Ann', 'Bob']; let at = 0`,
    `<button onclick="act(() => names[at])">Delete</button> <button onclick="at++; draw()">Next</button>
      <input aria-label=Name value=\${names[at]}>`,
  );
  const selector = refOf(await w.agent.read(), '"Delete"');
  await click('text=Next');
  await w.agent.fails('stale_ref', 'web_click', { selector });
  assert.deepEqual(await w.value('heard'), []);
});

test('a row that another action brings back is not taken for the one that went', async () => {
  await w.open(`<button onclick="list.innerHTML = ''">Close</button> <button onclick="show('b')">Other folder</button>
    <ul id=list></ul><script>const heard = [];
    const show = (folder) => (list.innerHTML = \`<li>notes.txt <button onclick="heard.push('\${folder}')">Delete</button>\`);
    show('a')</script>`);
  const selector = refOf(await w.agent.read(), '"Delete"');
  await click('text=Close');
  await click('text=Other folder');
  await w.agent.fails('stale_ref', 'web_click', { selector });
  assert.deepEqual(await w.value('heard'), []);
});

test('a menu that is hidden and shown as it was keeps its refs', async () => {
  await w.open(`<button onclick="menu.hidden = !menu.hidden">More</button>
    <div id=menu>Export <button onclick="heard.push('CSV')">CSV</button></div><script>const heard = []</script>`);
  const ref = refOf(await w.agent.read(), '"CSV"');
  for (const selector of ['text=More', 'text=More', ref]) await click(selector);
  assert.deepEqual(await w.value('heard'), ['CSV']);
});

test('a link that hides its words while it is busy keeps its ref, unless other words come back', async () => {
  await w.open(`<ul><li><a href=# onclick="heard.push(words.textContent); words.style.opacity = 0; return false">
    <span id=words>Deploy</span></a><li><a href=#>Account</a></ul><script>const heard = []</script>`);
  const selector = refOf(await w.agent.read(), 'Deploy');
  await click(selector);
  await w.value('words.style.opacity = 1');
  await click(selector);
  await w.value(`words.textContent = 'Destroy'; words.style.opacity = 1`);
  await w.agent.fails('stale_ref', 'web_click', { selector });
  assert.deepEqual(await w.value('heard'), ['Deploy', 'Deploy']);
});

test('a stale ref to something with words is not offered an empty wrapper', async () => {
  await app(
    `let who = 'Ann'`,
    `<h1>\${who}</h1><span><button aria-label=Pin></button></span><p><span class=value>due <button>Copy</button></span></p>`,
  );
  const { matches } = await w.agent.ok('web_find', { query: '.value' });
  await w.value(`who = 'Bob'; draw()`);
  const { candidates } = await w.agent.fails('stale_ref', 'web_click', { selector: matches[0].ref });
  assert.deepEqual(
    candidates.map(({ text }) => text),
    ['due Copy'],
  );
});

test('a selector that fits nothing is offered the nearest matches, and a match names its row', async () => {
  await w.open(
    '<table><tr><td>Ann Lee<td>Oslo<td><button>Save changes</button><tr><td>Bob<td>Rome<td><button>Archive</button></table>',
  );
  const { candidates } = await w.agent.fails('not_found', 'web_read', { selector: 'text=Save the changes' });
  assert.deepEqual(
    candidates.map(({ text }) => text),
    ['Save changes (in: Ann Lee Oslo)'],
  );
});
