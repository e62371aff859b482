import { EventEmitter } from 'node:events';
import type * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { newScope, type Browser, type CallScope, type StepOptions } from '#app/interfaces/browser.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import type { CallLogger, Confirmer, Gate } from '#app/interfaces/oversight.ts';
import { parseInput } from '#app/base/parse-input.ts';
import type { RecipeService } from '#app/interfaces/recipes.ts';
import type { CallsOverview, SettingsSource } from '#app/interfaces/services.ts';
import { DEFAULT_SESSION, parseSessionName } from '#app/settings/session-name.ts';
import { quote } from '#app/base/text.ts';
import { resultOf, type ToolCall } from '#app/steps/call-history.ts';
import { abortable } from '#app/base/async.ts';
import { toolNamed, tools } from '#app/tools/index.ts';
import { inputSchemaOf, stepKindOf, type Tool } from '#app/tools/tool.ts';
import { finishAnswer } from './answer.ts';
import { coerceArguments } from './coerce-arguments.ts';
import { describeCall } from './describe-call.ts';
import { Job, JobTable, canonicalJson } from './jobs.ts';
import { logEntryOf } from './log-entry.ts';
import { approvalChannelFor } from './approval-channel.ts';

type Fields = Record<string, unknown>;

/** Time allowed beyond a tool's own wait, to open a tab and to report the result. */
const GRACE_MS = 5000;

interface CallServices {
  browser: Browser;
  recipes: RecipeService;
  gate: Gate;
  confirmer: Confirmer;
  log: CallLogger;
  settings: SettingsSource;
}

/** Runs every tool call: validates it, checks permission, enforces its deadline, redacts its answer and logs it. */
export class Calls extends EventEmitter<{ change: [] }> implements CallsOverview {
  readonly #services: CallServices;
  readonly #connected = new Set<Caller>();
  readonly #running = new Map<AbortController, Caller>();
  readonly #schemas = new Map<Tool, z.ZodObject>();
  readonly #jobs = new JobTable((caller) => this.#connected.has(caller));

  constructor(services: CallServices) {
    super();
    this.#services = services;
  }

  get callsInFlight(): number {
    return this.#running.size;
  }

