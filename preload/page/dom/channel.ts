/** The two worlds of a page share only its DOM, so they talk by events, which are delivered at once. */

export type Topic =
  | 'busy'
  | 'building'
  | 'action'
  | 'body-read'
  | 'editor-text'
  | 'prompt'
  | 'passkey'
  | 'handled-sheets'
  | 'wiring'
  | 'shadows'
  | ('hold-sockets' | 'socket-message' | 'message-verdict')
  | TransferTopic;
type TransferTopic =
  'copy' | 'copy-selection' | 'ask-for-clipboard' | 'clipboard' | 'print' | 'is-secret' | 'took-drop';

const REPLY = 'perch:reply';
const LISTEN_AGAIN = 'perch:listen-again';
const listeners: [string, EventListener][] = [];

export function ask(topic: Topic, detail = '', target: EventTarget = window): string | null {
  let answer: string | null | undefined;
  const hear = (event: Event): void => {
    answer = (event as CustomEvent<string | null>).detail;
  };
  const view = (target as Partial<Node>).ownerDocument?.defaultView ?? window;
  view.addEventListener(REPLY, hear);
  const put = (): unknown => target.dispatchEvent(new CustomEvent(`perch:${topic}`, { detail, composed: true }));
  put();
  // The other world may have lost its listeners to `document.open()`, which spares those of `performance`.
  if (answer === undefined && view.performance.dispatchEvent(new Event(LISTEN_AGAIN))) put();
  view.removeEventListener(REPLY, hear);
  return typeof answer === 'string' ? answer : null;
}

export function answer(
  topic: Topic,
  respond: (detail: string, target: EventTarget | undefined) => string | null,
): void {
  listen(`perch:${topic}`, (event) => {
    const detail = respond((event as CustomEvent<string>).detail, event.composedPath()[0]);
    dispatchEvent(new CustomEvent(REPLY, { detail }));
  });
}

/** Hears an event before any of the page's listeners can. */
export function listen(type: string, listener: EventListener): void {
  listeners.push([type, listener]);
  addEventListener(type, listener, true);
}

/** `document.open()` removes every listener from the window. */
export function listenAgain(): void {
  for (const [type, listener] of listeners) addEventListener(type, listener, true);
}

performance.addEventListener(LISTEN_AGAIN, listenAgain);

/** Tells the main process, by a function that the debugger has put into the isolated world. */
export function report(binding: string, payload: string): void {
  (globalThis as unknown as Record<string, ((payload: string) => void) | undefined>)[binding]?.(payload);
}
