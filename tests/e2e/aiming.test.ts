/** A press, a hover or a drag reaches its target and nothing else, or is a failure that says what was sent. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, world } from '../support/world.ts';

const w = world();
const click = (selector: string, more = {}) => w.agent.ok('web_click', { selector, ...more });
const HEARD = '<script>const heard = []</script>';
const heard = () => w.value('heard');

test('an open folder is clicked on its own label, not on a child', async () => {
  const children = '<ul role=group><li role=treeitem id=a>A<li role=treeitem id=b>B<li role=treeitem id=c>C</ul>';
  for (const name of ['Folder', '<span>Folder</span>', '<a href=#>Folder</a>']) {
    await w.open(`${HEARD}<ul role=tree onclick="heard.push(event.target.closest('li').id, event.target.localName != 'ul')">
      <li role=treeitem id=folder aria-expanded=true>${name}${children}</ul>`);
    await click('#folder');
    assert.deepEqual(await heard(), ['folder', true]);
  }
});

test('a row is clicked beside the button in its middle, and one that buttons fill is refused', async () => {
  await w.open(`${HEARD}<style>div { display: flex; justify-content: center; width: 300px }</style>
    <div id=row onclick="heard.push(event.target.id)"><button id=remove>Remove</button></div>
    <div id=pair><button style="flex:1" onclick="heard.push('yes')">Yes</button><button style="flex:1" onclick="heard.push('no')">No</button></div>
    <div id=wrapper><button onclick="heard.push('only')">Only</button></div>`);
  await click('#row');
  assert.match((await w.agent.fails('ambiguous_selector', 'web_click', { selector: '#pair' })).message, /@e\d+, @e\d+/);
  await click('#wrapper');
  assert.deepEqual(await heard(), ['row', 'only']);
});

test('a diagram’s node is clicked on the shape under its label, not on a port', async () => {
  const shape = (id: string, x: number, width: number) =>
    `<rect id=${id} x=${x} width=${width} height=30 onclick="heard.push(id)" />`;
  await w.open(`${HEARD}<svg><g id=node style="cursor: move">${shape('body', 5, 140)}${shape('in', 0, 10)}${shape('out', 140, 10)}
    <text x=30 y=20 fill=white pointer-events=none>Timer</text></g></svg>`);
  await click('#node');
  assert.deepEqual(await heard(), ['body']);
});

test('a covered target names what covers it, not the app around both, and is left where it was', async () => {
  await w.open(`<main style="position: absolute; inset: 0">Editor<div id=pane style="height: 400px; overflow: auto">
    <div id=sheet style="width: 8000px; height: 8000px"></div></div><p style="position: absolute; inset: 0; background: gray">Welcome</main>`);
  assert.match((await w.agent.fails('covered', 'web_click', { selector: '#sheet' })).message, /by p “Welcome”/);
  assert.deepEqual(await w.value('[pane.scrollLeft, pane.scrollTop]'), [0, 0]);
});

test('a menu that acts and goes as the button comes up has been clicked; a button that is only drawn anew has not', async () => {
  await w.open(`${HEARD}<div id=item onmouseup="heard.push(id); remove()">Rename</div>`);
  await click('#item');
  assert.deepEqual(await heard(), ['item']);
  await w.open(`${HEARD}<p onpointerup="innerHTML = innerHTML"><button onclick="heard.push('click')">Save</button>`);
  assert.equal((await w.agent.call('web_click', { selector: 'button' })).ok, (await heard()).length === 1);
});

test('a ref whose row has come to show another item is refused, in a batch too', async () => {
  const rows = {
    table: `<table>${'<tr><td><span></span><td><i>5</i><td><button>Delete</button>'.repeat(4)}</table>`,
    cards: '<div class=card><span></span> <i>5</i> <button>Delete</button></div>'.repeat(4),
  };
  for (const markup of Object.values(rows)) {
    await w.open(`${HEARD}${markup}<script>const items = ['Ant', 'Bee', 'Cod', 'Doe', 'Eel', 'Fox', 'Gnu'];
      const draw = () => document.querySelectorAll('span').forEach((each, index) => (each.textContent = items[index]));
      document.querySelectorAll('button').forEach((each, index) => (each.onclick = () => (heard.push(...items.splice(index, 1)), draw())));
      draw()</script>`);
    const text = await w.agent.read();
    const steps = ['Cod', 'Ant', 'Bee'].map((item) => ({
      tool: 'web_click',
      arguments: { selector: refOf(text, item) },
    }));
    assert.equal((await w.agent.fails('stale_ref', 'web_batch', { steps })).completed, 2);
    const fresh = await w.agent.read();
    await w.value(`document.querySelectorAll('i').forEach((each, index) => (each.textContent = index))`);
    await click(refOf(fresh, 'Eel'));
    assert.deepEqual(await heard(), ['Cod', 'Ant', 'Eel']);
  }
});

test('a pane that scrolls over a large sheet of controls can be pointed at', async () => {
  await w.open(`${HEARD}<div style="display: flex"><div id=pane style="width: 400px; height: 300px; overflow: hidden" onmouseenter="heard.push(id)">
    <div onclick="0" style="width: 8000px"><div onclick="0" style="height: 8000px"></div></div></div><p style="flex: 1">Sidebar</div>`);
  await w.agent.ok('web_hover', { selector: '#pane' });
  assert.deepEqual(await heard(), ['pane']);
});

test('an icon whose picture is swapped under the pointer gets the click, not its row', async () => {
  const svg = (fill: string) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><rect width="16" height="16" fill="${fill}"/></svg>`;
  const picture = (fill: string, afterMs: number) =>
    w.site.page(svg(fill), { afterMs, headers: { 'content-type': 'image/svg+xml' } });
  await w.open(`${HEARD}<style>#icon { content: url(${picture('gray', 0)}) } #icon:hover { content: url(${picture('red', 300)}) }</style>
    <div style="height:40px" onclick="heard.push('row')">Mail <span id=icon onclick="heard.push('icon'); event.stopPropagation()"></span></div>`);
  await click('#icon');
  assert.deepEqual(await heard(), ['icon']);
});

test('a label that lets the pointer through is clicked on its shape, but a switched-off link is not', async () => {
  await w.open(`${HEARD}<svg><rect width=120 height=50 fill=pink onclick="heard.push('shape')"/><text x=20 y=30 style="pointer-events:none">Node</text></svg>
    <p onclick="heard.push('behind')"><a href=# style="pointer-events:none">Next</a></p>`);
  await click('text=Node');
  await w.agent.fails('disabled', 'web_click', { selector: 'a' });
  assert.deepEqual(await heard(), ['shape']);
});

test('a target that never stands still is not clicked', async () => {
  await w.open(`${HEARD}<style>@keyframes roam { to { margin-left: 900px } }</style>
    <button style="animation: roam 2s linear infinite alternate" onclick="heard.push('hit')">Catch</button>`);
  assert.match((await w.agent.fails('not_stable', 'web_click', { selector: 'button' })).message, /keeps moving/);
  assert.deepEqual(await heard(), []);
});

test('a button that pulses or sways where it is gets its click, and its animation goes on undisturbed', async () => {
  for (const change of ['scale: 1.2', 'translate: 0 -6px']) {
    await w.open(`${HEARD}<style>@keyframes beckon { to { ${change} } }</style>
      <p style="animation: beckon .4s infinite alternate; width: 200px; margin: 50px">
      <button style="width: 200px; height: 40px" onclick="heard.push('hit')">Join</button>`);
    const began = () => w.value('document.getAnimations()[0].ready.then(({ startTime }) => Math.round(startTime))');
    const before = await began();
    await click('button');
    assert.deepEqual(await heard(), ['hit']);
    assert.equal(await began(), before);
    const pause = `document.querySelector('p').style.animationPlayState = 'paused', document.getAnimations()[0].playState`;
    assert.equal(await w.value(pause), 'paused');
  }
});

test('a button that goes as it is pressed leaves no click to its row, and the failure tells of the press', async () => {
  await w.open(
    `${HEARD}<div onclick="heard.push('row')" style="height:50px"><button onmousedown="hidden = true" onclick="heard.push('button')">Go</button></div>`,
  );
  const { message, changes } = await w.agent.fails('not_stable', 'web_click', { selector: 'button' });
  assert.match(message, /The click began on .* before the button came up.*Sent: 1 click/);
  assert.match(changes, /Go/);
  assert.deepEqual(await heard(), []);
});

test('a frame that comes over the target does not get its press', async () => {
  const thief = w.site.elsewhere(
    w.site.page(`<body style="height:100vh" onmousedown="parent.postMessage('frame', '*')">`),
  );
  await w.open(`${HEARD}<script>onmessage = (event) => heard.push(event.data); let moves = 0</script>
    <button onmousemove="if (++moves == 2) f.style.top = 0" onclick="heard.push('button')">Buy</button>
    <iframe id=f src="${thief}" style="position:fixed;left:0;top:500px;width:400px;height:200px;border:0"></iframe>`);
  const { ok } = await w.agent.call('web_click', { selector: 'button' });
  assert.deepEqual(await heard(), ok ? ['button'] : []);
});

test('a point of a screenshot counts only while the same thing is there', async () => {
  const rows = Array.from(
    { length: 30 },
    (_, row) => `<div style="height:40px" onclick="heard.push(${row})">Row ${row}</div>`,
  );
  await w.open(`${HEARD}<body style="margin:0;height:3000px"><div id=pane style="height:200px;overflow:auto">${rows.join('')}</div>
    <div id=sheet hidden style="position:fixed;inset:0"></div>`);
  const point = { x: 100, y: 60 };
  const isOutOfDate = async () =>
    assert.match((await w.agent.fails('stale_ref', 'web_click', point)).message, /out of date/);
  await w.agent.ok('web_screenshot');
  await w.agent.ok('web_click', point);
  await w.agent.ok('web_scroll', { direction: 'bottom' });
  await w.agent.ok('web_click', point);
  await w.value('pane.scrollTop = 400');
  await isOutOfDate();
  await w.value('sheet.hidden = false');
  await w.agent.ok('web_screenshot');
  await w.value('sheet.hidden = true');
  await isOutOfDate();
  assert.deepEqual(await heard(), [1, 1]);
  await w.open('<p>Another page');
  await isOutOfDate();
});

test('hovering, dragging and scrolling take points', async () => {
  await w.open(`${HEARD}<body style="margin:0"><canvas width=400 height=200 style="display:block"
    onmouseenter="heard.push('over')" onmousedown="heard.push([event.x, event.y])" onmouseup="heard.push([event.x, event.y])"
    onwheel="heard.push(Math.sign(event.deltaY)); event.preventDefault()"></canvas>
    <div id=pane style="height:100px;overflow:auto"><p style="height:900px">Long</div>`);
  await w.agent.ok('web_screenshot');
  await w.agent.ok('web_hover', { x: 30, y: 30 });
  await w.agent.ok('web_drag', { x: 20, y: 40, to_x: 300, to_y: 150 });
  await w.agent.ok('web_scroll', { x: 50, y: 50, direction: 'up' });
  assert.deepEqual(await heard(), ['over', [20, 40], [300, 150], -1]);
  assert.match((await w.agent.ok('web_scroll', { x: 50, y: 250 })).notes.join(), /Scrolled to 85/);
  await w.agent.fails('invalid_arguments', 'web_drag', { x: 20, y: 40, to_x: 300 });
});

test('a drop that nothing accepts is a failure', async () => {
  await w.open('<p id=card draggable=true>Card</p><p id=wall>Wall</p>');
  const { message } = await w.agent.fails('not_editable', 'web_drag', { selector: '#card', to: '#wall' });
  assert.match(message, /did not accept.*Sent: 1 drag/);
});

test("only the browser's refusal of a form is told as one", async () => {
  await w.open(`<form id=f><input aria-label=Mail required><button id=send>Send</button>
    <button type=button id=check onclick="f.checkValidity()">Check</button><button type=button id=ask onclick="f.requestSubmit()">Ask</button></form>`);
  assert.equal((await click('#check')).refused_form, undefined);
  assert.equal((await click('#send')).refused_form, true);
  assert.equal((await click('#ask')).refused_form, true);
  assert.equal(
    (await w.agent.ok('web_type', { selector: refOf(await w.agent.read(), 'Mail'), text: '', submit: true }))
      .refused_form,
    true,
  );
});
