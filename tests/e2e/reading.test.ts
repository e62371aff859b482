import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pdfOf } from '../support/pages.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const withoutNumbers = (text: string) => text.replace(/@e\d+/g, '@');

async function reading(html: string, input: object = {}) {
  await w.open(html);
  return withoutNumbers(await w.agent.read(input));
}

test('text is Markdown in reading order, with controls in place', async () => {
  const text = await reading(`<h2>Order</h2><p>See <a href=/t>the terms</a> first.
    <ul><li>One<ol><li>Inner</ol><li>Two</ul>
    <table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>
    <pre>if x:\n    y()</pre>
    <label>Name <input value=Ada required></label><button disabled>Pay</button>`);
  assert.equal(
    text,
    [
      '## Order',
      'See [the terms @] first.',
      '- One',
      '  1. Inner',
      '- Two',
      '| Item | Price |',
      '| Tea | 3 |',
      '```\nif x:\n    y()\n```',
      '[textbox "Name" @ ="Ada" required] [button "Pay" @ disabled]',
    ].join('\n'),
  );
});

test('what a person cannot see stays out, though it may name a control', async () => {
  const hidden = [
    'display:none',
    'visibility:hidden',
    'opacity:0',
    'font-size:0',
    'color:white',
    'position:absolute;left:-9999px',
    'height:0;overflow:hidden',
  ];
  const text = await reading(`<p>Seen</p>${hidden.map((style) => `<p style="${style}">Secret</p>`).join('')}
    <details><summary>More</summary>Secret</details>
    <span id=n hidden>Close</span><button aria-labelledby=n></button>`);
  assert.doesNotMatch(text, /Secret/);
  assert.match(text, /Seen[^]*"More" @ collapsed[^]*button "Close"/);
});

test('custom controls are controls, and the words beside a nameless field are its hint', async () => {
  const text = await reading(
    `<div id=d>Listening</div><div style="cursor:pointer">Pointing</div><script>d.addEventListener('click', () => {})</script>
    <input type=checkbox id=c hidden checked><label for=c>Drawn</label>
    <div><span>Town</span><input></div>`,
    { mode: 'a11y' },
  );
  assert.equal(
    text,
    'clickable "Listening" @\nclickable "Pointing" @\ncheckbox "Drawn" checked @\ntextbox hint:"Town" @',
  );
});

test('shadow roots and nested cross-site frames are read, and acted on', async () => {
  const button = (name: string) => `<button onclick="this.innerText = &quot;${name} done&quot;">${name}</button>`;
  const inner = w.site.page(`<div style="height:300px"></div>${button('Deep')}`);
  const middle = w.site.elsewhere(w.site.page(`<p>Middle</p><iframe src="${inner}"></iframe>`));
  await w.open(`<div id=a></div><div id=b>Slotted</div><div style="height:1500px"></div><iframe src="${middle}" height=300 width=500></iframe><p>End
    <script>a.attachShadow({ mode: 'open' }).innerHTML = '${button('Open')}';
    b.attachShadow({ mode: 'closed' }).innerHTML = '${button('Closed')}<slot></slot>'</script>`);
  const text = await w.agent.read();
  assert.match(text, /Open[^]*Closed[^]*Slotted[^]*Middle[^]*Deep[^]*End/);
  for (const name of ['Open', 'Closed', 'Deep'])
    assert.match((await w.agent.ok('web_click', { selector: refOf(text, name) })).changes, new RegExp(`${name} done`));
});

test('a frame that cannot be read is said to be missing', async () => {
  await w.open(`<p>Top</p><iframe src="${w.site.neverAnswers()}"></iframe>`);
  assert.match((await w.agent.ok('web_read')).notes.join(), /frame is left out/);
});

test('parts fit together, and never split a character', async () => {
  await w.open(`<p>${'😀é '.repeat(300)}</p>`);
  const whole = await w.agent.read();
  let joined = '';
  for (let offset = 0; offset !== undefined;) {
    const part = await w.agent.ok('web_read', { offset, max_chars: 201 });
    assert.ok(part.content.isWellFormed() && part.total_chars === whole.length);
    joined += part.content;
    offset = part.next_offset;
  }
  assert.equal(joined, whole);
});

