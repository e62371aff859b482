import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Belongings } from '#app/contract/sessions.ts';
import { Dialog } from '../parts/dialog.tsx';
import { forgetSettingsOf, limitsOf } from '../settings/kept-limits.tsx';
import { fail, send } from '../store.ts';
import { amount } from '../wording.ts';

const MAX_NAMES = 5;

function Named({ noun, names }: { noun: string; names: string[] }): VNode | null {
  if (names.length === 0) return null;
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return (
    <p>
      {amount(names.length, noun)} will go to the Trash:{' '}
      <bdi class="strong">{names.slice(0, MAX_NAMES).join(', ')}</bdi>
      {more}.
    </p>
  );
}

export function DeleteSession({ session }: { session: string }): VNode {
  const [going, setGoing] = useState<Belongings>();
  const limits = limitsOf(session);
  return (
    <>
      <button
        aria-label={`Delete Session ${session}`}
        onClick={() => void send('sessions.belongings', { session }).then(setGoing, fail)}
      >
        Delete Session…
      </button>
      {going && (
        <Dialog
          title={`Delete the session “${session}”?`}
          verb="Delete"
          destructive
          onSubmit={() => send('sessions.delete', { session }).then(() => forgetSettingsOf(session).catch(fail))}
          onClose={() => setGoing(undefined)}
        >
          <p>Its tabs close, and its logins and site data are erased for good.</p>
          {limits.length > 0 && <p>Its settings go too: {limits.join(', ')}.</p>}
          <Named noun="download" names={going.downloads} />
          <Named noun="recipe" names={going.recipes} />
        </Dialog>
      )}
    </>
  );
}
