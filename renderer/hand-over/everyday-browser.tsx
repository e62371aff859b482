/** Controls for importing a login from the person's everyday browser. */
import type { JSX } from 'preact';
import { INSPECT_PAGE, SWITCH_LABEL } from '#app/contract/browser-advice.ts';
import type { SignInStep } from '#app/contract/hand-over.ts';
import { bar } from '../page-controls/bridge.ts';

export function TakeFromBrowser({ names = [] }: { names?: string[] }): JSX.Element | null {
  const [first, second] = names;
  if (!first) return null;
  const title = 'If you are signed in there already';
  if (!second)
    return (
      <button class="other-browser" title={title} onClick={() => bar.send({ do: 'take-from', browser: first })}>
        Take Login from {first}…
      </button>
    );
  return (
    <select
      class="other-browser"
      title={title}
      aria-label="Take login from"
      onChange={(event) => bar.send({ do: 'take-from', browser: event.currentTarget.value })}
    >
      <option value="">Take Login from…</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

/** Tells the person how to let Perch connect to that browser. */
export function Connecting({ browser, waitsFor }: Extract<SignInStep, { at: 'connecting' }>): JSX.Element {
  return (
    <div class="row progress connecting">
      <div class="words" role="status">
        {waitsFor === 'switch' ? (
          <ol>
            <li>
              In {browser}, open <code>{INSPECT_PAGE}</code>{' '}
              <button onClick={() => bar.send({ do: 'copy-switch-address' })}>Copy Address</button>
            </li>
            <li>Tick “{SWITCH_LABEL}”. It is there from version 144.</li>
            <li>Choose Allow when it asks.</li>
          </ol>
        ) : (
          <p>
            Choose <b>Allow</b> in {browser}, which is asking about remote debugging.
          </p>
        )}
        <small>
          Perch connects for a moment, leaves your tabs alone, and keeps only the sites that you pick. You and Perch
          then share one login.
        </small>
      </div>
    </div>
  );
}
