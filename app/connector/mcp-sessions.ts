import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CancelledNotificationSchema,
  ErrorCode,
  isInitializeRequest,
  isJSONRPCRequest,
  LATEST_PROTOCOL_VERSION,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import type { Request, Response } from 'express';
import { isStateless } from '#app/mcp/revision.ts';
import { createServer } from '#app/mcp/server.ts';
import type { ToolService } from '#app/mcp/tool-service.ts';
import type { Grant } from './grants-file.ts';
import { flushed, holdHeaders, refuseRpc } from './responses.ts';

/** Clients seldom end their sessions, and some start one for every call. */
const MAX_SESSIONS_PER_GRANT = 32;
const VERSION_HEADER = 'mcp-protocol-version';

function namesNewerRevision(request: Request): boolean {
  const named = request.get(VERSION_HEADER) ?? '';
  return /^\d{4}-\d\d-\d\d$/.test(named) && named > LATEST_PROTOCOL_VERSION;
}

/**
 * Some clients keep sending the newer protocol version that they tried first, even after agreeing on an older one. The
 * SDK would refuse those requests.
 */
function lowerVersionHeader({ headers, rawHeaders }: Request): void {
  // The SDK's transport reads `rawHeaders`.
  const at = rawHeaders.findIndex((name, index) => index % 2 === 0 && name.toLowerCase() === VERSION_HEADER);
  rawHeaders[at + 1] = headers[VERSION_HEADER] = LATEST_PROTOCOL_VERSION;
}

/**
 * Serves MCP revisions up to 2025-11-25. These need sessions, so that a cancellation can find the call that it names.
 */
export class McpSessions {
  readonly #serve: (grant: Grant) => ToolService;
  /** Least recently used first. */
  readonly #sessions = new Map<string, McpSession>();

  constructor(serve: (grant: Grant) => ToolService) {
    this.#serve = serve;
  }

  /**
   * Whether the request starts a session or belongs to one. The version header is only the last resort for deciding.
   */
  accepts(grant: Grant, request: Request): boolean {
    const id = request.get('mcp-session-id');
    if (id && this.#sessions.get(id)?.grantId === grant.id) return true;
    if (isStateless(request.body)) return false;
    return Boolean(id) || isInitializeRequest(request.body) || !namesNewerRevision(request);
  }

  async handle(grant: Grant, request: Request, response: Response): Promise<void> {
    if (isInitializeRequest(request.body)) return this.#start(grant, request, response);
    const id = request.get('mcp-session-id');
    if (!id) return refuseRpc(response, 400, 'Send initialize first, then its Mcp-Session-Id with each request.');
    const session = this.#sessions.get(id);
    if (session?.grantId !== grant.id) return refuseRpc(response, 404, 'Session not found. Initialize again.', -32_001);
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    await session.handle(request, response);
  }

  /** Ends one grant's sessions, or all sessions if no grant is given. */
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
      await createServer(this.#serve(grant)).connect(session.transport);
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
  /** The HTTP response that is waiting for each unanswered request. */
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
        // Streams cannot be resumed, so nobody could receive the answer.
        if (!response.writableEnded) this.#cancel(id);
        this.#unanswered.delete(id);
      }
    });
    if (request.method === 'DELETE') await this.#failUnanswered('The client ended this session.');
    if (namesNewerRevision(request)) lowerVersionHeader(request);
    holdHeaders(response);
    await this.transport.handleRequest(request, response, request.body);
    for (const message of response.statusCode === 202 ? messages : []) {
      const id = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (id !== undefined && this.#unanswered.has(id)) this.#release(id);
    }
  }

  /** First fails the running requests, since a client whose stream just ends would wait for its own timeout. */
  async end(reason: string): Promise<void> {
    const sent = flushed([...this.#unanswered.values()]);
    await this.#failUnanswered(reason);
    await this.transport.close();
    await sent;
  }

  async #failUnanswered(reason: string): Promise<void> {
    await Promise.all([...this.#unanswered.keys()].map((id) => this.#fail(id, reason)));
  }

  #cancel(requestId: RequestId): void {
    this.transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    this.#release(requestId);
  }

  /** A cancelled request gets no answer, so the SDK would otherwise keep its stream and its state forever. */
  #release(id: RequestId): void {
    this.transport.closeSSEStream(id);
    void this.#fail(id, 'Cancelled.');
  }

  /** If the request's stream has gone, the SDK rejects this, but still frees the request's state. */
  #fail(id: RequestId, message: string): Promise<void> {
    const error = { code: ErrorCode.ConnectionClosed, message };
    return this.transport.send({ jsonrpc: '2.0', id, error }).catch(() => undefined);
  }
}
