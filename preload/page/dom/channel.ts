/**
 * Messages between the page's world and the isolated world. They share only the DOM, so these are synchronous events.
 */

export type Topic =
  | 'busy'
  | 'building'
  | 'second-timers'
  | 'action'
  | 'body-read'
  | 'editor-text'
  | 'prompt'
  | 'passkey'
  | 'handled-sheets'
  | 'wiring'
  | 'shadows'
  | SocketTopic
  | TransferTopic;
type SocketTopic = 'hold-sockets' | 'socket-message' | 'message-verdict';
type TransferTopic =
  'copy' | 'copy-selection' | 'ask-for-clipboard' | 'clipboard' | 'print' | 'is-secret' | 'took-drop';

const REPLY = 'perch:reply';
const LISTEN_AGAIN = 'perch:listen-again';
const listeners: [string, EventListener][] = [];

/** Sends a request to the other world and returns its reply, or `null` if there is none. */
export function ask(topic: Topic, detail = '', target: EventTarget = window): string | null {
  let answer: string | null | undefined;
  const onReply = (event: Event): void => {
    answer = (event as CustomEvent<string | null>).detail;
  };
  const view = (target as Partial<Node>).ownerDocument?.defaultView ?? window;
  view.addEventListener(REPLY, onReply);
  const send = (): unknown => target.dispatchEvent(new CustomEvent(`perch:${topic}`, { detail, composed: true }));
  send();
  // `document.open()` may have removed the other world's listeners. Those on `performance` survive it.
  if (answer === undefined && view.performance.dispatchEvent(new Event(LISTEN_AGAIN))) send();
  view.removeEventListener(REPLY, onReply);
  return typeof answer === 'string' ? answer : null;
}

/** Handles the other world's `ask` calls on a topic. */
export function answer(
  topic: Topic,
  respond: (detail: string, target: EventTarget | undefined) => string | null,
): void {
  listen(`perch:${topic}`, (event) => {
    const detail = respond((event as CustomEvent<string>).detail, event.composedPath()[0]);
    dispatchEvent(new CustomEvent(REPLY, { detail }));
  });
}

/** Adds a capturing listener on the window, which runs before any of the page's own. */
export function listen(type: string, listener: EventListener): void {
  listeners.push([type, listener]);
  addEventListener(type, listener, true);
}

/** Restores the listeners after `document.open()`, which removes them all from the window. */
export function listenAgain(): void {
  for (const [type, listener] of listeners) addEventListener(type, listener, true);
}

performance.addEventListener(LISTEN_AGAIN, listenAgain);

/** Sends a message to the main process, through a binding that the debugger added to the isolated world. */
export function report(binding: string, payload: string): void {
  (globalThis as unknown as Record<string, ((payload: string) => void) | undefined>)[binding]?.(payload);
}
