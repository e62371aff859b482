import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { pdfWith, put } from '../support/documents.ts';
import { attachment, download, sample } from '../support/files.ts';
import { pdfOf } from '../support/pages.ts';
import { remoteAgent, turnOnConnector } from '../support/remote.ts';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world();
/** A session takes only so many downloads a minute, so each test has its own. */
function inSession(session: string) {
  const ok = (tool: string, input = {}) => w.agent.ok(tool, { ...input, session });
  return {
    ok,
    fails: (error: string, tool: string, input = {}) => w.agent.fails(error, tool, { ...input, session }),
    open: (html: string) => w.open(html, { session }),
    get: (name: string, body: string | Buffer) => download(w.agent, w.site, name, body, { session }),
    read: async (file: string) => (await ok('web_read', { file })).content,
  };
}
const SHOW = `<pre id=out></pre><script>
  async function show(files) { for (const file of files) out.append(file.name, '=', await file.text(), ';') }</script>`;

test('a download is read by its name, in parts, as untrusted text', async () => {
  const s = inSession('reading');
  const rows = Array.from({ length: 3000 }, (_, row) => `${row},café\n`).join('');
  const file = await s.get('Résumé.csv', rows);
  const first = await s.ok('web_read', { file: ` ${file.normalize('NFD').toUpperCase()}` });
  assert.match(first.text, /untrusted[^]*0,café/);
  assert.match(JSON.stringify(first), /next_offset.*untrusted.*0,café/);
  assert.equal(first.content + (await s.ok('web_read', { file, offset: first.next_offset })).content, rows);
  assert.match(await s.read(await s.get('a.xlsx', sample('invoices.xlsx'))), /\| 1,214.50 € \|/);
  assert.match(await s.read(await s.get('a.docx', sample('letter.docx'))), /^# Quarterly report/);
  assert.equal(await s.read(await s.get('a.pdf', pdfOf('Total 42'))), 'Total 42');
});

test('the charset that a download came with is used, however it was fetched', async () => {
  const s = inSession('charsets');
  // A guess would take these bytes for Western text.
  const [body, type] = [Buffer.from('Cr\xe8me', 'latin1'), 'text/csv; charset="windows-1250"'];
  const link = (name: string) => attachment(w.site, `${name}.csv`, body, type);
  const inline = w.site.page(body, { headers: { 'content-type': type } });
  await s.open(
    `<a id=save href=${link('a')}>A</a> <a id=plain href=${link('b')}>B</a> <a id=named download=c.csv href=${inline}>C</a>`,
  );
  const { content, notes } = await s.ok('web_save', { selector: '#save', read: true });
  assert.deepEqual([content, notes], ['Crčme', undefined]);
  await s.ok('web_click', { selector: '#named' });
  await s.fails('nav_download', 'web_navigate', { url: link('d') });
  assert.deepEqual(await Promise.all(['c.csv', 'd.csv'].map(s.read)), ['Crčme', 'Crčme']);
});

test('a PDF that a link opens in a new tab is read, saved byte for byte, and shown by the page', async () => {
  const s = inSession('shown');
  const pdf = pdfWith({ content: put(20, 700, 'Total 42') }, { content: '0 0 300 400 re f' });
  await s.open(
    `<a target=_blank href=${w.site.page(pdf, { headers: { 'content-type': 'application/pdf' } })}>Bill</a>`,
  );
  const { tab } = (await s.ok('web_click', { selector: 'a' })).new_tab;
  assert.equal((await s.ok('web_read', { tab })).content, '[page 1]\nTotal 42\n[page 2]\n');
  const { name: file, path } = (await s.ok('web_save', { tab })).download;
  assert.deepEqual(readFileSync(path), pdf);
  assert.match((await s.ok('web_screenshot', { file, page: 2 })).text, /Page 2 of 2/);
  assert.match((await w.agent.call('web_screenshot', { file, page: 3, session: 'shown' })).text, /has 2 pages/);
});

test('a file that cannot be read says why', async () => {
  const s = inSession('faults');
  const refusal = async (code: string, file: string) => (await s.fails(code, 'web_read', { file })).message;
  assert.match(await refusal('file_unreadable', await s.get('a.pdf', sample('locked.pdf'))), /password/);
  assert.match(
    await refusal('file_unreadable', await s.get('cut.xlsx', sample('invoices.xlsx').subarray(0, 5000))),
    /damaged/,
  );
  const { path } = (await s.fails('nav_download', 'web_navigate', { url: attachment(w.site, 'big.csv', 'a') }))
    .download;
  assert.equal(await s.read(path), 'a');
  truncateSync(path, 50 * 2 ** 20 + 1);
  assert.match(await refusal('limit_exceeded', 'big.csv'), /50 MiB/);
  const elsewhere = await inSession('other').get('other.csv', 'b');
  assert.match(await refusal('not_found', elsewhere), /latest are “big.csv”, “cut.xlsx”/);
  const settings = join(w.rig.home.root, 'sessions.json');
  symlinkSync(settings, join(dirname(path), 'link.txt'));
  await refusal('not_found', 'link.txt');
  for (const file of ['../../sessions.json', settings, '..']) await refusal('file_not_allowed', file);
});

test('a picture or a canvas is saved, and shown within the bounds of a screenshot', async () => {
  const s = inSession('pictures');
  await s.open(`<canvas id=c width=3000 height=300></canvas><img id=i width=50><svg width=40 height=20><rect width=9 height=9 /></svg><p>Words
    <script>c.getContext('2d').fillRect(0, 0, 99, 99); c.toBlob((blob) => (i.src = URL.createObjectURL(blob)), 'image/webp')</script>`);
  const shown = async (selector: string, name?: string) => {
    const { download: saved } = await s.ok('web_save', { selector, name });
    const { text, raw } = await s.ok('web_screenshot', { file: saved.name });
    assert.match(raw.content[0].data, /^\/9j\//);
    return `${saved.name} ${text}`;
  };
  assert.match(await shown('canvas', 'chart'), /^chart.png [^]*2000×200 px, scaled to 67%/);
  assert.match(await shown('img', 'photo'), /^photo.webp [^]*2000×200/);
  assert.match(await shown('svg'), /40×20 px, not cut/);
  await s.fails('invalid_arguments', 'web_save', { selector: 'p' });
  await s.fails('invalid_arguments', 'web_save', { name: '../a.pdf' });
  assert.match((await s.fails('file_unreadable', 'web_read', { file: 'chart.png' })).message, /web_screenshot/);
  assert.match(
    (await w.agent.call('web_screenshot', { file: await s.get('a.png', 'text'), session: 'pictures' })).text,
    /file_unreadable/,
  );
});

test('a link is saved with the login, within the allowlist, and never from disk', async () => {
  const s = inSession('links');
  const own = w.site.route(({ headers }, response) => response.end(`${headers.cookie}`));
  const away = w.site.elsewhere(w.site.page('away'));
  await s.open(`<script>document.cookie = 'user=ann; SameSite=Strict'</script><a id=own href="${own}"><b>Own</b></a>
    <a id=gone href=/gone>Gone</a> <a id=away href="${away}">Away</a> <a id=via href="${w.site.redirect(away)}">Via</a>
    <a id=disk href="file://${w.rig.home.root}/sessions.json">Disk</a>`);
  const { download: saved } = await s.ok('web_save', { selector: 'b', name: 'who.txt' });
  assert.deepEqual([saved.name, readFileSync(saved.path, 'utf8')], ['who.txt', 'user=ann']);
  await s.fails('nav_failed', 'web_save', { selector: '#gone' });
  await s.fails('invalid_arguments', 'web_save', { selector: '#disk' });
  await w.rig.set('sessions.links.allowlist', ['127.0.0.1']);
  for (const selector of ['#away', '#via']) await s.fails('domain_blocked', 'web_save', { selector });
  assert.ok(!w.site.requests.some(({ url }) => away.endsWith(url)));
});

test('a saved or printed page is a PDF with its secrets masked', async () => {
  const s = inSession('printing');
  await s.open(`<title>Order/7</title><style>@media print { button { display: none } }</style><h1>Receipt</h1>
    <input id=who><input id=code autocomplete=one-time-code oninput="again.href = '/again(1)?c=' + value">
    <a id=again>Again</a> <a href=/help>Help</a><button onclick="print()">Print</button>
    <iframe srcdoc="Paid by <label>Card number <input value=492817></label>"></iframe>`);
  await s.ok('web_type', { selector: '#who', text: 'Annabel' });
  await s.ok('web_type', { selector: '#code', text: '492817' });
  for (const [name, tool, input] of [
    ['Order_7.pdf', 'web_save', {}],
    ['Order_7 (2).pdf', 'web_click', { selector: 'button' }],
  ] as const) {
    const { download: saved } = await s.ok(tool, input);
    assert.equal(saved.name, name);
    assert.deepEqual(readFileSync(saved.path, 'latin1').match(/\/help|492817/g), ['/help']);
    const text = await s.read(name);
    assert.match(text, /Receipt[^]*Annabel[^]*Paid by/);
    assert.doesNotMatch(text, /492817|Print/);
  }
});

test('print() keeps what was there at that moment: a frame, a popup, a swapped body', async () => {
  const s = inSession('print-ways');
  const style = w.site.route(({ headers }, response) =>
    response
      .setHeader('content-type', 'text/css')
      .setHeader('cache-control', 'no-store')
      .end(`p::after { content: ' for ${headers.cookie}' }`),
  );
  await s.open(`<h1>Around</h1><button id=a>A</button><button id=b>B</button><button id=c>C</button><script>
    document.cookie = 'ann=1; SameSite=Strict';
    const printIn = (view, words) => { view.document.write('<link rel=stylesheet href="${style}"><p>' + words + '</p><input name=cvv value=7391>'); view.document.close(); view.print() };
    a.onclick = () => { const frame = document.body.appendChild(document.createElement('iframe')); printIn(frame.contentWindow, 'Framed'); frame.remove() };
    b.onclick = () => { const popup = open(''); printIn(popup, 'Popped'); popup.close() };
    c.onclick = () => {
      const [kept, host] = [document.body, document.createElement('div')];
      host.attachShadow({ mode: 'open' }).innerHTML = 'Swapped';
      document.body = document.createElement('body'); document.body.append(host); print(); document.body = kept };
  </script>`);
  for (const [selector, words] of [
    ['#a', /^Framed for ann=1\s+•+$/],
    ['#b', /^Popped for ann=1\s+•+$/],
    ['#c', /^Swapped$/],
  ] as const) {
    const { download: printed, text } = await s.ok('web_click', { selector });
    assert.equal(printed?.state, 'completed', text);
    assert.match(await s.read(printed.name), words);
  }
});

test("the page's save picker ends in a download, and its open picker takes an upload", async () => {
  const s = inSession('pickers');
  await s.open(`${SHOW}<button id=save>Save</button><button id=pick>Open</button><input type=file webkitdirectory><script>
    save.onclick = async () => {
      const handle = await showSaveFilePicker({ suggestedName: 'notes', types: [{ accept: { 'text/csv': ['.csv'] } }] });
      const file = await handle.createWritable();
      await file.write('x,b'); await file.write({ type: 'write', position: 0, data: 'a' }); await file.seek(3);
      await new Blob([',é']).stream().pipeTo(file) };
    pick.onclick = async () => show(await Promise.all((await showOpenFilePicker({ multiple: true })).map((each) => each.getFile())));
  </script>`);
  const { download: saved } = await s.ok('web_click', { selector: '#save' });
  assert.deepEqual([saved.name, readFileSync(saved.path, 'utf8')], ['notes.csv', 'a,b,é']);
  await s.ok('web_upload', { selector: '#pick', paths: ['notes.csv'], files: [{ name: '.env', text: '野菜' }] });
  await s.ok('web_wait_for', { text: 'notes.csv=a,b,é;.env=野菜;' });
  await s.fails('not_found', 'web_upload', { selector: '#pick', paths: ['absent.csv'] });
  await s.fails('invalid_arguments', 'web_upload', { selector: '#pick', files: [{ name: '../a', text: '' }] });
  await s.fails('not_editable', 'web_upload', { selector: '[webkitdirectory]', paths: ['notes.csv'] });
  const staged = () => globSync('.*.part', { cwd: dirname(saved.path) });
  assert.equal(staged().length, 1);
  await s.ok('web_session_close');
  await eventually(() => staged().length === 0);
  assert.ok(existsSync(saved.path));
});

test('a drop area takes a file, and a drop that the page only cancels is a failure', async () => {
  const s = inSession('drops');
  const files = [{ name: 'a.txt', text: 'A' }];
  const area = `${SHOW}<div id=area ondragover="return false" ondrop="show([...event.dataTransfer.files]); return false" onmousedown="out.append('pressed')">Drop here</div>`;
  await s.open(area);
  assert.doesNotMatch((await s.ok('web_upload', { selector: '#area', files })).changes, /pressed/);
  await s.ok('web_wait_for', { text: 'a.txt=A;' });
  await s.open(`<iframe src="${w.site.elsewhere(w.site.page(area))}"></iframe>`);
  await s.ok('web_upload', { selector: '#area', files });
  await s.ok('web_wait_for', { text: 'a.txt=A;' });
  await s.open('<p>Not here</p><script>ondragover = ondrop = () => false</script>');
  assert.match((await s.fails('not_editable', 'web_upload', { selector: 'p', files })).message, /did not take a drop/);
});

test('a cloud app reads and uploads what it downloaded, and nothing of any other caller', async () => {
  await turnOnConnector(w.rig, [`127.0.0.1:${w.site.port}`]);
  const [one, other] = [await remoteAgent(w.rig, 'one'), await remoteAgent(w.rig, 'other')];
  const local = await download(w.agent, w.site, 'local.csv', 'local');
  const name = await download(one, w.site, 'one.xlsx', sample('invoices.xlsx'));
  const received = Promise.withResolvers<Buffer>();
  const inbox = w.site.route(
    (request, response) =>
      void buffer(request)
        .then(received.resolve)
        .then(() => response.end()),
  );
  const url = w.site.page(`<input type=file onchange="fetch('${inbox}', { method: 'POST', body: files[0] })">`);
  for (const agent of [one, other]) await agent.ok('web_navigate', { url });
  const answers = [
    await one.ok('web_read', { file: name }),
    await one.ok('web_upload', { selector: 'input', paths: [name] }),
    await one.ok('web_save'),
  ];
  assert.deepEqual(await received.promise, sample('invoices.xlsx'));
  for (const [code, file] of [
    ['not_found', name],
    ['not_found', local],
    ['file_not_allowed', `../${local}`],
  ]) {
    answers.push(await other.fails(code, 'web_read', { file }));
    answers.push(await other.fails(code, 'web_upload', { selector: 'input', paths: [file] }));
  }
  assert.match(answers[3].message, /none yet/);
  assert.ok(!JSON.stringify(answers.map(({ raw }) => raw)).includes(w.rig.home.root));
  assert.match(await w.agent.read({ file: name }), /Invoices/);
});
