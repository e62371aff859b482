import type { JSX, TargetedSubmitEvent } from 'preact';
import type { RecorderState } from '#app/contract/recording.ts';
import { AddressRow, BlockedHostRow } from '../page-controls/address.tsx';
import { QuestionRow } from '../page-controls/question.tsx';
import { recorder } from './bridge.ts';

/** The page's address, and any dialog, load failure or blocked host. */
export function PageRows({ page, address }: RecorderState): JSX.Element {
  const { origin, isPopup, warning, blockedHosts, question } = page;
  const open = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    recorder.send({ do: 'open', url: new FormData(event.currentTarget).get('url') as string });
  };
  return (
    <section aria-label="Page">
      <AddressRow {...page} origin={origin.replace(/^https?:\/\//, '')} />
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
        <BlockedHostRow key={host} host={host} lead="The allowlist keeps out" />
      ))}
      {question && <QuestionRow key={JSON.stringify(question)} question={question} state={page} />}
    </section>
  );
}
