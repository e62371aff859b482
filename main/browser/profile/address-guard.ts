import { session as sessions, type OnBeforeRequestListenerDetails, type Session } from 'electron';
import { portOf } from '#app/addresses/url.ts';
import { Queue } from '#app/base/async.ts';
import type { Ending, FenceRefusal } from '#app/navigation/verdict.ts';
import { refusalByName, startFence, type Fence, type FenceRules, type Refusal } from '#app/fence/index.ts';
import type { LoadFailure } from '../tab/navigation-state.ts';

/** None of these reaches the network or the disk. The PDF viewer needs the last two. */
const INERT_SCHEMES = /^(about|blob|data|chrome|chrome-extension):$/;
const NETWORK_SCHEMES = /^(https?|wss?):$/;
const MAX_REFUSALS = 200;
/** Never resolves. A request for it proves that an external browser goes through the fence. */
export const PROBE_HOST = 'fence.perch.invalid';

interface GuardHooks {
  rules(): FenceRules;
  /** `contentsId` is undefined if the requesting page is unknown. */
  onBlocked(host: string, what: string, contentsId: number | undefined): void;
  /** Delays a page's request until its origin's storage has been synced. */
  beforeDocument(origin: string): Promise<void>;
}

/**
 * Enforces a partition's address rules. The fence, a proxy, is the real barrier and covers every channel. The request
 * hook refuses sooner, covers the cache, and knows which tab asked. It must be the partition's only `onBeforeRequest`
 * listener, since a second would replace it.
 */
export class Guard {
  probesSeen = 0;
  readonly #session: Session;
  readonly #hooks: GuardHooks;
  readonly #changes = new Queue();
  readonly #refusals = new Map<string, Refusal>();
  #fence?: Fence;
  #appliedRules = '';
  #filter?: (request: OnBeforeRequestListenerDetails) => boolean;

  constructor(session: Session, hooks: GuardHooks) {
    this.#session = session;
    this.#hooks = hooks;
  }

  get fenced(): boolean {
    const { refuseLocal, allowlists } = this.#hooks.rules();
    return refuseLocal || allowlists.some((list) => list !== null);
  }

  /** The fence's address, for an external browser that must obey the same rules. Undefined if there is no fence. */
  get proxyRules(): string | undefined {
    return this.#fence?.proxyRules;
  }

  refusal(url: URL): FenceRefusal | undefined {
    return refusalByName(this.#hooks.rules(), url.hostname, portOf(url));
  }

  /** Finds the real cause of a failed load. Chromium knows only that the hook or the proxy refused it. */
  explain({ netError, url }: LoadFailure): Ending {
    const address = URL.parse(url);
    if (!address || !/BLOCKED_BY_CLIENT|SOCKS/.test(netError)) return { kind: 'failed', netError, url };
    const recorded = this.#refusals.get(hostAndPort(address.hostname, portOf(address)));
    const code = this.refusal(address) ?? recorded?.code;
    return code && code !== 'unreachable'
      ? { kind: 'blocked', code, url }
      : { kind: 'failed', netError: recorded?.netError ?? netError, url };
  }

  /** Applies the current rules. Returns true if the partition was in use with no fence until now. */
  apply(): Promise<boolean> {
    return this.#changes.run(async () => {
      this.#updateHook();
      const rules = JSON.stringify(this.#hooks.rules());
      const before = this.#appliedRules;
      if (rules === before) return false;
      const isNewFence = this.fenced && !this.#fence;
      if (isNewFence) await this.#startFence();
      else if (!this.fenced && this.#fence) await this.#stopFence();
      this.#fence?.closeForbidden();
      // The cache may hold local content that was fetched under an exception that has since been removed.
      if (before !== '' && this.#hooks.rules().refuseLocal) await this.#session.clearCache();
      this.#appliedRules = rules;
      return isNewFence && before !== '';
    });
  }

  /** Sets an extra test that every request must pass, until the result is disposed of. */
  setFilter(allows: (request: OnBeforeRequestListenerDetails) => boolean): Disposable {
    this.#filter = allows;
    this.#updateHook();
    return { [Symbol.dispose]: () => (this.#filter = undefined) };
  }

  /** The proxy setting stays, so anything still running in the partition has no network. */
  close(): void {
    this.#fence?.close();
  }

  /** The hook routes every request through this process, so it is installed only while needed. */
  #updateHook(): void {
    const { webRequest } = this.#session;
    if (!this.fenced && !this.#filter) return webRequest.onBeforeRequest(null);
    webRequest.onBeforeRequest((details, answer) => {
      void this.#allows(details).then(
        (allowed) => answer({ cancel: !allowed }),
        () => answer({ cancel: true }),
      );
    });
  }

  async #startFence(): Promise<void> {
    const unfenced = sessions.defaultSession;
    const fence = await startFence({
      rules: () => this.#hooks.rules(),
      resolve: async (host) =>
        host === PROBE_HOST ? [] : (await unfenced.resolveHost(host)).endpoints.map(({ address }) => address),
      systemProxy: (url) => unfenced.resolveProxy(url),
      onRefusal: (refusal) => {
        if (refusal.host === PROBE_HOST) {
          this.probesSeen++;
          return;
        }
        if (this.#refusals.size >= MAX_REFUSALS) this.#refusals.clear();
        this.#refusals.set(hostAndPort(refusal.host, refusal.port), refusal);
        if (refusal.code !== 'unreachable')
          this.#hooks.onBlocked(refusal.host, `${refusal.host}:${refusal.port}`, undefined);
      },
    });
    await this.#session.setProxy({ proxyRules: fence.proxyRules, proxyBypassRules: '<-loopback>' });
    await this.#session.closeAllConnections();
    this.#fence = fence;
  }

  async #stopFence(): Promise<void> {
    await this.#session.setProxy({ mode: 'system' });
    this.#fence?.close();
    this.#fence = undefined;
  }

  async #allows(request: OnBeforeRequestListenerDetails): Promise<boolean> {
    const { url, resourceType, webContentsId } = request;
    if (this.#filter?.(request) === false) return false;
    if (!this.fenced) return true;
    const address = new URL(url);
    if (!NETWORK_SCHEMES.test(address.protocol)) return INERT_SCHEMES.test(address.protocol);
    if (this.refusal(address)) {
      this.#hooks.onBlocked(address.hostname, address.origin, webContentsId);
      return false;
    }
    if (resourceType === 'mainFrame') await this.#hooks.beforeDocument(address.origin);
    return true;
  }
}

function hostAndPort(host: string, port: number): string {
  return `${host.replace(/^\[|\]$|\.$/g, '')}:${port}`;
}
