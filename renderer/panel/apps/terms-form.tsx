import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GrantTerms } from '#app/contract/connector.ts';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { Problem } from '../parts/problem.tsx';
import { scrollIntoView } from '../parts/scroll-into-view.ts';
import { useValidation } from '../parts/use-validation.ts';
import { sessionsIncluding } from '../sessions/by-name.ts';
import { errorMessage, state } from '../store.ts';

interface Props {
  label: string;
  initial: GrantTerms;
  buttonLabels: [cancel: string, submit: string];
  onCancel: () => void;
  /** If it rejects, the form says why. */
  onSubmit: (terms: GrantTerms) => Promise<unknown>;
  /** The form's heading. */
  children: ComponentChildren;
}

/** Edits what a cloud app is granted: its sessions, its level of access and its sites. */
export function TermsForm({ label, initial, buttonLabels, onCancel, onSubmit, children }: Props): VNode {
  const granted = initial.sessions.map(sessionKey);
  const offered = sessionsIncluding(['default', ...granted], state.sessions).map(([, name]) => name);
  const [sessions, setSessions] = useState(offered.filter((name) => granted.includes(sessionKey(name))));
  const [access, setAccess] = useState(initial.access);
  const [scripts, setScripts] = useState(initial.allow_eval);
  const [sites, setSites] = useState(initial.allowlist?.join('\n') ?? '');
  // An empty field normally means `null` (any site), but an allowlist that was `[]` (no site) must stay so.
  const whenEmpty = initial.allowlist?.length === 0 ? [] : null;
  const allowlist = sites.trim() === '' ? whenEmpty : splitHosts(sites);
  const [problem, setProblem] = useValidation('allowlist', allowlist ?? undefined);
  const allow_eval = access === 'act' && scripts;

  function submit(event: Event): void {
    event.preventDefault();
    onSubmit({ sessions, access, allow_eval, allowlist }).catch((error: unknown) => setProblem(errorMessage(error)));
  }

  return (
    <form ref={scrollIntoView} class="card consent" aria-label={label} onSubmit={submit}>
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
            placeholder={`Empty for ${whenEmpty ? 'no' : 'any'} site, or:\n*.example.com`}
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
          {buttonLabels[0]}
        </button>
        <button class="primary" disabled={sessions.length === 0}>
          {buttonLabels[1]}
        </button>
      </div>
    </form>
  );
}
