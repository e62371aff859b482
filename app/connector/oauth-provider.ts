import { randomUUID } from 'node:crypto';
import {
  AccessDeniedError,
  CustomOAuthError,
  InvalidGrantError,
  InvalidTargetError,
  InvalidTokenError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import { clip, quote } from '#app/base/text.ts';
import { sendNotice } from './consent-page.ts';
import type { Grants } from './grants.ts';
import type { Approval, Consent, Pairing } from './pairing.ts';
import { hashSecret } from './secrets.ts';
import { MAX_NAME_CHARS, plainName } from './grant-terms.ts';

/**
 * Reuse of a spent refresh token within this time is a retry or a race. Later, it suggests that the token was stolen.
 */
const RETRY_MS = 60_000;
const MAX_REDIRECTS = 10;

/**
 * The allowed redirect URIs. Comparing codes does not stop an attacker who sends the person their own link; only this
 * does.
 */
const REDIRECTS = [
  /^https:\/\/claude\.(?:ai|com)\/api\/mcp\/auth_callback$/,
  /^https:\/\/chatgpt\.com\/(?:connector_platform_oauth_redirect|connector\/oauth\/[\w-]+)$/,
  /^https?:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?(?:\/[^#\s]*)?$/,
];

export interface OAuthContext {
  /** The connector's public origin. */
  origin: string;
  grants: Grants;
  pairing: Pairing;
  revoke: (grantId: string) => Promise<void>;
  notify: (notice: string) => void;
}

/**
 * Adds the issuer to a redirect back to an app (RFC 9207), so that another server's response cannot pass for Perch's.
 */
export function withIssuer(redirect: string, origin: string): string {
  const back = new URL(redirect);
  back.searchParams.set('iss', new URL(origin).href);
  return back.href;
}

/** The parts of OAuth that the SDK leaves to the server: registration, consent, and issuing and checking tokens. */
export function createProvider(context: OAuthContext): OAuthServerProvider {
  const { origin, grants, pairing, revoke, notify } = context;

  const checkResource = (resource: URL | undefined): void => {
    if (resource && ![origin, `${origin}/mcp`].includes(resource.href.replace(/\/$/, ''))) {
      throw new InvalidTargetError(`This server is ${origin}/mcp.`);
    }
  };

  const consentFor = (clientId: string, code: string): { consent: Consent } & Approval => {
    const wanted = hashSecret(code);
    const consent = pairing.find(
      ({ client, answer }) =>
        client.id === clientId && typeof answer === 'object' && hashSecret(answer.authorizationCode) === wanted,
    );
    if (typeof consent?.answer !== 'object') throw new InvalidGrantError('The code is unknown, expired or used.');
    return { consent, ...consent.answer };
  };

  return {
    clientsStore: createClientsStore(context),

    async authorize({ client_id }, { redirectUri, codeChallenge, state, resource }, response) {
      checkResource(resource);
      const client = grants.client(client_id);
      if (!client || !pairing.until) return sendNotice(response, 403, 'closed');
      const consent = pairing.ask({ client, redirectUri, codeChallenge, state });
      if (!consent) return sendNotice(response, 429, 'crowded');
      response.redirect(303, `/consent/${consent.ticket}`);
    },

    challengeForAuthorizationCode: async ({ client_id }, code) => consentFor(client_id, code).consent.codeChallenge,

    async exchangeAuthorizationCode({ client_id }, code, _verifier, redirectUri, resource) {
      const { consent, terms, replaces } = consentFor(client_id, code);
      pairing.forget(consent);
      checkResource(resource);
      if (redirectUri !== undefined && redirectUri !== consent.redirectUri) {
        throw new InvalidGrantError('The code was issued for another redirect_uri.');
      }
      const replaced = grants.all.filter((grant) => grant.client_id === client_id || grant.id === replaces);
      for (const { id } of replaced) await revoke(id);
      return grants.createForClient(consent.client, terms, replaces);
    },

    async exchangeRefreshToken({ client_id }, token, _scopes, resource) {
      checkResource(resource);
      const grant = grants.findByIssuedToken(client_id, token);
      const issued = grant?.refresh_tokens.find(({ hash }) => hash === hashSecret(token));
      const invalid = new InvalidGrantError('The refresh token is unknown, spent or revoked.');
      if (!grant || !issued) throw invalid;
      if (!issued.spent_at) return grants.issueTokens(grant);
      if (Date.now() - Date.parse(issued.spent_at) > RETRY_MS) {
        await revoke(grant.id);
        notify(
          `${quote(grant.name)} lost its access: an old token of its was used again, as a thief’s would be. Pair it again.`,
        );
        throw invalid;
      }
      // Only the latest refresh may be retried.
      if (issued.spent_at !== grant.refresh_tokens.findLast((each) => each.spent_at)?.spent_at) throw invalid;
      return grants.issueTokens(grant, true);
    },

    async verifyAccessToken(token) {
      const grant = grants.findByAccessToken(token);
      if (!grant) throw new InvalidTokenError('The token is unknown, expired or revoked.');
      return { token, clientId: grant.client_id ?? grant.id, scopes: [] };
    },

    async revokeToken({ client_id }, { token }) {
      const grant = grants.findByIssuedToken(client_id, token);
      if (grant) await revoke(grant.id);
    },
  };
}

function createClientsStore({ grants, pairing }: OAuthContext): OAuthServerProvider['clientsStore'] {
  return {
    /**
     * Returns the secret's hash as the secret. The routes hash what a client presents before the SDK compares the two.
     */
    getClient(id) {
      const client = grants.client(id);
      return client && { client_id: id, redirect_uris: client.redirect_uris, client_secret: client.secret_hash };
    },

    registerClient(metadata) {
      if (!pairing.until) throw new AccessDeniedError('Pairing is closed. Open it in Perch, then connect again.');
      // Some apps list URIs for all their editions, so unknown ones are dropped rather than refused.
      const redirect_uris = metadata.redirect_uris
        .filter((uri) => REDIRECTS.some((allowed) => allowed.test(uri)))
        .slice(0, MAX_REDIRECTS);
      if (redirect_uris.length === 0) {
        throw new CustomOAuthError(
          'invalid_redirect_uri',
          'Perch pairs with claude.ai, ChatGPT and programs on loopback. For others, use: perch connector token',
        );
      }
      const id = randomUUID();
      grants.register({
        id,
        name: clip(plainName(metadata.client_name ?? ''), MAX_NAME_CHARS) || 'Unnamed app',
        redirect_uris,
        secret_hash: metadata.client_secret && hashSecret(metadata.client_secret),
      });
      return { ...metadata, redirect_uris, client_id: id, client_id_issued_at: Math.floor(Date.now() / 1000) };
    },
  };
}
