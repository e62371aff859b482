/** Text goes into its own field, unchanged in meaning, and Enter follows only that. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { world } from '../support/world.ts';

const w = world();
const type = (selector: string, text: string, more = {}) => w.agent.ok('web_type', { selector, text, ...more });
const refused = (selector: string, text: string, more = {}) =>
  w.agent.fails('value_mismatch', 'web_type', { selector, text, ...more });

test('keys stop when the field goes, and Enter never reaches what took the focus', async () => {
  for (const text of ['a', 'a b c']) {
    await w.open(
      '<input oninput="this.remove(); b.focus()"><button id=b onclick="window.deleted = true">Delete account</button>',
    );
    assert.match((await refused('input', text, { submit: true })).message, /took .* away.*Sent: 1 key/);
    assert.equal(await w.value('window.deleted ?? false'), false);
  }
  await w.open(
    '<input oninput="this.remove(); b.focus()"><button id=b onclick="window.deleted = true">Delete account</button>',
  );
  await w.agent.fails('value_mismatch', 'web_press', { selector: 'input', keys: 'a Enter' });
  assert.equal(await w.value('window.deleted ?? false'), false);
});

test('a field that hands on the focus leaves the other field untouched, in any frame', async () => {
  const frame = w.site.page('<input id=other value=Kept>');
  for (const [event, other] of [
    ['onfocus', 'other'],
    ['oninput', 'other'],
    ['onkeydown', 'frames[0].other'],
  ]) {
    const move = event === 'onfocus' ? `setTimeout(() => ${other}.select())` : `${other}.select()`;
    await w.open(`<input id=first ${event}="${move}"><input id=other value=Kept><iframe src="${frame}"></iframe>`);
    await refused('#first', 'two words');
    assert.deepEqual(await w.value('[other.value, frames[0].other.value]'), ['Kept', 'Kept']);
  }
});

test('a code goes across its boxes, and a field that is drawn anew is still the field', async () => {
  await w.open(`<p oninput="event.target.nextElementSibling?.focus()">${'<input maxlength=1 size=1>'.repeat(4)}</p>
    <div id=d oninput="const { value } = event.target; d.innerHTML = '<input name=q>'; d.firstChild.value = value; d.firstChild.focus()"><input name=q></div>`);
  await type('p > :first-child', '4071');
  await type('[name=q]', 'tea');
  assert.deepEqual(await w.value('[...document.querySelectorAll("input")].map((each) => each.value)'), [
    '4',
    '0',
    '7',
    '1',
    'tea',
  ]);
});

test('a value whose meaning the page changes is not sent', async () => {
  const sent = w.site.page('Sent');
  for (const [text, rewrite] of [
    ['$12.50', "value.replace('.', '')"],
    ['5', '-Math.abs(value)'],
    ['a.b@example.com', "value.replace(/\\.(?=.*@)/, '')"],
  ]) {
    await w.open(`<form action="${sent}"><input name=q oninput="value = ${rewrite}"></form>`);
    await refused('input', text, { submit: true });
  }
  assert.equal(w.site.requests.filter(({ url }) => url.includes('?q=')).length, 0);
});

test('a slider is stepped to its value, or says why not', async () => {
  await w.open(`<div id=s role=slider tabindex=0 aria-valuenow=10 aria-valuemin=0 aria-valuemax=40
    onkeydown="ariaValueNow = Math.min(40, +ariaValueNow + ({ ArrowRight: 5, ArrowLeft: -5 }[event.key] ?? 0))">Volume</div>
    <div id=dead role=spinbutton tabindex=0 aria-valuenow=1>One</div>`);
  await type('#s', ' 25 ');
  assert.match((await refused('#s', '41')).message, /from 0 up to 40.*Nothing was sent/);
  assert.equal(await w.value('s.ariaValueNow'), '25');
  assert.match((await refused('#s', '12')).message, /is at 1[05], not 12/);
  await refused('#dead', '3');
});

test("a terminal's unseen field gets the keys, but a hidden one in a form does not", async () => {
  await w.open(`<textarea id=t autofocus style="width:0;height:0;opacity:0;padding:0;border:0"
    onkeydown="out.innerText += event.key; event.preventDefault()"></textarea><p id=out>$</p>
    <form><textarea name=trap style="position:absolute;left:-9999px"></textarea></form>`);
  await type('#t', 'ls', { submit: true });
  assert.equal(await w.value('out.innerText'), '$lsEnter');
  await w.agent.fails('not_visible', 'web_type', { selector: '[name=trap]', text: 'a' });
});

test('find changes a few words, and keeps the rest with its formatting', async () => {
  await w.open(`<textarea id=t>one two\nthree two</textarea>
    <div id=r contenteditable><p>Pay <b>ten</b>&nbsp;euros to <a href="/x">Zoë</a>.</p><p>Thanks</p></div>`);
  await w.agent.fails('ambiguous_selector', 'web_type', { selector: '#t', find: 'two', text: '2' });
  await w.agent.fails('not_found', 'web_type', { selector: '#r', find: 'four', text: '4' });
  await type('#t', '$& 2', { find: 'three two' });
  await type('#r', 'Pay twelve euros', { find: 'Pay ten euros' });
  await type('#r', '', { find: 'ks' });
  assert.deepEqual(await w.value('[t.value, r.innerHTML.replaceAll("&nbsp;", " ")]'), [
    'one two\n$& 2',
    '<p>Pay <b>twelve</b> euros to <a href="/x">Zoë</a>.</p><p>Than</p>',
  ]);
});

test('thousands of lines go in, and the page hears of them', async () => {
  const text = Array.from({ length: 5000 }, (_, line) => `line ${line}\n`).join('');
  await w.open(
    '<textarea id=t oninput="window.heard = [value.length, event.isTrusted]">old</textarea><textarea id=short maxlength=9>Kept</textarea>',
  );
  await type('#t', text);
  assert.deepEqual(await w.value('heard'), [text.length, true]);
  await refused('#short', text);
  assert.equal(await w.value('short.value'), 'Kept');
});

test('Enter comes up only after the form has left, as a finger does', async () => {
  const saved = w.site.page('Saved');
  await w.open(`<form action="${saved}" onsubmit="dirty = false"><input id=t name=t onkeyup="dirty = true"></form>
    <script>var dirty; onbeforeunload = (event) => void (dirty && event.preventDefault())</script>`);
  assert.equal((await type('#t', 'Ada', { submit: true })).navigation?.url, `${saved}?t=Ada`);
});
