import type { KeyReceipt } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import { parseKeys, pressFor, type KeyPress } from '#app/input/keys.ts';
import { accepted, label } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { Target } from '../tab/refs.ts';
import type { Input } from './input.ts';

/** The end of a line is typed key by key, for masks and suggestions. What comes before goes in at once. */
const KEYED_CHARS = 24;
const KEYED_END = new RegExp(`[^\\p{C}\\p{M}\\u{10000}-\\u{10ffff}]{0,${KEYED_CHARS}}$`, 'u');
/** In several lines only a last letter or digit is a key: Enter, quotes and brackets are what editors act on. */
const LAST_LETTER = /[\p{L}\p{N}]?$/u;

/** Keys for one element. Each is sent only while that has the focus, and is confirmed to have reached it. */
export class Keyboard {
  readonly input: Input;
  readonly frame: Frame;
  readonly #name: string;
  /** `undefined` once the page is leaving. */
  #receipt: KeyReceipt | undefined;

  private constructor(input: Input, frame: Frame, selector: string) {
    this.input = input;
    this.frame = frame;
    this.#name = label(selector);
  }

  /** Focuses the element. */
  static async on(input: Input, { frame, id }: Target, selector: string, selectText = false): Promise<Keyboard> {
    const { call } = input;
    accepted(call, frame, selector, await call.ask(frame, 'enterField', id, selectText));
    const keyboard = new Keyboard(input, frame, selector);
    await keyboard.requireFocus();
    return keyboard;
  }

  async requireFocus(): Promise<void> {
    await this.#look();
    if (!this.#receipt?.focused && !(await this.#awaitRedraw())) throw this.#lost();
  }

  async press(keys: string | KeyPress[]): Promise<void> {
    for (const key of typeof keys === 'string' ? parseKeys(keys) : keys)
      await this.#send(() => this.input.press([key]));
  }

  async insert(text: string): Promise<void> {
    if (text !== '') await this.#send(() => this.input.insert(text));
  }

  async type(text: string, isLine: boolean): Promise<void> {
    const keyed = (isLine ? KEYED_END : LAST_LETTER).exec(text.slice(-KEYED_CHARS))?.[0] ?? '';
    await this.insert(text.slice(0, text.length - keyed.length));
    await this.press(Array.from(keyed, (character) => pressFor(character)));
  }

  /** Whether the page took it. */
  async paste(text: string): Promise<boolean> {
    await this.requireFocus();
    return this.input.ask(this.frame, 'paste', text);
  }

  async #send(send: () => Promise<void>, isRepeat = false): Promise<void> {
    if (!this.#receipt?.focused) await this.#awaitRedraw();
    const before = this.#receipt;
    if (!before?.focused) throw this.#lost();
    const wasTaken = async (): Promise<boolean> => {
      await send();
      await this.#look();
      return this.#receipt?.taken !== before.taken;
    };
    if (await this.input.confirmed(wasTaken, Number)) return;
    // The page has seen nothing of a key that came between a redraw and the return of the focus.
    if (isRepeat || !(await this.#awaitRedraw())) throw this.#lost();
    await this.#send(send, true);
  }

  /** Whether the page has drawn the field anew and given it the focus again. */
  async #awaitRedraw(): Promise<boolean> {
    const { call } = this.input;
    if (!this.#receipt || !(await call.unlessLeaving(call.ask(this.frame, 'regainsFocus'), Infinity))) return false;
    await this.#look();
    return true;
  }

  async #look(): Promise<void> {
    const { call } = this.input;
    this.#receipt = await call.unlessLeaving(call.ask(this.frame, 'keyReceipt'), Infinity);
  }

  #lost(): Failure {
    const { gone = true, holder } = this.#receipt ?? {};
    const to = holder ? ` to ${this.input.call.tab.refs.fillIn(this.frame, holder)}` : ' away';
    const what = gone ? `The page took ${this.#name} away` : `The page moved the focus from ${this.#name}${to}`;
    return new Failure('value_mismatch', `${what}, so no more keys were sent. web_read shows how it stands.`);
  }
}
