/**
 * Chromium blocks public pages from reaching this computer and its network without a permission. This grants that
 * permission to the sites in the settings, and reports blocked requests.
 */
import type { Protocol } from 'devtools-protocol';
import { allows } from '#app/addresses/allowlist.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import type { Tab } from '../tab/tab.ts';

const PERMISSIONS = new Set(['local-network-access', 'local-network', 'loopback-network']);
const REFUSED = /LOCAL_NETWORK_ACCESS|LocalNetworkAccessPermissionDenied|Insecure(Local|Private)Network/;
const MAX_TRACKED = 2000;

export class LocalNetwork {
  readonly #tabs: Set<Tab>;
  readonly #allowedSites: () => string[];

  constructor(tabs: Set<Tab>, allowedSites: () => string[]) {
    this.#tabs = tabs;
    this.#allowedSites = allowedSites;
  }

  /** `page` is the tab's top-level address: a cross-site frame has only the permissions that this page delegates. */
  grants(permission: string, page: string): boolean {
    return PERMISSIONS.has(permission) && allows(this.#allowedSites(), URL.parse(page)?.hostname ?? '');
  }

  /** For workers and WebRTC, whose requests no tab's debugger sees. A refusal is reported here, without its target. */
  grantsUnseen(permission: string, page: string): boolean {
    const granted = this.grants(permission, page);
    if (granted || !PERMISSIONS.has(permission)) return granted;
    const origin = URL.parse(page)?.origin;
    for (const tab of this.#tabs) if (URL.parse(tab.url)?.origin === origin) noteRefusal(tab, undefined);
    return false;
  }

  watch(tab: Tab): void {
    const addresses = new Map<string, string>();
    const onStart = (requestId: string, url: string): void => {
      if (addresses.size >= MAX_TRACKED) addresses.clear();
      if (/^(http|ws)/.test(url)) addresses.set(requestId, url);
    };
    const onEnd = ({ requestId }: { requestId: Protocol.Network.RequestId }, why = ''): void => {
      if (REFUSED.test(why)) noteRefusal(tab, URL.parse(addresses.get(requestId) ?? '') ?? undefined);
      addresses.delete(requestId);
    };
    tab.cdp
      .on('Network.requestWillBeSent', ({ requestId, request }) => onStart(requestId, request.url))
      .on('Network.webSocketCreated', ({ requestId, url }) => onStart(requestId, url))
      .on('Network.loadingFinished', (event) => onEnd(event))
      .on('Network.webSocketClosed', (event) => onEnd(event))
      .on('Network.loadingFailed', (event) => onEnd(event, event.corsErrorStatus?.corsError ?? event.errorText))
      .on('Network.webSocketFrameError', (event) => onEnd(event, event.errorMessage));
  }
}

function noteRefusal(tab: Tab, target: URL | undefined): void {
  const page = URL.parse(tab.url);
  if (page?.hostname) tab.notes.keptFromLocalNetwork.add(page.origin);
  if (!target) return;
  tab.partition.ledger.keptFromLocalNetwork(target.href);
  tab.noteBlocked(target.hostname);
  tab.traffic.note('blocked', redactUrl(target.origin));
}
