import assert from 'node:assert/strict';
import { afterEach, beforeEach, test } from 'node:test';
import { windowAt } from '../support/panel.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });
const PERSONS = 'what the person copied';
const personsClipboard = () => w.rig.electron.evaluate(({ clipboard }) => clipboard.readText());
const resetPersonsClipboard = () =>
  w.rig.electron.evaluate(({ clipboard }, text) => clipboard.writeText(text), PERSONS);
beforeEach(resetPersonsClipboard);
afterEach(async () => assert.equal(await personsClipboard(), PERSONS));

const click = (selector: string) => w.agent.ok('web_click', { selector });
const press = (selector: string, keys: string) => w.agent.ok('web_press', { selector, keys });
const BY_COMMAND = `function byCommand(text) {
  const field = Object.assign(document.body.appendChild(document.createElement('textarea')), { value: text });
  field.select(); const done = document.execCommand('copy'); field.remove(); return done }`;

test('every kind of copy button works, and tells what it copied', async () => {
  await w.open(`<script>${BY_COMMAND}</script><p id=said></p><input id=to>
    <button id=a onclick="navigator.clipboard.writeText('one\\n two').then(() => said.append('Copied'))">A</button>
    <button id=b onclick="byCommand('é') && said.append('Again')">B</button>
    <button id=c onclick="navigator.clipboard.write([new ClipboardItem({ 'text/plain': Promise.resolve('three') })])">C</button>
    <button id=d onclick="document.oncopy = (event) => (event.clipboardData.setData('text/plain', 'four'), false); document.execCommand('copy')">D</button>`);
  const first = await click('#a');
  assert.match(first.text, /untrusted[^]*copied: one\n two/);
  assert.match(first.changes, /Copied/);
  assert.match((await click('#b')).text, /Again[^]*copied: é|copied: é[^]*Again/);
  assert.equal((await click('#c')).copied, 'three');
  assert.equal((await click('#d')).copied, 'four');
  assert.equal((await press('#to', 'Mod+v')).copied, undefined);
  assert.equal(await w.value('to.value'), 'four');
});

test('copy, cut and paste keys work across fields, frames and sites', async () => {
  const frame = w.site.elsewhere(w.site.page('<input id=far>'));
  await w.open(`<input id=from value=pêche><div id=rich contenteditable><b>bold</b></div><iframe src="${frame}"></iframe>
    <input id=own onkeydown="if (event.keyCode === 86) return (value = 'handled', false)">
    <input id=html onpaste="value = event.clipboardData.getData('text/html'); return false">`);
  assert.equal((await press('#from', 'Mod+a Mod+x')).copied, 'pêche');
  assert.match((await press('#far', 'Mod+v Shift+Insert')).changes, /pêchepêche/);
  assert.equal((await press('#rich', 'Mod+a Mod+c')).copied, 'bold');
  for (const selector of ['#own', '#html']) await press(selector, 'Mod+v');
  assert.deepEqual(await w.value('[from.value, own.value, html.value]'), ['', 'handled', '<b>bold</b>']);
});

test('a clipboard belongs to one caller in one session, and a script reads only what its site copied', async () => {
  const url = w.site.page(`<input id=to><button id=copy onclick="navigator.clipboard.writeText('mine')">Copy</button>
    <button id=paste onclick="navigator.clipboard.readText().catch((error) => error.name).then((text) => (to.value = text))">Paste</button>`);
  await w.agent.ok('web_navigate', { url });
  await click('#copy');
  assert.match((await click('#paste')).changes, /"mine"/);
  for (const [agent, session] of [
    [await w.rig.connect('Other'), 'default'],
    [w.agent, 'second'],
  ] as const) {
    await agent.ok('web_navigate', { url, session });
    assert.match((await agent.ok('web_press', { selector: '#to', keys: 'Mod+v', session })).text, /clipboard is empty/);
    assert.equal((await agent.ok('web_eval', { js: 'to.value', session })).value, '');
  }
  await w.agent.ok('web_navigate', { url: w.site.elsewhere(url) });
  assert.match((await click('#paste')).changes, /NotAllowedError/);
});

test("a secret field's value is neither told nor pasted", async () => {
  await w.open(`<input id=code autocomplete=one-time-code><input id=pass type=password><input id=to>
    <button id=a onclick="navigator.clipboard.writeText(code.value)">A</button>
    <button id=b onclick="navigator.clipboard.writeText('login: ' + pass.value)">B</button>`);
  await w.agent.ok('web_type', { selector: '#code', text: '4928' });
  await w.agent.ok('web_type', { selector: '#pass', text: 'tr0ub4dor&3' });
  for (const copy of [() => click('#a'), () => click('#b'), () => press('#code', 'End Shift+ArrowLeft Mod+c')]) {
    const { copied, notes } = await copy();
    assert.deepEqual([copied, /secret/.test(notes.join())], [undefined, true]);
    await press('#to', 'Mod+v');
  }
  assert.equal(await w.value('to.value'), '');
});

test("a copy after the action has ended stays off the person's clipboard", async () => {
  const done = w.site.page('');
  await w.open(
    `<script>${BY_COMMAND}</script><button onclick="setTimeout(() => byCommand('late') && fetch('${done}'), 1200)">A</button>`,
  );
  await Promise.all([w.site.requested(done), click('button')]);
  assert.equal((await w.agent.ok('web_eval', { js: '0' })).copied, 'late');
});

test("while the person has the page, the clipboard is the person's", async () => {
  const { url } = await w.open(
    `<input><button onclick="navigator.clipboard.writeText('recovery codes')">Copy</button>`,
  );
  await w.agent.fails('waiting_for_person', 'web_show', { timeout_seconds: 0.1 });
  const page = await windowAt(w.rig, url);
  await page.locator('input').press('ControlOrMeta+v');
  assert.equal(await page.locator('input').inputValue(), PERSONS);
  await page.getByRole('button').click();
  await eventually(async () => (await personsClipboard()) === 'recovery codes');
  await (await windowAt(w.rig, 'hand-over.perch.invalid')).getByRole('button', { name: 'Done' }).dispatchEvent('click');
  await w.agent.ok('web_show');
  assert.equal((await w.agent.ok('web_eval', { js: '0' })).copied, undefined);
  await resetPersonsClipboard();
});
