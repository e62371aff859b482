import type { VNode } from 'preact';
import { loginName } from '../../../app/contract/login-name.ts';
import type { LoginView, SessionView } from '../../../app/contract/sessions.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Empty, NamedRow, Section, View } from '../parts/layout.tsx';
import { SessionAsksSwitch } from '../settings/change-settings.tsx';
import { fail, send, state } from '../store.ts';
import { ago } from '../wording.ts';
import { AddLogin, signIn } from './add-login.tsx';
import { byName } from './by-name.ts';

function Login({ session, login, all }: { session: string; login: LoginView; all: LoginView[] }): VNode {
  const { site, origin, saved_at, expired } = login;
  const name = loginName(login);
  const others = all.filter((other) => other !== login && other.site === site).map(loginName);
  const spoken = others.length > 0 ? name : site;
  const tag = expired && <span class="tag warning">Seems to have expired</span>;
  return (
    <NamedRow name={name} tag={tag} note={`Saved ${ago(saved_at)}`}>
      <button
        class={expired ? 'primary' : undefined}
        aria-label={`Sign In Again to ${spoken}`}
        onClick={() => void signIn(session, origin ?? site).catch(fail)}
      >
        Sign In Again
      </button>
      <ConfirmButton
        label="Sign Out…"
        name={`Sign Out of ${spoken}`}
        title={`Sign out of ${others.length > 0 ? `all of ${site}` : site}?`}
        verb="Sign Out"
        onConfirm={() => send('sessions.signOut', { session, site })}
      >
        Perch forgets this site’s login and data in this session.{' '}
        {others.length > 0 && `That includes ${others.join(', ')}, since a site’s apps share its cookies. `}
        Your other logins stay.
      </ConfirmButton>
    </NamedRow>
  );
}

function SessionLogins({ session: { name, logins } }: { session: SessionView }): VNode {
  const remove = (
    <ConfirmButton
      label="Delete Session…"
      name={`Delete Session ${name}`}
      title={`Delete the session “${name}”?`}
      verb="Delete"
      onConfirm={() => send('sessions.delete', { session: name })}
    >
      Its tabs close, and its logins, site data and recipes are erased. This cannot be undone.
    </ConfirmButton>
  );
  return (
    <Section title={name} actions={remove}>
      <div class="card">
        {logins.map((login) => (
          <Login key={login.origin ?? login.site} session={name} login={login} all={logins} />
        ))}
        {logins.length === 0 && <p class="row soft">No saved logins in this session.</p>}
        <SessionAsksSwitch session={name} />
      </div>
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
      {byName(sessions).map((session) => (
        <SessionLogins key={session.name} session={session} />
      ))}
    </View>
  );
}
