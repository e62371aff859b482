import type { CallRow } from '#app/contract/activity.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { outcomeInWords } from '../wording.ts';

export type Verdict = 'done' | 'held' | 'failed';

/** An empty field lets every row through. */
export interface Filter {
  search: string;
  app: string;
  session: string;
  verdict: string;
}

export const NO_FILTER: Filter = { search: '', app: '', session: '', verdict: '' };

/** Perch or the person stopped these. Nothing went wrong. */
const HELD = new Set([
  'paused',
  'not_permitted',
  'waiting_for_person',
  'person_has_control',
  'cancelled_by_person',
  'domain_blocked',
  'Navigation blocked',
  'relay_local_address',
  'file_not_allowed',
]);

export function verdictOf({ outcome }: CallRow): Verdict {
  if (outcome === 'ok' || outcome === 'nav_download') return 'done';
  return HELD.has(outcome) ? 'held' : 'failed';
}

function fold(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Made once for each row, at the first search, so that the next letter typed costs little. */
const searchable = new WeakMap<CallRow, string>();

function textOf(row: CallRow): string {
  let text = searchable.get(row);
  if (text === undefined) {
    const { app, tool, session, site, outcome, message, blocked_hosts } = row;
    const kind = row.remote ? 'remote cloud' : 'local';
    const fields = [app, kind, tool, session, site, outcome, outcomeInWords(outcome), message, blocked_hosts, row.did];
    text = fold([...fields, ...Object.values(row.arguments)].join(' '));
    searchable.set(row, text);
  }
  return text;
}

export function applyFilter(rows: CallRow[], { search, app, session, verdict }: Filter): CallRow[] {
  const words = fold(search).split(/\s+/).filter(Boolean);
  const wantedSession = sessionKey(session);
  return rows.filter(
    (row) =>
      (!app || row.app === app) &&
      (!verdict || verdictOf(row) === verdict) &&
      (!session || sessionKey(row.session ?? '') === wantedSession) &&
      words.every((word) => textOf(row).includes(word)),
  );
}
