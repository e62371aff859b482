import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { connectStateless, freePort, TERMS } from './connector.ts';
import { Agent } from './rig.ts';

/** `exceptions` are the loopback servers that play public sites. Gives the port. */
export async function turnOnConnector(rig, exceptions) {
  const port = await freePort();
  await rig.set('connector.port', port);
  await rig.set('connector.local_exceptions', exceptions);
  await rig.set('connector.enabled', true);
  return port;
}

/** A remote caller with a grant of its own. Unless `terms` say otherwise, it may do anything in session `default`. */
export async function remoteAgent(rig, name, terms = {}) {
  const granted = { ...TERMS, sessions: ['default'], allow_eval: true, ...terms };
  const token = await rig.command('connector.token', { name, terms: granted });
  return Object.assign(await agentWithToken(rig, token), { token });
}

export async function agentWithToken(rig, token) {
  const { url } = await rig.command('connector.view');
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return Agent.over(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

/** The same caller on MCP 2026-07-28, which gives `name` with each request. */
export async function statelessAgent(rig, token, name?: string) {
  const client = await connectStateless((await rig.command('connector.view')).url, token, { name });
  await client.listTools();
  return new Agent({
    callTool: (params, _schema, options) => client.callTool(params, options),
    close: () => client.close(),
  });
}
