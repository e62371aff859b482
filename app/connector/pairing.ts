import { randomInt, randomUUID } from 'node:crypto';
import type { ConsentView, GrantTerms } from '#app/contract/connector.ts';
import { Failure } from '#app/base/failure.ts';
import type { Client } from './grants-file.ts';
import { newSecret } from './secrets.ts';

const PAIRING_MS = 10 * 60_000;
const CONSENT_MS = 10 * 60_000;
/** How long the app has to collect its tokens after the person answers. */
const COLLECT_MS = 5 * 60_000;
const MAX_WAITING = 5;
/** No two of these look alike. */
const CODE_LETTERS = 'ACDEFHJKMNPRTWXY3479';

export interface AuthorizationRequest {
  client: Client;
  redirectUri: string;
  codeChallenge: string;
  state?: string;
}

export interface Approval {
  terms: GrantTerms;
  /** The id of the grant that the new one replaces, and whose downloads and recipes it inherits. */
  replaces?: string;
}

export interface Consent extends AuthorizationRequest {
  readonly id: string;
  /** A secret known only to the browser that asked, which uses it to collect the answer. */
  readonly ticket: string;
  /** Shown in both the browser and Perch, for the person to compare. It is not a secret, and grants nothing. */
  readonly code: string;
  readonly answered: PromiseWithResolvers<void>;
  answer?: 'refused' | (Approval & { authorizationCode: string });
}

/** The time window in which cloud apps may ask for access, and their pending requests. Kept in memory only. */
export class Pairing {
  readonly #onChange: () => void;
  readonly #consents = new Map<Consent, NodeJS.Timeout>();
  #open?: { until: Date; timer: NodeJS.Timeout };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /**
   * When pairing closes, or `undefined` if it is closed. Checks the clock, since timers pause while a laptop sleeps.
   */
  get until(): Date | undefined {
    return this.#open && this.#open.until.getTime() > Date.now() ? this.#open.until : undefined;
  }

  views(previousGrantOf: (client: Client) => ConsentView['earlier']): ConsentView[] {
    return this.#waiting().map(({ id, client, redirectUri, code }) => ({
      id,
      app: client.name,
      redirect_host: new URL(redirectUri).host,
      code,
      earlier: previousGrantOf(client),
    }));
  }

  open(): void {
    clearTimeout(this.#open?.timer);
    this.#open = { until: new Date(Date.now() + PAIRING_MS), timer: setTimeout(this.#onChange, PAIRING_MS).unref() };
    this.#onChange();
  }

  /** Also refuses any requests that are still waiting. */
  close(): void {
    clearTimeout(this.#open?.timer);
    this.#open = undefined;
    for (const consent of this.#waiting()) this.#settle(consent, 'refused');
    this.#onChange();
  }

  /** Returns `undefined` if too many are already waiting. A client that asks again replaces its earlier request. */
  ask(request: AuthorizationRequest): Consent | undefined {
    for (const earlier of this.#waiting()) if (earlier.client.id === request.client.id) this.forget(earlier);
    if (this.#waiting().length >= MAX_WAITING) return undefined;
    const half = (): string => Array.from({ length: 3 }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join('');
    const consent: Consent = {
      ...request,
      id: randomUUID(),
      ticket: newSecret(),
      code: `${half()}-${half()}`,
      answered: Promise.withResolvers(),
    };
    this.#expireAfter(consent, CONSENT_MS);
    this.#onChange();
    return consent;
  }

  /** Approving one app closes pairing, so that it is not left open for others. */
  answer(id: string, approval: Approval | null): void {
    const consent = this.#waiting().find((each) => each.id === id);
    if (!consent) throw new Failure('not_found', 'That request is no longer waiting. Connect again from the app.');
    this.#settle(consent, approval ? { ...approval, authorizationCode: newSecret() } : 'refused');
    if (approval) this.close();
    else this.#onChange();
  }

  find(matches: (consent: Consent) => boolean): Consent | undefined {
    return this.#consents.keys().find(matches);
  }

  forget(consent: Consent): void {
    clearTimeout(this.#consents.get(consent));
    this.#consents.delete(consent);
    consent.answered.resolve();
    this.#onChange();
  }

  #waiting(): Consent[] {
    return [...this.#consents.keys()].filter(({ answer }) => !answer);
  }

  #settle(consent: Consent, answer: Consent['answer']): void {
    consent.answer = answer;
    consent.answered.resolve();
    this.#expireAfter(consent, COLLECT_MS);
  }

  #expireAfter(consent: Consent, forMs: number): void {
    clearTimeout(this.#consents.get(consent));
    this.#consents.set(consent, setTimeout(() => this.forget(consent), forMs).unref());
  }
}
