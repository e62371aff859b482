/** Decides which requests are writes, and names each one's operation, by which rules and recipes identify it. */
import { createHash } from 'node:crypto';
import type { Fact } from '#app/contract/confirmations.ts';
import { TOKEN_NAME } from '#app/contract/page-acting.ts';
import { SOCKET } from './receipt.ts';
import type { Content } from './request-body.ts';

export interface OutgoingRequest extends Content {
  method: string;
  url: URL;
  /** Header names are in lower case. */
  headers?: Record<string, string>;
  /** The text of a WebSocket message. */
  text?: string;
}

const OPERATION_FIELD =
  /^_{0,2}(action|act|do|op|operation|operationName|cmd|command|task|intent|call|route|rest_route|controller|sha256Hash|doc_?id|queryId|eventTarget)$|^_method$/i;
/** These select the operation only in JSON. In a form they are often plain data, such as a payment method. */
const RPC_FIELD = /^(\d+\.)?(params\.)?(method|model)$/;
const OPERATION_HEADERS = ['x-http-method-override', 'next-action', 'soapaction', 'x-amz-target'];
const MESSAGE_TYPE = /"(msg_type|type|event|action|method|op|cmd|command)"\s*:\s*"?([\w.:/-]{1,60})/g;
const HEARTBEAT = /^\W*(ping|pong|hb|heart_?beat|keep[-_]?alive)\W*$/i;
const MAX_OPERATION_FIELDS = 6;
/** A number this close to the current time is treated as a timestamp. */
const CLOCK_MS = 60_000;

export function queryFields(url: URL): Fact[] {
  return [...url.searchParams].map(([name, value]) => ({ name, value }));
}

export function mayWrite(method: string, resourceType: string): boolean {
  return !/^(GET|HEAD|OPTIONS)$/i.test(method) && resourceType !== 'ping' && resourceType !== 'cspReport';
}

export function isGraphqlQuery({ method, json }: Pick<OutgoingRequest, 'method' | 'json'>): boolean {
  const operations = json === undefined ? [] : ([json].flat() as Record<string, unknown>[]);
  return method === 'POST' && operations.length > 0 && operations.every((each) => onlyQueries(each ?? {}));
}

/** A POST that only asks the server for a redirect is not a write. Pages use one to reload at another fragment. */
export function isRedirectRequest({ method, url, fields }: OutgoingRequest): boolean {
  const [only, other] = fields.filter(({ name }) => !TOKEN_NAME.test(name));
  const leadsHere =
    only !== undefined && URL.parse(only.value, url)?.origin === url.origin && /^(\/|http)/.test(only.value);
  return method === 'POST' && /[/_-]redirect$/.test(url.pathname) && leadsHere && !other && !url.search;
}

