import assert from 'node:assert/strict';
import { test } from 'node:test';
import { countTokens } from 'gpt-tokenizer';
import { DOC_PAGES, pythonDocs, servePythonDocs } from '../support/python-docs.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const { skip } = pythonDocs;

test('a documentation page, whole and with refs, takes at most 10,150 tokens', { skip }, async (t) => {
  const docs = await servePythonDocs();
  t.after(docs.close);
  const counts = [];
  for (const page of DOC_PAGES) {
    await w.agent.ok('web_navigate', { url: `${docs.url}/${page}` });
    const { text, next_offset } = await w.agent.ok('web_read', { max_chars: 100_000 });
    assert.equal(next_offset, undefined);
    counts.push(countTokens(text));
  }
  t.diagnostic(counts.join(', '));
  assert.ok(counts.toSorted((a, b) => a - b)[3] <= 10_150, counts.join());
});

test('one fact on a 700 KB page takes under 1,500 tokens', { skip }, async (t) => {
  const docs = await servePythonDocs();
  t.after(docs.close);
  const opened = await w.agent.ok('web_navigate', { url: `${docs.url}/library/stdtypes.html` });
  const found = await w.agent.ok('web_find', { query: 'str.removeprefix' });
  const fact = await w.agent.ok('web_read', { selector: refOf(found.text, 'untrusted') });
  assert.match(fact.content, /If the string starts with the prefix string/);
  const tokens = countTokens(opened.text + found.text + fact.text);
  t.diagnostic(`${tokens} tokens`);
  assert.ok(tokens < 1500, String(tokens));
});

test('a real page’s kept model equals a fresh one, though its elements share their styles', { skip }, async (t) => {
  const docs = await servePythonDocs();
  t.after(docs.close);
  await w.agent.ok('web_navigate', { url: `${docs.url}/library/json.html` });
  await w.agent.ok('web_hover', { selector: 'h1' });
  const whole = { max_chars: 100_000 };
  assert.equal(await w.agent.read(whole), await w.agent.read({ ...whole, selector: 'body' }));
});
