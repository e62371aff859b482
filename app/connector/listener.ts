import { once } from 'node:events';
import { createServer } from 'node:http';
import express, { type ErrorRequestHandler, type RequestHandler, type Router } from 'express';
import type { ToolService } from '#app/mcp/tool-service.ts';
import { consentRoutes } from './consent-routes.ts';
import type { Grant } from './grants-file.ts';
import type { Grants } from './grants.ts';
import { checkHostAndOrigin, limitRate } from './guards.ts';
import { McpSessions } from './mcp-sessions.ts';
import type { OAuthContext } from './oauth-provider.ts';
import { oauthRoutes } from './oauth-routes.ts';
import { refuseRpc } from './responses.ts';
import { StatelessRequests } from './stateless-requests.ts';

const MAX_CONNECTIONS = 256;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
const REQUESTS_PER_MINUTE = { grant: 1200, strangers: 120 };
/** Longer than tunnels keep an idle connection, so that a tunnel never reuses one just as Perch closes it. */
const KEEP_ALIVE_MS = 130_000;

export interface ListenerOptions extends OAuthContext {
  port: number;
  serve: (grant: Grant) => ToolService;
}

export interface Listener {
  readonly port: number;
  readonly origin: string;
  endCallsOf(grantId: string): Promise<void>;
  close(): Promise<void>;
}

/**
 * Starts the HTTP server. Tunnels connect from loopback, so every request counts as remote, whatever its address or
 * headers.
 */
export async function listen(options: ListenerOptions): Promise<Listener> {
  const { port, origin, grants, serve } = options;
  const sessions = new McpSessions(serve);
  const stateless = new StatelessRequests(serve);
  const end = async (reason: string, grantId?: string): Promise<void> => {
    await Promise.all([sessions.end(reason, grantId), stateless.end(reason, grantId)]);
  };
  const app = express().disable('x-powered-by').disable('etag');
  app.use(checkHostAndOrigin(origin));
  app.use(mcpRoutes(origin, grants, sessions, stateless), consentRoutes(options), oauthRoutes(options));
  app.use((_request, response) => {
    response.status(404).json({ error: 'not_found', error_description: `Perch serves MCP at ${origin}/mcp.` });
  });
  app.use(handleError);

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 30_000 }, app);
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  // A failed accept, as when file descriptors run out, must not crash the app.
  server.on('error', () => undefined);

  return {
    port,
    origin,
    endCallsOf: (grantId) => end('The person revoked this app’s access to Perch.', grantId),
    async close() {
      server.close();
      await end('Perch’s connector was turned off or restarted. Connect again.');
      server.closeAllConnections();
    },
  };
}

function mcpRoutes(origin: string, grants: Grants, sessions: McpSessions, stateless: StatelessRequests): Router {
  const grantOf = ({ headers }: express.Request): ReturnType<Grants['findByAccessToken']> =>
    grants.findByAccessToken(/^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '');

  const challenge = (response: express.Response): void => {
    const metadata = `${origin}/.well-known/oauth-protected-resource/mcp`;
    response.status(401).set('WWW-Authenticate', `Bearer error="invalid_token", resource_metadata="${metadata}"`);
    response.json({ error: 'invalid_token', error_description: 'The token is missing, expired or revoked.' });
  };
  const requireGrant: RequestHandler = (request, response, next) => (grantOf(request) ? next() : challenge(response));

  return express.Router().all(
    '/mcp',
    limitRate(REQUESTS_PER_MINUTE.grant, REQUESTS_PER_MINUTE.strangers, (request) => grantOf(request)?.id),
    requireGrant,
    express.json({ limit: MAX_MESSAGE_BYTES, inflate: false }),
    async (request, response) => {
      // Checked again, because the grant may have been revoked while the body was arriving.
      const grant = grantOf(request);
      if (!grant) return challenge(response);
      grants.noteUse(grant);
      if (request.method !== 'POST' && request.method !== 'DELETE') {
        return refuseRpc(response.set('Allow', 'POST, DELETE'), 405, 'Perch sends nothing unasked. Use POST.');
      }
      await (sessions.accepts(grant, request) ? sessions : stateless).handle(grant, request, response);
    },
  );
}

/** Replaces Express's default error page, whose stack trace would reveal this machine's paths. */
const handleError: ErrorRequestHandler = ({ status = 500 }: { status?: number }, request, response, _next) => {
  if (response.headersSent) return void response.destroy();
  const why =
    status === 413
      ? `The request is too large. An MCP message may have ${MAX_MESSAGE_BYTES} bytes.`
      : status < 500
        ? 'The request could not be read.'
        : 'Perch failed unexpectedly. Try again.';
  if (request.path === '/mcp') refuseRpc(response, status, why, status === 400 ? -32_700 : undefined);
  else
    response.status(status).json({ error: status < 500 ? 'invalid_request' : 'server_error', error_description: why });
};
