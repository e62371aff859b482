import { EventEmitter } from 'node:events';
import type { activityCommands } from '#app/contract/activity.ts';
import type { Handlers } from '#app/contract/commands.ts';
import type { ApprovalView, permissionCommands, PermissionsView } from '#app/contract/permissions.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { Approvals } from './approvals.ts';
import { CallLog } from './call-log.ts';
import { ChangeQuestions } from './change-questions.ts';
import { PermissionGate } from './permission-gate.ts';
import { Permissions } from './permissions.ts';
import { Pictures } from './pictures.ts';

interface Dependencies {
  storage: Storage;
  settings: SettingsSource;
}

/** Everything that lets the user see, limit and stop calls. Emits `change` for Pause, permissions and approvals. */
export class Oversight extends EventEmitter<{ change: [] }> {
  readonly gate: PermissionGate;
  readonly log: CallLog;
  readonly changes: ChangeQuestions;
  readonly #pictures: Pictures;
  readonly #permissions: Permissions;
  readonly #approvals = new Approvals(() => this.emit('change'));
  readonly #closing = new AbortController();

  readonly handlers: Handlers<typeof activityCommands> = {
    'log.rows': (query, signal) => this.log.rows(query, AbortSignal.any([signal, this.#closing.signal])),
    'log.clear': () => {
      this.log.clear();
      return this.#pictures.clear();
    },
  };

  /** Commands that only the tray and the panel may send. */
  readonly personHandlers: Handlers<typeof permissionCommands> = {
    'pause.set': ({ paused }) => this.#change(() => this.gate.setPaused(paused)),
    'permissions.setDefault': ({ level }) => this.#change(() => this.#permissions.setDefault(level)),
    'permissions.set': ({ app, session, level }) => this.#change(() => this.#permissions.set(app, session, level)),
    'changes.answer': ({ id, answer, rule }) => this.changes.answer(id, answer, rule),
    'changes.revoke': (change) => this.#change(() => this.changes.revokeOne(change)),
    'log.picture': ({ id }) => this.#pictures.of(id),
    'approvals.answer': ({ id, answer }) =>
      this.#change(() => {
        const approval = this.#approvals.take(id);
        if (!approval) return;
        if (answer === 'always') this.#permissions.set(approval.app, approval.session, 'act');
        else this.#approvals.answer(approval, answer === 'once');
      }),
  };

  constructor({ storage, settings }: Dependencies) {
    super();
    this.#permissions = new Permissions(storage);
    this.gate = new PermissionGate(this.#permissions, this.#approvals, settings);
    this.log = new CallLog(storage);
    this.changes = new ChangeQuestions(storage, () => this.emit('change'));
    this.#pictures = new Pictures(storage.folder, settings);
    this.log.on('picture', ({ id, session = '' }, picture) => this.#pictures.keep(id, session, picture));
  }

  get paused(): boolean {
    return this.gate.paused;
  }

  get approvals(): ApprovalView[] {
    return this.#approvals.waiting;
  }

  permissions(): PermissionsView {
    const { default_level, apps } = this.#permissions.stored;
    return {
      default_level,
      apps,
      approvals: this.approvals,
      changes: this.changes.waiting,
      allowed_changes: this.changes.allowed,
    };
  }

  /** Drops the session's approvals. Its permissions stay, and apply to a new session of the same name. */
  forgetSession(name: string): void {
    this.#change(() => this.#approvals.drop(({ session }) => sessionKey(session) === sessionKey(name)));
  }

  /** Removes a deleted session's pictures and Always Allow rules. */
  async forgetActions(name: string): Promise<void> {
    await this.#pictures.forgetSession(name);
    this.#change(() => this.changes.revoke(({ session }) => sessionKey(session) === sessionKey(name)));
  }

  /** Ends every wait for log rows. Nothing needs saving: each row and decision is written as it is made. */
  close(): void {
    this.#closing.abort();
    this.#pictures.close();
  }

  #change(apply: () => void): void {
    try {
      apply();
    } finally {
      this.#approvals.drop(({ app, session }) => this.#permissions.levelOf(app, session) !== 'ask');
      this.emit('change');
    }
  }
}
