import { LIMITS } from '#app/contract/limits.ts';
import type { PageApi } from '#app/contract/page-api.ts';
import type { PageInputApi as ActingInputApi } from '#app/contract/page-acting.ts';
import type { ClipboardKey, TransferInputApi } from '#app/contract/page-transfer.ts';
import type { Point } from '#app/contract/page.ts';
import type { Click } from '#app/interfaces/page-actor.ts';
import { parseKeys, type KeyPress, type Modifier } from '#app/input/keys.ts';
import { ignore, within } from '#app/base/async.ts';
import type { InputKind } from '#app/writes/receipt.ts';
import type { Action } from '#app/writes/action.ts';
import { askFrames, focusedFrame } from '../reading/frame-calls.ts';
import type { InputMethod, Method, Params, Reply } from '../tab/cdp.ts';
import type { Frame } from '../tab/frames.ts';
import { unlessGone, type PageCall } from '../tab/page-call.ts';
import { explainUnusedKey } from './clipboard.ts';
import { askIfCommitting } from './consent.ts';

export const SCRIPT_GROUP = 'perch-script';
const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

type PageInputApi = ActingInputApi & TransferInputApi;

export type Press = Omit<Click, 'target' | 'checked'>;
export const PLAIN_CLICK: Press = { button: 'left', count: 1, modifiers: [] };

function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

const GIVE = Symbol('give');

/**
 * Irreversible input: the Enter that submits, a script, a dialog's answer, a file. An action's `send` returns at most
 * one, and only `runAction` can send it, so it is never sent twice.
 */
export interface Commit {
  [GIVE](): Promise<void>;
}

/**
 * The only way to send input to a page, and the only place that counts it. An action gets one once its target is ready.
 * During an action, each frame blocks presses and keys unless it was told to expect them, or `admitAll` was called.
 */
export class Input {
  readonly call: PageCall;
  readonly action: Action;
  hasCommitted = false;

  constructor(call: PageCall, action: Action) {
    this.call = call;
    this.action = action;
  }

  /** Sends a `Commit`. Only `runAction` calls this. */
  static async give(commit: Commit | void): Promise<void> {
    await commit?.[GIVE]();
  }

  /** Wraps irreversible input. `verify` gets the result of `give`, and must throw unless the page accepted it. */
  commit<Result>(
    kind: InputKind | undefined,
    give: () => Promise<Result>,
    verify: (result: Promise<Result>) => Promise<unknown>,
  ): Commit {
    return {
      [GIVE]: async () => {
        this.hasCommitted = true;
        if (kind) this.#count(kind);
        await verify(give());
      },
    };
  }

  /**
   * Runs a script in the page's own world. The script keeps running even if the wait for it is interrupted and
   * restarted.
   */
  script(expression: string, verify: (reply: Promise<Reply<'Runtime.evaluate'>>) => Promise<unknown>): Commit {
    // As in the DevTools console: top-level `await` works, and the next call may redeclare a `const`.
    const params = { expression, replMode: true, awaitPromise: true, objectGroup: SCRIPT_GROUP };
    return this.commit('script', () => this.call.send('Runtime.evaluate', params), verify);
  }

  async send<Name extends InputMethod>(method: Name, params: Params<Name>, frame?: Frame): Promise<void> {
    const { type = '', text = '', files = [] } = params as { type?: string; text?: string; files?: string[] };
    if (type === 'mousePressed') this.#count('click');
    else if (/^(raw)?keyDown$/i.test(type)) this.#count('key');
    else if (method === 'Input.insertText') this.#count('character', text.length);
    else if (method === 'DOM.setFileInputFiles') this.#count('file', files.length);
    else if (type === 'drop' && !this.action.input.drag) this.#count('drag');
    if (type === 'drop') this.hasCommitted = true;
    await this.call.send(method as string as Method, params as never, frame);
  }

  /** Calls a function of Perch's page script that itself gives input, and counts that input. */
  async ask<Name extends keyof PageInputApi>(
    frame: Frame,
    name: Name,
    ...args: Parameters<PageInputApi[Name]>
  ): Promise<ReturnType<PageInputApi[Name]>> {
    const answer = await this.call.ask(frame, name as keyof PageApi, ...(args as never[] as []));
    const [first, second] = args as unknown[];
    if ((name === 'paste' || name === 'presetText') && answer) this.#count('character', String(first).length);
    if (name === 'resumeEvents' && second) this.#count('choice');
    return answer as never;
  }

