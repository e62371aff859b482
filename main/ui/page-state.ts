/** What the hand-over bar and the recorder's pane both show about a tab. */
import type { BarState, Question } from '#app/contract/hand-over.ts';
import { explainNetError } from '#app/navigation/net-errors.ts';
import type { Tab } from '../browser/tab/tab.ts';

export function addressState(tab: Tab): Pick<BarState, 'origin' | 'secure' | 'canGoBack'> {
  const url = URL.parse(tab.url);
  const history = tab.closed ? undefined : tab.contents.navigationHistory;
  const previousUrl = history?.getAllEntries()[history.getActiveIndex() - 1]?.url ?? 'about:blank';
  return {
    origin: url?.origin === 'null' ? 'about:blank' : (url?.origin ?? ''),
    secure: url?.protocol === 'https:' && !tab.navigation.failure,
    canGoBack: previousUrl !== 'about:blank',
  };
}

/** Why the page did not load, if it did not. */
export function loadWarning(tab: Tab): string | undefined {
  const { failure } = tab.navigation;
  if (!failure) return undefined;
  const cause = tab.partition.guard.explain(failure);
  return cause.kind === 'failed'
    ? `The page did not load: ${explainNetError(cause.netError)}.`
    : 'Perch did not let this page load.';
}

/** The page's open JavaScript dialog, if it has one. */
export function dialogQuestion(tab: Tab): Question | undefined {
  const { type, message = '', initialText = '' } = tab.dialogs.open ?? {};
  return type && { kind: 'dialog', type, message, initialText };
}
