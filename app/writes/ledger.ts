import { EventEmitter } from 'node:events';
import { LIMITS } from '#app/contract/limits.ts';
import { siteOf } from '#app/addresses/site.ts';
import { clip } from '#app/base/text.ts';
import { SOCKET, type Write } from './receipt.ts';
import { Action, type ActionOptions, type LedgerTab } from './action.ts';
import { fingerprintOf, operationOf, relativeTo, type OutgoingRequest } from './operation.ts';
import type { Refusals } from './refusals.ts';

const MAX_PATH_CHARS = 200;
const MAX_ROUTINE = 500;
const MAX_RECENT = 50;

interface Sender {
  /** Absent for a worker that has no tab, and for a tab that has closed. */
  tab?: LedgerTab;
  /** The user has control of the page. */
  isPerson: boolean;
  hasLeft?: boolean;
  /** The tab has loaded another document since its latest action began. */
  isNewPage?: boolean;
  release(this: void, allowed: boolean): void;
}

/** A handle for reporting how a write ended. */
export interface Entry {
  /** Takes the HTTP status, or 0 if there was no response. */
  ended(status: number): void;
}

/**
 * Attributes each write of a partition to the action that caused it. There is one ledger for each partition, because
 * workers and other tabs send writes too. Emits `watch` when `isWatching` may have changed.
 */
export class Ledger extends EventEmitter<{ watch: [] }> {
  readonly #refusals: Refusals;
  /** Each tab's latest action, oldest first. */
  readonly #latest = new Map<LedgerTab, Action>();
  /** Actions that are running, are recent or hold a write. */
  #open: Action[] = [];
  /** The last action of a closed tab, for the writes that its page sends while unloading. */
  #ofClosedTab?: Action;
  /** The user's latest input while they record a recipe. It only notes writes that would be let through anyway. */
  #recorded?: Action;
  /** The latest writes, kept because Chromium may still block one that Perch let through. */
  #recent: { url: string; write: Write; action: Action }[] = [];
  /** Operations that pages have sent without any input. */
  readonly #routine = new Set<string>();

  constructor(refusals: Refusals) {
    super();
    this.#refusals = refusals;
  }

