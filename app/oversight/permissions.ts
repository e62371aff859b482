import * as z from 'zod';
import { appRuleSchema, levelSchema, type AppRule, type Level } from '#app/contract/permissions.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';

const storedSchema = z.strictObject({
  paused: z.boolean().default(false),
  default_level: levelSchema.default('act'),
  apps: z.array(appRuleSchema).default([]),
});

type Stored = z.infer<typeof storedSchema>;

/** The user's stored decisions: Pause, and each local app's permission level in each session. */
export class Permissions {
  readonly #file: StoredFile<Stored>;

  constructor(storage: Storage) {
    this.#file = new StoredFile<Stored>(storage, 'permissions', {
      version: 1,
      parse: (content) => storedSchema.parse(content),
      recover: (content) => ({ paused: content?.paused !== false, default_level: 'ask', apps: [] }),
      advice: 'Every app must now ask first, and Perch may be paused. Set them again under Apps.',
    });
  }

  get stored(): Readonly<Stored> {
    return this.#file.value;
  }

  levelOf(app: string, session: string): Level {
    const rule = this.#ruleOf(app);
    const key = sessionKey(session);
    const own = Object.hasOwn(rule.sessions, key) ? rule.sessions[key] : undefined;
    return own ?? rule.level ?? this.stored.default_level;
  }

  setPaused(paused: boolean): void {
    this.#file.save({ ...this.stored, paused });
  }

  setDefault(level: Level): void {
    this.#file.save({ ...this.stored, default_level: level });
  }

  set(app: string, session: string | undefined, level: Level | null): void {
    const old = this.#ruleOf(app);
    const rule =
      session === undefined ? { ...old, level: level ?? undefined } : withSession(old, sessionKey(session), level);
    const apps = [...this.stored.apps.filter(({ name }) => name !== app), rule].filter(
      (each) => each.level !== undefined || Object.keys(each.sessions).length > 0,
    );
    this.#file.save({ ...this.stored, apps });
  }

  #ruleOf(app: string): AppRule {
    return this.stored.apps.find(({ name }) => name === app) ?? { name: app, sessions: {} };
  }
}

function withSession(rule: AppRule, key: string, level: Level | null): AppRule {
  const { [key]: _old, ...others } = rule.sessions;
  return { ...rule, sessions: level === null ? others : { ...others, [key]: level } };
}
