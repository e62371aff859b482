/** Records the steps of a job as the person performs it, in one tab and any tabs that it opens. */
import { EventEmitter } from 'node:events';
import type { Gesture, ReadableKind, RecordingReport } from '#app/contract/page-recording.ts';
import { CallSecrets } from '#app/secrets/call-secrets.ts';
import type { PastCall, ToolCall } from '#app/steps/call-history.ts';
import { ignore } from '#app/base/async.ts';
import { mergeInputs, type MergedStep, type RecordedCall } from '#app/recipes/saving/recorded-steps.ts';
import { navigationRetrier } from '../actions/answer-dialog.ts';
import { inBackground } from '../reading/frame-calls.ts';
import { inEachFrame } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import { reveal } from '../tab/debugger-scan.ts';
import type { Tab } from '../tab/tab.ts';
import { callFor, factsBefore, GAPS, NO_CALL, stableSelectorFor } from './calls.ts';
import { InputWatch, type GestureSource } from './input-watch.ts';
import { Marking } from './marking.ts';
import { listenForInput } from './page-script.ts';
import { SignInTracker } from './sign-in.ts';

const PRESS_REPORT_MS = 2000;

/** Emits `tab` for each tab that it starts to follow. */
export class Recording extends EventEmitter<{ change: []; tab: [Tab] }> {
  readonly first: Tab;
  /** The person is using the last one. */
  readonly tabs: Tab[] = [];
  readonly secrets = new CallSecrets();
  readonly signIn: SignInTracker;
  notice?: string;
  marking?: Marking;
  #inputs: RecordedCall[] = [];
  #deleted: RecordedCall[] = [];
  #latest?: InputWatch;
  #lastId = 0;

  /** `url` is already open in the tab. */
  constructor(tab: Tab, url: URL) {
    super();
    this.first = tab;
    this.signIn = new SignInTracker(url.href);
    this.#follow(tab);
    this.add({ tool: 'web_navigate', kind: 'opens', input: { url: url.href } }).end();
  }

  get tab(): Tab {
    return this.tabs.at(-1) ?? this.first;
  }

  get latest(): InputWatch | undefined {
    return this.#latest;
  }

