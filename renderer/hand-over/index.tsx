/** The bar above a page that has been handed to the person, to sign in or to take over. */
import { render, type JSX } from 'preact';
import type { BarState } from '#app/contract/hand-over.ts';
import '../theme.css';
import '../page-controls/page-controls.css';
import './bar.css';
import { AddressRow, BlockedHostRow } from '../page-controls/address.tsx';
import { bar } from '../page-controls/bridge.ts';
import { QuestionRow } from '../page-controls/question.tsx';
import { Connecting, TakeFromBrowser } from './everyday-browser.tsx';
import { AskBeforeChanges, BlockedHosts, Progress, SiteChoice } from './sign-in-steps.tsx';

/** These come after the hand-over has ended, and take the whole window. */
const FINAL_QUESTIONS = new Set(['keep-to-sites', 'failed', 'saved']);

/** Who needs the person and why, with the buttons that end the hand-over. */
function Request({ kind, asker, site, session, confirmsChanges, step }: BarState): JSX.Element {
  const appRequest = kind === 'login' ? `asks you to sign in to ${site}` : 'needs you on this page';
  const ownTitle = kind === 'login' ? `Sign in to ${site}` : 'You have this page, and AI apps wait';
  return (
    <div class="request">
      <div class="words">
        <h1>
          {asker ? (
            <>
              <bdi>{asker.name}</bdi>
              {asker.remote && ' (cloud app)'} {appRequest}
            </>
          ) : (
            ownTitle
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

/** Appears while the person types. It shares the address row so that the page does not shift. */
function RememberPassword({ ticked, origin }: NonNullable<BarState['remember']>): JSX.Element {
  return (
    <label
      class="option remember"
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

function Address(state: BarState): JSX.Element {
  const { otherBrowser, isPopup, remember, everydayBrowsers } = state;
  return (
    <AddressRow {...state}>
      {!isPopup && (remember ? <RememberPassword {...remember} /> : <TakeFromBrowser names={everydayBrowsers} />)}
      {!isPopup && otherBrowser && !otherBrowser.urged && <UseBrowser {...otherBrowser} />}
    </AddressRow>
  );
}

function Bar(state: BarState): JSX.Element {
  const { question, warning, step, otherBrowser } = state;
  const blockedHosts = step ? [] : state.blockedHosts;
  if (question && FINAL_QUESTIONS.has(question.kind))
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
        <BlockedHostRow key={host} host={host} lead="The allowlist kept this page from reaching" />
      ))}
      {step?.at === 'elsewhere' && state.blockedHosts.length > 0 && <BlockedHosts hosts={state.blockedHosts} />}
      {question && <QuestionRow key={JSON.stringify(question)} question={question} state={state} />}
    </main>
  );
}

bar.follow((state) => render(<Bar {...state} />, document.body));
// The main process lays out the window from the bar's height.
new ResizeObserver(
  () => document.body.offsetHeight > 0 && bar.send({ do: 'resize', heightPx: document.body.offsetHeight }),
).observe(document.body);
