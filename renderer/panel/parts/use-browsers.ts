import { useEffect, useState } from 'preact/hooks';
import { fail, send, state } from '../store.ts';

export interface BrowserChoice {
  /** As `sign_in_browser` holds it. */
  value: string;
  name: string;
}

/** The installed browsers that the person can sign in with, and the one in the settings if it is another. */
export function useBrowsers(): BrowserChoice[] {
  const [names, setNames] = useState<string[]>([]);
  useEffect(() => void send('browsers.installed', {}).then(setNames, fail), []);
  const installed = names.map((name) => ({ value: name.toLowerCase(), name }));
  const chosen = state.settings.sign_in_browser;
  if (chosen === null || installed.some(({ value }) => value === chosen)) return installed;
  return [...installed, { value: chosen, name: chosen.replace(/^.*\/|\.app$/g, '') }];
}
