import { Failure } from '#app/base/failure.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { Queue } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';
import type { TabBudget } from './tab-set.ts';

const OVER_LIMIT = 'to stay within the limit on open tabs (max_open_tabs)';

/**
 * Closes idle tabs, and the least recently used when there are too many.
 * Tabs that are shown or busy are spared, and one with unsaved work goes last.
 */
export class TabLimits implements TabBudget {
  readonly tabs = new Set<Tab>();
  readonly #settings: SettingsSource;
  readonly #onChange: () => void;
  readonly #closing = new Queue();
  /** When each idle tab last said that it has unsaved work. */
  readonly #keptAt = new WeakMap<Tab, number>();
  #timer?: NodeJS.Timeout;

  constructor(settings: SettingsSource, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
    settings.follow(async () => {
      await this.#trim(this.#spare());
      await this.#closeIdle();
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
    if (this.tabs.size < most) return;
    const spare = forPopup ? [] : this.#spare();
    if (this.tabs.size - spare.length >= most)
      throw new Failure(
        'limit_exceeded',
        `${most} tabs are in use, which is the most that the user allows (max_open_tabs). Close one with web_tabs, or try again shortly.`,
      );
    // Pages are asked first, so this runs once the new tab is there.
    queueMicrotask(() => void this.#trim(spare));
  }

  #spare(): Tab[] {
    return [...this.tabs].filter(isSpare).sort((a, b) => a.lastUsedAt - b.lastUsedAt);
  }

  #trim(candidates: Tab[]): Promise<void> {
    const mustGo = (tab: Tab): boolean => this.tabs.size > this.#settings.current.max_open_tabs && isSpare(tab);
    return this.#closing.run(async () => {
      for (const tab of candidates) if (mustGo(tab)) await closeUnlessGuarded(tab, OVER_LIMIT);
      for (const tab of candidates) if (mustGo(tab)) tab.close(`${OVER_LIMIT}, and its unsaved work was lost`);
    });
  }

  #idleAt(tab: Tab): number {
    return Math.max(tab.lastUsedAt, this.#keptAt.get(tab) ?? 0) + this.#settings.current.idle_minutes * 60_000;
  }

  #closeIdle(): Promise<void> {
    return this.#closing.run(async () => {
      for (const tab of this.#spare()) {
        if (!isSpare(tab) || Date.now() < this.#idleAt(tab)) continue;
        const why = `after ${this.#settings.current.idle_minutes} minutes idle`;
        if (!(await closeUnlessGuarded(tab, why))) this.#keptAt.set(tab, Date.now());
      }
      this.#schedule();
    });
  }

  /** One timer, for the first moment at which any tab could have been idle for long enough. */
  #schedule(): void {
    clearTimeout(this.#timer);
    const waits = this.#spare().map((tab) => this.#idleAt(tab) - Date.now());
    const ms = Math.min(this.#settings.current.idle_minutes * 60_000, ...waits);
    this.#timer = this.tabs.size > 0 ? setTimeout(() => void this.#closeIdle(), ms) : undefined;
  }
}

function isSpare(tab: Tab): boolean {
  return !tab.closed && !tab.surface.shown && !tab.queue.busy;
}

/** In the tab's queue, so that no call begins on a page that is going. */
function closeUnlessGuarded(tab: Tab, why: string): Promise<boolean> {
  return tab.queue.run(() => tab.closeUnlessGuarded(why));
}
