import { REF_MARK, type ElementId } from '#app/contract/page.ts';
import { Failure } from '#app/base/failure.ts';
import type { RefNumbers } from '#app/store/ref-numbers.ts';
import type { Frame } from './frames.ts';

export interface Target {
  frame: Frame;
  id: ElementId;
}

const MARKED_ID = new RegExp(`${REF_MARK}(\\d+)${REF_MARK}`, 'g');

/**
 * Maps refs such as `@e12` to one tab's elements. Numbers are unique across tabs, so a ref never fits the wrong tab.
 */
export class Refs {
  readonly #numbers: RefNumbers;
  readonly #targets = new Map<number, Target>();

  constructor(numbers: RefNumbers) {
    this.#numbers = numbers;
  }

  refFor(frame: Frame, id: ElementId): string {
    let number = frame.refs.get(id);
    if (number === undefined) {
      number = this.#numbers.next();
      frame.refs.set(id, number);
      this.#targets.set(number, { frame, id });
    }
    return `@e${number}`;
  }

  /** Turns the ids that a frame's script wrote into refs. */
  fillIn(frame: Frame, text: string): string {
    return text.replace(MARKED_ID, (_mark, id: string) => this.refFor(frame, Number(id))).replaceAll(REF_MARK, '');
  }

  /** `undefined` if the selector is not a ref. */
  resolve(selector: string): Target | undefined {
    const number = Number(/^\[?(?:ref=)?@?e(\d+)\]?$/i.exec(selector)?.[1]);
    if (Number.isNaN(number)) return undefined;
    const target = this.#targets.get(number);
    if (target && !target.frame.gone) return target;
    throw number > this.#numbers.highest
      ? new Failure('not_found', `There is no ref @e${number}. Take one from web_read or web_find.`)
      : new Failure(
          'stale_ref',
          `@e${number} is from a page that is no longer shown, or from another tab or session. web_read or web_find gives fresh refs.`,
        );
  }

  /** The frames of this tab whose refs the text names. */
  framesNamedIn(text: string): Set<Frame> {
    const frames = text.matchAll(/@e(\d+)/g).map(([, number]) => this.#targets.get(Number(number))?.frame);
    return new Set(frames.filter((frame) => frame !== undefined));
  }

  forgetGone(): void {
    for (const [number, { frame }] of this.#targets) if (frame.gone) this.#targets.delete(number);
  }
}
