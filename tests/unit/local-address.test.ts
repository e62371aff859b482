import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { canonicalHost, isLocalException, isLocalHost } from '#app/addresses/local-address.ts';

const check = (property) => fc.assert(property, { seed: 47_600, numRuns: 300 });
const octets = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);
const dotted = (value) => octets(value).join('.');
const groups = (value) => `${(value >>> 16).toString(16)}:${(value & 0xffff).toString(16)}`;

const block = (cidr) => {
  const [address, bits] = cidr.split('/');
  const min = address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return { min, max: min + 2 ** (32 - bits) - 1 };
};
const LOCAL_BLOCKS = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  '224.0.0.0/4',
  '255.255.255.255/32',
].map(block);
const inLocalBlock = (value) => LOCAL_BLOCKS.some(({ min, max }) => value >= min && value <= max);
const localIPv4 = fc.oneof(...LOCAL_BLOCKS.map((range) => fc.integer(range)));
const publicIPv4 = fc.integer(block('0.0.0.0/0')).filter((value) => !inLocalBlock(value));

function spellings(value) {
  const [a, b, c, d] = octets(value);
  return [
    dotted(value),
    `${dotted(value)}.`,
    String(value),
    `0X${value.toString(16)}`,
    [a, b, c, d].map((octet) => `0${octet.toString(8)}`).join('.'),
    [a, b, c, d].map((octet) => `0x${octet.toString(16)}`).join('.'),
    `${a}.${value & 0xffffff}`,
    `${a}.${b}.${value & 0xffff}`,
    dotted(value).replace(/\d/g, (digit) => String.fromCodePoint(0xff10 + Number(digit))),
    dotted(value).replaceAll('.', '。'),
    `::ffff:${dotted(value)}`,
    `[::FFFF:${groups(value)}]`,
    `[0:0:0:0:0:ffff:${groups(value)}]`,
    `[::${groups(value)}]`,
    `[::ffff:0:${groups(value)}]`,
    `[64:ff9b::${groups(value)}]`,
    `[2002:${groups(value)}::1]`,
    `[2001:0:cb00:7101:0:0:${groups(~value)}]`,
    `[2001:db8::5efe:${groups(value)}]`,
  ];
}

test('a local IPv4 address is local in every spelling and inside every IPv6 form', () => {
  check(fc.property(localIPv4, (value) => spellings(value).forEach((host) => assert.ok(isLocalHost(host, []), host))));
});

test('no other IPv4 address is local, in any of those spellings', () => {
  check(
    fc.property(publicIPv4, (value) => spellings(value).forEach((host) => assert.ok(!isLocalHost(host, []), host))),
  );
});

test('each block ends exactly at its edges', () => {
  for (const value of LOCAL_BLOCKS.flatMap(({ min, max }) => [min - 1, min, max, max + 1])) {
    if (value >= 0 && value < 2 ** 32) assert.equal(isLocalHost(dotted(value), []), inLocalBlock(value), dotted(value));
  }
});

test('link-local, site-local, unique-local and multicast IPv6 addresses are local', () => {
  const first = fc.oneof(fc.integer({ min: 0xfc00, max: 0xfdff }), fc.integer({ min: 0xfe80, max: 0xffff }));
  const rest = fc.array(fc.nat(0xffff), { minLength: 7, maxLength: 7 });
  const address = fc.tuple(first, rest).map((parts) =>
    parts
      .flat()
      .map((part) => part.toString(16))
      .join(':'),
  );
  check(fc.property(address, (host) => isLocalHost(host, []) && isLocalHost(`[${host.toUpperCase()}]`, [])));
  for (const host of ['::', '[::1]', 'fe80::1%en0', '64:ff9b:1::808:808']) assert.ok(isLocalHost(host, []), host);
});

test('the documentation ranges are not local in themselves', () => {
  for (const host of ['192.0.2.7', '198.51.100.7', '203.0.113.7', '[2001:db8::7]']) {
    assert.ok(!isLocalHost(host, []), host);
  }
});

test("this machine's addresses and on-link subnets are local, and their neighbours are not", () => {
  check(
    fc.property(publicIPv4, fc.integer({ min: 16, max: 32 }), fc.nat(0x1ffff), (own, bits, flip) => {
      const other = (own ^ flip) >>> 0;
      fc.pre(!inLocalBlock(other));
      const interfaces = [{ address: dotted(own), cidr: `${dotted(own)}/${bits}` }];
      assert.ok(isLocalHost(dotted(own), interfaces));
      for (const host of [dotted(other), `[::ffff:${groups(other)}]`]) {
        assert.equal(isLocalHost(host, interfaces), flip < 2 ** (32 - bits), host);
      }
    }),
  );
  const interfaces = [
    { address: '2001:db8:1:2::5', cidr: '2001:db8:1:2::5/64' },
    { address: '203.0.113.9', cidr: null },
  ];
  const verdicts = ['[2001:db8:1:2::99]', '[2001:db8:1:3::5]', '203.0.113.9', '::ffff:203.0.113.9', '203.0.113.10'].map(
    (host) => isLocalHost(host, interfaces),
  );
  assert.deepEqual(verdicts, [true, false, true, true, false]);
});

test('localhost and .local names are local, and names that only contain them are not', () => {
  const label = fc.stringMatching(/^[a-w][a-z0-9]{0,10}$/);
  const suffix = fc.mixedCase(fc.constantFrom('localhost', 'local'));
  check(
    fc.property(label, suffix, fc.constantFrom('', '.'), (name, ending, dot) => {
      assert.ok(isLocalHost(`${name}.${ending}${dot}`, []));
      assert.ok(!isLocalHost(`${ending}.${name}.test${dot}`, []));
      assert.ok(!isLocalHost(`a.${name}${ending}${dot}`, []));
    }),
  );
  assert.ok(isLocalHost('LocalHost.', []));
});

test('what is not a host counts as local, and nothing throws', () => {
  for (const host of ['', 'a b', 'example.com/x', 'a@example.com', '1.2.3.4.5', '[::g]', '999.1.1.1']) {
    assert.ok(isLocalHost(host, []), host);
  }
  check(fc.property(fc.string({ unit: 'binary' }), (host) => isLocalHost(host, []) || Boolean(canonicalHost(host))));
});

test('an exception opens one host on one port', () => {
  const open = (host, port) => isLocalException(['127.0.0.1:3000', '[::1]:80', 'dev.local:443'], host, port);
  assert.ok(open('127.0.0.1', 3000) && open('0x7f.1', 3000) && open('::1', 80) && open('Dev.Local.', 443));
  assert.ok(!open('127.0.0.1', 300) && !open('127.0.0.2', 3000) && !open('localhost', 3000));
  assert.ok(!open('a.dev.local', 443));
});
