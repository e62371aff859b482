import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GrantView } from '#app/contract/connector.ts';
import { Copyable } from '../parts/copyable.tsx';
import { ConfirmButton } from '../parts/dialog.tsx';
import { NamedRow, Row, Section } from '../parts/layout.tsx';
import { goTo, run, send, state } from '../store.ts';
import { ago } from '../format.ts';
import { TermsForm } from './terms-form.tsx';

function Grant({ grant, onEdit }: { grant: GrantView; onEdit: () => void }): VNode {
  const { id, name, kind, access, allow_eval, allowlist, sessions, last_used } = grant;
  const abilities = access === 'read' ? 'Reads' : allow_eval ? 'Reads, acts and runs scripts' : 'Reads and acts';
  const sites = allowlist === null ? 'any site' : allowlist.join(', ') || 'no site';
  const tag = kind === 'token' && <span class="tag">Token</span>;
  return (
    <NamedRow name={name} tag={tag} note={`${abilities} in ${sessions.join(', ')}, on ${sites}.`}>
      <small class="aside">{last_used ? `Used ${ago(last_used)}` : 'Never used'}</small>
      <button aria-label={`Edit ${name}`} onClick={onEdit}>
        Edit…
      </button>
      <ConfirmButton
        label="Revoke…"
        name={`Revoke ${name}`}
        title={`Revoke “${name}”?`}
        verb="Revoke"
        onConfirm={() => send('connector.revoke', { name: id })}
      >
        It loses its access at once, and must be connected anew to get it back. Its recipes and downloads stay.
      </ConfirmButton>
    </NamedRow>
  );
}

function Pairing(): VNode {
  const { listening, problem, pairing_until, url } = state.connector;
  if (!listening) {
    return (
      <Row
        title={problem ? 'The cloud connector could not start' : 'The cloud connector is off'}
        note={problem ?? 'With it on, apps such as claude.ai and ChatGPT can use the sessions that you choose.'}
      >
        <button onClick={() => goTo({ view: 'settings', part: 'connector' })}>Set Up…</button>
      </Row>
    );
  }
  const until = pairing_until && new Date(pairing_until).toLocaleTimeString(undefined, { timeStyle: 'short' });
  const steps = (
    <>
      In the cloud app, add a custom connector with this address. Its request then appears here.
      <Copyable text={url} />
    </>
  );
  return (
    <Row
      title={until ? `Pairing is open until ${until}` : 'Add a cloud app'}
      note={until ? steps : 'A new app can ask to connect only while pairing is open.'}
    >
      <button onClick={() => run('connector.pair', { open: !until })}>
        {until ? 'Stop Pairing' : 'Start Pairing'}
      </button>
    </Row>
  );
}

export function CloudApps(): VNode {
  const { grants } = state.connector;
  const [editedId, setEditedId] = useState<string>();
  const edited = grants.find(({ id }) => id === editedId);
  return (
    <Section
      title="In the cloud"
      note="These reach only the sessions that you grant, and never this computer or its network."
    >
      <div class="card">
        {grants.map((grant) => (
          <Grant key={grant.id} grant={grant} onEdit={() => setEditedId(grant.id)} />
        ))}
        <Pairing />
      </div>
      {edited && (
        <TermsForm
          key={edited.id}
          label={`Terms of ${edited.name}`}
          initial={edited}
          buttonLabels={['Cancel', 'Save']}
          onCancel={() => setEditedId(undefined)}
          onSubmit={(terms) => send('connector.terms', { name: edited.id, terms }).then(() => setEditedId(undefined))}
        >
          <h2 class="row">
            <bdi>{edited.name}</bdi>
          </h2>
        </TermsForm>
      )}
    </Section>
  );
}
