import type { Write } from './receipt.ts';

const MAX_KEPT = 500;

interface Refusal {
  operation: string;
  /** The request's fingerprint. Set only if the user saw this exact write and said no. */
  fingerprint?: string;
  /** The `gesture` of the action that caused it. Absent if the page sent it without any input. */
  gesture?: string;
}

/** The writes that were blocked in a session. They are remembered because a page may retry much later, from any tab. */
export class Refusals {
  #all: Refusal[] = [];

  add(refusal: Refusal): void {
    const isSame = ({ operation, fingerprint }: Refusal): boolean =>
      operation === refusal.operation && fingerprint === refusal.fingerprint;
    this.#all = [...this.#all.filter((each) => !isSame(each)), refusal].slice(-MAX_KEPT);
  }

  /** The user's refusal of the write with this fingerprint, if there is one. */
  of(fingerprint: string): Refusal | undefined {
    return this.#all.find((each) => each.fingerprint === fingerprint);
  }

  /** Whether a write with the same operation was blocked, so that this one may be a slightly different retry. */
  hasOperation({ operation }: Pick<Write, 'operation'>): boolean {
    return this.#all.some((each) => each.operation === operation);
  }

  /** Forgets the refusals of a write that the user has now seen and allowed. */
  lift({ operation }: Write, fingerprint: string): void {
    this.#all = this.#all.filter((each) =>
      each.fingerprint ? each.fingerprint !== fingerprint : each.operation !== operation,
    );
  }
}
