import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { world } from '../support/world.ts';

const w = world();
const many = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');

/** Opens the page in a session that no other test is using, and clicks its Go button. */
const go = (html: string, script: string) =>
  w.inSpareSession(async (session) => {
    await w.open(`${html}<script>go.onclick = async () => { ${script} }</script>`, { session });
    return w.agent.ok('web_click', { selector: '#go', session });
  });
const GO = '<button id=go>Go</button>';

describe('an action waits for what follows from it', { concurrency: 4 }, () => {
  test('an alert that passes during a request is told, whatever else ticks', async () => {
    const { changes } = await go(
      `${GO}<p id=tick></p><div id=out></div>`,
      `const timer = setInterval(() => (tick.innerText = 'Sent ' + Date.now()), 50);
      setTimeout(() => (out.innerHTML = '<p role=alert>Card declined'), 500);
      setTimeout(() => (out.innerHTML = ''), 2000);
      await fetch('${w.site.page('', { afterMs: 2500 })}');
      clearInterval(timer); tick.innerText = ''`,
    );
    assert.match(changes, /^~ .*Card declined/m);
    assert.equal(changes.match(/Sent/g).length, 1);
  });

  test('a body that is never read is not waited for', async () => {
    const data = w.site.page('Data', { headers: { 'cache-control': 'no-store' } });
    const { changes, notes } = await go(GO, `window.kept = await fetch('${data}'); go.after('Saved')`);
    assert.match(changes, /Saved/);
    assert.equal(notes, undefined);
  });

  test('a loading screen is waited out while it gets on', async () => {
    const { changes } = await go(
      `${GO}<div id=cover hidden style="position:fixed;inset:0;background:white"></div>`,
      `cover.hidden = false;
      for (let n = 0; n < 22; n++) { cover.innerText = 'Loading ' + n + '/22'; await fetch('${w.site.page('.', { afterMs: 150 })}') }
      cover.remove(); go.after('Ready')`,
    );
    assert.match(changes, /^\+ .*Ready/m);
  });

  test('work that is put off for frames is waited for', async () => {
    const script = `for (const n of [1, 2, 3]) await new Promise(requestAnimationFrame); go.after('Drawn')`;
    assert.match((await go(GO, script)).changes, /Drawn/);
  });

  test('work that is put off until the page is idle is waited for', async () => {
    const script = `const add = (n) => { out.append(' Cell' + n); if (n < 8) requestIdleCallback(() => add(n + 1)) }; add(1)`;
    assert.match((await go(`${GO}<p id=out>`, script)).changes, /^\+ .*Cell8/m);
  });
});

test('a read says when the page is still building itself in idle time, and not when it only idles', async () => {
  await w.open(`<p id=out>Cells</p><script>let builds = true;
    const step = () => { if (builds) out.append(' cell'); requestIdleCallback(step) }; step()</script>`);
  assert.match((await w.agent.ok('web_read')).notes.join(), /still building/);
  await w.value(
    'new Promise((done) => { builds = false; requestIdleCallback(() => requestIdleCallback(() => done(1))) })',
  );
  assert.equal((await w.agent.ok('web_read')).notes, undefined);
});

test('a list that an observer extends has not ended', async () => {
  await w.open(`<div id=list></div><p id=end>More</p><script>let batch = 0;
    const more = () => list.insertAdjacentHTML('beforeend', '<p style="height:2000px">Batch ' + batch++);
    const { port1, port2 } = new MessageChannel(); port1.onmessage = more; more();
    new IntersectionObserver(([each]) => each.isIntersecting && port2.postMessage(0)).observe(end)</script>`);
  for (let batch = 1; batch <= 15; batch++) {
    const { notes, changes } = await w.agent.ok('web_scroll', { direction: 'bottom' });
    assert.doesNotMatch(notes.join(), /the end/);
    assert.equal(changes, `+ Batch ${batch}`);
  }
});

describe('changes that do not all fit begin with what matters', { concurrency: 2 }, () => {
  const prose = (word: string) => many(80, (index) => `<p>${word} paragraph ${index} of the many here</p>`);
  const contents = `<nav>${many(120, (index) => `<p><a href=#${index}>Chapter ${index}</a></p>`)}</nav>`;

  test('alerts, validation, the neighbourhood and dialogs', async () => {
    const { changes } = await go(
      `<div id=a></div><p>Kept</p><input id=f aria-describedby=why><p id=why></p>${prose('Old')}${GO}<p id=b></p>${prose('Old')}<div id=c></div>`,
      `a.innerHTML = '${prose('New')}'; f.ariaInvalid = true; why.innerText = 'Give a name'; b.innerText = 'Total 12';
      c.innerHTML = '${prose('Later')}<dialog open><p>Are you sure?</p></dialog><p role=alert>Save failed</p>'`,
    );
    assert.match(changes, /Give a name[^]*Save failed[^]*Total 12[^]*Are you sure[^]*paragraph 0/);
    assert.ok(changes.length <= 2000);
  });

  test('content comes before contents and calendars', async () => {
    const month = `<table>${many(5, (week) => `<tr>${many(7, (day) => `<td><button>${week * 7 + day}</button>`)}`)}</table>`;
    const { changes } = await go(`${GO}<div id=a></div>`, `a.innerHTML = '${month}${contents}${prose('New')}'`);
    assert.match(changes, /^\+ New paragraph 0/);
    assert.doesNotMatch(changes, /Chapter|button/);
  });

  test('on a new page too', async () => {
    const next = w.site.page(`${contents}${prose('New')}<p class=flash-error>No such user</p>`);
    assert.match((await go(GO, `location = '${next}'`)).changes, /^\+ No such user\n\+ New paragraph 0/);
  });
});
