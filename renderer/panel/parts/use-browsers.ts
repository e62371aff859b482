import { state } from '../store.ts';
import { useQuery } from './use-query.ts';

interface BrowserChoice {
  /** The value for the `sign_in_browser` setting. */
  value: string;
  name: string;
}

/** The installed browsers that the person can sign in with, plus the configured one if it is not among them. */
export function useBrowsers(): BrowserChoice[] {
  const names = useQuery('browsers.installed', {}) ?? [];
  const installed = names.map((name) => ({ value: name.toLowerCase(), name }));
  const chosen = state.settings.sign_in_browser;
  if (chosen === null || installed.some(({ value }) => value === chosen)) return installed;
  return [...installed, { value: chosen, name: chosen.replace(/^.*\/|\.app$/g, '') }];
}
