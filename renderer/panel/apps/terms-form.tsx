import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GrantTerms } from '#app/contract/connector.ts';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { Problem } from '../parts/problem.tsx';
import { useCheck } from '../parts/use-check.ts';
import { sessionsWith } from '../sessions/by-name.ts';
import { reasonOf, state } from '../store.ts';

interface Props {
  label: string;
  initial: GrantTerms;
  /** The labels of the buttons that go back and ahead. */
  verbs: [string, string];
  onCancel: () => void;
  /** If it rejects, the form says why. */
  onSubmit: (terms: GrantTerms) => Promise<unknown>;
  /** What stands above the terms. */
  children: ComponentChildren;
}

function bringIntoView(form: HTMLFormElement | null): void {
  form?.scrollIntoView({ block: 'nearest' });
}

export function TermsForm({ label, initial, verbs, onCancel, onSubmit, children }: Props): VNode {
  const granted = initial.sessions.map(sessionKey);
  const offered = sessionsWith(['default', ...granted], state.sessions).map(([, name]) => name);
  const [sessions, setSessions] = useState(offered.filter((name) => granted.includes(sessionKey(name))));
  const [access, setAccess] = useState(initial.access);
  const [scripts, setScripts] = useState(initial.allow_eval);
  const [sites, setSites] = useState(initial.allowlist?.join('\n') ?? '');
  // A list of no sites shows as empty too, and must not become no list.
  const none = initial.allowlist?.length === 0 ? [] : null;
  const allowlist = sites.trim() === '' ? none : splitHosts(sites);
  const [problem, setProblem] = useCheck('allowlist', allowlist ?? undefined);
  const allow_eval = access === 'act' && scripts;

  function submit(event: Event): void {
    event.preventDefault();
    onSubmit({ sessions, access, allow_eval, allowlist }).catch((error: unknown) => setProblem(reasonOf(error)));
  }

  return (
    <form ref={bringIntoView} class="card consent" aria-label={label} onSubmit={submit}>
      {children}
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
            placeholder={`Empty for ${none ? 'no' : 'any'} site, or:\n*.example.com`}
            value={sites}
            aria-invalid={problem !== ''}
            onInput={(event) => setSites(event.currentTarget.value)}
          />
        </label>
      </div>
      <div class="row">
        <span class="grow">
          <Problem>{problem}</Problem>
          {!problem && sessions.length === 0 && <small>Choose a session.</small>}
        </span>
        <button type="button" onClick={onCancel}>
          {verbs[0]}
        </button>
        <button class="primary" disabled={sessions.length === 0}>
          {verbs[1]}
        </button>
      </div>
    </form>
  );
}
