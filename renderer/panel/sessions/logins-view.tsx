import type { VNode } from 'preact';
import { loginName } from '#app/contract/login-name.ts';
import type { LoginView, SessionView } from '#app/contract/sessions.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Empty, NamedRow, Section, View } from '../parts/layout.tsx';
import { AskBeforeChangesSwitch } from '../settings/change-settings.tsx';
import { showError, send, state } from '../store.ts';
import { ago } from '../format.ts';
import { AddLogin, signIn } from './add-login.tsx';
import { sortedByName } from './by-name.ts';
import { DeleteSession } from './delete-session.tsx';
import { OtherSites } from './other-sites.tsx';
import { RememberedPassword } from './remembered-password.tsx';

function Login({ session, login, all }: { session: string; login: LoginView; all: LoginView[] }): VNode {
  const { site, origin, saved_at, expired } = login;
  const name = loginName(login);
  const others = all.filter((other) => other !== login && other.site === site).map(loginName);
  const accessibleName = others.length > 0 ? name : site;
  const tag = expired && <span class="tag warning">Seems to have expired</span>;
  return (
    <NamedRow name={name} tag={tag} note={`Saved ${ago(saved_at)}`}>
      <button
        class={expired ? 'primary' : undefined}
        aria-label={`Sign In Again to ${accessibleName}`}
        onClick={() => void signIn(session, origin ?? site).catch(showError)}
      >
        Sign In Again
      </button>
      <ConfirmButton
        label="Sign Out…"
        name={`Sign Out of ${accessibleName}`}
        title={`Sign out of ${others.length > 0 ? `all of ${site}` : site}?`}
        verb="Sign Out"
        onConfirm={() => send('sessions.signOut', { session, site })}
      >
        Perch forgets this site’s login, data and any remembered password in this session.{' '}
        {others.length > 0 && `That includes ${others.join(', ')}, since a site’s apps share its cookies. `}
        Your other logins stay.
      </ConfirmButton>
    </NamedRow>
  );
}

function SessionLogins({ session: { name, logins, remembered = [] } }: { session: SessionView }): VNode {
  return (
    <Section title={name} actions={<DeleteSession session={name} />}>
      <div class="card">
        {logins.map((login) => (
          <Login key={login.origin ?? login.site} session={name} login={login} all={logins} />
        ))}
        {logins.length === 0 && <p class="row soft">No saved logins in this session.</p>}
        <AskBeforeChangesSwitch session={name} />
      </div>
      {remembered.length > 0 && (
        <div class="card">
          {remembered.map((each) => (
            <RememberedPassword key={each.origin + each.saved_at} session={name} remembered={each} />
          ))}
        </div>
      )}
      <OtherSites session={name} />
    </Section>
  );
}

export function LoginsView(): VNode {
  const { sessions } = state;
  return (
    <View title="Logins" actions={<AddLogin primary={sessions.length === 0} />}>
      {sessions.length === 0 && (
        <Empty icon="logins" title="No logins yet">
          Add a login and sign in by hand, once. Your AI apps can then use that site, and never see your password.
        </Empty>
      )}
      {sortedByName(sessions).map((session) => (
        <SessionLogins key={session.name} session={session} />
      ))}
      {sessions.length > 0 && !state.status.logins_encrypted && (
        <small class="about">Saved cookies are not encrypted on this computer. Only your account can read them.</small>
      )}
    </View>
  );
}