function onlyQueries({ query, ...rest }: Record<string, unknown>): boolean {
  if (typeof query !== 'string' || Object.keys(rest).some((key) => !/^(variables|operationName|extensions)$/.test(key)))
    return false;
  const code = query.replace(/#[^\n\r]*/g, '');
  return /^\s*(\{|(query|fragment)\b[^]*\{)/.test(code) && !/\bmutation\b/.test(query);
}

/** The top-level fields of a GraphQL mutation. They say what it does, whereas its name is arbitrary and optional. */
function mutatedFields(query: string): string[] {
  let code = query.slice(0, 100_000).replace(/"(?:\\.|[^"\\])*"|#.*/g, '');
  for (let depth = 0; depth < 10; depth++) code = code.replace(/\([^()]*\)/g, ' ');
  const names: string[] = [];
  let depth = 0;
  for (const [token] of /\bmutation\b[^]*/.exec(code)?.[0].matchAll(/\w+\s*:|@?\w+|[{}]/g) ?? []) {
    if (token === '{') depth++;
    else if (token === '}') depth--;
    else if (depth === 1 && /^\w+$/.test(token)) names.push(token);
  }
  return names;
}

/** Whether a field selects the operation, like `action`, rather than supplying its data. */
export function selectsOperation(name: string): boolean {
  const inner = /^(\d+\.)?(extensions\.persistedQuery\.)?([^.[]*)(\[\w+\])?$/.exec(name)?.[3] ?? '';
  return OPERATION_FIELD.test(inner);
}

/** The type of a socket message. In an array it is the first item, or the fourth of five after a channel's numbers. */
function messageTypeOf(text: string, json: unknown): Fact[] {
  const named = [...text.matchAll(MESSAGE_TYPE)].map(([, name = '', value = '']) => ({ name, value }));
  const event: unknown = Array.isArray(json)
    ? json[json.length === 5 && !/^[a-z]/i.test(String(json[0])) ? 3 : 0]
    : undefined;
  return typeof event === 'string' && /^[a-z][\w.:/ -]+$/i.test(event)
    ? [{ name: 'event', value: event }, ...named]
    : named;
}

/** The parameters, fields and headers that select the request's operation. */
function operationFieldsOf({ method, url, fields, json, headers = {}, text = '' }: OutgoingRequest): Fact[] {
  if (method === SOCKET) return messageTypeOf(text, json);
  return [
    // A bare query such as `?delete` selects an operation too.
    ...queryFields(url).filter(
      ({ name, value }) => selectsOperation(name) || name === 'method' || (!value && /\?[a-z_-]+$/i.test(url.href)),
    ),
    ...fields.filter(({ name }) => selectsOperation(name) || (json !== undefined && RPC_FIELD.test(name))),
    ...fields
      .filter(({ name }) => /^(\d+\.)?query$/.test(name) && json !== undefined)
      .flatMap(({ value }) => mutatedFields(value).map((field) => ({ name: 'mutation', value: field }))),
    ...OPERATION_HEADERS.flatMap((name) => (headers[name] ? { name, value: headers[name] } : [])),
  ];
}

function digestOf(text: string): string {
  return `#${createHash('sha256').update(text).digest('hex').slice(0, 12)}`;
}

export function withoutIds(path: string): string {
  return path.replace(/(?<=[^/]\/|^\/)[^/ ]+/g, (segment) =>
    /^\d+$|\d{3}|[-_]\d+$|^(?=.*\d)[\da-f-]{8,}$|^(?=.*\d)(?=.*[a-z])\w{16,}$/i.test(segment) ? ':id' : segment,
  );
}

/** For example `POST https://shop.example/orders/:id action=refund`. `button` is the button that submitted the form. */
export function operationOf(request: OutgoingRequest, button?: string): string {
  const acts = operationFieldsOf(request).map(({ name, value }) => {
    const act = /^[\w.:/ -]{0,64}$/.test(value) ? withoutIds(value) : digestOf(value);
    return `${name.replace(/^\d+\.|extensions\.persistedQuery\./g, '')}=${act}`;
  });
  const distinct = [...new Set(acts)];
  return [
    request.method,
    request.url.origin + withoutIds(request.url.pathname),
    ...distinct.slice(0, MAX_OPERATION_FIELDS),
    ...(distinct.length > MAX_OPERATION_FIELDS ? [digestOf(distinct.join())] : []),
    ...(button ? [`by "${button.replace(/\d+/g, '#')}"`] : []),
  ].join(' ');
}

/** Removes the origin from a URL in `text` if it is the page's own. */
export function relativeTo(site: string, text: string): string {
  return site ? text.replace(`${site}/`, '/').replace(`${site.replace(/^http/, 'ws')}/`, '/') : text;
}

/** A hash that is the same for a write and its retries: it ignores tokens, timestamps and attempt counters. */
export function fingerprintOf({ method, url, fields, text }: OutgoingRequest): string {
  const volatile = /token|csrf|nonce|attempt|retr(y|ies)|^_$|(^|[._-])(ts?|time(stamp)?|(request|msg)_?id)$/i;
  const all = [...url.searchParams, ...fields.map(({ name, value }) => [name, value])];
  const kept = all.filter(([name = '']) => !volatile.test(name));
  const isNow = (digits: string): boolean => Math.abs(Number(digits.padEnd(13, '0')) - Date.now()) < CLOCK_MS;
  const whole = JSON.stringify([method, url.origin, url.pathname, kept, fields.length === 0 && text]);
  return digestOf(whole.replace(/(?<!\d)\d{10}(\d{3})?(?!\d)/g, (digits) => (isNow(digits) ? '' : digits)));
}

export function isHeartbeat(request: OutgoingRequest, bytes: number): boolean {
  const { text = '', fields } = request;
  const isSignal = bytes === 0 || /^\d(probe)?$|^\{\}$/.test(text) || (bytes <= 2 && !/[\w\r]/.test(text));
  const words = [text, ...operationFieldsOf(request).map(({ value }) => value)];
  const isBare = fields.length <= 5 && fields.every(({ value }) => value.length < 40);
  const inFields = fields.flatMap(({ name, value }) => (/^\d+$/.test(name) ? value : name));
  return isSignal || (isBare && [...words, ...inFields].some((word) => HEARTBEAT.test(word)));
}
