export type RequestId = string | number;

export interface Message {
  id?: RequestId | null;
  method?: string;
  params?: {
    requestId?: RequestId;
    protocolVersion?: string;
    capabilities?: object;
    clientInfo?: { name?: unknown; version?: unknown };
  };
  result?: unknown;
  error?: { code: number; message: string };
}

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const APP_UNAVAILABLE = -32000;

export function isId(id: unknown): id is RequestId {
  return typeof id === 'string' || typeof id === 'number';
}

/** Whether an `initialize` has all that the app requires of one. */
export function isWellFormedGreeting({ params }: Message): boolean {
  const texts = [params?.protocolVersion, params?.clientInfo?.name, params?.clientInfo?.version];
  return texts.every((text) => typeof text === 'string') && params?.capabilities?.constructor === Object;
}

export function lineOf(message: object): string {
  return JSON.stringify({ jsonrpc: '2.0', ...message });
}

export function errorLine(id: RequestId | null, code: number, message: string): string {
  return lineOf({ id, error: { code, message } });
}

/** The message, or the line that tells the client what is wrong with it. */
export function parseMessage(line: string): Message | string {
  let parsed: unknown;
  try {
    parsed = JSON.parse(line);
  } catch {
    return errorLine(null, PARSE_ERROR, 'That line is not JSON. Send one JSON-RPC message a line.');
  }
  const message = (parsed ?? {}) as Message & { jsonrpc?: unknown };
  const hasBody = typeof message.method === 'string' || message.result !== undefined || message.error !== undefined;
  if (message.jsonrpc === '2.0' && hasBody) return message;
  const id = isId(message.id) ? message.id : null;
  return errorLine(id, INVALID_REQUEST, 'That is not one JSON-RPC 2.0 message: it needs jsonrpc and method.');
}

/** Clients write a request's id before or after its params, so the ends of an overlong line tell whom to answer. */
export function idFromEnds(head: string, tail: string): RequestId | null {
  const id =
    /^\s*\{[^{]*?"id"\s*:\s*(-?\d+|"[^"\\]*")/.exec(head)?.[1] ??
    /"id"\s*:\s*(-?\d+|"[^"\\]*")[^{}]*\}\s*$/.exec(tail)?.[1];
  if (id === undefined) return null;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
