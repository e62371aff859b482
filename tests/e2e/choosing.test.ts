/** After web_select exactly the values asked for are chosen, or it has failed. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { world } from '../support/world.ts';

const w = world();
const select = (selector: string, ...values: string[]) => w.agent.ok('web_select', { selector, values });
const refused = (selector: string, ...values: string[]) =>
  w.agent.fails('value_mismatch', 'web_select', { selector, values });
const options = (...labels: string[]) => labels.map((label) => `<li role=option aria-selected=false>${label}`).join('');
const CHOSEN = '[...document.querySelectorAll("[aria-selected=true]")].map((each) => each.textContent.trim())';

test('a list box holds exactly the values, whether its clicks toggle or replace', async () => {
  const toggle = "event.target.ariaSelected = event.target.ariaSelected != 'true'";
  const replace = `if (!event.ctrlKey && !event.metaKey) for (const each of children) each.ariaSelected = false; ${toggle}`;
  for (const onclick of [toggle, replace]) {
    await w.open(
      `<ul id=l role=listbox aria-multiselectable=true onclick="${onclick}">${options('A', 'B', 'C', 'D')}</ul>`,
    );
    for (const values of [['A'], ['B'], ['B', 'C', 'D'], ['A', 'D']]) {
      await select('#l', ...values);
      assert.deepEqual(await w.value(CHOSEN), values);
    }
  }
});

test('an option that ignores its click is a failure, even when the search spells it out', async () => {
  for (const onclick of ['', 'hidden = true']) {
    await w.open(
      `<input id=c role=combobox aria-controls=l oninput="l.hidden = !value"><ul id=l role=listbox hidden onclick="${onclick}">${options('Oslo')}</ul>`,
    );
    assert.match((await refused('#c', 'Oslo')).message, /Sent: \d clicks/);
  }
});

test('a choice that shows only as an icon is known by its title', async () => {
  const page = (
    onclick: string,
  ) => `<button id=b title=string onclick="l.hidden = false" style="padding: 12px"></button>
    <ul id=l hidden onclick="hidden = true; ${onclick}">${options('string', 'number')}</ul>`;
  await w.open(page('b.title = event.target.textContent'));
  await select('#b', 'number');
  await w.open(page(''));
  await refused('#b', 'number');
});

test('a list whose frame shows before its options is waited for', async () => {
  await w.open(`<button id=b onclick="d.hidden = false; u.animate({ opacity: [0, 0] }, 900)">Apple</button>
    <div id=d hidden style="border: solid"><div id=u onclick="b.innerText = event.target.innerText; d.hidden = true"><p>Apple<p>Plum</div></div>`);
  await select('#b', 'Plum');
  assert.equal(await w.value('b.innerText'), 'Plum');
});

test('a list that needs OK gets it, and one that drops the choice as it closes is a failure', async () => {
  const page = (button: string) => `<button id=b onclick="d.hidden = false">Apple</button>
    <div id=d hidden><ul onclick="window.marked = event.target.innerText">${options('Apple', 'Plum')}</ul>${button}</div>
    <script>onkeydown = () => (d.hidden = true)</script>`;
  await w.open(page('<button>Cancel</button><button onclick="b.innerText = marked; d.hidden = true">OK</button>'));
  await select('#b', 'Plum');
  assert.equal(await w.value('b.innerText'), 'Plum');
  await w.open(page(''));
  assert.match((await refused('#b', 'Plum')).message, /Apple/);
});

test('a list that opens late is waited for, and a choice that the page takes back is a failure', async () => {
  await w.open(`<button id=b role=combobox aria-controls=l onclick="setTimeout(() => (l.hidden = false), 1100)">Red</button>
    <ul id=l hidden onclick="hidden = true; b.innerText = event.target.innerText; if (b.innerText == 'Red wine') setTimeout(() => (b.innerText = 'Red'), 100)">
    ${options('Red', 'Red wine', 'Blue')}</ul><script>onkeydown = () => (l.hidden = true)</script>`);
  await refused('#b', 'Red wine');
  await select('#b', 'Blue');
  assert.equal(await w.value('b.innerText'), 'Blue');
});

test('a list that draws only what is in view is scrolled to the option', async () => {
  await w.open(`<button id=b role=combobox aria-controls=l onclick="l.hidden = !l.hidden; draw()">None</button>
    <div id=l role=listbox hidden style="height:200px;overflow:auto" onscroll="draw()" onclick="b.innerText = event.target.innerText; hidden = true">
      <div id=sheet style="height:1600px;position:relative"></div></div>
    <script>const draw = () => (sheet.innerHTML = Array.from({ length: 10 }, (_, row) => row + Math.floor(l.scrollTop / 20))
      .map((row) => '<div role=option style="position:absolute;top:' + row * 20 + 'px">Seat ' + row + '</div>').join(''))</script>`);
  await select('#b', 'seat 64');
  assert.equal(await w.value('b.innerText'), 'Seat 64');
  assert.match(
    (await w.agent.fails('no_such_option', 'web_select', { selector: '#b', values: ['Roof'] })).message,
    /and 50 more/,
  );
});

test('a native menu that the page draws anew is checked as it then stands', async () => {
  await w.open(`<div id=d onchange="d.innerHTML = '<select name=size><option>S<option' + (event.target.value == 'M' ? ' selected' : '') + '>M<option>L</select>'">
    <select name=size><option>S<option>M<option>L</select></div>`);
  await select('select', 'M');
  await refused('select', 'L');
});

test('a native menu whose keys the page swallows gets the option asked for, with one change', async () => {
  const handlesKey = 'selectedIndex = (selectedIndex + 1) % length; this.onchange(); return false';
  for (const onkeydown of [
    '',
    'return false',
    handlesKey,
    'disabled = true; setTimeout(() => (this.disabled = false))',
  ]) {
    await w.open(`<script>heard = []</script><select id=s onkeydown="${onkeydown}" onchange="heard.push(value)">
      <option>Lowest<option>Low<option selected>Normal<option>High<option>Highest</select>`);
    await select('#s', 'Highest');
    await select('#s', 'Lowest');
    assert.deepEqual(await w.value('[s.value, heard]'), ['Lowest', ['Highest', 'Lowest']], onkeydown);
  }
});
