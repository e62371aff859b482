import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { parseAddress } from '../../app/core/address.ts';
import { describeChanges } from '../../app/core/changes.ts';
import { unusedFileName } from '../../app/core/files.ts';
import { parseKeys } from '../../app/core/keys.ts';
import { partOf } from '../../app/core/paging.ts';
import { rejectAtDeadline } from '../../app/core/settle.ts';
import { compareTyped } from '../../app/core/typed-value.ts';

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
      const part = partOf(text, offset, maxChars);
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

test('changes are told once, and stay short', () => {
  assert.equal(
    describeChanges('Title\n[checkbox @e1 unchecked]\nError', 'Title\n[checkbox @e1 checked]'),
    '+ [checkbox @e1 checked]\n- Error',
  );
  assert.match(describeChanges('a\nb', 'b\na'), /order/);
  const lines = (word: string) => Array.from({ length: 2000 }, (_, index) => `${word} ${index}`).join('\n');
  assert.ok(describeChanges(lines('old'), lines('new')).length <= 2000);
});

test("keys are taken as people name them, but never reach the person's clipboard", () => {
  assert.deepEqual(parseKeys(' ctrl + shift + arrow left', 'linux'), parseKeys('Control+Shift+ArrowLeft', 'linux'));
  assert.deepEqual(parseKeys('Mod+a', 'darwin')[0].modifiers, ['Meta']);
  assert.throws(() => parseKeys('Enterr'));
  for (const { keyCode, command, clipboard } of parseKeys('Mod+v Shift+Insert Mod+Shift+V', 'darwin'))
    assert.deepEqual([keyCode, command, clipboard], [0, undefined, 'paste']);
});

test('the lines told as new are those that the page before lacked', () => {
  const page = fc.array(fc.constantFrom('a', 'ab', 'b', 'ba', 'c c', ''), { maxLength: 12 });
  const areTold = (before: string[], after: string[]) => {
    const rest = [...before];
    const added = after.filter((line) => line && (!rest.includes(line) || !rest.splice(rest.indexOf(line), 1)));
    const told = describeChanges(before.join('\n'), after.join('\n')).match(/(?<=^\+ ).*/gm) ?? [];
    assert.deepEqual(told.toSorted(), added.toSorted());
  };
  fc.assert(fc.property(page, page, areTold), SEEDED);
});

test('of a count that passed, only the last figure is told', () => {
  assert.equal(describeChanges('Up', 'Up\nDone', ['Up\nSlow link\n10%', 'Up\n90%']), '+ Done\n~ Slow link\n~ 90%');
  assert.equal(describeChanges('Up', 'Up\n100%', ['Up\n10%']), '+ 100%');
});

test('of a line of controls, only the one that went is told as gone, also where the rest moved up', () => {
  const gone = (after) => describeChanges('[a @e1] [b @e2] [c @e3]', after).split('\n').at(-1);
  assert.equal(gone('[a @e1] [c @e3]'), '- [b @e2]');
  assert.equal(gone('[a @e1] [c @e2]'), '- [b @e2]');
});

test('a new block stays whole, though some of its lines stand elsewhere too', () => {
  const changes = describeChanges('idle\none\ntwo\nloop\nend 1', 'busy\none\n# new\nloop\nout\ntwo\nloop\nend 2');
  assert.match(changes, /\+ # new\n\+ loop\n\+ out/);
});
