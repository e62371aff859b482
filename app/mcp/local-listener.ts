import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import type { Calls } from '#app/calls/calls.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { clip } from '#app/base/text.ts';
import { isStateless } from './revision.ts';
import { createServer } from './server.ts';
import { SocketTransport } from './socket-transport.ts';
import { toolService } from './tool-service.ts';

/** Serves one connection to the Unix socket, as one local caller. It gets its name from `initialize` alone. */
export async function serveLocalCaller(socket: Socket, calls: Calls): Promise<void> {
  const caller: Caller = { kind: 'local', id: randomUUID(), name: 'Unnamed app' };
  const learnName = (): void => {
    const name = server.getClientVersion()?.name.trim();
    if (name) caller.name = clip(name, 100).toWellFormed();
  };
  const server = createServer(toolService(calls, caller), (request) => {
    learnName();
    // Without a name, it would escape the permissions that the person set for its app.
    if (isStateless(request) && !server.getClientVersion())
      throw new McpError(ErrorCode.InvalidRequest, 'Here Perch speaks MCP up to 2025-11-25. Send initialize first.');
  });
  server.oninitialized = () => {
    learnName();
    calls.connect(caller);
  };
  socket.once('close', () => calls.disconnect(caller));
  await server.connect(new SocketTransport(socket));
  socket.resume();
}