  get steps(): MergedStep[] {
    return mergeInputs(this.#inputs);
  }

  get canUndo(): boolean {
    return this.#deleted.length > 0;
  }

  /** Starts a step, and ends the previous one. */
  add(
    call: ToolCall,
    more: Partial<RecordedCall> = {},
    known: Partial<PastCall> = {},
    origin?: GestureSource,
  ): InputWatch {
    const { tab } = this;
    const last = this.#latest;
    last?.end(origin && known.before && last.tab === tab ? { ...origin, facts: known.before } : undefined);
    const input: RecordedCall = {
      id: ++this.#lastId,
      call: { ...call, targets: new Map(), refusedForm: false, result: { hasMore: false }, ...known },
      inNewTab: tab !== this.first,
      isIncluded: true,
      ...more,
    };
    this.#inputs.push(input);
    this.#deleted = [];
    this.notice = undefined;
    const watch = (this.#latest = new InputWatch(tab, input, last?.input, origin));
    void watch.done.then(() => this.#afterStep(watch));
    this.emit('change');
    return watch;
  }

  withdraw(watch: InputWatch): void {
    watch.isWithdrawn = true;
    watch.input.isIncluded = false;
    this.emit('change');
  }

  delete(id: number): void {
    this.#deleted = this.steps.find((step) => step.id === id)?.parts ?? [];
    for (const part of this.#deleted) part.isIncluded = false;
    if (this.#latest && this.#deleted.includes(this.#latest.input)) this.#latest.isWithdrawn = true;
    this.#showNotice('The step is deleted. What it did on the site stays done.');
  }

  undo(): void {
    for (const part of this.#deleted.splice(0)) part.isIncluded = true;
    this.#showNotice(undefined);
  }

  /** Handles the window's own controls: the address bar, Back and Reload. */
  async go(where: URL | 'back' | 'reload'): Promise<void> {
    const { tab } = this;
    await this.untilOutcomeKnown(true);
    const { contents, navigation } = tab;
    if (where === 'reload' && tab.reposting.wouldPost)
      return this.#showNotice('Reloading would send the form again, so Perch has not. Open an address instead.');
    const isAddress = where instanceof URL;
    if (isAddress) this.signIn.noteJob(where.href);
    const call: ToolCall = isAddress
      ? { tool: 'web_navigate', kind: 'opens', input: { url: where.href } }
      : { tool: 'web_tabs', kind: 'commits', input: { action: where } };
    const watch = this.signIn.isUnderWay ? undefined : this.add(call);
    navigation.begin(() => {
      if (isAddress) contents.loadURL(where.href).catch(ignore);
      else if (where === 'back') contents.navigationHistory.goBack();
      else contents.reload();
    });
    watch?.follow();
  }

  async answerDialog(accept: boolean, text: string | undefined): Promise<void> {
    const { tab } = this;
    const dialog = tab.dialogs.open;
    if (!dialog) return;
    const leave = accept && dialog.type === 'beforeunload' ? navigationRetrier(tab) : undefined;
    const input = { accept, ...(accept && dialog.type === 'prompt' && { text }) };
    const isStep = dialog.type !== 'alert' && !this.signIn.isUnderWay;
    const watch = isStep
      ? this.add({ tool: 'web_dialog', kind: 'commits', input }, {}, { dialog: dialog.message })
      : undefined;
    tab.dialogs.answer(accept, text);
    await leave?.();
    watch?.follow();
  }

  /** Closes the current tab, and returns to the previous one. */
  async closeTab(): Promise<void> {
    const { tab } = this;
    if (tab === this.first) return;
    await this.untilOutcomeKnown(true);
    tab.close('by the user');
    // A replay leaves that tab open and would continue in it, so it cannot return to a tab in between.
    if (this.tab !== this.first) this.add(NO_CALL, { unsupported: GAPS['earlier-tab'] }).end();
  }

  async startMarking(kind: ReadableKind | null): Promise<void> {
    this.marking?.end();
    const marking = kind ? new Marking(this.tab, kind) : undefined;
    this.marking = marking;
    await marking?.begin();
    this.emit('change');
  }

  /** Waits until the last input's outcome is known. With `now`, it does not wait for the page to settle. */
  async untilOutcomeKnown(now = false): Promise<void> {
    if (now) this.#latest?.end();
    await this.#latest?.done;
  }

  /** Closes the tabs, and keeps the steps. */
  stop(): void {
    this.#latest?.end();
    this.marking = undefined;
    this.first.partition.ledger.endRecording();
    for (const tab of this.tabs.toReversed()) tab.close('by the user');
  }

  #showNotice(notice: string | undefined): void {
    this.notice = notice;
    this.emit('change');
  }

  #follow(tab: Tab): void {
    // Mouse presses that the window has received, but that no frame has reported.
    let unreportedPresses = 0;
    this.tabs.push(tab);
    listenForInput(tab, (report, frame) => {
      if (report.is === 'pointer') unreportedPresses = 0;
      else if (tab === this.tab) this.#onReport(report, frame);
    });
    tab.contents.on('input-event', (_event, { type }) => {
      if (type !== 'mouseDown') return;
      unreportedPresses++;
      setTimeout(() => {
        if (unreportedPresses > 0 && !tab.obstacle)
          this.#showNotice('Perch could not see what that click was on, so it is no step.');
        unreportedPresses = 0;
      }, PRESS_REPORT_MS).unref();
    });
    tab.contents.on('did-stop-loading', () => this.#revealControls(tab));
    tab.contents.on('did-navigate', () => this.marking && void this.startMarking(null));
    tab.on('change', () => this.emit('change'));
    tab.on('popup', (popup) => {
      this.#noteEffect();
      this.#follow(popup);
    });
    tab.on('download', (download) => {
      this.#noteEffect();
      const result = this.#latest?.input.call.result;
      if (result) result.download = download;
      if (tab !== this.first && tab.navigation.documentUrl.replace('about:blank', '') === '')
        tab.close('as it only held a download');
    });
    tab.once('closed', () => {
      tab.secrets.shareWith(this.secrets);
      this.tabs.splice(this.tabs.indexOf(tab), 1);
      this.emit('change');
    });
    this.emit('tab', tab);
  }

  #noteEffect(): void {
    const latest = this.#latest;
    if (latest && !latest.isOver) latest.input.hadEffect = true;
  }

  /**
   * A replay also recognises controls by their event listeners, and frames by their elements, so the recording must
   * too.
   */
  #revealControls(tab: Tab): void {
    void inBackground(tab, (call) => inEachFrame(call, (frame) => reveal(call, frame)));
  }

  #afterStep({ input, tab, origin }: InputWatch): void {
    const isLatest = input === this.#latest?.input;
    if (input.call.refusedForm) {
      input.isIncluded = false;
      this.notice = 'The browser did not send the form, so that is no step.';
    } else if (isLatest && !input.isIncluded && origin?.gesture.userInput.did === 'cannot')
      this.notice ??= 'A click on empty space is no step.';
    if (isLatest) this.#revealControls(tab);
    this.emit('change');
  }

  #onReport(report: RecordingReport, frame: Frame): void {
    if (report.is === 'marking-cancelled') return void this.startMarking(null);
    if (report.is === 'release') return this.#onRelease(report.as);
    if (report.is === 'gesture' && report.gesture.userInput.did === 'read') void this.startMarking(null);
    const { url } = this.tab;
    if (report.is === 'sign-in' || this.signIn.isAtProvider(url)) return this.#noteSignIn();
    if (report.is !== 'gesture') return;
    this.resume();
    this.signIn.noteJob(url);
    this.#onGesture({ frame, gesture: report.gesture });
  }

  #noteSignIn(): void {
    this.#latest?.end();
    // Start a new ledger entry, so that the sign-in's requests are not attributed to the last step.
    this.first.partition.ledger.beginRecorded(this.tab);
    this.signIn.noteForm(this.tab.url);
    this.tab.secrets.shareWith(this.secrets);
    this.#showNotice('Signing in is left out of the recipe. The session keeps the login.');
  }

