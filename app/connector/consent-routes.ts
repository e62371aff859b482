import express, { type Request, type Router } from 'express';
import { within } from '#app/base/async.ts';
import { sendCode, sendNotice } from './consent-page.ts';
import { limitRate } from './guards.ts';
import { withIssuer, type OAuthContext } from './oauth-provider.ts';
import type { Consent } from './pairing.ts';

/** The length of one long poll. Tunnels drop a request that stays silent for much longer. */
const WAIT_MS = 25_000;
const REQUESTS_PER_MINUTE = 60;

/**
 * The page on which a browser waits for the person to answer in Perch. No request to these routes can give the answer.
 */
export function consentRoutes({ pairing, origin }: OAuthContext): Router {
  const consentOf = ({ params }: Request): Consent | undefined =>
    pairing.find(({ ticket }) => ticket === params.ticket);
  const limit = limitRate(REQUESTS_PER_MINUTE, REQUESTS_PER_MINUTE, (request) => consentOf(request)?.id);

  return express
    .Router()
    .get('/consent/:ticket', limit, (request, response) => {
      const consent = consentOf(request);
      if (!consent) return sendNotice(response, 410, 'over');
      const { answer, client, code, redirectUri, state } = consent;
      if (!answer) return sendCode(response, client.name, code);
      const back = new URL(redirectUri);
      if (answer === 'refused') back.searchParams.set('error', 'access_denied');
      else back.searchParams.set('code', answer.authorizationCode);
      if (state !== undefined) back.searchParams.set('state', state);
      response.set('Referrer-Policy', 'no-referrer').redirect(303, withIssuer(back.href, origin));
    })
    .get('/consent/:ticket/answered', limit, async (request, response) => {
      const answered = Promise.resolve(consentOf(request)?.answered.promise).then(() => true);
      response.json((await within(WAIT_MS, answered)) ?? false);
    });
}
