import type { Socket } from 'node:net';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ErrorCode, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { LIMITS } from '#app/contract/limits.ts';
import { ignore } from '#app/base/async.ts';

/** A client that is still sending gets this long to read why it is being cut off. */
const FAREWELL_MS = 2000;

/** The SDK's stdio transport, made to answer bad lines and to open and close with its socket. */
export class SocketTransport extends StdioServerTransport {
  readonly #socket: Socket;

  constructor(socket: Socket) {
    super(socket, socket, { maxBufferSize: LIMITS.messageMiB * 2 ** 20 });
    this.#socket = socket;
    socket.on('error', ignore).once('close', () => void this.close());
    this.onerror = (error) => {
      const tooLong = /buffer|size/i.test(error.message) && error.name === 'Error';
      const message = tooLong
        ? `A message may be at most ${LIMITS.messageMiB} MiB.`
        : 'Each line must be one JSON-RPC message.';
      const code = error instanceof SyntaxError ? ErrorCode.ParseError : ErrorCode.InvalidRequest;
      if (socket.writable) socket.write(`${JSON.stringify({ jsonrpc: '2.0', id: null, error: { code, message } })}\n`);
    };
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (this.#socket.writable) this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  override async close(): Promise<void> {
    await super.close();
    if (this.#socket.destroyed) return;
    this.#socket.end().resume();
    setTimeout(() => this.#socket.destroy(), FAREWELL_MS).unref();
  }
}
