import type { Socket } from 'node:net';
import type { Transform } from 'node:stream';
import { literalAddress } from '#app/addresses/local-address.ts';
import { absoluteRequests } from './absolute-requests.ts';
import { dial, firstToConnect, netErrorOf } from './dial.ts';
import { leadsToLocal, needsAddressCheck, refusalByName, type FenceRules, type RefusalCode } from './rules.ts';
import { GRANTED, readSocksRequest, REFUSED, type Target } from './socks-request.ts';
import { parseRoutes, reachProxy, speaksHttp, tunnel, type SystemProxy } from './system-proxy.ts';

/** Under Chromium's 30 s for a SOCKS handshake, so that the reason is known by the time the page fails. */
const CONNECT_DEADLINE_MS = 28_000;

export interface Refusal extends Target {
  code: RefusalCode | 'unreachable';
  /** With `unreachable`: Chromium's name for the fault, such as `ERR_CONNECTION_REFUSED`. */
  netError?: string;
}

export interface FenceOptions {
  rules: () => FenceRules;
  /** A name's IP addresses. */
  resolve: (host: string) => Promise<string[]>;
  /** The user's proxy for an address, as `session.resolveProxy` answers. */
  systemProxy: (url: string) => Promise<string>;
  /** Runs before the browser hears of the refusal. SOCKS cannot carry the reason, so this is the only way to it. */
  onRefusal: (refusal: Refusal) => void;
}

/** `https` stands for all but plain HTTP, WebSockets included. */
export type Scheme = 'http' | 'https';

/** One connection through the fence, from the browser's request to its end. */
export class ProxyConnection {
  readonly #client: Socket;
  readonly #scheme: Scheme;
  readonly #options: FenceOptions;
  readonly #ended = new AbortController();
  #target?: Target;
  /** The answer of the one look-up. Nothing else is dialled, so a name that changes its answer gains nothing. */
  #addresses?: string[];
  #server?: Socket;
  #rewrite?: Transform;

  constructor(client: Socket, scheme: Scheme, options: FenceOptions) {
    this.#client = client;
    this.#scheme = scheme;
    this.#options = options;
  }

  /** Resolves once the browser's side has closed. Never rejects. */
  async run(): Promise<void> {
    const closed = new Promise((resolve) => this.#client.once('close', resolve));
    this.#client.on('error', () => undefined).once('close', () => this.#ended.abort());
    const deadline = setTimeout(() => this.#refuse('unreachable', 'ERR_CONNECTION_TIMED_OUT'), CONNECT_DEADLINE_MS);
    this.#open()
      .catch((error: unknown) => this.#refuse('unreachable', netErrorOf(error)))
      .finally(() => clearTimeout(deadline));
    await closed;
    clearTimeout(deadline);
    this.#server?.destroySoon();
  }

  cutIfForbidden(): void {
    const code = this.#verdict();
    if (code) this.#refuse(code);
  }

  cut(): void {
    this.#ended.abort();
    this.#server?.destroy();
    this.#client.destroy();
  }

  async #open(): Promise<void> {
    const target = (this.#target = await readSocksRequest(this.#client));
    this.#check();
    const url = `${this.#scheme}://${target.host}:${target.port}/`;
    let fault: unknown = new Error('ERR_NO_SUPPORTED_PROXIES');
    for (const route of parseRoutes(await this.#options.systemProxy(url))) {
      try {
        this.#server = await this.#connect(route, target);
        break;
      } catch (error) {
        fault = error;
        // As in Chromium, only a proxy that cannot be reached gives way to the next: its refusal stands.
        if (route !== 'direct' && netErrorOf(error) !== 'ERR_PROXY_CONNECTION_FAILED') break;
      }
    }
    if (!this.#server) throw fault;
    if (this.#ended.signal.aborted) return this.cut();
    this.#join(this.#server);
  }

  async #connect(route: SystemProxy | 'direct', { host, port }: Target): Promise<Socket> {
    const literal = literalAddress(host);
    // A proxy that looked the name up for itself could be given a local address, so it gets a checked one.
    const byAddress = route === 'direct' || needsAddressCheck(this.#options.rules(), host, port);
    if (!byAddress && this.#scheme === 'http' && speaksHttp(route)) {
      const proxy = await reachProxy(route, this.#ended.signal);
      this.#rewrite = absoluteRequests(new URL(`http://${host}:${port}`).origin).on('error', () => this.cut());
      return proxy;
    }
    if (literal) this.#addresses = [literal];
    else if (byAddress) {
      this.#addresses ??= (await this.#options.resolve(host)).flatMap((address) => literalAddress(address) ?? []);
    }
    this.#check();
    return firstToConnect(
      this.#addresses ?? [host],
      (address, signal) => (route === 'direct' ? dial(address, port, signal) : tunnel(route, address, port, signal)),
      this.#ended.signal,
    );
  }

  #join(server: Socket): void {
    const client = this.#client;
    this.#check();
    client.write(GRANTED);
    (this.#rewrite ? client.pipe(this.#rewrite) : client).pipe(server).pipe(client);
    // A connection that was cut must not look like a response that ended.
    server.once('close', (hadError) => (hadError && !client.destroyed ? client.resetAndDestroy() : client.end()));
  }

  /** The rules may change during any wait, so this follows each. */
  #check(): void {
    this.cutIfForbidden();
    this.#ended.signal.throwIfAborted();
  }

  #verdict(): RefusalCode | undefined {
    if (!this.#target) return undefined;
    const { host, port } = this.#target;
    const rules = this.#options.rules();
    const byName = refusalByName(rules, host, port);
    if (byName || !needsAddressCheck(rules, host, port)) return byName;
    const local = this.#addresses ? leadsToLocal(rules, this.#addresses, port) : this.#server !== undefined;
    return local ? 'relay_local_address' : undefined;
  }

  #refuse(code: Refusal['code'], netError?: string): void {
    if (this.#ended.signal.aborted) return;
    this.#ended.abort();
    if (this.#server || !this.#target) this.cut();
    else this.#client.end(REFUSED, () => this.#client.destroy());
    if (this.#target) this.#options.onRefusal({ ...this.#target, code, ...(netError && { netError }) });
  }
}
