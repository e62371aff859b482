import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import socks from 'socks';
import { firstToConnect } from '#app/fence/dial.ts';
import { refusalByName, startFence } from '#app/fence/index.ts';
import { parseRoutes } from '#app/fence/system-proxy.ts';

async function listen(t, server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets, server };
}

const echoServer = (t) =>
  listen(
    t,
    createServer((socket) => socket.pipe(socket)),
  );

async function closedPort(t) {
  const { port, server } = await echoServer(t);
  await once(server.close(), 'close');
  return port;
}

/** Every name leads to loopback unless the test says otherwise. */
async function fenceWith(t, given, options = {}) {
  const rules = { allowlists: [], refuseLocal: false, localExceptions: [], ...given };
  const refusals = [];
  const lookups = [];
  const fence = await startFence({
    rules: () => rules,
    resolve: async (host) => (lookups.push(host), ['127.0.0.1']),
    systemProxy: async () => 'DIRECT',
    onRefusal: (refusal) => refusals.push(refusal),
    ...options,
  });
  t.after(() => fence.close());
  const portFor = (scheme) => Number(new RegExp(`${scheme}=[^;]*:(\\d+)`).exec(fence.proxyRules)[1]);
  const open = async (host, port, scheme = 'https') => {
    const proxy = { host: '127.0.0.1', port: portFor(scheme), type: 5 };
    return (await socks.SocksClient.createConnection({ proxy, command: 'connect', destination: { host, port } }))
      .socket;
  };
  return { ...fence, port: portFor('https'), rules, refusals, lookups, open };
}

async function assertEchoes(socket) {
  socket.write('hello');
  assert.equal(String(await once(socket, 'data')), 'hello');
}

/** A stand-in for the user's HTTP proxy. Whatever host it is asked for, it connects to that port on loopback. */
async function httpProxy(t, status = 200) {
  const asked = [];
  const server = createHttpServer().on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.write(`HTTP/1.1 ${status} Answer\r\n\r\n`);
    if (status === 200) socket.pipe(connect(Number(url.split(':').at(-1)), '127.0.0.1')).pipe(socket);
  });
  return { ...(await listen(t, server)), asked };
}

test('by name, local wins over the allowlist, and an exception still has to pass the lists', () => {
  const rules = { allowlists: [['*.a.test'], ['b.a.test']], refuseLocal: true, localExceptions: ['localhost:3000'] };
  assert.equal(refusalByName(rules, 'B.a.test.', 443), undefined);
  assert.equal(refusalByName(rules, 'c.a.test', 443), 'domain_blocked');
  assert.equal(refusalByName(rules, '[::1]', 443), 'relay_local_address');
  assert.equal(refusalByName(rules, 'localhost', 3000), 'domain_blocked');
  assert.equal(refusalByName({ ...rules, allowlists: [null] }, 'localhost', 3000), undefined);
  assert.equal(refusalByName({ ...rules, allowlists: [], refuseLocal: false }, 'localhost', 80), undefined);
});

test('a large answer arrives whole, to its last byte', async (t) => {
  const body = randomBytes(8_000_000);
  const site = await listen(
    t,
    createServer((socket) => socket.once('data', () => socket.end(body))),
  );
  const fence = await fenceWith(t, {});
  const socket = await fence.open('site.test', site.port);
  socket.write('go');
  assert.ok(body.equals(await buffer(socket)));
});

test('a host off the list is neither looked up nor dialled', async (t) => {
  const site = await echoServer(t);
  const fence = await fenceWith(t, { allowlists: [['good.test']] });
  await assert.rejects(fence.open('bad.test', site.port));
  assert.deepEqual(fence.refusals, [{ host: 'bad.test', port: site.port, code: 'domain_blocked' }]);
  await assertEchoes(await fence.open('good.test', site.port));
  assert.deepEqual([fence.lookups, site.sockets.length], [['good.test'], 1]);
});

