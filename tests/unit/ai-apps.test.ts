import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, beforeEach, test } from 'node:test';
import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { findApp, knownApps } from '#app/apps/catalog.ts';
import { resolveAiAppIds, connectAiApp, disconnectAiApp, listAiApps } from '#app/apps/index.ts';

const scratch = fs.mkdtempSync(join(tmpdir(), 'perch-ai-apps-'));
const entry = { command: process.execPath, args: ['mcp'] };

for (const name of ['XDG_CONFIG_HOME', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME']) delete process.env[name];
// With no pgrep to be found, a Claude Desktop that really runs does not count.
beforeEach(() => void (process.env.PATH = process.env.HOME = fs.mkdtempSync(join(scratch, 'home-'))));
after(() => fs.rmSync(scratch, { recursive: true }));

function given(id: string, content: string | Buffer) {
  const { path } = findApp(id);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content);
  return { path, read: () => fs.readFileSync(path, 'utf8') };
}

const viewOf = async (id: string) => (await listAiApps()).find((app) => app.id === id)!;

test('each AI app is connected from nothing, once, and disconnected', async () => {
  assert.ok((await listAiApps()).every((app) => !app.installed && !app.connected));
  for (const { id, key, path } of knownApps()) {
    assert.equal((await connectAiApp(id, entry)).changed, true);
    const content = (id === 'codex' ? parseToml : JSON.parse)(fs.readFileSync(path, 'utf8'));
    assert.equal(content[key].perch.command, entry.command);
    assert.equal((await viewOf(id)).connected, true);
    assert.equal((await connectAiApp(id, entry)).changed, false);
    assert.equal((await disconnectAiApp(id)).changed, true);
    assert.equal((await viewOf(id)).connected, false);
  }
});

test('the name Windsurf stands for Devin too, once that is installed', () => {
  assert.deepEqual(resolveAiAppIds('Windsurf'), ['windsurf']);
  given('devin', '{}');
  assert.deepEqual(resolveAiAppIds('Windsurf'), ['windsurf', 'devin']);
});

test("Claude Desktop's file is left alone while it runs", async () => {
  const file = given('claude-desktop', '{}');
  fs.symlinkSync('/usr/bin/true', join(process.env.PATH!, 'pgrep'));
  await assert.rejects(connectAiApp('claude-desktop', entry), /is running.*Quit it/);
  assert.equal(file.read(), '{}');
  assert.equal((await connectAiApp('cursor', entry)).changed, true);
});

const JSON_FILES = {
  'comments and trailing commas':
    '// mine\n{\n  "mcpServers": { // servers\n    // the first\n    "a": { "command": "a" }, /* note */\n  },\n}\n',
  'tabs, CRLF and a BOM': '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"é": {"command": "日本"}\r\n\t}\r\n}',
  'one line': '{"n":12345678901234567890,"mcpServers":{"a":{"command":"a"}}}',
  'only a comment among the servers': '{\n  "mcpServers": {\n    // none yet\n  }\n}\n',
  'a key that stands twice': '{\n "mcpServers": {},\n "mcpServers": {\n  "a": {}\n }\n}',
};

for (const [name, text] of Object.entries(JSON_FILES)) {
  test(`JSON with ${name} comes back byte for byte`, async () => {
    const file = given('cursor', text);
    const { backup } = await connectAiApp('cursor', entry);
    assert.equal(fs.readFileSync(backup!, 'utf8'), text);
    assert.deepEqual(parseJsonc(file.read()).mcpServers.perch, entry);
    if (text.includes('\r\n')) assert.doesNotMatch(file.read(), /[^\r]\n/);
    await disconnectAiApp('cursor');
    assert.equal(file.read(), text);
  });
}

test('an empty file, a file of comments and a null list of servers are filled in', async () => {
  for (const text of [
    '',
    ' \n',
    '// nothing yet',
    '{}',
    '{"context_servers": null}',
    '{\n  "theme": "dark" // mine\n}',
  ]) {
    const file = given('zed', text);
    await connectAiApp('zed', entry);
    assert.deepEqual(parseJsonc(file.read()).context_servers.perch, entry);
    assert.ok(file.read().includes(/\/\/.*/.exec(text)?.[0] ?? ''));
  }
});

test("removing the last entry keeps its neighbour's comment", async () => {
  const file = given('cursor', '{"mcpServers": {\n  "a": {}, // keep, me\n  "perch": {"command": "x"}\n}}');
  await disconnectAiApp('cursor');
  assert.equal(file.read(), '{"mcpServers": {\n  "a": {} // keep, me\n}}');
});

test('whatever else a JSON file holds stays as it is', async () => {
  const table = fc.dictionary(fc.stringMatching(/^[a-z "\\/]{1,5}$/), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.asyncProperty(table, table, fc.constantFrom('', '  ', '\t'), async (rest, servers, indent) => {
    const text = JSON.stringify({ ...rest, mcpServers: servers }, null, indent);
    const file = given('gemini', text);
    await connectAiApp('gemini', entry);
    const before = JSON.parse(text);
    assert.deepEqual(JSON.parse(file.read()), { ...before, mcpServers: { ...before.mcpServers, perch: entry } });
    await disconnectAiApp('gemini');
    assert.deepEqual(JSON.parse(file.read()), before);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});

test('TOML keeps its comments, and text that only looks like the entry', async () => {
  const text =
    '# mine\r\nnotes = """\r\n[mcp_servers.perch]\r\n"""\r\n\r\n[mcp_servers.a] # first\r\nargs = [\r\n  "x", # why\r\n]\r\n';
  const file = given('codex', text);
  const odd = { ...entry, args: ['say "hi" \\ é\n'], env: { PERCH_HOME: '/a b' } };
  await connectAiApp('codex', odd);
  assert.deepEqual(structuredClone(parseToml(file.read())).mcp_servers, { a: { args: ['x'] }, perch: odd });
  await disconnectAiApp('codex');
  assert.equal(file.read(), text);
});

test('an earlier entry is replaced in any TOML spelling, and keeps what the person added', async () => {
  for (const text of [
    '[mcp_servers."perch"]\ncommand = "old"\ntimeout = 90\n[mcp_servers.perch.env]\nPERCH_HOME = "/old"\n# next\n[b]\n',
    '[mcp_servers]\nperch = { command = "old", timeout = 90 }\n# next\n',
    'mcp_servers.perch.command = "old"\nmcp_servers.perch.timeout = 90\n# next\n',
  ]) {
    const file = given('codex', text);
    await connectAiApp('codex', entry);
    assert.deepEqual(structuredClone(parseToml(file.read())).mcp_servers, { perch: { ...entry, timeout: 90 } });
    assert.match(file.read(), /# next/);
  }
});

test('a broken file is left alone, and the message says where', async () => {
  for (const [id, content, why] of [
    ['cursor', '{\n  "a": 1\n  "b": 2\n}', /line 3, column 3 \(comma expected\)/],
    ['cursor', '[]', /does not hold an object/],
    ['cursor', '{"mcpServers": []}', /mcpServers that is not an object/],
    ['cursor', Buffer.from('\uFEFF{}', 'utf16le'), /not saved as UTF-8/],
    ['codex', 'a = 1\nb = \n', /line 2/],
  ] as const) {
    const { path } = given(id, content);
    await assert.rejects(connectAiApp(id, entry), why);
    assert.match((await viewOf(id)).problem!, why);
    assert.deepEqual(fs.readFileSync(path), Buffer.from(content));
    assert.equal(fs.readdirSync(dirname(path)).length, 1);
  }
  given('codex', 'mcp_servers = { a = { command = "a" } }\n');
  await assert.rejects(connectAiApp('codex', entry), /cannot edit safely/);
});

test('a linked file stays a link, and keeps its mode', async () => {
  const { path } = given('cursor', '{}');
  const real = join(process.env.HOME!, 'dotfiles.json');
  fs.renameSync(path, real);
  fs.chmodSync(real, 0o640);
  fs.symlinkSync(real, path);
  await connectAiApp(' Cursor ', entry);
  assert.ok(fs.lstatSync(path).isSymbolicLink());
  assert.equal(fs.statSync(real).mode & 0o777, 0o640);
  assert.match(fs.readFileSync(real, 'utf8'), /"perch"/);
});

test('an entry whose command has gone is a problem, and an unknown app names the known ones', async () => {
  await connectAiApp('VS Code', { command: join(scratch, 'gone'), args: ['mcp'] });
  assert.match((await viewOf('vscode')).problem!, /gone, which no longer exists/);
  await assert.rejects(connectAiApp('claude', entry), /claude-desktop, claude-code/);
});
