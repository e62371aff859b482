/** The two worlds of a page share only its DOM, so they talk by events, which are delivered at once. */

export type Topic = 'busy' | 'action' | 'body-read' | 'editor-text' | 'prompt';

const REPLY = 'perch:reply';
const listeners: [string, EventListener][] = [];

export function ask(topic: Topic, detail = '', target: EventTarget = window): string | null {
  let answer: string | null = null;
  const hear = (event: Event): void => {
    answer = (event as CustomEvent<string | null>).detail;
  };
  addEventListener(REPLY, hear);
  target.dispatchEvent(new CustomEvent(`perch:${topic}`, { detail, composed: true }));
  removeEventListener(REPLY, hear);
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

/** Tells the main process, by a function that the debugger has put into the isolated world. */
export function report(binding: string, payload: string): void {
  (globalThis as unknown as Record<string, ((payload: string) => void) | undefined>)[binding]?.(payload);
}
