import type { Response } from 'express';

const FLUSH_MS = 1000;
const HOLD_HEADERS_MS = 250;

export function refuseRpc(response: Response, status: number, message: string, code = -32_000): void {
  response.status(status).json({ jsonrpc: '2.0', id: null, error: { code, message } });
}

/**
 * Delays the headers briefly. Proxies written in Go, such as Caddy, drop a stream whose headers arrive before they have
 * finished sending the request's body. Ending the response flushes everything, so a quick answer is not delayed.
 */
export function holdHeaders(response: Response): void {
  // Not response.cork(), with which Node sends the last chunk before the buffered ones.
  const { socket } = response;
  socket?.cork();
  const timer = setTimeout(() => socket?.uncork(), HOLD_HEADERS_MS);
  response.once('close', () => clearTimeout(timer));
}

/** Resolves once the responses are sent, or after a second, so that a client that does not read cannot block Perch. */
export function flushed(responses: Response[]): Promise<unknown> {
  const sent = responses.map((response) => new Promise((resolve) => response.once('close', resolve)));
  return Promise.race([Promise.all(sent), new Promise((resolve) => setTimeout(resolve, FLUSH_MS).unref())]);
}
