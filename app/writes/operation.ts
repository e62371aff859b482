/** Which requests are writes, and which operation each one is. Rules and recipes know a write by its operation. */
import { createHash } from 'node:crypto';
import type { Fact } from '#app/contract/confirmations.ts';
import { TOKEN_NAME } from '#app/contract/page-acting.ts';
import { SOCKET } from './receipt.ts';
import type { Content } from './content.ts';

export interface Outgoing extends Content {
  method: string;
  url: URL;
  /** With their names in lower case. */
  headers?: Record<string, string>;
  /** Of a socket's message. */
  text?: string;
}

const ACT_FIELD =
  /^_{0,2}(action|act|do|op|operation|operationName|cmd|command|task|intent|call|route|rest_route|controller|sha256Hash|doc_?id|queryId|eventTarget)$|^_method$/i;
/** In a form these are as often a record's own values, such as a way to pay. */
const RPC_FIELD = /^(\d+\.)?(params\.)?(method|model)$/;
const ACT_HEADERS = ['x-http-method-override', 'next-action', 'soapaction', 'x-amz-target'];
const MESSAGE_ACT = /"(msg_type|type|event|action|method|op|cmd|command)"\s*:\s*"?([\w.:/-]{1,60})/g;
const HEARTBEAT = /^\W*(ping|pong|hb|heart_?beat|keep[-_]?alive)\W*$/i;
const MAX_ACTS = 6;
/** A number this near to the present time is taken to be it. */
const CLOCK_MS = 60_000;

export function mayWrite(method: string, resourceType: string): boolean {
  return !/^(GET|HEAD|OPTIONS)$/i.test(method) && resourceType !== 'ping' && resourceType !== 'cspReport';
}

export function isGraphqlQuery({ method, json }: Pick<Outgoing, 'method' | 'json'>): boolean {
  const operations = json === undefined ? [] : ([json].flat() as Record<string, unknown>[]);
  return method === 'POST' && operations.length > 0 && operations.every((each) => onlyQueries(each ?? {}));
}

/** A page cannot reload itself at another fragment, so some ask their server for a redirect. That is a link, and no write. */
export function isRedirectRequest({ method, url, fields }: Outgoing): boolean {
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

/** A mutation's name is the page's to choose, or to leave out. The fields at its top are what it does. */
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

/** Whether a field says what is to be done, rather than with what. */
export function namesTheAct(name: string): boolean {
  const inner = /^(\d+\.)?(extensions\.persistedQuery\.)?([^.[]*)(\[\w+\])?$/.exec(name)?.[3] ?? '';
  return ACT_FIELD.test(inner);
}

/** A message that is a list names its act first, or fourth of five where it has a channel's numbers ahead of that. */
function messageActs(text: string, json: unknown): Fact[] {
  const named = [...text.matchAll(MESSAGE_ACT)].map(([, name = '', value = '']) => ({ name, value }));
  const event: unknown = Array.isArray(json)
    ? json[json.length === 5 && !/^[a-z]/i.test(String(json[0])) ? 3 : 0]
    : undefined;
  return typeof event === 'string' && /^[a-z][\w.:/ -]+$/i.test(event)
    ? [{ name: 'event', value: event }, ...named]
    : named;
}

function actsOf({ method, url, fields, json, headers = {}, text = '' }: Outgoing): Fact[] {
  if (method === SOCKET) return messageActs(text, json);
  const inQuery = [...url.searchParams].map(([name, value]) => ({ name, value }));
  return [
    // A query such as `?delete` is an act with no value.
    ...inQuery.filter(
      ({ name, value }) => namesTheAct(name) || name === 'method' || (!value && /\?[a-z_-]+$/i.test(url.href)),
    ),
    ...fields.filter(({ name }) => namesTheAct(name) || (json !== undefined && RPC_FIELD.test(name))),
    ...fields
      .filter(({ name }) => /^(\d+\.)?query$/.test(name) && json !== undefined)
      .flatMap(({ value }) => mutatedFields(value).map((field) => ({ name: 'mutation', value: field }))),
    ...ACT_HEADERS.flatMap((name) => (headers[name] ? { name, value: headers[name] } : [])),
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

/** Such as `POST https://shop.example/orders/:id action=refund`. `button` is the one that submitted its form. */
export function operationOf(request: Outgoing, button?: string): string {
  const acts = actsOf(request).map(({ name, value }) => {
    const act = /^[\w.:/ -]{0,64}$/.test(value) ? withoutIds(value) : digestOf(value);
    return `${name.replace(/^\d+\.|extensions\.persistedQuery\./g, '')}=${act}`;
  });
  const distinct = [...new Set(acts)];
  return [
    request.method,
    request.url.origin + withoutIds(request.url.pathname),
    ...distinct.slice(0, MAX_ACTS),
    ...(distinct.length > MAX_ACTS ? [digestOf(distinct.join())] : []),
    ...(button ? [`by "${button.replace(/\d+/g, '#')}"`] : []),
  ].join(' ');
}

/** Leaves out the origin where it is the page's own. */
export function seenFrom(site: string, text: string): string {
  return site ? text.replace(`${site}/`, '/').replace(`${site.replace(/^http/, 'ws')}/`, '/') : text;
}

/** The same for a write and its retry, which may have a new token, time or number of attempt. */
export function identityOf({ method, url, fields, text }: Outgoing): string {
  const passing = /token|csrf|nonce|attempt|retr(y|ies)|^_$|(^|[._-])(ts?|time(stamp)?|(request|msg)_?id)$/i;
  const all = [...url.searchParams, ...fields.map(({ name, value }) => [name, value])];
  const kept = all.filter(([name = '']) => !passing.test(name));
  const isNow = (digits: string): boolean => Math.abs(Number(digits.padEnd(13, '0')) - Date.now()) < CLOCK_MS;
  const whole = JSON.stringify([method, url.origin, url.pathname, kept, fields.length === 0 && text]);
  return digestOf(whole.replace(/(?<!\d)\d{10}(\d{3})?(?!\d)/g, (digits) => (isNow(digits) ? '' : digits)));
}

export function isHeartbeat(request: Outgoing, bytes: number): boolean {
  const { text = '', fields } = request;
  const isSignal = bytes === 0 || /^\d(probe)?$|^\{\}$/.test(text) || (bytes <= 2 && !/[\w\r]/.test(text));
  const words = [text, ...actsOf(request).map(({ value }) => value)];
  const isBare = fields.length <= 5 && fields.every(({ value }) => value.length < 40);
  const inFields = fields.flatMap(({ name, value }) => (/^\d+$/.test(name) ? value : name));
  return isSignal || (isBare && [...words, ...inFields].some((word) => HEARTBEAT.test(word)));
}
