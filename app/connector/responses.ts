import type { Response } from 'express';

const FLUSH_MS = 1000;
const HOLD_HEADERS_MS = 250;

export function refuseRpc(response: Response, status: number, message: string, code = -32_000): void {
  response.status(status).json({ jsonrpc: '2.0', id: null, error: { code, message } });
}

/**
 * A proxy written in Go, such as Caddy, drops a stream whose headers come before it is done with the request's body.
 * Ending the response sends everything at once, so a quick answer is not delayed.
 */
export function holdHeaders(response: Response): void {
  // Not response.cork(), after which Node sends the last chunk before the ones that it held.
  const { socket } = response;
  socket?.cork();
  const timer = setTimeout(() => socket?.uncork(), HOLD_HEADERS_MS);
  response.once('close', () => clearTimeout(timer));
}

/** Resolves when these have been sent, or after a second: a client that does not read must not hold Perch up. */
export function flushed(responses: Response[]): Promise<unknown> {
  const sent = responses.map((response) => new Promise((resolve) => response.once('close', resolve)));
  return Promise.race([Promise.all(sent), new Promise((resolve) => setTimeout(resolve, FLUSH_MS).unref())]);
}
