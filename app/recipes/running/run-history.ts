/** All stored runs of one recipe. Together they determine which items must not be sent again. */
import { hash } from 'node:crypto';
import { globSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DoubtView, RunView } from '#app/contract/recipes.ts';
import { Failure } from '#app/base/failure.ts';
import { OldRuns } from './migrate-runs.ts';
import { isSpent, RunRecord, type Header, type ItemState } from './run-record.ts';
import { oldRunsPathOf, runsFolderOf, type RecipeFile } from '../recipe-store.ts';

/** Retention limits. Open runs are exempt, since they prevent items from being sent twice. */
const KEPT = { runs: 100, ms: 30 * 24 * 3600_000 };

type Values = Record<string, string>;

/** Ignores differences in whitespace and in how accents are encoded. */
function identityOf(values: Values): string {
  const given = Object.entries(values).map(([name, value]) => [name, value.trim().replace(/\s+/g, ' ')]);
  return JSON.stringify(
    given.filter(([, value]) => value).sort(([one = ''], [other = '']) => (one < other ? -1 : 1)),
  ).normalize();
}

/** A key per item, to match items across lists. Duplicates may be intended, so each key counts its occurrence. */
export function keysOf(items: Values[]): string[] {
  const seen = new Map<string, number>();
  return items.map(identityOf).map((identity) => {
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return `${seen.get(identity)} ${identity}`;
  });
}

/** The numbers of the items that duplicate an earlier item. */
export function repeatsIn(items: Values[]): number[] {
  return keysOf(items).flatMap((key, index) => (key.startsWith('1 ') ? [] : index + 1));
}

/** A hash of the items that ignores their order and how their file was saved. */
export function listDigest(items: Values[]): string {
  return hash('sha256', keysOf(items).sort().join('\n'));
}

/** `running` is the id of the run in progress. Any other run that never ended was interrupted. */
export function viewOf(record: RunRecord, running: string | undefined): RunView {
  const { header, at, done, outcome, isOpen, tally } = record;
  const { id, by, items, dry, due } = header;
  const isCutOff = outcome === 'running' && id !== running;
  return {
    id,
    at,
    by,
    items: items.length,
    done,
    outcome: isCutOff ? 'interrupted' : outcome,
    isOpen: isOpen && id !== running,
    tally,
    dry,
    due,
  };
}

function placesIn(record: RunRecord): Map<string, number> {
  return new Map(keysOf(record.header.items).map((key, index) => [key, index]));
}

export class RunHistory {
  /** Newest first. */
  readonly records: RunRecord[] = [];
  /** Paths of unreadable records. They may hide items that were sent. */
  readonly unreadable: string[] = [];
  readonly #folder: string;
  readonly #old?: OldRuns;

