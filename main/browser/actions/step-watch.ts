/**
 * Observes the outcome of one action, either to save it in a recipe or to check a replayed step against the saved one.
 */
import { LIMITS } from '#app/contract/limits.ts';
import type { Message, PageFacts } from '#app/contract/page-recipes.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { showsRecord } from '#app/steps/record-check.ts';
import { isErrorMessage } from '#app/steps/site-messages.ts';
import { checkOutcome } from '#app/steps/check-outcome.ts';
import { relevantWrites, isForSite, mainMessage, type Outcome } from '#app/steps/outcome.ts';
import { quote } from '#app/base/text.ts';
import type { PastCall, Replay } from '#app/steps/call-history.ts';
import { ignore, within } from '#app/base/async.ts';
import { gaveInput, SOCKET, wasSent } from '#app/writes/receipt.ts';
import { BACKGROUND_MS, inBackground } from '../reading/frame-calls.ts';
import { locateAll } from '../reading/targets.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';
import { followNavigation, waitForEffects } from './action-effects.ts';

const POLL_MS = 100;
const MAX_LINES = 100;
const MAX_LINE_CHARS = 120;
/** A reply on a socket has no end marker, so a pause in the messages counts as its end. */
const SOCKET_WAIT = { quietMs: 700, firstMs: 10_000, longestMs: 4000 };

/** Without `whole`, a large page returns no text, since collecting it would slow every click. */
async function factsOf(tab: Tab, whole: boolean): Promise<PageFacts> {
  const answers = await inBackground(tab, (call) =>
    Promise.all(
      tab.frames.all.map((frame) =>
        within(
          frame === tab.frames.main ? BACKGROUND_MS : LIMITS.sideFrameMs,
          call.ask(frame, 'facts', whole).catch(ignore),
        ),
      ),
    ),
  );
  return answers ? mergeFacts(answers) : { messages: [], headings: [], secretHasFocus: true };
}

/** Merges the facts of the frames that answered. */
export function mergeFacts(answers: (PageFacts | undefined)[]): PageFacts {
  const all = answers.filter((each) => each !== undefined);
  return {
    messages: all.flatMap(({ messages }) => messages),
    headings: all.flatMap(({ headings }) => headings),
    text: all.some(({ text }) => text !== undefined) ? all.map(({ text }) => text ?? '').join('\n') : undefined,
    secretHasFocus: all.some(({ secretHasFocus }) => secretHasFocus),
  };
}

/** Fails unless the page shows the record that the current item is about. */
export async function requireRecord(call: PageCall, replay: Replay): Promise<void> {
  // A page that is closed, crashed or behind a dialog cannot be read. The step itself deals with that.
  if (replay.shows.length === 0 || call.tab.obstacle) return;
  const whole = replay.shows.some(({ line }) => !line.startsWith('# '));
  for (const end = performance.now() + LIMITS.targetMs; ; await call.nextEvent(POLL_MS)) {
    const facts = await factsOf(call.tab, whole);
    const missing = replay.shows.find((each) => !showsRecord(facts, each));
    if (!missing) return;
    if (performance.now() < end) continue;
    replay.lacksRecord = true;
    const instead = [...facts.messages.map(({ text }) => text), ...facts.headings].slice(0, 3).join(' · ');
    throw new Failure(
      'not_found',
      `The page is not that of ${quote(missing.value)}.${instead && ` It shows ${quote(instead, 200)}.`}`,
    );
  }
}

export class StepWatch {
  readonly #tab: Tab;
  readonly #past: PastCall;
  readonly #scope: Pick<CallScope, 'receipt'>;
  readonly #fromUrl: string;
  readonly #since = performance.now();

  /** `last` is the previous call on the tab. */
  constructor(tab: Tab, past: PastCall, scope: Pick<CallScope, 'receipt'>, last: PastCall | undefined) {
    this.#tab = tab;
    this.#past = past;
    this.#scope = scope;
    this.#fromUrl = tab.url;
    // A page with an open dialog cannot be queried, so use the state from before the action that opened it.
    past.before ??= (tab.dialogs.open && last?.before) ?? factsOf(tab, false);
  }

