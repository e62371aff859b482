import { Failure } from '#app/base/failure.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { Queue } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';
import type { TabBudget } from './tab-set.ts';

const OVER_LIMIT = 'to stay within the limit on open tabs (max_open_tabs)';

/**
 * Closes idle tabs, and the least recently used when there are too many. Tabs that are shown or busy are never closed,
 * and those with unsaved work go last.
 */
export class TabLimits implements TabBudget {
  readonly tabs = new Set<Tab>();
  readonly #settings: SettingsSource;
  readonly #onChange: () => void;
  readonly #closing = new Queue();
  /** When each idle tab last refused to close because of unsaved work. */
  readonly #refusedAt = new WeakMap<Tab, number>();
  #timer?: NodeJS.Timeout;

  constructor(settings: SettingsSource, onChange: () => void) {
    this.#settings = settings;
    this.#onChange = onChange;
    settings.follow(async () => {
      await this.#trim(this.#closable());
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

  /** No tab is ever closed to make room for a popup. */
  makeRoom(forPopup: boolean): void {
    const max = this.#settings.current.max_open_tabs;
    if (this.tabs.size < max) return;
    const closable = forPopup ? [] : this.#closable();
    if (this.tabs.size - closable.length >= max)
      throw new Failure(
        'limit_exceeded',
        `${max} tabs are in use, which is the most that the user allows (max_open_tabs). Close one with web_tabs, or try again shortly.`,
      );
    // Closing is asynchronous, as pages may object, so it starts once the new tab has been counted.
    queueMicrotask(() => void this.#trim(closable));
  }

  #closable(): Tab[] {
    return [...this.tabs].filter(isClosable).sort((a, b) => a.lastUsedAt - b.lastUsedAt);
  }

  #trim(candidates: Tab[]): Promise<void> {
    const mustClose = (tab: Tab): boolean => this.tabs.size > this.#settings.current.max_open_tabs && isClosable(tab);
    return this.#closing.run(async () => {
      for (const tab of candidates) if (mustClose(tab)) await closeUnlessGuarded(tab, OVER_LIMIT);
      for (const tab of candidates) if (mustClose(tab)) tab.close(`${OVER_LIMIT}, and its unsaved work was lost`);
    });
  }

  #idleAt(tab: Tab): number {
    return Math.max(tab.lastUsedAt, this.#refusedAt.get(tab) ?? 0) + this.#settings.current.idle_minutes * 60_000;
  }

  #closeIdle(): Promise<void> {
    return this.#closing.run(async () => {
      for (const tab of this.#closable()) {
        if (!isClosable(tab) || Date.now() < this.#idleAt(tab)) continue;
        const why = `after ${this.#settings.current.idle_minutes} minutes idle`;
        if (!(await closeUnlessGuarded(tab, why))) this.#refusedAt.set(tab, Date.now());
      }
      this.#schedule();
    });
  }

  /** Sets one timer, for the earliest moment at which a tab could have been idle long enough. */
  #schedule(): void {
    clearTimeout(this.#timer);
    const waits = this.#closable().map((tab) => this.#idleAt(tab) - Date.now());
    const ms = Math.min(this.#settings.current.idle_minutes * 60_000, ...waits);
    this.#timer = this.tabs.size > 0 ? setTimeout(() => void this.#closeIdle(), ms) : undefined;
  }
}

function isClosable(tab: Tab): boolean {
  return !tab.closed && !tab.surface.shown && !tab.queue.busy;
}

/** Runs in the tab's queue, so that no call starts on a page that is closing. */
function closeUnlessGuarded(tab: Tab, why: string): Promise<boolean> {
  return tab.queue.run(() => tab.closeUnlessUnsaved(why));
}
