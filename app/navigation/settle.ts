/** Decides when a loading page is ready to be used. */
import type { Probe } from '#app/contract/page-loading.ts';

/** The longest to wait for a page that has content but never stops working. */
export const MAX_SETTLE_MS = 1900;

interface SettleFacts {
  probe: Pick<Probe, 'parsed' | 'content' | 'partlyLoading' | 'inert' | 'busy'>;
  pendingRequests: number;
  /** Time since the page first had content, or 0 if it has none. */
  contentAgeMs: number;
  /** Time since the latest of: the document was parsed, a request ended, or a progress indicator advanced. */
  quietMs: number;
}

/** Whether the page is as usable as it is going to get. */
export function isSettled({ probe, pendingRequests, contentAgeMs, quietMs }: SettleFacts): boolean {
  if (!probe.parsed) return false;
  const working = probe.busy || (probe.partlyLoading && !probe.inert);
  if (probe.content === 'some') return (pendingRequests === 0 && !working) || contentAgeMs >= MAX_SETTLE_MS;
  return pendingRequests === 0 && (probe.inert || quietMs >= MAX_SETTLE_MS);
}

export type SettleRejection = 'navigation_started' | 'other_url' | 'not_complete';

interface DeadlineFacts {
  awaitingResponse: boolean;
  /** Where the document was loaded from. */
  documentUrl: string;
  /** The requested URL and each server redirect from it. */
  namedUrls: string[];
  parsed: boolean;
}

/** Why the document present at the deadline cannot be accepted as the requested page, or undefined if it can. */
export function rejectAtDeadline({
  awaitingResponse,
  documentUrl,
  namedUrls,
  parsed,
}: DeadlineFacts): SettleRejection | undefined {
  const bare = (url: string): string => url.replace(/#.*/s, '').replace(/\/\/[^/]*@/, '//');
  if (awaitingResponse) return 'navigation_started';
  if (!namedUrls.map(bare).includes(bare(documentUrl))) return 'other_url';
  return parsed ? undefined : 'not_complete';
}
