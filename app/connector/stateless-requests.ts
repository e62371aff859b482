import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  ProtocolError,
  Server,
  type CallToolResult,
  type ListToolsResult,
} from '@modelcontextprotocol/server';
import type { Request, Response } from 'express';
import { abortable } from '#app/base/async.ts';
import { INSTRUCTIONS } from '#app/mcp/listing.ts';
import { SERVER_INFO, type ToolService } from '#app/mcp/tool-service.ts';
import type { Grant } from './grants-file.ts';
import { flushed, holdHeaders } from './responses.ts';

const ENDED = -32_000;

/**
 * Serves MCP 2026-07-28, which has no sessions. The caller is identified by the token's grant, not by any name in the
 * request, so its tabs, refs and waiting jobs persist between requests. A client cancels by closing the response.
 */
export class StatelessRequests {
  readonly #serve: (grant: Grant) => ToolService;
  readonly #running = new Map<Response, { grantId: string; ending: AbortController }>();

  constructor(serve: (grant: Grant) => ToolService) {
    this.#serve = serve;
  }

  async handle(grant: Grant, request: Request, response: Response): Promise<void> {
    const ending = new AbortController();
    this.#running.set(response, { grantId: grant.id, ending });
    response.once('close', () => this.#running.delete(response));
    // An event stream has keep-alives, without which a tunnel would drop a long call that reports no progress.
    const responseMode = request.get('mcp-method') === 'tools/call' ? 'sse' : 'auto';
    const handler = createMcpHandler(() => serverFor(this.#serve(grant), ending.signal), {
      legacy: 'reject',
      responseMode,
    });
    holdHeaders(response);
    await toNodeHandler(handler)(request, response, request.body);
  }

  /** Stops one grant's calls, or all, and answers each with the reason. */
  async end(reason: string, grantId?: string): Promise<void> {
    const running = [...this.#running].filter(([, each]) => !grantId || each.grantId === grantId);
    for (const [, { ending }] of running) ending.abort(new ProtocolError(ENDED, reason));
    await flushed(running.map(([response]) => response));
  }
}

function serverFor(service: ToolService, ending: AbortSignal): Server {
  const server = new Server(SERVER_INFO, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler('tools/list', () => service.list() as ListToolsResult);
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
    const result = service.call(params, AbortSignal.any([mcpReq.signal, ending]), (progress) =>
      mcpReq.notify(progress),
    );
    return abortable(result as Promise<CallToolResult>, ending);
  });
  return server;
}
