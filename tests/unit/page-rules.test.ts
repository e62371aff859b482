import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseAddress } from '#app/addresses/url.ts';
import { unusedFileName } from '#app/files/paths.ts';
import { parseKeys } from '#app/input/keys.ts';
import { chunkOf } from '#app/tools/paging.ts';
import { rejectAtDeadline } from '#app/navigation/settle.ts';
import { compareTyped } from '#app/input/typed-value.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const anyText = fc.string({ unit: 'binary', maxLength: 300 });

test('a typed address gets the scheme that a person means', () => {
  for (const [typed, href] of [
    [' Example.com/a\n', 'https://example.com/a'],
    ['localhost:3000', 'http://localhost:3000/'],
    ['[::1]:8080/x', 'http://[::1]:8080/x'],
    ['bücher.example/é', 'https://xn--bcher-kva.example/%C3%A9'],
    ['HTTP://example.com', 'http://example.com/'],
  ])
    assert.equal(parseAddress(typed).href, href);
  for (const typed of ['', '/path', 'data:text/html,a', 'about:blank', 'two words', `a.com/${'x'.repeat(40_000)}`])
    assert.throws(() => parseAddress(typed), { code: 'invalid_url' });
});

test('the checks at the deadline run in order', () => {
  const facts = { awaitingResponse: true, documentUrl: 'http://a/#x', namedUrls: ['http://b/'], parsed: false };
  assert.equal(rejectAtDeadline(facts), 'navigation_started');
  assert.equal(rejectAtDeadline(Object.assign(facts, { awaitingResponse: false })), 'other_url');
  assert.equal(rejectAtDeadline(Object.assign(facts, { namedUrls: ['http://a/'] })), 'not_complete');
  assert.equal(rejectAtDeadline(Object.assign(facts, { parsed: true })), undefined);
});

test('the parts of any text are whole characters, and add up to it', () => {
  const addsUp = (text: string, maxChars: number) => {
    let joined = '';
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const part = chunkOf(text, offset, maxChars);
      assert.ok(part.content.isWellFormed());
      joined += part.content;
      offset = part.next_offset;
    }
    assert.equal(joined, text);
  };
  fc.assert(fc.property(anyText, fc.integer({ min: 1, max: 40 }), addsUp), SEEDED);
});

test('any suggested file name becomes a plain, short, unused one', () => {
  const isPlain = (suggested: string) => {
    const name = unusedFileName(suggested, () => false);
    assert.doesNotMatch(name, /^[.-]|[/\\\p{Cc}]|^$/u);
    assert.ok(Buffer.byteLength(name) < 255);
    assert.notEqual(
      unusedFileName(suggested, (each) => each === name),
      name,
    );
  };
  fc.assert(fc.property(anyText, isPlain), SEEDED);
});

test('formatting is told from a different value', () => {
  for (const [typed, held, outcome] of [
    ['5551234567', '(555) 123-4567', 'formatted'],
    ['1200', '$1,200.00', 'formatted'],
    ['12.5', '125', 'different'],
    ['-3', '3', 'different'],
    ['1200', '12.00', 'different'],
    ['a@b.test', 'abtest', 'different'],
    ['abcdef', 'abc', 'different'],
  ])
    assert.equal(compareTyped('line', typed, held), outcome, `${typed} as ${held}`);
  assert.equal(compareTyped('editor', 'a\n  b', 'a\n    b'), 'different');
});

test("keys are taken as people name them, but never reach the person's clipboard", () => {
  assert.deepEqual(parseKeys(' ctrl + shift + arrow left', 'linux'), parseKeys('Control+Shift+ArrowLeft', 'linux'));
  assert.deepEqual(parseKeys('Mod+a', 'darwin')[0].modifiers, ['Meta']);
  assert.throws(() => parseKeys('Enterr'));
  for (const { keyCode, command, clipboard } of parseKeys('Mod+v Shift+Insert Mod+Shift+V', 'darwin'))
    assert.deepEqual([keyCode, command, clipboard], [0, undefined, 'paste']);
});
