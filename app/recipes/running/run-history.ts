/** All stored runs of one recipe. Together they determine which items must not be sent again. */
import { globSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { DoubtView, RunView } from '#app/contract/recipes.ts';
import { Failure } from '#app/base/failure.ts';
import { identityOf, indexByKey, keysOf, listDigest, type Values } from './item-keys.ts';
import { OldRuns } from './old-runs.ts';
import { OtherRuns } from './other-runs.ts';
import { RunRecord, type NewHeader } from './run-record.ts';
import { oldRunsPathOf, runsFolderOf, type RecipeFile } from '../recipe-store.ts';

/** Retention limits. Open runs are exempt, since they prevent items from being sent twice. */
const RETENTION = { runs: 100, ms: 30 * 24 * 3600_000 };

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

export class RunHistory {
  /** Newest first. */
  readonly records: RunRecord[] = [];
  /** Paths of unreadable records. They may hide items that were sent. */
  readonly unreadable: string[] = [];
  readonly #folder: string;
  readonly #old?: OldRuns;

  constructor(file: RecipeFile) {
    this.#folder = runsFolderOf(file);
    const tryOpen = <Result>(path: string, open: () => Result): Result | undefined => {
      try {
        return open();
      } catch {
        return void this.unreadable.push(path);
      }
    };
    for (const path of globSync('*.jsonl', { cwd: this.#folder }).map((name) => join(this.#folder, name)))
      tryOpen(path, () => this.records.push(RunRecord.read(path)));
    this.records.sort((one, other) => other.at.localeCompare(one.at));
    this.#old = tryOpen(oldRunsPathOf(file), () => new OldRuns(oldRunsPathOf(file)));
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
  canResume(record: RunRecord): boolean {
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
    const all = this.#recordsOf(grant, dry).filter(({ header }) => keysOf(header.items).join('\n') === keys);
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
    const all = this.#recordsOf(grant, dry).filter(({ states }) => states.length >= item);
    const record = all.find(({ header }) => header.by === by) ?? all[0];
    return record?.isFinished && record.outcome !== 'unfinished' ? undefined : record;
  }

  #recordsOf(grant: string | undefined, dry: boolean): RunRecord[] {
    return this.records.filter(({ header }) => header.grant === grant && (header.dry ?? false) === dry);
  }

  /** Starts a new record, and deletes expired ones. */
  create(list: NewHeader): RunRecord {
    const idle = this.records.filter(({ isOpen }) => !isOpen);
    for (const [index, { path, at }] of idle.entries())
      if (index >= RETENTION.runs || Date.now() - Date.parse(at) > RETENTION.ms) rmSync(path, { force: true });
    const record = RunRecord.create(this.#folder, list);
    if (!list.dry) this.#old?.importInto(list.items, list.grant, (item, state) => record.set(item, state));
    return record;
  }

  setUnreadableAside(): void {
    for (const path of this.unreadable.splice(0)) renameSync(path, `${path}.damaged-${Date.now()}`);
  }

  /** The ids of the other runs that are finished, or whose remaining items all appear in `record`. */
  supersededBy(record: RunRecord): string[] {
    const own = new Set(keysOf(record.header.items));
    const isCovered = (other: RunRecord): boolean =>
      [...indexByKey(other.header.items)].every(
        ([key, index]) => own.has(key) || other.states[index]?.status === 'done',
      );
    return this.records
      .filter((each) => each !== record && (each.isFinished || isCovered(each)))
      .map(({ header }) => header.id);
  }

  otherFinishedRuns(record: RunRecord): Pick<OtherRuns, 'sentState'> {
    return new OtherRuns(
      record,
      this.records.filter((each) => each !== record && !each.header.dry && each.isFinished),
    );
  }

  /** The other open runs, whoever started them. */
  otherOpenRuns(record: RunRecord): OtherRuns {
    return new OtherRuns(
      record,
      this.records.filter((each) => each !== record && each.isOpen),
    );
  }
}