  get #writes(): Outcome['writes'] {
    return this.#scope.receipt?.writes.filter(wasSent) ?? [];
  }

  /** The outcome to save in a recipe. If a later input has already come, `after` is the page's state just before it. */
  async observedOutcome(after?: Promise<PageFacts>): Promise<Outcome> {
    const isGone = async (call: PageCall): Promise<boolean> => {
      const { target } = (await this.#past.targets.get(this.#past.input.selector as string)) ?? {};
      const answers = target ? this.#tab.frames.all.map((frame) => call.ask(frame, 'matchesVisible', [target])) : [];
      return answers.length > 0 && !(await Promise.all(answers)).flat().includes(true);
    };
    const writes = this.#writes;
    if (writes.length === 0 && this.#past.kind === 'prepares')
      return { messages: [], lines: [], writes, targetGone: false };
    const [outcome, gone] = await Promise.all([
      this.#outcome(after),
      writes.length > 0 && !after && inBackground(this.#tab, isGone),
    ]);
    return { ...outcome, targetGone: gone === true };
  }

  /** Fails unless the site accepted the replayed step as the recipe expects. */
  async verify(call: PageCall, replay: Replay, effects: Effects): Promise<void> {
    const { expect } = replay;
    const { kind, input } = this.#past;
    const { receipt } = this.#scope;
    // A box that was already ticked, or an option already selected, needs no input and gets no response.
    if (receipt && !gaveInput(receipt) && this.#writes.length === 0 && (kind === 'prepares' || 'checked' in input))
      return;
    if (this.#writes.some(({ method }) => method === SOCKET)) await this.#awaitSockets(call);
    if (kind === 'prepares' && !expect.sends && expect.says_exactly === undefined && !this.#writes.some(isForSite))
      return;

    for (let since = performance.now(); ; await call.nextEvent(POLL_MS)) {
      if (await this.#awaitResponses(call, expect, effects)) since = performance.now();
      // Many sites return a rejected form with a status of 400 or more, and explain why on that page.
      if (effects.navigation?.error === 'http_error')
        replay.said = (await this.#outcome()).messages.find(isErrorMessage)?.text;
      if (effects.navigation?.ok === false) return;
      const outcome = await this.#outcome();
      if (expect.target_goes && typeof input.selector === 'string')
        outcome.targetGone = !(await locateAll(call, input.selector, 1)).found[0]?.match.visible;
      replay.said = mainMessage(outcome.messages);
      const objection = checkOutcome(outcome, expect, replay.mayChange);
      if (!objection) return;
      // A page may delay its write, for example to offer Undo.
      const lateMs = outcome.writes.some(isForSite) ? LIMITS.actionRequestsMs : LIMITS.lateWritesMs;
      if (objection.mayPass && performance.now() < since + (expect.sends ? lateMs : LIMITS.targetMs)) continue;
      replay.wasRefused = objection.isRefusal;
      throw new Failure(objection.code, `It ran, but ${objection.why}`);
    }
  }

  /** Waits for the responses to the step's writes. Returns false if none was outstanding. */
  async #awaitResponses(call: PageCall, expect: Replay['expect'], effects: Effects): Promise<boolean> {
    const isAnswered = (): boolean =>
      !this.#scope.receipt?.writes.some(({ state }) => state === 'held') &&
      relevantWrites(this.#writes, expect).every((write) => write.status !== undefined || !isForSite(write));
    if (isAnswered()) return false;
    if (!(await call.retryAfterApproval(() => call.until(isAnswered, LIMITS.actionMs))))
      throw new Failure('timeout', 'It was sent, but the site has not answered.');
    await call.retryAfterApproval(() => waitForEffects(call, this.#since));
    effects.navigation ??= await followNavigation(call, this.#fromUrl, this.#since);
    return true;
  }

  async #awaitSockets(call: PageCall): Promise<void> {
    const { sockets } = this.#tab;
    if (!(await call.until(() => sockets.lastHeardAt > this.#since, SOCKET_WAIT.firstMs)))
      throw new Failure('timeout', 'It was sent on a socket, but the site has not answered.');
    const end = performance.now() + SOCKET_WAIT.longestMs;
    const left = (): number => Math.min(end, sockets.lastHeardAt + SOCKET_WAIT.quietMs) - performance.now();
    while (left() > 0) await call.nextEvent(left());
    await call.retryAfterApproval(() => waitForEffects(call, this.#since));
  }

  async #outcome(known?: Promise<PageFacts>): Promise<Outcome> {
    const tab = this.#tab;
    const pathOf = (url: string): string => url.replace(/\?[^#]*|#(?![/!]).*/g, '');
    const isNewDocument = tab.navigation.attempt.commits > 0;
    const isFresh = isNewDocument && !tab.reposting.wouldPost;
    const page = pathOf(tab.url) !== pathOf(this.#fromUrl) ? 'other' : isFresh ? 'same' : undefined;
    const alerts = tab.dialogs.alertsSince(this.#since).map((text): Message => ({ text }));
    const writes = this.#writes;
    const [before, after] = await Promise.all([this.#past.before, known ?? factsOf(tab, false)]);
    const wasThere = ({ text }: { text: string }): boolean =>
      before?.messages.some((old) => old.text === text) ?? false;
    const standing = [...(before?.messages ?? []), ...after.messages];
    const gone = writes.length > 0 ? tab.passingMessages.resultsSince(this.#since, standing) : [];
    const { says = [] } = this.#past.replay?.expect ?? {};
    // A message that was already there is a standing banner, unless a new document shows the expected confirmation
    // again.
    const messages = [
      ...alerts,
      ...after.messages.filter((each) => !wasThere(each) || (isNewDocument && says.includes(each.text))),
      ...gone,
    ];
    const old = new Set(before?.text?.split('\n'));
    const lines = before?.text === undefined ? [] : (after.text?.split('\n') ?? []);
    return {
      page,
      messages: messages.map((each) => ({ ...each, text: tab.secrets.redactText(each.text) })),
      lines: lines
        .filter((line) => line.trim() && line.length <= MAX_LINE_CHARS && !old.has(line))
        .slice(0, MAX_LINES)
        .map((line) => tab.secrets.redactText(line.trim())),
      writes,
      targetGone: false,
    };
  }
}
