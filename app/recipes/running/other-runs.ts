import { indexByKey, keysOf } from './item-keys.ts';
import { mayHaveSent, type ItemState, type RunRecord } from './run-record.ts';

/** Matches one run's items with the same items in other runs, so that none is sent twice. */
export class OtherRuns {
  readonly #record: RunRecord;
  readonly #keys: string[];
  readonly #others: { record: RunRecord; indexes: Map<string, number> }[];

  constructor(record: RunRecord, others: RunRecord[]) {
    this.#record = record;
    this.#keys = keysOf(record.header.items);
    this.#others = others.map((each) => ({ record: each, indexes: indexByKey(each.header.items) }));
  }

  /**
   * The item's state in another run, if that run sent it, or may have, after `since`. Items done before `resendsBefore`
   * are ignored. A run of another grant reveals only its status, never what it read.
   */
  sentState(item: number, since: string, resendsBefore = ''): ItemState | undefined {
    for (const { record, indexes } of this.#others) {
      const state = record.states[indexes.get(this.#keys[item - 1] ?? '') ?? -1];
      if (!state || !mayHaveSent(state) || (state.at ?? '') <= since) continue;
      if (state.status === 'done' && (state.at ?? '') < resendsBefore) continue;
      const isOwn = record.header.grant === this.#record.header.grant;
      return {
        ...(isOwn ? state : { says: '' }),
        status: state.status,
        sent: true,
        earlier: state.earlier ?? state.at,
      };
    }
    return undefined;
  }

  /** Marks the item done in every other run that contains it. */
  markDone(item: number, state: ItemState): void {
    for (const { record, indexes } of this.#others) {
      const index = indexes.get(this.#keys[item - 1] ?? '') ?? -1;
      if (index >= 0 && record.states[index]?.status !== 'done')
        record.set(index + 1, {
          status: 'done',
          says: state.says,
          sent: state.sent,
          earlier: new Date().toISOString(),
        });
    }
  }

  /**
   * Call after this run has succeeded. Closes each other run whose items are now all done, or of which this run is a
   * corrected copy. A list that merely drops the bad rows leaves the other run open.
   */
  closeFinished(): void {
    const own = new Set(this.#keys);
    for (const { record, indexes } of this.#others) {
      const sent = [...indexes].filter(([, index]) => mayHaveSent(record.states[index] as ItemState));
      const holdsAll = sent.every(([key]) => own.has(key));
      const isCorrectedCopy = holdsAll && own.size >= indexes.size;
      if (isCorrectedCopy || (record.done === indexes.size && sent.some(([key]) => own.has(key))))
        record.add({ closed: true });
    }
  }
}
