import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { perchCommand, servePage } from '../support/command.ts';

const site = await servePage('<title>Heron</title><p>A grey heron \x9b31m\u202e stands.</p><input aria-label="Count">');
const rig = perchCommand();
const { perch, json } = rig;
/** Keeps `connect` and `doctor` away from the real AI apps of whoever runs the tests. */
const person = { HOME: rig.scratch, XDG_CONFIG_HOME: '', CLAUDE_CONFIG_DIR: '', CODEX_HOME: '' };
const openPage = () => perch('call', 'web_navigate', `url=${site.url}`);
after(async () => {
  await rig.end();
  site.close();
});

test('status, quit, help and a mistyped command do not start the app', async () => {
  assert.equal((await perch('quit')).code, 0);
  assert.match((await perch('call', '--help')).stdout, /perch call web_navigate url=/);
  const mistyped = await perch('sesions');
  assert.equal(mistyped.code, 1);
  assert.match(mistyped.stderr, /Did you mean sessions/);
  const status = await perch('status');
  assert.equal(status.code, 1);
  assert.match(status.stdout, /not running/);
});

test('call starts the app, and the next call finds its page', async () => {
  const opened = await perch('call', 'web_navigate', `url=${site.url}`, 'timeout_seconds=20');
  assert.equal(opened.code, 0, opened.stdout + opened.stderr);
  const { stdout } = await perch('call', 'web_read');
  assert.match(stdout, /A grey heron/);
  assert.doesNotMatch(stdout, /[\x9b\u202e]/);
  assert.equal((await json('sessions'))[0].name, 'default');
});

test('digits stay text where the tool takes text', async () => {
  await openPage();
  assert.equal((await json('call', 'web_type', 'selector=input', 'text=007')).ok, true);
  assert.equal((await json('call', 'web_eval', '{"js": "document.querySelector(`input`).value"}')).value, '007');
});

test('a screenshot is saved to a file', async () => {
  await openPage();
  const { stdout } = await rig.perchWith({ TMPDIR: rig.scratch }, 'call', 'web_screenshot');
  assert.match(readFileSync(stdout.trim().split('\n').at(-1)!, 'latin1').slice(0, 12), /PNG|JFIF/);
});

test('a setting is in force when config returns, and a failed call exits non-zero', async () => {
  assert.deepEqual(JSON.parse((await perch('config', 'set', 'allowlist', 'Example.com')).stdout), ['example.com']);
  const blocked = await perch('call', 'web_navigate', `url=${site.url}`, '--json');
  assert.equal(blocked.code, 1);
  assert.equal(JSON.parse(blocked.stdout).error, 'domain_blocked');
  await perch('config', 'set', 'allowlist', 'null');

  const refused = await perch('config', 'set', 'idle_minutes', '-3');
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /idle_minutes/);
  assert.equal(await json('config', 'get', 'idle_minutes'), 15);
});

test("log shows each call, follows new ones, and prints an app's name as text", async (t) => {
  await perch('config', 'set', 'sessions.closed.allowlist', '[]');
  await perch('call', 'web_navigate', `url=${site.url}`, 'session=closed');
  assert.ok((await json('log')).some((row: { app: string }) => row.app === 'perch call'));
  const { command, args, env } = rig.bridge;
  const follower = spawn(command, [args[0]!, 'log', '--follow', '--limit', '1'], { env });
  t.after(() => follower.kill());
  const lines = createInterface({ input: follower.stdout })[Symbol.asyncIterator]();
  assert.match((await lines.next()).value, /perch call +web_navigate.*domain_blocked/);

  const client = await rig.client('sly\x1b[2J\napp');
  await client.callTool({ name: 'web_session_list', arguments: {} });
  const { value } = await lines.next();
  assert.match(value, /sly.*app.*web_session_list.* ok$/);
  assert.doesNotMatch(value, /\p{Cc}/u);
});

test('connector token prints only the token, and revoke ends it', async () => {
  const { stdout } = await perch('connector', 'token', 'script', '--sessions', 'a, b', '--read-only');
  assert.match(stdout, /^\S{20,}\n$/);
  const [grant] = await json('connector', 'list');
  assert.deepEqual([grant.name, grant.sessions, grant.access], ['script', ['a', 'b'], 'read']);
  await perch('connector', 'revoke', 'script');
  assert.deepEqual(await json('connector', 'list'), []);
});

test('the entry that connect writes works with a bare PATH', async () => {
  assert.equal((await rig.perchWith(person, 'connect', 'cursor')).code, 0);
  const entry = JSON.parse(readFileSync(join(rig.scratch, '.cursor/mcp.json'), 'utf8')).mcpServers.perch;
  const client = new Client({ name: 'cursor', version: '1' });
  await client.connect(new StdioClientTransport({ ...entry, env: { ...entry.env, PATH: '/nowhere' }, cwd: '/' }));
  assert.ok((await json('status')).clients.includes('cursor'));
  await client.close();
});

test('doctor passes a sound chain, and names a fault', async () => {
  await rig.perchWith(person, 'connect', 'cursor');
  const sound = await rig.perchWith(person, 'doctor');
  assert.equal(sound.code, 0, sound.stdout);
  assert.match(sound.stdout, /ok +Bridge.*\n[^]*ok +Cursor/);

  mkdirSync(join(rig.scratch, '.gemini'));
  writeFileSync(join(rig.scratch, '.gemini/settings.json'), '{\n"a" 1}');
  const broken = await rig.perchWith(person, 'doctor');
  assert.equal(broken.code, 1);
  assert.match(broken.stdout, /FAULT +Gemini CLI: .*line 2/);
});

test('tools shows the shape of a nested input', async () => {
  assert.match((await perch('tools', 'web_batch')).stdout, /list of \{tool: string, arguments\?: object\}/);
});
