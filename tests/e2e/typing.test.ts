import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bundled } from '../support/widgets.ts';
import { world } from '../support/world.ts';

const w = world();
const type = (selector: string, text: string, more = {}) => w.agent.ok('web_type', { selector, text, ...more });
const select = (selector: string, ...values: string[]) => w.agent.ok('web_select', { selector, values });
const LONG = Array.from({ length: 300 }, (_, line) => `line_${line} = ${line}`).join('\n');

test('typing replaces, appends, clears and submits', async () => {
  await w.open(`<form action="${w.site.page('Sent')}"><input name=q value=old></form>`);
  await type('input', 'Zoë 日本 😀 <b>');
  await type('input', '!', { append: true });
  assert.equal(await w.value('document.forms[0].q.value'), 'Zoë 日本 😀 <b>!');
  await type('input', '');
  assert.match((await type('input', 'tea', { submit: true })).navigation.url, /\?q=tea$/);
});

test('a long text keeps its final line ends, is heard whole, and leaves the caret at its end', async () => {
  await w.open('<textarea oninput="window.heard = value"></textarea>');
  for (const text of [`${LONG}\n`, `${LONG}😀 \n\n`, '\n'.repeat(60)]) {
    await type('textarea', text);
    assert.deepEqual(await w.value('[heard, document.activeElement.selectionStart]'), [text, text.length]);
  }
});

test('React hears every kind of field', async () => {
  const values = { text: 'Ada', number: '-12.5', date: '2026-02-28', time: '23:59', email: 'a@b.test', range: '30' };
  await w.open(
    `<div id=root></div>${bundled(
      w.site,
      `
    import React, { useState } from 'react';
    import { createRoot } from 'react-dom/client';
    function Form() {
      const [state, setState] = useState({});
      window.state = state;
      const bind = (id) => ({ id, value: state[id] ?? '', onChange: (event) => setState({ ...state, [id]: event.target.value }) });
      return <>{${JSON.stringify(Object.keys(values))}.map((type) => <input key={type} type={type} {...bind(type)} />)}
        <select {...bind('size')}><option /><option value="s">Small</option><option value="xs">Smaller</option></select>
        <input id="fixed" value="stuck" onChange={() => {}} /></>;
    }
    createRoot(root).render(<Form />);`,
    )}`,
  );
  for (const [id, text] of Object.entries(values)) await type(`#${id}`, text);
  await select('#size', 'smaller');
  assert.deepEqual(await w.value('state'), { ...values, size: 'xs' });
  assert.match(
    (await w.agent.fails('value_mismatch', 'web_type', { selector: '#fixed', text: 'new' })).message,
    /stuck/,
  );
});

test("a page's own formatting is no mismatch, but a cut is", async () => {
  await w.open(`<input id=phone oninput="value = value.replace(/\\D/g, '').replace(/(...)(?=.)/g, '$1-')">
    <input id=short maxlength=3><input id=fixed readonly><input id=day type=date>`);
  assert.match((await type('#phone', '555123')).notes.join(), /555-123/);
  await w.agent.fails('value_mismatch', 'web_type', { selector: '#short', text: 'abcdef' });
  await w.agent.fails('not_editable', 'web_type', { selector: '#fixed', text: 'a' });
  assert.match(
    (await w.agent.fails('value_mismatch', 'web_type', { selector: '#day', text: '1/2/26' })).message,
    /YYYY-MM-DD/,
  );
});

test('a textarea that continues lists, and contenteditable, take text exactly', async () => {
  await w.open(`<textarea id=t onkeydown="if (event.key == 'Enter') { event.preventDefault(); value += '\\n- ' }"></textarea>
    <div id=r contenteditable><p>Old <b>text</b></p></div>`);
  await type('#t', '- one\r\n  - two\r\n- three');
  await type('#r', 'First\nSecond');
  await type('#r', ' more', { append: true });
  assert.deepEqual(await w.value('[t.value, r.innerText.split(/\\n+/)]'), [
    '- one\n  - two\n- three',
    ['First', 'Second more'],
  ]);
});

test('an autocomplete field sees keys, and its suggestions are in the answer', async () => {
  await w.open(
    '<input onkeyup="clearTimeout(window.t); t = setTimeout(() => (s.innerText = value + `is`), 300)"><p id=s></p>',
  );
  assert.match((await type('input', 'Par')).changes, /Paris/);
});

