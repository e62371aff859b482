import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { session as sessions, type Session } from 'electron';
import { isWeb } from '#app/addresses/url.ts';
import type { SecretUrlParts } from '#app/secrets/call-secrets.ts';
import { ignore, within } from '#app/base/async.ts';
import type { FenceRules } from '#app/fence/index.ts';
import { Ledger } from '#app/writes/ledger.ts';
import type { Refusals } from '#app/writes/refusals.ts';
import { CdpRouter } from '../tab/cdp.ts';
import { CookieJar } from './cookie-jar.ts';
import { blockCookieStore } from './chromium-cookie-store.ts';
import type { Downloads } from './downloads.ts';
import { Guard } from './address-guard.ts';
import { PersistentConnections } from './persistent-connections.ts';
import { LocalNetwork } from './local-network.ts';
import { WriteWatch } from './write-watch.ts';
import type { Tab, TabPartition } from '../tab/tab.ts';

const NAVIGATION_START_MS = 1000;

export interface PartitionOptions {
  /** Without a folder, the partition is in memory only. */
  folder?: string;
  remote: boolean;
  downloads: Downloads;
  secretPlaces: SecretUrlParts;
  refusals: Refusals;
  rules(): FenceRules;
  localNetworkSites(): string[];
  confirmsChanges(): boolean;
  beforeDocument(origin: string): Promise<void>;
  onTab(tab: Tab): void;
}

/** One Chromium profile: a session's local one, or the fenced one that a remote caller has in that session. */
export class Partition implements TabPartition {
  readonly session: Session;
  readonly remote: boolean;
  readonly downloads: Downloads;
  readonly guard: Guard;
  readonly router: CdpRouter;
  readonly jar: CookieJar;
  readonly secretPlaces: SecretUrlParts;
  readonly ledger: Ledger;
  readonly tabs = new Set<Tab>();
  readonly #writes: WriteWatch;
  readonly #options: PartitionOptions;
  readonly #connections = new WeakMap<Tab, PersistentConnections>();
  readonly #localNetwork = new LocalNetwork(this.tabs, () => this.#options.localNetworkSites());

  constructor(options: PartitionOptions) {
    if (options.folder) blockCookieStore(options.folder);
    const session = options.folder ? sessions.fromPath(options.folder) : sessions.fromPartition(randomUUID());
    this.session = session;
    this.remote = options.remote;
    this.secretPlaces = options.secretPlaces;
    this.downloads = options.downloads;
    this.#options = options;
    // With no handlers, Electron grants everything, launching other apps included.
    session.setPermissionRequestHandler((contents, permission, answer) =>
      answer(this.#localNetwork.grantsUnseen(permission, contents.getURL())),
    );
    session.setPermissionCheckHandler((contents, permission, origin) =>
      contents
        ? this.#localNetwork.grants(permission, contents.getURL())
        : this.#localNetwork.grantsUnseen(permission, origin),
    );
    session.setDevicePermissionHandler(() => false);
    session.on('will-download', (event, item, contents) => {
      const tab = this.#tabOf(contents?.id);
      if (!tab || !options.folder || !options.downloads.accept(item, tab)) event.preventDefault();
    });
    this.router = new CdpRouter(session);
    this.jar = new CookieJar(this.router);
    this.ledger = new Ledger(options.refusals);
    this.#writes = new WriteWatch(session, this.ledger, this.tabs, () => options.confirmsChanges());
    this.guard = new Guard(session, {
      rules: () => options.rules(),
      beforeDocument: (origin) => options.beforeDocument(origin),
      onBlocked: (host, what, contentsId) => {
        const requester = this.#tabOf(contentsId);
        for (const tab of requester ? [requester] : this.tabs) {
          tab.noteBlocked(host);
          tab.traffic.note('blocked', what);
        }
      },
    });
  }

  add(tab: Tab): void {
    this.tabs.add(tab);
    tab.once('closed', () => {
      this.tabs.delete(tab);
      this.router.forget(tab.cdp);
    });
    this.#restrictWebRtc(tab);
    this.#writes.add(tab);
    this.#localNetwork.watch(tab);
    this.#connections.set(tab, new PersistentConnections(tab));
    this.#options.onTab(tab);
  }

  async applyRules(): Promise<void> {
    this.#writes.apply();
    const wasUnfenced = await this.guard.apply();
    for (const tab of this.tabs) this.#restrictWebRtc(tab);
    if (wasUnfenced) await this.#reloadConnectedPages();
    for (const tab of this.tabs)
      if (!tab.navigation.failure && this.#forbids(tab.url)) tab.close('because its site is no longer allowed');
  }

  close(why: string): void {
    for (const tab of this.tabs) tab.close(why);
    this.guard.close();
    this.router.close();
  }

  /** WebRTC's UDP bypasses any proxy, unless that is turned off for each page. */
  #restrictWebRtc({ contents }: Tab): void {
    contents.setWebRTCIPHandlingPolicy(this.guard.fenced ? 'disable_non_proxied_udp' : 'default');
  }

  /**
   * Reloads the pages that may have a connection from before the fence, which would bypass it for as long as the page
   * or worker lives. Other pages are left alone, so they keep what was typed into them.
   */
  async #reloadConnectedPages(): Promise<void> {
    const isForbidden = (url: URL): boolean => this.guard.refusal(url) !== undefined;
    const pages = [...this.tabs].map(async (tab) => ({
      tab,
      url: tab.url,
      lost: tab.lost,
      leaks: await this.#connections.get(tab)?.mayReach(isForbidden),
    }));
    const open = (await Promise.all(pages)).filter(({ tab, leaks }) => leaks && !tab.closed);
    await Promise.all(open.map(({ tab }) => tab.unload()));
    for (const step of ['enable', 'stopAllWorkers', 'disable'] as const)
      await this.router.send(`ServiceWorker.${step}`);
    await Promise.all(
      open.map(async ({ tab, url, lost }) => {
        if (lost || tab.closed) return;
        if (this.#forbids(url)) return tab.close('because its site is no longer allowed');
        tab.notes.add('The page was loaded again, because the user set an allowlist.');
        // Wait only for the start: the rules are already in force, the server may never answer, and calls wait for the
        // load.
        const started = once(tab.contents, 'did-start-navigation');
        tab.cdp.send('Page.navigate', { url }).catch(ignore);
        await within(NAVIGATION_START_MS, started);
      }),
    );
  }

  #forbids(url: string): boolean {
    const address = URL.parse(url);
    return isWeb(address) && this.guard.refusal(address) !== undefined;
  }

  #tabOf(contentsId: number | undefined): Tab | undefined {
    return this.tabs.values().find(({ contents }) => contents.id === contentsId);
  }
}
