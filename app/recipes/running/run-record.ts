/** One run on disk: a line of JSON for its list, then one for each thing that happens. It is only ever added to. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { itemStatusSchema, type Tally } from '#app/contract/recipes.ts';

const row = z.record(z.string(), z.string());

const headerSchema = z.object({
  version: z.literal(2),
  id: z.string(),
  at: z.string(),
  by: z.string(),
  /** The grant that runs it. */
  grant: z.string().optional(),
  dry: z.boolean().optional(),
  /** Without their secret values. */
  items: z.array(row),
  /** The list with all its columns, secret ones empty, if it came from a table in the panel or a schedule. */
  table: z.object({ headers: z.array(z.string()), rows: z.array(z.array(z.string())) }).optional(),
  /** When its schedule was due, if it ran late. */
  due: z.string().optional(),
});

const stateSchema = z.object({
  status: itemStatusSchema,
  says: z.string(),
  /** It has, or may have, changed the site, and so must not be sent again. */
  sent: z.boolean().optional(),
  /** When that was, if it was in another run. */
  earlier: z.string().optional(),
  /** The caller has gone past this doubt. */
  passed: z.boolean().optional(),
  /** The page on which it ended. */
  url: z.string().optional(),
  /** What the ledger saw, such as `POST /orders 200`. */
  writes: z.array(z.string()).optional(),
  rows: z.array(row).optional(),
  text: z.string().optional(),
});

const eventSchema = z.union([
  stateSchema.extend({ at: z.string(), item: z.int() }),
  /** A call takes the run up, with its `start_at`. */
  z.object({ at: z.string(), call: z.object({ from: z.int().optional(), keepGoing: z.boolean() }) }),
  /** A call has ended. `next` is the item with which the list goes on. */
  z.object({ at: z.string(), end: z.string(), next: z.int() }),
  /** Another run has finished the list, or the person has closed it. */
  z.object({ at: z.string(), closed: z.literal(true) }),
]);

export type Header = z.infer<typeof headerSchema>;
export type ItemState = z.infer<typeof stateSchema> & { at?: string };
type Event = z.infer<typeof eventSchema>;
type Untimed<Each> = Each extends unknown ? Omit<Each, 'at'> : never;

export const NOT_RUN: ItemState = { status: 'not_run', says: '' };

/** Whether sending it again could do something twice. */
export function isSpent({ status, sent }: ItemState): boolean {
  return status === 'in_doubt' || (status === 'done' && sent === true);
}

export class RunRecord {
  readonly path: string;
  readonly header: Header;
  readonly states: ItemState[];
  at: string;
  /** Of its latest call. */
  call: { from?: number; keepGoing: boolean; at: string };
  outcome = 'running';
  next = 1;
  #isClosed = false;
  /** Set if half a line must go before another is added. */
  #wholeBytes?: number;

  private constructor(path: string, header: Header) {
    this.path = path;
    this.header = header;
    this.at = header.at;
    this.call = { keepGoing: false, at: '' };
    this.states = header.items.map(() => NOT_RUN);
  }

  static create(folder: string, list: Omit<Header, 'version' | 'id' | 'at'>): RunRecord {
    const header: Header = { version: 2, id: randomUUID(), at: new Date().toISOString(), ...list };
    const record = new RunRecord(join(folder, `${header.id}.jsonl`), header);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A file with half a list would count as a record that cannot be read.
    writeFileSync(`${record.path}.new`, `${JSON.stringify(header)}\n`, { mode: 0o600, flush: true });
    renameSync(`${record.path}.new`, record.path);
    return record;
  }

  /** Throws unless every line can be read. Only a crash leaves half a last line, and then what it was to tell has not begun. */
  static read(path: string): RunRecord {
    const bytes = readFileSync(path);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    const [first = '', ...lines] = whole.toString().split('\n').slice(0, -1);
    const record = new RunRecord(path, headerSchema.parse(JSON.parse(first)));
    for (const line of lines) record.#apply(eventSchema.parse(JSON.parse(line)));
    if (whole.length < bytes.length) record.#wholeBytes = whole.length;
    return record;
  }

  get done(): number {
    return this.states.filter(({ status }) => status === 'done').length;
  }

  get tally(): Tally {
    const tally: Tally = {};
    for (const { status, earlier } of this.states) {
      const key = status === 'done' && earlier ? 'earlier' : status;
      tally[key] = (tally[key] ?? 0) + 1;
    }
    return tally;
  }

  /** A list whose last item is done is still unfinished until its caller has been told so. */
  get isFinished(): boolean {
    return this.#isClosed || (this.outcome === 'ok' && this.done === this.states.length);
  }

  /** It has done every item, and sent something for them. */
  get isComplete(): boolean {
    return !this.header.dry && this.done === this.states.length && this.states.some(isSpent);
  }

  /** It is unfinished, and has sent something that must not be sent again. */
  get isOpen(): boolean {
    return !this.header.dry && !this.isFinished && this.states.some(isSpent);
  }

  /** Items count from 1. A doubt reaches the disk itself before its input goes out, so that it outlasts a power cut. */
  set(item: number, { at: _, ...state }: ItemState): void {
    this.add({ item, ...state }, state.status === 'in_doubt');
  }

  add(untimed: Untimed<Event>, flush = false): void {
    const event = { at: new Date().toISOString(), ...untimed };
    if (this.#wholeBytes !== undefined) truncateSync(this.path, this.#wholeBytes);
    this.#wholeBytes = undefined;
    appendFileSync(this.path, `${JSON.stringify(event)}\n`, { flag: 'a', flush, mode: 0o600 });
    this.#apply(event);
  }

  #apply(event: Event): void {
    if ('closed' in event) this.#isClosed = true;
    else if ('call' in event)
      [this.call, this.outcome, this.at] = [{ ...event.call, at: event.at }, 'running', event.at];
    else if ('end' in event) [this.outcome, this.next, this.at] = [event.end, event.next, event.at];
    else {
      const { item, ...state } = event;
      if (!this.states[item - 1]) throw new Error(`there is no item ${item}`);
      this.states[item - 1] = state;
    }
  }
}
