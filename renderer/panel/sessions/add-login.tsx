import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { GOOGLE_ADVICE, isGoogle } from '#app/contract/browser-advice.ts';
import { Dialog } from '../parts/dialog.tsx';
import { useBrowsers } from '../parts/use-browsers.ts';
import { Icon } from '#renderer/icon.tsx';
import { fail, Refusal, say, send, state } from '../store.ts';

/** These come at once, before any window opens, and are mended by typing something else. */
const TYPING_FAULTS = ['invalid_url', 'invalid_arguments'];
/** Marks the choice of a browser from which the login is taken. */
const FROM = 'from ';

export async function signIn(session: string, url: string, way?: string): Promise<void> {
  const from = way?.startsWith(FROM) ? { from_browser: way.slice(FROM.length) } : { browser: way };
  await send('sessions.login', { session, url, ...from });
  say('The login is saved.');
}

function BrowserField({
  picked,
  setPicked,
  site,
}: {
  site: string;
  picked: string;
  setPicked: (way: string) => void;
}): VNode {
  const browsers = useBrowsers();
  const [everyday, setEveryday] = useState<string[]>([]);
  useEffect(() => void send('browsers.everyday', {}).then(setEveryday, fail), []);
  return (
    <label>
      Browser
      <select name="browser" value={picked} onChange={(event) => setPicked(event.currentTarget.value)}>
        <option value="perch">Use Perch’s window</option>
        {everyday.map((name) => (
          <option key={FROM + name} value={FROM + name}>
            Take the login that {name} has
          </option>
        ))}
        {browsers.map(({ value, name }) => (
          <option key={value} value={value}>
            Use {name}, for passkeys or single sign-on
          </option>
        ))}
      </select>
      {picked !== 'perch' && isGoogle(site) && <small role="status">{GOOGLE_ADVICE}</small>}
    </label>
  );
}

export function AddLogin({ primary }: { primary?: boolean }): VNode {
  const { sessions, handOvers } = state;
  const [asking, setAsking] = useState(false);
  const [way, setWay] = useState('perch');
  const [site, setSite] = useState('');
  const takes = way.startsWith(FROM);
  const begin = (): void => {
    setWay(state.settings.sign_in_browser ?? 'perch');
    setSite('');
    setAsking(true);
  };
  // The command answers only when the person has finished, so the dialog goes once the sign-in window is there.
  useEffect(() => setAsking(false), [handOvers.filter(({ app }) => !app).length]);

  const submit = (typed: (field: string) => string): Promise<void> =>
    signIn(typed('session').trim() || 'default', typed('url'), typed('browser')).catch((error: unknown) => {
      if (error instanceof Refusal && TYPING_FAULTS.includes(error.code)) throw error;
      fail(error);
    });

  return (
    <>
      <button class={primary ? 'primary' : undefined} onClick={begin}>
        <Icon name="add" /> Add Login…
      </button>
      {asking && (
        <Dialog
          title="Add a Login"
          verb={takes ? 'Continue' : 'Open Site'}
          onSubmit={submit}
          onClose={() => setAsking(false)}
        >
          <p>
            {takes
              ? `Perch shows you how to let it connect to ${way.slice(FROM.length)} once. You pick the sites that it keeps.`
              : 'Perch opens the site in a window. Sign in there as you usually do.'}
          </p>
          <label>
            Site
            <input
              name="url"
              placeholder="example.com"
              required
              onInput={(event) => setSite(event.currentTarget.value)}
            />
          </label>
          <label>
            Session
            <input name="session" placeholder="default" list="session-names" />
          </label>
          <BrowserField picked={way} setPicked={setWay} site={site} />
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
