import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Connector } from '#app/connector/index.ts';
import { settingsSchema } from '#app/contract/settings.ts';

export const TERMS = { sessions: ['work'], access: 'act', allow_eval: false, allowlist: null };

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function connectOverHttp(url, token) {
  const client = new Client({ name: 'remote test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

/** The official client of MCP 2026-07-28. It is pinned to that revision, so it cannot pass a test by falling back. */
export async function connectStateless(url, token, { name = 'remote test', mode = { pin: '2026-07-28' } } = {}) {
  const v2 = await import('@modelcontextprotocol/client');
  const client = new v2.Client({ name, version: '1' }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new v2.StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

/** The connector without a browser. Its tool `whoami` answers with the caller, and `wait` runs until it is stopped. */
export async function connectorAlone(t, given = {}) {
  const folder = given.folder ?? mkdtempSync(join(tmpdir(), 'perch-connector-'));
  const port = await freePort();
  const [notices, revoked, followers, passedOn] = [[], [], [], []];
  const calls = new EventEmitter();
  const settings = {
    current: settingsSchema.parse({ connector: { enabled: true, port, ...given.connector } }),
    follow: (apply) => followers.push(apply),
  };
  const open = (name) => {
    const path = join(folder, `${name}.json`);
    return { path, write: (value) => writeFileSync(path, JSON.stringify(value)) };
  };
  const serve = (caller) => ({
    list: () => ({ tools: [] }),
    async call({ name, _meta }, signal, notify) {
      if (name === 'wait') {
        const stopped = once(signal, 'abort');
        const progressToken = _meta?.progressToken;
        if (progressToken !== undefined) {
          await notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
        }
        calls.emit('started');
        await stopped;
        calls.emit('stopped');
      }
      return { content: [], structuredContent: caller };
    },
  });
  const storage = { folder, open, notify: (notice) => notices.push(notice) };
  const connector = new Connector({
    storage,
    settings,
    serve,
    onRevoke: async (id) => void revoked.push(id),
    onTerms: async () => {},
    onSuccessor: (...ids) => passedOn.push(ids),
  });
  t.after(async () => {
    await connector.close();
    rmSync(folder, { recursive: true, force: true });
  });

  const command = async (name, input = {}) => connector.handlers[`connector.${name}`](input, t.signal);
  await command('view');
  const origin = `http://127.0.0.1:${port}`;
  return {
    connector,
    command,
    calls,
    notices,
    revoked,
    passedOn,
    folder,
    port,
    origin,
    url: `${origin}/mcp`,
    token: (name = 'api', terms = {}) => command('token', { name, terms: { ...TERMS, ...terms } }),
    async configure(changes) {
      Object.assign(settings.current.connector, changes);
      await Promise.all(followers.map((apply) => apply(settings.current)));
    },
    async connect(token, connectWith = connectOverHttp) {
      const client = await connectWith(`${origin}/mcp`, token);
      t.after(() => client.close());
      return client;
    },
  };
}
