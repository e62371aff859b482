import type { Choice, Dropdown } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import { POLL_MS } from '../loading/settling.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { selectorLabel } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { ActionContext } from './action.ts';
import { PLAIN_CLICK } from './input.ts';
import { Keyboard } from './keyboard.ts';
import { clickWhenReady } from './pointing.ts';

const OPENING_MS = 2000;
/** How long to wait for options in a searchable field, which may offer none until something is typed. */
const EMPTY_MS = 400;
const CLOSING_MS = 400;
const SCROLLING_MS = 12_000;

/** Drives one dropdown during one action: opens, searches, scrolls and closes it. */
export class Menu {
  readonly context: ActionContext;
  readonly call: PageCall;
  readonly frame: Frame;
  readonly selector: string;
  readonly #url: string;
  /** The last search text, which may still be in the dropdown's field. */
  query = '';

  constructor(context: ActionContext, frame: Frame, selector: string) {
    this.context = context;
    this.frame = frame;
    this.selector = selector;
    this.call = context.input.call;
    this.#url = this.call.tab.url;
  }

  get hasNavigated(): boolean {
    const { tab } = this.call;
    return tab.navigation.attempt.starts > 0 || tab.url !== this.#url;
  }

  /** The dropdown's current state, or `undefined` once the page is navigating away. */
  async state(isClosed = false): Promise<Dropdown | undefined> {
    return (await askUnlessLeaving(this.call, this.frame, 'dropdown', isClosed)) ?? undefined;
  }

  async click(id: number, name: string, press = PLAIN_CLICK): Promise<void> {
    await clickWhenReady(this.context.input, { frame: this.frame, id }, name, press);
    await this.context.waitForEffects();
  }

  async #until(holds: (dropdown: Dropdown, waitedMs: number) => boolean, ms: number): Promise<Dropdown | undefined> {
    const start = performance.now();
    for (;;) {
      const dropdown = await this.state();
      const waitedMs = performance.now() - start;
      if (dropdown?.kind !== 'custom' || holds(dropdown, waitedMs) || waitedMs > ms) return dropdown;
      await this.call.nextEvent(POLL_MS);
    }
  }

  async open(): Promise<Dropdown> {
    let dropdown = await this.state();
    // Options without a role are recognised only by their appearing, so a list that is already open is closed first.
    if (dropdown?.expanded && dropdown.choices.length === 0) await this.close();
    if (dropdown?.kind === 'custom' && dropdown.choices.length === 0 && !dropdown.alwaysOpen) {
      dropdown = await this.state(true);
      await this.click(dropdown?.openerId ?? 0, this.selector);
      dropdown = await this.#until(
        ({ choices, searchId, expanded }, waitedMs) =>
          choices.length > 0 || (searchId !== undefined && !expanded && waitedMs > EMPTY_MS),
        OPENING_MS,
      );
    }
    if (dropdown?.kind === 'custom') return dropdown;
    throw new Failure(
      'value_mismatch',
      `The page took ${selectorLabel(this.selector)} away before all was chosen. web_read shows how it stands.`,
    );
  }

  /** Types a search. Returns the options as soon as `isWanted` accepts them, or after a short wait. */
  async search(searchId: number, query: string, isWanted: (choices: Choice[]) => boolean): Promise<Choice[]> {
    const keyboard = await Keyboard.on(this.context.input, { frame: this.frame, id: searchId }, this.selector, true);
    // In an empty field, Delete would remove the last selected value.
    if (query !== '') await keyboard.type(query, true);
    else if (await this.call.ask(this.frame, 'typedText')) await keyboard.press('Delete');
    this.query = query;
    await this.context.waitForEffects();
    return (await this.#until(({ choices }) => isWanted(choices), EMPTY_MS))?.choices ?? [];
  }

  /** Yields the options in view, and then each screenful of a scrolling list, from the top. */
  async *views(): AsyncGenerator<Choice[]> {
    const { call } = this;
    const end = performance.now() + SCROLLING_MS;
    const choices = async (): Promise<Choice[]> => (await this.state())?.choices ?? [];
    yield await choices();
    if (await call.ask(this.frame, 'scrollOptions', 'top')) yield await choices();
    for (let moved = false; ;) {
      if (performance.now() > end)
        throw new Failure(
          'timeout',
          `${selectorLabel(this.selector)} has too many options to look through. Type in it to narrow them.`,
        );
      if (!(await call.ask(this.frame, 'scrollOptions', 'down'))) {
        if (!moved) return;
        // Reaching the end may load more options.
        await this.context.waitForEffects();
        moved = false;
      } else moved = true;
      yield await choices();
    }
  }

  /** Waits briefly for the dropdown to close. Many close after a delay, and a click during it would reopen them. */
  async closesByItself(): Promise<boolean> {
    const isShut = ({ choices, expanded, alwaysOpen }: Dropdown): boolean =>
      alwaysOpen === true || (choices.length === 0 && !expanded);
    const dropdown = await this.#until(isShut, CLOSING_MS);
    return dropdown?.kind !== 'custom' || isShut(dropdown);
  }

  async close(): Promise<void> {
    const { input, waitForEffects } = this.context;
    if (await this.closesByItself()) return;
    if ((await this.state())?.sharesEscape) await input.call.ask(this.frame, 'leaveDropdown');
    else {
      await input.admitAll();
      await input.press('Escape');
    }
    await waitForEffects();
    if (await this.closesByItself()) return;
    const { openerId } = (await this.state()) ?? {};
    if (openerId !== undefined) await this.click(openerId, this.selector);
  }
}
