/** Starts each schedule's run when it is due and its session is free, and stores the outcome. */
import { EventEmitter } from 'node:events';
import type { Handlers } from '#app/contract/commands.ts';
import type { RecipeRef } from '#app/contract/recipes.ts';
import { scheduleTerms, type scheduleCommands, type ScheduleView } from '#app/contract/schedules.ts';
import { isSameRecipe, sessionKey } from '#app/contract/session-key.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { SessionsOverview, Watchable } from '#app/interfaces/services.ts';
import { quote } from '#app/base/text.ts';
import { hasSignedInSince, type Alerts } from '#app/recipes/alerts.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import type { PersonRuns } from '#app/recipes/lists/person-runs.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { ScheduleStore, type Schedule } from './schedule-store.ts';
import type { Outcome } from './scheduled-run.ts';
import { nextRun, parseTiming } from './timing.ts';
import { checkTerms, recipesOf } from './schedule-input.ts';
import { ScheduledRun } from './scheduled-run.ts';

/** Timers stand still while the machine sleeps, so the clock is read at least this often. */
const POLL_MS = 20_000;
/** Lets the app finish starting before a missed run begins. */
const FIRST_POLL_MS = 3000;
const LATE_MS = 60_000;
/** A longer gap between polls means that the machine just woke. Runs then wait one more poll, for the network. */
const SLEPT_MS = 5 * 60_000;

interface Parts {
  storage: Storage;
  recipes: Recipes;
  runs: PersonRuns;
  alerts: Alerts;
  sessions: SessionsOverview;
  oversight: Watchable & { readonly paused: boolean };
}

const now = (): string => new Date().toISOString();
const later = (one: string, other: string): string => (one > other ? one : other);
const dueAt = (schedule: Schedule, after = schedule.served_until): number =>
  nextRun(schedule, after)?.getTime() ?? Infinity;

