/** Holds the writes that an action sets off until the person has allowed them, whatever in the page sends them. */
import { EventEmitter } from 'node:events';
import type { OnBeforeRequestListenerDetails } from 'electron';
import type { Change } from '../../../app/contract/confirmations.ts';
import { LIMITS } from '../../../app/contract/limits.ts';
import { isWrite } from '../../../app/core/commitments.ts';
import type { Person } from '../../../app/core/oversight.ts';
import { clip } from '../../../app/core/text.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

const MAX_LISTED = 10;
const MAX_REFUSED = 200;

interface Write {
  /** Its method and path, with its origin if that is not the page's. */
  rule: string;
  address: string;
  /** The tab whose page it would replace. */
  navigates?: Tab;
  decide(allowed: boolean): void;
}

export interface Cause {
  tab: Tab;
  person: Person;
  site: string;
  /** The action, as a question about its writes shows it. */
  shown(): Pick<Change, 'facts' | 'picture'>;
}

/** One action's time, from its first input until a while after its answer. It emits `change` as writes come and go. */
export class WriteWindow extends EventEmitter<{ change: [] }> {
  readonly cause: Cause;
  /** One answer holds for the whole action. */
  verdict?: 'yes' | 'no' | 'silence';
  readonly refused = new Set<string>();
  readonly #held = new Map<number, Write>();
  #question?: AbortController;
  #listed = '';
  #closesAt = Infinity;

  constructor(cause: Cause) {
    super();
    this.cause = cause;
  }

  get holds(): boolean {
    return this.#held.size > 0;
  }

  get isOpen(): boolean {
    return this.holds || performance.now() < this.#closesAt;
  }

  closeSoon(): void {
    this.#closesAt = performance.now() + LIMITS.lateWritesMs;
  }

  take(id: number, write: Write): void {
    const { person, site, tab } = this.cause;
    if (this.verdict === 'yes' || (!this.verdict && person.allows(site, write.rule))) return write.decide(true);
    const addresses = new Set([...this.#held.values(), write].map(({ address }) => address));
    if (this.verdict || tab.closed || addresses.size > MAX_LISTED) return this.#refuse(write);
    this.#held.set(id, write);
    this.#ask();
  }

  /** The page has given the request up. */
  drop(id: number): void {
    this.#held.get(id)?.decide(false);
    if (this.#held.delete(id)) this.#ask();
  }

  decide(verdict: 'yes' | 'no' | 'silence'): void {
    const writes = [...this.#held.values()];
    this.verdict ??= verdict;
    this.#held.clear();
    for (const write of writes) {
      if (this.verdict === 'yes') write.decide(true);
      else this.#refuse(write);
    }
    if (writes.length > 0 && this.#closesAt < Infinity) {
      this.closeSoon();
      this.cause.tab.news.tell(
        `A write that came after the last answer was ${this.verdict === 'yes' ? 'allowed by the person, and sent' : 'not allowed, and not sent'}.`,
      );
    }
    this.#ask();
  }

  #refuse(write: Write): void {
    this.refused.add(write.rule);
    // Refused outright, the request would put an error page in place of the form.
    if (write.navigates && !write.navigates.closed) write.navigates.contents.stop();
    write.decide(false);
  }

  /** An answer covers what was shown, so another address makes another question. */
  #ask(): void {
    const writes = [...this.#held.values()];
    const addresses = [...new Set(writes.map(({ address }) => address))];
    if (addresses.join() === this.#listed) return;
    this.#listed = addresses.join();
    const earlier = this.#question;
    const question = (this.#question = new AbortController());
    if (writes.length > 0) {
      const { person, site } = this.cause;
      const { facts, picture } = this.cause.shown();
      const change = {
        site,
        deed: 'send a change',
        facts: [...addresses.map((value) => ({ name: 'Sends', value })), ...facts],
        picture,
        rules: [...new Set(writes.map(({ rule }) => rule))],
      };
      void person.ask(change, question.signal).then((verdict) => question.signal.aborted || this.decide(verdict));
    }
    earlier?.abort();
    this.emit('change');
    this.cause.tab.wake();
  }
}

const holds = new WeakMap<TabPartition, WriteHold>();

export function holdOver({ partition }: Tab): WriteHold {
  return holds.get(partition) as WriteHold;
}

/** A partition's windows. */
export class WriteHold {
  readonly #tabOf: (contentsId: number | undefined) => Tab | undefined;
  #windows: WriteWindow[] = [];
  /** A page may try a refused write again, long after. */
  #refused: { tab: Tab; rule: string }[] = [];

  constructor(partition: TabPartition, tabOf: (contentsId: number | undefined) => Tab | undefined) {
    holds.set(partition, this);
    this.#tabOf = tabOf;
  }

  open(cause: Cause): WriteWindow {
    const window = new WriteWindow(cause);
    this.#prune();
    this.#windows.unshift(window);
    const onClosed = (): void => window.decide('silence');
    window.on('change', () => {
      cause.tab.off('closed', onClosed);
      if (window.holds) cause.tab.once('closed', onClosed);
    });
    return window;
  }

  admits(details: OnBeforeRequestListenerDetails): Promise<boolean> | boolean {
    const { id, method, url, resourceType, webContentsId, uploadData } = details;
    this.#prune();
    if (this.#windows.length + this.#refused.length === 0 || !url.startsWith('http')) return true;
    const tab = this.#tabOf(webContentsId);
    const body = (): Buffer | undefined => (uploadData?.length === 1 ? uploadData[0]?.bytes : undefined);
    if (tab?.surface.shown || !isWrite(method, resourceType, body)) return true;
    const window = this.#windowOver(tab);
    const { origin, pathname } = new URL(url);
    const ruleOn = (site: string): string => `${method} ${origin === site ? '' : origin}${pathname}`;
    if (!window)
      return !this.#refused.some(
        (each) => (!tab || each.tab === tab) && each.rule === ruleOn(URL.parse(each.tab.url)?.origin ?? ''),
      );
    const { secrets } = window.cause.tab;
    return new Promise((decide) =>
      window.take(id, {
        rule: secrets.cut(ruleOn(window.cause.site)),
        address: `${method} ${clip(secrets.cut(url), LIMITS.addressChars)}`,
        ...(resourceType === 'mainFrame' && { navigates: tab }),
        decide,
      }),
    );
  }

  drop(id: number): void {
    for (const window of this.#windows) window.drop(id);
  }

  /** A service worker or a shared one belongs to no tab, and so to whichever action came last. */
  #windowOver(tab: Tab | undefined): WriteWindow | undefined {
    if (!tab) return this.#windows.find(({ cause }) => !cause.tab.surface.shown);
    return this.#windows.find(({ cause }) => cause.tab === tab) ?? (tab.opener && this.#windowOver(tab.opener));
  }

  #prune(): void {
    const closed = this.#windows.filter(({ isOpen }) => !isOpen);
    if (closed.length === 0) return;
    this.#windows = this.#windows.filter((window) => !closed.includes(window));
    const refused = closed.flatMap(({ cause: { tab }, refused }) => [...refused].map((rule) => ({ tab, rule })));
    this.#refused = [...this.#refused, ...refused].filter(({ tab }) => !tab.closed).slice(-MAX_REFUSED);
  }
}