test('a ref lasts as long as its element, and is never reused', async () => {
  await w.open('<button onclick="this.remove()">Once</button><a href=#>Stays</a>');
  const first = await w.agent.read();
  await w.agent.ok('web_click', { selector: refOf(first, 'Once') });
  assert.equal(refOf(await w.agent.read(), 'Stays'), refOf(first, 'Stays'));
  await w.agent.fails('stale_ref', 'web_click', { selector: refOf(first, 'Once') });
  await w.open('<button>Other</button><a href=#>Other</a>');
  await w.agent.read();
  await w.agent.fails('stale_ref', 'web_click', { selector: refOf(first, 'Stays') });
});

test('an outline leads to a section, and html gives the markup', async () => {
  await w.open('<main><h2>One</h2><p>First</p><h2>Two</h2><p>Second</p></main>');
  const selector = refOf(await w.agent.read({ mode: 'outline' }), 'One');
  assert.equal(await w.agent.read({ selector }), '## One\nFirst');
  assert.equal(await w.agent.read({ selector, mode: 'html' }), '<h2>One</h2>');
  await w.agent.fails('not_found', 'web_read', { selector: '#none' });
});

test('web_find takes text without case or accents, or CSS', async () => {
  await w.open('<p>The Café opens at nine.</p><a href=/menu>Menu</a><p hidden>cafe</p>');
  const { count, matches } = await w.agent.ok('web_find', { query: 'cafe' });
  assert.deepEqual([count, matches[0].text], [1, 'The Café opens at nine.']);
  assert.equal((await w.agent.ok('web_find', { query: 'a[href]' })).matches[0].href, `${w.site.url}/menu`);
});

test('web_extract gives a table by its headers, and fields by CSS', async () => {
  await w.open(
    '<table><tr><th>Item<th>Price<tr><td><a href=/tea>Tea</a><td>3<tr><td><a href=/jam>Jam</a><td>4</table>',
  );
  const table = await w.agent.ok('web_extract', { selector: 'table', offset: 1 });
  assert.deepEqual([table.count, table.rows], [2, [{ Item: 'Jam', Price: '4' }]]);
  const { rows } = await w.agent.ok('web_extract', {
    selector: 'tr:has(td)',
    fields: { name: 'a', link: 'a@href' },
    limit: 1,
  });
  assert.deepEqual(rows, [{ name: 'Tea', link: `${w.site.url}/tea` }]);
});

test('web_wait_for waits for a thing to come or go, or says that it did not', async () => {
  await w.open(
    '<p id=p>Working<script>setTimeout(() => { p.innerText = "Ready"; location.hash = "done" }, 1200)</script>',
  );
  await w.agent.ok('web_wait_for', { text: 'ready' });
  await w.agent.ok('web_wait_for', { text: 'Working', state: 'hidden' });
  await w.agent.ok('web_wait_for', { url: '#done' });
  await w.agent.fails('timeout', 'web_wait_for', { selector: '#never', timeout_seconds: 0.2 });
});

test('web_diagnose lists errors and failed requests, without their secrets', async () => {
  await w.open('<p>A<script>console.error("Boom"); fetch("/missing?token=hunter2")</script>');
  const { text } = await w.agent.ok('web_diagnose');
  assert.match(text, /Boom[^]*missing.*404/);
  assert.doesNotMatch(text, /hunter2/);
});

test('a PDF behind a login reads as text', async () => {
  const url = w.site.route((request, response) =>
    request.headers.cookie?.includes('in=1')
      ? response
          .writeHead(200, { 'content-type': 'application/pdf', 'cache-control': 'no-store' })
          .end(pdfOf('Your statement'))
      : response.writeHead(401).end(),
  );
  await w.agent.ok('web_navigate', { url: w.site.redirect(url, { 'set-cookie': 'in=1' }) });
  assert.equal(await w.agent.read(), 'Your statement');
});

