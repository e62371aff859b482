import type { VNode } from 'preact';
import { loginName } from '#app/contract/login-name.ts';
import type { RememberedView, SignInStop } from '#app/contract/sessions.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Row } from '../parts/layout.tsx';
import { useQuery } from '../parts/use-query.ts';
import { send } from '../store.ts';
import { ago } from '../format.ts';

const STOP_REASONS: Record<SignInStop, string> = {
  refused: 'The site did not let Perch in.',
  check: 'The site asked for a code or a CAPTCHA.',
  changed: 'The sign-in form has changed.',
  unfinished: 'The last attempt has not got through.',
};

export function RememberedPassword({ session, remembered }: { session: string; remembered: RememberedView }): VNode {
  const { origin, typed_at, used_at, stopped } = remembered;
  const user = useQuery('sessions.rememberedName', { session, origin });
  const [host, typedAt] = [origin, typed_at].map((each) => loginName({ site: each, origin: each }));
  const status = stopped
    ? `${STOP_REASONS[stopped]} Sign in again to resume.`
    : `Perch signs in again for you${used_at ? `, and last did ${ago(used_at)}` : ''}.`;
  return (
    <Row
      title={[<bdi class="line">Password for {host}</bdi>, stopped && <span class="tag warning">Stopped</span>]}
      note={[user && <bdi>{user} · </bdi>, typedAt !== host && `Typed at ${typedAt} · `, status]}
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