  /** Whether to intercept requests. That slows each a little, so it lasts only while an action may cause writes. */
  get isWatching(): boolean {
    if (this.#recorded) return true;
    return [...this.#latest.values()].some((action) => (action.isInput || action.person?.confirms) && action.isRecent);
  }

  begin(terms: ActionOptions): Action {
    const action = new Action(terms, this.#refusals, this.#latest.get(terms.tab));
    this.#latest.delete(terms.tab);
    this.#latest.set(terms.tab, action);
    this.#open = [...this.#open.filter((each) => each.isRecent || each.hasHeldWrites), action];
    this.emit('watch');
    return action;
  }

  beginRecorded(tab: LedgerTab): Action {
    const terms = { tab, isInput: true, person: undefined, untold: new Set<Write>() };
    this.#recorded = new Action(terms, this.#refusals, this.#recorded);
    this.emit('watch');
    return this.#recorded;
  }

  endRecording(): void {
    this.#recorded = undefined;
    this.emit('watch');
  }

  end(action: Action): void {
    action.endedAt = performance.now();
    if (action.isInput || action.person?.confirms)
      setTimeout(() => this.emit('watch'), LIMITS.lateWritesMs + 100).unref();
  }

  /** Whether a call on the tab is waiting for the user's answer. */
  waitsForPerson(tab: LedgerTab): boolean {
    const action = this.#latest.get(tab);
    return action !== undefined && action.isRunning && (action.isAsking || action.hasHeldWrites);
  }

  /** Refuses every write that the tab's actions hold. */
  withdraw(tab: LedgerTab, why?: Error): void {
    for (const action of new Set([...this.#open, this.#latest.get(tab)])) if (action?.tab === tab) action.withdraw(why);
  }

  /** Stops attributing a tab's writes to its last action: it has closed, or the user is about to sign in there. */
  forget(tab: LedgerTab): void {
    this.withdraw(tab);
    if (tab.closed) this.#ofClosedTab = this.#latest.get(tab) ?? this.#ofClosedTab;
    this.#latest.delete(tab);
    this.emit('watch');
  }

  /** Records that Chromium's local network check blocked a request to this URL before it was sent. */
  keptFromLocalNetwork(url: string): void {
    const blocked = this.#recent.find((each) => each.url === url && each.write.state === 'sent' && !each.write.status);
    blocked?.action.reportLater(Object.assign(blocked.write, { state: 'refused', refusal: 'local network' }));
  }

  /** Hands a write to the action responsible for it. If there is none, lets it through and returns `undefined`. */
  take(request: OutgoingRequest, { tab, isPerson, hasLeft, isNewPage, release }: Sender): Entry | undefined {
    const { method, url, headers = {} } = request;
    const page = tab?.url ?? headers.origin ?? url.href;
    const fingerprint = fingerprintOf(request);
    const own = this.#actionOn(tab);
    const input = this.#causingInput(tab, own, page);
    // A refusal applies even while the user has the page, since the retry results from the app's action.
    const wasRefused = this.#refusals.of(fingerprint) !== undefined;
    const last = [...this.#latest.values()].at(-1) ?? this.#ofClosedTab;
    const callerAction = input ?? own ?? (!tab || wasRefused ? last : undefined);
    const sameSite = siteOf(url.href) === siteOf(page) || headers.authorization !== undefined;
    // Socket messages and cookieless requests to other sites, with no input behind them, are background traffic.
    const isBackground = !input && (method === SOCKET || (!sameSite && !headers.cookie));
    const passes = !callerAction || (!wasRefused && (isBackground || (isPerson && (tab || !input))));
    const recorded = isPerson && this.#recorded?.isRecent ? this.#recorded : undefined;
    const action = passes ? recorded : callerAction;
    if (!action) {
      release(true);
      return undefined;
    }

    const { secrets } = tab ?? action.tab;
    const site = URL.parse(page)?.origin ?? '';
    const isOwn = action === own || action === recorded;
    const address = url.origin + url.pathname;
    const button = isOwn && action.form?.address === address ? action.form.button : undefined;
    const operation = secrets.redact(operationOf(request, button));
    const isRoutine = this.#routine.has(operation);
    if (!input && !passes && this.#routine.size < MAX_ROUTINE && !this.#refusals.hasOperation({ operation }))
      this.#routine.add(operation);
    const write: Write = {
      method,
      address: secrets.redact(address),
      path: clip(secrets.redact(relativeTo(site, address)), MAX_PATH_CHARS),
      operation,
      act: secrets.redact(operationOf(request)).split(' ').slice(2).join(' '),
      sameSite,
      isRoutine,
      isFromNewPage: isOwn && isNewPage,
      state: 'held',
    };
    action.take({
      write,
      request,
      fingerprint,
      site,
      secrets,
      isOwn,
      isSoonAfter: action.endedRecently,
      isPerson,
      hasLeft,
      release,
    });
    if (method !== SOCKET) this.#recent = [{ url: url.href, write, action }, ...this.#recent.slice(0, MAX_RECENT)];
    if (action.hasHeldWrites && !this.#open.includes(action)) this.#open.push(action);
    return {
      ended(status) {
        if (write.state === 'held') return action.onCancelled(write);
        if (write.state !== 'sent' || write.status !== undefined) return;
        write.status = status;
        if (status === 0 || status >= 400) action.reportLater(write);
        else action.tab.wake();
      },
    };
  }

  #actionOn(tab: LedgerTab | undefined): Action | undefined {
    return tab && (this.#latest.get(tab) ?? this.#actionOn(tab.opener));
  }

  /** The input that probably caused a write, which may be sent by a worker or by another tab of the same site. */
  #causingInput(tab: LedgerTab | undefined, own: Action | undefined, page: string): Action | undefined {
    if (own?.isRunning || (own?.isInput && own.isRecent && !own.tab.closed)) return own.isInput ? own : undefined;
    const recent = [...this.#latest.values()].filter((each) => each.isInput && each.isRecent);
    return recent.findLast((each) => siteOf(each.tab.url) === siteOf(page)) ?? (tab ? undefined : recent.at(-1));
  }
}
