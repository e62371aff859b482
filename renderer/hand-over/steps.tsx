import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BarState, SignInStep } from '../../app/contract/hand-over.ts';
import { bar } from './bridge.ts';

type Choosing = Extract<SignInStep, { at: 'choosing' }>;

export function AskBeforeChanges({ confirmsChanges }: Pick<BarState, 'confirmsChanges'>): JSX.Element | null {
  if (confirmsChanges === undefined) return null;
  return (
    <label
      class="asks"
      title="AI apps can browse freely in this session, and you are asked before they send, pay or delete"
    >
      <input
        type="checkbox"
        checked={confirmsChanges}
        onChange={(event) => bar.send({ do: 'confirm-changes', on: event.currentTarget.checked })}
      />
      Ask me before changes
    </label>
  );
}

function wordsOf(step: Exclude<SignInStep, Choosing>): string {
  if (step.at === 'working') return step.doing;
  return step.quitting
    ? `Closing ${step.browser}… If it asks whether to leave a page, answer it there.`
    : `Sign in in the new ${step.browser} window, then press Done or quit it. It has none of your own tabs or passwords.`;
}

export function Progress({ step, state }: { step: Exclude<SignInStep, Choosing>; state: BarState }): JSX.Element {
  return (
    <div class="row progress">
      <p class="words" role="status">
        {wordsOf(step)}
      </p>
      <AskBeforeChanges confirmsChanges={state.confirmsChanges} />
    </div>
  );
}

export function SiteChoice({ step, state: { session, site } }: { step: Choosing; state: BarState }): JSX.Element {
  const [ticked, setTicked] = useState(step.ticked);
  const submit = (event: Event): void => {
    event.preventDefault();
    bar.send({ do: 'keep', sites: ticked });
  };
  return (
    <form class="row choice" onSubmit={submit}>
      <div class="words">
        <h1>Which logins should Perch keep?</h1>
        {step.again && (
          <p class="notice" role="alert">
            <b>The login did not carry over.</b> {site} still asks Perch to sign in. It may need another of these sites,
            or tie its login to {step.browser}.
          </p>
        )}
        <p>
          AI apps in session <bdi class="session">{session}</bdi> can use each site that you tick, as you. Perch forgets
          the others.
        </p>
        <div class="ticks" role="group" aria-label="Sites to keep">
          {step.sites.map((each) => (
            <label key={each}>
              <input
                type="checkbox"
                checked={ticked.includes(each)}
                disabled={each === site && !step.browser}
                onChange={({ currentTarget: { checked } }) =>
                  setTicked((now) => (checked ? [...now, each] : now.filter((other) => other !== each)))
                }
              />
              <bdi>{each}</bdi>
              {each === site && <small>the site that was asked for</small>}
            </label>
          ))}
        </div>
      </div>
      <button type="button" onClick={() => bar.send({ do: 'cancel' })}>
        Cancel
      </button>
      <button class="primary" disabled={ticked.length === 0}>
        Keep Ticked Sites
      </button>
    </form>
  );
}
