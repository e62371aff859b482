import { metadataHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/metadata.js';
import { createOAuthMetadata, mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import express, { type Request, type RequestHandler, type Router } from 'express';
import { sendNotice } from './consent-page.ts';
import type { Client } from './grants-file.ts';
import { limitRate } from './guards.ts';
import { createProvider, withIssuer, type OAuthContext } from './oauth-provider.ts';
import { hashSecret } from './secrets.ts';

const BODY_OPTIONS = { limit: 16 * 1024, inflate: false };
const REQUESTS_PER_MINUTE = { client: 60, strangers: 60, discovery: 600, registration: 20 };
const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

/** The SDK's OAuth routes, with the middleware that they need to work through a tunnel and with current cloud apps. */
export function oauthRoutes(context: OAuthContext): Router {
  const { origin, grants, pairing } = context;
  const clientOf = (request: Request): Client | undefined => grants.client(credentials(request).id);
  const router = express.Router();
  const shared = (perMinute: number): RequestHandler => limitRate(perMinute, perMinute, () => undefined);

  router.use('/.well-known', shared(REQUESTS_PER_MINUTE.discovery));
  router.get(RESOURCE_METADATA, (request, _response, next) => {
    request.url = `${RESOURCE_METADATA}/mcp`;
    next();
  });
  // Requests made while pairing is closed have a separate limit, so that they cannot use up the one for pairing.
  const { registration, client, strangers } = REQUESTS_PER_MINUTE;
  const whilePairing = limitRate(registration, registration, () => pairing.until && 'pairing');
  router.use('/register', whilePairing, express.json(BODY_OPTIONS));
  router.use(
    ['/authorize', '/token', '/revoke'],
    express.urlencoded(BODY_OPTIONS),
    limitRate(client, strangers, (request) => clientOf(request)?.id),
  );
  router.get('/authorize', (request, response, next) =>
    clientOf(request) ? next() : sendNotice(response, 400, 'unknown'),
  );
  // The SDK redirects its own errors back to the app without an issuer, so add it.
  router.use('/authorize', (_request, response, next) => {
    const location = response.location.bind(response);
    response.location = (url) => location(URL.canParse(url) ? withIssuer(url, origin) : url);
    next();
  });
  router.post(['/token', '/revoke'], (request, response, next) => {
    const known = clientOf(request);
    const secretHash = hashSecret(credentials(request).secret);
    if (!known || (known.secret_hash && known.secret_hash !== secretHash)) {
      // The SDK would answer 400. Claude registers again only after a 401.
      response.status(401).set('WWW-Authenticate', 'Basic realm="Perch"');
      return void response.json({ error: 'invalid_client', error_description: 'Unknown client, or wrong secret.' });
    }
    request.body = { ...(request.body as object), client_id: known.id, client_secret: secretHash };
    next();
  });

  const issuer = { provider: createProvider(context), issuerUrl: new URL(origin) };
  const metadata = { ...createOAuthMetadata(issuer), authorization_response_iss_parameter_supported: true };
  router.use('/.well-known/oauth-authorization-server', metadataHandler(metadata));
  return router.use(
    mcpAuthRouter({
      ...issuer,
      resourceServerUrl: new URL('/mcp', origin),
      resourceName: 'Perch',
      authorizationOptions: { rateLimit: false },
      tokenOptions: { rateLimit: false },
      revocationOptions: { rateLimit: false },
      clientRegistrationOptions: { rateLimit: false, clientSecretExpirySeconds: 0, clientIdGeneration: false },
    }),
  );
}

/** The client credentials in a request's Basic header, form or query. They are not yet verified. */
function credentials(request: Request): { id: string; secret: string } {
  const basic = /^Basic +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  const fields = (request.body ?? request.query) as Record<string, unknown>;
  const [id, secret]: unknown[] = basic
    ? Buffer.from(basic, 'base64').toString().split(':')
    : [fields.client_id, fields.client_secret];
  return { id: typeof id === 'string' ? id : '', secret: typeof secret === 'string' ? secret : '' };
}
