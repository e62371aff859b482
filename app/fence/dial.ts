import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { abortable, ignore, within } from '#app/base/async.ts';

/** How long to wait for one address before also trying the next (RFC 8305). */
const HEAD_START_MS = 250;
const MAX_ADDRESSES = 8;

const NET_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'ERR_CONNECTION_REFUSED',
  ECONNRESET: 'ERR_CONNECTION_RESET',
  ETIMEDOUT: 'ERR_CONNECTION_TIMED_OUT',
  EHOSTUNREACH: 'ERR_ADDRESS_UNREACHABLE',
  ENETUNREACH: 'ERR_ADDRESS_UNREACHABLE',
  EADDRNOTAVAIL: 'ERR_ADDRESS_UNREACHABLE',
  ENOTFOUND: 'ERR_NAME_NOT_RESOLVED',
  EAI_AGAIN: 'ERR_NAME_NOT_RESOLVED',
};

/** Chromium's name for a network error, so that a page fails with the same error with or without the fence. */
export function netErrorOf(error: unknown): string {
  const { code = '', message = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  return NET_ERRORS[code] ?? /\bERR_[A-Z_]+/.exec(message)?.[0] ?? 'ERR_CONNECTION_FAILED';
}

/** Waits until a new socket is ready, and destroys it if `signal` aborts first. */
export async function whenReady(socket: Socket, event: string, signal: AbortSignal): Promise<Socket> {
  // The socket's user learns of later errors from `close`.
  socket.on('error', () => undefined).setNoDelay();
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

export function dial(host: string, port: number, signal: AbortSignal): Promise<Socket> {
  signal.throwIfAborted();
  return whenReady(connect({ host, port, keepAlive: true, keepAliveInitialDelay: 45_000 }), 'connect', signal);
}

/**
 * Races connections to the addresses, and returns the first. Node's `autoSelectFamily` will not do: it abandons a slow
 * attempt when it starts the next, which fails for a distant server whose other IP family is unreachable.
 */
export async function firstToConnect(
  addresses: string[],
  attempt: (address: string, signal: AbortSignal) => Promise<Socket>,
  signal: AbortSignal,
): Promise<Socket> {
  const won = new AbortController();
  const stop = AbortSignal.any([signal, won.signal]);
  const claim = (socket: Socket): Socket => {
    if (won.signal.aborted) socket.destroy();
    won.signal.throwIfAborted();
    won.abort();
    return socket;
  };
  const attempts: Promise<Socket>[] = [];
  for (const address of alternateFamilies(addresses).slice(0, MAX_ADDRESSES)) {
    if (stop.aborted) break;
    const connecting = attempt(address, stop).then(claim);
    attempts.push(connecting);
    await abortable(within(HEAD_START_MS, connecting), stop).catch(ignore);
  }
  return Promise.any(attempts).catch(({ errors }: AggregateError) => {
    // "Connection refused" is more informative than an IP family with no route.
    const refusal: unknown = errors.find((error) => netErrorOf(error) === 'ERR_CONNECTION_REFUSED');
    throw refusal ?? errors.at(-1) ?? new Error('ERR_NAME_NOT_RESOLVED');
  });
}

function alternateFamilies(addresses: string[]): string[] {
  const families = [...Map.groupBy(addresses, (address) => address.includes(':')).values()];
  return addresses.flatMap((_, index) => families.flatMap((family) => family[index] ?? []));
}