export class Scheduler extends EventEmitter<{ change: [] }> {
  readonly #parts: Parts;
  readonly #store: ScheduleStore;
  /** By session. A session's schedules run one at a time, since they share its logins and may share a recipe. */
  readonly #running = new Map<string, { ref: RecipeRef; stop: AbortController; ended: Promise<void> }>();
  /** By session, the earliest time at which to retry. */
  readonly #retryAt = new Map<string, number>();
  readonly #quit = new AbortController();
  readonly #startedAt = now();
  #polledAt?: number;
  #timer?: NodeJS.Timeout;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    this.#store = new ScheduleStore(parts.storage);
    const isHeldUp = ({ pending, session }: Schedule): unknown => pending && !this.#running.has(sessionKey(session));
    const onChange = (): unknown => this.#store.all.some(isHeldUp) && this.#pollIn(0);
    for (const source of [parts.sessions, parts.oversight, parts.recipes.runner]) source.on('change', onChange);
    this.#pollIn(FIRST_POLL_MS);
  }

  readonly handlers: Handlers<typeof scheduleCommands> = {
    'schedules.list': () => this.views(),
    'schedules.set': async ({ digests, ...given }) => {
      const [recipe, source] = recipesOf(given, this.#parts.recipes);
      const { name: session = given.session } =
        this.#parts.sessions.list().find(({ name }) => sessionKey(name) === sessionKey(given.session)) ?? {};
      const terms = { ...given, ...parseTiming(given), session, name: recipe.name, each_from: source?.name };
      await checkTerms(terms, recipe, source);
      const approved = [recipe.digest, ...(source ? [source.digest] : [])];
      if (approved.join() !== digests.join())
        throw new Failure(
          'recipe_changed',
          'The recipe has changed just now. Read its steps again, and then schedule it.',
        );
      const { pending, input, last, served_until = '' } = this.#store.find(terms) ?? {};
      const schedule = { ...terms, approved, served_until: later(served_until, now()), input, last };
      this.#store.put({ ...schedule, pending: pending && { ...pending, report: undefined, waits: undefined } });
      this.#changed();
      return this.#viewOf(schedule);
    },
    'schedules.remove': (ref) => {
      if (!this.#store.find(ref)) throw new Failure('not_found', `${quote(ref.name)} has no schedule in that session.`);
      this.remove((each) => isSameRecipe(each, ref));
    },
    'schedules.runNow': (ref) => this.runNow(ref),
  };

  views(): ScheduleView[] {
    return this.#store.all.map((schedule) => this.#viewOf(schedule));
  }

  /** A run in progress ends after its current item, since its approval is gone. */
  remove(matches: (recipe: RecipeRef) => boolean): void {
    this.#store.remove(matches);
    this.#parts.alerts.remove((alert) => matches(alert) && Boolean(alert.needs_approval ?? alert.sign_in));
    for (const { ref, stop } of this.#running.values()) if (matches(ref)) stop.abort();
    this.#changed();
  }

  /** Whether `run` is the pending run of the recipe's schedule. */
  isPending(ref: RecipeRef, run: string | undefined): boolean {
    return run !== undefined && this.#store.find(ref)?.pending?.run === run;
  }

  runNow(ref: RecipeRef): void {
    this.#store.update(ref, ({ pending }) => ({ pending: { due: now(), ...pending, waits: undefined } }));
    this.#changed();
  }

  /** Resolves once each run has finished its current item. The runs resume at the next start. */
  async close(): Promise<void> {
    this.#quit.abort();
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  #viewOf(schedule: Schedule): ScheduleView {
    const { served_until, pending, last } = schedule;
    const next = nextRun(schedule, pending ? later(served_until, now()) : served_until)?.toISOString();
    const isRunning = [...this.#running.values()].some(({ ref }) => isSameRecipe(ref, schedule));
    return { ...scheduleTerms.parse(schedule), next, last, isRunning, waits: pending?.waits?.for };
  }

  #changed(): void {
    this.#pollIn(0);
    this.emit('change');
  }

  #pollIn(ms: number): void {
    clearTimeout(this.#timer);
    if (this.#store.all.length === 0) this.#polledAt = undefined;
    else this.#timer = setTimeout(() => this.#poll(), ms).unref();
  }

  #poll(): void {
    if (this.#quit.signal.aborted) return;
    const hasSlept = Date.now() - (this.#polledAt ?? Infinity) > SLEPT_MS;
    this.#polledAt = Date.now();
    const polledAt = new Date(this.#polledAt).toISOString();
    // The longest overdue goes first, so that a frequent schedule cannot starve the others.
    for (const schedule of hasSlept ? [] : this.#store.all.toSorted((one, other) => dueAt(one) - dueAt(other))) {
      try {
        this.#startIfDue(schedule);
      } catch (error) {
        this.#reportFailure(schedule, error);
      }
    }
    const waits = this.#store.all.map(
      (schedule) => dueAt(schedule, later(schedule.served_until, polledAt)) - Date.now(),
    );
    this.#pollIn(Math.max(0, Math.min(POLL_MS, ...waits)));
  }

  #startIfDue(schedule: Schedule): void {
    const { session, name, served_until } = schedule;
    const ref = { session, name };
    const due = nextRun(schedule, served_until)?.toISOString();
    const pending = schedule.pending ?? (due && due <= now() ? { due } : undefined);
    if (!pending) return;
    if (!schedule.pending) this.#store.update(ref, () => ({ pending }));
    if (this.#isWaiting(schedule) || !this.#isFree(schedule)) return;
    const started = { ...schedule, pending: { ...pending, began: pending.began ?? now(), waits: undefined } };
    this.#store.put(started);
    const stop = new AbortController();
    // Deferred, so that the run counts as running before any listener hears of it.
    const ended = Promise.resolve()
      .then(() => this.#run(started, stop.signal))
      .catch((error: unknown) => this.#reportFailure(ref, error))
      .finally(() => {
        this.#running.delete(sessionKey(session));
        this.#changed();
      });
    this.#running.set(sessionKey(session), { ref, stop, ended });
    this.emit('change');
  }

  /** Whether the pending run still waits for a sign-in or approval. It is retried at its next due time regardless. */
  #isWaiting(schedule: Schedule): boolean {
    const { waits } = schedule.pending ?? {};
    if (!waits || dueAt(schedule, waits.since) <= Date.now()) return false;
    return waits.for !== 'sign_in' || !hasSignedInSince(this.#parts.sessions.list(), schedule.session, waits.since);
  }

  #isFree({ session, name, each_from }: Schedule): boolean {
    const { oversight, sessions, recipes } = this.#parts;
    const key = sessionKey(session);
    return (
      !oversight.paused &&
      !this.#running.has(key) &&
      Date.now() >= (this.#retryAt.get(key) ?? 0) &&
      !sessions.handOvers().some((each) => sessionKey(each.session) === key) &&
      ![name, each_from].some((each) => each !== undefined && recipes.isRunning({ session, name: each }))
    );
  }

  async #run(schedule: Schedule & { pending: { due: string } }, removed: AbortSignal): Promise<void> {
    const { recipes, runs } = this.#parts;
    const { due } = schedule.pending;
    const lateFor = due < this.#startedAt || Date.now() - Date.parse(due) > LATE_MS ? due : undefined;
    const stop = AbortSignal.any([this.#quit.signal, removed]);
    const run = new ScheduledRun(schedule, { recipes, runs, store: this.#store, stop }, lateFor);
    const outcome = await run.run();
    // A resumed run used an old list, so a due time that passed meanwhile must still read the file.
    const owesRun = run.hasResumed && schedule.each !== undefined && schedule.sends !== 'all';
    if (!removed.aborted) this.#saveOutcome(schedule, outcome, lateFor, owesRun);
  }

  #saveOutcome(
    schedule: Schedule,
    { waits, alert, supersedes = [], ...last }: Outcome,
    lateFor: string | undefined,
    owesRun: boolean,
  ): void {
    const { alerts, oversight } = this.#parts;
    if (waits === 'turn') {
      if (!oversight.paused) this.#retryAt.set(sessionKey(schedule.session), Date.now() + POLL_MS);
      return;
    }
    this.#store.update(schedule, ({ pending, served_until }) => ({
      last: { ...last, at: now(), due: lateFor },
      pending: waits && pending && { ...pending, waits: { for: waits, since: now() } },
      served_until: owesRun ? later(served_until, pending?.began ?? '') : later(served_until, now()),
    }));
    if (alert) alerts.raise({ ...alert, ...(lateFor && !waits && { text: `${alert.text} (late)` }), scheduled: true });
    const [latest] = alert ? alerts.all : [];
    alerts.remove(
      (old) =>
        old !== latest &&
        isSameRecipe(old, schedule) &&
        (supersedes.includes(old.run ?? '') || Boolean(old.scheduled && (old.needs_approval ?? old.sign_in))),
    );
  }

  /** The schedule's state could not be saved, most likely on a full disk. No run starts until it can be. */
  #reportFailure({ session, name }: RecipeRef, error: unknown): void {
    this.#retryAt.set(sessionKey(session), Date.now() + POLL_MS);
    this.#parts.alerts.raise({ session, name, text: `${name}: its schedule cannot be kept`, detail: messageOf(error) });
  }
}
