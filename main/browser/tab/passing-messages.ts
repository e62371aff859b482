/** Keeps the messages that a page showed in the middle of an action, or as it left for another page. */
import { MESSAGES_BINDING, type Message } from '#app/contract/page-recipes.ts';
import { tellsResult } from '#app/steps/site-messages.ts';
import type { Cdp } from './cdp.ts';

const MAX_KEPT = 60;

export class PassingMessages {
  #seen: { message: Message; at: number }[] = [];

  constructor(cdp: Cdp) {
    cdp.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== MESSAGES_BINDING) return;
      const shown = (JSON.parse(payload) as Message[]).map((message) => ({ message, at: performance.now() }));
      const others = this.#seen.filter((old) => !shown.some(({ message }) => message.text === old.message.text));
      this.#seen = [...others, ...shown].slice(-MAX_KEPT);
    });
  }

  /** Those seen since `time` that tell of a success or an error, and are not among the `known`. */
  resultsSince(time: number, known: Message[]): Message[] {
    return this.#seen
      .filter(
        ({ at, message }) => at >= time && tellsResult(message) && !known.some(({ text }) => text === message.text),
      )
      .map(({ message }) => message);
  }
}
