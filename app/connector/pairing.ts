import { randomInt, randomUUID } from 'node:crypto';
import type { ConsentView, GrantTerms } from '#app/contract/connector.ts';
import { Failure } from '#app/base/failure.ts';
import type { Client } from './grants-file.ts';
import { newSecret } from './secrets.ts';

const PAIRING_MS = 10 * 60_000;
const CONSENT_MS = 10 * 60_000;
/** From the person's answer until the app has collected its tokens. */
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

export interface Allowance {
  terms: GrantTerms;
  /** The grant that the new one replaces, keeping its downloads and recipes. */
  succeeds?: string;
}

export interface Consent extends AuthorizationRequest {
  readonly id: string;
  /** Known only to the browser that asked. It is what collects the answer. */
  readonly ticket: string;
  /** What the person compares. It is no secret, and opens nothing. */
  readonly code: string;
  readonly answered: PromiseWithResolvers<void>;
  answer?: 'refused' | (Allowance & { authorizationCode: string });
}

/** The time in which a cloud app may ask for access, and the requests that it brings. None of it is stored. */
export class Pairing {
  readonly #changed: () => void;
  readonly #consents = new Map<Consent, NodeJS.Timeout>();
  #open?: { until: Date; timer: NodeJS.Timeout };

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** Undefined while pairing is closed. The clock decides, since timers stand still while a laptop sleeps. */
  get until(): Date | undefined {
    return this.#open && this.#open.until.getTime() > Date.now() ? this.#open.until : undefined;
  }

  views(earlierOf: (client: Client) => ConsentView['earlier']): ConsentView[] {
    return this.#waiting().map(({ id, client, redirectUri, code }) => ({
      id,
      app: client.name,
      redirect_host: new URL(redirectUri).host,
      code,
      earlier: earlierOf(client),
    }));
  }

  open(): void {
    clearTimeout(this.#open?.timer);
    this.#open = { until: new Date(Date.now() + PAIRING_MS), timer: setTimeout(this.#changed, PAIRING_MS).unref() };
    this.#changed();
  }

  /** Refuses whatever is still waiting. */
  close(): void {
    clearTimeout(this.#open?.timer);
    this.#open = undefined;
    for (const consent of this.#waiting()) this.#settle(consent, 'refused');
    this.#changed();
  }

  /** Undefined if too many are waiting already. A client that asks again replaces its own request. */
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
    this.#keep(consent, CONSENT_MS);
    this.#changed();
    return consent;
  }

  /** Allowing one app ends pairing, so the door is not left open behind it. */
  answer(id: string, allowance: Allowance | null): void {
    const consent = this.#waiting().find((each) => each.id === id);
    if (!consent) throw new Failure('not_found', 'That request is no longer waiting. Connect again from the app.');
    this.#settle(consent, allowance ? { ...allowance, authorizationCode: newSecret() } : 'refused');
    if (allowance) this.close();
    else this.#changed();
  }

  find(matches: (consent: Consent) => boolean): Consent | undefined {
    return this.#consents.keys().find(matches);
  }

  forget(consent: Consent): void {
    clearTimeout(this.#consents.get(consent));
    this.#consents.delete(consent);
    consent.answered.resolve();
    this.#changed();
  }

  #waiting(): Consent[] {
    return [...this.#consents.keys()].filter(({ answer }) => !answer);
  }

  #settle(consent: Consent, answer: Consent['answer']): void {
    consent.answer = answer;
    consent.answered.resolve();
    this.#keep(consent, COLLECT_MS);
  }

  #keep(consent: Consent, forMs: number): void {
    clearTimeout(this.#consents.get(consent));
    this.#consents.set(consent, setTimeout(() => this.forget(consent), forMs).unref());
  }
}
