import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Caller } from '../core/caller.ts';
import type { Calls } from '../calls/calls.ts';
import { createServer } from './server.ts';
import { SocketTransport } from './socket-transport.ts';

/** Whatever comes through the socket is a local caller, one for each connection. */
export async function serveLocalCaller(socket: Socket, calls: Calls): Promise<void> {
  const caller: Caller = { kind: 'local', id: randomUUID(), name: 'Unnamed app' };
  socket.once('close', () => calls.disconnect(caller));
  await createServer(calls, caller).connect(new SocketTransport(socket));
  socket.resume();
}
