/** The messages that a page sends on its WebSockets, while the person is to be asked before changes. */

/** `now` overtakes the messages that wait, as a heartbeat must; `send` keeps its place among them. */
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
  /** Its start, read as UTF-8. */
  text: string;
  bytes: number;
}
