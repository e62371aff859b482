/** Holding a page's outgoing WebSocket messages, while changes need the user's approval. */

/** `now` skips the queue, as a heartbeat must. `send` keeps the message's place in it. */
export type MessageVerdict = 'now' | 'send' | 'drop';

export interface SocketsApi {
  holdSockets(holds: boolean): void;
  decideMessage(id: number, verdict: MessageVerdict): void;
}

/** Called with a `SocketMessage` as JSON, for each message that is held. */
export const SOCKET_BINDING = 'perchSocketMessage';

export interface SocketMessage {
  id: number;
  url: string;
  /** The start of the message, decoded as UTF-8. */
  text: string;
  bytes: number;
}
