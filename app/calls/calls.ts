import { EventEmitter } from 'node:events';
import type * as z from 'zod';
import { LIMITS } from '../contract/limits.ts';
import { newScope, type Browser, type CallScope } from '../core/browser.ts';
import type { Caller } from '../core/caller.ts';
import { asFailure, Failure } from '../core/failure.ts';
import type { CallRecorder, Gate } from '../core/oversight.ts';
import { parseInput } from '../core/parse-input.ts';
import { scrub } from '../core/scrub.ts';
import type { CallsOverview, SettingsSource } from '../core/services.ts';
import { DEFAULT_SESSION, parseSessionName } from '../core/session-name.ts';
import { quote } from '../core/text.ts';
import { abortable } from '../core/waiting.ts';
import { toolNamed, tools } from '../tools/index.ts';
import { inputSchemaOf, logRulesOf, pageWordsOf, type Tool } from '../tools/tool.ts';

type Fields = Record<string, unknown>;

/** Time beyond a tool's own wait, to open a tab and to tell what happened. */
const GRACE_MS = 5000;

export interface CallServices {
  browser: Browser;
  gate: Gate;
  log: CallRecorder;
  settings: SettingsSource;
}

/** Every call passes through here: its checks, its deadline, its shape and its line in the log. */
export class Calls extends EventEmitter<{ change: [] }> implements CallsOverview {
  readonly #services: CallServices;
  readonly #connected = new Set<Caller>();
  readonly #running = new Map<AbortController, Caller>();
  readonly #schemas = new Map<Tool, z.ZodObject>();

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

  /** Never rejects. */
  async run(caller: Caller, name: string, sent: Fields, cancel: AbortSignal): Promise<Fields & { ok: boolean }> {
    const { gate, log } = this.#services;
    const startedAt = new Date();
    const running = new AbortController();
    const onCancel = (): void => running.abort(cancel.reason instanceof Failure ? cancel.reason : CANCELLED);
    if (cancel.aborted) onCancel();
    cancel.addEventListener('abort', onCancel, { signal: running.signal });
    const signal = AbortSignal.any([running.signal, gate.pauseSignal]);
    this.#running.set(running, caller);
    this.emit('change');

    const tool = toolNamed(name);
    const scope = newScope(caller, DEFAULT_SESSION, signal, (session) => gate.maySee(caller, session));
    let answer: Fields;
    try {
      if (!tool)
        throw new Failure(
          'unknown_tool',
          `There is no tool ${quote(name)}. The tools are ${this.enabledTools()
            .map((each) => each.name)
            .join(', ')}.`,
        );
      answer = { ...(await this.#attempt(tool, sent, scope, running)) };
    } catch (error) {
      const { code, message, details } = asFailure(error);
      answer = { error: code, message, ...details };
    }
    this.#running.delete(running);
    // Whatever the call left waiting ends with it.
    running.abort(ENDED);

    // A step's answer has been through here already.
    const verbatim = tool?.runsSteps
      ? ['results']
      : pageWordsOf(tool).flatMap(([key, words]) => (words.verbatim ? [key] : []));
    answer = scrub(withNotes(answer, scope), scope.secretFields, verbatim);
    const { error, message } = answer as { error?: string; message?: string };
    log.record({
      caller,
      tool: name,
      arguments: sent,
      keep: new Map(tool && logRulesOf(tool)),
      ...(tool?.target !== 'all-sessions' && { session: scope.session }),
      url: scrub(scope.url, scope.secretFields),
      outcome: error ?? (answer.ok === false ? 'http_error' : 'ok'),
      message,
      blockedHosts: [...scope.blockedHosts],
      startedAt,
      durationMs: Date.now() - startedAt.getTime(),
    });
    this.emit('change');
    if (error === undefined) return { ok: true, ...answer };
    return { ok: false, ...(tool?.failure?.({ ...answer, error, message: message ?? '' }, sent) ?? answer) };
  }

  async #attempt(tool: Tool, sent: Fields, scope: CallScope, running: AbortController): Promise<object> {
    const { browser, gate, settings } = this.#services;
    const { caller, signal } = scope;
    const { disabled_tools, navigation_timeout_ms } = settings.current;
    const schema = this.#schemas.get(tool) ?? inputSchemaOf(tool);
    this.#schemas.set(tool, schema);
    // Some models send null for each input that they do not use.
    const given = Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
    if (typeof given.session === 'string' && 'session' in schema.shape) scope.session = parseSessionName(given.session);
    const input = parseInput(schema, given, `${tool.name} takes ${Object.keys(schema.shape).join(', ')}.`);
    const tab = (input.tab as string | undefined) || undefined;

    if (disabled_tools.includes(tool.name))
      throw new Failure('not_permitted', `The user has turned ${tool.name} off. Only they can turn it on, in Perch.`);
    if (tool.localOnly && caller.kind === 'remote') throw new Failure(tool.localOnly.error, tool.localOnly.message);
    if (
      this.#running
        .values()
        .filter((each) => each.id === caller.id)
        .drop(LIMITS.callsACaller)
        .some(() => true)
    ) {
      throw new Failure('limit_exceeded', `You have ${LIMITS.callsACaller} calls waiting already. Let them end first.`);
    }
    const session = tool.target === 'all-sessions' ? undefined : scope.session;
    await abortable(
      gate.admit({ caller, tool: tool.name, access: tool.access, session, runsSteps: tool.runsSteps }, signal),
      signal,
    );

    const budgetMs = (tool.waitMs?.(input, navigation_timeout_ms) ?? LIMITS.callMs) + GRACE_MS;
    const timer = setTimeout(() => {
      running.abort(
        new Failure(
          'timeout',
          `${tool.name} did not finish in ${Math.round(budgetMs / 1000)} s: the page is not responding, or earlier calls still hold the tab. Check with web_read, or navigate again.`,
        ),
      );
    }, budgetMs);
    signal.addEventListener('abort', () => clearTimeout(timer));

    const callerSession = browser.callerSession(scope);
    const work = async (): Promise<object> =>
      tool.run(input, {
        scope,
        browser,
        callerSession,
        tab,
        navigationTimeoutMs: navigation_timeout_ms,
        onPage: (use) => callerSession.withPage({ tab }, use),
        call: (name, step) =>
          this.run(
            caller,
            name,
            { ...inherited(name, scope.session, step.session ? undefined : tab), ...step },
            signal,
          ),
      });
    return abortable(work(), signal);
  }
}

const CANCELLED = new Failure('cancelled', 'The caller cancelled the call, or went away.');
const ENDED = new Failure('cancelled', 'The call has ended.');

function inherited(name: string, session: string, tab: string | undefined): Fields {
  const target = toolNamed(name)?.target;
  return { ...(target !== 'default-session' && { session }), ...(target === 'page' && { tab }) };
}

function withNotes({ notes: own = [], ...answer }: Fields, { notes: met, blockedHosts }: CallScope): Fields {
  const hosts = [...blockedHosts];
  const refused = /^(domain_blocked|relay_local_address)$/.test(String(answer.error));
  const blocked =
    hosts.length > 0 && !refused
      ? [`Perch blocked requests to ${hosts.slice(0, 10).join(', ')}${hosts.length > 10 ? ' and more' : ''}.`]
      : [];
  const notes = [...new Set([...met, ...(own as string[]), ...blocked])];
  return notes.length > 0 ? { ...answer, notes } : answer;
}
