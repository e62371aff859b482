import { render, type JSX } from 'preact';
import type { BarState } from '#app/contract/hand-over.ts';
import { Icon, IconButton } from '../icon.tsx';
import '../theme.css';
import './bar.css';
import { bar } from './bridge.ts';
import { QuestionRow } from './question.tsx';
import { Connecting, TakeFromBrowser } from './running-browser.tsx';
import { AskBeforeChanges, BlockedHosts, Progress, SiteChoice } from './steps.tsx';

function Request({ kind, asker, site, session, confirmsChanges, step }: BarState): JSX.Element {
  const wants = kind === 'login' ? `asks you to sign in to ${site}` : 'needs you on this page';
  const own = kind === 'login' ? `Sign in to ${site}` : 'You have this page, and AI apps wait';
  return (
    <div class="request">
      <div class="words">
        <h1>
          {asker ? (
            <>
              <bdi>{asker.name}</bdi>
              {asker.remote && ' (cloud app)'} {wants}
            </>
          ) : (
            own
          )}
        </h1>
        {asker?.reason && (
          <p class="reason">
            The app says:{' '}
            <q>
              <bdi>{asker.reason}</bdi>
            </q>
          </p>
        )}
        <p>
          Session <bdi class="session">{session}</bdi>
        </p>
      </div>
      {!step && <AskBeforeChanges confirmsChanges={confirmsChanges} />}
      {kind !== 'take-over' && <button onClick={() => bar.send({ do: 'cancel' })}>Cancel</button>}
      <button
        class="primary"
        disabled={step && (step.at !== 'elsewhere' || step.quitting)}
        onClick={() => bar.send({ do: 'done' })}
      >
        {kind === 'take-over' ? 'Hand Back' : 'Done'}
      </button>
    </div>
  );
}

function UseBrowser({ name, urged }: NonNullable<BarState['otherBrowser']>): JSX.Element {
  return (
    <button
      class={urged ? 'primary' : 'other-browser'}
      title="For a site that refuses this window, or wants a passkey"
      onClick={() => bar.send({ do: 'use-browser' })}
    >
      Use {name}…
    </button>
  );
}

/** It joins the address's row, so that the page does not move while the person types. */
function Remember({ ticked, origin }: NonNullable<BarState['remember']>): JSX.Element {
  return (
    <label
      class="asks remember"
      title={`Perch keeps your name and password, encrypted. When the login ends, it types them once, only at ${origin}. AI apps never see them.`}
    >
      <input
        type="checkbox"
        checked={ticked}
        onChange={(event) => bar.send({ do: 'remember', on: event.currentTarget.checked })}
      />
      Sign in again for me <small>keeps your password, encrypted</small>
    </label>
  );
}

function Address({
  origin,
  secure,
  canGoBack,
  otherBrowser,
  isPopup,
  remember,
  everydayBrowsers,
}: BarState): JSX.Element {
  return (
    <div class="address">
      <IconButton icon="back" label="Back" disabled={!canGoBack} onClick={() => bar.send({ do: 'back' })} />
      <IconButton icon="reload" label="Reload" onClick={() => bar.send({ do: 'reload' })} />
      <p class={secure ? 'origin' : 'origin insecure'}>
        <Icon name={secure ? 'lock' : 'insecure'} />
        <span class="security">{secure ? 'Secure' : 'Not secure'}</span>
        <span class="host">
          <bdi>{origin}</bdi>
        </span>
      </p>
      {remember && !isPopup && <Remember {...remember} />}
      {!remember && !isPopup && <TakeFromBrowser names={everydayBrowsers} />}
      {otherBrowser && !otherBrowser.urged && !isPopup && <UseBrowser {...otherBrowser} />}
    </div>
  );
}

function Bar(state: BarState): JSX.Element {
  const { question, warning, step, otherBrowser } = state;
  const blockedHosts = step ? [] : state.blockedHosts;
  if (question && /^(keep-to-sites|failed|saved)$/.test(question.kind))
    return (
      <main>
        <QuestionRow question={question} state={state} />
      </main>
    );
  if (step?.at === 'choosing')
    return (
      <main>
        <SiteChoice step={step} state={state} />
      </main>
    );
  return (
    <main>
      {!state.isPopup && <Request {...state} />}
      {step?.at === 'connecting' ? (
        <Connecting {...step} />
      ) : step ? (
        <Progress step={step} state={state} />
      ) : (
        <Address {...state} />
      )}
      {warning && (
        <div class="row warning">
          <p class="words" role="alert">
            {warning}
          </p>
          {otherBrowser?.urged && <UseBrowser {...otherBrowser} />}
        </div>
      )}
      {blockedHosts.slice(0, 3).map((host) => (
        <div class="row warning" key={host}>
          <p class="words">
            The allowlist kept this page from reaching <b>{host}</b>.
          </p>
          <button aria-label={`Allow ${host}`} onClick={() => bar.send({ do: 'allow', host })}>
            Allow
          </button>
        </div>
      ))}
      {step?.at === 'elsewhere' && state.blockedHosts.length > 0 && <BlockedHosts hosts={state.blockedHosts} />}
      {question && <QuestionRow key={JSON.stringify(question)} question={question} state={state} />}
    </main>
  );
}

bar.follow((state) => render(<Bar {...state} />, document.body));
new ResizeObserver(
  () => document.body.offsetHeight > 0 && bar.send({ do: 'resize', heightPx: document.body.offsetHeight }),
).observe(document.body);
