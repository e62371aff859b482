/** Relays held WebSocket messages, and the verdicts on them, between the page's world and the main process. */
import { SOCKET_BINDING, type SocketsApi } from '#app/contract/page-sockets.ts';
import { answer, ask, report } from './dom/channel.ts';

export const socketsApi: SocketsApi = {
  holdSockets: (holds) => void ask('hold-sockets', String(holds)),
  decideMessage: (id, verdict) => void ask('message-verdict', JSON.stringify([id, verdict])),
};

export function relaySocketMessages(): void {
  answer('socket-message', (message) => (report(SOCKET_BINDING, message), null));
}
