import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { loginName } from '#app/contract/login-name.ts';
import type { RememberedView, SignInStop } from '#app/contract/sessions.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Row } from '../parts/layout.tsx';
import { fail, send } from '../store.ts';
import { ago } from '../wording.ts';

const STOPS: Record<SignInStop, string> = {
  refused: 'The site did not let Perch in.',
  check: 'The site asked for a code or a CAPTCHA.',
  changed: 'The sign-in form has changed.',
  unfinished: 'The last attempt has not got through.',
};

export function RememberedPassword({ session, remembered }: { session: string; remembered: RememberedView }): VNode {
  const { origin, typed_at, used_at, stopped } = remembered;
  const [user, setUser] = useState('');
  useEffect(() => void send('sessions.rememberedName', { session, origin }).then(setUser, fail), []);
  const [host, typedAt] = [origin, typed_at].map((each) => loginName({ site: each, origin: each }));
  const use = stopped
    ? `${STOPS[stopped]} Sign in again to resume.`
    : `Perch signs in again for you${used_at ? `, and last did ${ago(used_at)}` : ''}.`;
  return (
    <Row
      title={[<bdi class="line">Password for {host}</bdi>, stopped && <span class="tag warning">Stopped</span>]}
      note={[user && <bdi>{user} · </bdi>, typedAt !== host && `Typed at ${typedAt} · `, use]}
    >
      <ConfirmButton
        label="Forget…"
        name={`Forget the Password for ${host}`}
        title={`Forget the password for ${host}?`}
        verb="Forget"
        onConfirm={() => send('sessions.forgetPassword', { session, origin })}
      >
        You stay signed in. When that login ends, Perch asks you instead of signing in by itself.
      </ConfirmButton>
    </Row>
  );
}
