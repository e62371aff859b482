import type { Probe } from '#app/contract/page-loading.ts';

/** Once there is content, the longest that unending work may hold an answer back. */
export const PATIENCE_MS = 1900;

export interface SettleFacts {
  probe: Pick<Probe, 'parsed' | 'content' | 'partlyLoading' | 'inert' | 'busy'>;
  pendingRequests: number;
  /** Since the page first had content, or 0. */
  contentAgeMs: number;
  /** Since the document was parsed, a request ended or a loading sign counted on, whichever is latest. */
  quietMs: number;
}

/** Whether the page is as usable as it is going to get. */
export function isSettled({ probe, pendingRequests, contentAgeMs, quietMs }: SettleFacts): boolean {
  if (!probe.parsed) return false;
  const working = probe.busy || (probe.partlyLoading && !probe.inert);
  if (probe.content === 'some') return (pendingRequests === 0 && !working) || contentAgeMs >= PATIENCE_MS;
  return pendingRequests === 0 && (probe.inert || quietMs >= PATIENCE_MS);
}

export type SettleRejection = 'navigation_started' | 'other_url' | 'not_complete';

export interface DeadlineFacts {
  awaitingResponse: boolean;
  /** Where the document was loaded from. */
  documentUrl: string;
  /** The request, and each redirect that the server gave it. */
  namedUrls: string[];
  parsed: boolean;
}

/** Why the document that is there at the deadline cannot be taken for the page, if it cannot. */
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
