import type { KeyReceipt } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import { parseKeys, pressFor, type KeyPress } from '#app/input/keys.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { askOrFail, selectorLabel } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { Target } from '../tab/refs.ts';
import type { Input } from './input.ts';

/** The end of a line is typed key by key, to trigger input masks and suggestions. The rest is inserted at once. */
const KEYED_CHARS = 24;
const KEYED_END = new RegExp(`[^\\p{C}\\p{M}\\u{10000}-\\u{10ffff}]{0,${KEYED_CHARS}}$`, 'u');
/**
 * In multi-line text only a final letter or digit is typed as a key, since editors react to Enter, quotes and brackets.
 */
const LAST_LETTER = /[\p{L}\p{N}]?$/u;

/** Sends keys to one element. Each is sent only while the element has the focus, and is checked to have reached it. */
export class Keyboard {
  readonly input: Input;
  readonly frame: Frame;
  readonly #name: string;
  /** The frame's latest report on the focus and the keys received. `undefined` once the page is navigating away. */
  #receipt: KeyReceipt | undefined;

  private constructor(input: Input, frame: Frame, selector: string) {
    this.input = input;
    this.frame = frame;
    this.#name = selectorLabel(selector);
  }

  /** Focuses the element. */
  static async on(input: Input, { frame, id }: Target, selector: string, selectText = false): Promise<Keyboard> {
    const { call } = input;
    await askOrFail(call, frame, selector, 'enterField', id, selectText);
    const keyboard = new Keyboard(input, frame, selector);
    await keyboard.requireFocus();
    return keyboard;
  }

  async requireFocus(): Promise<void> {
    await this.#refreshReceipt();
    if (!this.#receipt?.focused && !(await this.#awaitRedraw())) throw this.#focusLost();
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

  /** Returns whether the page handled the paste. */
  async paste(text: string): Promise<boolean> {
    await this.requireFocus();
    return this.input.ask(this.frame, 'paste', text);
  }

  async #send(send: () => Promise<void>, isRepeat = false): Promise<void> {
    if (!this.#receipt?.focused) await this.#awaitRedraw();
    const before = this.#receipt;
    if (!before?.focused) throw this.#focusLost();
    const wasTaken = async (): Promise<boolean> => {
      await send();
      await this.#refreshReceipt();
      return this.#receipt?.taken !== before.taken;
    };
    if (await this.input.confirmed(wasTaken, Number)) return;
    // A key sent between a re-render and the return of the focus never reached the page, so it is safe to resend.
    if (isRepeat || !(await this.#awaitRedraw())) throw this.#focusLost();
    await this.#send(send, true);
  }

  /** Returns whether the page has re-rendered the field and focused it again. */
  async #awaitRedraw(): Promise<boolean> {
    const { call } = this.input;
    if (!this.#receipt || !(await askUnlessLeaving(call, this.frame, 'regainsFocus'))) return false;
    await this.#refreshReceipt();
    return true;
  }

  async #refreshReceipt(): Promise<void> {
    const { call } = this.input;
    this.#receipt = await askUnlessLeaving(call, this.frame, 'keyReceipt');
  }

  #focusLost(): Failure {
    const { gone = true, holder } = this.#receipt ?? {};
    const to = holder ? ` to ${this.input.call.tab.refs.fillIn(this.frame, holder)}` : ' away';
    const what = gone ? `The page took ${this.#name} away` : `The page moved the focus from ${this.#name}${to}`;
    return new Failure('value_mismatch', `${what}, so no more keys were sent. web_read shows how it stands.`);
  }
}
