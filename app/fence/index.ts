/**
 * The fence: a local proxy that holds a partition's traffic to the allowlists, and keeps cloud apps off local
 * addresses.
 */
import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { ProxyConnection, type FenceOptions, type Scheme } from './proxy-connection.ts';

export type { Refusal } from './proxy-connection.ts';
export { refusalByName, type FenceRules } from './rules.ts';

export interface Fence {
  /** For `session.setProxy`. Also set `proxyBypassRules: '<-loopback>'`, or loopback traffic bypasses the fence. */
  proxyRules: string;
  /** Ends the open connections that the current rules no longer allow. */
  closeForbidden(): void;
  close(): void;
}

/** Starts a SOCKS5 proxy on loopback that allows only what the rules allow. If it is down, no traffic passes. */
export async function startFence(options: FenceOptions): Promise<Fence> {
  const connections = new Set<ProxyConnection>();
  const listen = async (scheme: Scheme): Promise<Server> => {
    const server = createServer({ noDelay: true }, (client) => {
      const connection = new ProxyConnection(client, scheme, options);
      connections.add(connection);
      void connection.run().then(() => connections.delete(connection));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    // A failed accept, as when file descriptors run out, must not crash the app.
    return server.on('error', () => undefined);
  };
  // The system proxy depends on the URL's scheme, which SOCKS does not carry, so each scheme gets its own port.
  const [plain, other] = await Promise.all([listen('http'), listen('https')]);
  const at = (server: Server): string => `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    proxyRules: `http=${at(plain)};https=${at(other)};socks=${at(other)}`,
    closeForbidden() {
      for (const connection of connections) connection.cutIfForbidden();
    },
    close() {
      plain.close();
      other.close();
      for (const connection of connections) connection.cut();
    },
  };
}
