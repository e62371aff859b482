import { Failure } from '../../../app/core/failure.ts';
import type { SettingsSource } from '../../../app/core/services.ts';
import type { Tab } from '../tab/tab.ts';
import type { TabBudget } from './tab-set.ts';

/** Closes idle tabs, and the least recently used when there are too many. Tabs that are shown or busy are spared. */
export class TabLimits implements TabBudget {
  readonly tabs = new Set<Tab>();
  readonly #settings: SettingsSource;
  readonly #onChange: () => void;
  #timer?: NodeJS.Timeout;

  constructor(settings: SettingsSource, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
    settings.follow(() => {
      this.#trimTo(settings.current.max_open_tabs);
      this.#closeIdle();
    });
  }

  track(tab: Tab): void {
    this.tabs.add(tab);
    tab.on('change', this.#onChange).once('closed', () => {
      this.tabs.delete(tab);
      this.#onChange();
    });
    if (!this.#timer) this.#schedule();
    this.#onChange();
  }

  /** A page's popup never costs anyone a tab. */
  makeRoom(forPopup: boolean): void {
    const most = this.#settings.current.max_open_tabs;
    if (!forPopup) this.#trimTo(most - 1);
    if (this.tabs.size >= most)
      throw new Failure(
        'limit_exceeded',
        `${most} tabs are in use, which is the most that the user allows (max_open_tabs). Close one with web_tabs, or try again shortly.`,
      );
  }

  #spare(): Tab[] {
    return [...this.tabs]
      .filter((tab) => !tab.surface.shown && !tab.queue.busy)
      .sort((a, b) => a.lastUsedAt - b.lastUsedAt);
  }

  #trimTo(most: number): void {
    for (const tab of this.#spare().slice(0, Math.max(0, this.tabs.size - most)))
      tab.close('to stay within the limit on open tabs (max_open_tabs)');
  }

  #closeIdle(): void {
    const { idle_minutes } = this.#settings.current;
    for (const tab of this.#spare())
      if (Date.now() - tab.lastUsedAt >= idle_minutes * 60_000) tab.close(`after ${idle_minutes} minutes idle`);
    this.#schedule();
  }

  /** One timer, for the first moment at which any tab could have been idle for long enough. */
  #schedule(): void {
    clearTimeout(this.#timer);
    const idleMs = this.#settings.current.idle_minutes * 60_000;
    const since = this.#spare()[0]?.lastUsedAt ?? Date.now();
    this.#timer = this.tabs.size > 0 ? setTimeout(() => this.#closeIdle(), since + idleMs - Date.now()) : undefined;
  }
}