test('a local address is refused by spelling and by where its name leads', async (t) => {
  const site = await echoServer(t);
  const fence = await fenceWith(t, { refuseLocal: true });
  const hosts = ['127.0.0.1', '2130706433', '::ffff:127.0.0.1', 'LOCALHOST.', 'site.test'];
  for (const host of hosts) await assert.rejects(fence.open(host, site.port));
  assert.deepEqual(
    fence.refusals.map(({ code }) => code),
    hosts.map(() => 'relay_local_address'),
  );
  assert.equal(site.sockets.length, 0);
});

test('a name is looked up once for each connection, and judged by all of that answer', async (t) => {
  const site = await echoServer(t);
  const answers = [['127.0.0.1'], ['::1'], ['127.0.0.1', '::1']];
  const rules = { refuseLocal: true, localExceptions: [`127.0.0.1:${site.port}`] };
  const fence = await fenceWith(t, rules, { resolve: async () => answers.shift() });
  await assertEchoes(await fence.open('changing.test', site.port));
  await assert.rejects(fence.open('changing.test', site.port));
  await assert.rejects(fence.open('changing.test', site.port));
  assert.deepEqual(
    fence.refusals.map(({ code }) => code),
    ['relay_local_address', 'relay_local_address'],
  );
  assert.equal(site.sockets.length, 1);
});

test('a fault is reported in the words of the browser', async (t) => {
  const port = await closedPort(t);
  const fence = await fenceWith(t, {}, { resolve: () => Promise.reject(new Error('net::ERR_NAME_NOT_RESOLVED')) });
  await assert.rejects(fence.open('127.0.0.1', port));
  await assert.rejects(fence.open('unknown.test', port));
  assert.deepEqual(fence.refusals, [
    { host: '127.0.0.1', port, code: 'unreachable', netError: 'ERR_CONNECTION_REFUSED' },
    { host: 'unknown.test', port, code: 'unreachable', netError: 'ERR_NAME_NOT_RESOLVED' },
  ]);
});

test('new rules cut the connections that they forbid, and only those', async (t) => {
  const site = await echoServer(t);
  const fence = await fenceWith(t, {});
  const [kept, cut] = [await fence.open('good.test', site.port), await fence.open('bad.test', site.port)];
  await assertEchoes(cut);
  fence.rules.allowlists = [['good.test']];
  fence.closeForbidden();
  await Promise.all([once(cut, 'close'), once(site.sockets[1], 'close')]);
  await assertEchoes(kept);
});

test('rules that change during a look-up hold for that connection', async (t) => {
  const site = await echoServer(t);
  const fence = await fenceWith(t, {}, { resolve: async () => ((fence.rules.allowlists = [[]]), ['127.0.0.1']) });
  await assert.rejects(fence.open('site.test', site.port));
  assert.deepEqual([fence.refusals[0].code, site.sockets.length], ['domain_blocked', 0]);
});

test('what is not a SOCKS5 request is dropped, and the fence goes on', async (t) => {
  const site = await echoServer(t);
  const fence = await fenceWith(t, {});
  const udpRequest = Buffer.from([5, 1, 0, 5, 3, 0, 1, 127, 0, 0, 1, 0, 9]);
  for (const bytes of ['GET / HTTP/1.1\r\n\r\n', Buffer.from([5]), Buffer.from([5, 0]), udpRequest]) {
    await once(connect(fence.port, '127.0.0.1').end(bytes).resume(), 'close');
  }
  await assertEchoes(await fence.open('site.test', site.port));
  assert.deepEqual(fence.refusals, []);
});

test("the user's proxy on loopback is used, is given the checked address, and opens no way to local ones", async (t) => {
  const [site, forbidden, proxy] = [await echoServer(t), await echoServer(t), await httpProxy(t)];
  const rules = { refuseLocal: true, localExceptions: [`127.0.0.1:${site.port}`] };
  const fence = await fenceWith(t, rules, { systemProxy: async () => `PROXY 127.0.0.1:${proxy.port}` });
  for (const scheme of ['http', 'https']) {
    await assertEchoes(await fence.open('site.test', site.port, scheme));
    await assert.rejects(fence.open('site.test', forbidden.port, scheme));
    await assert.rejects(fence.open('127.0.0.1', proxy.port, scheme));
    assert.deepEqual(proxy.asked.splice(0), [`127.0.0.1:${site.port}`]);
  }
});

