import type { CallRow } from '#app/contract/activity.ts';
import { byStart } from '#app/contract/call-order.ts';
import { BYTE_ORDER_MARK, csvOf } from '#app/files/csv.ts';

const COLUMNS: Record<string, (row: CallRow) => string> = {
  time: (row) => row.time,
  app: (row) => row.app,
  caller: (row) => (row.remote ? 'remote' : 'local'),
  tool: (row) => row.tool,
  session: (row) => row.session ?? '',
  site: (row) => row.site ?? '',
  outcome: (row) => row.outcome,
  duration_ms: (row) => String(row.duration_ms),
  arguments: (row) => JSON.stringify(row.arguments),
  message: (row) => row.message ?? '',
  blocked_hosts: (row) => row.blocked_hosts?.join(' ') ?? '',
  did: (row) => row.did?.join('; ') ?? '',
};

export function exportRows(logged: CallRow[], format: 'csv' | 'json'): string {
  const rows = logged.toSorted(byStart);
  if (format === 'json') return `${JSON.stringify({ version: 1, rows }, null, 2)}\n`;
  const lines = rows.map((row) => Object.values(COLUMNS).map((read) => read(row)));
  return BYTE_ORDER_MARK + csvOf([Object.keys(COLUMNS), ...lines]);
}
