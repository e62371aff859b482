/** The bar's contents once a sign-in has left the page: its progress, and the choice of sites to keep. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { boundLoginAdvice, sharedLoginAdvice, switchOffAdvice } from '#app/contract/browser-advice.ts';
import type { BarState, SignInStep } from '#app/contract/hand-over.ts';
import { bar } from '../page-controls/bridge.ts';

type Choosing = Extract<SignInStep, { at: 'choosing' }>;
type InProgress = Extract<SignInStep, { at: 'elsewhere' | 'working' }>;

/** A longer list gets a search field: an everyday browser has cookies from hundreds of sites. */
const MAX_SITES_WITHOUT_SEARCH = 7;

export function AskBeforeChanges({ confirmsChanges }: Pick<BarState, 'confirmsChanges'>): JSX.Element | null {
  if (confirmsChanges === undefined) return null;
  return (
    <label
      class="option"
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

function progressText(step: InProgress): string {
  if (step.at === 'working') return step.doing;
  return step.quitting
    ? `Closing ${step.browser}… If it asks whether to leave a page, answer it there.`
    : `Sign in in the new ${step.browser} window, then press Done or quit it. It has none of your own tabs or passwords.`;
}

export function Progress({ step, state }: { step: InProgress; state: BarState }): JSX.Element {
  return (
    <div class="row progress">
      <p class="words" role="status">
        {progressText(step)}
      </p>
      <AskBeforeChanges confirmsChanges={state.confirmsChanges} />
    </div>
  );
}

/** A menu rather than warnings: most are the external browser's own requests, which look the same as a page's. */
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
  const expiringSites = shared?.bound.filter((each) => ticked.includes(each)) ?? [];
  const listed = step.sites.filter((each) => ticked.includes(each) || each.includes(search.trim().toLowerCase()));
  // After a sign-in in Perch's own window, the requested site's login is already saved and cannot be unticked.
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
        {step.sites.length > MAX_SITES_WITHOUT_SEARCH && (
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
        {expiringSites.length > 0 && (
          <p class="notice" role="alert">
            {boundLoginAdvice(browser, expiringSites)}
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
