import { SOCKET_BINDING, type MessageVerdict, type SocketMessage } from '#app/contract/page-sockets.ts';
import { ignore } from '#app/base/async.ts';
import type { Cdp } from './cdp.ts';
import type { Frame, Frames } from './frames.ts';

const MAX_READ_CHARS = 100_000;

export interface TabMessage extends Omit<SocketMessage, 'id'> {
  /** Sends or drops a held message. Absent if the message has been sent already. */
  decide?(this: void, verdict: MessageVerdict): void;
}

/** Reports what a tab sends on WebSockets, and can hold a frame's messages for a verdict. A worker's cannot be held. */
export class Sockets {
  readonly #cdp: Cdp;
  readonly #frames: Frames;
  readonly #open = new Map<string, { url: string; inWorker: boolean }>();
  #holds = false;
  /** When a message last came from a site. */
  lastHeardAt = 0;

  constructor(cdp: Cdp, frames: Frames, wake: () => void) {
    cdp.on('Network.webSocketFrameReceived', () => {
      this.lastHeardAt = performance.now();
      wake();
    });
    this.#cdp = cdp;
    this.#frames = frames;
  }

  get hasUnheld(): boolean {
    return this.#open.values().some(({ inWorker }) => inWorker);
  }

  serve(holds: boolean, hear: (message: TabMessage) => void): void {
    const cdp = this.#cdp;
    this.#holds = holds;
    cdp.on('Network.webSocketCreated', ({ requestId, url }, sessionId) => {
      const inWorker = sessionId !== undefined && !this.#frames.all.some((frame) => frame.sessionId === sessionId);
      this.#open.set(requestId, { url, inWorker });
      if (this.#holds) this.setHolding(true);
    });
    cdp.on('Network.webSocketClosed', ({ requestId }) => this.#open.delete(requestId));
    cdp.on('Page.frameNavigated', ({ frame }) => frame.parentId ?? this.#open.clear());
    cdp.on('Network.webSocketHandshakeResponseReceived', () => this.#holds && this.setHolding(true));
    cdp.on('Network.webSocketFrameSent', ({ requestId, response: { opcode, payloadData } }) => {
      const { url, inWorker } = this.#open.get(requestId) ?? {};
      if (!url || (this.#holds && !inWorker)) return;
      const start = payloadData.slice(0, MAX_READ_CHARS);
      const text = opcode === 1 ? start : Buffer.from(start, 'base64').toString();
      hear({ url, text, bytes: Buffer.byteLength(payloadData, opcode === 1 ? 'utf8' : 'base64') });
    });
    cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }, sessionId) => {
      if (name !== SOCKET_BINDING) return;
      const { id, ...message } = JSON.parse(payload) as SocketMessage;
      const frame = this.#frames.all.find(
        (each) => each.contextId === executionContextId && each.sessionId === sessionId,
      );
      if (frame && URL.canParse(message.url))
        hear({ ...message, decide: (verdict) => this.#tell(frame, 'decideMessage', id, verdict) });
    });
  }

  /** Needs no waiting: a frame handles commands in order, and so sees this before any later input. */
  setHolding(holds: boolean): void {
    if (holds || this.#holds) for (const frame of this.#frames.all) this.#tell(frame, 'holdSockets', holds);
    this.#holds = holds;
  }

  #tell({ uniqueContextId, sessionId }: Frame, name: string, ...args: unknown[]): void {
    const functionDeclaration = `(...args) => perch.${name}(...args)`;
    const values = args.map((value) => ({ value }));
    this.#cdp
      .send('Runtime.callFunctionOn', { uniqueContextId, functionDeclaration, arguments: values }, sessionId)
      .catch(ignore);
  }
}