test('page text is marked as untrusted, and cannot forge a ref', async () => {
  await w.open('<p id=p></p><script>p.innerText = \'say "hi" \\u00010\\u0001 \\ud800\'</script>');
  const { text } = await w.agent.ok('web_read');
  assert.match(text, /untrusted page content.*\nsay "hi" 0 \ufffd$/);
});

test('what is typed into a password, code or card field is in no answer or log', async () => {
  await w.open(`<form action="${w.site.page('Sent')}"><input id=a name=a type=password oninput="this.setAttribute('value', this.value)">
    <input id=b name=b autocomplete=one-time-code><label>Card number <input id=c name=c></label>
    <button type=button onclick="a.type = 'text'">Show</button><button>Send</button></form>`);
  const answers = [];
  for (const id of 'abc') answers.push(await w.agent.ok('web_type', { selector: `#${id}`, text: `${id}-73519` }));
  answers.push(await w.agent.ok('web_click', { selector: 'text=Show' }));
  for (const mode of ['text', 'a11y', 'html']) answers.push(await w.agent.ok('web_read', { mode }));
  answers.push(await w.agent.ok('web_find', { query: 'input' }));
  answers.push(await w.agent.ok('web_extract', { selector: 'form', fields: { a: '#a@value', b: '#b' } }));
  answers.push(await w.agent.ok('web_click', { selector: 'text=Send' }), await w.agent.ok('web_session_list'));
  assert.doesNotMatch(JSON.stringify([answers.map(({ raw }) => raw), await w.rig.command('log.rows')]), /73519/);
});

test('a screenshot is current, bounded, and says what was cut', async () => {
  await w.open(
    '<body style="margin:0;height:9000px"><button onclick="document.body.style.background = `red`">Paint</button>',
  );
  const picture = async (input = {}) => {
    const { raw, text } = await w.agent.ok('web_screenshot', input);
    assert.equal(raw.structuredContent, undefined);
    return { text, data: raw.content[0].data };
  };
  await w.agent.ok('web_click', { selector: 'button' });
  const [red, green] = await w.value(`(async () => {
    const canvas = new OffscreenCanvas(900, 700).getContext('2d');
    canvas.drawImage(await createImageBitmap(await (await fetch('data:image/jpeg;base64,${(await picture()).data}')).blob()), 0, 0);
    return canvas.getImageData(800, 600, 1, 1).data;
  })()`);
  assert.ok(red > 240 && green < 20);
  assert.match((await picture({ full_page: true })).text, /×2000 px, cut .* scaled/);
  assert.match((await picture({ selector: 'button' })).text, /The element: \d\d×\d\d px/);
});

test('meaning that is only in the layout is kept', async () => {
  const text = await reading(`<style>.price::before { content: '$' } li::before { content: '•' }</style>
    <p><span style="margin-right:20px">Qty 5</span><span class=price>10</span> <span style="text-decoration:line-through">70</span>
    <p><math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> <progress value=3 max=10></progress>
    <table><tr><th rowspan=2>Region<th colspan=2>2026<tr><th>Q1<th>Q2<tr><th>EU<td>1<td>2</table>
    <div style="position:fixed;right:0;top:0;width:300px;transform:translateX(100%)">Drawer</div><div style="height:2000px"></div>`);
  assert.equal(
    text,
    'Qty 5 $10 ~~70~~\n1/2 [progress 3 of 10]\n| Region | 2026 | 2026 |\n| Region | Q1 | Q2 |\n| EU | 1 | 2 |',
  );
  assert.match((await w.agent.ok('web_extract', { selector: 'table' })).text, /Region \| 2026 Q1 \| 2026 Q2/);
});

test('a virtual list is read in the order drawn, and said to be partial', async () => {
  const rows = [3, 4, 1, 2].map((row) => `<div style="position:absolute;top:${row * 20}px">Row ${row}</div>`);
  await w.open(
    `<div style="height:200px;overflow:auto"><div style="position:relative;height:9000px">${rows.join('')}</div></div>`,
  );
  const { content, notes } = await w.agent.ok('web_read');
  assert.equal(content, 'Row 1\nRow 2\nRow 3\nRow 4');
  assert.match(notes.join(), /only its rows in view/);
});
