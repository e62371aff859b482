import type { Write } from './receipt.ts';

const MAX_KEPT = 500;

interface Refusal {
  operation: string;
  /** Set if the person saw this very write and said no. */
  identity?: string;
  /** The input that set it off. Absent if a page sent it unprompted. */
  gesture?: string;
}

/** The writes of a session that were kept from leaving. A page may try one again much later, and from any tab. */
export class Refusals {
  #all: Refusal[] = [];

  add(refusal: Refusal): void {
    const isSame = ({ operation, identity }: Refusal): boolean =>
      operation === refusal.operation && identity === refusal.identity;
    this.#all = [...this.#all.filter((each) => !isSame(each)), refusal].slice(-MAX_KEPT);
  }

  /** The no that this very write got. */
  of(identity: string): Refusal | undefined {
    return this.#all.find((each) => each.identity === identity);
  }

  /** Whether it may be a retry that differs a little. */
  hasLike({ operation }: Pick<Write, 'operation'>): boolean {
    return this.#all.some((each) => each.operation === operation);
  }

  /** The person has now seen this write and allowed it. */
  lift({ operation }: Write, identity: string): void {
    this.#all = this.#all.filter((each) => (each.identity ? each.identity !== identity : each.operation !== operation));
  }
}