test('with only an allowlist, the proxy gets the name, and one that is down gives way to the next', async (t) => {
  const [site, proxy, down] = [await echoServer(t), await httpProxy(t), await closedPort(t)];
  const systemProxy = async () => `PROXY 127.0.0.1:${down};PROXY 127.0.0.1:${proxy.port}`;
  const fence = await fenceWith(t, { allowlists: [['site.test']] }, { systemProxy });
  await assertEchoes(await fence.open('site.test', site.port));
  assert.deepEqual([proxy.asked, fence.lookups], [[`site.test:${site.port}`], []]);
});

test('plain pages go to the proxy for their scheme as ordinary requests, with their bodies untouched', async (t) => {
  const proxy = await echoServer(t);
  const systemProxy = async (url) => (url.startsWith('http:') ? `PROXY 127.0.0.1:${proxy.port}` : 'DIRECT');
  const fence = await fenceWith(t, { allowlists: [['site.test']] }, { systemProxy });
  const socket = await fence.open('site.test', proxy.port, 'http');
  const body = 'GET /body HTTP/1.1\r\n\r\n';
  const requests = (origin) =>
    `POST ${origin}/a HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n${body}GET ${origin}/b HTTP/1.1\r\n\r\n`;
  for (const character of requests('')) await new Promise((sent) => socket.setNoDelay().write(character, sent));
  let received = '';
  for await (const chunk of socket) if ((received += chunk).includes('/b HTTP/1.1\r\n\r\n')) break;
  assert.equal(received, requests(`http://site.test:${proxy.port}`));
});

test('a SOCKS5 proxy is chained', async (t) => {
  const site = await echoServer(t);
  const proxy = await fenceWith(t, {});
  const fence = await fenceWith(t, {}, { systemProxy: async () => `SOCKS5 127.0.0.1:${proxy.port}` });
  await assertEchoes(await fence.open('site.test', site.port));
  assert.deepEqual([proxy.lookups, fence.lookups], [['site.test'], []]);
});

test('a proxy that is down, refuses or is of an unknown kind is never gone around', async (t) => {
  const site = await echoServer(t);
  const answers = {
    ERR_PROXY_CONNECTION_FAILED: `PROXY 127.0.0.1:${await closedPort(t)}`,
    ERR_TUNNEL_CONNECTION_FAILED: `PROXY 127.0.0.1:${(await httpProxy(t, 403)).port}; DIRECT`,
    ERR_PROXY_AUTH_UNSUPPORTED: `PROXY 127.0.0.1:${(await httpProxy(t, 407)).port}; DIRECT`,
    ERR_NO_SUPPORTED_PROXIES: 'QUIC 127.0.0.1:1',
  };
  for (const [netError, answer] of Object.entries(answers)) {
    const fence = await fenceWith(t, {}, { systemProxy: async () => answer });
    await assert.rejects(fence.open('site.test', site.port));
    assert.equal(fence.refusals[0].netError, netError);
  }
  assert.equal(site.sockets.length, 0);
});

test('proxy answers are read as Chromium writes them', () => {
  assert.deepEqual(parseRoutes('HTTPS proxy.test;socks [::1]:9050; DIRECT'), [
    { kind: 'HTTPS', host: 'proxy.test', port: 443 },
    { kind: 'SOCKS', host: '::1', port: 9050 },
    'direct',
  ]);
});

test('an address that never answers does not hold up the other family', async () => {
  const tried = [];
  const attempt = (address, signal) => {
    tried.push({ address, signal });
    return address.includes(':') ? new Promise(() => {}) : Promise.resolve('connected');
  };
  assert.equal(await firstToConnect(['::1', '::2', '127.0.0.1'], attempt, new AbortController().signal), 'connected');
  assert.deepEqual(
    tried.map(({ address }) => address),
    ['::1', '127.0.0.1'],
  );
  assert.ok(tried[0].signal.aborted);
});
