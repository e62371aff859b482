import { LIMITS } from '../../../app/contract/limits.ts';
import type { PageApi } from '../../../app/contract/page-api.ts';
import type { PageInputApi as ActingInputApi } from '../../../app/contract/page-acting.ts';
import type { ClipboardKey, TransferInputApi } from '../../../app/contract/page-transfer.ts';
import type { Point } from '../../../app/contract/page.ts';
import type { Click } from '../../../app/core/page-actor.ts';
import { parseKeys, type KeyPress, type Modifier } from '../../../app/core/keys.ts';
import { count } from '../../../app/core/text.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import type { InputMethod, Method, Params } from '../tab/cdp.ts';
import type { Frame } from '../tab/frames.ts';
import { unlessGone, type PageCall } from '../tab/page-call.ts';
import { clipboardOf, explainIdleKey, focusedFrame } from './clipboard.ts';
import type { Consent } from './consent.ts';

const MODIFIER_BITS: Record<Modifier, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };

type PageInputApi = ActingInputApi & TransferInputApi;

export type Press = Omit<Click, 'target'>;
export const PLAIN: Press = { button: 'left', count: 1, modifiers: [] };

function bitsOf(modifiers: Modifier[]): number {
  return modifiers.reduce((bits, modifier) => bits | MODIFIER_BITS[modifier], 0);
}

/**
 * The only way to give a page input. An action gets one once its target is ready. Every frame withholds presses and
 * keys until it is told to expect them, or to admit all.
 */
export class Input {
  readonly call: PageCall;
  readonly consent: Consent;
  /** What the page has got so far, for a failure to tell. */
  readonly sent = { click: 0, drag: 0, key: 0, character: 0 };
  /** While this holds, a dialog or a closed tab is the action's effect, not a failure. */
  delivered = true;

  constructor(call: PageCall, consent: Consent) {
    this.call = call;
    this.consent = consent;
  }

  /** Such as "2 clicks, 1 key"; empty if nothing was sent. */
  get summary(): string {
    return Object.entries(this.sent)
      .flatMap(([what, times]) => (times > 0 ? count(times, what) : []))
      .join(', ');
  }

  async send<Name extends InputMethod>(method: Name, params: Params<Name>, frame?: Frame): Promise<void> {
    await this.call.send(method as string as Method, params as never, frame);
  }

  ask<Name extends keyof PageInputApi>(
    frame: Frame,
    name: Name,
    ...args: Parameters<PageInputApi[Name]>
  ): Promise<ReturnType<PageInputApi[Name]>> {
    return this.call.ask(frame, name as keyof PageApi, ...(args as never[] as [])) as never;
  }

  /** For input that has no one target. A busy frame takes this in its turn, before that input. */
  async admitAll(): Promise<void> {
    const { call } = this;
    await Promise.all(
      call.tab.frames.all.map((frame) => within(LIMITS.sideFrameMs, call.ask(frame, 'admitAll').catch(ignore))),
    );
  }

  /** Ends with the page's next frame. */
  moveTo(point: Point, dragging = false): Promise<void> {
    return this.send('Input.dispatchMouseEvent', {
      type: 'mouseMoved',
      ...point,
      ...(dragging && { button: 'left', buttons: 1 }),
    });
  }

  async pressAt(point: Point, { button, count, modifiers }: Press): Promise<void> {
    const event = { ...point, button, modifiers: bitsOf(modifiers) };
    // The press that follows a move makes the page take it at once.
    this.moveTo(point).catch(ignore);
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      this.sent.click++;
      await Promise.all([
        this.send('Input.dispatchMouseEvent', {
          ...event,
          clickCount,
          type: 'mousePressed',
          buttons: BUTTON_BITS[button],
        }),
        this.send('Input.dispatchMouseEvent', { ...event, clickCount, type: 'mouseReleased', buttons: 0 }),
      ]).catch(unlessGone);
    }
  }

  /** Ends a drag, even if the call has ended. */
  async letGo(point: Point): Promise<void> {
    const { cdp } = this.call.tab;
    const release = { type: 'mouseReleased', ...point, button: 'left', buttons: 0, clickCount: 1 };
    const released = cdp.send('Input.dispatchMouseEvent' as Method, release as never).catch(ignore);
    cdp.send('Input.setInterceptDrags' as Method, { enabled: false }).catch(ignore);
    await within(LIMITS.sideFrameMs, released);
  }

  async insert(text: string): Promise<void> {
    this.sent.character += text.length;
    await this.send('Input.insertText', { text }).catch(unlessGone);
  }

  async press(keys: string | KeyPress[]): Promise<void> {
    for (const press of typeof keys === 'string' ? parseKeys(keys) : keys) {
      const { key, code, keyCode, text, modifiers, command, clipboard } = press;
      const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers: bitsOf(modifiers) };
      const commands = command ? [command] : [];
      if (key === 'Enter' || key === ' ')
        await this.consent.before(key, async () => ({ frame: await focusedFrame(this.call) }));
      this.sent.key++;
      const down = this.send('Input.dispatchKeyEvent', {
        ...event,
        type: text ? 'keyDown' : 'rawKeyDown',
        text,
        commands,
      });
      const up = (): Promise<unknown> => this.send('Input.dispatchKeyEvent', { ...event, type: 'keyUp' });
      await Promise.all([down, key === 'Enter' ? down.then(() => this.#pageTurn()).then(up) : up()]).catch(unlessGone);
      if (clipboard) await this.#useClipboard(clipboard).catch(unlessGone);
    }
  }

  /** A form leaves a moment after Enter goes down. A key that came up before that could mark the form as unsaved. */
  async #pageTurn(): Promise<void> {
    const { call } = this;
    const { main } = call.tab.frames;
    if (main) await within(LIMITS.sideFrameMs, call.ask(main, 'nextFrame').catch(ignore));
  }

  /** The page has had the key, and Chromium has not acted on it. */
  async #useClipboard(key: ClipboardKey): Promise<void> {
    const { tab } = this.call;
    const clip = key === 'paste' ? clipboardOf(tab).content : {};
    const outcome = await this.ask(await focusedFrame(this.call), 'finishClipboardKey', key, clip);
    if (outcome === 'insert') await this.insert(clip['text/plain'] ?? '');
    if (outcome === 'nothing') tab.news.tell(explainIdleKey(key, clip));
  }
}
