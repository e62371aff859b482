import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { isRunning } from '#app/cli/link/app-process.ts';
import { findHome } from '#app/files/home.ts';
import { perchCommand, PROJECT, run, servePage, until } from '../support/command.ts';

const site = await servePage('<title>Heron</title><p>A grey heron stands in the shallows.');
const linux = process.platform === 'linux';
// With no display, and a temporary folder of its own in which Perch's displays can be counted.
const rig = perchCommand({ DISPLAY: undefined, WAYLAND_DISPLAY: undefined });
rig.bridge.env.TMPDIR = rig.scratch;
after(async () => {
  await rig.end();
  site.close();
});

const STATELESS = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'Borrowed', version: '1' },
};
const navigate = (path = '/') => ({ name: 'web_navigate', arguments: { url: site.url + path } });
const okOf = (result: Record<string, unknown>) => (result.structuredContent as { ok: boolean } | undefined)?.ok;
const displays = () => readdirSync(rig.scratch).filter((name) => name.startsWith('perch-display-'));

function rawBridge(env = rig.bridge.env) {
  const child = spawn(rig.bridge.command, rig.bridge.args, { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`);
  const clientInfo = { name: 'raw', version: '1' };
  send({ id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  return { child, send, next: async () => JSON.parse((await lines.next()).value) };
}

test('ten bridges at once start one app, on one display', async () => {
  const clients = await Promise.all(Array.from({ length: 10 }, (_, n) => rig.client(`app ${n}`)));
  const status = await rig.json('status');
  assert.equal(status.clients.length, 10);
  assert.equal(status.virtual_display, linux);
  assert.equal(displays().length, linux ? 1 : 0);
  await Promise.all(clients.map((client) => client.close()));
});

test('garbage and a 50 MB line get errors, and the bridge carries on until its input ends', async () => {
  const { child, send, next } = rawBridge();
  assert.equal((await next()).result.serverInfo.name.toLowerCase(), 'perch');
  child.stdin.write('\0not json\n[]\n');
  assert.equal((await next()).error.code, -32700);
  assert.equal((await next()).error.code, -32600);
  send({ method: 'tools/call', params: { text: 'x'.repeat(50 << 20) }, id: 'big' });
  const refusal = await next();
  assert.equal(refusal.id, 'big');
  assert.match(refusal.error.message, /longer than 10 MiB/);
  send({ id: 2, method: 'ping' });
  child.stdin.end();
  const exited = once(child, 'exit');
  assert.deepEqual((await next()).result, {});
  assert.deepEqual(await exited, [0, null]);
});

test('the Inspector finds the schemas strict, and calls a tool', async () => {
  const inspector = join(PROJECT, 'node_modules/.bin/mcp-inspector');
  const server = ['--cli', rig.bridge.command, ...rig.bridge.args, '-e', `PERCH_HOME=${rig.home}`];
  const inspect = (...args: string[]) =>
    run(process.execPath, [inspector, ...server, ...args], { ...process.env, HOME: rig.scratch });
  const [listed, called] = await Promise.all([
    inspect('--method', 'tools/list', '--strict'),
    inspect('--method', 'tools/call', '--tool-name', 'web_navigate', '--tool-arg', `url=${site.url}`),
  ]);
  assert.equal(listed.code, 0, listed.stderr);
  assert.match(listed.stdout, /"web_read"/);
  assert.equal(called.code, 0, called.stderr);
  assert.equal(JSON.parse(called.stdout).structuredContent.title, 'Heron');
});

test('a client of the next protocol revision falls back, and works', async () => {
  const client = new Client({ name: 'v2', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  await client.connect(new StdioClientTransport(rig.bridge));
  assert.equal(okOf(await client.callTool(navigate())), true);
  await client.close();
});

test('on the socket, a probe is told to fall back, and only initialize names an app', async () => {
  await rig.client();
  const socket = connect(findHome(rig.home).mcpSocket);
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const ask = async (method: string, params: object) => {
    socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const call = { name: 'web_session_list', _meta: STATELESS };
  assert.equal((await ask('server/discover', { _meta: STATELESS })).error.code, -32601);
  assert.match((await ask('tools/call', call)).error.message, /Send initialize first/);
  const clientInfo = { name: 'Greeted', version: '1' };
  await ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  assert.equal(okOf((await ask('tools/call', call)).result), true);
  socket.end();
  const rows = readFileSync(join(rig.home, 'calls.jsonl'), 'utf8').trim().split('\n');
  assert.equal(JSON.parse(rows.at(-1)!).app, 'Greeted');
});

test('a crash fails the call in flight without repeating it, and the next call starts the app', async () => {
  const client = await rig.client('survivor');
  const { pid } = await rig.json('status');
  const before = displays();
  const stuck = site.stuck();
  const inFlight = client.callTool(navigate('/never'));
  await stuck;
  process.kill(pid, 'SIGKILL');
  const result = await inFlight;
  assert.equal(result.isError, true);
  assert.match(JSON.stringify(result.content), /not repeated/);
  await until(() => !displays().some((name) => before.includes(name)), 'the display has ended');

  assert.equal(okOf(await client.callTool(navigate())), true);
  assert.equal(site.requests.filter((path) => path === '/never').length, 1);
  assert.ok((await rig.json('status')).clients.includes('survivor'));
});

test('after Quit, only a tool call starts the app again', async () => {
  const client = await rig.client();
  const { tools } = await client.listTools();
  const { pid } = await rig.json('status');
  await rig.perch('quit');
  assert.equal(isRunning(pid), false);
  await until(() => displays().length === 0, 'the display has ended');

  await client.ping();
  assert.deepEqual((await client.listTools()).tools, tools);
  assert.equal((await rig.json('status')).running, false);
  assert.equal(okOf(await client.callTool({ name: 'web_session_list', arguments: {} })), true);
});

test('the handshake needs no running app, and offers no tool that is off', { skip: !linux }, async () => {
  await rig.perch('config', 'set', 'disabled_tools', 'web_eval');
  const handshake = async (env = rig.bridge.env) => {
    const { child, send, next } = rawBridge(env);
    send({ method: 'notifications/initialized' });
    send({ id: 1, method: 'tools/list' });
    child.stdin.end();
    const [answers] = await Promise.all([(async () => [await next(), await next()])(), once(child, 'exit')]);
    assert.ok(!readdirSync(rig.home).includes('start.lock'), 'it left its lock, which delays the next start');
    return answers;
  };
  const fromApp = await handshake();
  const names = fromApp[1].result.tools.map(({ name }) => name);
  assert.ok(names.includes('web_read') && !names.includes('web_eval'));
  await rig.perch('quit');

  // With this display the app cannot start, so any answer is the bridge's own.
  const withoutApp = { ...rig.bridge.env, DISPLAY: ':none' };
  assert.deepEqual(await handshake(withoutApp), fromApp);
  writeFileSync(join(rig.home, 'settings.json'), '{ "version": 1, "disabled_tools": ["web_drag"] }');
  assert.match((await handshake(withoutApp))[0].error.message, /Perch stopped/);
});

test('a client is answered when the app ends just as it is reached', { skip: !linux }, async () => {
  // Without a display, Electron dies a moment after it has opened its socket. Some starts connect in that moment.
  const env = { ...rig.bridge.env, PERCH_HOME: join(rig.scratch, 'brief'), DISPLAY: ':none' };
  for (let start = 0; start < 8; start++) {
    const { child, next } = rawBridge(env);
    child.stdin.end();
    assert.match((await next()).error.message, /Perch stopped/);
  }
});

test('a client is told why the app cannot start', async () => {
  const file = join(rig.scratch, 'a file');
  writeFileSync(file, '');
  const empty = join(rig.scratch, 'empty');
  mkdirSync(empty);
  for (const [env, why] of [
    [{ PERCH_HOME: file }, /cannot use .*a file as its folder/],
    [{ PERCH_HOME: empty, ELECTRON_OVERRIDE_DIST_PATH: empty }, /ELECTRON_OVERRIDE_DIST_PATH is .* holds no/],
    ...(linux ? [[{ PERCH_HOME: empty, DISPLAY: ':none' }, /Perch stopped[^]*X server/] as const] : []),
  ] as const) {
    const { child, send, next } = rawBridge({ ...rig.bridge.env, ...env });
    const answer = await next();
    send({ id: 1, method: 'server/discover', params: { _meta: STATELESS } });
    child.stdin.end();
    assert.equal((await next()).error.code, -32601);
    assert.match(answer.error.message, why);
  }
  assert.equal(readFileSync(file, 'utf8'), '');
});
