/** What an action's `changes` tells, and what it leaves out. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/generated.ts';
import { world } from '../support/world.ts';

const w = world();
const many = (count: number, each: (index: number) => string) =>
  Array.from({ length: count }, (_, at) => each(at)).join('');
const bare = (text: string) => text.replace(/ @e\d+/g, '');

async function changes(before: string, after: string) {
  await w.open(`<p><button id=go onclick="root.innerHTML = after">Go</button></p><div id=root>${before}</div>
    <script>const after = ${JSON.stringify(after)}</script>`);
  return bare((await w.agent.ok('web_click', { selector: '#go' })).changes);
}

test('each change is told once', async () => {
  const box = (state: string) => `<p>Title<p><label><input type=checkbox ${state}>Gift</label>`;
  assert.equal(await changes(`${box('')}<p>Error`, box('checked')), '+ [checkbox "Gift" checked]\n- Error');
  assert.equal(await changes('<p>a<p>b', '<p>b<p>a'), 'The order is now:\n  b\n  a');
  const links = (names: string[]) => names.map((name) => `<a href=#>${name}</a>`).join(' ');
  assert.equal(await changes(links(['one', 'two', 'six']), links(['one', 'six'])), '- [two]');
  const lines = (word: string) => many(2000, (index) => `<p>${word} ${index}`);
  assert.ok((await changes(lines('old'), lines('new'))).length <= 2000);
});

test('the lines told as new are those that the page before lacked', async () => {
  const page = fc.array(fc.constantFrom('a', 'ab', 'b', 'ba', 'c c'), { maxLength: 12 });
  const markup = (lines: string[]) => lines.map((line) => `<p>${line}`).join('');
  const areTold = async (before: string[], after: string[]) => {
    const rest = [...before];
    const added = after.filter((line) => !rest.includes(line) || !rest.splice(rest.indexOf(line), 1));
    const told = (await changes(markup(before), markup(after))).match(/(?<=^\+ ).*/gm) ?? [];
    assert.deepEqual(told.toSorted(), added.toSorted());
  };
  await fc.assert(fc.asyncProperty(page, page, areTold), seeded(1, { few: 5, many: 30 }));
  const told = await changes(
    markup(['idle', 'one', 'two', 'loop']),
    markup(['busy', 'one', 'new', 'loop', 'out', 'two', 'loop']),
  );
  assert.match(told, /\+ new\n\+ loop\n\+ out/);
});

test('of a count that passed, only the last figure is told', async () => {
  await w.open(`<p id=out></p><button onclick="run()">Go</button><script>async function run() {
    for (const text of ['10%', '50%', '90%']) { out.innerText = text; await fetch('${w.site.page('.', { afterMs: 400 })}') }
    out.innerText = 'Done' }</script>`);
  assert.match((await w.agent.ok('web_click', { selector: 'button' })).changes, /^\+ Done\n~ \d0%$/);
});

test('a control or a figure that changes in a card brings the words of its card', async () => {
  const cards = (state: string) =>
    ['Ann', 'Bob'].map((name, at) => `<div><h3>${name}</h3><p><button ${at ? state : ''}>Pay</button></div>`).join('');
  assert.equal(await changes(cards(''), cards('disabled')), '+ [button "Pay" disabled] (in: Bob)');
});

test('a next page of rows is told whole and in order', async () => {
  const row = (index: number) =>
    `<tr><td>INV-${index}<td>${'A long description of the goods that were sent, '.repeat(2)}<td><button>Open</button> <button>Delete</button>`;
  const table = (first: number) => `<table>${many(12, (index) => row(first + index))}</table>`;
  const told = await changes(table(10), table(22));
  assert.equal(
    told.match(/(?<=^\+ \| INV-)\d+/gm)!.join(''),
    many(12, (index) => `${22 + index}`),
  );
  assert.doesNotMatch(told, /\+ \(\d+ more/);
});

test("a form's controls are told before prose, also where they stand in one line", async () => {
  const prose = many(60, (index) => `<p>Paragraph ${index} of the help that stands before the form`);
  const form = `<form>${many(20, (index) => `<label>Setting number ${index} <input value="some value"></label> `)}<button>Update</button></form>`;
  const told = await changes('', prose + form);
  assert.equal(told.match(/\[textbox "Setting number \d+" ="some value"\]/g)!.length, 20);
  assert.match(told, /\[button "Update"\]/);
});

test('a dialog that opens or closes is told first, with or without a role', async () => {
  for (const mark of ['role=dialog', 'style="position:fixed;inset:100px 0 0;background:#0008"']) {
    const dialog = `<div ${mark}><h2>New order</h2><p>Are you sure?</p><button>OK</button></div>`;
    assert.equal(
      await changes('<p>Old', `<p>New</p>${dialog}`),
      '+ [dialog]\n+ ## New order\n+ Are you sure?\n+ [button "OK"]\n+ New\n- Old',
    );
    assert.equal(await changes(dialog, '<p>Saved'), '- [dialog "New order"]\n+ Saved');
  }
});

test('what the last row showed under the pointer is not told as gone', async () => {
  await w.open(
    `<style>li:not(:hover) button { display: none }</style><ul>${many(2, (at) => `<li><a href=javascript: id=r${at}>Row ${at}</a> <button>Edit</button>`)}</ul>`,
  );
  await w.agent.ok('web_click', { selector: '#r0' });
  assert.equal(bare((await w.agent.ok('web_click', { selector: '#r1' })).changes), '+ - Row 1 [button "Edit"]');
});

test('a brief step tells an alert in a dialog, and a repeated one once', async () => {
  await w.open(
    `<div role=dialog><button onclick="out.innerHTML = '<p role=alert>Too late<p role=status>Too late<p>Other'">Go</button><div id=out></div></div>`,
  );
  const steps = [{ tool: 'web_click', arguments: { selector: 'button' } }, { tool: 'web_read' }];
  assert.equal((await w.agent.ok('web_batch', { steps, brief: true })).results[0].changes, '+ Too late (2 times)');
});

test('what closes by an animation in a shadow tree is waited for', async () => {
  await w.open(`<div id=host></div><script>const root = host.attachShadow({ mode: 'open' });
    root.innerHTML = '<p>Menu</p><button>Close</button>';
    root.lastChild.onclick = () => root.firstChild.animate({ opacity: 0.5 }, 400).finished.then(() => root.firstChild.remove())</script>`);
  assert.equal((await w.agent.ok('web_click', { selector: 'button' })).changes, '- Menu');
});
