import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ConsentView } from '#app/contract/connector.ts';
import { run, showSuccess, send } from '../store.ts';
import { TermsForm } from './terms-form.tsx';

/** A cloud app's request to connect. The form starts with the least access: no session, reading only, no scripts. */
export function Consent({ consent: { id, app, code, redirect_host, earlier } }: { consent: ConsentView }): VNode {
  const [replace, setReplace] = useState(true);
  return (
    <TermsForm
      label={`${app} asks to connect, with the code ${code}`}
      initial={{ sessions: [], access: 'read', allow_eval: false, allowlist: null }}
      buttonLabels={['Refuse', 'Allow']}
      onCancel={() => run('connector.consent', { id, terms: null })}
      onSubmit={(terms) =>
        send('connector.consent', { id, terms, replace }).then(() =>
          showSuccess('Allowed. Go back to your browser to finish.'),
        )
      }
    >
      <div class="row">
        <div class="grow">
          <h2>
            <bdi>{app}</bdi> asks to connect
          </h2>
          <small>
            Access goes to <strong>{redirect_host}</strong>. Allow it only if you started this, and your browser shows
            the same code.
          </small>
        </div>
        <code class="pairing-code">{code}</code>
      </div>
      {earlier && (
        <label class="row">
          <input type="checkbox" checked={replace} onChange={(event) => setReplace(event.currentTarget.checked)} />
          <span class="grow">
            This is the <bdi class="strong">{earlier.name}</bdi> from before: keep its recipes and downloads
            {earlier.has_access && ', and end its old access'}
          </span>
        </label>
      )}
    </TermsForm>
  );
}
