import { randomBytes } from 'node:crypto';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { GrantTerms, GrantView } from '#app/contract/connector.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { openGrantsFile, type Client, type FormerGrant, type Grant, type GrantsFile } from './grants-file.ts';
import { hashSecret, newSecret } from './secrets.ts';
import { MAX_NAME_CHARS, plainName } from './grant-terms.ts';

const ACCESS_SECONDS = 3600;
const MAX_IDLE_CLIENTS = 50;
const MAX_FORMER_GRANTS = 50;
/** How many earlier access tokens stay valid when a refresh is retried. */
const MAX_RETRIED_TOKENS = 4;
const REMEMBERED_REFRESH_TOKENS = 24;
/** `last_used` is updated at most this often, since each update rewrites the file. */
const USE_NOTED_EVERY_MS = 60_000;

/** The apps and tokens that may use the connector. Their secrets are stored only as hashes. */
export class Grants {
  readonly #file: GrantsFile;
  readonly #onChange: () => void;
  readonly #transferData: (fromGrant: string, toGrant: string) => void;

  constructor(storage: Storage, onChange: () => void, transferData: (fromGrant: string, toGrant: string) => void) {
    this.#transferData = transferData;
    this.#file = openGrantsFile(storage);
    this.#onChange = onChange;
  }

  get all(): readonly Grant[] {
    return this.#file.value.grants;
  }

  views(): GrantView[] {
    return this.all.map(({ id, name, terms, client_id, created_at, last_used }) => ({
      id,
      name,
      kind: client_id ? 'oauth' : 'token',
      ...terms,
      created_at,
      last_used,
    }));
  }

  /** Finds a grant by its id, or by its name ignoring case. */
  find(nameOrId: string): Grant | undefined {
    const key = sessionKey(plainName(nameOrId));
    return this.all.find(({ id }) => id === key) ?? this.all.find(({ name }) => sessionKey(name) === key);
  }

  client(id: string): Client | undefined {
    return this.#file.value.clients.find((client) => client.id === id);
  }

  /** Some apps register again for every connection, so the oldest clients without a grant are dropped. */
  register(client: Client): void {
    const { clients, grants } = this.#file.value;
    const idle = clients.filter(({ id }) => !grants.some(({ client_id }) => client_id === id));
    const dropped = new Set(idle.slice(0, 1 - MAX_IDLE_CLIENTS));
    this.#file.save({ ...this.#file.value, clients: [...clients.filter((each) => !dropped.has(each)), client] });
  }

  /** Returns the token, which cannot be retrieved later. */
  createToken(typedName: string, terms: GrantTerms): string {
    const name = plainName(typedName);
    if (!name || name.length > MAX_NAME_CHARS) {
      throw new Failure('invalid_arguments', `Give the token a name of 1 to ${MAX_NAME_CHARS} characters.`);
    }
    if (this.find(name)) {
      throw new Failure('invalid_arguments', `${quote(name)} has access already. Revoke it, or choose another name.`);
    }
    const token = newSecret();
    const grant = { ...newGrant(name, terms), access_tokens: [{ hash: hashSecret(token) }] };
    this.#put(grant);
    const former = this.#file.value.former.findLast((each) => !each.client_id && sameName(each.name, name));
    if (former) this.#inherit(former.id, grant.id);
    return token;
  }

  /**
   * The active or revoked grant that this app probably had before. Many apps reconnect as a new client, so names count
   * too.
   */
  previousGrantOf(client: Client): FormerGrant | undefined {
    const known = [...this.#file.value.former, ...this.all];
    return (
      known.findLast(({ client_id }) => client_id === client.id) ??
      known.findLast(({ client_id, name }) => client_id && sameName(name, client.name))
    );
  }

  /** `formerId` is a revoked grant whose downloads and recipes the new one inherits. */
  createForClient(client: Client, terms: GrantTerms, formerId: string | undefined): OAuthTokens {
    let name = client.name;
    for (let number = 2; this.find(name); number++) name = `${client.name} ${number}`;
    const grant = { ...newGrant(name, terms), client_id: client.id };
    const tokens = this.issueTokens(grant);
    if (formerId) this.#inherit(formerId, grant.id);
    return tokens;
  }

  setTerms(grant: Grant, terms: GrantTerms): void {
    this.#put({ ...grant, terms });
  }

  /**
   * Issues new tokens and marks the old refresh tokens as spent. The previous access token stays valid until it
   * expires, for requests in progress. A retry spends nothing, since the app may keep either response.
   */
  issueTokens(grant: Grant, isRetry = false): OAuthTokens {
    const [access_token, refresh_token] = [newSecret(), newSecret()];
    const spent_at = new Date().toISOString();
    const earlier = grant.refresh_tokens.map((token) => (isRetry ? token : { spent_at, ...token }));
    const stillValid = grant.access_tokens.slice(isRetry ? -MAX_RETRIED_TOKENS : -1);
    const expires_at = new Date(Date.now() + ACCESS_SECONDS * 1000).toISOString();
    this.#put({
      ...grant,
      access_tokens: [...stillValid, { hash: hashSecret(access_token), expires_at }],
      refresh_tokens: [...earlier.slice(-REMEMBERED_REFRESH_TOKENS), { hash: hashSecret(refresh_token) }],
    });
    return { access_token, refresh_token, token_type: 'Bearer', expires_in: ACCESS_SECONDS };
  }

  /** The grant for which this access token is currently valid. */
  findByAccessToken(accessToken: string): Grant | undefined {
    const wanted = hashSecret(accessToken);
    return this.all.find(({ access_tokens }) =>
      access_tokens.some(
        ({ hash, expires_at }) => hash === wanted && (!expires_at || Date.parse(expires_at) > Date.now()),
      ),
    );
  }

  /** The client's grant that issued this access or refresh token, even if the token is spent or expired. */
  findByIssuedToken(clientId: string, token: string): Grant | undefined {
    const wanted = hashSecret(token);
    return this.all.find(
      ({ client_id, access_tokens, refresh_tokens }) =>
        client_id === clientId && [...access_tokens, ...refresh_tokens].some(({ hash }) => hash === wanted),
    );
  }

  noteUse(grant: Grant): void {
    if (grant.last_used && Date.now() - Date.parse(grant.last_used) < USE_NOTED_EVERY_MS) return;
    try {
      this.#put({ ...grant, last_used: new Date().toISOString() });
    } catch {
      // A full disk is no reason to refuse the call.
    }
  }

  remove({ id, name, client_id }: Grant): void {
    const former = [...this.#file.value.former, { id, name, client_id }].slice(-MAX_FORMER_GRANTS);
    this.#save({ grants: this.all.filter((grant) => grant.id !== id), former });
  }

  #inherit(formerId: string, grantId: string): void {
    this.#transferData(formerId, grantId);
    this.#save({ former: this.#file.value.former.filter(({ id }) => id !== formerId) });
  }

  #put(grant: Grant): void {
    const at = this.all.findIndex(({ id }) => id === grant.id);
    this.#save({ grants: at < 0 ? [...this.all, grant] : this.all.with(at, grant) });
  }

  #save(changes: Partial<GrantsFile['value']>): void {
    this.#file.save({ ...this.#file.value, ...changes });
    this.#onChange();
  }
}

function sameName(one: string, other: string): boolean {
  return sessionKey(one) === sessionKey(other);
}

function newGrant(name: string, terms: GrantTerms): Grant {
  const id = randomBytes(8).toString('hex');
  return { id, name, terms, created_at: new Date().toISOString(), access_tokens: [], refresh_tokens: [] };
}
