/** Watches the effects of one of the person's inputs, until the page settles or the next input comes. */
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { LIMITS } from '#app/contract/limits.ts';
import type { PageFacts } from '#app/contract/page-recipes.ts';
import type { Gesture } from '#app/contract/page-recording.ts';
import { isErrorMessage } from '#app/steps/site-messages.ts';
import { isForSite, type Outcome } from '#app/steps/outcome.ts';
import { quote } from '#app/base/text.ts';
import { ignore } from '#app/base/async.ts';
import { SOCKET } from '#app/writes/receipt.ts';
import type { RecordedCall } from '#app/recipes/saving/recorded-steps.ts';
import type { Action } from '#app/writes/action.ts';
import { waitForEffects } from '../actions/action-effects.ts';
import { noteForm } from '../actions/consent.ts';
import { StepWatch } from '../actions/step-watch.ts';
import { settle } from '../loading/settling.ts';
import { inBackground } from '../reading/frame-calls.ts';
import type { Frame } from '../tab/frames.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';

/** A key is reported as it goes down, slightly before the page handles it. */
const INPUT_MS = 100;

export interface GestureSource {
  frame: Frame;
  gesture: Gesture;
}

export class InputWatch {
  readonly input: RecordedCall;
  readonly tab: Tab;
  readonly origin?: GestureSource;
  readonly action: Action;
  readonly fromUrl: string;
  /** Resolves once the input's outcome is known. */
  readonly done: Promise<void>;
  isOver = false;
  /** The input must not become a step, whatever its effects. */
  isWithdrawn = false;
  readonly #watch: StepWatch;
  readonly #since = performance.now();
  readonly #alerts: string[] = [];
  readonly #ended = Promise.withResolvers<void>();
  #waiting?: AbortController;

  constructor(tab: Tab, input: RecordedCall, last: RecordedCall | undefined, origin?: GestureSource) {
    const { call, subject } = input;
    this.input = input;
    this.tab = tab;
    this.origin = origin;
    this.fromUrl = tab.url;
    this.done = this.#ended.promise;
    const action = (this.action = call.receipt = tab.partition.ledger.beginRecorded(tab));
    action.did = subject ? `Used ${subject.role} "${subject.name.replaceAll('"', "'")}"` : 'Used the page';
    noteForm(action, origin?.gesture.form);
    this.noteValues();
    // Keep the navigation that a leave-page dialog stopped: answering the dialog needs it.
    if (tab.dialogs.open?.type !== 'beforeunload') tab.navigation.begin();
    this.#watch = new StepWatch(tab, call, { receipt: action }, last?.call);
  }

  /** Records the entered values, by which the ledger recognises the write that submits them. */
  noteValues(): void {
    const { text, values } = this.input.call.input;
    const { entered } = this.action;
    const name = String(this.input.id);
    const own = [text ?? values ?? []]
      .flat()
      .map((value) => ({ label: '', name, value: value as string, hidden: false, secret: false }));
    this.action.entered = [...entered.filter((each) => each.name !== name), ...own];
  }

  /** Starts, or restarts, the wait for the page to settle. */
  follow(): void {
    this.#waiting?.abort();
    const { signal } = (this.#waiting = new AbortController());
    void this.#untilSettled(signal)
      .catch(ignore)
      .then(() => signal.aborted || this.end());
  }

  /** `next` is the person's next input in this tab, with the page's state just before it. */
  end(next?: GestureSource & { facts: Promise<PageFacts> }): void {
    if (this.isOver) return;
    this.isOver = true;
    this.#waiting?.abort();
    this.tab.partition.ledger.end(this.action);
    this.#recordOutcome(next).catch(ignore).finally(this.#ended.resolve);
  }

  async #untilSettled(signal: AbortSignal): Promise<void> {
    const { tab, action } = this;
    await delay(INPUT_MS, undefined, { signal });
    for (;;) {
      // A replay dismisses alerts at once but keeps their text, so record the text here too.
      if (tab.dialogs.open?.type === 'alert') this.#alerts.push(tab.dialogs.open.message);
      while (tab.dialogs.open?.type === 'alert') await once(tab, 'change', { signal });
      if (tab.obstacle) return;
      using call = new PageCall(tab, { signal });
      try {
        const isAnswered = (): boolean =>
          action.writes.every((write) => write.status !== undefined || write.method === SOCKET || !isForSite(write));
        do {
          await call.until(isAnswered, LIMITS.actionMs);
          await waitForEffects(call, this.#since);
          if (tab.navigation.attempt.starts > 0) await settle(call, performance.now() + LIMITS.actionMs, this.#since);
        } while (!isAnswered() && performance.now() < this.#since + LIMITS.actionMs);
        return;
      } catch (error) {
        if (!tab.dialogs.open) throw error;
      }
    }
  }

  async #recordOutcome(next: Parameters<InputWatch['end']>[0]): Promise<void> {
    const { tab, input, origin } = this;
    const { call } = input;
    const openedDialog = tab.dialogs.open !== undefined && tab.dialogs.open.type !== 'alert';
    const hasMoved = tab.navigation.attempt.starts > 0 || tab.url !== this.fromUrl;
    input.hadEffect ||= openedDialog || hasMoved || this.action.writes.some(isForSite);
    // If a dialog opened, the outcome belongs to the step that answers it.
    if (!openedDialog && (call.kind === 'commits' || call.kind === 'prepares'))
      call.outcome = this.#watch.observedOutcome(next?.facts).then((outcome) => this.#withAlerts(outcome));

    const { counts = 'always' } = origin?.gesture ?? {};
    if (counts !== 'always' && !this.isWithdrawn)
      input.isIncluded = input.hadEffect || (counts === 'if-changed' && (await this.#hasChanged(next)));
    if (origin?.gesture.form && !input.hadEffect && !next)
      call.refusedForm = (await inBackground(tab, (own) => own.ask(origin.frame, 'formWasRefused'))) === true;
    const { messages = [], writes = [] } = (await call.outcome) ?? {};
    const complaint = messages.find(isErrorMessage)?.text;
    const status = writes.find((write) => isForSite(write) && (write.status ?? 0) >= 400)?.status;
    const problem = complaint ? `said ${quote(complaint, 120)}` : status && `answered with status ${status}`;
    if (problem && call.kind === 'commits') input.remark = `The site ${problem}. If this was a slip, delete the step.`;
  }

  #withAlerts(outcome: Outcome): Outcome {
    const alerts = this.#alerts.map((text) => ({ text: this.tab.secrets.redactText(text) }));
    return { ...outcome, messages: [...alerts, ...outcome.messages] };
  }

  async #hasChanged(next: GestureSource | undefined): Promise<boolean> {
    const { frame, gesture } = this.origin as GestureSource;
    const now =
      next?.frame === frame ? next.gesture : await inBackground(this.tab, (call) => call.ask(frame, 'activity', false));
    return now?.version !== gesture.version;
  }
}
