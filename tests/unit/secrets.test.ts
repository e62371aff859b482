import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { CallSecrets } from '#app/secrets/call-secrets.ts';

test('an address loses its user, and the values of secret fields', () => {
  const secrets = new CallSecrets();
  secrets.places.noteField('pin');
  const answer = secrets.redactAnswer({ redirects: ['https://ada:pw@a.test/?q=tea&pin=1234&password=x'] }, new Map());
  assert.deepEqual(answer.redirects, ['https://a.test/?q=tea&pin=…&password=…']);
  assert.equal(secrets.redact('/in?next=%2Fa%3Fpin%3D1%252B2%26q%3Dtea&b=1'), '/in?next=%2Fa%3Fpin%3D…%26q%3Dtea&b=1');
});

test('a distinctive secret is cut in each of its spellings', () => {
  const spellings = [
    String,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => new URLSearchParams({ a: text }).toString().slice(2),
    (text) => text.replaceAll('&', '&amp;').replaceAll('"', '&quot;'),
    (text) => JSON.stringify(text).slice(1, -1),
  ];
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.string(), fc.constantFrom(...spellings), (wide, plain, spell) => {
      const secret = `Zq${wide}${plain}7`;
      const secrets = new CallSecrets();
      secrets.add(new Map([[secret, true]]));
      assert.equal(secrets.redactText(`<${spell(secret)}>`), '<…>');
    }),
    { seed: 12 },
  );
});

test('a short secret is known by its place, so that a list of guesses shows nothing', () => {
  const secrets = new CallSecrets();
  secrets.places.noteAddress('https://a.test/check/4815?k=4815&page=2', new Map([['4815', false]]));
  assert.equal(
    secrets.redactText('4815 /check/4815 /check/1623 /check/help ?k=4815 ?k=1623 ?page=4815'),
    '4815 /check/… /check/… /check/help ?k=… ?k=… ?page=4815',
  );
});
