import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { seeded } from '../support/generated.ts';
import { filesHolding } from '../support/stored-text.ts';
import { world } from '../support/world.ts';

const w = world();

test('whatever is called, a planted secret is in no answer and no file of Perch’s own', async () => {
  const session = 'planted';
  const landing = w.site.page('<a href="#main">Skip</a><a href="">Again</a><table><tr><th>Head<tr><td>Cell</table>');
  const mirror = `this.setAttribute('value', copy.value = box.dataset.value = this.value); link.href = '${landing}?k=' + encodeURIComponent(this.value)`;
  const forms = ['type=password', 'autocomplete=one-time-code', 'aria-label="Card number"'].map(
    (kind) => `<form action="${landing}"><input type=hidden id=copy name=copy><div id=box>
      <label>Key <input id=secret name=s ${kind} oninput="${mirror}"></label></div><input id=other list=l>
      <button type=button id=show aria-labelledby="show secret" onclick="secret.type = 'text'">Show</button>
      <button type=button id=check onclick="fetch('/missing/x?p=' + encodeURIComponent(secret.value))">Check</button>
      <select><option>A<option>B</select><a id=link>Link</a><button id=send>Send</button></form>`,
  );
  const urls = [
    ...forms.map((html) => w.site.page(html)),
    w.site.page(`<iframe width=900 src="${w.site.elsewhere(w.site.page(forms[0]))}"></iframe>`),
  ];
  const selector = fc.constantFrom(
    '#secret',
    '#copy',
    '#box',
    '#show',
    '#check',
    '#link',
    '#send',
    '#other',
    'input',
    'a',
    'form',
    'label',
    'select',
    'body',
    'text=Key',
  );
  const field = fc.constantFrom(
    'input@value',
    '#secret@VALUE',
    '#copy@value',
    '#box@data-value',
    'a@href',
    '@value',
    'label',
    '#secret',
  );
  const inputs = {
    web_read: { mode: fc.constantFrom('text', 'a11y', 'outline', 'html'), selector: fc.option(selector) },
    web_find: { query: selector },
    web_extract: { selector, fields: fc.option(fc.record({ a: field, b: field })) },
    web_screenshot: { selector: fc.constant(null) },
    web_wait_for: { url: fc.constant('never'), timeout_seconds: fc.constant(0.01) },
    web_click: { selector: fc.constantFrom('#show', '#check', '#link', '#send', 'input') },
    web_type: {
      selector: fc.constantFrom('#secret', '#other'),
      text: fc.constant('1'),
      append: fc.constant(true),
      submit: fc.boolean(),
    },
    web_select: { selector: fc.constant('select'), values: fc.constantFrom('B', 'C') },
    web_press: { keys: fc.constantFrom('Enter', 'Tab', 'Mod+a Mod+c') },
    web_hover: { selector: fc.constantFrom('#secret', 'a') },
    web_drag: { selector: fc.constant('#secret'), to: fc.constant('#other') },
    web_scroll: { selector: fc.constant(null) },
    web_upload: { selector, paths: fc.constant('none.txt') },
    web_dialog: { accept: fc.boolean() },
    web_tabs: { action: fc.constantFrom('list', 'back', 'forward', 'reload') },
    web_navigate: { url: fc.constant('no address') },
    browser_navigate: { url: fc.constant(landing), session: fc.constant(null) },
    web_batch: { steps: fc.constant([{ tool: 'web_read', arguments: { mode: 'html' } }, { tool: 'web_diagnose' }]) },
  };
  // The hand-over tools open a window, and their own tests have the person type a secret.
  const tools = (await w.agent.client.listTools()).tools
    .map(({ name }) => name)
    .filter((name) => !/eval|login|show/.test(name));
  const calls = fc.tuple(...tools.map((tool) => fc.record(inputs[tool] ?? {}).map((input) => [tool, input] as const)));
  const secret = fc.constantFrom('Zqxj7 é&"/k', 'zqxj', '7391739173917391');
  const sign = /zqxj|73917391/i;
  const ends = (tool: string) => Number(/close|navigate/.test(tool));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...urls),
      secret,
      calls.chain((all) => fc.shuffledSubarray(all, { minLength: all.length })),
      async (url, text, shuffled) => {
        await w.agent.ok('web_navigate', { url, session });
        const answers = [await w.agent.ok('web_type', { selector: '#secret', text, session })];
        for (const [tool, input] of shuffled.toSorted(([one], [other]) => ends(one) - ends(other)))
          answers.push(await w.agent.call(tool, { session, ...input }));
        for (const answer of answers) assert.doesNotMatch(answer.text + JSON.stringify(answer), sign);
      },
    ),
    { ...seeded(12, { few: 1, many: 4 }), endOnFailure: true },
  );
  assert.doesNotMatch(JSON.stringify(await w.rig.command('log.rows')), sign);
  for (const words of ['Zqxj', 'zqxj', '73917391'])
    assert.deepEqual(
      filesHolding(w.rig.home.root, words).filter((path) => !/\/profiles\/\w+\/local\//.test(path)),
      [],
    );
});
