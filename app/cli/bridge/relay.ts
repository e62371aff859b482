import { existsSync } from 'node:fs';
import { messageOf } from '#app/base/failure.ts';
import { readHandshake } from '#app/files/handshake-cache.ts';
import type { Home } from '#app/files/home.ts';
import { appFile } from '../link/app-process.ts';
import { connectIfRunning, startAndConnect, whyClosed, type Link } from '../link/connect.ts';
import { readLines } from '../link/lines.ts';
import { printError } from '../terminal.ts';
import {
  APP_UNAVAILABLE,
  errorLine,
  isId,
  isWellFormedGreeting,
  lineOf,
  METHOD_NOT_FOUND,
  parseMessage,
  type Message,
  type RequestId,
} from './messages.ts';

const MAX_WAITING = 1000;
/** The id under which the client's `initialize` is sent again. The client never sees the answer. */
const OWN_INITIALIZE = 'perch-bridge:initialize';

interface Sent {
  line: string;
  message: Message;
}

/** Carries one client's messages to the app, across the app's restarts. It never sends a request twice. */
export class Relay {
  /** Resolves once the app has first been reached, or could not be started. */
  readonly firstAttempt: Promise<void>;
  readonly #home: Home;
  readonly #toClient: (line: string) => void;
  #link: Link | undefined;
  #connecting = false;
  /** The app was not running, and has been asked to start. */
  #starting = false;
  #waiting: Sent[] = [];
  readonly #inFlight = new Map<RequestId, Message>();
  /** The client's `initialize`, once answered. A restarted app needs to hear it too. */
  #greeting: Message | undefined;
  /** The app's last answer to `tools/list`, for when it is down and its cache is out of date. */
  #toolList: unknown;

  constructor(home: Home, toClient: (line: string) => void) {
    this.#home = home;
    this.#toClient = toClient;
    this.firstAttempt = this.#connect(true);
  }

  get greeted(): boolean {
    return this.#greeting !== undefined;
  }

  get isConnected(): boolean {
    return this.#link !== undefined;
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
    if (this.#starting && this.#answerFromCache(message)) return;
    if (this.#waiting.length >= MAX_WAITING) return this.#fail(message, 'Too many requests wait for Perch to start.');
    this.#waiting.push({ line, message });
    if (!this.#connecting) void this.#connect(this.#shouldStart());
  }

  /**
   * After the person has quit the app, only real work restarts it. After a crash, which leaves the socket's file, a
   * listing does too.
   */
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
      link = await connectIfRunning(mcpSocket);
      if (!link && (start || this.#shouldStart())) {
        this.#starting = true;
        this.#waiting = this.#waiting.filter(({ message }) => !this.#answerFromCache(message));
        link = await startAndConnect(this.#home, mcpSocket);
      }
    } catch (error) {
      why = messageOf(error);
      printError(why);
    }
    this.#connecting = this.#starting = false;
    if (link) this.#attach(link);
    for (const sent of this.#waiting.splice(0)) {
      if (link) this.#send(link, sent);
      else this.#answerWithoutApp(sent.message, why);
    }
  }

  #attach(link: Link): void {
    this.#link = link;
    readLines(link.socket, (line) => this.#fromApp(line));
    link.socket.once('close', () => void this.#onClose(link));
    if (!this.#greeting) return;
    link.socket.write(`${lineOf({ ...this.#greeting, id: OWN_INITIALIZE })}\n`);
    link.socket.write(`${lineOf({ method: 'notifications/initialized' })}\n`);
  }

  #send(link: Link, { line, message }: Sent): void {
    if (message.method && isId(message.id)) this.#inFlight.set(message.id, message);
    link.socket.write(`${line}\n`);
  }

  #fromApp(line: string): void {
    const message = parseMessage(line);
    // The app died halfway through a line.
    if (typeof message === 'string') return;
    const { id, method, result } = message;
    if (id === OWN_INITIALIZE) return;
    const request = !method && isId(id) ? this.#inFlight.get(id) : undefined;
    if (request) this.#forget(request.id);
    if (request?.method === 'initialize' && result) this.#greeting = request;
    if (request?.method === 'tools/list' && result) this.#toolList = result;
    this.#toClient(line);
  }

  async #onClose(link: Link): Promise<void> {
    this.#link = undefined;
    const lost = [...this.#inFlight.values()];
    if (lost.length === 0) return;
    const why = await whyClosed(link);
    const advice = 'The call was not repeated, and may have taken effect: check before you try again.';
    for (const request of lost) {
      if (!isId(request.id) || !this.#inFlight.delete(request.id)) continue;
      this.#answerWithoutApp(request, request.method === 'tools/call' ? `${why} ${advice}` : why);
    }
  }

  #forget(id: RequestId | null | undefined): void {
    if (!isId(id)) return;
    this.#inFlight.delete(id);
    this.#waiting = this.#waiting.filter(({ message }) => message.id !== id);
  }

  /** Spares the client the wait for the app's start. False if only the app can answer. */
  #answerFromCache(message: Message): boolean {
    const { id, method, params } = message;
    // The app hears it after the greeting, when the link is made.
    if (method === 'notifications/initialized') return this.greeted;
    if (!isId(id) || (method !== 'initialize' && method !== 'tools/list')) return false;
    const cached = readHandshake(this.#home, appFile());
    if (!cached || !(method === 'initialize' ? isWellFormedGreeting(message) : this.greeted)) return false;
    if (method === 'initialize') this.#greeting = message;
    const { protocolVersions: known, initialize, toolList } = cached;
    const protocolVersion = known.find((version) => version === params?.protocolVersion) ?? known[0];
    this.#toClient(lineOf({ id, result: method === 'initialize' ? { protocolVersion, ...initialize } : toolList }));
    return true;
  }

  #answerWithoutApp(message: Message, why: string): void {
    if (message.method === 'tools/list' && this.#answerFromCache(message)) return;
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
