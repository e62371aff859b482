import { once } from 'node:events';
import type { PageApi } from '#app/contract/page-api.ts';
import type { Refusal } from '#app/contract/page.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { Download } from '#app/navigation/verdict.ts';
import { abortable } from '#app/base/async.ts';
import type { Action } from '#app/writes/action.ts';
import type { Method, Params, Reply } from './cdp.ts';
import type { Frame } from './frames.ts';
import type { Target } from './refs.ts';
import type { Tab } from './tab.ts';
import { describeException } from './traffic.ts';

const DOCUMENT_GONE =
  /context|navigated or closed|target closed|session with given id|no frame|no node|find (node|object)/i;

/** The part of a call's scope that a page needs. With `onlyAlerts`, an action reports alerts and no other changes. */
type Scope = Pick<
  CallScope,
  'signal' | 'person' | 'allowedOnce' | 'keepsPictures' | 'receipt' | 'unreportedWrites' | 'onlyAlerts' | 'past'
>;

const WRITE_HELD = new Failure('waiting_for_person', 'A write waits for the person.');

export class DocumentGone extends Failure {
  constructor() {
    super('stale_ref', 'The page changed to another document during the call. web_read shows what is there now.');
  }
}

export function isRefusal(answer: unknown): answer is Refusal {
  return typeof answer === 'object' && answer !== null && 'refused' in answer;
}

/** A `catch` handler that ignores a frame's having gone, and rethrows any other error. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof DocumentGone) return undefined;
  throw error;
}

/**
 * One tool call's access to a tab, with the downloads and popups that come meanwhile. It can read the page but cannot
 * send input. Each of its waits ends when the call does, or when a dialog or a crash stops the page.
 */
export class PageCall implements Disposable {
  readonly tab: Tab;
  readonly scope: Scope;
  readonly downloads: Download[] = [];
  readonly popups: PageCall[] = [];
  readonly refusedPopups: URL[] = [];
  /** Called with each element that a selector resolves to. */
  onLocated?: (selector: string, target: Target) => void;
  readonly #cleanup = new DisposableStack();
  #interruption = new AbortController();
  #signal: AbortSignal;
  #action?: Action;

