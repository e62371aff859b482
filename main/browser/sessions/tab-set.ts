import type { WebContents } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import { isWeb } from '#app/addresses/url.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { NEW_TAB } from '#app/steps/new-tab.ts';
import { RateLimit } from '../tab/rate-limit.ts';
import { quote } from '#app/base/text.ts';
import { ignore } from '#app/base/async.ts';
import type { UnreportedWrites } from '#app/writes/receipt.ts';
import type { RefNumbers } from '#app/store/ref-numbers.ts';
import type { HandOver } from './hand-over.ts';
import { Clipboard } from '../actions/clipboard.ts';
import { serveTransfers } from '../actions/transfers.ts';
import type { Downloads } from '../profile/downloads.ts';
import type { Partition } from '../profile/partition.ts';
import { SITE_PREFERENCES } from '../tab/spare-view.ts';
import { BY_PAGE, Tab } from '../tab/tab.ts';

const MAX_CLOSE_REASONS = 50;

export interface TabBudget {
  /** Fails with `limit_exceeded` unless another tab can be opened. */
  makeRoom(forPopup: boolean): void;
  track(tab: Tab): void;
}

/** One caller's tabs in one session. When a local caller disconnects, its set stays for the next one to take over. */
export class TabSet {
  caller: Caller;
  /** When its local caller disconnected. */
  leftAt?: number;
  current?: Tab;
  /** A hand-over whose outcome the caller has yet to collect. */
  handOver?: HandOver;
  readonly tabs: Tab[] = [];
  readonly unreportedWrites: UnreportedWrites = new Set();
  readonly #clipboard = new Clipboard();
  readonly #partition: Partition;
  readonly #budget: TabBudget;
  readonly #refNumbers: RefNumbers;
  readonly #popupRate = new RateLimit(LIMITS.popupsInTenSeconds, 10_000);
  readonly #closeReasons = new Map<string, string>();
  #openedCount = 0;
  /** Why the current tab was closed. Kept until the caller opens another. */
  #lossReason?: string;

  constructor(caller: Caller, partition: Partition, budget: TabBudget, refNumbers: RefNumbers) {
    this.caller = caller;
    this.#partition = partition;
    this.#budget = budget;
    this.#refNumbers = refNumbers;
  }

  get downloads(): Downloads {
    return this.#partition.downloads;
  }

  get everHadTab(): boolean {
    return this.#openedCount > 0;
  }

  open(): Tab {
    this.#budget.makeRoom(false);
    const tab = this.#add();
    if (this.#lossReason) tab.notes.add(`Your last tab was closed ${this.#lossReason}; this is a new one.`);
    this.#lossReason = undefined;
    return (this.current = tab);
  }

  /** The named tab, or the current one. */
  pick(name: string | undefined): Tab {
    if (name === NEW_TAB) {
      const opened = this.tabs.flatMap((tab) => tab.opened.latest ?? []).at(-1);
      if (opened) return opened;
      throw new Failure(
        'recipe_changed',
        'When the recipe was saved an earlier step opened a new tab, and now none did.',
      );
    }
    const wanted = name && `t${name.toLowerCase().replace(/^t/, '')}`;
    const tab = wanted ? this.tabs.find((each) => each.name === wanted) : this.current;
    if (tab) return tab;
    const why = wanted ? this.#closeReasons.get(wanted) : this.#lossReason;
    const others =
      this.tabs.length > 0
        ? `Your tabs are ${this.tabs.map((each) => each.name).join(', ')}.`
        : 'Open a page with web_navigate.';
    if (why) throw new Failure('no_page', `${wanted ? `Tab ${wanted}` : 'Your tab'} was closed ${why}. ${others}`);
    throw name
      ? new Failure('not_found', `You have no tab ${quote(name)} in this session. ${others}`)
      : new Failure('no_page', `You have no page open in this session. ${others}`);
  }

  #add(opener?: Tab, popup?: WebContents): Tab {
    const tab = new Tab(this.#partition, `t${++this.#openedCount}`, this.#refNumbers, opener, popup);
    this.tabs.push(tab);
    serveTransfers(tab, this.#clipboard, this.downloads);
    tab.once('closed', (why) => this.#remove(tab, why));
    tab.contents.setWindowOpenHandler(({ url }) => {
      if (!this.#mayOpenPopup(tab, url)) return { action: 'deny' };
      return {
        action: 'allow',
        outlivesOpener: true,
        overrideBrowserWindowOptions: { webPreferences: SITE_PREFERENCES },
        createWindow: (options) =>
          this.#openPopup(tab, url, (options as { webContents?: WebContents }).webContents).contents,
      };
    });
    this.#budget.track(tab);
    return tab;
  }

  #mayOpenPopup(opener: Tab, url: string): boolean {
    const address = URL.parse(url);
    try {
      if (!isWeb(address) && !/^(about:blank|blob:)/.test(url)) throw new Error('Its address is not a web page.');
      if (isWeb(address) && this.#partition.guard.refusal(address)) {
        opener.noteBlocked(address.hostname);
        opener.emit('popupRefused', address);
        return false;
      }
      if (!opener.opened.isExpected && !this.#popupRate.take())
        throw new Error(`Pages may open ${LIMITS.popupsInTenSeconds} in ten seconds.`);
      this.#budget.makeRoom(true);
      return true;
    } catch (error) {
      opener.notes.add(`A popup was refused. ${messageOf(error)}`);
      return false;
    }
  }

  #openPopup(opener: Tab, url: string, contents: WebContents | undefined): Tab {
    const popup = this.#add(opener, contents);
    // A link opened with a modifier key comes with no page of its own.
    if (!contents) popup.ready.then(() => popup.cdp.send('Page.navigate', { url })).catch(ignore);
    opener.emit('popup', popup);
    return popup;
  }

  #remove(tab: Tab, why: string): void {
    this.tabs.splice(this.tabs.indexOf(tab), 1);
    if (this.#closeReasons.size >= MAX_CLOSE_REASONS) this.#closeReasons.clear();
    this.#closeReasons.set(tab.name, why);
    if (this.current !== tab) return;
    // Switch to another tab only after a deliberate close. Otherwise the next action could land on the wrong page.
    const isDeliberate = why === BY_CALLER || (why === BY_PAGE && tab.opener !== undefined);
    this.current = isDeliberate ? (this.tabs.find((each) => each === tab.opener) ?? this.tabs.at(-1)) : undefined;
    if (!this.current && why !== BY_CALLER) this.#lossReason = why;
    if (why !== BY_CALLER) this.current?.notes.add(`Tab ${tab.name} was closed ${why}; this is ${this.current.name}.`);
  }
}

export const BY_CALLER = 'at your request';
