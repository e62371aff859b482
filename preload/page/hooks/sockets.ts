import type { MessageVerdict } from '#app/contract/page-sockets.ts';
import { answer, ask } from '../dom/channel.ts';

const MAX_REPORTED_LENGTH = 100_000;

type Data = Parameters<WebSocket['send']>[0];

interface QueuedMessage {
  id?: number;
  run(): void;
  verdict?: MessageVerdict;
}

/** The browser can pause requests but not WebSocket messages, so while holding is on they queue here for a verdict. */
export function watchSockets(): void {
  const queues = new Map<WebSocket, QueuedMessage[]>();
  let isHolding = false;
  let lastId = 0;

  const advance = (socket: WebSocket, queue: QueuedMessage[]): void => {
    while (queue[0]?.verdict) {
      const next = queue.shift();
      if (next?.verdict === 'send') next.run();
    }
    if (queue.length === 0) queues.delete(socket);
  };
  answer('hold-sockets', (detail) => String((isHolding = detail === 'true')));
  answer('message-verdict', (detail) => {
    const [id, verdict] = JSON.parse(detail) as [number, MessageVerdict];
    for (const [socket, queue] of queues) {
      const message = queue.find((each) => each.id === id);
      if (!message) continue;
      message.verdict = verdict;
      if (verdict === 'now') message.run();
      advance(socket, queue);
    }
    return null;
  });

  const { prototype } = WebSocket;
  prototype.send = new Proxy(Reflect.get(prototype, 'send'), {
    apply(send, socket: WebSocket, args: [Data]) {
      if (!isHolding || args.length < 1 || socket.readyState !== WebSocket.OPEN) return send.apply(socket, args);
      const [id, data] = [++lastId, copyOf(args[0])];
      queues.set(socket, [...(queues.get(socket) ?? []), { id, run: () => send.call(socket, data) }]);
      ask('socket-message', JSON.stringify({ id, url: socket.url, ...describe(data) }));
    },
  });
  prototype.close = new Proxy(Reflect.get(prototype, 'close'), {
    apply(close, socket: WebSocket, args: []) {
      const run = (): void => close.apply(socket, args);
      if (!queues.get(socket)?.push({ run, verdict: 'send' })) run();
    },
  });
}

/** The page may reuse its buffer as soon as `send` returns. */
function copyOf(data: Data): string | Blob | Uint8Array<ArrayBuffer> {
  if (data instanceof Blob) return data;
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? new Uint8Array(data).slice() : `${data as string}`;
}

function describe(data: ReturnType<typeof copyOf>): { text: string; bytes: number } {
  if (data instanceof Blob) return { text: '', bytes: data.size };
  const start = data.slice(0, MAX_REPORTED_LENGTH);
  return { text: typeof start === 'string' ? start : new TextDecoder().decode(start), bytes: data.length };
}
