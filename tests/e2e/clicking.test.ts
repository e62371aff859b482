import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/rig.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const click = (selector: string, more = {}) => w.agent.ok('web_click', { selector, ...more });
const SAY = '<p id=out></p><script>const say = (words) => (out.innerText += words)</script>';

test('a click is trusted, lands once, and tells what changed', async () => {
  await w.open(
    `${SAY}<div style="height:3000px"></div><button onclick="say('trusted ' + event.isTrusted)">Go</button><b>Still</b>`,
  );
  assert.equal((await click('text=go')).changes, '+ trusted true');
  assert.match((await click('b')).changes, /Nothing changed/);
});

test('a click on a frame, or on a card that holds one, is sent once', async () => {
  const paid = w.site.page('');
  const pay = w.site.page(
    `<button style="position:fixed;inset:0;width:100%;height:100%" onclick="fetch('${new URL(paid).pathname}')">Pay</button>`,
  );
  const payments = () => w.site.requests.filter(({ url }) => paid.endsWith(url)).length;
  for (const src of [pay, w.site.elsewhere(pay)])
    for (const selector of ['iframe', '#card']) {
      const before = payments();
      await w.open(`<div id=card style="display:inline-block"><iframe src="${src}"></iframe></div>`);
      await click(selector);
      await eventually(() => payments() > before);
      assert.equal(payments(), before + 1);
    }
});

test('buttons, counts, modifiers and screenshot coordinates', async () => {
  await w.open(`<button style="width:200px;height:100px" ondblclick="say('double')" oncontextmenu="say('menu')"
    onclick="if (event.shiftKey) say('shift')">B</button>${SAY}`);
  await click('button', { count: 2 });
  await click('button', { button: 'right' });
  await w.agent.ok('web_screenshot');
  assert.match((await w.agent.ok('web_click', { x: 50, y: 50, modifiers: ['Shift'] })).changes, /doublemenushift/);
});

test('an effect that takes a request, a timer or a transition is waited for', async () => {
  await w.open(`${SAY}<button id=a onclick="fetch('${w.site.page('Wrong password', { afterMs: 500 })}').then((r) => r.text()).then(say)">A</button>
    <button id=b onclick="setTimeout(say, 400, 'Debounced')">B</button>
    <button id=c onclick="m.style.height = '30px'">C</button><div id=m style="height:0;overflow:hidden;transition:height .3s">Menu</div>
    <button id=d onclick="t.hidden = false; setTimeout(() => (t.hidden = true), 800)">D</button><p id=t hidden>Saved</p>`);
  for (const [id, words] of Object.entries({ a: /Wrong password/, b: /Debounced/, c: /Menu/, d: /Saved/ }))
    assert.match((await click(`#${id}`)).changes, words);
});

test('a target that is late, disabled at first, or sliding in is waited for', async () => {
  await w.open(`${SAY}<button id=b disabled style="transition:margin .4s" onclick="say('Hit')">B</button>`);
  await w.value(`setTimeout(() => { b.disabled = false; b.style.marginLeft = '600px' }, 1001)`);
  assert.equal((await click('#b')).changes.includes('Hit'), true);
});

test('a click that cannot land fails with the reason, and clicks nothing', async () => {
  await w.open(`${SAY}<button id=a>Buy</button><button id=b disabled>Buy</button><button id=c hidden>C</button>
    <div style="position:fixed;inset:0" onclick="say('Cover')">Cookies?</div>`);
  assert.match((await w.agent.fails('covered', 'web_click', { selector: '#a' })).message, /Cookies\?.*@e\d+/);
  await w.agent.fails('disabled', 'web_click', { selector: '#b' });
  await w.agent.fails('not_visible', 'web_click', { selector: '#c' });
  await w.agent.fails('not_found', 'web_click', { selector: '#d' });
  assert.match(
    (await w.agent.fails('ambiguous_selector', 'web_click', { selector: 'text=Buy' })).text,
    /@e\d+, @e\d+.*\n--- untrusted.*\ncandidates:\n.*Buy/,
  );
  assert.match(await w.agent.read({ mode: 'a11y' }), /"Buy" covered/);
  assert.equal(await w.value('out.innerText'), '');
});

test('a cover that comes up under the pointer does not get the click', async () => {
  await w.open(
    `${SAY}<button onpointerover="c.hidden = false">Buy</button><div id=c hidden style="position:fixed;inset:0" onclick="say('Cover')"></div>`,
  );
  await w.agent.fails('covered', 'web_click', { selector: 'button' });
  assert.equal(await w.value('out.innerText'), '');
});

