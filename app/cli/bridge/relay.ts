import { existsSync } from 'node:fs';
import { messageOf } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';
import { connectIfRunning, connectOrStart, whyClosed, type Link } from '../link/connect.ts';
import { readLines } from '../link/lines.ts';
import { printError } from '../terminal.ts';
import {
  APP_UNAVAILABLE,
  errorLine,
  isId,
  lineOf,
  METHOD_NOT_FOUND,
  parseMessage,
  type Message,
  type RequestId,
} from './messages.ts';

const MAX_WAITING = 1000;
/** The ids of the bridge's own requests, whose answers the client never sees. */
const OWN_INITIALIZE = 'perch-bridge:initialize';
const OWN_TOOL_LIST = 'perch-bridge:tools';

interface Sent {
  line: string;
  message: Message;
}

/** Carries one client's messages to the app, across the app's restarts. It never sends a request twice. */
export class Relay {
  readonly #home: Home;
  readonly #toClient: (line: string) => void;
  #link: Link | undefined;
  #connecting = false;
  #waiting: Sent[] = [];
  readonly #inFlight = new Map<RequestId, Message>();
  /** The client's `initialize`, once answered. A restarted app needs to hear it too. */
  #greeting: Message | undefined;
  /** Answers `tools/list` while the app is down. */
  #toolList: unknown;

  constructor(home: Home, toClient: (line: string) => void) {
    this.#home = home;
    this.#toClient = toClient;
    void this.#connect(true);
  }

  get greeted(): boolean {
    return this.#greeting !== undefined;
  }

  get owesAnswers(): boolean {
    return this.#inFlight.size > 0 || this.#waiting.some(({ message }) => isId(message.id));
  }

  fromClient(line: string): void {
    const message = parseMessage(line);
    if (typeof message === 'string') return this.#toClient(message);
    // A client's probe for MCP 2026-07-28 has little patience, and this answer makes it fall back to `initialize`.
    if (message.method === 'server/discover' && isId(message.id))
      return this.#toClient(errorLine(message.id, METHOD_NOT_FOUND, 'Method not found'));
    if (message.method === 'notifications/cancelled') this.#forget(message.params?.requestId);
    if (this.#link) return this.#send(this.#link, { line, message });
    if (this.#waiting.length >= MAX_WAITING) return this.#fail(message, 'Too many requests wait for Perch to start.');
    this.#waiting.push({ line, message });
    if (!this.#connecting) void this.#connect(this.#shouldStart());
  }

  /** Quit stands until there is work to do. A crash is no such wish, and it leaves the socket's file behind. */
  #shouldStart(): boolean {
    return this.#waiting.some(
      ({ message: { method } }) =>
        method === 'tools/call' ||
        method === 'initialize' ||
        (method === 'tools/list' && !this.#toolList && existsSync(this.#home.mcpSocket)),
    );
  }

  async #connect(start: boolean): Promise<void> {
    const { mcpSocket } = this.#home;
    this.#connecting = true;
    let link: Link | undefined;
    let why = 'Perch is not running. It starts again with the next tool call.';
    try {
      link = start ? undefined : await connectIfRunning(mcpSocket);
      if (!link && (start || this.#shouldStart())) link = await connectOrStart(this.#home, mcpSocket);
    } catch (error) {
      why = messageOf(error);
      printError(why);
    }
    this.#connecting = false;
    if (link) this.#attach(link);
    for (const sent of this.#waiting.splice(0)) {
      if (link) this.#send(link, sent);
      else this.#answerAlone(sent.message, why);
    }
  }

  #attach(link: Link): void {
    this.#link = link;
    readLines(link.socket, (line) => this.#fromApp(link, line));
    link.socket.once('close', () => void this.#onClose(link));
    if (!this.#greeting) return;
    link.socket.write(`${lineOf({ ...this.#greeting, id: OWN_INITIALIZE })}\n`);
    link.socket.write(`${lineOf({ method: 'notifications/initialized' })}\n`);
  }

  #send(link: Link, { line, message }: Sent): void {
    if (message.method && isId(message.id)) this.#inFlight.set(message.id, message);
    link.socket.write(`${line}\n`);
  }

  #fromApp(link: Link, line: string): void {
    const message = parseMessage(line);
    // The app died halfway through a line.
    if (typeof message === 'string') return;
    const { id, method, result } = message;
    if (id === OWN_TOOL_LIST) this.#toolList = result;
    if (id === OWN_TOOL_LIST || id === OWN_INITIALIZE) return;
    const request = !method && isId(id) ? this.#inFlight.get(id) : undefined;
    if (request) this.#forget(request.id);
    if (request?.method === 'initialize' && result) this.#greeting = request;
    if (request?.method === 'tools/list' && result) this.#toolList = result;
    this.#toClient(line);
    if (request?.method === 'tools/call' && !this.#toolList) {
      link.socket.write(`${lineOf({ id: OWN_TOOL_LIST, method: 'tools/list' })}\n`);
    }
  }

  async #onClose(link: Link): Promise<void> {
    this.#link = undefined;
    const lost = [...this.#inFlight.values()];
    if (lost.length === 0) return;
    const why = await whyClosed(link);
    const advice = 'The call was not repeated, and may have taken effect: check before you try again.';
    for (const request of lost) {
      if (!isId(request.id) || !this.#inFlight.delete(request.id)) continue;
      this.#answerAlone(request, request.method === 'tools/call' ? `${why} ${advice}` : why);
    }
  }

  #forget(id: RequestId | null | undefined): void {
    if (!isId(id)) return;
    this.#inFlight.delete(id);
    this.#waiting = this.#waiting.filter(({ message }) => message.id !== id);
  }

  #answerAlone(message: Message, why: string): void {
    const result = message.method === 'ping' ? {} : message.method === 'tools/list' ? this.#toolList : undefined;
    if (result && isId(message.id)) this.#toClient(lineOf({ id: message.id, result }));
    else this.#fail(message, why);
  }

  #fail({ id, method }: Message, why: string): void {
    if (!method || !isId(id)) return;
    if (method !== 'tools/call') return this.#toClient(errorLine(id, APP_UNAVAILABLE, why));
    // As a tool's result, because some clients hide protocol errors from the model.
    const text = `ok: false\nerror: app_unavailable\nmessage: ${why}`;
    this.#toClient(lineOf({ id, result: { isError: true, content: [{ type: 'text', text }] } }));
  }
}
