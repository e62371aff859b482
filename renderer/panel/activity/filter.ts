import type { CallRow } from '#app/contract/activity.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { outcomeInWords } from '../format.ts';

export type Verdict = 'done' | 'held' | 'failed';

/** An empty field lets every row through. */
export interface Filter {
  search: string;
  app: string;
  session: string;
  verdict: string;
}

export const NO_FILTER: Filter = { search: '', app: '', session: '', verdict: '' };

/** Outcomes in which Perch or the person stopped the call on purpose. */
const HELD = new Set([
  'paused',
  'not_permitted',
  'waiting_for_person',
  'person_has_control',
  'cancelled_by_person',
  'domain_blocked',
  // What `browser_navigate` answers in place of a code.
  'Navigation blocked',
  'relay_local_address',
  'file_not_allowed',
]);

export function verdictOf({ outcome }: CallRow): Verdict {
  if (outcome === 'ok' || outcome === 'nav_download') return 'done';
  return HELD.has(outcome) ? 'held' : 'failed';
}

function foldCaseAndAccents(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Each row's search text, cached at the first search so that later keystrokes are fast. */
const searchTexts = new WeakMap<CallRow, string>();

function searchTextOf(row: CallRow): string {
  let text = searchTexts.get(row);
  if (text === undefined) {
    const { app, tool, session, site, outcome, message, blocked_hosts } = row;
    const kind = row.remote ? 'remote cloud' : 'local';
    const fields = [app, kind, tool, session, site, outcome, outcomeInWords(outcome), message, blocked_hosts, row.did];
    text = foldCaseAndAccents([...fields, ...Object.values(row.arguments)].join(' '));
    searchTexts.set(row, text);
  }
  return text;
}

export function applyFilter(rows: CallRow[], { search, app, session, verdict }: Filter): CallRow[] {
  const words = foldCaseAndAccents(search).split(/\s+/).filter(Boolean);
  const wantedSession = sessionKey(session);
  return rows.filter(
    (row) =>
      (!app || row.app === app) &&
      (!verdict || verdictOf(row) === verdict) &&
      (!session || sessionKey(row.session ?? '') === wantedSession) &&
      words.every((word) => searchTextOf(row).includes(word)),
  );
}
