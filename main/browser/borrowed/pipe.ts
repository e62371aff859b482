import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import { abortable, ignore } from '../../../app/core/waiting.ts';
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

/** The DevTools protocol over a child's own pipes, which no other process can reach as it could a port. */
export class Pipe extends EventEmitter<{ paused: [Protocol.Fetch.RequestPausedEvent, sessionId?: string] }> {
  readonly #write: (text: string) => void;
  readonly #signal: AbortSignal;
  readonly #waiting = new Map<number, (message: Message) => void>();
  #lastId = 0;

  constructor(run: BrowserRun, signal: AbortSignal) {
    super();
    const [input, output] = run.pipes;
    const ended = new AbortController();
    void run.ended.then(() => ended.abort(new Error('it ended')));
    this.#signal = AbortSignal.any([signal, ended.signal]);
    this.#write = (text) => input.write(text);
    input.on('error', ignore);
    let unfinished = '';
    output
      .on('error', ignore)
      .setEncoding('utf8')
      .on('data', (chunk: string) => {
        const [first = '', ...rest] = chunk.split('\0');
        const texts = [unfinished + first, ...rest];
        unfinished = texts.pop() ?? '';
        try {
          for (const text of texts) this.#receive(JSON.parse(text) as Message);
        } catch {
          // The parser's own message would quote what it read, which may be a cookie.
          ended.abort(new Error('its answer made no sense'));
        }
      });
  }

  async send<Name extends Method>(method: Name, params?: Params<Name>, sessionId?: string): Promise<Reply<Name>> {
    const id = ++this.#lastId;
    const answered = new Promise<Message>((resolve) => this.#waiting.set(id, resolve));
    this.#write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await abortable(answered, this.#signal).finally(() => this.#waiting.delete(id));
    if (error) throw new Error(`it refused ${method}`);
    return result as Reply<Name>;
  }

  /** Gives the new page's session. */
  async openPage(): Promise<string> {
    const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
    return (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
  }

  #receive(message: Message): void {
    if (message.method === 'Fetch.requestPaused')
      this.emit('paused', message.params as Protocol.Fetch.RequestPausedEvent, message.sessionId);
    else this.#waiting.get(message.id ?? 0)?.(message);
  }
}
