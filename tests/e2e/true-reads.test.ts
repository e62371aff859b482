import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, world } from '../support/world.ts';

const w = world();
const withoutNumbers = (text: string) => text.replace(/@e\d+/g, '@');
const LISTEN = (css: string) =>
  `<script>for (const each of document.querySelectorAll('${css}')) each.addEventListener('click', (event) => (window.hit = event.target.id))</script>`;

async function reading(html: string, input: object = {}) {
  await w.open(html);
  return withoutNumbers(await w.agent.read(input));
}

const count = async (query: string) => (await w.agent.ok('web_find', { query })).count;
const rowsOf = async (selector: string, input: object = {}) =>
  (await w.agent.ok('web_extract', { selector, ...input })).rows;
const staysVisible = (input: object) =>
  w.agent.fails('timeout', 'web_wait_for', { ...input, state: 'hidden', timeout_seconds: 0.1 });

test('content that the browser skips until it is near is there for every tool', async () => {
  const cell = `<div style="content-visibility:auto"><pre>FAILED</pre><button onclick="this.innerText = 'Again'">Retry</button></div>`;
  const text = await reading(`<p style="height:6000px">Top</p><div style="overflow:hidden">${cell}</div>`);
  assert.equal(text, 'Top\n```\nFAILED\n```\n[button "Retry" @]');
  assert.equal(await count('failed'), 1);
  assert.deepEqual(await rowsOf('pre'), [{ text: 'FAILED' }]);
  await w.agent.ok('web_wait_for', { text: 'FAILED' });
  assert.match((await w.agent.ok('web_click', { selector: 'text=Retry' })).changes, /Again/);
});

test('a toast that escapes a clipped container is a change', async () => {
  await w.open(`<button onclick="box.innerHTML = '<div><div style=position:fixed>Save failed</div>Clipped</div>'">Save</button>
    <div id=box style="overflow:hidden;height:0"></div>`);
  assert.equal((await w.agent.ok('web_click', { selector: 'button' })).changes, '+ Save failed');
});

test('a canvas is told of, and read by the elements that stand for it', async () => {
  await w.open('<canvas><table role=grid><tr><th>Item<tr><td>Tea</table></canvas><canvas>No canvas here</canvas>');
  const { content, notes } = await w.agent.ok('web_read');
  assert.equal(withoutNumbers(content), '[canvas @]\n| Item |\n| Tea |\n[canvas @]');
  assert.match(notes.join(), /canvas.*web_screenshot/);
  assert.deepEqual(await rowsOf('table'), [{ Item: 'Tea' }]);
});

test('find and wait have the words that a read has', async () => {
  await w.open('<textarea>A quince</textarea><button>Cancel</button>Uploading <a href=#>Save</a>d');
  assert.equal(await count('quince'), 1);
  await w.agent.ok('web_wait_for', { text: 'Uploading' });
  await staysVisible({ text: 'Uploading' });
  await staysVisible({ selector: 'Save' });
  await w.agent.fails('not_found', 'web_read', { selector: 'text=quince' });
});

test('nothing in a busy frame counts as gone', async () => {
  const gate = w.site.neverAnswers();
  const frame = w.site.page(`Working<script>onmessage = () => {
    const request = new XMLHttpRequest(); request.open('GET', '${new URL(gate).pathname}', false); request.send() }</script>`);
  await w.open(`<p>Top</p><iframe src="${w.site.elsewhere(frame)}"></iframe>`);
  const asked = w.site.requested(gate);
  await w.value('frames[0].postMessage(0, "*")');
  const [request] = await asked;
  const { message } = await w.agent.fails('timeout', 'web_wait_for', {
    text: 'Working',
    state: 'hidden',
    timeout_seconds: 3.2,
  });
  request.destroy();
  assert.match(message, /busy/);
});

test('a cell means what it shows', async () => {
  await w.open(`<table><tr><th>Paid<th>Size<th>Count<th>Gift<th>Price<tr><td><img alt=True width=9 height=9>
    <td><select><option>S<option selected>M</select><td><input value=7><td><input type=checkbox checked>
    <td><s>10</s> 8<span style="opacity:0">99</span></table>`);
  assert.deepEqual(await rowsOf('table'), [
    { Paid: 'True', Size: 'M', Count: '7', Gift: 'checked', Price: '~~10~~ 8' },
  ]);
});

