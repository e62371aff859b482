import type { MessageVerdict } from '#app/contract/page-sockets.ts';
import { answer, ask } from '../dom/channel.ts';

const MAX_TOLD = 100_000;

type Data = Parameters<WebSocket['send']>[0];

interface Waiting {
  id?: number;
  go(): void;
  verdict?: MessageVerdict;
}

/** The browser can hold a request but not a socket's message, so while holding is on, messages wait here for a verdict. */
export function watchSockets(): void {
  const queues = new Map<WebSocket, Waiting[]>();
  let holds = false;
  let lastId = 0;

  const advance = (socket: WebSocket, queue: Waiting[]): void => {
    while (queue[0]?.verdict) {
      const next = queue.shift();
      if (next?.verdict === 'send') next.go();
    }
    if (queue.length === 0) queues.delete(socket);
  };
  answer('hold-sockets', (detail) => String((holds = detail === 'true')));
  answer('message-verdict', (detail) => {
    const [id, verdict] = JSON.parse(detail) as [number, MessageVerdict];
    for (const [socket, queue] of queues) {
      const message = queue.find((each) => each.id === id);
      if (!message) continue;
      message.verdict = verdict;
      if (verdict === 'now') message.go();
      advance(socket, queue);
    }
    return null;
  });

  const { prototype } = WebSocket;
  prototype.send = new Proxy(Reflect.get(prototype, 'send'), {
    apply(send, socket: WebSocket, args: [Data]) {
      if (!holds || args.length < 1 || socket.readyState !== WebSocket.OPEN) return send.apply(socket, args);
      const [id, data] = [++lastId, copyOf(args[0])];
      queues.set(socket, [...(queues.get(socket) ?? []), { id, go: () => send.call(socket, data) }]);
      ask('socket-message', JSON.stringify({ id, url: socket.url, ...describe(data) }));
    },
  });
  prototype.close = new Proxy(Reflect.get(prototype, 'close'), {
    apply(close, socket: WebSocket, args: []) {
      const go = (): void => close.apply(socket, args);
      if (!queues.get(socket)?.push({ go, verdict: 'send' })) go();
    },
  });
}

/** The page may fill its buffer anew as soon as `send` has returned. */
function copyOf(data: Data): string | Blob | Uint8Array<ArrayBuffer> {
  if (data instanceof Blob) return data;
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? new Uint8Array(data).slice() : `${data as string}`;
}

function describe(data: ReturnType<typeof copyOf>): { text: string; bytes: number } {
  if (data instanceof Blob) return { text: '', bytes: data.size };
  const start = data.slice(0, MAX_TOLD);
  return { text: typeof start === 'string' ? start : new TextDecoder().decode(start), bytes: data.length };
}
