import { setMaxListeners } from 'node:events';
import type { Change } from '#app/contract/confirmations.ts';
import type { Level } from '#app/contract/permissions.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure } from '#app/base/failure.ts';
import type { CallRequest, Gate } from '#app/interfaces/oversight.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import type { Approvals } from './approvals.ts';
import type { Permissions } from './permissions.ts';

const READ_ONLY = 'This app may only navigate and read in this session.';
const PAUSED = 'The person has paused Perch. Ask them to choose Resume in its menu, then try again.';
const HOW_TO_GET_MORE = {
  local: 'The person can allow more in Perch, under Apps.',
  remote: 'For more, the person must revoke it in Perch and connect it again on other terms.',
};

function refuse(message: string): never {
  throw new Failure('not_permitted', message);
}

function newPauseController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

export class PermissionGate implements Gate {
  readonly #permissions: Permissions;
  readonly #approvals: Approvals;
  readonly #settings: SettingsSource;
  #paused: boolean;
  #pause = newPauseController();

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
      this.#pause = newPauseController();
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
    return this.#levelOf(caller, session) !== 'none';
  }

  async admit({ caller, tool, access, session, runsSteps, describe }: CallRequest): Promise<Change | undefined> {
    if (this.#paused) throw new Failure('paused', PAUSED);
    if (session === undefined) return undefined;
    const level = this.#levelOf(caller, session);
    if (level === 'none') {
      refuse(
        caller.kind === 'remote'
          ? `This connection may use only these sessions: ${caller.terms.sessions.join(', ')}. Pass one as session.`
          : 'This app may not use this session. The person can allow it in Perch, under Apps.',
      );
    }
    if (level === 'read' && access !== 'read') refuse(`${READ_ONLY} ${HOW_TO_GET_MORE[caller.kind]}`);
    if (access === 'eval') this.#checkScripts(caller, session);
    if (level !== 'ask' || runsSteps) return undefined;
    const { exact, change } = await describe();
    const answer = this.#approvals.ask({ ...change, app: caller.name, session, tool, exact });
    if (answer === 'refused') refuse('The person said no to this app in this session. Ask them what they would like.');
    if (answer === 'allowed') return change;
    throw new Failure(
      'waiting_for_person',
      'Nothing was done: the person must approve this call first. Ask them to answer in Perch, in the menu bar, then make the same call again.',
    );
  }

  #levelOf(caller: Caller, session: string): Level {
    if (caller.kind === 'local') return caller.isPerson ? 'act' : this.#permissions.levelOf(caller.name, session);
    const { sessions, access } = caller.terms;
    return sessions.some((granted) => sessionKey(granted) === sessionKey(session)) ? access : 'none';
  }

  #checkScripts(caller: Caller, session: string): void {
    if (caller.kind === 'remote' && !caller.terms.allow_eval) {
      refuse('This connection was not granted web_eval. Use web_read, web_find or web_extract.');
    }
    if (this.#settings.current.sessions[sessionKey(session)]?.allow_eval === false) {
      refuse('The person has turned web_eval off for this session. Use web_read, web_find or web_extract.');
    }
  }
}