test('a cell says which of its labelled choices are ticked', async () => {
  await w.open(`<table><tr><th>Who<th>Right<th>Mail<tr><td><input type=checkbox aria-label=Select> Ann
    <td><label><input type=radio name=a>Read</label> <input type=radio name=a id=e checked><label for=e>Edit</label>
    <td><label><input type=checkbox>Weekly</label></table>`);
  assert.deepEqual(await rowsOf('table'), [
    { Who: 'Ann', Right: 'Read Edit (checked: Edit)', Mail: 'Weekly (unchecked)' },
  ]);
});

test('points keep their letters and numerals', async () => {
  await w.open('<ol type=a><li>One<li>Two</ol><ol type=I start=14><li>Three</ol>');
  assert.match(await w.agent.read(), /^a\. One\nb\. Two\n+XIV\. Three$/);
});

test('rich text and formulas keep their meaning', async () => {
  const text =
    await reading(`<div contenteditable aria-label=Note>Price <s>10</s> 8, <a href=/t>terms</a><ul><li>Tea</ul></div>
    <p><math><mfrac><mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>
    <p><math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>x</mi><mo>+</mo><msubsup><mi>y</mi><mn>1</mn><mn>2</mn></msubsup></math>`);
  assert.equal(text, '[textbox "Note" @ ="Price ~~10~~ 8, [terms @]\\n- Tea"]\n(x+1)/(2a)\n(1/2)x+y_1^2');
});

test('a control has its own name, value, range and states', async () => {
  const text = await reading(`<div role=slider aria-label=Volume aria-valuemin=0 aria-valuemax=40>10</div>
    <p id=l>Fruit<div role=combobox aria-labelledby=l aria-expanded=false>Apple</div>
    <p><a href=# aria-current=page>Home</a> <button aria-label="Remove tea">×</button>
    <div role=meter aria-label=Disk aria-valuenow=3 aria-valuemax=8 style="height:9px"></div>
    <table role=treegrid><tr><th aria-sort=descending>Name<tr aria-expanded=true aria-selected=true><td>Inbox</table>
    <x-check role=checkbox aria-checked=false>Gift wrap</x-check>
    <script>document.querySelector('x-check').attachShadow({ mode: 'open' }).innerHTML = '<label><input type=checkbox><slot></slot></label>'</script>`);
  assert.deepEqual(text.split('\n'), [
    '[slider "Volume" @ ="10" 0..40]',
    'Fruit',
    '[combobox "Fruit" @ ="Apple" collapsed]',
    '[Home @ current] [button "Remove tea: ×" @]',
    '[meter "Disk" 3 of 8]',
    '| Name [sorted descending] |',
    '[row @ expanded selected] | Inbox |',
    '[checkbox "Gift wrap" @ unchecked]',
  ]);
});

test('whatever takes a click of its own has a ref, and no neighbour names it', async () => {
  await w.open(`<style>span { display: inline-block; width: 16px; height: 16px } b { cursor: pointer }</style>
    <p>Result 529</p><p><span class=hear></span><span class="hear star" id=x1></span>
    <div class=hear>Invoice <span class="trash hear" id=bin></span></div>
    <div class=hear><b>1</b> <b id=second>2</b></div>
    <ul class=hear><li>Red<li>Green<li>Blue</ul>${LISTEN('.hear').replace('each.addE', 'each.classList.remove("hear"), each.addE')}`);
  const text = await w.agent.read({ mode: 'a11y' });
  const names = [
    '',
    'hint:"star" ',
    '"Invoice" ',
    'hint:"trash bin" ',
    '"1" ',
    '"2" ',
    '"Red" ',
    '"Green" ',
    '"Blue" ',
  ];
  assert.deepEqual(
    withoutNumbers(text).split('\n'),
    names.map((name) => `clickable ${name}@`),
  );
  for (const [words, id] of [
    ['trash', 'bin'],
    ['"2"', 'second'],
  ]) {
    await w.agent.ok('web_click', { selector: refOf(text, words) });
    assert.equal(await w.value('hit'), id);
  }
});

test('a listener around fields makes no control of their labels', async () => {
  const fields = '<label>Town <input></label> <button>Go</button>';
  const text = await reading(`<form>Where? ${fields}</form><div>${fields}</div>${LISTEN('form, div')}`);
  assert.equal(text, 'Where? [textbox "Town" @] [button "Go" @]\n[textbox "Town" @] [button "Go" @]');
});