test('a sticky header, and a checkbox drawn by its label', async () => {
  await w.open(`<div style="position:fixed;top:0;height:450px;width:100%;background:gray"></div><div style="height:2000px"></div>
    <input type=checkbox id=c hidden><label for=c>Agree</label><div style="height:2000px"></div>`);
  assert.match((await click('text=Agree')).changes, /"Agree" @e\d+ checked/);
});

test("the browser's own validation message is told", async () => {
  await w.open('<form><input aria-label=Mail required><button>Send</button></form>');
  assert.match((await click('button')).changes, /Mail.*invalid: ".+"/);
});

test('a click that navigates gives the verdict on the new page', async () => {
  const [good, bad] = [
    w.site.elsewhere(w.site.page('Arrived', { afterMs: 200 })),
    w.site.page('Gone', { status: 404 }),
  ];
  await w.open(`<a id=a href="${good}">A</a> <a id=b href="${bad}">B</a> <a id=c href="mailto:a@b.test">C</a>`);
  assert.equal((await click('#c')).navigation, undefined);
  const { navigation, changes } = await click('#a');
  assert.deepEqual([navigation.ok, navigation.url, changes], [true, good, '+ Arrived']);
  await w.agent.ok('web_tabs', { action: 'back' });
  assert.equal((await click('#b')).navigation.error, 'http_error');
});

test('a download is finished when it is told, and the page stays', async () => {
  const url = w.site.page('data', { afterMs: 100, headers: { 'content-disposition': 'attachment; filename=a.txt' } });
  await w.open(`<a id=a href="${url}">A</a> <a id=b target=_blank href="${url}">B</a> <a id=c download=c.txt href="${url}">C</a>
    <button id=d onclick="Object.assign(document.createElement('a'), { download: 'd.txt', href: window.URL.createObjectURL(new Blob(['data'])) }).click()">D</button>`);
  await w.value(`document.body.insertAdjacentHTML('beforeend', '<button id=e>E</button>');
    e.onclick = () => Object.assign(document.createElement('a'), { download: 'e.txt', href: '${url}' }).click()`);
  for (const id of 'abcde') {
    const answer = await click(`#${id}`);
    assert.equal(answer.download?.state, 'completed', `${id}: ${answer.text}`);
    assert.equal(readFileSync(answer.download.path, 'utf8'), 'data');
  }
  assert.equal((await w.agent.ok('web_tabs')).tabs.length, 1);
});

test('a popup is a tab that keeps its opener', async () => {
  const popup = w.site.elsewhere(
    w.site.page(`<button onclick="opener.postMessage('Allowed', '*'); window.close()">Allow</button>`),
  );
  await w.open(
    `${SAY}<button onclick="window.open('${popup}')">Open</button><script>onmessage = (event) => say(event.data)</script>`,
  );
  const { tab, url } = (await click('button')).new_tab;
  assert.equal(url, popup);
  assert.match((await click('text=Allow', { tab })).notes.join(), /closed/);
  await w.agent.ok('web_wait_for', { text: 'Allowed' });
});

test('dialogs never freeze a tool', async () => {
  await w.open(`${SAY}<button id=a onclick="alert('Hi'); say('after')">A</button>
    <button id=c onclick="say(confirm('Sure?'))">C</button><button id=p onclick="say(prompt('Name?'))">P</button>`);
  assert.match((await click('#a')).text, /alert.*Hi[^]*after/);
  assert.deepEqual((await click('#c')).dialog, { type: 'confirm', message: 'Sure?' });
  await w.agent.fails('dialog_open', 'web_read');
  assert.match((await w.agent.ok('web_dialog', { accept: false })).changes, /afterfalse/);
  await click('#p');
  assert.match((await w.agent.ok('web_dialog', { accept: true, text: 'Zoë' })).changes, /Zoë/);
});

test('a link on a page with unsaved work asks first', async () => {
  await w.open(
    `<a href="${w.site.page('Left')}">Leave</a><script>onbeforeunload = (event) => event.preventDefault()</script>`,
  );
  assert.equal((await click('a')).dialog.type, 'beforeunload');
  assert.equal((await w.agent.ok('web_dialog', { accept: true })).changes, '+ Left');
});

test('hovering opens a menu, and scrolling loads more', async () => {
  await w.open(`<style>#m a { display: none } #m:hover a { display: block }</style><div id=m style="margin-top:600px">Menu<a href=#>Item</a></div>
    <div style="height:3000px"></div>${SAY}<script>onscroll = () => scrollY > 2000 && !out.innerText && say('More')</script>`);
  await click(refOf((await w.agent.ok('web_hover', { selector: '#m' })).changes, 'Item'));
  assert.match((await w.agent.ok('web_scroll', { direction: 'bottom' })).changes, /More/);
  assert.match((await w.agent.ok('web_scroll', { direction: 'left' })).notes.join(), /Did not move/);
});

