import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { canonicalHost } from '#app/addresses/local-address.ts';

const VERSION = 5;
const NO_AUTHENTICATION = 0;
const CONNECT = 1;
const IPV4 = 1;
const NAME = 3;
const IPV6 = 4;

export const GRANTED = Buffer.from([VERSION, 0, 0, IPV4, 0, 0, 0, 0, 0, 0]);
export const REFUSED = Buffer.from([VERSION, 2, 0, IPV4, 0, 0, 0, 0, 0, 0]);

export interface Target {
  /** As `canonicalHost` spells it. */
  host: string;
  port: number;
}

type Read = (length: number) => Promise<Buffer>;

/** The server's side of a SOCKS5 handshake (RFC 1928). Rejects anything but a request for a TCP connection. */
export async function readSocksRequest(client: Socket): Promise<Target> {
  // Keep one listener throughout: a new one would fire at once while part of a field is buffered, and so spin.
  let more = Promise.withResolvers<void>();
  const wake = (): void => more.resolve();
  client.on('readable', wake).on('close', wake);
  try {
    return await negotiate(client, async (length) => {
      for (;;) {
        const bytes = client.read(length) as Buffer | null;
        if (bytes?.length === length) return bytes;
        if (bytes || length === 0 || client.destroyed) throw new Error('cut short');
        more = Promise.withResolvers();
        await more.promise;
      }
    });
  } finally {
    client.off('readable', wake).off('close', wake);
  }
}

async function negotiate(client: Socket, read: Read): Promise<Target> {
  const [version, methods = 0] = await read(2);
  if (version !== VERSION) throw new Error('not SOCKS5');
  await read(methods);
  client.write(Buffer.from([VERSION, NO_AUTHENTICATION]));

  const [, command, , kind] = await read(4);
  if (command !== CONNECT || (kind !== IPV4 && kind !== IPV6 && kind !== NAME)) throw new Error('not a connection');
  const bytes = await read(kind === NAME ? (await read(1)).readUInt8() : kind === IPV4 ? 4 : 16);
  const host = canonicalHost(kind === NAME ? bytes.toString() : ipaddr.fromByteArray([...bytes]).toString());
  const port = (await read(2)).readUInt16BE();
  if (!host) throw new Error('not a host');
  return { host, port };
}
