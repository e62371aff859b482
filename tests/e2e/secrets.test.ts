import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/rig.ts';
import { world } from '../support/world.ts';

const w = world();
const picture = async (input = {}) => (await w.agent.ok('web_screenshot', input)).raw.content[0].data;

/** Everything that the looking tools say of the page. */
async function allAnswers(session: string) {
  const looks = [
    ...['text', 'a11y', 'html'].map((mode) => ['web_read', { mode }]),
    ['web_find', { query: 'a, input' }],
    ['web_extract', { selector: 'a' }],
    ['web_extract', { selector: 'body', fields: { a: 'a@href', b: 'input@VALUE' } }],
    ['web_wait_for', { text: 'never', timeout_seconds: 0.01 }],
    ['web_diagnose', {}],
    ['web_tabs', {}],
    ['web_session_list', {}],
  ] as [string, object][];
  return JSON.stringify(
    await Promise.all(looks.map(async ([tool, input]) => (await w.agent.call(tool, { ...input, session })).raw)),
  );
}

test('a secret that gets into an address is cut from it, however short, escaped or named', async () => {
  const landing = w.site.page(
    '<a href="#main">Skip</a><a id=a>Again</a><script>a.href = "/in?next=" + encodeURIComponent(location.href)</script>',
  );
  const byScript = (address: string) =>
    `<form onsubmit="event.preventDefault(); ${address}"><input type=password id=f></form>`;
  for (const [session, html, text, sign] of [
    [
      'form',
      `<form action="${w.site.elsewhere(landing)}"><input type=password name="user[k]"></form>`,
      'qzx é&"zq',
      /qzx|zq/,
    ],
    ['short', `<form action="${landing}"><input autocomplete=cc-csc name=c></form>`, '97', /c(=|%3D)97/],
    ['script', byScript(`location = '${landing}?k=' + f.value`), 'zqzq', /zqzq/],
    ['fragment', byScript(`location.hash = 'k=' + f.value`), 'zqzq', /zqzq/],
    ['path', byScript(`history.pushState(0, '', '/check/' + f.value)`), '90817263', /90817263/],
    [
      'filled',
      `<form action="${landing}"><input><input type=password name=k value=zqzq><button>Go</button></form>`,
      'ada',
      /zqzq/,
    ],
  ] as const) {
    await w.open(html, { session });
    const sent = await w.agent.ok('web_type', { selector: 'input:first-child', text, submit: true, session });
    assert.match(sent.navigation.url, /…/, session);
    assert.doesNotMatch(JSON.stringify(sent.raw) + (await allAnswers(session)), sign, session);
    await w.agent.ok('web_session_close', { session });
  }
});

test('a password that is a common word spoils neither the page nor its selectors', async () => {
  const session = 'words';
  await w.open('<p>Your password: see https://ada:pw@a.test/?password=example</p><input type=password name=password>', {
    session,
  });
  await w.agent.ok('web_type', { selector: 'input', text: 'password', session });
  assert.match(await w.agent.read({ session }), /^Your password: see https:\/\/ada:pw@a\.test\/\?password=example\n/);
  await w.agent.ok('web_click', { selector: 'input[type=password][name=password]', session });
});

test('a field that stops being a password field stays secret, and so does its copy', async () => {
  const session = 'revealed';
  for (const reveal of [`f.type = 'text'`, `f.outerHTML = '<input value=' + f.value + '>'`]) {
    await w.open(
      `<input id=f type=PASSWORD><button onclick="${reveal}">Show</button><script>f.value = 'zq' + 'z'</script>`,
      { session },
    );
    const { raw } = await w.agent.ok('web_click', { selector: 'button', session });
    assert.doesNotMatch(JSON.stringify(raw) + (await allAnswers(session)), /zqz/);
  }
});

test('a screenshot has the same pixels whatever a secret field holds, wherever the field is', async () => {
  const field = (value: string, attributes = 'autocomplete=cc-number') =>
    `<input ${attributes} value=${value} style="font: 20px monospace">`;
  const framed = (html: string) => `<iframe src="${w.site.elsewhere(w.site.page(html))}"></iframe>`;
  const page = (value: string, plain = 'a') =>
    field(plain, '') +
    field(value) +
    field(value, 'type=number aria-label=PIN') +
    `<div><template shadowrootmode=closed>${field(value.slice(1))}</template></div>` +
    framed(field(value) + `<iframe srcdoc='${field(value)}'></iframe>`);
  const pictures = [];
  for (const html of [page('4111111111111111'), page('5500005555555559'), page('4111111111111111', 'b')]) {
    await w.open(html);
    pictures.push(await picture());
  }
  assert.ok(pictures[0] === pictures[1], 'A secret shows.');
  assert.ok(pictures[0] !== pictures[2], 'A plain field does not show.');
  assert.doesNotMatch((await w.agent.ok('web_screenshot')).text, /blank/);
  assert.doesNotMatch(await w.value('document.body.innerHTML'), /text-security/);
});

test('a frame that is too busy to mask its secrets is left blank, and only for that picture', async () => {
  let release = () => undefined;
  const hold = w.site.elsewhere(w.site.route((_request, response) => (release = () => void response.end())));
  const busy = `onmessage = () => { const request = new XMLHttpRequest(); request.open('GET', '${hold}', false); request.send() }`;
  const frame = w.site.elsewhere(
    w.site.page(`<input autocomplete=cc-number value=4111111111111111><script>${busy}</script>`),
  );
  await w.open('<p>Pay');
  const withoutFrame = await picture();
  await w.open(`<p>Pay</p><iframe src="${frame}" style="transition: all 5s"></iframe>
    <script>onstorage = () => frames[0].postMessage('', '*')</script>`);
  const withFrame = await picture();
  const other = await w.rig.connect();
  await Promise.all([
    w.site.requested(hold),
    other.ok('web_navigate', { url: w.site.page('Go<script>localStorage.a = Math.random()</script>') }),
  ]);
  const { text, raw } = await w.agent.ok('web_screenshot');
  release();
  assert.match(text, /1 frame left blank/);
  assert.ok(raw.content[0].data === withoutFrame && withFrame !== withoutFrame);
  await eventually(async () => (await picture()) === withFrame);
});