  /**
   * Resumes after a sign-in. A replay is already signed in, so it goes straight to the page where the sign-in ended.
   */
  resume(): void {
    const { tab } = this;
    const last = this.#latest;
    if (!last || !this.signIn.isUnderWay) return;
    this.signIn.noteJob(tab.url);
    tab.secrets.shareWith(this.secrets);
    const { call, subject } = last.input;
    const isOnSamePage = tab.url === last.fromUrl && call.kind !== 'opens';
    const onlyLedThere = call.kind === 'opens' || (last.input.hadEffect && last.action.writes.length === 0);
    if (onlyLedThere || /\b(sign|log)[ -]?(in|on)\b/i.test(subject?.name ?? '')) last.input.isIncluded = false;
    else if (isOnSamePage) return;
    else last.input.remark = 'The site then asked for a sign-in. If it did not take this step, delete it.';
    this.add({ tool: 'web_navigate', kind: 'opens', input: { url: tab.url } }).end();
  }

  #onGesture(origin: GestureSource): void {
    const { tab } = this;
    const { frame, gesture } = origin;
    const { userInput, subject } = gesture;
    const element = subject && `${frame.uniqueContextId} ${subject.id}`;
    const last = this.#latest;
    const lastUserInput = last && !last.isOver && last.input.element === element ? last.input.userInput : undefined;
    // More typing in the same field updates the last step.
    if (last && userInput.did === 'type' && lastUserInput?.did === 'type' && last.input.isIncluded) {
      const { input } = callFor(userInput, subject, String(last.input.call.input.selector));
      Object.assign(last.input, { userInput, subject, remark: remarkOn(gesture) }).call.input = input;
      last.noteValues();
      last.follow();
      return void this.emit('change');
    }
    if (last && userInput.did === 'type' && lastUserInput?.did === 'press' && lastUserInput.mayType)
      this.withdraw(last);
    if (userInput.did !== 'type') tab.secrets.shareWith(this.secrets);

    // A made-up ref, unique to this step.
    const selector = `@e${this.#lastId + 1}`;
    const value = userInput.did === 'read' ? userInput.value : undefined;
    const watch = this.add(
      callFor(userInput, subject, selector),
      {
        userInput,
        subject,
        element,
        isIncluded: gesture.counts === 'always',
        unsupported: userInput.did === 'cannot' ? GAPS[userInput.what] : undefined,
        remark: remarkOn(gesture),
      },
      {
        targets: new Map(subject && [[selector, stableSelectorFor(tab, frame, subject)]]),
        before: factsBefore(tab, frame, gesture),
        result: { hasMore: false, ...(value && { row: { [value.name]: value.text } }) },
      },
      origin,
    );
    if (!gesture.isHeld) watch.follow();
  }

  #onRelease(as: Extract<RecordingReport, { is: 'release' }>['as']): void {
    const latest = this.#latest;
    if (!latest?.origin?.gesture.isHeld || latest.isOver) return;
    const { input } = latest;
    const before = this.#inputs.at(-2);
    if (as === 'nothing') this.withdraw(latest);
    if (as === 'drag') {
      Object.assign(input, { unsupported: GAPS.drag, isIncluded: true });
      latest.origin.gesture.counts = 'always';
    }
    if (as === 'double-click' && input.userInput?.did === 'click' && before && before.element === input.element) {
      input.call.input.count = 2;
      this.#inputs = this.#inputs.filter((each) => each !== before);
      // The first click's writes belong to the double click.
      latest.action.writes.unshift(...(before.call.receipt?.writes ?? []));
    }
    latest.follow();
    this.emit('change');
  }
}

function remarkOn({ userInput }: Gesture): string | undefined {
  return userInput.did === 'type' && userInput.keepsOldText
    ? 'Each run replaces all of the field with this, the text that was there already included.'
    : undefined;
}