test('items that state no role are controls by what holds them', async () => {
  const text = await reading(`<style>li { display: flex; gap: 9px } i { width: 9px; height: 9px }</style>
    <div id=files><div>Name</div><ul><li title=a><span>a.csv</span><span>5m</span><li title=b><span>b.py</span></ul></div>
    <ul role=menu style=display:table><li tabindex=0 style=display:table-row><div style=display:table-cell>Open With</div></ul>
    <ul role=tablist><li role=tab><div>a.csv</div><i title="Close a.csv"></i></ul>${LISTEN('#files')}`);
  assert.deepEqual(text.split('\n'), [
    'Name',
    '[clickable "a.csv 5m" @]',
    '[clickable "b.py" @]',
    '[menuitem "Open With" @]',
    '[tab "a.csv" @] [clickable "Close a.csv" @]',
  ]);
});

test('a state that is only a class is told as a look, and stays out of hints', async () => {
  const text = await reading(`<style>i { display: inline-block; width: 9px; height: 9px; cursor: pointer }</style>
    <p><a href=# class="toggle selected">One</a> <a href=# class="inactive not-selected text-current a:active">All</a>
    <p><button class=btn-disabled>Deploy</button> <button class=active aria-pressed=true>Bold</button>
    <p class=port-input><i class="port port-hovered"></i><p><input name=title> <span>5m ago</span>`);
  assert.deepEqual(text.split('\n'), [
    '[One @ looks:selected] [All @]',
    '[button "Deploy" @ looks:disabled] [button "Bold" @ pressed]',
    '[clickable hint:"port-input" @]',
    '[textbox hint:"title" @] 5m ago',
  ]);
});

test("a typeset formula is read by its MathML, and an editor's class makes no editor", async () => {
  const text =
    await reading(`<p>With <span><span aria-hidden=true><b style=display:inline-block>x</b><sub>61</sub></span>
    <span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><msup><mi>x</mi><mn>61</mn></msup></math></span></span>.
    <div class=CodeMirror><ul><li>root: 2 items</ul></div>`);
  assert.equal(text, 'With x^61.\n- root: 2 items');
});

test('a page 2,000 elements deep is read, and a huge address is cut', async () => {
  await w.open(`<a href="data:text/plain,${'x'.repeat(400_000)}"><img width=9 height=9></a><script>let at = document.body;
    for (let depth = 1; depth <= 2000; depth++) (at = at.appendChild(document.createElement('div'))).append(depth % 1000 ? '' : 'Level ' + depth);
    at.innerHTML += '<button onclick="this.innerText = \`Done\`">Deep</button>'</script>`);
  assert.match(await w.agent.read(), /Level 1000\nLevel 2000 \[button "Deep"/);
  assert.match((await w.agent.ok('web_click', { selector: 'text=Deep' })).changes, /Done/);
  const answers = [
    await w.agent.ok('web_read'),
    await w.agent.ok('web_read', { selector: 'a', mode: 'html' }),
    await w.agent.ok('web_find', { query: 'a[href]' }),
    await w.agent.ok('web_extract', { selector: 'a' }),
  ];
  for (const { text } of answers) assert.ok(text.length < 3000, text.slice(0, 200));
});

test('web_extract scrolls through a virtual list, and back', async () => {
  await w.open(`<div id=view style="height:300px;overflow:auto"><div id=list style="box-sizing:border-box;height:3000px"></div></div><script>
    (view.onscroll = () => {
      const first = Math.floor(view.scrollTop / 30);
      list.style.paddingTop = first * 30 + 'px';
      list.innerHTML = Array.from({ length: Math.min(11, 100 - first) }, (_, at) => '<div class=row style=height:30px><b>Row</b> <i>' + ((first + at) >> 1) + '</i></div>').join('');
    })(); view.scrollTop = 600</script>`);
  const { notes } = await w.agent.ok('web_read');
  const all = Array.from({ length: 100 }, (_, index) => String(index >> 1));
  const whole = await w.agent.ok('web_extract', { selector: refOf(notes.join(), 'web_extract') });
  assert.deepEqual([whole.count, whole.rows], [100, all.map((number) => ({ text: `Row ${number}` }))]);
  const some = await w.agent.ok('web_extract', { selector: '.row', fields: { n: 'i' }, offset: 15, limit: 10 });
  assert.deepEqual([some.next_offset, some.rows], [25, all.slice(15, 25).map((n) => ({ n }))]);
  assert.equal(await w.value('view.scrollTop'), 600);
  assert.match((await w.agent.ok('web_find', { query: 'Row 49' })).notes.join(), /only its rows in view/);
});
