import { isWeb } from '#app/addresses/url.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import type { Stores } from '../profile/origin-storage.ts';
import type { Tab } from '../tab/tab.ts';

const MAX_ORIGINS = 200;

/** Records which origins a hand-over's pages use, to work out afterwards where the user has signed in. */
export class OriginTracker {
  /** Every origin that the pages sent a request to. */
  readonly used = new Set<string>();
  /** The origins of the top-level pages that the user saw. */
  readonly shown = new Set<string>();
  /** An origin's storage when the user first saw it, in case their changes must be undone. */
  readonly storesBefore = new Map<string, Promise<Stores | undefined>>();
  /** The sites where the user typed a password. */
  readonly passwordSites = new Set<string>();
  readonly #snapshot: (origin: string) => Promise<Stores> | undefined;

  /** `snapshot` reads an origin's storage, or returns undefined if it needs no snapshot. */
  constructor(snapshot: (origin: string) => Promise<Stores> | undefined) {
    this.#snapshot = snapshot;
  }

  /** Tracks a tab until `cleanUp` is disposed of. */
  track(tab: Tab, cleanUp: DisposableStack): void {
    const addUsed = (url: string): void => {
      const address = URL.parse(url);
      if (isWeb(address) && this.used.size < MAX_ORIGINS && !tab.partition.guard.refusal(address))
        this.used.add(address.origin);
    };
    const onRequest = ({ request }: { request: { url: string } }): void => addUsed(request.url);
    const onPassword = (): void => void this.passwordSites.add(siteOf(tab.url));
    const onChange = (): void => {
      const origin = URL.parse(tab.url)?.origin ?? '';
      if (!this.used.has(origin) || this.shown.has(origin)) return;
      this.shown.add(origin);
      const stores = this.#snapshot(origin);
      if (stores) this.storesBefore.set(origin, stores.catch(ignore));
    };
    [tab.url, ...tab.navigation.attempt.urls, ...tab.traffic.origins].forEach(addUsed);
    onChange();
    tab.cdp.on('Network.requestWillBeSent', onRequest);
    tab.secrets.on('password', onPassword);
    tab.on('change', onChange);
    cleanUp.defer(() => {
      tab.cdp.off('Network.requestWillBeSent', onRequest);
      tab.secrets.off('password', onPassword);
      tab.off('change', onChange);
    });
  }
}

export function originsOfSite(site: string, origins: Iterable<string>): string[] {
  return [...origins].filter((origin) => siteOf(origin) === site);
}
