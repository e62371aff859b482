import type { VNode } from 'preact';
import type { AppRule } from '#app/contract/permissions.ts';
import { Row } from '../parts/layout.tsx';
import { byName, sessionsWith } from '../sessions/by-name.ts';
import { fail, send, state } from '../store.ts';

export function localAppRules(): AppRule[] {
  const { apps } = state.permissions;
  const names = new Set([...state.connected, ...apps.map(({ name }) => name), ...state.recentApps]);
  return byName([...names].map((name) => apps.find((rule) => rule.name === name) ?? { name, sessions: {} }));
}

/** A session's list binds no app that can make another session, which has none. */
export function KeepToSessions({ rule }: { rule: AppRule }): VNode | null {
  const { settings, permissions } = state;
  const { name: app, level = permissions.default_level } = rule;
  const own = new Map(Object.entries(rule.sessions));
  const keys = Object.keys(settings.sessions).filter((key) => settings.sessions[key]?.allowlist);
  const listed = sessionsWith(keys, state.sessions).filter(([key]) => keys.includes(key) && own.get(key) !== 'none');
  if (settings.allowlist || listed.length === 0 || level === 'none' || level === 'ask') return null;

  async function keep(): Promise<void> {
    for (const [key, session] of listed) if (!own.has(key)) await send('permissions.set', { app, session, level });
    await send('permissions.set', { app, level: 'none' });
  }

  const names = listed.map(([, name]) => name).join(', ');
  return (
    <Row
      title={
        <span>
          <bdi>{app}</bdi> can get round a session’s list
        </span>
      }
      note={`It can open any site in a new session. Keep it to ${names}, and to any session where you gave it a level.`}
    >
      <button aria-label={`Keep ${app} to Its Sessions`} onClick={() => void keep().catch(fail)}>
        Keep to Its Sessions
      </button>
    </Row>
  );
}
