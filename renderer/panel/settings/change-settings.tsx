import type { VNode } from 'preact';
import { sessionKey } from '#app/contract/session-key.ts';
import { Row, Section, SwitchRow } from '../parts/layout.tsx';
import { run, state } from '../store.ts';
import { ValueField } from './value-field.tsx';

export function AskBeforeChangesSwitch({ session }: { session: string }): VNode {
  const { confirm_changes: everywhere, sessions } = state.settings;
  const key = sessionKey(session);
  return (
    <SwitchRow
      title="Ask before changes"
      note={
        everywhere
          ? 'On for every session, in Settings.'
          : 'Apps can browse freely, and you are asked before they send, pay or delete.'
      }
      session={session}
      on={everywhere || (Object.hasOwn(sessions, key) && sessions[key]?.confirm_changes === true)}
      disabled={everywhere}
      onChange={(value) => run('settings.set', { key: `sessions.${key}.confirm_changes`, value })}
    />
  );
}

export function ChangeSettings(): VNode {
  const { settings, permissions } = state;
  return (
    <Section title="Changes">
      <div class="card">
        <SwitchRow
          title="Ask before changes in every session"
          note="Each session also has a switch of its own, under Sessions."
          on={settings.confirm_changes}
          onChange={(value) => run('settings.set', { key: 'confirm_changes', value })}
        />
        <ValueField
          setting="keep_pictures_days"
          label="Keep a picture of each action for"
          note="For the film strip in Activity. Passwords and cards are masked; the rest of the page is not. 0 keeps none."
          unit="days"
          rule="a number from 0 to 365"
          value={settings.keep_pictures_days}
        />
        {permissions.allowed_changes.map((change) => (
          <Row
            key={JSON.stringify(change)}
            title={<bdi class="quoted">{change.rule}</bdi>}
            note={
              <>
                Always allowed on <bdi>{change.site}</bdi>, in <bdi>{change.session}</bdi>
                {change.outdated &&
                  '. It is from an earlier version: if it covers more than one operation, you are asked once more.'}
              </>
            }
          >
            <button aria-label={`Revoke ${change.rule}`} onClick={() => run('changes.revoke', change)}>
              Revoke
            </button>
          </Row>
        ))}
      </div>
    </Section>
  );
}
