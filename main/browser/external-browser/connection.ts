import { EventEmitter, once } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { abortable, ignore } from '#app/base/async.ts';
import type { Method, Params, Reply } from '../tab/cdp.ts';
import type { BrowserRun } from './browser-run.ts';

interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
  sessionId?: string;
}

type Events = { [Name in keyof ProtocolMapping.Events]: [ProtocolMapping.Events[Name][0]] };

/** A DevTools protocol connection to an external browser. */
export class Connection extends EventEmitter<Events> {
  readonly #write: (text: string) => void;
  readonly #ended = new AbortController();
  readonly #signal: AbortSignal;
  readonly #waiting = new Map<number, (message: Message) => void>();
  #lastId = 0;

  /** Uses the child's pipes, which, unlike a port, no other process can reach. */
  static overPipes(run: BrowserRun, signal: AbortSignal): Connection {
    const [input, output] = run.pipes;
    const connection = new Connection((text) => input.write(`${text}\0`), signal);
    void run.ended.then(() => connection.#ended.abort(new Error('it ended')));
    input.on('error', ignore);
    let unfinished = '';
    output
      .on('error', ignore)
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        const [first = '', ...rest] = chunk.split('\0');
        const texts = [unfinished + first, ...rest];
        unfinished = texts.pop() ?? '';
        for (const text of texts) connection.#receive(text);
      });
    return connection;
  }

  static overSocket(socket: WebSocket, signal: AbortSignal): Connection {
    const connection = new Connection((text) => socket.send(text), signal);
    void once(socket, 'close').then(() => connection.#ended.abort(new Error('it ended the connection')), ignore);
    socket.addEventListener('message', ({ data }) => connection.#receive(String(data)));
    return connection;
  }

  private constructor(write: (text: string) => void, signal: AbortSignal) {
    super();
    this.#write = write;
    this.#signal = AbortSignal.any([signal, this.#ended.signal]);
  }

  async send<Name extends Method>(method: Name, params?: Params<Name>, sessionId?: string): Promise<Reply<Name>> {
    const id = ++this.#lastId;
    const answered = new Promise<Message>((resolve) => this.#waiting.set(id, resolve));
    this.#write(JSON.stringify({ id, method, params, sessionId }));
    const { result, error } = await abortable(answered, this.#signal).finally(() => this.#waiting.delete(id));
    if (error) throw new Error(`it refused ${method}`);
    return result as Reply<Name>;
  }

  /** Returns the new page's session id. A `hidden` page has no window, and closes with the connection. */
  async openPage(hidden = false): Promise<string> {
    const where = hidden && { hidden, background: true };
    const { targetId } = await this.send('Target.createTarget', { url: 'about:blank', ...where });
    return (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
  }

  #receive(text: string): void {
    let message: Message;
    try {
      message = JSON.parse(text) as Message;
    } catch {
      // The parser's own message would quote what it read, which may be a cookie.
      return this.#ended.abort(new Error('its answer made no sense'));
    }
    if (message.method?.includes('.')) (this as EventEmitter).emit(message.method, message.params);
    else this.#waiting.get(message.id ?? 0)?.(message);
  }
}
