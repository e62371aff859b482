import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { allows, parseAllowlistEntry } from '#app/addresses/allowlist.ts';

const check = (property) => fc.assert(property, { seed: 47_600, numRuns: 300 });
const label = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const host = fc.array(label, { minLength: 2, maxLength: 4 }).map((labels) => labels.join('.'));

test('an entry means the same however it was typed', () => {
  const typed = fc.record({
    scheme: fc.constantFrom('', 'http://', 'HTTPS://', 'wss://'),
    star: fc.constantFrom('', '*.'),
    dot: fc.constantFrom('', '.'),
    port: fc.constantFrom('', ':80', ':8443'),
    path: fc.constantFrom('', '/', '/a/b?c=*#d', '?next=https://other.test'),
    space: fc.constantFrom('', ' ', '\r\n', '\ufeff'),
  });
  check(
    fc.property(fc.mixedCase(host), typed, (name, { scheme, star, dot, port, path, space }) => {
      const entry = parseAllowlistEntry(space + scheme + star + name + dot + port + path + space);
      assert.equal(entry, star + name.toLowerCase());
    }),
  );
});

test('accents match however they were composed', () => {
  for (const typed of ['BÜCHER.example', 'bu\u0308cher.example']) {
    assert.ok(allows([parseAllowlistEntry(typed)], new URL('https://bücher.example').hostname), typed);
  }
});

test('a wildcard covers its host and all below it, and no look-alike', () => {
  check(
    fc.property(host, label, (name, other) => {
      const list = [`*.${name}`];
      assert.ok(allows(list, name) && allows(list, `${other}.${name}`) && allows(list, `${name.toUpperCase()}.`));
      assert.ok(!allows(list, other + name));
      assert.ok(!allows(list, `${name}.evil-${other}`));
    }),
  );
});

test('a plain entry is one host; null allows every host and an empty list none', () => {
  check(
    fc.property(host, label, (name, other) => {
      assert.ok(allows([name], name) && !allows([name], `${other}.${name}`));
      assert.ok(allows(null, name) && !allows([], name));
    }),
  );
});

test('any text is either refused with a reason or gives an entry that stays as it is', () => {
  check(
    fc.property(fc.oneof(fc.string(), fc.webUrl(), fc.ipV6()), (typed) => {
      let entry;
      try {
        entry = parseAllowlistEntry(typed);
      } catch (error) {
        return assert.equal(error.code, 'invalid_arguments');
      }
      assert.equal(parseAllowlistEntry(entry), entry);
    }),
  );
});
