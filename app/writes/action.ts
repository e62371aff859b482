import { EventEmitter } from 'node:events';
import type { Change, Fact, Snapshot } from '#app/contract/confirmations.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { PageField } from '#app/contract/page-acting.ts';
import type { ApprovalChannel, Reply } from '#app/interfaces/oversight.ts';
import type { Receipt, UnreportedWrites, Write } from './receipt.ts';
import type { OutgoingRequest } from './operation.ts';
import { groupsOf, questionAbout, ruleOf, type PendingWrite } from './question.ts';
import type { Refusals } from './refusals.ts';
import { comparable, valuesIn, type Redactor } from './request-preview.ts';

const MAX_WRITES = 200;
const MAX_ENTERED = 100;
/** New writes join an open question for this long after the last input. Then it is frozen, so it can be read. */
const GATHERING_MS = 1000;

/** What the ledger needs to know about a tab. */
export interface LedgerTab {
  readonly url: string;
  readonly closed: boolean;
  readonly opener?: LedgerTab;
  readonly secrets: Redactor;
  wake(): void;
}

/** The user's approval of a control, given before the input. The first write that follows uses it up. */
export interface ControlApproval {
  /** All the text that the question showed. */
  shown: string;
  /** The operation that the question named, if the control submits a form. */
  operation?: string;
  reply: Reply;
}

export interface ActionOptions {
  tab: LedgerTab;
  isInput: boolean;
  person: ApprovalChannel | undefined;
  untold: UnreportedWrites;
}

/**
 * One input or navigation, and the writes that follow from it. It decides whether each write is sent, refused or held
 * for the user's approval, and emits `change` when a write starts or stops being held.
 */
export class Action extends EventEmitter<{ change: [] }> implements Receipt {
  readonly tab: LedgerTab;
  readonly isInput: boolean;
  readonly person: ApprovalChannel | undefined;
  readonly input: Receipt['input'] = {};
  readonly writes: Write[] = [];
  did?: string;
  picture?: Snapshot;
  /** Identifies the input by its control and that control's row, to recognise when it is repeated. */
  gesture = '';
  /** The fields around the target, as they were before the input. */
  fields: PageField[] = [];
  /** The form that the input submits. */
  form?: { address: string; button: string };
  /** The target's row, or the selected rows, to show in a question. */
  facts: Fact[] = [];
  /** The target control's rule text. An operation allowed through it is allowed only after that control. */
  controlRule?: string;
  yes?: ControlApproval;
  /** The files that have been uploaded to this page. */
  files: { page: string; name: string }[];
  /** Values that the caller has typed or chosen in the tab, and that no write has contained yet. */
  entered: PageField[];
  /** When the user last answered a question. The action's time limits restart from then. */
  answeredAt = 0;
  /** The user is being asked about the input itself, before it is sent. */
  isAsking = false;
  /** The user did not approve the input. */
  wasStopped = false;
  /** Set once the user refuses a write or does not answer. The action's further writes are refused without asking. */
  verdict?: 'no' | 'silence';
  endedAt = Infinity;
  readonly #unreported: UnreportedWrites;
  readonly #refusals: Refusals;
  readonly #withdrawn = new AbortController();
  #held: PendingWrite[] = [];
  #question?: { about: PendingWrite[]; since: number; input: string; end: AbortController };

  constructor({ tab, isInput, person, untold }: ActionOptions, refusals: Refusals, last: Action | undefined) {
    super();
    this.tab = tab;
    this.isInput = isInput;
    this.person = person;
    this.entered = last?.entered.slice(-MAX_ENTERED) ?? [];
    this.files = last?.files.filter(({ page }) => isInput && page === tab.url) ?? [];
    this.#unreported = untold;
    this.#refusals = refusals;
  }

  get isRunning(): boolean {
    return this.endedAt === Infinity;
  }

