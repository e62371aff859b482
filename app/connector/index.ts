import { EventEmitter } from 'node:events';
import type { Handlers } from '#app/contract/commands.ts';
import type { connectorCommands, ConnectorView, consentCommands, GrantTerms } from '#app/contract/connector.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { quote } from '#app/base/text.ts';
import { Queue } from '#app/base/async.ts';
import type { ToolService } from '#app/mcp/tool-service.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { Grants } from './grants.ts';
import type { Grant } from './grants-file.ts';
import type { Listener } from './listener.ts';
import { Pairing } from './pairing.ts';
import { parseTerms } from './grant-terms.ts';

export interface ConnectorOptions {
  storage: Storage;
  settings: SettingsSource;
  serve: (caller: Caller) => ToolService;
  /** Stops that caller's calls and closes its tabs. */
  onRevoke: (grantId: string) => Promise<void>;
  /** Applies a grant's new terms to its calls and tabs. */
  onTerms: (grantId: string, terms: GrantTerms) => Promise<void>;
  /** Moves a revoked grant's downloads and recipes to a new one. */
  onSuccessor: (fromGrant: string, toGrant: string) => void;
}

/** Lets cloud apps reach Perch over HTTP. The HTTP code is loaded only once the person turns the connector on. */
export class Connector extends EventEmitter<{ change: [] }> {
  readonly #options: ConnectorOptions;
  readonly #grants: Grants;
  readonly #pairing: Pairing;
  #listener?: Listener;
  #problem?: string;
  #closed = false;
  /** Serialises starting and stopping. */
  readonly #queue = new Queue();

  readonly handlers: Handlers<typeof connectorCommands & typeof consentCommands> = {
    'connector.view': () => this.#applySettings().then(() => this.view()),
    'connector.token': ({ name, terms }) => this.#grants.createToken(name, parseTerms(terms)),
    'connector.pair': ({ open }) => this.#pair(open),
    'connector.revoke': ({ name }) => this.#revoke(name),
    'connector.consent': ({ id, terms, replace }) => this.#consent(id, terms, replace),
    'connector.terms': ({ name, terms }) => this.#setTerms(this.#require(name), parseTerms(terms)),
  };

  constructor(options: ConnectorOptions) {
    super();
    this.#options = options;
    this.#grants = new Grants(options.storage, () => this.emit('change'), options.onSuccessor);
    this.#pairing = new Pairing(() => this.emit('change'));
    options.settings.follow(() => this.#applySettings());
    void this.#applySettings();
  }

  view(): ConnectorView {
    return {
      listening: this.#listener !== undefined,
      url: `${this.#origin()}/mcp`,
      problem: this.#problem,
      pairing_until: this.#pairing.until?.toISOString(),
      consents: this.#pairing.views((client) => {
        const earlier = this.#grants.previousGrantOf(client);
        return earlier && { name: earlier.name, has_access: this.#grants.all.some(({ id }) => id === earlier.id) };
      }),
      grants: this.#grants.views(),
    };
  }

  /** Never rejects. */
  close(): Promise<void> {
    this.#closed = true;
    return this.#applySettings();
  }

  #origin(): string {
    const { public_url, port } = this.#options.settings.current.connector;
    return public_url ?? `http://127.0.0.1:${port}`;
  }

  async #pair(open: boolean): Promise<ConnectorView> {
    await this.#applySettings();
    if (!open) this.#pairing.close();
    else if (this.#listener) this.#pairing.open();
    else {
      const off = 'The connector is off. Turn it on under Apps, or run: perch config set connector.enabled true';
      throw new Failure('connector_off', this.#problem ?? off);
    }
    return this.view();
  }

  #consent(id: string, terms: GrantTerms | null, replace: boolean | undefined): void {
    const client = this.#pairing.find((consent) => consent.id === id)?.client;
    const earlier = client && this.#grants.previousGrantOf(client);
    // Any app can claim another's name, so a match by name inherits nothing unless the person says so.
    const replaces = (replace ?? earlier?.client_id === client?.id) ? earlier?.id : undefined;
    this.#pairing.answer(id, terms && { terms: parseTerms(terms), replaces });
  }

  #setTerms(grant: Grant, terms: GrantTerms): Promise<void> {
    this.#grants.setTerms(grant, terms);
    return this.#options.onTerms(grant.id, terms);
  }

  #require(nameOrId: string): Grant {
    const grant = this.#grants.find(nameOrId);
    if (grant) return grant;
    const names = this.#grants.all.map(({ name }) => quote(name)).join(', ');
    const others = names ? `These have: ${names}.` : 'No cloud app or token has.';
    throw new Failure('not_found', `Nothing called ${quote(nameOrId)} has access. ${others}`);
  }

  async #revoke(nameOrId: string): Promise<void> {
    const grant = this.#require(nameOrId);
    this.#grants.remove(grant);
    try {
      await this.#options.onRevoke(grant.id);
    } finally {
      await this.#listener?.endCallsOf(grant.id);
    }
  }

  /** Starts, stops or restarts the listener to match the settings. Also retries after a failed start. */
  #applySettings(): Promise<void> {
    return this.#queue.run(async () => {
      const [listener, problem] = [this.#listener, this.#problem];
      const { enabled, port } = this.#options.settings.current.connector;
      try {
        await this.#listen(enabled && !this.#closed, port, this.#origin());
        this.#problem = undefined;
      } catch (error) {
        this.#problem =
          (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
            ? `Another program is using port ${port}. Stop it, or set connector.port to a free port.`
            : `The connector could not start: ${messageOf(error)}. Check connector.port and connector.public_url.`;
      }
      if (listener !== this.#listener || problem !== this.#problem) this.emit('change');
    });
  }

  async #listen(wanted: boolean, port: number, origin: string): Promise<void> {
    const running = this.#listener;
    if (running) {
      if (wanted && running.port === port && running.origin === origin) return;
      this.#listener = undefined;
      this.#pairing.close();
      await running.close();
    }
    if (!wanted) return;
    const { listen } = await import('./listener.ts');
    this.#listener = await listen({
      port,
      origin,
      grants: this.#grants,
      pairing: this.#pairing,
      serve: ({ id, name, terms }) => {
        const current = (): GrantTerms => this.#grants.find(id)?.terms ?? terms;
        return this.#options.serve({
          kind: 'remote',
          id,
          name,
          get terms() {
            return current();
          },
        });
      },
      revoke: (grantId) => this.#revoke(grantId),
      notify: (notice) => this.#options.storage.notify(notice),
    });
  }
}
