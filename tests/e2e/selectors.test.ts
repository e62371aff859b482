import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, world } from '../support/world.ts';

const w = world();
const LOG = '<script>addEventListener("click", (event) => (window.hit = event.composedPath()[0].id))</script>';

async function hit(selector: string) {
  await w.agent.ok('web_click', { selector });
  return w.value('hit');
}

const count = async (query: string) => (await w.agent.ok('web_find', { query })).count;

test('role= takes a role, a whole name and states', async () => {
  await w.open(`${LOG}<h2 id=h>Save</h2><button id=a>Save</button><button id=b>Save and close</button><button hidden>Save</button>
    <button id=c aria-label="Café &quot;menu&quot;">☰</button><label>Name: <input id=d></label>
    <input type=checkbox id=e aria-label=Tea checked><input type=checkbox id=f aria-label=Tea>`);
  assert.equal(await hit('role=button[name="Save"]'), 'a');
  assert.equal(await hit("ROLE = Button [name='  save AND close']"), 'b');
  assert.equal(await hit('role=button[name="cafe \\"menu\\""]'), 'c');
  assert.equal(await hit('role=textbox[name=Name]'), 'd');
  assert.equal(await hit('role=heading[level=2]'), 'h');
  assert.equal(await hit('role=checkbox[checked=false]'), 'f');
  assert.equal(await hit('role=button:has-text("close")'), 'b');
  assert.deepEqual([await count('role=button[name*="Save"]'), await count('role=button[name="Sav"]')], [2, 0]);
});

test('>> and :has-text() narrow a selector, into shadow roots and frames too', async () => {
  const row = (name: string) => `<tr><td>${name}<td><button id="${name}">Delete</button>`;
  const frame = w.site.elsewhere(w.site.page('<button onclick="this.innerText = `Gone`">Delete</button>'));
  await w.open(`${LOG}<table>${row('Ann')}${row('Bo (a >> b)')}${row("O'Neil")}</table><a href=# id=next>Next >></a>
    <div id=host></div><iframe src="${frame}"></iframe>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = '<button id=inner>Delete</button>'</script>`);
  assert.equal(await hit('tr:has-text("ann") >> text=Delete'), 'Ann');
  assert.equal(await hit('tr:has-text("(a >> b)") button'), 'Bo (a >> b)');
  assert.equal(await hit(`role=row:has-text("O'Neil") >> role=button[name="Delete"]`), "O'Neil");
  assert.equal(await hit('td:has-text("Ann") + td > button'), 'Ann');
  assert.equal(await hit('tr:not(:has-text("Ann"), :has(> td:has-text("Bo"))) button'), "O'Neil");
  assert.equal(await hit('#host >> button'), 'inner');
  assert.equal(await hit('text=Next >>'), 'next');
  assert.equal(
    await hit(`${refOf((await w.agent.ok('web_find', { query: 'tr' })).text, 'untrusted')} >> button`),
    'Ann',
  );
  assert.match((await w.agent.ok('web_click', { selector: 'iframe >> text=Delete' })).changes, /Gone/);
  const { rows } = await w.agent.ok('web_extract', { selector: 'table >> tr:has-text("Ann")', fields: { who: 'td' } });
  assert.deepEqual(rows, [{ who: 'Ann' }]);
});

test('text= takes a name that is not shown by whole words only', async () => {
  await w.open(`${LOG}<button id=a title="Delete notebook">Trash</button>`);
  await w.agent.fails('not_found', 'web_read', { selector: 'text=No' });
  assert.equal(await hit('text=notebook'), 'a');
});

test('text= never takes a tooltip over words that are shown, and tells what a tooltip led to', async () => {
  const open = (shown: string) =>
    w.open(`${LOG}<span id=name>${shown}</span> <button id=bin title=note.txt>Delete</button>`);
  await open('note.txt');
  assert.equal(await hit('text=note.txt'), 'name');
  await open('note.txt (3 KB)');
  await w.agent.fails('ambiguous_selector', 'web_click', { selector: 'text=note.txt' });
  await open('A file');
  assert.match((await w.agent.ok('web_click', { selector: 'text=note.txt' })).notes.join(), /Clicked “Delete”/);
  assert.equal(await w.value('hit'), 'bin');
});

test('a selector that is not one is invalid_selector', async () => {
  await w.open('<button>Save</button>');
  const bad = [
    'button[',
    'a >',
    '##a',
    'a:nope',
    'text=',
    'role=',
    'role=button[nam="x"]',
    'role=button x',
    'a >> [',
    'a:has-text(',
  ];
  for (const selector of bad) await w.agent.fails('invalid_selector', 'web_click', { selector });
  await w.agent.fails('invalid_selector', 'web_extract', { selector: 'button', fields: { a: 'b[' } });
});

test('no selector, field or markup tells anything of a secret', async () => {
  const answers = async (secret: string) => {
    await w.open(`<form><x-field value="${secret}"><input type=password value="${secret}" data-copy="${secret}"></x-field>
      <textarea autocomplete=one-time-code>${secret}</textarea><input value=apple></form>`);
    const queries = [
      '[value^="a"]',
      '[VALUE^=A i]',
      '[v\\61lue^=a]',
      '[*|value^=a]',
      '[data-copy^=a]',
      'input:not([value^=a])',
      'form:has([type=password][value^=a])',
      '[value^=a] + textarea',
      ':nth-child(1 of [value^=a])',
      'input[value^="a"',
      'textarea:has-text("a1")',
    ];
    const counts = [];
    for (const query of queries) counts.push(await count(query));
    const fields = { a: 'input@VALUE', b: 'input@data-copy', c: 'x-field@value', d: 'textarea', e: 'x-field' };
    const { rows } = await w.agent.ok('web_extract', { selector: 'form', fields });
    return { counts, rows, html: await w.agent.read({ mode: 'html', selector: 'form' }) };
  };
  const first = await answers('a1b2c3d4');
  assert.deepEqual(await answers('z9y8x7'), first);
  assert.equal(first.counts[0], 1);
  assert.match(first.html, /<input type="password">.*value="apple"/s);
});

test('text= with accents takes the one that has them, and without any does not choose', async () => {
  await w.open(`${LOG}<table><tr><td id=a>rene<tr><td id=b>René<tr><td id=c>renè<tr><td>renée</table>
    <button>Zoe</button><p>Zoë</p><button id=d>Cafe</button>`);
  assert.equal(await hit('text=rené'), 'b');
  assert.equal(await hit('text=RENE\u0300'), 'c');
  assert.equal(await hit('text=café'), 'd');
  for (const selector of ['text=rene', 'text=rëne', 'text=Zoë'])
    await w.agent.fails('ambiguous_selector', 'web_click', { selector });
  assert.equal(await w.value('hit'), 'd');
});
