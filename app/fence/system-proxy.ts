/** Connects through the proxy that the user's system is set to use. */
import { addAbortListener } from 'node:events';
import { isIP, isIPv6, type Socket } from 'node:net';
import { dial, whenReady } from './dial.ts';

const DEFAULT_PORTS = { PROXY: 80, HTTPS: 443, SOCKS: 1080, SOCKS4: 1080, SOCKS5: 1080 };

export interface SystemProxy {
  kind: keyof typeof DEFAULT_PORTS;
  host: string;
  port: number;
}

/** Parses a list such as `PROXY a:3128; DIRECT`. An unsupported kind of proxy is dropped, never treated as DIRECT. */
export function parseRoutes(answer: string): (SystemProxy | 'direct')[] {
  return (answer.trim() || 'DIRECT').split(';').flatMap<SystemProxy | 'direct'>((entry) => {
    const [, word = '', host, port] = /^\s*(\w+)(?:\s+(\[.+\]|[^\s:]+)(?::(\d+))?)?\s*$/.exec(entry) ?? [];
    const name = word.toUpperCase();
    if (name === 'DIRECT') return 'direct';
    if (!host || !Object.hasOwn(DEFAULT_PORTS, name)) return [];
    const kind = name as SystemProxy['kind'];
    return { kind, host: host.replace(/^\[|\]$/g, ''), port: port ? Number(port) : DEFAULT_PORTS[kind] };
  });
}

export function speaksHttp({ kind }: SystemProxy): boolean {
  return kind === 'PROXY' || kind === 'HTTPS';
}

const failAs = (netError: string) => (cause: unknown) => Promise.reject(new Error(netError, { cause }));

/** The user chose the proxy, so its own address is not checked against the rules. */
export function reachProxy(proxy: SystemProxy, signal: AbortSignal): Promise<Socket> {
  return reach(proxy, signal).catch(failAs('ERR_PROXY_CONNECTION_FAILED'));
}

/** Opens a connection through the proxy. `host` is a name, or an IP address without brackets. */
export async function tunnel(proxy: SystemProxy, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const socket = await reachProxy(proxy, signal);
  using _abandon = addAbortListener(signal, () => socket.destroy());
  try {
    await (speaksHttp(proxy) ? httpConnect(socket, host, port) : socksConnect(socket, proxy, host, port));
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function reach({ kind, host, port }: SystemProxy, signal: AbortSignal): Promise<Socket> {
  if (kind !== 'HTTPS') return dial(host, port, signal);
  const { connect, getCACertificates } = await import('node:tls');
  // A company proxy's certificate is usually trusted only by the system's store.
  const ca = [...getCACertificates('default'), ...getCACertificates('system')];
  return whenReady(connect({ host, port, ca, servername: isIP(host) ? undefined : host }), 'secureConnect', signal);
}

async function httpConnect(socket: Socket, host: string, port: number): Promise<void> {
  const { request } = await import('node:http');
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return new Promise((resolve, reject) => {
    const headers = { host: authority, connection: 'keep-alive' };
    request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket })
      .on('connect', ({ statusCode }, _socket, early) => {
        if (statusCode === 407) return reject(new Error('ERR_PROXY_AUTH_UNSUPPORTED'));
        if (statusCode !== 200) return reject(new Error('ERR_TUNNEL_CONNECTION_FAILED'));
        socket.unshift(early);
        resolve();
      })
      .on('error', (cause) => reject(new Error('ERR_TUNNEL_CONNECTION_FAILED', { cause })))
      .end();
  });
}

async function socksConnect(socket: Socket, proxy: SystemProxy, host: string, port: number): Promise<void> {
  const { SocksClient } = (await import('socks')).default;
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: { host: proxy.host, port: proxy.port, type: proxy.kind === 'SOCKS5' ? 5 : 4 },
    destination: { host, port },
  }).catch(failAs('ERR_SOCKS_CONNECTION_FAILED'));
}
