import assert from 'node:assert/strict';
import { test } from 'node:test';
import { world } from '../support/world.ts';

const w = world();
const paragraph = (word: string) =>
  `<p>${word} birds, which nest by the river, were counted again this spring, and there were more than before.</p>`;
const links = (word: string) => ['a', 'b', 'c'].map((id) => `<li><a href=#${id}>${word} ${id}</a>`).join('');
const page = (story: string) => `<title>Bird count</title><nav><ul>${links('Menu')}</ul></nav><h1>Bird count</h1>
  <div class=story>${story}<ul class=share>${links('Share')}</ul></div><div class=sidebar>${links('Popular')}</div>
  <footer>All rights reserved</footer>`;
const article = () => w.agent.ok('web_read', { mode: 'article' });

test('an article is read with its headline and markup, and without its surroundings or refs', async () => {
  await w.open(
    page(`${['Grey', 'Brown', 'Red', 'Blue', 'Green'].map(paragraph).join('')}<h2>Method</h2>
      <p>We followed <a href=/rules>the</a> <b>rules</b>, as we have done each year since the count began.<br>Twice.</p>
      <pre><b>if</b> seen:\n  count()</pre><table><tr><th>Kind<th>Nests<th>Eggs<tr><td>Heron<td><td>4</table>`),
  );
  const { content, notes } = await article();
  assert.match(content, /^# Bird count\nGrey birds[^]*## Method\nWe followed the rules, .*\nTwice/);
  assert.match(content, /if seen:\n {2}count\(\)[^]*\| Heron \| +\| 4 \|$/);
  assert.doesNotMatch(content, /Menu|Share|Popular|rights|@e/);
  assert.equal(notes, undefined);
});

test('hidden text and secrets stay out, also of a short article on a page that forbids writing markup', async () => {
  const story = `${paragraph('Grey')}${paragraph('Brown')}<div style="opacity:0">${paragraph('Unseen').repeat(9)}</div>
    <p>The last of the words <span style="display:none">Unseen</span><input type=password value=hunter2></p>`;
  const headers = { 'content-security-policy': "require-trusted-types-for 'script'" };
  await w.agent.ok('web_navigate', { url: w.site.page(page(story), { headers }) });
  const { content, notes } = await article();
  assert.match(content, /Grey[^]*Brown/);
  assert.doesNotMatch(content, /Unseen|hunter2|Menu/);
  assert.equal(notes, undefined);
});

test('a page with no article says so, and is read whole', async () => {
  await w.open('<p>Inbox</p><button>New</button>');
  const { content, notes } = await article();
  assert.match(content, /^Inbox\n\[button "New" @e\d+\]$/);
  assert.match(notes.join(), /No article/);
});
