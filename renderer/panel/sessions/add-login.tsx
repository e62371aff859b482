import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { GOOGLE_ADVICE, isGoogle } from '#app/contract/browser-advice.ts';
import { Dialog } from '../parts/dialog.tsx';
import { useBrowsers } from '../parts/use-browsers.ts';
import { useQuery } from '../parts/use-query.ts';
import { Icon } from '#renderer/icon.tsx';
import { CommandError, showError, showSuccess, send, state } from '../store.ts';

/** These errors come before any window opens, and are shown in the dialog so that the person can correct the input. */
const INPUT_ERRORS = ['invalid_url', 'invalid_arguments'];
/** Prefixes a browser's name when its existing login is to be imported. */
const IMPORT_PREFIX = 'from ';

/** `method` is `perch`, a browser to sign in with, or `IMPORT_PREFIX` and a browser's name. */
export async function signIn(session: string, url: string, method?: string): Promise<void> {
  const from = method?.startsWith(IMPORT_PREFIX)
    ? { from_browser: method.slice(IMPORT_PREFIX.length) }
    : { browser: method };
  await send('sessions.login', { session, url, ...from });
  showSuccess('The login is saved.');
}

function BrowserField(props: { site: string; method: string; onChange: (method: string) => void }): VNode {
  const { site, method, onChange } = props;
  const browsers = useBrowsers();
  const everyday = useQuery('browsers.everyday', {}) ?? [];
  return (
    <label>
      Browser
      <select name="browser" value={method} onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="perch">Use Perch’s window</option>
        {everyday.map((name) => (
          <option key={IMPORT_PREFIX + name} value={IMPORT_PREFIX + name}>
            Take the login that {name} has
          </option>
        ))}
        {browsers.map(({ value, name }) => (
          <option key={value} value={value}>
            Use {name}, for passkeys or single sign-on
          </option>
        ))}
      </select>
      {method !== 'perch' && isGoogle(site) && <small role="status">{GOOGLE_ADVICE}</small>}
    </label>
  );
}

export function AddLogin({ primary }: { primary?: boolean }): VNode {
  const { sessions, handOvers } = state;
  const [isOpen, setIsOpen] = useState(false);
  const [method, setMethod] = useState('perch');
  const [site, setSite] = useState('');
  const isImport = method.startsWith(IMPORT_PREFIX);
  const begin = (): void => {
    setMethod(state.settings.sign_in_browser ?? 'perch');
    setSite('');
    setIsOpen(true);
  };
  // The command answers only when the person has finished, so close the dialog when the sign-in window opens.
  useEffect(() => setIsOpen(false), [handOvers.filter(({ app }) => !app).length]);

  const submit = (typed: (field: string) => string): Promise<void> =>
    signIn(typed('session').trim() || 'default', typed('url'), typed('browser')).catch((error: unknown) => {
      if (error instanceof CommandError && INPUT_ERRORS.includes(error.code)) throw error;
      showError(error);
    });

  return (
    <>
      <button class={primary ? 'primary' : undefined} onClick={begin}>
        <Icon name="add" /> Add Login…
      </button>
      {isOpen && (
        <Dialog
          title="Add a Login"
          verb={isImport ? 'Continue' : 'Open Site'}
          onSubmit={submit}
          onClose={() => setIsOpen(false)}
        >
          <p>
            {isImport
              ? `Perch shows you how to let it connect to ${method.slice(IMPORT_PREFIX.length)} once. You pick the sites that it keeps.`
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
          <BrowserField method={method} onChange={setMethod} site={site} />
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