test('keys go to the page, with their modifiers', async () => {
  await w.open('<input id=a value=old><input id=b>');
  await w.agent.ok('web_press', { selector: '#a', keys: 'Mod+a' });
  for (const keys of ['x', 'tab', 'y', 'Shift+Tab']) await w.agent.ok('web_press', { keys });
  assert.deepEqual(await w.value('[a.value, b.value, document.activeElement.id]'), ['x', 'y', 'a']);
});

test('native selects, single and multiple', async () => {
  await w.open(`<select id=one onchange="window.trusted = event.isTrusted"><option>Chad<option value=cl>Chile<option>China<option disabled>Cuba<option>日本</select>
    <select id=many multiple><option selected>A<option>B<option>C</select>`);
  for (const [value, held] of [
    [' china', 'China'],
    ['cl', 'cl'],
    ['日本', '日本'],
    ['Chad', 'Chad'],
  ]) {
    await select('#one', value);
    assert.deepEqual(await w.value('[one.value, trusted]'), [held, true]);
  }
  await select('#many', 'B', 'C');
  assert.deepEqual(await w.value('[...many.selectedOptions].map((option) => option.value)'), ['B', 'C']);
  assert.match(
    (await w.agent.fails('no_such_option', 'web_select', { selector: '#one', values: ['Peru'] })).message,
    /Chad.*Chile/,
  );
  await w.agent.fails('disabled', 'web_select', { selector: '#one', values: ['Cuba'] });
});

test('custom dropdowns, with roles, without, and searched', async () => {
  await w.open(`<button id=a role=combobox aria-controls=l onclick="l.hidden = !l.hidden">Pick</button>
    <ul id=l role=listbox hidden onclick="a.innerText = event.target.innerText; hidden = true"><li role=option>Red<li role=option>Blue</ul>
    <div id=b onclick="m.hidden = !m.hidden">Size</div>
    <div id=m hidden onclick="b.innerText = event.target.innerText; hidden = true"><div>Small</div><div>Large</div></div>
    <div><div><input id=c oninput="setTimeout(() => (n.innerHTML = value ? '<p role=option>Oslo</p>' : ''), 200)"></div></div>
    <div id=n onclick="c.value = event.target.innerText; innerHTML = ''"></div>`);
  await select('#a', 'blue');
  await select('#b', 'Large');
  await select('#c', 'oslo');
  assert.deepEqual(await w.value('[a.innerText, b.innerText, c.value]'), ['Blue', 'Large', 'Oslo']);
  assert.match(
    (await w.agent.fails('no_such_option', 'web_select', { selector: '#a', values: ['Green'] })).message,
    /Red.*Blue/,
  );
  assert.equal(await w.value('l.hidden'), true);
});

test('a field with a list of suggestions takes text, keys and a choice', async () => {
  await w.open('<input id=i list=l><datalist id=l><option>Fir<option value=Fig></datalist>');
  await type('#i', 'F');
  await w.agent.ok('web_press', { keys: 'ArrowDown' });
  await select('#i', 'fig');
  assert.equal(await w.value('i.value'), 'Fig');
});

test('a value that the page rewrites as it is committed is not submitted, unless only its look changed', async () => {
  await w.open(
    `<form action="${w.site.page('Sent')}"><input name=q onchange="value = Math.min(value, 10).toFixed(2)"></form>`,
  );
  await w.agent.fails('value_mismatch', 'web_type', { selector: 'input', text: '50', submit: true });
  assert.match((await type('input', '5', { submit: true })).navigation.url, /q=5.00$/);
});

test('a mismatch shows what the page made of the text', async () => {
  await w.open(
    `<p id=tags></p><input onkeyup="if (event.key == ',') { tags.innerText = 'Tag ' + value; value = '' }">`,
  );
  assert.match((await w.agent.fails('value_mismatch', 'web_type', { selector: 'input', text: 'a,' })).changes, /Tag a/);
});

test('a field behind a dialog is covered, but not one under its own label', async () => {
  await w.open(
    '<input id=i><span style="position:absolute;left:0;width:200px">Name</span><div id=d hidden style="position:fixed;inset:0">Offer</div>',
  );
  await type('#i', 'a');
  await w.value('d.hidden = false');
  await w.agent.fails('covered', 'web_type', { selector: '#i', text: 'b' });
});
