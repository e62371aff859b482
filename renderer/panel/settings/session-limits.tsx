import type { VNode } from 'preact';
import { sessionKey } from '#app/contract/session-key.ts';
import type { Settings } from '#app/contract/settings.ts';
import { Row } from '../parts/layout.tsx';
import { showError, send, state } from '../store.ts';
import { countOf } from '../format.ts';

/** Each of the session's own settings that is stricter than the default, in words. */
export function limitsOf(session: string): string[] {
  const own: Partial<Settings['sessions'][string]> =
    new Map(Object.entries(state.settings.sessions)).get(sessionKey(session)) ?? {};
  return [
    own.allowlist && `only ${countOf(own.allowlist.length, 'site')}`,
    own.allow_eval === false && 'no scripts',
    own.confirm_changes && 'ask before changes',
  ].filter((limit) => typeof limit === 'string');
}

export async function forgetSettingsOf(session: string): Promise<void> {
  const { [sessionKey(session)]: own, ...others } = state.settings.sessions;
  if (own) await send('settings.set', { key: 'sessions', value: others });
}

/** Limits stay when an app deletes a session; otherwise the app could escape them by creating it again. */
export function AbsentSessionLimits(): VNode | null {
  const existing = new Set(state.sessions.map(({ name }) => sessionKey(name)));
  const absent = Object.keys(state.settings.sessions).filter((key) => !existing.has(key) && limitsOf(key).length > 0);
  if (absent.length === 0) return null;
  return (
    <details class="card">
      <summary class="row">
        <span class="grow row-title">Limits for sessions that do not exist</span>
        <small class="aside">{countOf(absent.length, 'name')}</small>
      </summary>
      {absent.sort().map((key) => (
        <Row key={key} title={<bdi class="line">{key}</bdi>} note={`If it is made: ${limitsOf(key).join(', ')}.`}>
          <button
            aria-label={`Forget the limits of ${key}`}
            onClick={() => void forgetSettingsOf(key).catch(showError)}
          >
            Forget
          </button>
        </Row>
      ))}
    </details>
  );
}
