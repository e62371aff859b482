import type { VNode } from 'preact';
import type { AppRule } from '#app/contract/permissions.ts';
import { Row } from '../parts/layout.tsx';
import { sortedByName, sessionsIncluding } from '../sessions/by-name.ts';
import { showError, send, state } from '../store.ts';

/** The permissions of every local app that is connected, was recently active, or has a rule. */
export function localAppRules(): AppRule[] {
  const { apps } = state.permissions;
  const names = new Set([...state.connected, ...apps.map(({ name }) => name), ...state.recentApps]);
  return sortedByName([...names].map((name) => apps.find((rule) => rule.name === name) ?? { name, sessions: {} }));
}

/** Warns that an app can bypass a session's allowlist by creating a new session, and offers to prevent that. */
export function KeepToSessions({ rule }: { rule: AppRule }): VNode | null {
  const { settings, permissions } = state;
  const { name: app, level = permissions.default_level } = rule;
  const sessionLevels = new Map(Object.entries(rule.sessions));
  const keys = Object.keys(settings.sessions).filter((key) => settings.sessions[key]?.allowlist);
  const restricted = sessionsIncluding(keys, state.sessions).filter(
    ([key]) => keys.includes(key) && sessionLevels.get(key) !== 'none',
  );
  if (settings.allowlist || restricted.length === 0 || level === 'none' || level === 'ask') return null;

  async function keep(): Promise<void> {
    for (const [key, session] of restricted)
      if (!sessionLevels.has(key)) await send('permissions.set', { app, session, level });
    await send('permissions.set', { app, level: 'none' });
  }

  const names = restricted.map(([, name]) => name).join(', ');
  return (
    <Row
      title={
        <span>
          <bdi>{app}</bdi> can get round a session’s list
        </span>
      }
      note={`It can open any site in a new session. Keep it to ${names}, and to any session where you gave it a level.`}
    >
      <button aria-label={`Keep ${app} to Its Sessions`} onClick={() => void keep().catch(showError)}>
        Keep to Its Sessions
      </button>
    </Row>
  );
}
