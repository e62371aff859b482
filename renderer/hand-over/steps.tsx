import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { boundLoginAdvice, sharedLoginAdvice, switchOffAdvice } from '#app/contract/browser-advice.ts';
import type { BarState, SignInStep } from '#app/contract/hand-over.ts';
import { bar } from './bridge.ts';

type Choosing = Extract<SignInStep, { at: 'choosing' }>;
type UnderWay = Extract<SignInStep, { at: 'elsewhere' | 'working' }>;

/** An everyday browser has cookies of hundreds of sites. */
const SITES_IN_SIGHT = 7;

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

function wordsOf(step: UnderWay): string {
  if (step.at === 'working') return step.doing;
  return step.quitting
    ? `Closing ${step.browser}… If it asks whether to leave a page, answer it there.`
    : `Sign in in the new ${step.browser} window, then press Done or quit it. It has none of your own tabs or passwords.`;
}

export function Progress({ step, state }: { step: UnderWay; state: BarState }): JSX.Element {
  return (
    <div class="row progress">
      <p class="words" role="status">
        {wordsOf(step)}
      </p>
      <AskBeforeChanges confirmsChanges={state.confirmsChanges} />
    </div>
  );
}

/** Most are the browser's own calls to its maker, which Perch cannot tell from a page's. So none is urged. */
export function BlockedHosts({ hosts }: { hosts: string[] }): JSX.Element {
  const [picked, setPicked] = useState('');
  const host = hosts.includes(picked) ? picked : '';
  return (
    <div class="row blocked">
      <label class="words" for="blocked">
        If the allowlist keeps a page out, allow its host and reload.
      </label>
      <select id="blocked" value={host} onChange={(event) => setPicked(event.currentTarget.value)}>
        <option value="">Blocked hosts</option>
        {hosts.toSorted().map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <button disabled={!host} onClick={() => bar.send({ do: 'allow', host })}>
        Allow
      </button>
    </div>
  );
}

export function SiteChoice({ step, state: { session, site } }: { step: Choosing; state: BarState }): JSX.Element {
  const [ticked, setTicked] = useState(step.ticked);
  const [search, setSearch] = useState('');
  const { browser = '', shared } = step;
  const lapsing = shared?.bound.filter((each) => ticked.includes(each)) ?? [];
  const listed = step.sites.filter((each) => ticked.includes(each) || each.includes(search.trim().toLowerCase()));
  // In Perch's own window, that login is there already.
  const isFixed = (each: string): boolean => each === site && !step.browser;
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
        {step.sites.length > SITES_IN_SIGHT && (
          <input
            type="search"
            aria-label="Find a site"
            placeholder={`Find among ${step.sites.length} sites`}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        )}
        <div class="ticks" role="group" aria-label="Sites to keep">
          {listed.map((each) => (
            <label key={each}>
              <input
                type="checkbox"
                checked={ticked.includes(each)}
                aria-disabled={isFixed(each)}
                onClick={(event) => isFixed(each) && event.preventDefault()}
                onChange={({ currentTarget: { checked } }) =>
                  setTicked((now) => (checked ? [...now, each] : now.filter((other) => other !== each)))
                }
              />
              <bdi>{each}</bdi>
              {each === site && (
                <small>{step.replaces ? 'replaces the login that Perch has' : 'the site that was asked for'}</small>
              )}
            </label>
          ))}
        </div>
        {lapsing.length > 0 && (
          <p class="notice" role="alert">
            {boundLoginAdvice(browser, lapsing)}
          </p>
        )}
        {shared && (
          <p>
            {sharedLoginAdvice(browser)} {switchOffAdvice(browser)}
          </p>
        )}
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
