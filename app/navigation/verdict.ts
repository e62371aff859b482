/** Turns what was observed during a navigation into the result, and the message, that the caller gets. */
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Probe } from '#app/contract/page-loading.ts';
import { isSamePage } from '#app/addresses/url.ts';
import { explainNetError } from './net-errors.ts';
import type { SettleRejection } from './settle.ts';
import { count, quote } from '#app/base/text.ts';

export interface Download {
  /** Absent for a remote caller. */
  path?: string;
  name: string;
  bytes: number;
  state: 'completed' | 'progressing' | 'cancelled' | 'interrupted';
  /** Why it was interrupted, where that is known. */
  cause?: string;
}

export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
}

export type FenceRefusal = 'domain_blocked' | 'relay_local_address';

/** How a navigation ended, as it was observed. */
export type Ending =
  | {
      kind: 'document';
      status?: number;
      content: Probe['content'];
      signIn: boolean;
      partlyLoading?: boolean;
      isSparse?: boolean;
      pendingRequests: number;
      scriptError?: string;
    }
  | { kind: 'failed'; netError: string; url: string }
  | { kind: 'no-content'; status: number }
  | { kind: 'blocked'; code: FenceRefusal; url: string }
  | { kind: 'download'; download: Download }
  | { kind: 'dialog'; dialog: Dialog }
  | { kind: 'timeout'; afterMs: number; rejectedBy?: SettleRejection; frozen: boolean };

interface NavigationFacts {
  requestedUrl: string;
  url: string;
  title: string;
  redirects: string[];
  ending: Ending;
}

export interface Navigation {
  ok: boolean;
  loaded: boolean;
  url: string;
  title: string;
  status_code?: number;
  redirects: string[];
  /** Only the address's hash changed. */
  within_page?: true;
  error?: ErrorCode;
  message?: string;
  settle_rejected_by?: SettleRejection;
  download?: Download;
  dialog?: Dialog;
  notes?: string[];
}

const TIMEOUT_CAUSES: Record<SettleRejection, string> = {
  navigation_started: 'the server has not answered',
  other_url: 'the browser is at another address, which has not settled',
  not_complete: 'the document never finished arriving',
};

export function judgeNavigation(facts: NavigationFacts): Navigation {
  const { ending, url, title, redirects, requestedUrl } = facts;
  const fail = (error: ErrorCode, message: string, more: Partial<Navigation> = {}): Navigation => ({
    ok: false,
    loaded: false,
    url,
    title,
    redirects,
    error,
    message,
    ...more,
  });
  switch (ending.kind) {
    case 'document':
      return judgeDocument(facts, ending);
    case 'failed':
      return fail('nav_failed', `Could not open ${ending.url}: ${explainNetError(ending.netError)}.`);
    case 'no-content':
      return fail(
        'nav_failed',
        `The server answered ${ending.status} (no content), so there is no page. Try another address.`,
        { status_code: ending.status },
      );
    case 'blocked':
      return fail(ending.code, explainRefusal(ending.code, ending.url, requestedUrl));
    case 'download':
      return fail('nav_download', `That address is a file, not a page. ${describeDownload(ending.download)}`, {
        download: ending.download,
      });
    case 'dialog':
      return fail('dialog_open', explainDialog(ending.dialog), { dialog: ending.dialog });
    case 'timeout': {
      const cause =
        ending.frozen || !ending.rejectedBy
          ? 'a script on the page never yields, and was stopped'
          : TIMEOUT_CAUSES[ending.rejectedBy];
      const message = `${requestedUrl} had not settled after ${Math.round(ending.afterMs / 100) / 10} s: ${cause}. Try again with a longer timeout, or try another page.`;
      return fail('nav_timeout', message, ending.rejectedBy && { settle_rejected_by: ending.rejectedBy });
    }
  }
}

function judgeDocument(
  { url, title, redirects, requestedUrl }: NavigationFacts,
  ending: Extract<Ending, { kind: 'document' }>,
): Navigation {
  const { status = 0, content, pendingRequests, scriptError } = ending;
  const loaded = content === 'some' || content === 'shell';
  const needsSignIn = status === 401 || (ending.signIn && (status === 403 || !isSamePage(requestedUrl, url)));
  const notes = [
    pendingRequests > 0 && `${count(pendingRequests, 'request')} still pending.`,
    content === 'shell' && 'The main part of the page is empty, or still loading. web_wait_for waits longer.',
    content === 'some' && ending.partlyLoading && 'A part of the page still shows that it is loading.',
    loaded &&
      ending.isSparse &&
      scriptError &&
      `The page shows little, and its script threw ${quote(scriptError, 200)}.`,
    ending.signIn && !needsSignIn && 'The page is a sign-in form. For the user to sign in, call web_login.',
  ].filter((note) => typeof note === 'string');
  const page = {
    loaded,
    url,
    title,
    redirects,
    ...(status > 0 && { status_code: status }),
    ...(notes.length > 0 && { notes }),
  };
  const fail = (error: ErrorCode, message: string): Navigation => ({ ok: false, ...page, error, message });

  if (needsSignIn) {
    return fail(
      'login_required',
      `The site asks for a sign-in${status === 401 ? ' (status 401)' : ` at ${url}`}. Call web_login with the address that you want, and the user signs in by hand.`,
    );
  }
  if (status >= 400) {
    const next = loaded ? 'web_read shows what it says' : 'It sent nothing to read';
    return fail(
      'http_error',
      `The server answered with status ${status}. ${next}; ${status >= 500 || status === 429 ? 'try again later' : 'check the address'}.`,
    );
  }
  if (loaded) return { ok: true, ...page };
  const shows = content === 'loading' ? 'The page shows only that it is loading' : 'The page is blank';
  const why = scriptError
    ? `: its script threw ${quote(scriptError, 300)}`
    : pendingRequests > 0
      ? ', and its requests have not been answered'
      : '';
  return fail('nav_blank', `${shows}${why}. web_diagnose lists its errors; web_wait_for waits longer.`);
}

export function explainRefusal(code: FenceRefusal, url: string, requestedUrl = url): string {
  const hop = isSamePage(url, requestedUrl) ? url : `${requestedUrl} leads to ${url}, which`;
  return code === 'domain_blocked'
    ? `${hop} is not on the allowlist. Only the user can allow ${URL.parse(url)?.hostname}, in Perch.`
    : `${hop} is on the user's own machine or network, which remote callers cannot reach. Use a public address.`;
}

export function explainDialog({ type, message }: Dialog): string {
  return type === 'beforeunload'
    ? 'The page has unsaved work and asks before it is left. Call web_dialog: accept:true leaves, accept:false stays.'
    : `The page waits on a ${type} dialog: ${quote(message, 300)}. Answer it with web_dialog.`;
}

export function describeDownload({ name, state, cause }: Download): string {
  if (cause)
    return `Its download failed, because ${cause}. Tell the user; trying again will not help until that is mended.`;
  if (state === 'completed') return `It was saved as ${quote(name)}; web_read with file reads it.`;
  return state === 'progressing' ? `${quote(name)} is still downloading.` : `Its download was ${state}; try again.`;
}
