import type { Socket } from 'node:net';
import type { Transform } from 'node:stream';
import { literalAddress } from '#app/addresses/local-address.ts';
import { absoluteRequests } from './absolute-requests.ts';
import { dial, firstToConnect, netErrorOf } from './dial.ts';
import { leadsToLocal, needsAddressCheck, refusalByName, type FenceRules, type RefusalCode } from './rules.ts';
import { GRANTED, readSocksRequest, REFUSED, type Target } from './socks-request.ts';
import { parseRoutes, reachProxy, speaksHttp, tunnel, type SystemProxy } from './system-proxy.ts';

/** Less than Chromium's 30 s limit for a SOCKS handshake, so that the reason is known by the time the page fails. */
const CONNECT_DEADLINE_MS = 28_000;

export interface Refusal extends Target {
  code: RefusalCode | 'unreachable';
  /** With `unreachable`: Chromium's name for the error, such as `ERR_CONNECTION_REFUSED`. */
  netError?: string;
}

export interface FenceOptions {
  rules: () => FenceRules;
  /** Looks up a host name's IP addresses. */
  resolve: (host: string) => Promise<string[]>;
  /** The system proxy for a URL, in the format of `session.resolveProxy`. */
  systemProxy: (url: string) => Promise<string>;
  /** Called before the browser learns of the refusal. SOCKS cannot carry the reason, so this is its only source. */
  onRefusal: (refusal: Refusal) => void;
}

/** `https` stands for everything except plain HTTP, including WebSockets. */
export type Scheme = 'http' | 'https';

/** One connection through the fence, from the browser's request to its end. */
export class ProxyConnection {
  readonly #client: Socket;
  readonly #scheme: Scheme;
  readonly #options: FenceOptions;
  readonly #ended = new AbortController();
  #target?: Target;
  /** The result of the only DNS lookup. No other address is dialled, which defeats DNS rebinding. */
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
    const code = this.#refusalCode();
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
    let lastError: unknown = new Error('ERR_NO_SUPPORTED_PROXIES');
    for (const route of parseRoutes(await this.#options.systemProxy(url))) {
      try {
        this.#server = await this.#connect(route, target);
        break;
      } catch (error) {
        lastError = error;
        // As in Chromium, try the next route only if this proxy is unreachable. If it refused, that is final.
        if (route !== 'direct' && netErrorOf(error) !== 'ERR_PROXY_CONNECTION_FAILED') break;
      }
    }
    if (!this.#server) throw lastError;
    if (this.#ended.signal.aborted) return this.cut();
    this.#pipeTo(this.#server);
  }

  async #connect(route: SystemProxy | 'direct', { host, port }: Target): Promise<Socket> {
    const literal = literalAddress(host);
    // A proxy that resolved the name itself might get a local address, so it is given an address that was checked.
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

  #pipeTo(server: Socket): void {
    const client = this.#client;
    this.#check();
    client.write(GRANTED);
    (this.#rewrite ? client.pipe(this.#rewrite) : client).pipe(server).pipe(client);
    // Reset on error, so that a broken connection does not look like a complete response.
    server.once('close', (hadError) => (hadError && !client.destroyed ? client.resetAndDestroy() : client.end()));
  }

  /** Called after every wait, since the rules may have changed meanwhile. */
  #check(): void {
    this.cutIfForbidden();
    this.#ended.signal.throwIfAborted();
  }

  #refusalCode(): RefusalCode | undefined {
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
