import { EventEmitter, once } from 'node:events';
import type { CallRow } from '#app/contract/activity.ts';
import type { Snapshot } from '#app/contract/confirmations.ts';
import { asFailure } from '#app/base/failure.ts';
import type { CallLogger, FinishedCall } from '#app/interfaces/oversight.ts';
import type { Storage } from '#app/store/stored-file.ts';
import { LogFiles } from './log-files.ts';
import { safeRow } from './safe-row.ts';

/** One full file holds over 50,000 typical rows. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** Rows kept in memory. They serve readers that follow the log, and are all there is while the disk is full. */
const RECENT_ROWS = 200;

interface RowQuery {
  afterId?: number;
  limit?: number;
  wait?: boolean;
}

/** The log of calls. It does not touch the disk until a call is recorded or a row is requested. */
export class CallLog
  extends EventEmitter<{ row: [CallRow]; picture: [CallRow, Snapshot]; clear: [] }>
  implements CallLogger
{
  readonly #storage: Storage;
  readonly #files: LogFiles;
  #recent: CallRow[] = [];
  #lastId: number | undefined;
  #failing = false;

  constructor(storage: Storage, maxFileBytes = MAX_FILE_BYTES) {
    super();
    this.setMaxListeners(0);
    this.#storage = storage;
    this.#files = new LogFiles(storage.folder, maxFileBytes);
  }

  get lastId(): number {
    return (this.#lastId ??= this.#files.lastId());
  }

  record(call: FinishedCall): void {
    try {
      const row = safeRow(this.lastId + 1, call);
      this.#lastId = row.id;
      if (this.#recent.push(row) > RECENT_ROWS) this.#recent.shift();
      if (call.picture) this.emit('picture', row, call.picture);
      this.emit('row', row);
      this.#files.append(row);
      this.#failing = false;
    } catch (error) {
      if (!this.#failing) this.#storage.notify(`Calls are missing from the saved log. ${asFailure(error).message}`);
      this.#failing = true;
    }
  }

  async rows({ afterId = 0, limit = Infinity, wait = false }: RowQuery, signal: AbortSignal): Promise<CallRow[]> {
    for (;;) {
      const seenId = this.lastId;
      const rows = await this.#read(afterId, limit);
      if (rows.length > 0 || !wait) return rows;
      if (this.lastId === seenId) await once(this, 'row', { signal });
    }
  }

  clear(): void {
    this.#lastId = this.lastId;
    this.#files.clear();
    this.#recent = [];
    this.emit('clear');
  }

  async #read(afterId: number, limit: number): Promise<CallRow[]> {
    const found = this.#recent.filter(({ id }) => id > afterId).reverse();
    let oldestId = found.at(-1)?.id ?? this.lastId + 1;
    if (oldestId > afterId + 1 && found.length < limit) {
      for await (const row of this.#files.newestFirst()) {
        if (row.id <= afterId || found.length >= limit) break;
        // The files hold the recent rows too, and a rotation during the read shows rows twice.
        if (row.id >= oldestId) continue;
        found.push(row);
        oldestId = row.id;
      }
    }
    return found.slice(0, limit).reverse();
  }
}