  constructor(file: RecipeFile) {
    this.#folder = runsFolderOf(file);
    const opened = <Result>(path: string, open: () => Result): Result | undefined => {
      try {
        return open();
      } catch {
        return void this.unreadable.push(path);
      }
    };
    for (const path of globSync('*.jsonl', { cwd: this.#folder }).map((name) => join(this.#folder, name)))
      opened(path, () => this.records.push(RunRecord.read(path)));
    this.records.sort((one, other) => other.at.localeCompare(one.at));
    this.#old = opened(oldRunsPathOf(file), () => new OldRuns(oldRunsPathOf(file)));
  }

  /** `running` is the id of the run in progress. */
  views(running: string | undefined, dry = false): RunView[] {
    const views = this.records
      .filter(({ header }) => (header.dry ?? false) === dry)
      .map((each) => viewOf(each, running));
    return dry ? views : [...views, ...(this.#old?.views ?? [])];
  }

  /**
   * Whether the run can be resumed without sending an item twice. Later runs update only open records, so a record that
   * is not open must still be the latest.
   */
  mayGoOn(record: RunRecord): boolean {
    const isLatest = record === this.records.find(({ header }) => !header.dry);
    return record.isOpen || (isLatest && !record.isFinished);
  }

  /** Whether a run after `since` completed exactly the list with this digest, and sent something for it. */
  hasCompleted(digest: string, since: string): boolean {
    return this.records.some((each) => each.at > since && each.isComplete && listDigest(each.header.items) === digest);
  }

  /** The in-doubt items of open runs, each listed once. */
  doubts(running: string | undefined): DoubtView[] {
    const all = this.records
      .filter((record) => record.isOpen && record.header.id !== running)
      .flatMap(({ header: { id, items }, states }) =>
        states.flatMap(({ status, says }, index) =>
          status === 'in_doubt' ? { run: id, item: index + 1, values: items[index] ?? {}, says } : [],
        ),
      );
    return [...new Map(all.reverse().map((doubt) => [identityOf(doubt.values), doubt])).values()];
  }

  require(id: string): RunRecord {
    const record = this.records.find(({ header }) => header.id === id);
    if (!record) throw new Failure('not_found', 'That run is no longer kept.');
    return record;
  }

  /** The latest run of exactly this list, unless it is finished. */
  unfinished(grant: string | undefined, dry: boolean, items: Values[], startAt?: number): RunRecord | undefined {
    const keys = keysOf(items).join('\n');
    const all = this.#of(grant, dry).filter(({ header }) => keysOf(header.items).join('\n') === keys);
    // Another run may have finished the list meanwhile. A caller that was told to resume at `startAt` must still get
    // its own record, in which those items are done.
    const awaited = all.find(({ outcome, next }) => outcome === 'unfinished' && next === startAt);
    return all[0]?.isFinished ? awaited : all[0];
  }

  /**
   * The run to resume for a caller that gives only an item number: its own latest run with that many items, or else
   * anyone's. `undefined` if that run ended successfully.
   */
  latest(grant: string | undefined, dry: boolean, by: string, item: number): RunRecord | undefined {
    const all = this.#of(grant, dry).filter(({ states }) => states.length >= item);
    const record = all.find(({ header }) => header.by === by) ?? all[0];
    return record?.isFinished && record.outcome !== 'unfinished' ? undefined : record;
  }

  #of(grant: string | undefined, dry: boolean): RunRecord[] {
    return this.records.filter(({ header }) => header.grant === grant && (header.dry ?? false) === dry);
  }

  /** Starts a new record, and deletes expired ones. */
  create(list: Omit<Header, 'version' | 'id' | 'at'>): RunRecord {
    const idle = this.records.filter(({ isOpen }) => !isOpen);
    for (const [index, { path, at }] of idle.entries())
      if (index >= KEPT.runs || Date.now() - Date.parse(at) > KEPT.ms) rmSync(path, { force: true });
    const record = RunRecord.create(this.#folder, list);
    if (!list.dry) this.#old?.handOver(list.items, list.grant, (item, state) => record.set(item, state));
    return record;
  }

  setUnreadableAside(): void {
    for (const path of this.unreadable.splice(0)) renameSync(path, `${path}.damaged-${Date.now()}`);
  }

  /** The ids of the other runs that are finished, or whose remaining items all appear in `record`. */
  supersededBy(record: RunRecord): string[] {
    const own = new Set(keysOf(record.header.items));
    const isCovered = (other: RunRecord): boolean =>
      [...placesIn(other)].every(([key, index]) => own.has(key) || other.states[index]?.status === 'done');
    return this.records
      .filter((each) => each !== record && (each.isFinished || isCovered(each)))
      .map(({ header }) => header.id);
  }

  finishedAround(record: RunRecord): Pick<OtherLists, 'spent'> {
    return new OtherLists(
      record,
      this.records.filter((each) => each !== record && !each.header.dry && each.isFinished),
    );
  }

  /** The other open runs, whoever started them. */
  around(record: RunRecord): OtherLists {
    return new OtherLists(
      record,
      this.records.filter((each) => each !== record && each.isOpen),
    );
  }
}

/** Matches one run's items with the same items in other runs, so that none is sent twice. */
export class OtherLists {
  readonly #record: RunRecord;
  readonly #keys: string[];
  readonly #others: { record: RunRecord; places: Map<string, number> }[];

  constructor(record: RunRecord, others: RunRecord[]) {
    this.#record = record;
    this.#keys = keysOf(record.header.items);
    this.#others = others.map((each) => ({ record: each, places: placesIn(each) }));
  }

  /**
   * The item's state in another run, if that run sent it, or may have, after `since`. Items done before `resendsBefore`
   * are ignored. A run of another grant reveals only its status, never what it read.
   */
  spent(item: number, since: string, resendsBefore = ''): ItemState | undefined {
    for (const { record, places } of this.#others) {
      const state = record.states[places.get(this.#keys[item - 1] ?? '') ?? -1];
      if (!state || !isSpent(state) || (state.at ?? '') <= since) continue;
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
    for (const { record, places } of this.#others) {
      const index = places.get(this.#keys[item - 1] ?? '') ?? -1;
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
    for (const { record, places } of this.#others) {
      const spent = [...places].filter(([, index]) => isSpent(record.states[index] as ItemState));
      const holdsAll = spent.every(([key]) => own.has(key));
      const isMended = holdsAll && own.size >= places.size;
      if (isMended || (record.done === places.size && spent.some(([key]) => own.has(key))))
        record.add({ closed: true });
    }
  }
}
