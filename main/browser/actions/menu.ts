import type { Choice, Dropdown } from '#app/contract/page-acting.ts';
import { Failure } from '#app/base/failure.ts';
import { LOOK_AGAIN_MS } from '../loading/settling.ts';
import { label } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { Act } from './action.ts';
import { PLAIN } from './input.ts';
import { Keyboard } from './keyboard.ts';
import { clickWhenReady } from './pointing.ts';

const OPENING_MS = 2000;
/** A field that is searched may have nothing to offer until something is typed. */
const EMPTY_MS = 400;
const CLOSING_MS = 400;
const SCROLLING_MS = 12_000;

/** One dropdown during one action: opens it, searches it, scrolls through it and closes it. */
export class Menu {
  readonly action: Act;
  readonly frame: Frame;
  readonly selector: string;
  readonly #url: string;
  /** What was last typed to search it, and may still stand in its field. */
  query = '';

  constructor(action: Act, frame: Frame, selector: string) {
    this.action = action;
    this.frame = frame;
    this.selector = selector;
    this.#url = action.input.call.tab.url;
  }

  get hasMovedOn(): boolean {
    const { tab } = this.action.input.call;
    return tab.navigation.journey.starts > 0 || tab.url !== this.#url;
  }

  /** `undefined` once the page is leaving. */
  async look(isClosed = false): Promise<Dropdown | undefined> {
    const { call } = this.action.input;
    return (await call.unlessLeaving(call.ask(this.frame, 'dropdown', isClosed), Infinity)) ?? undefined;
  }

  async click(id: number, name: string, press = PLAIN): Promise<void> {
    await clickWhenReady(this.action.input, { frame: this.frame, id }, name, press);
    await this.action.waitForEffects();
  }

  async #until(holds: (dropdown: Dropdown, waitedMs: number) => boolean, ms: number): Promise<Dropdown | undefined> {
    const start = performance.now();
    for (;;) {
      const dropdown = await this.look();
      const waitedMs = performance.now() - start;
      if (dropdown?.kind !== 'custom' || holds(dropdown, waitedMs) || waitedMs > ms) return dropdown;
      await this.action.input.call.nextEvent(LOOK_AGAIN_MS);
    }
  }

  async open(): Promise<Dropdown> {
    let dropdown = await this.look();
    // Options with no role are known by appearing, so a list that was open from the start is closed first.
    if (dropdown?.expanded && dropdown.choices.length === 0) await this.close();
    if (dropdown?.kind === 'custom' && dropdown.choices.length === 0 && !dropdown.alwaysOpen) {
      dropdown = await this.look(true);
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
      `The page took ${label(this.selector)} away before all was chosen. web_read shows how it stands.`,
    );
  }

  /** Gives the options once one is as wanted, or the page has had time to show one. */
  async search(searchId: number, query: string, isWanted: (choices: Choice[]) => boolean): Promise<Choice[]> {
    const keyboard = await Keyboard.on(this.action.input, { frame: this.frame, id: searchId }, this.selector, true);
    // In an empty field, Delete would take out the last of several choices.
    if (query !== '') await keyboard.type(query, true);
    else if (await this.action.input.call.ask(this.frame, 'typedText')) await keyboard.press('Delete');
    this.query = query;
    await this.action.waitForEffects();
    return (await this.#until(({ choices }) => isWanted(choices), EMPTY_MS))?.choices ?? [];
  }

  /** The options in view, then each further view of a list that scrolls, from its top. */
  async *views(): AsyncGenerator<Choice[]> {
    const { call } = this.action.input;
    const end = performance.now() + SCROLLING_MS;
    const choices = async (): Promise<Choice[]> => (await this.look())?.choices ?? [];
    yield await choices();
    if (await call.ask(this.frame, 'scrollOptions', 'top')) yield await choices();
    for (let moved = false; ;) {
      if (performance.now() > end)
        throw new Failure(
          'timeout',
          `${label(this.selector)} has too many options to look through. Type in it to narrow them.`,
        );
      if (!(await call.ask(this.frame, 'scrollOptions', 'down'))) {
        if (!moved) return;
        // Its end may bring more from the server.
        await this.action.waitForEffects();
        moved = false;
      } else moved = true;
      yield await choices();
    }
  }

  /** Many dropdowns close a moment after they are told to, and a click in that moment would open them again. */
  async closesByItself(): Promise<boolean> {
    const isShut = ({ choices, expanded, alwaysOpen }: Dropdown): boolean =>
      alwaysOpen === true || (choices.length === 0 && !expanded);
    const dropdown = await this.#until(isShut, CLOSING_MS);
    return dropdown?.kind !== 'custom' || isShut(dropdown);
  }

  async close(): Promise<void> {
    const { input, waitForEffects } = this.action;
    if (await this.closesByItself()) return;
    if ((await this.look())?.sharesEscape) await input.call.ask(this.frame, 'leaveDropdown');
    else {
      await input.admitAll();
      await input.press('Escape');
    }
    await waitForEffects();
    if (await this.closesByItself()) return;
    const { openerId } = (await this.look()) ?? {};
    if (openerId !== undefined) await this.click(openerId, this.selector);
  }
}
