import assert from 'node:assert/strict';
import { test } from 'node:test';
import { occurrences } from '#app/contract/page-acting.ts';
import fc from 'fast-check';
import { showsLabel } from '#app/input/choices.ts';
import { piecesForParts } from '#app/input/date-parts.ts';
import { parseKeys } from '#app/input/keys.ts';
import { compareTyped } from '#app/input/typed-value.ts';

test('dressing is formatting', () => {
  for (const [typed, held, mark = '.'] of [
    ['5551234567', '555.123.4567'],
    ['555-123-4567', '(555) 123 4567'],
    ['+49 30 123456', '+49 (30) 123-456'],
    ['4111111111111111', '4111 1111 1111 1111'],
    ['123456789', '123-45-6789'],
    ['de89370400440532013000', 'DE89 3704 0044 0532 0130 00'],
    ['sw1a1aa', 'SW1A 1AA'],
    ['1230', '12/30'],
    ['03042026', '03/04/2026'],
    ['3/4/2026', '03/04/2026'],
    ['$12.50', '12.50'],
    ['12.5', '$12.50'],
    ['-1200', '-$1,200.00'],
    ['1200,5', '1.200,50 €', ','],
    ['1200', '1.200', ','],
    ['12', '12 %'],
    [' Ada@Example.com', 'ada@example.com'],
  ])
    assert.equal(compareTyped('line', typed, held, mark), 'formatted', `${typed} as ${held}`);
});

test('another amount, address or date is not', () => {
  for (const [typed, held] of [
    ['$12.50', '$1250'],
    ['12,50', '1250'],
    ['12.50 EUR', '1250 EUR'],
    ['1250', '1.250'],
    ['1250', '$12.50'],
    ['5', '-5'],
    ['5', '(5)'],
    ['5', '0.5'],
    ['5', '5k'],
    ['12', '1/2'],
    ['$5', '€5'],
    ['007', '7'],
    ['12345678901234567890', '12345678901234567000'],
    ['a.b@example.com', 'ab@example.com'],
    ['my-site.com', 'mysite.com'],
    ['https://a.test/Ab', 'https://a.test/ab'],
    ['1/12/2026', '11/2/2026'],
    ['10.1.11.2', '10.11.1.2'],
    ['12-14 High St', '1214 High St'],
    ['Flat 1/2', 'Flat 12'],
    ['the rapist', 'therapist'],
  ])
    assert.equal(compareTyped('line', typed, held), 'different', `${typed} as ${held}`);
});

test('an amount in any dress is formatting only if it is the same amount', () => {
  const cents = fc.integer({ min: -1e9, max: 1e9 });
  const holds = (one: number, factor: number, locale: string) => {
    const shown = ((one * factor) / 100).toLocaleString(locale, { style: 'currency', currency: 'EUR' });
    const outcome = compareTyped('line', (one / 100).toFixed(2), shown, locale === 'en' ? '.' : ',');
    assert.equal(outcome, one * factor === one ? 'formatted' : 'different', shown);
  };
  fc.assert(fc.property(cents, fc.constantFrom(1, -1, 10, 100, 1000), fc.constantFrom('en', 'de', 'fr'), holds), {
    seed: 1,
    numRuns: 500,
  });
});

test("a date is put in its field's own order", () => {
  const parts = (...most: (number | null)[]) => most.map((max) => ({ max }));
  assert.deepEqual(piecesForParts('2026-03-04', parts(31, 12, 9999)), ['04', '03', '2026']);
  assert.deepEqual(piecesForParts('4.3.2026', parts(31, 12, 9999)), ['4', '3', '2026']);
  assert.deepEqual(piecesForParts('2026-03-04T15:30', parts(12, 31, 9999, 12, 59, null)), [
    '03',
    '04',
    '2026',
    '3',
    '30',
    'PM',
  ]);
  assert.equal(piecesForParts('March', parts(12, 31, 9999)), undefined);
});

test("a dropdown's text counts as a choice only if it is that option's and no other's", () => {
  const offered = ['Red', 'Red wine', 'Blue Deep and cold'];
  for (const piece of ['red', 'Colour: Red', 'Red ▾']) assert.ok(showsLabel([piece], 'Red', offered), piece);
  assert.ok(showsLabel(['Blue'], 'Blue Deep and cold', offered));
  assert.ok(!showsLabel(['Red wine', 'Not red'], 'Red', offered));
  assert.ok(!showsLabel(['Red'], 'Red wine', offered));
});

test('on macOS, Control+a selects all as Meta+a does', () => {
  assert.equal(parseKeys('Control+a', 'darwin')[0].command, 'selectAll');
});

test('words are found however they are spaced, but take no indent or line break beside them', () => {
  const code = 'def f(x):\n    return x  +  1  # one\n';
  const found = (words) => occurrences(code, words).map(({ start, end }) => code.slice(start, end));
  for (const words of ['    return x', 'f(x):\n', '1 ']) assert.deepEqual(found(words), [words]);
  assert.deepEqual(found(' x + 1 '), [' x  +  1 ']);
  assert.deepEqual(found('(x):\r\n'), ['(x):\n']);
});
