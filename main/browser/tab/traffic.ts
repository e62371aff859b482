import type { Protocol } from 'devtools-protocol';
import { BODY_READ_BINDING } from '#app/contract/page-loading.ts';
import { withoutHash } from '#app/addresses/url.ts';
import type { Problem } from '#app/interfaces/browser.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { clip } from '#app/base/text.ts';
import type { Cdp } from './cdp.ts';

const MAX_PROBLEMS = 200;
const MAX_PROBLEM_CHARS = 400;
const MAX_ORIGINS = 200;
const MAX_TRACKED = 2000;
const MAX_CHARSETS = 50;
const CHARSET = /;\s*charset\s*=\s*["']?([\w.:-]{1,40})/i;
/** These stay open by design, or change nothing that can be read. */
const UNAWAITED = new Set<string | undefined>([
  'EventSource',
  'WebSocket',
  'Ping',
  'Media',
  'Prefetch',
  'CSPViolationReport',
  'Manifest',
  'Preflight',
  'Other',
]);

interface Request {
  url: string;
  method: string;
  frameId?: string;
  loaderId: string;
  startedAt: number;
  awaited: boolean;
  /** Its response has come, but the page has not asked for the body. */
  unread?: boolean;
}

/** A tab's requests in flight, and what has gone wrong in it lately. */
export class Traffic {
  readonly problems: (Problem & { at: number; request?: Request })[] = [];
  /** When the current document was requested. */
  documentAt = 0;
  /** When a request last started or ended. */
  lastActiveAt = 0;
  /** The first uncaught error of the current document. */
  scriptError?: string;
  /** The origins that the current document has sent requests to. */
  readonly origins = new Set<string>();
  readonly #requests = new Map<string, Request>();
  /** Keyed by address. Electron gives a download's MIME type, but not its charset. */
  readonly #charsets = new Map<string, string>();

  constructor(cdp: Cdp, wake: () => void) {
    const end = (requestId: string): void => {
      // An unread response ends whenever it is collected as garbage, which is no sign of work.
      const wasUnread = this.#requests.get(requestId)?.unread;
      if (!this.#requests.delete(requestId) || wasUnread) return;
      this.lastActiveAt = performance.now();
      wake();
    };
    cdp.on('Network.requestWillBeSent', ({ requestId, request: { url, method }, type, frameId, loaderId }) => {
      if (this.#requests.size >= MAX_TRACKED) this.#forgetUnread();
      if (!url.startsWith('http') || !URL.canParse(url) || this.#requests.size >= MAX_TRACKED) return;
      if (this.origins.size < MAX_ORIGINS) this.origins.add(new URL(url).origin);
      this.lastActiveAt = performance.now();
      const startedAt = this.#requests.get(requestId)?.startedAt ?? this.lastActiveAt;
      // A worker's script (it has no loader) is not awaited: a shared worker's load ends unseen by the page.
      this.#requests.set(requestId, {
        url,
        method,
        frameId,
        loaderId,
        startedAt,
        awaited: !UNAWAITED.has(type) && (loaderId !== '' || type !== 'Script'),
      });
    });
    cdp.on('Network.responseReceived', ({ requestId, type, response }) => {
      if (type === 'Document') this.noteHeaders(response.url, response.headers);
      if (response.status >= 400 && type !== 'Other') this.#noteRequest(requestId, `status ${response.status}`);
      const request = this.#requests.get(requestId);
      if (type !== 'Fetch' || !request) return;
      const headers = Object.entries(response.headers).join('\n');
      if (response.status === 204 || /^content-length,0$/im.test(headers)) return end(requestId);
      // Chromium reports no end of a no-store body until the page reads it. Whether a worker does cannot be seen.
      if (!/^cache-control,.*no-store/im.test(headers) || (request.loaderId === '' && response.status < 400)) return;
      request.unread = true;
      this.lastActiveAt = performance.now();
      wake();
    });
    cdp.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== BODY_READ_BINDING) return;
      const request = [...this.#requests.values()].findLast(
        ({ url, unread }) => unread && withoutHash(url) === payload,
      );
      if (request) request.unread = false;
    });
    cdp.on('Network.dataReceived', ({ requestId }) => {
      // The first part comes whether or not it is read.
      if (this.#requests.get(requestId)?.unread) this.lastActiveAt = performance.now();
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => end(requestId));
    cdp.on('Network.loadingFailed', ({ requestId, errorText, canceled, blockedReason, corsErrorStatus }) => {
      const why = corsErrorStatus
        ? `CORS ${corsErrorStatus.corsError}`
        : errorText.replace('net::', '') || (blockedReason ?? '');
      if (!canceled && !why.startsWith('ERR_BLOCKED_BY_CLIENT')) this.#noteRequest(requestId, why);
      end(requestId);
    });
    cdp.on('Page.frameNavigated', ({ frame }, sessionId) => {
      const isTop = !frame.parentId && !sessionId;
      if (isTop) {
        this.documentAt = this.#requests.get(frame.loaderId)?.startedAt ?? performance.now();
        this.scriptError = undefined;
        this.origins.clear();
      }
      for (const [id, request] of this.#requests)
        if ((isTop || request.frameId === frame.id) && request.loaderId !== frame.loaderId) end(id);
    });
    cdp.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') for (const [id, request] of this.#requests) if (request.frameId === frameId) end(id);
    });
    cdp.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      const text = describeException(exceptionDetails);
      this.scriptError ??= text;
      this.note('exception', text);
    });
    cdp.on('Runtime.consoleAPICalled', ({ type, args }) => {
      if (type === 'error' || type === 'assert') this.note('console', args.map(describeValue).join(' '));
    });
  }

  /** How many requests that began since `time` may still change the page. */
  pendingSince(time = 0): number {
    return this.#requests
      .values()
      .reduce((count, { awaited, unread, startedAt }) => count + Number(awaited && !unread && startedAt >= time), 0);
  }

  awaits(method: string, url: string): boolean {
    return this.#requests.values().some((request) => request.method === method && request.url === url);
  }

  noteHeaders(url: string, headers: Record<string, string | string[]> = {}): void {
    const [, type] = Object.entries(headers).find(([name]) => /^content-type$/i.test(name)) ?? [];
    const charset = CHARSET.exec(String(type))?.[1];
    this.#charsets.delete(withoutHash(url));
    if (charset) this.#charsets.set(withoutHash(url), charset);
    if (this.#charsets.size > MAX_CHARSETS) this.#charsets.delete(this.#charsets.keys().next().value as string);
  }

  /** The charset that the server last declared for a document or a download. */
  charsetOf(url: string): string | undefined {
    return url.startsWith('data:') ? CHARSET.exec(url.split(',', 1).join())?.[1] : this.#charsets.get(withoutHash(url));
  }

  note(kind: Problem['kind'], text: string, request?: Request): void {
    this.problems.push({
      kind,
      request,
      at: performance.now(),
      text: clip(text.slice(0, 2 * MAX_PROBLEM_CHARS).replace(/\s+/g, ' '), MAX_PROBLEM_CHARS),
    });
    if (this.problems.length > MAX_PROBLEMS) this.problems.shift();
  }

  clear(): void {
    this.#requests.clear();
  }

  #forgetUnread(): void {
    for (const [id, { unread }] of this.#requests) if (unread) this.#requests.delete(id);
  }

  #noteRequest(requestId: string, outcome: string): void {
    const request = this.#requests.get(requestId);
    if (request) this.note('request', `${request.method} ${clip(redactUrl(request.url), 250)}: ${outcome}`, request);
  }
}

function describeValue(value: Protocol.Runtime.RemoteObject): string {
  return value.description?.split('\n    at ')[0] ?? String(value.value);
}

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception ? describeValue(exception) : text;
}
