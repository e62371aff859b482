/** Keeps the messages that a page showed in the middle of an action, or as it left for another page. */
import { MESSAGES_BINDING, type Message } from '#app/contract/page-recipes.ts';
import { tellsResult } from '#app/steps/site-messages.ts';
import type { Cdp } from './cdp.ts';

const MAX_KEPT = 60;

export class PassingMessages {
  /** Only those that tell of a success or an error, each with the time when it was last seen. */
  #results: { message: Message; at: number }[] = [];

  constructor(cdp: Cdp) {
    cdp.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== MESSAGES_BINDING) return;
      const shown = (JSON.parse(payload) as Message[]).filter(tellsResult);
      const others = this.#results.filter(({ message }) => !isAmong(shown, message));
      this.#results = [...others, ...shown.map((message) => ({ message, at: performance.now() }))].slice(-MAX_KEPT);
    });
  }

  resultsSince(time: number, except: Message[]): Message[] {
    return this.#results
      .filter(({ at, message }) => at >= time && !isAmong(except, message))
      .map(({ message }) => message);
  }
}

function isAmong(messages: Message[], { text }: Message): boolean {
  return messages.some((each) => each.text === text);
}
