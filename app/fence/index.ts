import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { ProxyConnection, type FenceOptions, type Scheme } from './proxy-connection.ts';

export type { FenceOptions, Refusal } from './proxy-connection.ts';
export { refusalByName, type FenceRules } from './rules.ts';

export interface Fence {
  /** For `session.setProxy`, with `proxyBypassRules: '<-loopback>'`: without that, loopback skips the fence. */
  proxyRules: string;
  /** Ends the open connections that the current rules no longer allow. */
  cutForbidden(): void;
  close(): void;
}

/** A SOCKS5 proxy on loopback that lets through only what the rules allow. While it is down, nothing passes. */
export async function startFence(options: FenceOptions): Promise<Fence> {
  const passages = new Set<ProxyConnection>();
  const listen = async (scheme: Scheme): Promise<Server> => {
    const server = createServer({ noDelay: true }, (client) => {
      const passage = new ProxyConnection(client, scheme, options);
      passages.add(passage);
      void passage.run().then(() => passages.delete(passage));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    // Failing to accept, as when descriptors run out, fails that request and must not end the app.
    return server.on('error', () => undefined);
  };
  // The user's proxy depends on the scheme, which SOCKS does not tell. The port that a request comes in by does.
  const [plain, other] = await Promise.all([listen('http'), listen('https')]);
  const at = (server: Server): string => `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    proxyRules: `http=${at(plain)};https=${at(other)};socks=${at(other)}`,
    cutForbidden() {
      for (const passage of passages) passage.cutIfForbidden();
    },
    close() {
      plain.close();
      other.close();
      for (const passage of passages) passage.cut();
    },
  };
}
