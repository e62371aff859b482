import type { Request, RequestHandler } from 'express';
import { rateLimit } from 'express-rate-limit';

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/;

/** Blocks requests from web pages, including those that use DNS rebinding to reach this machine. */
export function checkHostAndOrigin(origin: string): RequestHandler {
  const publicHost = new URL(origin).host;
  return (request, response, next) => {
    const host = request.headers.host?.toLowerCase() ?? '';
    const from = request.headers.origin;
    const loopback = LOOPBACK_HOST.test(host);
    const refuse = (why: string): void =>
      void response.status(403).json({ error: 'forbidden', error_description: why });
    response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    if (!loopback && host !== publicHost && host !== `${publicHost}:443`) {
      return refuse('Perch does not answer to this host name. Set connector.public_url to the address of the tunnel.');
    }
    if (from !== undefined && from !== origin && !(loopback && from === `http://${host}`)) {
      return refuse('Perch does not take requests from pages of other sites.');
    }
    next();
  };
}

/**
 * Behind a tunnel, all callers have the same IP address. So each known caller gets its own limit, and unknown callers
 * share one, which keeps them from using up a known caller's.
 */
export function limitRate(
  knownPerMinute: number,
  unknownPerMinute: number,
  identify: (request: Request) => string | undefined,
): RequestHandler {
  return rateLimit({
    windowMs: 60_000,
    limit: (request) => (identify(request) ? knownPerMinute : unknownPerMinute),
    keyGenerator: (request) => identify(request) ?? 'strangers',
    standardHeaders: true,
    legacyHeaders: false,
    validate: false,
    message: { error: 'too_many_requests', error_description: 'Too many requests. Wait a minute, then try again.' },
  });
}