  /** A popup's call shares its opener's `action`, so that its writes count for that. */
  constructor(tab: Tab, scope: Scope, action?: Action) {
    this.#action = action;
    this.tab = tab;
    this.scope = scope;
    this.#signal = AbortSignal.any([scope.signal, this.#interruption.signal]);
    const interrupt = (why: Failure): void => this.#interruption.abort(why);
    const onDownload = (download: Download): unknown => this.downloads.push(download);
    const onPopup = (popup: Tab): unknown =>
      this.popups.push(this.#cleanup.use(new PageCall(popup, scope, this.#action)));
    const onRefusal = (url: URL): unknown => this.refusedPopups.push(url);
    tab.on('interrupted', interrupt).on('download', onDownload).on('popup', onPopup).on('popupRefused', onRefusal);
    this.#cleanup.defer(() => {
      tab
        .off('interrupted', interrupt)
        .off('download', onDownload)
        .off('popup', onPopup)
        .off('popupRefused', onRefusal);
    });
  }

  get signal(): AbortSignal {
    return this.#signal;
  }

  /** Lets waits work again after the call has dealt with a dialog or a crash. */
  resume(): void {
    this.#interruption = new AbortController();
    this.#signal = AbortSignal.any([this.scope.signal, this.#interruption.signal]);
  }

  /** Opens an action in the ledger, for an input or a navigation. The page's writes from now on belong to it. */
  beginAction(kind: 'input' | 'navigation'): Action {
    const { tab, scope } = this;
    const { ledger } = tab.partition;
    const action = ledger.begin({
      tab,
      isInput: kind === 'input',
      person: scope.person,
      untold: scope.unreportedWrites ?? new Set(),
    });
    const withdraw = (): void => action.withdraw();
    scope.signal.addEventListener('abort', withdraw);
    this.#cleanup.defer(() => {
      scope.signal.removeEventListener('abort', withdraw);
      ledger.end(action);
    });
    return (scope.receipt = this.#action = action);
  }

  /** `ms` after `since`, or after the person's last answer if that came later. */
  deadline(since: number, ms: number): number {
    return Math.max(since, this.#action?.answeredAt ?? 0) + ms;
  }

  /** Waits until none of the action's writes is held. */
  async untilDecided(): Promise<void> {
    while (this.#action?.hasHeldWrites) await abortable(once(this.#action, 'change'), this.signal);
  }

  /**
   * Runs `wait`, but aborts it whenever a write is held for the person, and starts it again after their answer.
   * A page that waits for a held write may not respond, and `wait` would time out.
   */
  async retryAfterApproval<Result>(wait: () => Promise<Result>): Promise<Result> {
    const action = this.#action;
    if (!action?.person?.confirms) return wait();
    for (;;) {
      await this.untilDecided();
      const [outer, held] = [this.#signal, new AbortController()];
      const onChange = (): unknown => action.hasHeldWrites && held.abort(WRITE_HELD);
      const inner = (this.#signal = AbortSignal.any([outer, held.signal]));
      action.on('change', onChange);
      try {
        const result = await wait();
        if (!held.signal.aborted) return result;
      } catch (error) {
        if (!held.signal.aborted) throw error;
      } finally {
        action.off('change', onChange);
        if (this.#signal === inner) this.#signal = outer;
      }
    }
  }

  async send<Name extends Method>(method: Name, params?: Params<Name>, frame?: Frame): Promise<Reply<Name>> {
    this.signal.throwIfAborted();
    try {
      return await abortable(this.tab.cdp.send(method, params, frame?.sessionId), this.signal);
    } catch (error) {
      this.signal.throwIfAborted();
      throw DOCUMENT_GONE.test(messageOf(error)) ? new DocumentGone() : error;
    }
  }

  /** Calls Perch's script in a frame. */
  async ask<Name extends keyof PageApi>(
    frame: Frame,
    name: Name,
    ...args: Parameters<PageApi[Name]>
  ): Promise<Awaited<ReturnType<PageApi[Name]>>> {
    if (frame.gone) throw new DocumentGone();
    const { result, exceptionDetails } = await this.send(
      'Runtime.callFunctionOn',
      {
        uniqueContextId: frame.uniqueContextId,
        // As JSON, because Electron would sort the keys of an object, and with them a table's columns.
        functionDeclaration: 'async (name, args) => JSON.stringify((await perch[name](...JSON.parse(args))) ?? null)',
        arguments: [{ value: name }, { value: JSON.stringify(args) }],
        returnByValue: true,
        awaitPromise: true,
      },
      frame,
    );
    if (exceptionDetails) throw new Error(`${name}: ${describeException(exceptionDetails)}`);
    return JSON.parse(result.value as string) as Awaited<ReturnType<PageApi[Name]>>;
  }

  /** Waits for the tab's next event, for at most `ms`. */
  async nextEvent(ms: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = Number.isFinite(ms) ? setTimeout(resolve, Math.max(0, ms)) : undefined;
    this.tab.once('wake', resolve);
    try {
      await abortable(promise, this.signal);
    } finally {
      clearTimeout(timer);
      this.tab.off('wake', resolve);
    }
  }

  /** Waits until the condition, which only the tab's events can change, holds. False if the time ran out. */
  async until(holds: () => boolean, ms: number): Promise<boolean> {
    const end = performance.now() + ms;
    while (!holds() && performance.now() < end) await this.nextEvent(end - performance.now());
    return holds();
  }

  /** The page's answer, or `undefined` if time runs out or a navigation starts, during which the page cannot answer. */
  async unlessNavigating<Result>(question: Promise<Result>, ms: number): Promise<Result | undefined> {
    let answered = false;
    const answer = question.catch(unlessGone).finally(() => {
      answered = true;
      this.tab.wake();
    });
    answer.catch(() => undefined);
    await this.until(() => answered || this.tab.navigation.pendingUrl !== undefined, ms);
    return answered ? answer : undefined;
  }

  [Symbol.dispose](): void {
    this.#cleanup.dispose();
  }
}
