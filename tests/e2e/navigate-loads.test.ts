import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { pdfOf, PIXEL, SIGN_IN_FORM } from '../support/pages.ts';
import { world } from '../support/world.ts';

const w = world();
const HERE = '<h1>Report</h1><p>The content</p>';
const WRITE = `document.body.innerHTML = '${HERE}'`;
const COVER = 'position:fixed;inset:0';
const slowly = (body: string, afterMs = 700, type = 'text/plain') =>
  w.site.page(body, { afterMs, headers: { 'content-type': type } });
const fillLater = (ms = 700) =>
  `<script>fetch('${slowly(HERE, ms)}').then((r) => r.text()).then((html) => (app.innerHTML = html))</script>`;

/** Each is an address whose page, read straight after navigating, says "The content". */
const PAGES: Record<string, () => string> = {
  plain: () => w.site.page(HERE),
  'a script redirect': () => w.site.page(`<script>location = '${w.site.page(HERE)}'</script>`),
  'a script redirect after a moment': () =>
    w.site.page(
      `<p>You will be taken there.<script>setTimeout(() => (location = '${w.site.page(HERE)}'), 400)</script>`,
    ),
  'a meta redirect': () => w.site.page(`<meta http-equiv=refresh content="0;url=${w.site.page(HERE)}">Moved`),
  'a meta redirect after a second': () =>
    w.site.page(`<meta http-equiv=refresh content="1;url=${w.site.page(HERE)}">Moved`),
  'a Refresh header': () => w.site.page('Moved', { headers: { refresh: `0;url=${w.site.page(HERE)}` } }),
  'a form that posts itself': () =>
    w.site.page(`<body onload="document.forms[0].submit()"><form method=post action="${w.site.page(HERE)}"></form>`),
  'a redirect to another site': () => w.site.redirect(w.site.elsewhere(w.site.page(HERE))),
  'a reload once a cookie is set': () =>
    w.site.route((request, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(
          request.headers.cookie?.includes('seen')
            ? HERE
            : `<script>document.cookie='seen=1';location.reload()</script>`,
        ),
    ),
  'empty until a request ends': () => w.site.page(`<div id=app></div>${fillLater()}`),
  '"Loading…" until a request ends': () => w.site.page(`<div id=app>Loading…</div>${fillLater()}`),
  'a spinner until a 3 s request ends': () =>
    w.site.page(`<nav><a href=/>Home</a></nav><div id=app><div class=spinner>.</div></div>${fillLater(3000)}`),
  'a heading, and the rest after a request': () => w.site.page(`<p>Inbox</p><div id=app></div>${fillLater()}`),
  'three requests in a row': () =>
    w.site.page(
      `<p>Inbox<script>(async () => { for (const n of [1, 2, 3]) await (await fetch('${slowly('.', 150)}?' + n)).text(); ${WRITE} })()</script>`,
    ),
  'empty until a timer fires': () => w.site.page(`<body><script>setTimeout(() => ${WRITE}, 1300)</script>`),
  'a menu, and an empty main part until a timer fires': () =>
    w.site.page(`<nav><a href=/>Home</a></nav><main></main><script>setTimeout(() => ${WRITE}, 1300)</script>`),
  'some words, and a part that says it is loading': () =>
    w.site.page(`<p>Orders<p>Fetching your orders…<script>setTimeout(() => ${WRITE}, 1200)</script>`),
  'a loading screen that counts its requests, over a toolbar': () =>
    w.site
      .page(`<button>Save</button><p>Untitled<div id=c style="${COVER};background:white"></div><script>(async () => {
      for (let n = 1; n <= 18; n++) { c.innerText = 'Loading ' + n + '/18'; await fetch('${slowly('.', 150)}?' + n) } ${WRITE} })()</script>`),
  'a spinner in front of a dimmed page': () =>
    w.site.page(`<div id=app><p>Orders<div style="${COVER};background:#0008"></div>
      <div class=spinner style="position:fixed;inset:45%;background:red"></div></div>${fillLater(2600)}`),
  'a progress figure that timers move on': () =>
    w.site.page(`<p>Editor<p id=p>Loading fonts 0%<script>let n = 0;
      const step = () => (n += 10) < 100 ? (p.innerText = 'Loading fonts ' + n + '%', setTimeout(step, 300)) : ${WRITE}; step()</script>`),
  'an unstored body that comes after its headers': () => {
    const data = w.site.route((_request, response) => {
      response.writeHead(200, { 'cache-control': 'no-store' }).flushHeaders();
      setTimeout(() => response.end(HERE), 700);
    });
    return w.site.page(
      `<p>Inbox<div id=app></div><script>fetch('${data}').then(async (r) => (app.innerHTML = await r.text()))</script>`,
    );
  },
  'an app that fills the window, with a part that is loading': () =>
    w.site.page(
      `<div style="${COVER};background:white">${HERE}<button>New</button><button>Open</button><p>Loading…</div>`,
    ),
  'a slow module': () => w.site.page(`<body><script>import('${slowly(WRITE, 500, 'text/javascript')}')</script>`),
  'hidden until a slow style sheet comes': () =>
    w.site.page(
      `<style>body{opacity:0}</style>${HERE}<link rel=stylesheet href="${slowly('body{opacity:1}', 400, 'text/css')}">`,
    ),
  'drawn by a worker': () =>
    w.site.page(
      `<body><script>new Worker('${slowly('postMessage(1)', 300, 'text/javascript')}').onmessage = () => ${WRITE}</script>`,
    ),
  'drawn once its service worker is ready': () =>
    w.site.page(
      `<body><script>navigator.serviceWorker.register('${slowly('', 1, 'text/javascript')}'); navigator.serviceWorker.ready.then(() => ${WRITE})</script>`,
    ),
  'drawn after IndexedDB opens': () =>
    w.site.page(`<body><script>indexedDB.open('db').onsuccess = () => ${WRITE}</script>`),
  'drawn by an intersection observer': () =>
    w.site.page(`<p id=p>Feed<script>new IntersectionObserver(() => ${WRITE}).observe(p)</script>`),
  'only a slow frame': () =>
    w.site.page(`<iframe src="${w.site.elsewhere(slowly(HERE, 2600, 'text/html'))}"></iframe>`),
  'a frameset': () => w.site.page(`<frameset cols="*"><frame src="${w.site.page(HERE)}"></frameset>`),
  'only a closed shadow root': () =>
    w.site.page(`<div id=d></div><script>d.attachShadow({ mode: 'closed' }).innerHTML = '${HERE}'</script>`),
  'written over by document.write': () =>
    w.site.page(`<script>onload = () => { document.open(); document.write('${HERE}'); document.close() }</script>`),
  'an image that never ends': () => w.site.page(`${HERE}<img src="${w.site.neverAnswers()}">`),
  'a long poll': () => w.site.page(`${HERE}<script>fetch('${w.site.neverAnswers()}')</script>`),
  'a frame that never comes': () => w.site.page(`${HERE}<iframe src="${w.site.neverAnswers()}"></iframe>`),
  'a frame that fails': () => w.site.page(`${HERE}<iframe src="http://127.0.0.1:1/"></iframe>`),
  'a ticking clock': () =>
    w.site.page(`${HERE}<p id=t><script>setInterval(() => (t.innerText = Date.now()), 20)</script>`),
  'a clock whose first tick sets off the content': () =>
    w.site.page(
      `<p>Orders<p id=t><script>setInterval(() => { t.innerText = Date.now(); setTimeout(() => ${WRITE}, 200) }, 1000)</script>`,
    ),
  'a body that comes in parts': () =>
    w.site.route((_request, response) => {
      response.writeHead(200, { 'content-type': 'text/html' }).write('<p>First</p>'.padEnd(2000));
      setTimeout(() => response.end(HERE), 600);
    }),
  'a script error beside content': () => w.site.page(`${HERE}<script>missing()</script>`),
  'a strict content policy': () =>
    w.site.page(HERE, { headers: { 'content-security-policy': "default-src 'none'; sandbox" } }),
  'built-ins that the page has broken': () =>
    w.site.page(
      `${HERE}<script>Array.prototype.map = JSON.stringify = document.querySelector = Promise = null</script>`,
    ),
  'an address that the page rewrites': () => w.site.page(`${HERE}<script>history.replaceState(0, '', '/new')</script>`),
  'an article with a sign-in box, after a redirect': () =>
    w.site.redirect(
      w.site.page(
        `<main>${HERE}${'<p>Many words of the story.</p>'.repeat(60)}</main><aside><input type=password></aside>`,
      ),
    ),
  'plain text': () => w.site.page('The content', { headers: { 'content-type': 'text/plain' } }),
  JSON: () => w.site.page('{"a":"The content"}', { headers: { 'content-type': 'application/json' } }),
  XML: () => w.site.page('<a><b>The content</b></a>', { headers: { 'content-type': 'application/xml' } }),
  SVG: () =>
    w.site.page('<svg xmlns="http://www.w3.org/2000/svg"><text y="20">The content</text></svg>', {
      headers: { 'content-type': 'image/svg+xml' },
    }),
  gzip: () => w.site.page(gzipSync(HERE), { headers: { 'content-encoding': 'gzip' } }),
  'a PDF': () => w.site.page(pdfOf('The content'), { headers: { 'content-type': 'application/pdf' } }),
};

describe('a page is ready when the call returns', { concurrency: 4 }, () => {
  for (const [name, address] of Object.entries(PAGES)) {
    test(name, () =>
      w.inSpareSession(async (session) => {
        const { loaded, status_code } = await w.agent.ok('web_navigate', { url: address(), session });
        assert.deepEqual([loaded, status_code], [true, 200]);
        assert.match(await w.agent.read({ session }), /The content/);
      }),
    );
  }
});

test('a redirect chain gives the addresses on the way', async () => {
  const end = w.site.page(`<title>End</title>${HERE}`);
  const middle = w.site.redirect(end);
  const start = w.site.redirect(middle);
  const answer = await w.agent.ok('web_navigate', { url: start });
  assert.deepEqual([answer.url, answer.title, answer.redirects], [end, 'End', [start, middle]]);
  assert.deepEqual([answer.error, answer.message], [undefined, undefined]);
});

test('a change of hash, and the same address twice', async () => {
  const { url } = await w.open(HERE);
  for (const next of [`${url}#part`, `${url}#part`, url, url])
    assert.equal((await w.agent.ok('web_navigate', { url: next })).url, next);
});

test('an alert while loading is dismissed and told', async () => {
  assert.match((await w.open(`<script>alert('Hello')</script>${HERE}`)).notes.join(), /alert.*Hello/);
});

test('a picture, a canvas or a control alone is a page', async () => {
  assert.ok((await w.open('<div role=slider style="width:20px;height:20px;background:red"></div>')).loaded);
  assert.ok((await w.open('<canvas width=200 height=200></canvas>')).loaded);
  const url = w.site.page(PIXEL, { headers: { 'content-type': 'image/png' } });
  assert.ok((await w.agent.ok('web_navigate', { url })).loaded);
});

test('a sign-in page that was asked for is no wall', async () => {
  assert.ok((await w.open(SIGN_IN_FORM)).loaded);
});

test('an address is taken as it is typed', async () => {
  w.site.page(HERE, { path: '/caf%C3%A9%20noir' });
  const { url } = await w.agent.ok('web_navigate', { url: `  LocalHost:${w.site.port}/café noir\n` });
  assert.equal(url, `http://localhost:${w.site.port}/caf%C3%A9%20noir`);
});

test('a page that has arrived by the deadline is judged like any other', async () => {
  const answer = await w.open(`${HERE}<img src="${w.site.neverAnswers()}">`, { timeout_seconds: 1.5 });
  assert.match(answer.notes.join(), /1 request still pending/);
});

test('a page that loads, but may not be the one wanted, says why', async () => {
  assert.match((await w.open(SIGN_IN_FORM)).notes.join(), /sign-in form/);
  assert.match(
    (await w.open('<p>Something went wrong<script>missing()</script>')).notes.join(),
    /missing is not defined/,
  );
});

describe('a one-second timer of the load', { concurrency: 3 }, () => {
  /** Opens two pages with the same script, and gives the second's text. */
  const openTwice = (tick: string) =>
    w.inSpareSession(async (session) => {
      const script = w.site.page(`window.ticks = 0; setInterval(() => { ticks++; ${tick} }, 1000)`, {
        headers: { 'content-type': 'text/javascript' },
      });
      const url = w.site.page(`<h1>Orders</h1><p id=t>0 s ago</p><p id=out></p><script src="${script}"></script>`);
      await w.agent.ok('web_navigate', { url, session });
      await w.agent.ok('web_navigate', { url: `${url}?late`, session });
      return w.agent.read({ session });
    });
  const TICK = 't.textContent = `${ticks} s ago`';
  const LATE = 'if (location.search) out.textContent = "The content"';

  for (const [name, tick] of Object.entries({
    'showed nothing': LATE,
    'changed words': `t.textContent = "Ready"; ${LATE}`,
    'sent a request': `${TICK}; fetch(location.href); ${LATE}`,
  }))
    test(`is waited for again if it ${name}`, async () => assert.match(await openTwice(tick), /The content/));
});