  localCallers(): Caller[] {
    return [...this.#connected];
  }

  connect(caller: Caller): void {
    this.#connected.add(caller);
    this.emit('change');
  }

  disconnect(caller: Caller): void {
    this.#connected.delete(caller);
    this.#services.browser.release(caller);
    this.emit('change');
  }

  stop(callerId: string, why: Failure): void {
    for (const [running, caller] of this.#running) if (caller.id === callerId) running.abort(why);
  }

  enabledTools(): Tool[] {
    return tools.filter(({ name }) => !this.#services.settings.current.disabled_tools.includes(name));
  }

  /** Runs a client's call, or rejoins the same call if it is still waiting for the user. Never rejects. */
  async run(
    caller: Caller,
    name: string,
    sent: Fields,
    cancel: AbortSignal,
    options: StepOptions = {},
  ): Promise<Fields & { ok: boolean }> {
    const tool = toolNamed(name);
    const call = (): string => canonicalJson([name, sent]);
    const rejoined = this.#jobs.rejoin(caller, call, tool?.effect !== 'reads');
    const job = rejoined ?? new Job(caller, (own, signal) => this.#perform(own, name, sent, signal, options));
    const answer = await job.waitForAnswer(cancel);
    if (answer) {
      for (const listener of job.onAnswer.values()) listener(JSON.stringify(answer));
      return answer;
    }
    this.#jobs.park(job, call());
    return { ok: false, error: 'waiting_for_person', message: STILL_ASKING, ...job.soFar?.() };
  }

  /** Runs and logs one call: the job's own, or one of its steps. */
  async #perform(
    job: Job,
    name: string,
    sent: Fields,
    cancel: AbortSignal,
    options: StepOptions = {},
  ): Promise<Fields & { ok: boolean }> {
    const { gate, log, settings } = this.#services;
    const { caller } = job;
    const startedAt = new Date();
    const running = new AbortController();
    const onCancel = (): void => running.abort(cancel.reason);
    if (cancel.aborted) onCancel();
    cancel.addEventListener('abort', onCancel, { signal: running.signal });
    const signal = AbortSignal.any([running.signal, gate.pauseSignal]);
    this.#running.set(running, caller);
    this.emit('change');

    const tool = toolNamed(name);
    const refused: string[] = [];
    const scope: CallScope = {
      ...newScope(caller, DEFAULT_SESSION, signal, (session) => gate.maySee(caller, session)),
      ...options,
      onAnswer: job.onAnswer,
      keepsPictures: settings.current.keep_pictures_days > 0,
    };
    let given = sent;
    let answer: Fields;
    try {
      if (!tool) {
        const names = this.enabledTools().map((each) => each.name);
        throw new Failure('unknown_tool', `There is no tool ${quote(name)}. The tools are ${names.join(', ')}.`);
      }
      given = coerceArguments(this.#schemaOf(tool), sent);
      answer = { ...(await this.#attempt(job, tool, given, scope, running, refused)) };
      if (scope.onlyAlerts && !answer.changes) delete answer.changes;
      if (tool.step === 'opens') this.#jobs.forgetProgress(caller, scope.session);
    } catch (error) {
      const { code, message, details, selector } = asFailure(error);
      if (scope.replay) scope.replay.failedSelector = selector;
      answer = { error: code, message, ...details };
    }
    this.#running.delete(running);
    // Cancel anything that the call left waiting.
    running.abort(ENDED);

    const { receipt, unreportedWrites, past, replay } = scope;
    const hasWorked = (answer.error === undefined && answer.ok !== false) || answer.error === 'nav_download';
    // A tab's history is long, and the action itself would keep its whole call in memory. Late writes join this array.
    const kept = receipt && { did: receipt.did, input: receipt.input, writes: receipt.writes };
    if (past) Object.assign(past, { receipt: kept, result: hasWorked ? resultOf(answer) : undefined });
    if (replay) replay.receipt = kept;
    const late = [...(unreportedWrites ?? [])].filter((write) => !receipt?.writes.includes(write));
    unreportedWrites?.clear();
    answer = finishAnswer(tool, answer, scope, late);
    log.record(logEntryOf({ name, given, scope, answer, late, refused, startedAt }));
    this.emit('change');
    const { error, message } = answer as { error?: string; message?: string };
    if (error === undefined) return { ok: true, ...answer };
    return { ok: false, ...(tool?.failure?.({ ...answer, error, message: message ?? '' }, sent) ?? answer) };
  }

  #schemaOf(tool: Tool): z.ZodObject {
    const schema = this.#schemas.get(tool) ?? inputSchemaOf(tool);
    this.#schemas.set(tool, schema);
    return schema;
  }

  #checkStep(name: string, sent: Fields): ToolCall {
    const tool = toolNamed(name);
    const notAStep = new Failure('invalid_arguments', `${quote(name)} cannot be a recipe's step.`);
    if (tool?.target !== 'page' || tool.step === 'never') throw notAStep;
    const given = coerceArguments(this.#schemaOf(tool), sent);
    const step = stepOf(tool, parseInput(this.#schemaOf(tool), given), given);
    if (!step) throw notAStep;
    return step;
  }

  /** Validates the arguments, checks permission, starts the deadline and runs the tool. */
  async #attempt(
    job: Job,
    tool: Tool,
    given: Fields,
    scope: CallScope,
    running: AbortController,
    refused: string[],
  ): Promise<object> {
    const { browser, recipes, gate, settings } = this.#services;
    const { caller, signal } = scope;
    const { disabled_tools, navigation_timeout_ms } = settings.current;
    const schema = this.#schemaOf(tool);
    if (typeof given.session === 'string' && 'session' in schema.shape) scope.session = parseSessionName(given.session);
    const input = parseInput(schema, given, `${tool.name} takes ${Object.keys(schema.shape).join(', ')}.`);
    const tab = input.tab as string | undefined;

    if (disabled_tools.includes(tool.name))
      throw new Failure('not_permitted', `The user has turned ${tool.name} off. Only they can turn it on, in Perch.`);
    if (tool.localOnly && caller.kind === 'remote') throw new Failure(tool.localOnly.error, tool.localOnly.message);
    if ([...this.#running.values()].filter(({ id }) => id === caller.id).length > LIMITS.callsACaller) {
      throw new Failure('limit_exceeded', `You have ${LIMITS.callsACaller} calls waiting already. Let them end first.`);
    }
    const session = tool.target === 'all-sessions' ? undefined : scope.session;
    const callerSession = browser.callerSession(scope);
    const describe = (): ReturnType<typeof describeCall> => describeCall(tool, input, callerSession, scope);
    const request = { caller, tool: tool.name, access: tool.access, session, runsSteps: tool.runsSteps, describe };
    scope.allowedOnce = await abortable(gate.admit(request, signal), signal);

    const budgetMs = (tool.waitMs?.(input, navigation_timeout_ms) ?? LIMITS.callMs) + GRACE_MS;
    abortAfter(budgetMs, tool, job, running, signal);
    scope.person = approvalChannelFor(scope, job, this.#services, (line) => refused.push(line));
    if (!scope.isPart) scope.step = stepOf(tool, input, given);

    const work = async (): Promise<object> =>
      tool.run(input, {
        scope,
        browser,
        recipes,
        checkStep: (name, step) => this.#checkStep(name, step),
        callerSession,
        tab,
        navigationTimeoutMs: navigation_timeout_ms,
        onPage: (use) => callerSession.withPage({ tab }, use),
        call: (name, step, options) =>
          this.#perform(job, name, withInheritedTarget(name, step, scope.session, tab), signal, options),
        job,
        toolNamed,
        savedProgress: this.#jobs.savedProgressOf(caller, scope.session, () =>
          canonicalJson([tool.name, { ...input, session: undefined }]),
        ),
      });
    // A multi-step tool is not cut off: its steps abort with the signal, and it then reports how far it got.
    return tool.runsSteps ? work() : abortable(work(), signal);
  }
}

const STILL_ASKING =
  'The person is being asked to allow this, and has not answered. Tell them to look at Perch, in the menu bar. Then make the very same call again: it goes on waiting, and never acts twice.';
const ENDED = new Failure('cancelled', 'The call has ended.');

/**
 * Aborts a call that takes longer than `ms`. Time spent waiting for the user does not count, and progress restarts it.
 */
function abortAfter(ms: number, tool: Tool, job: Job, running: AbortController, ended: AbortSignal): void {
  const timer = setTimeout(() => {
    if (job.isAsking) return;
    const seconds = Math.round(ms / 1000);
    const message = tool.runsSteps
      ? `${tool.name} has used up its ${seconds} s.`
      : `${tool.name} did not finish in ${seconds} s: the page is not responding, or earlier calls still hold the tab. Check with web_read, or navigate again.`;
    running.abort(new Failure('timeout', message));
  }, ms);
  const restart = (): unknown => timer.refresh();
  job.on('change', restart);
  const stop = (): void => {
    clearTimeout(timer);
    job.off('change', restart);
  };
  // Node keeps a signal from `AbortSignal.any` for as long as it has a listener, even after it has aborted.
  ended.addEventListener('abort', stop, { once: true });
}

/** The call as a recipe step, without the inputs that were left to their defaults. */
function stepOf(tool: Tool, input: Fields, given: Fields): ToolCall | undefined {
  const kind = stepKindOf(tool, input);
  if (kind === 'never') return undefined;
  const own = Object.fromEntries(Object.entries(input).filter(([key]) => given[key] !== undefined));
  return { tool: tool.name, input: own, kind, ...tool.asStep?.(input) };
}

/** Fills in a step's session and tab from its batch. The tab is inherited only within the same session. */
function withInheritedTarget(
  name: string,
  { session: ownSession, tab: ownTab, ...step }: Fields,
  session: string,
  tab: string | undefined,
): Fields {
  const target = toolNamed(name)?.target;
  const named = (value: unknown): unknown => (typeof value === 'string' ? value.trim() || undefined : value);
  const where = named(ownSession) ?? (target === 'default-session' ? null : session);
  const isSame = typeof where === 'string' && sessionKey(where) === sessionKey(session);
  return { ...step, session: where, tab: named(ownTab) ?? ((isSame && target === 'page' && tab) || null) };
}
