import { render, type JSX } from 'preact';
import type { BarState } from '../../app/contract/hand-over.ts';
import { Icon, IconButton } from '../icon.tsx';
import '../theme.css';
import './bar.css';
import { bar } from './bridge.ts';
import { QuestionRow } from './question.tsx';

function Request({ kind, asker, site, session, confirmsChanges }: BarState): JSX.Element {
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
          {kind === 'login' && ' · If the site refuses this browser or wants a passkey, pick another way to sign in.'}
        </p>
      </div>
      {confirmsChanges !== undefined && (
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
      )}
      {kind !== 'take-over' && <button onClick={() => bar.send({ do: 'cancel' })}>Cancel</button>}
      <button class="primary" onClick={() => bar.send({ do: 'done' })}>
        {kind === 'take-over' ? 'Hand Back' : 'Done'}
      </button>
    </div>
  );
}

function Address({ origin, secure, canGoBack }: BarState): JSX.Element {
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
    </div>
  );
}

function Bar(state: BarState): JSX.Element {
  const { question, warning, blockedHosts } = state;
  if (question?.kind === 'keep-to-sites')
    return (
      <main>
        <QuestionRow question={question} state={state} />
      </main>
    );
  return (
    <main>
      {!state.isPopup && <Request {...state} />}
      <Address {...state} />
      {warning && (
        <p class="row warning" role="alert">
          {warning}
        </p>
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
      {question && <QuestionRow key={JSON.stringify(question)} question={question} state={state} />}
    </main>
  );
}

bar.follow((state) => render(<Bar {...state} />, document.body));
new ResizeObserver(
  () => document.body.offsetHeight > 0 && bar.send({ do: 'resize', heightPx: document.body.offsetHeight }),
).observe(document.body);
