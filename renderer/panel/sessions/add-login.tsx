import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Dialog } from '../parts/dialog.tsx';
import { useBrowsers } from '../parts/use-browsers.ts';
import { Icon } from '../../icon.tsx';
import { fail, Refusal, say, send, state } from '../store.ts';

/** These come at once, before any window opens, and are mended by typing something else. */
const TYPING_FAULTS = ['invalid_url', 'invalid_arguments'];

export async function signIn(session: string, url: string, browser?: string): Promise<void> {
  await send('sessions.login', { session, url, browser });
  say('The login is saved.');
}

function BrowserField(): VNode {
  const browsers = useBrowsers();
  const [picked, setPicked] = useState(state.settings.sign_in_browser ?? 'perch');
  return (
    <label>
      Browser
      <select name="browser" value={picked} onChange={(event) => setPicked(event.currentTarget.value)}>
        <option value="perch">Use Perch’s window</option>
        {browsers.map(({ value, name }) => (
          <option key={value} value={value}>
            Use {name}, for passkeys or single sign-on
          </option>
        ))}
      </select>
    </label>
  );
}

export function AddLogin({ primary }: { primary?: boolean }): VNode {
  const { sessions, handOvers } = state;
  const [asking, setAsking] = useState(false);
  // The command answers only when the person has finished, so the dialog goes once the sign-in window is there.
  useEffect(() => setAsking(false), [handOvers.filter(({ app }) => !app).length]);

  const submit = (typed: (field: string) => string): Promise<void> =>
    signIn(typed('session').trim() || 'default', typed('url'), typed('browser')).catch((error: unknown) => {
      if (error instanceof Refusal && TYPING_FAULTS.includes(error.code)) throw error;
      fail(error);
    });

  return (
    <>
      <button class={primary ? 'primary' : undefined} onClick={() => setAsking(true)}>
        <Icon name="add" /> Add Login…
      </button>
      {asking && (
        <Dialog title="Add a Login" verb="Open Site" onSubmit={submit} onClose={() => setAsking(false)}>
          <p>Perch opens the site in a window. Sign in there as you usually do.</p>
          <label>
            Site
            <input name="url" placeholder="example.com" required />
          </label>
          <label>
            Session
            <input name="session" placeholder="default" list="session-names" />
          </label>
          <BrowserField />
          <datalist id="session-names">
            {sessions.map(({ name }) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </Dialog>
      )}
    </>
  );
}
