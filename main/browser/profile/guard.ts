import { session as sessions, type OnBeforeRequestListenerDetails, type Session } from 'electron';
import { portOf } from '#app/addresses/url.ts';
import { Queue } from '#app/base/async.ts';
import type { Ending, FenceRefusal } from '#app/navigation/verdict.ts';
import { refusalByName, startFence, type Fence, type FenceRules, type Refusal } from '#app/fence/index.ts';
import type { LoadFailure } from '../tab/navigation-state.ts';

/** None of these reaches the network or the disk. The PDF viewer needs the last two. */
const INERT_SCHEMES = /^(about|blob|data|chrome|chrome-extension):$/;
const NETWORK_SCHEMES = /^(https?|wss?):$/;
const REMEMBERED_REFUSALS = 200;
/** Leads nowhere. A request for it shows that another browser uses the fence. */
export const PROBE_HOST = 'fence.perch.invalid';

export interface GuardHooks {
  rules(): FenceRules;
  /** `contentsId` is absent when it is not known which page asked. */
  onBlocked(host: string, what: string, contentsId: number | undefined): void;
  /** Holds a page's request back until its origin's storage is in place. */
  beforeDocument(origin: string): Promise<void>;
}

/**
 * Keeps one partition within its rules. The proxy is what holds, on every channel; the request hook refuses sooner,
 * covers the cache, and knows which tab asked. This is the partition's only `onBeforeRequest` listener: a second would
 * replace it.
 */
export class Guard {
  probesSeen = 0;
  readonly #session: Session;
  readonly #hooks: GuardHooks;
  readonly #changes = new Queue();
  readonly #refusals = new Map<string, Refusal>();
  #fence?: Fence;
  #applied = '';
  #screen?: (request: OnBeforeRequestListenerDetails) => boolean;

  constructor(session: Session, hooks: GuardHooks) {
    this.#session = session;
    this.#hooks = hooks;
  }

  get fenced(): boolean {
    const { refuseLocal, allowlists } = this.#hooks.rules();
    return refuseLocal || allowlists.some((list) => list !== null);
  }

  /** For a browser that is to keep within the same rules. Absent where there are none. */
  get proxyRules(): string | undefined {
    return this.#fence?.proxyRules;
  }

  refusal(url: URL): FenceRefusal | undefined {
    return refusalByName(this.#hooks.rules(), url.hostname, portOf(url));
  }

  /** Chromium only knows that the request was refused, or that the proxy failed it. */
  explain({ netError, url }: LoadFailure): Ending {
    const address = URL.parse(url);
    if (!address || !/BLOCKED_BY_CLIENT|SOCKS/.test(netError)) return { kind: 'failed', netError, url };
    const recorded = this.#refusals.get(keyOf(address.hostname, portOf(address)));
    const code = this.refusal(address) ?? recorded?.code;
    return code && code !== 'unreachable'
      ? { kind: 'blocked', code, url }
      : { kind: 'failed', netError: recorded?.netError ?? netError, url };
  }

  /** Brings the partition into line with the rules. True if it had been connecting freely until now. */
  apply(): Promise<boolean> {
    return this.#changes.run(async () => {
      this.#listen();
      const rules = JSON.stringify(this.#hooks.rules());
      const before = this.#applied;
      if (rules === before) return false;
      const raised = this.fenced && !this.#fence;
      if (raised) await this.#raise();
      else if (!this.fenced && this.#fence) await this.#lower();
      this.#fence?.cutForbidden();
      // What was fetched under an exception that has gone is local content.
      if (before !== '' && this.#hooks.rules().refuseLocal) await this.#session.clearCache();
      this.#applied = rules;
      return raised && before !== '';
    });
  }

  /** Until disposed of, a request must pass this test too. */
  screen(admits: (request: OnBeforeRequestListenerDetails) => boolean): Disposable {
    this.#screen = admits;
    this.#listen();
    return { [Symbol.dispose]: () => (this.#screen = undefined) };
  }

  /** The proxy setting stays, so whatever still runs in the partition reaches nothing. */
  close(): void {
    this.#fence?.close();
  }

  /** A hook costs every request a trip through this process, so there is one only while it has work. */
  #listen(): void {
    const { webRequest } = this.#session;
    if (!this.fenced && !this.#screen) return webRequest.onBeforeRequest(null);
    webRequest.onBeforeRequest((details, answer) => {
      void this.#admits(details).then(
        (admitted) => answer({ cancel: !admitted }),
        () => answer({ cancel: true }),
      );
    });
  }

  async #raise(): Promise<void> {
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
        if (this.#refusals.size >= REMEMBERED_REFUSALS) this.#refusals.clear();
        this.#refusals.set(keyOf(refusal.host, refusal.port), refusal);
        if (refusal.code !== 'unreachable')
          this.#hooks.onBlocked(refusal.host, `${refusal.host}:${refusal.port}`, undefined);
      },
    });
    await this.#session.setProxy({ proxyRules: fence.proxyRules, proxyBypassRules: '<-loopback>' });
    await this.#session.closeAllConnections();
    this.#fence = fence;
  }

  async #lower(): Promise<void> {
    await this.#session.setProxy({ mode: 'system' });
    this.#fence?.close();
    this.#fence = undefined;
  }

  async #admits(request: OnBeforeRequestListenerDetails): Promise<boolean> {
    const { url, resourceType, webContentsId } = request;
    if (this.#screen?.(request) === false) return false;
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

function keyOf(host: string, port: number): string {
  return `${host.replace(/^\[|\]$|\.$/g, '')}:${port}`;
}
