import type { JSX, TargetedSubmitEvent } from 'preact';
import type { RecorderState } from '#app/contract/recording.ts';
import { QuestionRow } from '../hand-over/question.tsx';
import { Icon, IconButton } from '../icon.tsx';
import { recorder } from './bridge.ts';

/** The page's address, and whatever it asks or could not load. */
export function PageRows({ page, address }: RecorderState): JSX.Element {
  const { origin, secure, canGoBack, isPopup, warning, blockedHosts, question } = page;
  const open = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    recorder.send({ do: 'open', url: new FormData(event.currentTarget).get('url') as string });
  };
  return (
    <section aria-label="Page">
      <div class="address">
        <IconButton icon="back" label="Back" disabled={!canGoBack} onClick={() => recorder.send({ do: 'back' })} />
        <IconButton icon="reload" label="Reload" onClick={() => recorder.send({ do: 'reload' })} />
        <p class={secure ? 'origin' : 'origin insecure'}>
          <Icon name={secure ? 'lock' : 'insecure'} />
          <span class="security">{secure ? 'Secure' : 'Not secure'}</span>
          <span class="host">
            <bdi>{origin.replace(/^https?:\/\//, '')}</bdi>
          </span>
        </p>
      </div>
      <form class="go" onSubmit={open}>
        <input key={address} name="url" aria-label="Address" defaultValue={address} required />
        <button>Open</button>
      </form>
      {isPopup && (
        <div class="row note">
          <p class="words">The page has opened a new tab.</p>
          <button onClick={() => recorder.send({ do: 'close-tab' })}>Close Tab</button>
        </div>
      )}
      {warning && (
        <p class="row warning" role="alert">
          {warning}
        </p>
      )}
      {blockedHosts.slice(0, 2).map((host) => (
        <div class="row warning" key={host}>
          <p class="words">
            The allowlist keeps out <b>{host}</b>.
          </p>
          <button aria-label={`Allow ${host}`} onClick={() => recorder.send({ do: 'allow', host })}>
            Allow
          </button>
        </div>
      ))}
      {question && <QuestionRow key={JSON.stringify(question)} question={question} state={page} />}
    </section>
  );
}
