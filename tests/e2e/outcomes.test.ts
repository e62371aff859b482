/** An action is `ok` if the page took what was meant, and is refused only for a true reason. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, world } from '../support/world.ts';

const w = world();
const click = (selector: string, input = {}) => w.agent.ok('web_click', { selector, ...input });
const type = (selector: string, text: string) => w.agent.ok('web_type', { selector, text });
const select = (selector: string, ...values: string[]) => w.agent.ok('web_select', { selector, values });

test('a value that the page has changed since it was typed is not sent, once', async () => {
  const clamp = 'this.value = Math.min(this.value, 50)';
  for (const [handler, tool, input] of [
    [`onblur="${clamp}"`, 'web_click', { selector: 'text=Save' }],
    [`onblur="setTimeout(() => (${clamp}), 30)"`, 'web_click', { selector: 'text=Save' }],
    [`onblur="${clamp}"`, 'web_type', { selector: '#note', text: 'x', submit: true }],
    [`onchange="${clamp}"`, 'web_press', { keys: 'Enter' }],
  ] as const) {
    const action = new URL(w.site.page('Saved')).pathname;
    const sent = () =>
      w.site.requests.filter(({ url }) => url.startsWith(`${action}?`)).map(({ url }) => url.split('?')[1]);
    await w.open(`<form action=${action}><input name=n ${handler}><input id=note><button>Save</button></form>`);
    await type('[name=n]', '80');
    assert.match((await w.agent.fails('value_mismatch', tool, input)).message, /“50” instead of “80”/);
    assert.deepEqual(sent(), []);
    await w.agent.ok(tool, input);
    assert.deepEqual(sent(), ['n=50']);
  }
});

test('a value that is only formatted, or that the caller has had changed, is sent at once', async () => {
  await w.open(`<input id=n onblur="value = Number(value).toFixed(2)"><input id=town><p onclick="town.value = 'Paris'">Paris</p>
    <button onclick="(window.sent ??= []).push(n.value + town.value); town.value = ''">Send</button>`);
  await type('#town', 'Par');
  await click('p');
  await type('#n', '8');
  await click('button');
  await click('button');
  assert.deepEqual(await w.value('sent'), ['8.00Paris', '8.00']);
});

test('checked ends in that state, with a click only if it differs', async () => {
  for (const [html, state] of [
    ['<label id=t><input type=checkbox id=b hidden>Gift</label>', 'b.checked'],
    ['<p id=t>Row <input type=checkbox id=b></p>', 'b.checked'],
    [
      `<button id=t role=switch aria-checked=false onclick="ariaChecked = ariaChecked != 'true'">Mail</button>`,
      `t.ariaChecked == 'true'`,
    ],
    [`<div id=t class=switch onclick="classList.toggle('on')">Wifi</div>`, `t.matches('.on')`],
  ]) {
    await w.open(html);
    for (const checked of [false, true, true, false]) {
      await click('#t', { checked });
      assert.equal(await w.value(state), checked, html);
    }
  }
  await w.open('<button>Save</button><input type=radio checked>');
  await w.agent.fails('not_editable', 'web_click', { selector: 'button', checked: true });
  await w.agent.fails('value_mismatch', 'web_click', { selector: 'input', checked: false });
});

test('a box that the page does not let change is a failure, also where it draws itself anew', async () => {
  await w.open(`<input id=a type=radio onclick="return false"><input id=b type=checkbox onclick="setTimeout(() => (checked = false), 50)">
    <p onchange="innerHTML = innerHTML"><label><input id=c type=checkbox>Gift</label>`);
  await w.agent.fails('value_mismatch', 'web_click', { selector: '#a' });
  for (const selector of ['#b', '#c']) await w.agent.fails('value_mismatch', 'web_click', { selector, checked: true });
});

test('hold_ms keeps the button down', async () => {
  await w.open(
    `<button onpointerdown="window.timer = setTimeout(() => (outerHTML = 'Held'), 400)" onpointerup="clearTimeout(timer)">Hold</button>`,
  );
  assert.doesNotMatch((await click('button')).changes, /Held/);
  assert.match((await click('button', { hold_ms: 900 })).changes, /Held/);
});

test('a field that is drawn anew and focused a moment after each key gets all of them', async () => {
  for (const later of ['draw(); setTimeout(refocus, 40)', 'setTimeout(() => (draw(), setTimeout(refocus, 20)), 5)']) {
    await w.open(`<div id=root></div><script>const counts = { Tea: '', Rice: '' }; let last;
      const draw = () => (root.innerHTML = Object.keys(counts).map((key) => '<li>' + key + ' <input name=n data-key=' + key + ' value="' + counts[key] + '">').join(''));
      const refocus = () => root.querySelector('[data-key=' + last + ']').focus();
      root.oninput = ({ target }) => { counts[(last = target.dataset.key)] = target.value; ${later} }; draw()</script>`);
    await type(refOf(await w.agent.read(), 'Rice'), '12345');
    assert.deepEqual(await w.value('counts'), { Tea: '', Rice: '12345' });
  }
});

test('a press that has selected a block is never told as nothing', async () => {
  for (const trick of ['onfocus', 'onpointerdown', 'onpointermove="if (++moves == 2) bar.hidden = false" x']) {
    await w.open(`<script>let moves = 0</script><div tabindex=0 onfocus="window.selected = true"><p id=p tabindex=0 ${trick}="bar.hidden = false">Words</p>
      <div id=bar hidden style="position:absolute;inset:0;height:80px" role=toolbar onclick="0">Bold</div></div>`);
    const { ok, message } = await w.agent.call('web_click', { selector: '#p' });
    if (!ok)
      assert.equal(
        message.includes('Nothing was sent'),
        await w.value('document.activeElement === document.body'),
        message,
      );
  }
});

test('a button that shows only in a hovered row is hovered over and clicked', async () => {
  await w.open(`<style>tr:not(:hover) button { visibility: hidden }</style><table><tr><td>Ann<td><button onclick="window.hit = 1">Edit</button>
    <tr><td>Bob<td><button id=b onclick="window.hit = 2">Edit</button></table>`);
  await click('#b');
  assert.equal(await w.value('hit'), 2);
});

test('a page that a popup has shut to the pointer is covered by that popup', async () => {
  await w.open(
    `<body style="pointer-events:none"><button>Save</button><div role=menu style="pointer-events:auto;position:fixed;top:99px">Rename</div>`,
  );
  assert.match((await w.agent.fails('covered', 'web_click', { selector: 'button' })).message, /Rename/);
});

test('many lines go into a rich-text box whole', async () => {
  await w.open('<div id=box contenteditable oninput="window.heard = innerText">Old</div>');
  const text = Array.from({ length: 5000 }, (_, index) => (index % 9 === 8 ? '' : `Line ${index}`)).join('\n');
  await type('#box', text);
  assert.deepEqual(await w.value('[heard.trim().length, heard.trim().slice(-99)]'), [text.length, text.slice(-99)]);
});

test('choosing in a dialog sends no key that could close it', async () => {
  await w.open(`<dialog id=d><button id=b onclick="l.hidden = !l.hidden">Form</button>
    <ul id=l hidden onclick="b.innerText = '✓' + event.target.innerText"><li role=option>tablets<li role=option>capsules</ul></dialog><script>d.showModal()</script>`);
  await select('#b', 'capsules');
  assert.deepEqual(await w.value('[d.open, l.hidden, b.innerText]'), [true, true, '✓capsules']);
});

test('an option is known by the words that show, also through a slot', async () => {
  const hidden = '<span style="position:absolute;clip:rect(0,0,0,0)">Not selected, </span>';
  for (const option of [
    (name) => `<x-option>${name}</x-option>`,
    (name) => `<div role=option>${hidden}${name}</div>`,
  ]) {
    await w.open(`<button id=b onclick="l.hidden = false">Fruit</button>
      <div id=l hidden onclick="hidden = true; b.innerText = event.target.lastChild.data">${['Pear', 'Plum'].map(option).join('')}</div>
      <script>for (const each of document.querySelectorAll('x-option')) each.attachShadow({ mode: 'open' }).innerHTML = '<div role=option><slot></slot></div>'</script>`);
    await select('#b', 'Plum');
    assert.equal(await w.value('b.innerText'), 'Plum');
  }
});

test('a combobox that completes its own text is chosen in', async () => {
  await w.open(`<input id=c role=combobox aria-controls=l oninput="const typed = value.length; l.hidden = false; value = 'Pear'; setSelectionRange(typed, 4)">
    <ul id=l role=listbox hidden onclick="hidden = true; window.chosen = c.value"><li role=option>Pear</ul>`);
  await select('#c', 'Pear');
  assert.equal(await w.value('chosen'), 'Pear');
});

test('an item of a menu of commands runs once, and that is ok', async () => {
  await w.open(`<button id=b onclick="m.hidden = false">Actions</button><div id=m role=menu hidden onclick="hidden = true; (window.ran ??= []).push(event.target.innerText)">
    <p role=menuitem>Archive<p role=menuitem>Copy</div>`);
  assert.match((await select('#b', 'Archive')).notes.join(), /commands/);
  assert.deepEqual(await w.value('[ran, m.hidden]'), [['Archive'], true]);
});

test('a suggestion that goes a moment after the field has lost the focus gets its click', async () => {
  await w.open(
    `<input id=town onblur="setTimeout(() => (list.hidden = true), 250)"><p id=list><button onclick="town.value = 'Paris'">Paris</button>`,
  );
  await type('#town', 'Par');
  await click('button');
  assert.equal(await w.value('town.value'), 'Paris');
});
