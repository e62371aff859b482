/** Tracks a run's events for `perch recipe run`, and prints each item's status as it arrives. */
import type { ErrorCode } from '#app/contract/errors.ts';
import type { ItemReport, RunAnswer, RunEvent } from '#app/contract/recipes.ts';
import { RunRecord } from '#app/recipes/running/run-record.ts';
import { answerOf } from '#app/recipes/running/run-wording.ts';
import { asOneLine, printError } from './terminal.ts';

const CUT_OFF = { status: 'in_doubt', says: 'The command ended while this item was being run.' } as const;

export class RunProgress {
  /** How many events have come. */
  eventCount = 0;
  list: Record<string, string>[];
  readonly #items = new Map<number, ItemReport>();
  #recordPath?: string;
  #currentItem?: number;
  #waits = false;

  constructor(list: Record<string, string>[], known: Record<string, Omit<ItemReport, 'item'>>) {
    this.list = list;
    for (const [item, report] of Object.entries(known))
      this.#items.set(Number(item), { ...report, item: Number(item) });
  }

  /** The statuses so far. The current item counts as in doubt, in case no further event arrives. */
  get items(): ItemReport[] {
    return this.list.map((_, index) => {
      const item = index + 1;
      return item === this.#currentItem
        ? { item, ...CUT_OFF }
        : (this.#items.get(item) ?? { item, status: 'not_run', says: '' });
    });
  }

  hear(event: RunEvent): void {
    this.eventCount++;
    if ('waits' in event && !this.#waits) printError('Waiting for your answer in Perch, in the menu bar.');
    this.#waits = 'waits' in event || (this.#waits && !('status' in event && event.status === 'done'));
    if ('list' in event) [this.list, this.#recordPath] = [event.list, event.record];
    if ('begins' in event) this.#currentItem = event.begins;
    if (!('status' in event)) return;
    const { item, status, says, result } = event;
    const hasChanged = this.#items.get(item)?.status !== status && status !== 'not_run';
    this.#items.set(item, { item, status, says });
    if (item === this.#currentItem) this.#currentItem = undefined;
    const [label = ''] = Object.values(this.list[item - 1] ?? {});
    const line = result?.line ?? `${label && `${label}: `}${status.replace('_', ' ')}. ${says}`;
    if (hasChanged) printError(asOneLine(`${item}/${this.list.length} ${line}`.trim()));
  }

  /**
   * Builds an answer when the app gives none. `isStillRunning` means that the app is still working on the current item.
   */
  cutOff(error: ErrorCode, why: string, isStillRunning: boolean): RunAnswer {
    const record = this.#recordPath === undefined ? undefined : RunRecord.read(this.#recordPath);
    const { items, results } = record ? answerOf(record) : { items: this.items, results: [] };
    const current = items.find(
      ({ item, status }) => item >= (this.#currentItem ?? 1) && /^(not_run|in_doubt)$/.test(status),
    );
    if (isStillRunning && current && (record?.outcome ?? 'running') === 'running') Object.assign(current, CUT_OFF);
    const again = record ? ' Run the command again as it was: it sends no item twice.' : '';
    return { ok: false, error, message: `${why}${again}`, completed: results.length, items, results };
  }
}