  /**
   * Sends input that the frame may block, and counts only what got through. `arrived` reads that number from the
   * receipt; `as` counts it all as one kind of input.
   */
  async confirmed<Receipt>(
    send: () => Promise<Receipt>,
    arrived: (receipt: Receipt) => number,
    as?: InputKind,
  ): Promise<Receipt> {
    const { input } = this.action;
    const before = { ...input };
    const receipt = await send();
    const times = arrived(receipt);
    if (times === 0 || as) for (const kind of Object.keys(input) as InputKind[]) input[kind] = before[kind] ?? 0;
    if (as) this.#count(as, times);
    return receipt;
  }

  #count(kind: InputKind, times = 1): void {
    this.action.input[kind] = (this.action.input[kind] ?? 0) + times;
  }

  /**
   * Stops the frames from blocking input, for input with no single target. A busy frame still handles this before the
   * input.
   */
  async admitAll(): Promise<void> {
    await askFrames(this.call, this.call.tab.frames.all, 'admitAll');
  }

  /** Resolves after the page's next animation frame. */
  moveTo(point: Point, dragging = false): Promise<void> {
    return this.send('Input.dispatchMouseEvent', {
      type: 'mouseMoved',
      ...point,
      ...(dragging && { button: 'left', buttons: 1 }),
    });
  }

  async pressAt(
    point: Point,
    { button, count, modifiers, holdMs }: Press,
    whileDown?: () => Promise<void>,
  ): Promise<void> {
    const event = { ...point, button, modifiers: bitsOf(modifiers) };
    // Not awaited: the press that follows makes the page process the move at once.
    this.moveTo(point).catch(ignore);
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      const down = this.send('Input.dispatchMouseEvent', {
        ...event,
        clickCount,
        type: 'mousePressed',
        buttons: BUTTON_BITS[button],
      });
      const release = { ...event, clickCount, type: 'mouseReleased', buttons: 0 } as const;
      try {
        if (holdMs ?? whileDown)
          await down
            .then(whileDown)
            .then(() => this.call.until(() => false, holdMs ?? 0))
            .catch(unlessGone);
      } catch (error) {
        // The button must not stay down, whatever ended the call.
        this.call.tab.cdp.send('Input.dispatchMouseEvent' as Method, release as never).catch(ignore);
        throw error;
      }
      await Promise.all([down, this.send('Input.dispatchMouseEvent', release)]).catch(unlessGone);
    }
  }

  /** Releases the button at the end of a drag, even if the call has ended. */
  async letGo(point: Point): Promise<void> {
    const { cdp } = this.call.tab;
    const release = { type: 'mouseReleased', ...point, button: 'left', buttons: 0, clickCount: 1 };
    const released = cdp.send('Input.dispatchMouseEvent' as Method, release as never).catch(ignore);
    cdp.send('Input.setInterceptDrags' as Method, { enabled: false }).catch(ignore);
    await within(LIMITS.sideFrameMs, released);
  }

  async insert(text: string): Promise<void> {
    await this.send('Input.insertText', { text }).catch(unlessGone);
  }

  async press(keys: string | KeyPress[]): Promise<void> {
    for (const press of typeof keys === 'string' ? parseKeys(keys) : keys) {
      const { key, code, keyCode, text, modifiers, command, clipboard } = press;
      const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
      const commands = command ? [command] : [];
      if (key === 'Enter' || (key === ' ' && this.action.person?.confirms))
        await askIfCommitting(this.call, this.action, key, async () => ({ frame: await focusedFrame(this.call) }));
      const down = this.send('Input.dispatchKeyEvent', {
        ...event,
        type: text ? 'keyDown' : 'rawKeyDown',
        text,
        commands,
      });
      const up = (): Promise<unknown> => this.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' });
      await Promise.all([down, key === 'Enter' ? down.then(() => this.#nextFrame()).then(up) : up()]).catch(unlessGone);
      if (clipboard) await this.#useClipboard(clipboard).catch(unlessGone);
    }
  }

  /** Waits one frame. A form submits just after Enter goes down, and a keyup before that could mark it as unsaved. */
  async #nextFrame(): Promise<void> {
    const { call } = this;
    const { main } = call.tab.frames;
    if (main) await within(LIMITS.sideFrameMs, call.ask(main, 'nextFrame').catch(ignore));
  }

  /**
   * Performs a copy, cut or paste with Perch's own clipboard. The page has seen the key, but Chromium has not acted on
   * it.
   */
  async #useClipboard(key: ClipboardKey): Promise<void> {
    const { tab } = this.call;
    const clip = (key === 'paste' && tab.clipboard?.content) || {};
    const outcome = await this.ask(await focusedFrame(this.call), 'finishClipboardKey', key, clip);
    if (outcome === 'insert') await this.insert(clip['text/plain'] ?? '');
    if (outcome === 'nothing') tab.notes.add(explainUnusedKey(key, clip));
  }
}
