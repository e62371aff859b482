import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ConsentView, GrantTerms } from '../../../app/contract/connector.ts';
import { useCheck } from '../parts/use-check.ts';
import { sessionsWith } from '../sessions/by-name.ts';
import { splitHosts } from '../settings/list-field.tsx';
import { reasonOf, run, say, send, state } from '../store.ts';

function bringIntoView(form: HTMLFormElement | null): void {
  form?.scrollIntoView({ block: 'nearest' });
}

/** A cloud app's request. It starts at the least that is of use: no session, reading only, no scripts. */
export function Consent({ consent: { id, app, code, redirect_host } }: { consent: ConsentView }): VNode {
  const [sessions, setSessions] = useState<string[]>([]);
  const [access, setAccess] = useState<GrantTerms['access']>('read');
  const [scripts, setScripts] = useState(false);
  const [sites, setSites] = useState('');
  const allowlist = sites.trim() === '' ? null : splitHosts(sites);
  const [problem, setProblem] = useCheck('allowlist', allowlist ?? undefined);

  const offered = sessionsWith(['default'], state.sessions).map(([, name]) => name);
  const allow_eval = access === 'act' && scripts;

  function allow(event: Event): void {
    event.preventDefault();
    send('connector.consent', { id, terms: { sessions, access, allow_eval, allowlist } }).then(
      () => say('Allowed. Go back to your browser to finish.'),
      (error) => setProblem(reasonOf(error)),
    );
  }

  return (
    <form
      ref={bringIntoView}
      class="card consent"
      aria-label={`${app} asks to connect, with the code ${code}`}
      onSubmit={allow}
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
      <div class="row terms">
        <fieldset>
          <legend>Sessions it may use</legend>
          {offered.map((name) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={sessions.includes(name)}
                onChange={({ currentTarget: { checked } }) =>
                  setSessions(checked ? [...sessions, name] : sessions.filter((other) => other !== name))
                }
              />
              <bdi class="line">{name}</bdi>
            </label>
          ))}
        </fieldset>
        <fieldset>
          <legend>What it may do</legend>
          <label>
            <input type="radio" name="access" checked={access === 'read'} onChange={() => setAccess('read')} />
            Read only
          </label>
          <label>
            <input type="radio" name="access" checked={access === 'act'} onChange={() => setAccess('act')} />
            Read and act
          </label>
          <label>
            <input
              type="checkbox"
              disabled={access === 'read'}
              checked={allow_eval}
              onChange={(event) => setScripts(event.currentTarget.checked)}
            />
            Run scripts (web_eval)
          </label>
        </fieldset>
        <label class="sites">
          <strong>Only these sites</strong>
          <textarea
            rows={3}
            placeholder={'Empty for any site, or:\n*.example.com'}
            value={sites}
            aria-invalid={problem !== ''}
            onInput={(event) => setSites(event.currentTarget.value)}
          />
        </label>
      </div>
      <div class="row">
        <span class="grow" role="status">
          {problem ? <span class="problem">{problem}</span> : sessions.length === 0 && <small>Choose a session.</small>}
        </span>
        <button type="button" onClick={() => run('connector.consent', { id, terms: null })}>
          Refuse
        </button>
        <button class="primary" disabled={sessions.length === 0}>
          Allow
        </button>
      </div>
    </form>
  );
}
