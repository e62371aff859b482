import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UserFiles } from '#app/contract/sessions.ts';
import { Dialog } from '../parts/dialog.tsx';
import { forgetSettingsOf, limitsOf } from '../settings/session-limits.tsx';
import { showError, send } from '../store.ts';
import { countOf } from '../format.ts';

const MAX_NAMES = 5;

function TrashedItems({ noun, names }: { noun: string; names: string[] }): VNode | null {
  if (names.length === 0) return null;
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return (
    <p>
      {countOf(names.length, noun)} will go to the Trash:{' '}
      <bdi class="strong">{names.slice(0, MAX_NAMES).join(', ')}</bdi>
      {more}.
    </p>
  );
}

export function DeleteSession({ session }: { session: string }): VNode {
  const [userFiles, setUserFiles] = useState<UserFiles>();
  const limits = limitsOf(session);
  return (
    <>
      <button
        aria-label={`Delete Session ${session}`}
        onClick={() => void send('sessions.userFiles', { session }).then(setUserFiles, showError)}
      >
        Delete Session…
      </button>
      {userFiles && (
        <Dialog
          title={`Delete the session “${session}”?`}
          verb="Delete"
          destructive
          onSubmit={() => send('sessions.delete', { session }).then(() => forgetSettingsOf(session).catch(showError))}
          onClose={() => setUserFiles(undefined)}
        >
          <p>Its tabs close, and its logins and site data are erased for good.</p>
          {limits.length > 0 && <p>Its settings go too: {limits.join(', ')}.</p>}
          <TrashedItems noun="download" names={userFiles.downloads} />
          <TrashedItems noun="recipe" names={userFiles.recipes} />
        </Dialog>
      )}
    </>
  );
}