  /** Whether a write sent now may still be caused by this action. */
  get isRecent(): boolean {
    return performance.now() < Math.max(this.endedAt, this.answeredAt) + LIMITS.lateWritesMs;
  }

  /** Like `isRecent`, but not extended by the user's answering a later question. */
  get endedRecently(): boolean {
    return performance.now() < this.endedAt + LIMITS.lateWritesMs;
  }

  get hasHeldWrites(): boolean {
    return this.#held.length > 0;
  }

  /** Aborts when the user takes over the page. */
  get withdrawn(): AbortSignal {
    return this.#withdrawn.signal;
  }

  /** Sends the write, refuses it, or holds it for the user's approval. */
  take(pending: PendingWrite): void {
    const { write, site, fingerprint } = pending;
    const { person } = this;
    if (this.writes.length < MAX_WRITES) this.writes.push(write);
    write.carriesInput = this.#enteredIn(pending.request).length > 0;
    if (!person?.confirms || pending.hasLeft) return this.#settle(pending);
    if (person.withholds(write)) return this.#settle(pending, 'silence');
    const refused = this.#refusals.of(fingerprint);
    // Ask again about a refused write only if the same input was repeated, or if the user may be sending it by hand.
    const mayAskAgain = pending.isPerson || (this.isRunning && (refused?.gesture ?? this.gesture) === this.gesture);
    if (refused && (!mayAskAgain || (this.verdict && this.isRecent))) return this.#settle(pending, 'retry');

    write.neededApproval = true;
    const rules = [ruleOf(pending)];
    if (pending.isOwn && pending.isSoonAfter)
      rules.push({ text: this.#ruleByControl(pending), operation: write.operation });
    const hasRule = !refused && rules.some((rule) => person.allows(site, rule));
    if (hasRule && !write.sameSite) return this.#settle(pending);
    if (this.#consumeApproval(pending) || hasRule) return this.#settle(pending);
    if (this.verdict && this.isRecent) return this.#settle(pending, this.verdict);
    this.#held.push(pending);
    this.reportLater(write);
    this.#updateQuestion();
    this.emit('change');
  }

  /** Called when the page cancels a held request. */
  onCancelled(write: Write): void {
    const pending = this.#held.find((each) => each.write === write);
    if (!pending) return;
    this.#settle(pending, 'given up');
    this.#updateQuestion();
  }

  /** Refuses every held write, because the call was cut short or the user took over or closed the page. */
  withdraw(why?: Error): void {
    if (why) this.#withdrawn.abort(why);
    this.yes = undefined;
    if (this.hasHeldWrites) this.#applyReply(this.#held, { verdict: 'silence' });
  }

  /** Queues the write for the caller's next answer, if this action has already answered. */
  reportLater(write: Write): void {
    const isWorthReporting = this.isRecent || write.state !== 'sent';
    if (!this.isRunning && isWorthReporting && this.#unreported.size < MAX_WRITES) this.#unreported.add(write);
    this.tab.wake();
  }

  /**
   * Uses up the approval of the control, if it applies. It covers the write only if the question showed every value of
   * the caller's that the write contains.
   */
  #consumeApproval(pending: PendingWrite): boolean {
    const { write, request, isOwn, site } = pending;
    const { yes } = this;
    if (!yes || !isOwn || !this.isRecent) return false;
    // A routine or previously refused operation is probably not caused by the control, unless the question named it or
    // it contains a value that the question showed, which a retry could not.
    const isSuspect = write.isRoutine || this.#refusals.hasOperation(write);
    const entered = this.#enteredIn(request);
    const wasShown = ({ value = '' }: PageField): boolean => comparable(yes.shown).includes(comparable(value));
    if (isSuspect && yes.operation !== write.operation && !entered.some(wasShown)) return false;
    this.yes = undefined;
    if (!entered.every(wasShown)) return false;
    if (yes.operation !== write.operation) yes.reply.extend?.(site, this.#ruleByControl(pending));
    return true;
  }

  #ruleByControl(pending: PendingWrite): string {
    const { text } = ruleOf(pending);
    return text && this.controlRule ? `${text}, after ${this.controlRule}` : '';
  }

  /** The caller's entered values that appear in the request. */
  #enteredIn(request: OutgoingRequest): PageField[] {
    const carried = valuesIn(request).map(({ value }) => comparable(value));
    return this.entered.filter(({ value = '' }) => {
      const typed = comparable(value);
      return typed && carried.some((each) => each === typed || (typed.length > 3 && each.includes(typed)));
    });
  }

  /** Sends the write, or blocks it if `refusal` is given. */
  #settle(pending: PendingWrite, refusal?: Write['refusal']): void {
    const { write, request } = pending;
    this.#held = this.#held.filter((each) => each !== pending);
    Object.assign(write, { state: refusal ? 'refused' : 'sent', refusal });
    if (refusal) this.#refusals.add({ operation: write.operation });
    if (refusal || this.person?.confirms) {
      const carried = this.#enteredIn(request);
      this.entered = this.entered.filter((field) => !carried.includes(field));
    }
    pending.release(!refusal);
    this.reportLater(write);
    this.emit('change');
  }

  /** Opens, replaces or closes the question, so that it matches the writes now held. */
  #updateQuestion(): void {
    const open = this.#question;
    const input = JSON.stringify(this.input);
    const since = open?.input === input ? open.since : performance.now();
    const isGathering = !open || performance.now() < since + GATHERING_MS;
    const candidates = isGathering ? this.#held : open.about.filter((each) => this.#held.includes(each));
    const groups = groupsOf(candidates);
    const about = groups.flat();
    if (open && about.length === open.about.length && about.every((each) => open.about.includes(each))) return;
    const end = new AbortController();
    this.#question = about.length > 0 ? { about, since, input, end } : undefined;
    if (this.#question)
      void this.person
        ?.ask(this.#changeOf(groups), end.signal)
        .then((reply) => end.signal.aborted || this.#applyReply(about, reply));
    open?.end.abort();
    if (!this.#question && this.hasHeldWrites) this.#updateQuestion();
  }

  #changeOf(groups: PendingWrite[][]): Change {
    const all = groups.flat();
    const typed = this.entered.filter(({ value }) => !this.fields.some((its) => its.value === value));
    const followsInput = all.some(({ isOwn, isSoonAfter: isPrompt }) => isOwn && isPrompt);
    const facts = [
      followsInput
        ? { name: 'After', value: this.did ?? 'Opened a page' }
        : { name: 'Sent by', value: 'The site’s own script' },
      ...(followsInput ? this.facts : []),
      ...(all.some(({ fingerprint }) => this.#refusals.of(fingerprint))
        ? [{ name: 'Note', value: 'You refused this earlier' }]
        : []),
    ];
    return {
      ...questionAbout(groups, facts, [...this.fields, ...typed]),
      ...(followsInput && { picture: this.picture }),
    };
  }

  #applyReply(about: PendingWrite[], { verdict }: Reply): void {
    const open = this.#question;
    this.#question = undefined;
    open?.end.abort();
    this.answeredAt = performance.now();
    if (!this.isRunning) this.yes = undefined;
    if (verdict === 'yes' || verdict === 'rule') {
      const allowed = (each: PendingWrite): boolean => this.person?.allows(each.site, ruleOf(each)) ?? false;
      for (const pending of this.#held.filter((each) => (verdict === 'yes' && about.includes(each)) || allowed(each))) {
        this.#refusals.lift(pending.write, pending.fingerprint);
        this.#settle(pending);
      }
      return this.#updateQuestion();
    }
    this.verdict = verdict;
    const gesture = this.isInput ? this.gesture : undefined;
    for (const { write, fingerprint } of verdict === 'no' ? about : [])
      this.#refusals.add({ operation: write.operation, fingerprint, gesture });
    for (const pending of this.#held) this.#settle(pending, verdict);
  }
}
