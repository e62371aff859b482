import { setMaxListeners } from 'node:events';
import type { Change } from '#app/contract/confirmations.ts';
import type { GrantTerms } from '#app/contract/connector.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure } from '#app/base/failure.ts';
import type { CallRequest, Gate } from '#app/interfaces/oversight.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import type { Approvals } from './approvals.ts';
import type { Permissions } from './permissions.ts';

const READ_ONLY = 'This app may only navigate and read in this session.';
const WAY_TO_MORE = {
  local: 'The person can allow more in Perch, under Apps.',
  remote: 'For more, the person must revoke it in Perch and connect it again on other terms.',
};

function pausedFailure(): Failure {
  return new Failure('paused', 'The person has paused Perch. Ask them to choose Resume in its menu, then try again.');
}

function refuse(message: string): never {
  throw new Failure('not_permitted', message);
}

function isGranted(terms: GrantTerms, session: string): boolean {
  return terms.sessions.some((granted) => sessionKey(granted) === sessionKey(session));
}

function untilNextPause(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

export class PersonGate implements Gate {
  readonly #permissions: Permissions;
  readonly #approvals: Approvals;
  readonly #settings: SettingsSource;
  #paused: boolean;
  #pause = untilNextPause();

  constructor(permissions: Permissions, approvals: Approvals, settings: SettingsSource) {
    this.#permissions = permissions;
    this.#approvals = approvals;
    this.#settings = settings;
    this.#paused = permissions.stored.paused;
  }

  get paused(): boolean {
    return this.#paused;
  }

  get pauseSignal(): AbortSignal {
    return this.#pause.signal;
  }

  /** Takes effect before it is saved, so that a full disk cannot keep the user from stopping an app. */
  setPaused(paused: boolean): void {
    this.#paused = paused;
    if (paused) {
      const inFlight = this.#pause;
      this.#pause = untilNextPause();
      inFlight.abort(
        new Failure(
          'paused',
          'The person paused Perch during this call, so it may have been done in part. Ask them to choose Resume in its menu, and look at the page before repeating it.',
        ),
      );
    }
    this.#permissions.setPaused(paused);
  }

  maySee(caller: Caller, session: string): boolean {
    return caller.kind === 'remote'
      ? isGranted(caller.terms, session)
      : (caller.isPerson ?? this.#permissions.levelOf(caller.name, session) !== 'none');
  }

  async admit({ caller, tool, access, session, runsSteps, describe }: CallRequest): Promise<Change | undefined> {
    if (this.#paused) throw pausedFailure();
    if (session === undefined) return undefined;
    if (!this.maySee(caller, session)) {
      refuse(
        caller.kind === 'remote'
          ? `This connection may use only these sessions: ${caller.terms.sessions.join(', ')}. Pass one as session.`
          : 'This app may not use this session. The person can allow it in Perch, under Apps.',
      );
    }
    const level =
      caller.kind === 'remote'
        ? caller.terms.access
        : caller.isPerson
          ? 'act'
          : this.#permissions.levelOf(caller.name, session);
    if (level === 'read' && access !== 'read') refuse(`${READ_ONLY} ${WAY_TO_MORE[caller.kind]}`);
    if (access === 'eval') this.#checkScripts(caller, session);
    if (level !== 'ask' || runsSteps) return undefined;
    const described = await describe();
    this.#ask(caller.name, session, tool, described);
    return described.change;
  }

  #checkScripts(caller: Caller, session: string): void {
    if (caller.kind === 'remote' && !caller.terms.allow_eval) {
      refuse('This connection was not granted web_eval. Use web_read, web_find or web_extract.');
    }
    if (this.#settings.current.sessions[sessionKey(session)]?.allow_eval === false) {
      refuse('The person has turned web_eval off for this session. Use web_read, web_find or web_extract.');
    }
  }

  #ask(
    app: string,
    session: string,
    tool: string,
    { exact, change }: Awaited<ReturnType<CallRequest['describe']>>,
  ): void {
    const answer = this.#approvals.ask({ ...change, app, session, tool, exact });
    if (answer === 'refused') refuse('The person said no to this app in this session. Ask them what they would like.');
    if (answer === 'waiting') {
      throw new Failure(
        'waiting_for_person',
        'Nothing was done: the person must approve this call first. Ask them to answer in Perch, in the menu bar, then make the same call again.',
      );
    }
  }
}
