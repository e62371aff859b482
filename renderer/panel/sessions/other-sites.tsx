import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { ConfirmButton } from '../parts/dialog.tsx';
import { NamedRow } from '../parts/layout.tsx';
import { showError, send } from '../store.ts';

/**
 * Lists every other site with stored data, since Perch cannot tell which cookies are logins (from a sign-in link, say).
 */
export function OtherSites({ session }: { session: string }): VNode {
  const [sites, setSites] = useState<string[]>();
  const load = (): Promise<void> => send('sessions.otherSites', { session }).then(setSites, showError);
  return (
    <details class="card" onToggle={({ currentTarget }) => currentTarget.open && void load()}>
      <summary class="row">
        <span class="line grow">
          Other sites used in <bdi>{session}</bdi>
        </span>
        <small class="aside">A link may have signed you in</small>
      </summary>
      {sites?.length === 0 && <p class="row soft">There are none.</p>}
      {sites?.map((site) => (
        <NamedRow key={site} name={site}>
          <ConfirmButton
            label="Sign Out…"
            name={`Sign Out of ${site}`}
            title={`Sign out of ${site}?`}
            verb="Sign Out"
            onConfirm={() => send('sessions.signOut', { session, site }).then(load)}
          >
            Perch forgets this site’s cookies and data in this session.
          </ConfirmButton>
        </NamedRow>
      ))}
    </details>
  );
}
