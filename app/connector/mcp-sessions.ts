import { randomUUID } from 'node:crypto';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CancelledNotificationSchema,
  ErrorCode,
  isInitializeRequest,
  isJSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { Request, Response } from 'express';
import type { Grant } from './grants-file.ts';

/** Clients seldom end their sessions, and some start one for every call. */
const MAX_SESSIONS_PER_GRANT = 32;
const FLUSH_MS = 1000;
const HOLD_HEADERS_MS = 250;

export function refuseRpc(response: Response, status: number, message: string, code = -32_000): void {
  response.status(status).json({ jsonrpc: '2.0', id: null, error: { code, message } });
}

/**
 * A proxy written in Go, such as Caddy, drops a stream whose headers come before it is done with the request's body.
 * Ending the response sends everything at once, so a quick answer is not delayed.
 */
function holdHeaders(response: Response): void {
  // Not response.cork(), after which Node sends the last chunk before the ones that it held.
  const { socket } = response;
  socket?.cork();
  const timer = setTimeout(() => socket?.uncork(), HOLD_HEADERS_MS);
  response.once('close', () => clearTimeout(timer));
}

/** The MCP sessions of all grants. Without sessions, a cancellation could not find the call that it names. */
export class McpSessions {
  readonly #serve: (grant: Grant) => Server;
  /** The least recently used comes first. */
  readonly #sessions = new Map<string, McpSession>();

  constructor(serve: (grant: Grant) => Server) {
    this.#serve = serve;
  }

  async handle(grant: Grant, request: Request, response: Response): Promise<void> {
    if (request.method !== 'POST' && request.method !== 'DELETE') {
      return refuseRpc(response.set('Allow', 'POST, DELETE'), 405, 'Perch sends nothing unasked. Use POST.');
    }
    if (isInitializeRequest(request.body)) return this.#start(grant, request, response);
    const id = request.get('mcp-session-id');
    if (!id) return refuseRpc(response, 400, 'Send initialize first, then its Mcp-Session-Id with each request.');
    const session = this.#sessions.get(id);
    if (session?.grantId !== grant.id) return refuseRpc(response, 404, 'Session not found. Initialize again.', -32_001);
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    await session.handle(request, response);
  }

  /** Ends one grant's sessions, or all. */
  async end(reason: string, grantId?: string): Promise<void> {
    const ending = [...this.#sessions.values()].filter((session) => !grantId || session.grantId === grantId);
    await Promise.all(ending.map((session) => session.end(reason)));
  }

  async #start(grant: Grant, request: Request, response: Response): Promise<void> {
    const { id } = grant;
    const own = [...this.#sessions.values()].filter(({ grantId }) => grantId === id);
    if (own.length >= MAX_SESSIONS_PER_GRANT) {
      const oldest = own.find((session) => session.idle);
      if (!oldest) return refuseRpc(response, 429, `All ${own.length} of this app’s sessions are busy. Wait for one.`);
      this.#sessions.delete(oldest.id);
      void oldest.transport.close();
    }
    const session = new McpSession(id);
    this.#sessions.set(session.id, session);
    session.transport.onclose = () => this.#sessions.delete(session.id);
    try {
      await this.#serve(grant).connect(session.transport);
      await session.handle(request, response);
    } finally {
      if (!session.transport.sessionId) await session.transport.close();
    }
  }
}

class McpSession {
  readonly id = randomUUID();
  readonly grantId: string;
  readonly transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => this.id });
  /** Each unanswered request, and the HTTP response that waits for it. */
  readonly #unanswered = new Map<RequestId, Response>();

  constructor(grantId: string) {
    this.grantId = grantId;
  }

  get idle(): boolean {
    return this.#unanswered.size === 0;
  }

  async handle(request: Request, response: Response): Promise<void> {
    const messages: unknown[] = [request.body].flat();
    const ids = messages.filter(isJSONRPCRequest).map(({ id }) => id);
    if (ids.some((id) => this.#unanswered.has(id))) {
      return refuseRpc(response, 400, 'A request with that id is still running.', ErrorCode.InvalidRequest);
    }
    for (const id of ids) this.#unanswered.set(id, response);
    response.once('close', () => {
      for (const id of ids) {
        // Streams are not resumed, so nobody could collect the answer.
        if (!response.writableEnded) this.#cancel(id);
        this.#unanswered.delete(id);
      }
    });
    if (request.method === 'DELETE') await this.#failUnanswered('The client ended this session.');
    holdHeaders(response);
    await this.transport.handleRequest(request, response, request.body);
    for (const message of response.statusCode === 202 ? messages : []) {
      const id = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (id !== undefined && this.#unanswered.has(id)) this.#release(id);
    }
  }

  /** Answers what is still running first: a client whose stream just ends waits out its own timeout. */
  async end(reason: string): Promise<void> {
    const sent = [...this.#unanswered.values()].map((each) => new Promise((resolve) => each.once('close', resolve)));
    await this.#failUnanswered(reason);
    await this.transport.close();
    await Promise.race([Promise.all(sent), new Promise((resolve) => setTimeout(resolve, FLUSH_MS).unref())]);
  }

  async #failUnanswered(reason: string): Promise<void> {
    await Promise.all([...this.#unanswered.keys()].map((id) => this.#fail(id, reason)));
  }

  #cancel(requestId: RequestId): void {
    this.transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    this.#release(requestId);
  }

  /** A cancelled request gets no answer, and the SDK would keep its stream and its records for ever. */
  #release(id: RequestId): void {
    this.transport.closeSSEStream(id);
    void this.#fail(id, 'Cancelled.');
  }

  /** The SDK rejects this if the request's stream has gone, having dropped its records all the same. */
  #fail(id: RequestId, message: string): Promise<void> {
    const error = { code: ErrorCode.ConnectionClosed, message };
    return this.transport.send({ jsonrpc: '2.0', id, error }).catch(() => undefined);
  }
}
