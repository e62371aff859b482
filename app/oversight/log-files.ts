import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { callRowSchema, type CallRow } from '#app/contract/activity.ts';
import { isRecord, tryParseJson } from '#app/base/json.ts';

const VERSION = 1;
/** Far more than the longest row, so that the file's tail always contains a whole one. */
const TAIL_BYTES = 64 * 1024;
/** A read yields to the event loop after this many rows, so that calls are not held up. */
const ROWS_PER_TURN = 500;
const NEWLINE = 0x0a;

/** Returns `undefined` for a line that a crash left incomplete, or that has another version. */
function parseLine(line: string): CallRow | undefined {
  const content = tryParseJson(line);
  return isRecord(content) && content.version === VERSION ? callRowSchema.safeParse(content).data : undefined;
}

function* linesBackwards(bytes: Buffer): Generator<string> {
  for (let end = bytes.length; end > 0;) {
    const start = bytes.lastIndexOf(NEWLINE, end - 1) + 1;
    if (start < end) yield bytes.toString('utf8', start, end);
    end = start - 1;
  }
}

function readTail(path: string): { size: number; tail: Buffer } {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(file, tail, 0, tail.length, size - tail.length);
    return { size, tail };
  } catch {
    return { size: 0, tail: Buffer.alloc(0) };
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function nothingIfMissing(error: NodeJS.ErrnoException): Buffer {
  if (error.code === 'ENOENT') return Buffer.alloc(0);
  throw error;
}

/** The call log on disk: one JSON row a line, in a current file and the one before it. */
export class LogFiles {
  readonly #current: string;
  readonly #previous: string;
  readonly #maxFileBytes: number;
  /** The current file's size. Unknown until the first append, and again after a failed write. */
  #size: number | undefined;

  constructor(folder: string, maxFileBytes: number) {
    this.#current = join(folder, 'calls.jsonl');
    this.#previous = join(folder, 'calls.1.jsonl');
    this.#maxFileBytes = maxFileBytes;
  }

  lastId(): number {
    for (const path of [this.#current, this.#previous]) {
      for (const line of linesBackwards(readTail(path).tail)) {
        const row = parseLine(line);
        if (row) return row.id;
      }
    }
    return 0;
  }

  append(row: CallRow): void {
    let line = `${JSON.stringify({ version: VERSION, ...row })}\n`;
    let size = this.#size;
    this.#size = undefined;
    if (size === undefined) {
      const found = readTail(this.#current);
      size = found.size;
      if (size > 0 && found.tail.at(-1) !== NEWLINE) line = `\n${line}`;
    }
    const bytes = Buffer.byteLength(line);
    if (size > 0 && size + bytes > this.#maxFileBytes) {
      renameSync(this.#current, this.#previous);
      size = 0;
    }
    appendFileSync(this.#current, line, { mode: 0o600 });
    this.#size = size + bytes;
  }

  async *newestFirst(): AsyncGenerator<CallRow> {
    let lines = 0;
    for (const path of [this.#current, this.#previous]) {
      for (const line of linesBackwards(await readFile(path).catch(nothingIfMissing))) {
        const row = parseLine(line);
        if (row) yield row;
        if (++lines % ROWS_PER_TURN === 0) await setImmediate();
      }
    }
  }

  clear(): void {
    this.#size = undefined;
    for (const path of [this.#previous, this.#current]) rmSync(path, { force: true });
  }
}
