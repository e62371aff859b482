import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { redactUrl } from '#app/secrets/redact-url.ts';

test('an ordinary address is kept whole', () => {
  for (const url of [
    'https://example.com/',
    'http://localhost:3000/docs/v2/getting-started.html',
    'https://example.com/acme/widgets/issues/1234',
    'https://example.com/blog/2024/05/how-to-keep-a-very-long-title-readable',
    'https://example.com/wiki/%E6%9D%B1%E4%BA%AC',
    'https://example.com/auth/login',
    'https://example.com/password/reset',
    'https://app.example.com/#/inbox/42',
    'example.com/a',
    '/dashboard',
    'about:blank',
  ]) {
    assert.equal(redactUrl(url), url);
  }
});

test('secrets go, wherever they stand', () => {
  for (const [url, expected] of [
    ['https://ada:hunter2@example.com/a', 'https://example.com/a'],
    ['  ada:hunter2@example.com/a ', 'example.com/a'],
    ['https://example.com/cb?code=abc&state=1', 'https://example.com/cb?code=…&state=…'],
    ['https://example.com/?hunter2', 'https://example.com/?…'],
    ['https://example.com/#access_token=abc&type=bearer', 'https://example.com/#access_token=…&type=…'],
    ['https://example.com/file#decryptionkey', 'https://example.com/file#…'],
    ['https://example.com/#/reset/abc?t=1', 'https://example.com/#/reset/…?t=…'],
    ['https://example.com/verify/481516', 'https://example.com/verify/…'],
    ['https://example.com/reset-password/abc', 'https://example.com/reset-password/…'],
    ['https://example.com/cart;jsessionid=abc', 'https://example.com/cart;…'],
    ['https://example.com/d/3f2504e0-4f89-11d3-9a0c-0305e82c3301/edit', 'https://example.com/d/…/edit'],
    ['https://example.com/l/eyJhbGciOiJIUzI1NiJ9.e30.c2ln', 'https://example.com/l/…'],
    ['https://example.com/u/ada%40example.com', 'https://example.com/u/…'],
    ['data:text/html,secret', 'data:…'],
    ['JavaScript:alert("secret")', 'javascript:…'],
    ['file:///etc/passwd', 'file:…'],
    ['https://ada:hunter2@exa mple.com', '…'],
  ]) {
    assert.equal(redactUrl(url), expected);
  }
});

test('no random token survives, in any place', () => {
  const bytes = fc.noBias(fc.uint8Array({ minLength: 16, maxLength: 48 }));
  const places = ['u:@@@@x.test/', 'x.test/a/@@@', 'x.test/@@@/b', 'x.test/?a=@@@', 'x.test/?@@@=', 'x.test/#/@@@'];
  fc.assert(
    fc.property(bytes, fc.constantFrom('hex', 'base64url'), fc.constantFrom(...places), (random, encoding, place) => {
      const token = Buffer.from(random).toString(encoding);
      assert.ok(!redactUrl(`https://${place.replace('@@@', token)}`).includes(token));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test('any text gives a short, well-formed answer', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.webUrl({ size: 'large', withFragments: true })), (text) => {
      const safe = redactUrl(text);
      assert.ok(safe.length <= 500 && safe.isWellFormed());
    }),
    { seed: 5, numRuns: 200 },
  );
});