test('a page whose body sets the overflow scrolls as a whole, and says where to', async () => {
  await w.open(`<!doctype html><style>html, body { height: 100%; margin: 0 } body { overflow-y: scroll }</style>
    <div style="height:3000px"></div><p id=far>Far</p><div style="height:3000px"></div>`);
  for (const direction of [undefined, 'down']) {
    const { notes } = await w.agent.ok('web_scroll', { selector: '#far', direction });
    const { value } = await w.agent.ok('web_eval', { js: 'Math.round(scrollY)' });
    assert.ok(value > 2000);
    assert.match(notes.join(), new RegExp(`Scrolled to ${value} of`));
  }
});

test('dragging works by drag and drop, and by following the pointer', async () => {
  await w.open(`<p id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'Card')">A</p>
    <p id=b onpointerdown="window.held = true">B</p>
    <p id=to ondragover="event.preventDefault()" ondrop="say(event.dataTransfer.getData('text'))" onpointerup="if (window.held) say('Held')">To</p>${SAY}`);
  assert.match((await w.agent.ok('web_drag', { selector: '#a', to: '#to' })).changes, /Card/);
  assert.match((await w.agent.ok('web_drag', { selector: '#b', to: '#to' })).changes, /Held/);
});

test('uploads come only from allowed folders, after links are resolved', async () => {
  const folder = join(w.rig.home.root, 'to upload');
  const [file, link] = [join(folder, 'é.txt'), join(folder, 'link.txt')];
  mkdirSync(folder);
  writeFileSync(file, 'Body');
  writeFileSync(`${folder} secret`, '');
  symlinkSync(`${folder} secret`, link);
  await w.open(
    `${SAY}<input id=f type=file hidden onchange="files[0].text().then(say); value = ''"><button onclick="f.click()">Attach</button>`,
  );
  await w.agent.fails('file_not_allowed', 'web_upload', { selector: '#f', paths: [file] });
  await w.rig.set('upload_folders', [folder]);
  await w.agent.fails('file_not_allowed', 'web_upload', { selector: '#f', paths: [link] });
  for (const selector of ['#f', 'text=Attach']) await w.agent.ok('web_upload', { selector, paths: [file] });
  await w.agent.ok('web_wait_for', { text: 'BodyBody' });
});

test('web_eval gives bounded answers, and leaves the tab usable', async () => {
  await w.open('<p>Alive');
  assert.deepEqual(await w.value('const a = await Promise.resolve(1); ({ a })'), { a: 1 });
  assert.deepEqual(await w.value('const loop = {}; loop.self = loop; loop'), { self: '[circular]' });
  assert.ok((await w.agent.ok('web_eval', { js: 'Array(1e6).fill("word")' })).text.length < 20_000);
  assert.match((await w.agent.fails('eval_error', 'web_eval', { js: 'missing()' })).message, /missing is not defined/);
  await w.agent.fails('timeout', 'web_eval', { js: 'for (;;);' });
  assert.equal(await w.agent.read(), 'Alive');
});

test('a batch stops at its first failure', async () => {
  await w.open(`${SAY}<button onclick="say('x')">B</button>`);
  const press = { tool: 'web_click', arguments: { selector: 'button' } };
  const steps = [press, { tool: 'web_type', arguments: { selector: 'button', text: 'a' } }, press];
  assert.equal((await w.agent.fails('not_editable', 'web_batch', { steps })).completed, 1);
  assert.equal(await w.value('out.innerText'), 'x');
});

test('text is not matched inside a word, and a partial match is named', async () => {
  await w.open('<button>Unsubscribe me</button>');
  await w.agent.fails('not_found', 'web_click', { selector: 'text=Subscribe' });
  assert.match((await click('text=Unsubscribe')).notes.join(), /Clicked “Unsubscribe me”/);
});

test('a click that shows nothing still tells of a failed request, an error, or a new look', async () => {
  await w.open(`<button id=a onclick="fetch('${w.site.page('No', { status: 500 })}', { method: 'POST' })">A</button>
    <button id=b onclick="missing()">B</button><button id=c onclick="style.color = 'red'">C</button>`);
  for (const [id, words] of Object.entries({ a: /POST .* 500/, b: /missing is not defined/, c: /markup did change/ }))
    assert.match((await click(`#${id}`)).notes.join(), words);
});

test('an area of an image map is a link', async () => {
  const url = w.site.page('South');
  await w.open(`<img usemap=#m width=200 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
    <map name=m><area shape=circle coords=150,150,20 href="${url}" alt=South></map>`);
  assert.equal((await click(refOf(await w.agent.read(), 'South'))).navigation.url, url);
});
